"""SQLite connections whose errors name the file and a remedy."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from quoth.errors import QuothError
from quoth.extract.migrations import Schema, migrate_database

_BUSY_TIMEOUT_SECONDS = 120
_CORRUPTION_ERRORS = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class Database:
    """A database in autocommit mode. With `is_temporary`, it is a private copy of `path`, if that exists.

    `corruption_remedy` ends the error message for a damaged file.
    """

    def __init__(self, path: Path, schema: Schema, corruption_remedy: str, *, is_temporary: bool) -> None:
        self._path = path
        self._corruption_remedy = corruption_remedy
        with self._convert_errors():
            self._connection = _connect("" if is_temporary else path)
            try:
                if is_temporary and path.exists():
                    with closing(_connect(path)) as source:
                        source.backup(self._connection)
                self._connection.execute("PRAGMA secure_delete = ON")
                migrate_database(self._connection, schema)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self._connection.close()

    def execute(self, statement: str, *parameters: object) -> Sequence[Any]:
        """Return all result rows, so that no read lock outlives the call."""
        with self._convert_errors():
            return self._connection.execute(statement, parameters).fetchall()

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Commit the block's statements together. Inside another transaction, it joins that one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        with self._convert_errors(), self._connection:
            yield

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name, remedy = getattr(error, "sqlite_errorname", ""), ""
            if name.startswith(_CORRUPTION_ERRORS):
                remedy = f" {self._corruption_remedy}"
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                remedy = " Check the disk's free space, then run the same command to resume."
            raise QuothError(f"{self._path}: {error}.{remedy}") from error


def _connect(path: Path | str) -> sqlite3.Connection:
    # A generator may be resumed on another thread, but is never run by two at once.
    return sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False)
