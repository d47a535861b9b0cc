"""Which files an index covers, and where they are now."""

# Paths are strings here: an index has thousands of files, and `Path` is several times slower.
# ruff: noqa: PTH100, PTH118

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from quoth.documents.options import LoadOptions

if TYPE_CHECKING:
    from sqlite3 import Connection

INDEX_SUFFIX = ".quoth"
_SAMPLED_FILE_COUNT = 20


def is_index_path(source: object) -> bool:
    """Whether `source` is a path that names an index. The file is not opened."""
    if not isinstance(source, os.PathLike):
        return False
    return Path(source).suffix.lower() == INDEX_SUFFIX and not Path(source).is_dir()


@dataclass(frozen=True)
class IndexScope:
    """The arguments of `quoth index`. A key is a path relative to `base_directory`, and `roots` are keys."""

    base_directory: str
    roots: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @classmethod
    def read(cls, database: Connection, index_path: Path) -> Self:
        """Return the stored scope. If the index was moved or copied together with its files, it follows."""
        stored = json.loads(database.execute("SELECT settings FROM scope").fetchone()[0])
        scope = cls(
            stored["base_directory"], *(tuple(stored[key]) for key in ("roots", "include", "exclude"))
        )
        if stored["index_directory"] == (index_directory := get_index_directory(index_path)):
            return scope
        offset = os.path.relpath(scope.base_directory, stored["index_directory"])
        moved_scope = replace(scope, base_directory=os.path.normpath(os.path.join(index_directory, offset)))
        rows = database.execute("SELECT path FROM files LIMIT ?", (_SAMPLED_FILE_COUNT,))
        keys = [os.fsdecode(key) for (key,) in rows] or scope.roots
        moved_count, count = (
            sum(os.path.lexists(s.get_path(key)) for key in keys) for s in (moved_scope, scope)
        )
        return moved_scope if moved_count and moved_count >= count else scope

    def serialize(self, index_path: Path) -> str:
        return json.dumps(
            {
                "index_directory": get_index_directory(index_path),
                "base_directory": self.base_directory,
                "roots": self.roots,
                "include": self.include,
                "exclude": self.exclude,
            }
        )

    def with_arguments(self, paths: Iterable[Path], options: LoadOptions) -> Self:
        roots = tuple(dict.fromkeys(map(self.get_key, paths)))
        return replace(self, roots=roots, include=options.include, exclude=options.exclude)

    @cached_property
    def load_options(self) -> LoadOptions:
        return LoadOptions(self.include, self.exclude)

    def get_key(self, path: str | os.PathLike[str]) -> str:
        with suppress(ValueError):  # Windows has no relative path to another drive.
            return os.path.relpath(path, self.base_directory)
        return os.path.abspath(path)

    def get_path(self, key: str) -> str:
        return os.path.normpath(os.path.join(self.base_directory, key))


def get_index_directory(index_path: Path) -> str:
    return os.path.dirname(os.path.abspath(index_path))  # noqa: PTH120


def format_source(path: str, index_path: Path) -> str:
    """Make `path` relative to the working directory, if it is inside that and `index_path` is relative."""
    return path if index_path.is_absolute() else path.removeprefix(os.path.join(Path.cwd(), ""))
