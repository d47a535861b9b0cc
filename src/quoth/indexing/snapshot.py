"""A consistent view of an index while another process writes to it."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quoth.io.index_database import convert_database_errors, open_database


class Snapshot:
    """A read transaction that lasts as long as this object. It is thread-safe."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._absolute_path = path.absolute()
        self._lock = threading.Lock()
        # A connection sees no commit of another while it is in a transaction, so a second one detects them.
        self._monitor = self._open_connection()
        self._version = self._read_version()
        self._database = self._open_connection()
        self._database.execute("BEGIN")

    @contextmanager
    def use_database(self) -> Iterator[sqlite3.Connection]:
        with self._lock, convert_database_errors(self._path):
            yield self._database

    def is_current(self) -> bool:
        """Whether the file has been neither written to nor replaced."""
        return self._absolute_path.exists() and self._read_version() == self._version

    def _open_connection(self) -> sqlite3.Connection:
        database = open_database(self._path)
        weakref.finalize(self, database.close)
        return database

    def _read_version(self) -> tuple[int, int]:
        with self._lock, convert_database_errors(self._path):
            (data_version,) = self._monitor.execute("PRAGMA data_version").fetchone()
        return self._absolute_path.stat().st_ino, data_version
