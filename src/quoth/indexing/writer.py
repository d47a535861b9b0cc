"""Writing to an index. Each transaction replaces or deletes whole files, so the index is always usable."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from quoth.indexing.analysis import AnalyzedFile
from quoth.indexing.records import FileRecord, read_record

COMMIT_INTERVAL_SECONDS = 1.0


class IndexWriter:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def write_scope(self, settings: str) -> None:
        self._database.execute("UPDATE scope SET settings = ?1 WHERE settings != ?1", (settings,))

    def update_signatures(self, signatures: Mapping[FileRecord, str | None]) -> None:
        """Record the new signatures of files whose content has not changed."""
        with self._begin_transaction():
            self._database.executemany(
                "UPDATE files SET signature = ? WHERE path = ? AND content_hash = ?",
                [(signature, record.path, record.content_hash) for record, signature in signatures.items()],
            )

    def delete_files(self, keys: Iterable[str]) -> None:
        with self._begin_transaction():
            for key in keys:
                self._delete_file(key)

    def write_files(self, files: Iterable[AnalyzedFile]) -> None:
        """Add or replace `files` as they arrive, in batches. If `files` raises, those before are kept."""
        batch: list[AnalyzedFile] = []
        commit_time = time.monotonic()
        try:
            for file in files:
                batch.append(file)
                if time.monotonic() - commit_time >= COMMIT_INTERVAL_SECONDS:
                    self._write_batch(batch)
                    batch, commit_time = [], time.monotonic()
        finally:
            self._write_batch(batch)

    def _write_batch(self, files: list[AnalyzedFile]) -> None:
        with self._begin_transaction():
            for file in files:
                self._delete_file(file.record.key)
            for file in files:
                self._insert_file(file)

    def _insert_file(self, file: AnalyzedFile) -> None:
        database = self._database
        (first_id,) = database.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()
        record = file.record._replace(first_passage_id=first_id)
        database.execute(f"INSERT INTO files VALUES ({', '.join('?' * len(record))})", record)
        database.execute("INSERT INTO documents VALUES (?, ?)", (record.path, file.serialized_document))
        rows = [*enumerate(file.passages, first_id)]
        database.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
            [(passage_id, row.start, row.end, row.headings, row.token_ids) for passage_id, row in rows],
        )
        database.executemany(
            "INSERT INTO terms (rowid, joined_terms) VALUES (?, ?)",
            [(passage_id, row.terms) for passage_id, row in rows],
        )

    def _delete_file(self, key: str) -> None:
        if record := read_record(self._database, key):
            id_range = (record.first_passage_id, record.first_passage_id + record.passage_count)
            for table in ("terms", "passages"):
                self._database.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", id_range)
            for table in ("documents", "files"):
                self._database.execute(f"DELETE FROM {table} WHERE path = ?", (os.fsencode(key),))

    @contextmanager
    def _begin_transaction(self) -> Iterator[None]:
        with self._database:  # commits, or rolls back on an error
            self._database.execute("BEGIN IMMEDIATE")
            yield
