"""List the files of a directory or an index."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path, PurePath

from quoth.documents.index_scope import INDEX_SUFFIX, IndexScope, format_source, is_index_path
from quoth.documents.options import DEFAULT_OPTIONS, LoadOptions
from quoth.errors import DocumentError

MISSING_PATH_CAUSE = "there is no such file or directory"
# Hidden files, the lock files of Office, the metadata files of Windows and macOS, and indexes.
_IGNORED_PREFIXES = (".", "~$")
_IGNORED_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}
_INDEX_SUFFIXES = (INDEX_SUFFIX, f"{INDEX_SUFFIX}-wal", f"{INDEX_SUFFIX}-shm")

type DirectoryCallback = Callable[[str], object]


def find_files(directory: Path, options: LoadOptions = DEFAULT_OPTIONS) -> list[Path]:
    """List the files of a directory recursively, sorted by name. A file lists itself, whatever `options`.

    An index lists the files that are now under the paths that it was made from. Broken links, pipes and
    subdirectories that cannot be listed are included: reading one gives the reason.
    """
    if not os.path.lexists(directory):
        raise DocumentError(str(directory), MISSING_PATH_CAUSE)
    is_index = is_index_path(directory)
    files = _find_indexed_files(directory, options) if is_index else walk_directory(str(directory), options)
    if not (paths := [*map(Path, files)]):
        is_filtered = options.include or options.exclude
        suffix = " that match the include and exclude patterns" if is_filtered else ""
        raise DocumentError(
            str(directory), f"the {'index' if is_index else 'directory'} has no files{suffix}"
        )
    return paths


def is_ignored_name(name: str) -> bool:
    """Whether a file or directory of this name is skipped, in a directory or an archive."""
    return name.startswith(_IGNORED_PREFIXES) or name.casefold() in _IGNORED_NAMES


def walk_directory(
    root: str, options: LoadOptions, on_directory: DirectoryCallback | None = None
) -> Iterator[str]:
    """Yield the paths that `find_files` lists. `on_directory` gets each directory before it is listed."""
    visited: set[str] = set()
    pending = [(root, os.path.isdir(root))]  # noqa: PTH112
    while pending:
        path, is_directory = pending.pop()
        if not is_directory:
            if _is_selected(path, root, options):
                yield path
        elif not _matches_any(path, root, options.exclude) and os.path.realpath(path) not in visited:
            visited.add(os.path.realpath(path))
            if on_directory:
                on_directory(path)
            try:
                pending += _list_directory(path)[::-1]
            except OSError:
                yield path


def walk_scope(
    scope: IndexScope, options: LoadOptions = DEFAULT_OPTIONS, on_directory: DirectoryCallback | None = None
) -> dict[str, str]:
    """Return the path of each existing file of `scope` that `options` also selects, by key."""

    @cache  # `get_key` takes longer than listing a file does
    def get_key_prefix(directory: str) -> str:
        return "" if directory == scope.base_directory else scope.get_key(directory) + os.sep

    paths = {}
    for root_key in scope.roots:
        if os.path.lexists(root := scope.get_path(root_key)):
            for path in walk_directory(root, scope.load_options, on_directory):
                directory, name = os.path.split(path)
                if _is_selected(path, directory if path == root else root, options):
                    paths[get_key_prefix(directory) + name] = path
    return paths


def _find_indexed_files(index_path: Path, options: LoadOptions) -> list[str]:
    from quoth.io.index_database import convert_database_errors, open_database

    with convert_database_errors(index_path), closing(open_database(index_path)) as database:
        scope = IndexScope.read(database, index_path)
    return [format_source(path, index_path) for path in walk_scope(scope, options).values()]


def _list_directory(directory: str) -> list[tuple[str, bool]]:
    """Return each entry's path, and whether it is a directory, sorted by name."""
    with os.scandir(directory) as iterator:
        entries = sorted(iterator, key=lambda entry: (entry.name.casefold(), entry.name))
    children = []
    for entry in entries:
        # `DirEntry.is_dir` needs no system call, but raises for a link that cannot be followed.
        is_directory = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
        is_index = not is_directory and entry.name.lower().endswith(_INDEX_SUFFIXES)
        if not (is_index or is_ignored_name(entry.name)):
            children.append((entry.path, is_directory))
    return children


def _is_selected(path: str, root: str, options: LoadOptions) -> bool:
    is_included = path == root or not options.include or _matches_any(path, root, options.include)
    return is_included and not _matches_any(path, root, options.exclude)


def _matches_any(path: str, root: str, patterns: tuple[str, ...]) -> bool:
    if not patterns or path == root:
        return False
    relative_path = PurePath(path).relative_to(root)
    return any(
        candidate.full_match(PurePath("**", pattern), case_sensitive=False)
        for candidate in (relative_path, *relative_path.parents[:-1])
        for pattern in patterns
        if pattern
    )
