"""What an index stores about each file, and whether that is still valid."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from quoth.documents import Unread, read_file_content
from quoth.documents.serialization import PARSER_VERSION
from quoth.errors import DocumentError

# The fields share one FTS5 column, so that reading one field's postings skips those of the others.
FIELD_PREFIXES = {"content": "", "title": "_", "headings": "__"}
PASSAGE_ARRAY_TYPE = "<i4"
PASSAGE_ROW_BYTES = 8  # a section id and a term count


class FileRecord(NamedTuple):
    """A row of the `files` table, in column order. `document_id` is None if the file was unreadable.

    `content_hash` is None if the file could not be opened. `passage_array` has each passage's section id
    and term count.
    """

    path: bytes  # the encoded key
    signature: str | None
    content_hash: str | None
    parser_version: int
    has_ocr: bool
    unread: str
    title: str
    document_id: str | None = None
    may_be_foreign: bool = False
    character_count: int = 0
    passage_array: bytes = b""
    first_passage_id: int = 0
    has_parser_fault: bool = False  # a crash or a timeout

    @property
    def key(self) -> str:
        return os.fsdecode(self.path)

    @property
    def passage_count(self) -> int:
        return len(self.passage_array) // PASSAGE_ROW_BYTES

    def is_current(self, path: str, signature: str | None) -> bool:
        """Whether the file at `path` has the recorded content. It is read only if `signature` differs."""
        if self.parser_version != PARSER_VERSION:
            return False
        if signature and signature == self.signature:
            return True
        try:
            return hash_content(read_file_content(Path(path)).data) == self.content_hash
        except DocumentError:
            return False

    def needs_retry(self, *, has_ocr: bool) -> bool:
        """Whether parsing the same content again could read more of it."""
        has_new_ocr = has_ocr and not self.has_ocr
        return bool(self.content_hash is None or self.has_parser_fault or (self.unread and has_new_ocr))

    def list_unread(self, source: str) -> list[Unread]:
        """Return the file, or the parts of it, that could not be read, with `source` as the file's name."""
        entries = json.loads(self.unread) if self.unread else []
        return [Unread(source + part, cause, is_image=is_image) for part, cause, is_image in entries]


def serialize_unread(unread: Iterable[Unread], source: str) -> str:
    """Return JSON without the file's name, `source`, or "" if there are no entries."""
    entries = [(entry.source.removeprefix(source), entry.cause, entry.is_image) for entry in unread]
    return json.dumps(entries) if entries else ""


def hash_content(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_records(database: sqlite3.Connection) -> dict[str, FileRecord]:
    """Return each file's record by key."""
    return {record.key: record for record in map(FileRecord._make, database.execute("SELECT * FROM files"))}


def read_record(database: sqlite3.Connection, key: str) -> FileRecord | None:
    row = database.execute("SELECT * FROM files WHERE path = ?", (os.fsencode(key),)).fetchone()
    return FileRecord._make(row) if row else None
