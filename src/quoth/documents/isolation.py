"""Parse files in a worker process, so that a native crash or a hang is an error of one file."""

import faulthandler
import os
import signal
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from quoth.documents.document import Document, Unread
from quoth.documents.loading import FileContent
from quoth.documents.options import LoadOptions
from quoth.documents.parsers import read_bytes
from quoth.documents.parsers.registry import is_plain_text
from quoth.errors import DocumentError

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

# The worker exits after this long without a file, so it does not outlive a parent that was killed.
_IDLE_TIMEOUT_SECONDS = 60


class ParserFaultError(DocumentError):
    """A crash or a timeout, which unlike a malformed file may not recur."""


class IsolatedParser:
    """Parses one file at a time. The worker starts with the first file that is not plain text.

    `is_parallel` is for one of several parsers, each called by its own thread. Its worker then parses plain
    text too, and uses one CPU for OCR.
    """

    def __init__(self, *, is_parallel: bool = False) -> None:
        self._is_parallel = is_parallel
        self._executor: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._stop_worker(kill=error_type is not None)

    def parse_file(
        self, content: FileContent, options: LoadOptions, timeout_seconds: float
    ) -> tuple[Document, list[Unread]]:
        """Like `read_bytes`, but a crash or a timeout of the parser raises `ParserFaultError`."""
        return self.run_parser(partial(read_bytes, options=options), content, timeout_seconds)

    def run_parser[Result](
        self, parser: Callable[[bytes, str], Result], content: FileContent, timeout_seconds: float
    ) -> Result:
        """Return `parser(content.data, content.source)`, or raise `ParserFaultError`."""
        parse = partial(parser, content.data, content.source)
        if not self._is_parallel and is_plain_text(content.data, content.source):
            return parse()
        if self._executor is None:
            from loky import ProcessPoolExecutor

            # OCR's models grow a worker past loky's limit. It is then replaced between two files.
            warnings.filterwarnings("ignore", "A worker was restarted", UserWarning, "loky")
            self._executor = ProcessPoolExecutor(
                1,
                timeout=_IDLE_TIMEOUT_SECONDS,
                initializer=_ignore_interrupts,
                env={"LOKY_MAX_CPU_COUNT": "1"} if self._is_parallel else None,
            )
        start_time = time.monotonic()
        try:
            result: Result = self._executor.submit(_call_with_timeout, parse, timeout_seconds).result()
        except BrokenExecutor as error:
            has_timed_out = time.monotonic() - start_time >= timeout_seconds
            self._stop_worker(kill=False)
            cause = f"exceeded the timeout of {timeout_seconds:g} seconds" if has_timed_out else "crashed"
            raise ParserFaultError(content.source, f"its parser {cause}") from error
        return result

    def _stop_worker(self, *, kill: bool) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=kill)
            self._executor = None


def _ignore_interrupts() -> None:
    """The parent handles Ctrl-C, and kills the worker."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _call_with_timeout[Result](function: Callable[[], Result], timeout_seconds: float) -> Result:
    """Exit the process at the timeout. faulthandler's watchdog works even while native code holds the GIL."""
    faulthandler.disable()  # loky enables its crash dump after the initializer. The parent reports a crash.
    with Path(os.devnull).open("wb") as null_device:
        faulthandler.dump_traceback_later(timeout_seconds, file=null_device, exit=True)
        try:
            return function()
        finally:
            faulthandler.cancel_dump_traceback_later()
