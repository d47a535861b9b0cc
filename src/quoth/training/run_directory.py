"""The directory of one training run. It becomes a model directory when the run ends."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from quoth.datasets import Example
from quoth.errors import InputError
from quoth.io.atomic import atomic_write
from quoth.io.paths import validate_empty_directory
from quoth.models.manifest import MANIFEST
from quoth.training.run_record import RunRecord

# A directory counts as a model once it has one of these, so they are removed first and added last.
_MARKER_FILES = (MANIFEST, "config.json")


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.record_path = path / "run.json"
        self.checkpoint_path = path / "training" / "checkpoint.safetensors"
        self.tensorboard_directory = path / "training" / "tensorboard"
        self._staging_directory = path / "training" / "staged"

    def resolve_record(self, requested: RunRecord, datasets: Iterable[Sequence[Example]]) -> RunRecord:
        """The record to train by: `requested`, with the stored configuration if the run has begun.

        A directory that holds another run, or other files, is rejected.
        """
        if not self.record_path.is_file():
            validate_empty_directory(self.path, "[!.]*")
            return requested
        stored = RunRecord.read(self.record_path, datasets)
        if conflicts := stored.find_conflicts(requested):
            raise InputError(
                f"{self.path} holds a different run ({', '.join(conflicts[:4])} differ). "
                "Choose another output directory."
            )
        return requested.model_copy(update={"config": stored.config})

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude other runs, and remove the temporary files of a killed one."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is writing to {self.path}.") from None
        with lock:
            for stale_path in self.checkpoint_path.parent.glob(".*.partial"):
                stale_path.unlink()
            yield

    def write_record(self, record: RunRecord) -> None:
        with atomic_write(self.record_path) as temporary_path:
            temporary_path.write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @contextmanager
    def stage_export(self) -> Iterator[Path]:
        """Yield an empty directory for the model, and then move its contents into this one."""
        shutil.rmtree(self._staging_directory, ignore_errors=True)
        self._staging_directory.mkdir(parents=True)
        yield self._staging_directory
        for name in _MARKER_FILES:
            (self.path / name).unlink(missing_ok=True)
        names = {path.name for path in self._staging_directory.iterdir()}
        for name in [*names.difference(_MARKER_FILES), *(name for name in _MARKER_FILES if name in names)]:
            if (self.path / name).is_dir():
                shutil.rmtree(self.path / name)
            (self._staging_directory / name).replace(self.path / name)
        self._staging_directory.rmdir()
