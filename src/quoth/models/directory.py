"""Model directories: `quoth.json`, `tokenizer.json` and ONNX graphs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from quoth.config import Precision
from quoth.errors import ModelError
from quoth.io.atomic import atomic_write
from quoth.io.paths import validate_empty_directory
from quoth.models.base import Model
from quoth.models.families import FAMILY_TRAITS, FamilyTraits
from quoth.models.manifest import CalibrationSet, Family, Manifest
from quoth.models.preprocessing.tokenizer import read_tokenizer
from quoth.models.registry import BUNDLED_SKIMMERS
from quoth.models.runtime import OnnxBackend

logger = logging.getLogger(__name__)


# The stored name of a graph. "lean" is int8 with token pruning in the last layer.
Variant = Literal["int8", "fp32", "lean"]


def select_variant(precision: Precision, pruned: bool, fit: CalibrationSet | None) -> Variant:
    """The pruned graph exists only in int8, and only a fitted cascade is calibrated for it."""
    if precision == Precision.FP32:
        return "fp32"
    return "lean" if pruned and fit and fit.cascade else "int8"


def get_graph_path(directory: Path, variant: Variant, family: Family = "transformer") -> Path:
    return directory / FAMILY_TRAITS[family].graph_path_template.format(variant=variant)


@contextmanager
def create_output_directory(path: Path) -> Iterator[Path]:
    """Yield an empty directory that is renamed to `path` on success. `path` must be absent or empty."""
    validate_empty_directory(path)
    with atomic_write(path.resolve()) as temporary_directory:
        temporary_directory.mkdir()
        yield temporary_directory


@dataclass(frozen=True)
class ModelDirectory:
    path: Path
    manifest: Manifest

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, Manifest.read(path))

    @property
    def traits(self) -> FamilyTraits:
        return FAMILY_TRAITS[self.manifest.family]

    @cached_property
    def calibrations(self) -> CalibrationSet:
        """The stored calibrations, less those fitted to other weights or to a skimmer that is not bundled."""
        fit, weights_hash = self.manifest.calibrations, self.manifest.weights_hash
        if not fit or fit.weights_hash != weights_hash:
            return CalibrationSet(weights_hash=weights_hash)
        if fit.cascade and fit.cascade.skimmer_hash not in BUNDLED_SKIMMERS:
            logger.warning(
                "Skimming is disabled: %s was fitted with a skimmer (%.12s) that this version of Quoth does "
                "not bundle. To restore it, run: quoth fit DATA --model %s --out NEW_DIRECTORY",
                self.path,
                fit.cascade.skimmer_hash,
                self.path,
            )
            return fit.model_copy(update={"cascade": None})
        return fit

    def resolve_graph(self, precision: Precision, *, pruned: bool = False) -> Path:
        """Return the graph's path. `pruned` selects the pruned graph where one is fitted and present."""
        variant = select_variant(precision, pruned, self.calibrations)
        path = get_graph_path(self.path, variant, self.manifest.family)
        # Architectures that need torch's exporter have no pruned graph.
        return path if path.exists() or variant != "lean" else self.resolve_graph(Precision.INT8)

    def load(self, precision: Precision, threads: int, *, pruned: bool = False) -> Model:
        """Load the graph that `resolve_graph` selects, to run on up to `threads` threads."""
        return self.load_graph(self.resolve_graph(precision, pruned=pruned), threads)

    def load_graph(self, graph_path: Path, threads: int) -> Model:
        """Load one graph of this directory, with the directory's tokenizer and limits."""
        manifest = self.manifest
        if not graph_path.exists():
            raise ModelError(f"The model directory {self.path} lacks {graph_path.relative_to(self.path)}.")
        backend = OnnxBackend(graph_path, threads if self.traits.uses_intra_op_threads else 1)
        preprocessor = self.traits.create_preprocessor(read_tokenizer(self.path), manifest)
        return Model(preprocessor, backend, manifest.limits, manifest.supports_no_answer)

    def load_skimmer(self) -> Model | None:
        """Load the bundled model that the cascade was fitted with. None if there is no usable cascade."""
        cascade = self.calibrations.cascade
        return load_bundled_skimmer(cascade.skimmer_hash) if cascade else None


def load_bundled_skimmer(weights_hash: str) -> Model:
    graph_path = BUNDLED_SKIMMERS[weights_hash]
    return ModelDirectory.read(graph_path.parent).load_graph(graph_path, threads=1)
