"""Detecting a change to a file or a directory from its metadata."""

import os
import time

# A file modified this recently could change again without a new timestamp.
TIMESTAMP_RESOLUTION_NANOSECONDS = 50_000_000
WHOLE_SECOND_RESOLUTION_NANOSECONDS = 2_000_000_000  # that of FAT, the coarsest in use


def read_signature(path: str | os.PathLike[str]) -> str | None:
    """Return a value that is equal for two calls only if the file did not change between them.

    It is None if the file changed too recently for that to hold.
    """
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError as error:
        return f"errno {error.errno}"
    modified, changed, now = status.st_mtime_ns, status.st_ctime_ns, time.time_ns()
    resolution = TIMESTAMP_RESOLUTION_NANOSECONDS if changed % 10**9 else WHOLE_SECOND_RESOLUTION_NANOSECONDS
    if abs(now - modified) < resolution or abs(now - changed) < resolution:
        return None
    return f"{status.st_ino} {status.st_size} {modified} {changed}"
