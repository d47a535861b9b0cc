"""Creating and refreshing an index."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from quoth.documents import LoadOptions, Unread
from quoth.documents.discovery import MISSING_PATH_CAUSE, find_files, walk_scope
from quoth.documents.index_scope import (
    INDEX_SUFFIX,
    IndexScope,
    format_source,
    get_index_directory,
    is_index_path,
)
from quoth.errors import DocumentError, InputError
from quoth.indexing.analysis import IndexTask, analyze_document
from quoth.indexing.executors import LocalExecutor
from quoth.indexing.records import FileRecord, read_records
from quoth.indexing.store import read_document
from quoth.indexing.writer import IndexWriter
from quoth.io.file_signatures import read_signature
from quoth.io.index_database import convert_database_errors, create_database, open_database
from quoth.io.paths import validate_output_path
from quoth.progress import track_progress
from quoth.retrieval.chunking import build_file_titles


@dataclass(frozen=True)
class IndexSummary:
    """Counts of files. `unread` has an entry for each file, or part of one, that could not be read."""

    file_count: int
    parsed_count: int
    removed_count: int
    unreadable_count: int
    unread: list[Unread]


def build_index(
    paths: Sequence[Path],
    index_path: Path,
    options: LoadOptions | None = None,
    executor: LocalExecutor | None = None,
) -> IndexSummary:
    """Make the index at `index_path` cover the files under `paths`, parsing only those that it lacks.

    If `paths` is empty, the index keeps its paths, and its patterns unless `options` has any.
    """
    options = replace(options or LoadOptions(), show_progress=False)
    if nested_index := next(filter(is_index_path, paths), None):
        raise InputError(f"{nested_index}: an index cannot contain an index; pass its directories instead")
    validate_output_path(index_path, paths, (INDEX_SUFFIX,))
    if paths and (not index_path.exists() or not index_path.stat().st_size):
        for path in paths:
            find_files(path, options)  # raises for a missing or empty path, before anything is written
        scope = IndexScope(get_index_directory(index_path)).with_arguments(paths, options)
        create_database(index_path, scope.serialize(index_path))

    with convert_database_errors(index_path), closing(open_database(index_path)) as database:
        records = read_records(database)
        scope = _update_scope(IndexScope.read(database, index_path), paths, options, records)
        files = walk_scope(scope)
        if not files and (options.include or options.exclude):
            raise InputError("No files match the include and exclude patterns.")
        writer = IndexWriter(database)
        writer.write_scope(scope.serialize(index_path))
        removed_keys = [key for key in records if key not in files]
        writer.delete_files(removed_keys)
        parsed_count = _update_files(database, files, records, options, executor or LocalExecutor())
        records = read_records(database)
    return IndexSummary(
        file_count=len(files),
        parsed_count=parsed_count,
        removed_count=len(removed_keys),
        unreadable_count=sum(record.document_id is None for record in records.values()),
        unread=[
            entry
            for key, path in files.items()
            if key in records and records[key].unread
            for entry in records[key].list_unread(format_source(path, index_path))
        ],
    )


def _update_scope(
    scope: IndexScope, paths: Sequence[Path], options: LoadOptions, records: Mapping[str, FileRecord]
) -> IndexScope:
    """A missing directory is an error, since an unmounted drive would otherwise empty the index."""
    if not paths:
        # A root that is a deleted file is dropped.
        root_paths = {root: Path(scope.get_path(root)) for root in scope.roots}
        paths = [path for root, path in root_paths.items() if root not in records or os.path.lexists(path)]
        options = options if options.include or options.exclude else scope.load_options
    if missing_path := next((path for path in paths if not os.path.lexists(path)), None):
        raise DocumentError(str(missing_path), MISSING_PATH_CAUSE)
    return scope.with_arguments(paths, options)


def _update_files(
    database: sqlite3.Connection,
    files: Mapping[str, str],
    records: Mapping[str, FileRecord],
    options: LoadOptions,
    executor: LocalExecutor,
) -> int:
    """Bring the record of each of `files` up to date, and return the number that were parsed."""
    tasks, retitled_records, new_signatures = [], [], {}
    for (key, path), title in zip(files.items(), build_file_titles([*files.values()]), strict=True):
        record, signature = records.get(key), read_signature(path)
        if not record or record.needs_retry(has_ocr=options.ocr) or not record.is_current(path, signature):
            tasks.append(IndexTask(key, path, title))
        elif record.title != title and record.document_id:
            retitled_records.append(record._replace(title=title, signature=signature))
        elif record.signature != signature:
            new_signatures[record] = signature
    writer = IndexWriter(database)
    writer.update_signatures(new_signatures)
    retitled_files = (analyze_document(r, read_document(database, r, r.key)) for r in retitled_records)
    with closing(executor.analyze_files(tasks, options)) as parsed_files:
        total = len(retitled_records) + len(tasks)
        writer.write_files(track_progress(chain(retitled_files, parsed_files), "Indexing", total))
    return len(tasks)
