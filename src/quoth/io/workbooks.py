"""Write XLSX workbooks with openpyxl, with text that stays text and a clean failure on a full disk."""

import errno
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

from lxml.etree import SerialisationError

from quoth.io.atomic import atomic_write
from quoth.io.tables import Cell, replace_control_characters

_ESCAPE_START = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def set_cell_value(cell: Any, value: Cell | date) -> None:
    """Set an openpyxl cell. A string never becomes a formula or an error value."""
    if isinstance(value, str):
        cell.value = _ESCAPE_START.sub("_x005F_", replace_control_characters(value)) or None
        cell.data_type = "s" if value else "n"
    else:
        cell.value = value


@contextmanager
def save_workbook(workbook: Any, path: Path) -> Iterator[None]:
    """Save `workbook` once the block has filled it."""
    # After a failed write, openpyxl leaves its ZipFile open, and the finalizer prints a traceback. The
    # archive is therefore built in memory, once the sheets' temporary files are complete.
    archive = io.BytesIO()
    try:
        yield
        for sheet in workbook.worksheets if workbook.write_only else ():
            sheet.close()
        workbook.save(archive)
    except SerialisationError as error:  # lxml reports a failed write by a name such as "IO_ENOSPC".
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code), str(path)) from error
    finally:
        for sheet in workbook.worksheets if workbook.write_only else ():
            with suppress(Exception):  # An unclosed sheet would fail again in its finalizer.
                sheet.close()
    with atomic_write(path) as temporary_path:
        temporary_path.write_bytes(archive.getbuffer())
