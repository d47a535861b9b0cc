"""Keep the table file and the stored decisions in step, in a background thread."""

import time
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple, Self

from quoth.errors import QuothError
from quoth.extract import Table

POLL_INTERVAL_SECONDS = 1.0

# The pause after a write is this many times its duration, so that a large table does not slow the page.
_PAUSE_FACTOR = 10


class FileStatus(NamedTuple):
    """`state` is "current", "pending", "locked" or "failed". `error` is the cause of a failure."""

    state: str
    error: str = ""


class FileWriter:
    """A context manager that imports the file's edits and writes new decisions to it, lastly on exit.

    Decisions are durable without it, so a write may wait while the file is open in a spreadsheet.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._error = ""
        self._next_write_time = 0.0
        self._stop_event = Event()
        self._thread = Thread(target=self._run_loop, name="quoth-file-writer", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._thread.join()
        self.write_file()

    def get_status(self) -> FileStatus:
        if self._error:
            return FileStatus("failed", self._error)
        if self._table.is_file_current():
            return FileStatus("current")
        return FileStatus("locked" if has_lock_file(self._table.path) else "pending")

    def write_file(self) -> None:
        """Write the file now if it lacks a decision, even if it has a lock file, which may be stale."""
        self._table.import_edits()
        if not self._table.is_file_current():
            self._table.write_file()
        self._error = ""

    def _run_loop(self) -> None:
        while not self._stop_event.wait(POLL_INTERVAL_SECONDS):
            if self._error and time.monotonic() < self._next_write_time:
                continue
            start_time = time.monotonic()
            try:
                if start_time < self._next_write_time or has_lock_file(self._table.path):
                    self._table.import_edits()
                    self._error = ""
                    continue
                self.write_file()
            except (QuothError, OSError) as error:
                self._error = str(error).replace(str(self._table.path), self._table.path.name)
            self._next_write_time = time.monotonic() + _PAUSE_FACTOR * (time.monotonic() - start_time)


def has_lock_file(path: Path) -> bool:
    """Whether Excel or LibreOffice has marked `path` as open."""
    return any(path.with_name(name).exists() for name in (f"~${path.name}", f".~lock.{path.name}#"))
