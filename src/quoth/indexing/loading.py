"""Opening an index for questions: its stored documents that are still valid, and the files that changed."""

import os
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from quoth.documents import Document, FileContent, LoadOptions, Unread, read_file
from quoth.documents.discovery import MISSING_PATH_CAUSE, walk_scope
from quoth.documents.index_scope import IndexScope, format_source
from quoth.documents.loading import describe_unread
from quoth.documents.serialization import PARSER_VERSION
from quoth.errors import DocumentError
from quoth.indexing.records import hash_content, read_record, read_records
from quoth.indexing.snapshot import Snapshot
from quoth.indexing.store import StoredPassageStore, read_document
from quoth.io.file_signatures import read_signature
from quoth.io.index_database import convert_database_errors, open_database
from quoth.retrieval.chunking import build_file_titles
from quoth.retrieval.concatenation import concatenate_stores
from quoth.retrieval.store import PassageStore
from quoth.text.formatting import format_truncated_list

# Up to this much of the changed and added files is parsed when an index is opened. The rest is unread.
MAX_OUTDATED_FILE_COUNT = 200
MAX_OUTDATED_BYTES = 100_000_000


@dataclass(frozen=True)
class LoadedIndex:
    store: PassageStore
    unread: list[Unread]
    _snapshot: Snapshot
    _signatures: Mapping[str, str | None]  # by path, of each file and directory

    def is_current(self) -> bool:
        """Whether neither the index nor any of its files and directories has changed."""
        return self._snapshot.is_current() and all(
            signature and signature == read_signature(path) for path, signature in self._signatures.items()
        )


def load_index(index_path: Path, options: LoadOptions) -> LoadedIndex:
    """Open an index, without the stored copy of any file that was changed or deleted since it was written."""
    snapshot = Snapshot(index_path)
    with snapshot.use_database() as database:
        scope, records = IndexScope.read(database, index_path), read_records(database)
    root_paths = {root: scope.get_path(root) for root in scope.roots}
    signatures = {path: read_signature(path) for path in root_paths.values()}
    unread = [
        Unread(format_source(path, index_path), MISSING_PATH_CAUSE)
        for root, path in root_paths.items()
        if root not in records and not os.path.lexists(path)
    ]
    files = walk_scope(scope, options, lambda path: signatures.setdefault(path, read_signature(path)))

    current_records, sources, changed_paths, added_paths = [], [], [], []
    for key, path in files.items():
        signatures[path] = signature = read_signature(path)
        if not (record := records.get(key)):
            added_paths.append(path)
        elif not record.is_current(path, signature):
            changed_paths.append(path)
        else:
            source = format_source(path, index_path)
            unread += record.list_unread(source)
            if record.document_id:
                current_records.append(record)
                sources.append(source)
    stores: list[PassageStore] = [StoredPassageStore(snapshot, current_records, sources)]
    if outdated_paths := changed_paths + added_paths:
        titles = dict(zip(files.values(), build_file_titles([*files.values()]), strict=True))
        store, outdated_unread = _read_outdated_files(
            {p: titles[p] for p in outdated_paths}, index_path, options
        )
        stores.append(store)
        unread += outdated_unread
    return LoadedIndex(concatenate_stores(stores), unread, snapshot, signatures)


def read_stored_document(
    index_path: Path, content: FileContent, options: LoadOptions
) -> tuple[Document, list[Unread]] | None:
    """Return what `read_bytes` would for the file at `content.source`, if the index has that same content."""
    with convert_database_errors(index_path), closing(open_database(index_path)) as database:
        database.execute("BEGIN")
        record = read_record(database, IndexScope.read(database, index_path).get_key(content.source))
        if not record or not record.document_id or record.needs_retry(has_ocr=options.ocr):
            return None
        if (record.parser_version, record.content_hash) != (PARSER_VERSION, hash_content(content.data)):
            return None
        return read_document(database, record, content.source), record.list_unread(content.source)


def _read_outdated_files(
    titles_by_path: Mapping[str, str], index_path: Path, options: LoadOptions
) -> tuple[PassageStore, list[Unread]]:
    """Parse the files that fit in the limits, in order. One entry of the unread names the others."""
    documents, titles, unread, skipped_sources = [], [], [], []
    file_count = byte_count = 0
    for path, title in titles_by_path.items():
        source, size = format_source(path, index_path), 0
        with suppress(OSError):  # `read_file` reports it
            size = Path(path).stat().st_size
        if file_count == MAX_OUTDATED_FILE_COUNT or byte_count + size > MAX_OUTDATED_BYTES:
            skipped_sources.append(source)
            continue
        file_count, byte_count = file_count + 1, byte_count + size
        try:
            document, unread_parts = read_file(Path(source), options)
        except DocumentError as error:
            unread.append(describe_unread(error))
        else:
            documents.append(document)
            titles.append(title)
            unread += unread_parts
    if skipped_sources:
        cause = format_truncated_list("files that it lacks or that have changed", skipped_sources)
        unread.append(Unread(str(index_path), f"{cause}; run `quoth index {index_path}` to refresh it"))
    return PassageStore(documents, titles), unread
