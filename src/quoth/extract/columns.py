"""The columns of a table, and the text of a row in each of them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from quoth.errors import InputError
from quoth.extract.baseline import (
    TOKEN_HEADER,
    Baseline,
    FieldTexts,
    Mark,
    build_cell_baseline,
    encode_header_token,
)
from quoth.extract.cells import Cell, CellStatus, ExtractedAnswer, Items, Row
from quoth.extract.fields import Fields
from quoth.io.tables import Cell as CellValue
from quoth.text.location import format_location
from quoth.values.types import AnswerType, FieldType, format_value

FILE_HEADERS = ("file", "status", "problem")
DETAIL_SUFFIXES = ("sentence", "confidence", "place")
VALUE_SUFFIXES = ("value", "currency", "note")
PLACEHOLDERS = {
    status: f"[{status}]"
    for status in (CellStatus.UNREADABLE, CellStatus.NOT_IN_READABLE_PART, CellStatus.NOT_ASKED)
}

_MAX_EXCEL_COLUMNS = 16_384
_STALE_SUFFIX = " (file changed)"
_WHOLE_ROW_MARKS = {"all", "yes", "y", "x", "ok", "true", "1", "checked", "done", "✓", "✔"}
_EMPTY_MARKS = {"", "no", "n", "false", "0", "-"}


def format_header(name: str, suffix: str) -> str:
    return f"{name} ({suffix})"


def get_checked_header(names: Collection[str]) -> str:
    return "checked (quoth)" if any(name.casefold() == "checked" for name in names) else "checked"


def build_token_header(fields: Fields) -> str:
    return f"{TOKEN_HEADER} {encode_header_token(fields)}".strip()


def list_headers(fields: Fields) -> list[str]:
    """The columns of a text table, apart from the token's."""
    headers = [*FILE_HEADERS]
    for name, question in fields.items():
        suffixes = (*_list_value_suffixes(question.field_type), *DETAIL_SUFFIXES)
        headers += [name, *(format_header(name, suffix) for suffix in suffixes)]
    return [*headers, get_checked_header(fields)]


def validate_headers(output_path: Path, fields: Fields) -> None:
    """Raise `InputError` if the columns for `fields` do not fit the format of `output_path`."""
    if output_path.suffix.lower() == ".jsonl":
        return
    headers = list_headers(fields)
    name, count = Counter(headers).most_common(1)[0]
    if count > 1:
        raise InputError(f"The table would have two columns named '{name}'. Give that question another name.")
    if len(headers) >= _MAX_EXCEL_COLUMNS:
        raise InputError(
            f"The questions need more than Excel's {_MAX_EXCEL_COLUMNS:,} columns. Write .jsonl."
        )


def format_quotes(items: Items, field_type: FieldType) -> FieldTexts:
    """The editable columns in a text table. A list has one item on each line."""
    if not field_type.is_list and items:
        return FieldTexts(items[0].text, _format_item_value(items[0]), items[0].currency or "")
    return FieldTexts(
        join_lines(item.text for item in items),
        join_lines(map(_format_item_value, items)),
        join_lines(item.currency or "" for item in items),
    )


def format_values(items: Items, field_type: FieldType) -> FieldTexts:
    """The editable column in a workbook, which has a date or a number where there is one."""
    texts = [
        format_value(item.value) + "%" * (field_type.answer_type == AnswerType.PERCENT)
        if isinstance(item.value, date | Decimal)
        else item.text
        for item in items
    ]
    return FieldTexts(join_lines(texts) if field_type.is_list else "".join(texts[:1]))


def format_cell(cell: Cell, field_type: FieldType, suffix: str) -> FieldTexts:
    """The editable columns in a file with `suffix`. An empty answer means that the whole file was read."""
    if cell.status in PLACEHOLDERS and suffix != ".jsonl":
        return FieldTexts(PLACEHOLDERS[cell.status], "", "")
    return (format_values if suffix == ".xlsx" else format_quotes)(cell.items, field_type)


