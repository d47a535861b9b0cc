"""Read data tables in CSV, TSV and XLSX, and write CSV and TSV."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.io.atomic import atomic_write
from quoth.io.charset import decode_text
from quoth.io.delimited import parse_delimited
from quoth.io.limits import MAX_BYTES as MAX_BYTES
from quoth.io.limits import ParseError, check_byte_count, check_cell_count, convert_parse_errors
from quoth.io.number_format import format_as_typed
from quoth.io.signatures import OLE_SIGNATURE, ZIP_SIGNATURE

if TYPE_CHECKING:
    from quoth.io.xlsx import Sheet

type Cell = str | int | float | Decimal | None
type Row = list[str]

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")

_MAX_HEADER_ROW = 50
# A program that expects another delimiter ignores the quotes, and starts a cell at ";", a tab or a newline.
_FORMULA_START = re.compile(r'\A(?=\s*[=+\-@])|(?<=[;\t\r\n])(?=[ "]*[=+\-@])')
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA_ESCAPE = re.compile(r"""\A'(?=[\s']*[=+\-@])|(?<=[;\t\r\n])'(?=[ "]*[=+\-@])""")


class RawText(str):
    """A cell that a user wrote in the file that is being replaced. It is written back as it was."""


def read_table(path: Path, is_header: Callable[[Row], bool] | None = None) -> list[Row]:
    """The non-empty rows of a table, as text, padded to one width.

    Of a workbook's visible sheets, it is the first in which `find_header` finds a row that satisfies
    `is_header`, or else the first that is not empty.
    """
    byte_count = path.stat().st_size
    with convert_parse_errors(str(path)):
        check_byte_count(byte_count)
    first_sheet: list[Row] = []
    for rows in _iter_sheets(path.read_bytes(), str(path)):
        if is_header is None or find_header(rows, is_header) is not None:
            return rows
        first_sheet = first_sheet or rows
    return first_sheet


def parse_sheets(data: bytes, source: str) -> list[list[Row]]:
    """Every visible, non-empty sheet, as `read_table` gives it. A CSV file is one sheet."""
    return list(_iter_sheets(data, source))


@lru_cache(maxsize=256)
def normalize_header(cell: str) -> str:
    """A header cell without its case and punctuation: " Answer Start:" is "answer_start"."""
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def find_header(rows: Sequence[Row], is_header: Callable[[Row], bool]) -> int | None:
    """The index of the first row near the top whose normalized cells satisfy `is_header`."""
    for index, row in enumerate(rows[:_MAX_HEADER_ROW]):
        if is_header([normalize_header(cell) for cell in row]):
            return index
    return None


@contextmanager
def convert_table_errors(data: bytes, source: str) -> Iterator[None]:
    """Raise any failure to parse the table `data` as a `DocumentError`."""
    kind = "XLSX workbook" if data.startswith(ZIP_SIGNATURE) else "table"
    with convert_parse_errors(source, f"it is not a readable {kind}"):
        if data.startswith(OLE_SIGNATURE):
            raise ParseError("it is an old or encrypted workbook; save it as .xlsx, with no password")
        yield


def format_sheet_rows(sheet: Sheet) -> Iterator[tuple[int, Row]]:
    """Yield the index and the text of each non-empty row."""
    for row_index, cells in sheet.rows.items():
        row = [""] * (max(cells) + 1)
        for index, (value, style) in cells.items():
            if isinstance(value, tuple):
                row[index] = "".join(text for text, _ in value)
            else:
                row[index] = format_as_typed(value, style.number_format, sheet.is_1904)
        yield row_index, row


def _iter_sheets(data: bytes, source: str) -> Iterator[list[Row]]:
    is_workbook = data.startswith(ZIP_SIGNATURE)
    with convert_table_errors(data, source):
        sheets = _iter_workbook(data) if is_workbook else [parse_delimited(decode_text(data, source))]
        yield from filter(None, map(_pad_rows, sheets))


def _iter_workbook(data: bytes) -> Iterator[Iterator[Row]]:
    from quoth.io.xlsx import read_xlsx

    for sheet in read_xlsx(data):
        if sheet.uncached_formulas:
            raise ParseError(sheet.describe_uncached_formulas())
        yield (row for _, row in format_sheet_rows(sheet))


def _pad_rows(rows: Iterable[Row]) -> list[Row]:
    non_empty_rows, width = [], 0
    for row in rows:
        while row and not row[-1].strip():
            row.pop()
        if row:
            non_empty_rows.append(row)
            width = max(width, len(row))
            check_cell_count(width * len(non_empty_rows))
    return [row + [""] * (width - len(row)) for row in non_empty_rows]


def escape_formula(text: str) -> str:
    """Escape text for a CSV cell, so that no spreadsheet program runs a part of it as a formula."""
    return _FORMULA_START.sub("'", text)


def unescape_formula(text: str) -> str:
    """The inverse of `escape_formula`."""
    return _FORMULA_ESCAPE.sub("", text)


def replace_control_characters(text: str) -> str:
    """Replace the characters that a table cannot hold with spaces."""
    return _CONTROL_CHARACTER.sub(" ", text)


def write_table(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV, or TSV for that suffix. Only `RawText` can run as a formula in a spreadsheet."""
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with (
        atomic_write(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        csv.writer(file, delimiter=delimiter).writerows(map(_format_cell, row) for row in rows)


def _format_cell(cell: Cell) -> Cell:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    if isinstance(cell, str) and not isinstance(cell, RawText):
        return escape_formula(replace_control_characters(cell))
    return cell
