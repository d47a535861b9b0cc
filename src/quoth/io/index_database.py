"""The SQLite database of an index: its schema, its format number and its errors."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from quoth.errors import DocumentError
from quoth.io.atomic import atomic_write

INDEX_FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"QUOT")
_BUSY_TIMEOUT_SECONDS = 60
_NOT_AN_INDEX = "it is not an index that `quoth index` wrote"

# A passage's id is also its rowid in `terms`, and the passages of a file have consecutive ids.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {INDEX_FORMAT};
CREATE TABLE scope (settings TEXT NOT NULL);
CREATE TABLE files (
    path BLOB PRIMARY KEY, signature TEXT, content_hash TEXT, parser_version INTEGER, has_ocr INTEGER,
    unread TEXT, title TEXT, document_id TEXT, may_be_foreign INTEGER, character_count INTEGER,
    passage_array BLOB, first_passage_id INTEGER, has_parser_fault INTEGER
);
CREATE TABLE documents (path BLOB PRIMARY KEY, document BLOB);
CREATE TABLE passages (id INTEGER PRIMARY KEY, start INTEGER, end INTEGER, headings TEXT, token_ids BLOB);
CREATE VIRTUAL TABLE terms USING fts5(joined_terms, tokenize = "ascii tokenchars '_'", columnsize = 0);
INSERT INTO terms (terms, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE term_instances USING fts5vocab(terms, instance);
"""


class DamagedIndexError(sqlite3.DatabaseError):
    """A stored value that cannot be decoded. SQLite itself checks only its own structures."""

    sqlite_errorname = "SQLITE_CORRUPT"


def create_database(path: Path, scope_settings: str) -> None:
    """Write an empty index that only its owner can read. SQLite gives its side files the same mode."""
    for suffix in ("-wal", "-shm"):  # A process may still hold those of a deleted index.
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with convert_database_errors(path), atomic_write(path) as temporary_path:
        temporary_path.touch(0o600)
        with closing(sqlite3.connect(temporary_path, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            database.execute("INSERT INTO scope VALUES (?)", (scope_settings,))
            database.execute("PRAGMA journal_mode = WAL")


def open_database(path: Path) -> sqlite3.Connection:
    """Open an index in autocommit mode, or raise `DocumentError`. Any thread may use the connection."""
    if not path.is_file():
        raise DocumentError(str(path), _NOT_AN_INDEX if path.exists() else "there is no such file")
    real_path = path.resolve()
    # A reader of a write-ahead log creates side files, which it cannot do in a read-only directory.
    is_immutable = not os.access(real_path.parent, os.W_OK) and not Path(f"{real_path}-wal").exists()
    uri = f"{real_path.as_uri()}?{'immutable=1' if is_immutable else 'mode=rw'}"
    with convert_database_errors(path):
        database = sqlite3.connect(
            uri, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            _validate_format(database, path)
            database.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        except BaseException:
            database.close()
            raise
    return database


@contextmanager
def convert_database_errors(path: Path) -> Iterator[None]:
    """Raise an error of SQLite as a `DocumentError` that names the index and the remedy."""
    try:
        yield
    except sqlite3.Error as error:
        raise DocumentError(str(path), _describe_error(error)) from error


def _validate_format(database: sqlite3.Connection, path: Path) -> None:
    query = "SELECT * FROM pragma_application_id, pragma_user_version"
    application_id, stored_format = database.execute(query).fetchone()
    if application_id != _APPLICATION_ID:
        raise DocumentError(str(path), _NOT_AN_INDEX)
    if stored_format > INDEX_FORMAT:
        raise DocumentError(
            str(path),
            f"it has index format {stored_format}, and this Quoth reads {INDEX_FORMAT}; upgrade Quoth",
        )


def _describe_error(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_NOTADB"):
        return _NOT_AN_INDEX
    if name.startswith("SQLITE_CORRUPT"):
        return "the index is damaged; delete it, and run `quoth index` again"
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return f"{error}; check the disk's free space, then run the same command to resume"
    return f"the index cannot be used ({error})"