def build_baseline(row: Row, fields: Fields, suffix: str) -> Baseline:
    cells = {
        name: build_cell_baseline(_get_mark(cell), format_cell(cell, fields[name].field_type, suffix))
        for name, cell in row.cells.items()
    }
    return Baseline(row.file.key, row.file.content_key, cells)


def format_row(row: Row, fields: Fields) -> dict[str, CellValue]:
    """Map each of `list_headers` to its cell."""
    values: dict[str, CellValue] = dict(
        zip(FILE_HEADERS, (row.file.source, str(row.status), row.problem), strict=True)
    )
    for name, cell in row.cells.items():
        field_type = fields[name].field_type
        texts = format_cell(cell, field_type, ".csv")
        number = cell.items[0].value if len(cell.items) == 1 else None
        details: dict[str, CellValue] = {
            "value": number if isinstance(number, Decimal) else texts.value,
            "currency": texts.currency,
            "note": join_lines(item.value_error or "" for item in cell.items),
            "sentence": "\n".join(dict.fromkeys(item.sentence for item in cell.items)),
            "confidence": None if cell.confidence is None else round(cell.confidence, 3),
            "place": "\n".join(map(format_place, cell.items)),
        }
        values[name] = texts.answer
        for suffix in (*_list_value_suffixes(field_type), *DETAIL_SUFFIXES):
            values[format_header(name, suffix)] = details[suffix]
    return values | {get_checked_header(fields): _format_marks(row)}


def format_place(item: ExtractedAnswer) -> str:
    return "not found in the file" if item.start is None else format_location(item)


def parse_marks(text: str, names: Collection[str]) -> dict[str, Mark] | None:
    """Parse a cell of the `checked` column. Return None if it has anything but field names."""
    remainder = " ".join(text.replace("\n", ",").casefold().split())
    if remainder in _EMPTY_MARKS:
        return {}
    folded_names = {" ".join(name.casefold().split()): name for name in names}
    if remainder in _WHOLE_ROW_MARKS and remainder not in folded_names:
        return dict.fromkeys(names, Mark.CHECKED)
    marks = {}
    for folded in sorted(folded_names, key=len, reverse=True):
        pattern = rf"(?<![^,; ]){re.escape(folded)}({re.escape(_STALE_SUFFIX)})?(?![^,; ])"
        if folded in remainder and (match := re.search(pattern, remainder)):
            marks[folded_names[folded]] = Mark.STALE if match[1] else Mark.CHECKED
            remainder = re.sub(pattern, "", remainder)
    words = set(re.split("[,; ]+", remainder)) - {""}
    if words and words <= _WHOLE_ROW_MARKS:
        return dict.fromkeys(names, Mark.CHECKED)
    return None if words else marks


def _format_marks(row: Row) -> str:
    marks = {name: _get_mark(cell) for name, cell in row.cells.items()}
    if set(marks.values()) == {Mark.CHECKED} and "all" not in map(str.casefold, marks):
        return "all"
    return ", ".join(name + _STALE_SUFFIX * (mark == Mark.STALE) for name, mark in marks.items() if mark)


def _get_mark(cell: Cell) -> Mark:
    return Mark.STALE if cell.is_stale else Mark.CHECKED if cell.is_checked else Mark.UNCHECKED


def _list_value_suffixes(field_type: FieldType) -> tuple[str, ...]:
    if field_type.answer_type in (AnswerType.TEXT, AnswerType.CLAUSE):
        return ()
    return VALUE_SUFFIXES if field_type.answer_type == AnswerType.MONEY else ("value", "note")


def _format_item_value(item: ExtractedAnswer) -> str:
    return "" if item.value is None else format_value(item.value)


def join_lines(texts: Iterable[str]) -> str:
    return "\n".join(" ".join(text.split()) for text in texts).rstrip("\n")
