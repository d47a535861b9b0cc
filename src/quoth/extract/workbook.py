"""Write a table as a workbook: a sheet with one column for each field, and a sheet of details.

A workbook that its user has saved is updated in place, so their sheets, formulas and formats stay.
"""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from copy import copy
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from openpyxl import Workbook, load_workbook
from openpyxl.cell import MergedCell, WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.table import TableColumn

from quoth.extract.baseline import TOKEN_HEADER
from quoth.extract.cells import LOW_CONFIDENCE, Cell, ExtractedAnswer, Row
from quoth.extract.columns import (
    DETAIL_SUFFIXES,
    VALUE_SUFFIXES,
    build_token_header,
    format_cell,
    format_header,
    format_place,
    format_row,
    get_checked_header,
)
from quoth.extract.fields import Fields
from quoth.extract.table_file import WORKBOOK_CREATOR, SavedTable
from quoth.extract.writers import Output, OutputRow
from quoth.io.tables import Cell as CellValue
from quoth.io.tables import replace_control_characters
from quoth.io.workbooks import save_workbook, set_cell_value
from quoth.values.types import AnswerType, FieldType

ANSWERS_SHEET = "Answers"
DETAILS_SHEET = "Details"

_DETAIL_WIDTHS = {
    **{"file": 36, "field": 18, "quote": 32, "value": 16, "currency": 10, "confidence": 12, "checked": 10},
    **{"place": 28, "sentence": 80, "note": 50},
}
_FIXED_WIDTHS = {"file": 36, "status": 17, "problem": 40}
_TYPE_WIDTHS = {
    **dict.fromkeys((AnswerType.DATE, AnswerType.NUMBER, AnswerType.PERCENT, AnswerType.DURATION), 13),
    **dict.fromkeys((AnswerType.MONEY, AnswerType.ID, AnswerType.PHONE), 19),
    AnswerType.CLAUSE: 60,
}
_DEFAULT_WIDTH = 32
_MAX_LINK_COUNT = 65_000  # Excel reports a sheet with more as damaged.
_MAX_ROW_COUNT = 1_048_576
_MAX_EXACT_DIGITS = 15
_FIRST_EXCEL_DATE = date(1900, 3, 1)
_UNCERTAIN_COLOR, _CHECKED_COLOR = "FFFFEB9C", "FFDDF0D9"
_FILLS = {color: PatternFill("solid", fgColor=color) for color in (_UNCERTAIN_COLOR, _CHECKED_COLOR)}
_HEADER_FONT, _LINK_FONT = (
    Font(name="Calibri", size=11, bold=True),
    Font(name="Calibri", size=11, color="0563C1", u="single"),
)
_WRAPPED = Alignment(wrap_text=True)


class _Content(NamedTuple):
    value: CellValue | date
    number_format: str | None = None
    color: str | None = None
    link: str | None = None
    note: str | None = None
    is_wrapped: bool = False


def write_workbook(path: Path, output: Output, row_count: int) -> None:
    """Write a new workbook, with one row in memory at a time."""
    workbook = Workbook(write_only=True)
    workbook.properties.creator = WORKBOOK_CREATOR
    sheet = workbook.create_sheet(ANSWERS_SHEET)
    headers = [*_list_headers(output.fields)[:-1], *output.removed_fields, TOKEN_HEADER]
    for index, header in enumerate(headers):
        _format_column(sheet, index, header, output.fields)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(headers))}{row_count + 1}"
    with save_workbook(workbook, path):
        sheet.append([_write_header(WriteOnlyCell(sheet), header, output.fields) for header in headers])
        add_details = _create_details_sheet(workbook, DETAILS_SHEET, None, output.fields)
        for index, output_row in enumerate(output.rows):
            contents = _build_contents(output_row, output, has_link=index < _MAX_LINK_COUNT)
            sheet.append([_write_cell(WriteOnlyCell(sheet), contents[header]) for header in headers])
            add_details(output_row.row)


def update_workbook(path: Path, output: Output, saved: SavedTable, data: bytes) -> None:
    """Write the workbook `data`, with Quoth's cells updated where they are, and new ones after them."""
    with warnings.catch_warnings(action="ignore"):  # for extensions that openpyxl drops
        workbook = load_workbook(io.BytesIO(data), rich_text=True)
    workbook.properties.creator = WORKBOOK_CREATOR
    sheet = workbook[saved.sheet_name]
    header_number, columns = saved.header_index + 1, _update_header(sheet, saved, output)
    saved_numbers = {row.index + 1 for row in saved.rows if row.key}
    next_number = (
        max([header_number, *(cell.row for row in sheet.rows for cell in row if cell.value is not None)]) + 1
    )
    with save_workbook(workbook, path):
        add_details = _replace_details_sheet(workbook, sheet, output.fields)
        for output_row in output.rows:
            number = output_row.saved.index + 1 if output_row.saved else next_number
            next_number = max(next_number, number + 1)
            saved_numbers.discard(number)
            contents = _build_contents(output_row, output, has_link=number < _MAX_LINK_COUNT)
            for header, index in columns.items():
                _update_cell(sheet.cell(number, index + 1), contents.get(header, _Content(None)))
            add_details(output_row.row)
        _delete_rows(sheet, saved_numbers)
        last_cell = (
            f"{get_column_letter(sheet.max_column)}{max(next_number - 1 - len(saved_numbers), header_number)}"
        )
        if not sheet.tables:  # An Excel table has its own filter.
            sheet.auto_filter.ref = f"A{header_number}:{last_cell}"
        for table in sheet.tables.values():
            _extend_table(sheet, table, header_number, last_cell)
        sheet.freeze_panes = sheet.freeze_panes or f"B{header_number + 1}"


def _list_headers(fields: Fields) -> list[str]:
    return ["file", *fields, get_checked_header(fields), "status", "problem", TOKEN_HEADER]


def _update_header(sheet: Any, saved: SavedTable, output: Output) -> dict[str, int]:
    """Add the missing columns, and empty and hide those of removed questions. Return all of Quoth's."""
    columns = dict(saved.columns)
    next_index = max(cell.column for row in sheet.rows for cell in row if cell.value is not None)
    _split_column_ranges(sheet, next_index + len(_list_headers(output.fields)))
    for header in _list_headers(output.fields):
        if header not in columns:
            columns[header], next_index = next_index, next_index + 1
            _format_column(sheet, columns[header], header, output.fields)
    obsolete_headers = {
        header
        for name in saved.fields.keys() - output.fields.keys()
        for header in (name, *(format_header(name, suffix) for suffix in (*VALUE_SUFFIXES, *DETAIL_SUFFIXES)))
    } - {*output.removed_fields, *output.fields}
    for header, index in columns.items():
        cell = sheet.cell(saved.header_index + 1, index + 1)
        if header in obsolete_headers:
            cell.value = None
            sheet.column_dimensions[cell.column_letter].hidden = True
        elif header in saved.columns:
            set_cell_value(cell, build_token_header(output.fields) if header == TOKEN_HEADER else header)
        else:
            _write_header(cell, header, output.fields)
    return columns


def _split_column_ranges(sheet: Any, column_count: int) -> None:
    """Give each of the first columns its own dimension. A spreadsheet program saves alike ones as a range."""
    for dimension in list(sheet.column_dimensions.values()):
        while dimension.min and dimension.min < dimension.max and dimension.min <= column_count:
            remainder = copy(dimension)
            remainder.index, remainder.min = get_column_letter(dimension.min + 1), dimension.min + 1
            sheet.column_dimensions[remainder.index] = remainder
            dimension.max, dimension = dimension.min, remainder


def _extend_table(sheet: Any, table: Any, header_number: int, last_cell: str) -> None:
    """Keep an Excel table over the answers valid: its column names must equal its header cells."""
    if not table.ref.startswith(f"A{header_number}:"):
        return
    table.ref = f"A{header_number}:{last_cell}"
    if table.autoFilter:
        table.autoFilter.ref = table.ref
    for index, cell in enumerate(sheet[header_number]):
        if cell.value is None:
            cell.value = f"Column{index + 1}"
        if index == len(table.tableColumns):
            table.tableColumns.append(
                TableColumn(id=max(column.id for column in table.tableColumns) + 1, name="_")
            )
        table.tableColumns[index].name = str(cell.value)


def _delete_rows(sheet: Any, numbers: set[int]) -> None:
    """Delete rows in one pass. `Worksheet.delete_rows` would take a pass for each."""
    if not numbers:
        return
    last_number, last_letter, offset = sheet.max_row, get_column_letter(sheet.max_column), 0
    for number in range(min(numbers), last_number + 1):
        if number in numbers:
            offset += 1
            continue
        sheet.move_range(f"A{number}:{last_letter}{number}", rows=-offset)
        sheet.row_dimensions[number - offset].hidden = sheet.row_dimensions[number].hidden
        for cell in sheet[number - offset]:
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate
    sheet.delete_rows(last_number - offset + 1, offset)


def _format_column(sheet: Any, index: int, header: str, fields: Fields) -> None:
    dimension = sheet.column_dimensions[get_column_letter(index + 1)]
    if header in fields:
        width = _TYPE_WIDTHS.get(fields[header].field_type.answer_type, _DEFAULT_WIDTH)
        dimension.width = max(width, min(len(header) + 4, _DEFAULT_WIDTH))
    else:
        dimension.width = _FIXED_WIDTHS.get(header, 16)
    dimension.hidden = header == TOKEN_HEADER


def _write_header(cell: Any, header: str, fields: Fields) -> Any:
    set_cell_value(cell, build_token_header(fields) if header == TOKEN_HEADER else header)
    cell.font = _HEADER_FONT
    return cell


def _build_contents(output_row: OutputRow, output: Output, *, has_link: bool) -> dict[str, _Content]:
    row = output_row.row
    values = format_row(row, output.fields) | output.format_removed(output_row)
    contents = {header: _Content(value) for header, value in values.items()}
    for name, cell in row.cells.items():
        contents[name] = _build_field_content(cell, output.fields[name].field_type)
    contents["file"] = _Content(row.file.source, link=_build_link(row.file.key) if has_link else None)
    return contents | {TOKEN_HEADER: _Content(output_row.token)}


def _build_link(key: str) -> str:
    """A relative link, which stays valid when the table and its files are moved together."""
    return Path(key).as_uri() if Path(key).is_absolute() else quote(os.fsencode(key))


def _build_field_content(cell: Cell, field_type: FieldType) -> _Content:
    content = _Content(format_cell(cell, field_type, ".xlsx").answer, "@", is_wrapped=len(cell.items) > 1)
    if field_type.answer_type in (AnswerType.DATE, AnswerType.MONEY, AnswerType.NUMBER, AnswerType.PERCENT):
        content = content._replace(number_format="@" if field_type.is_list else "General")
        if len(cell.items) == 1 and not field_type.is_list:
            content = _build_value_content(cell.items[0], field_type.answer_type) or content
    note = "\n".join(item.value_error for item in cell.items if item.value_error)
    if cell.is_checked and not cell.is_stale:
        return content._replace(color=_CHECKED_COLOR)
    is_uncertain = cell.is_stale or note or (cell.confidence is not None and cell.confidence < LOW_CONFIDENCE)
    return content._replace(color=_UNCERTAIN_COLOR if is_uncertain else None, note=note or None)


def _build_value_content(item: ExtractedAnswer, answer_type: AnswerType) -> _Content | None:
    """A real date or number, unless a spreadsheet cannot hold it exactly."""
    if isinstance(item.value, date) and item.value >= _FIRST_EXCEL_DATE:
        return _Content(item.value, "yyyy-mm-dd")
    if (
        not isinstance(item.value, Decimal)
        or len(f"{item.value:f}".strip("-0").replace(".", "")) > _MAX_EXACT_DIGITS
    ):
        return None
    decimal_count = max(-int(item.value.as_tuple().exponent), 2 * (answer_type == AnswerType.MONEY))
    fraction = f".{'0' * decimal_count}" if decimal_count else ""
    if answer_type == AnswerType.PERCENT:
        return _Content(item.value / 100, f"0{fraction}%")
    if answer_type != AnswerType.MONEY:
        return _Content(item.value, "General")
    currency = "".join(character for character in item.currency or "" if character.isprintable()).replace(
        '"', ""
    )
    return _Content(item.value, f'#,##0{fraction} "{currency}"' if currency else f"#,##0{fraction}")


def _write_cell(cell: Any, content: _Content) -> Any:
    set_cell_value(cell, content.value)
    if content.number_format:
        cell.number_format = content.number_format
    if content.color:
        cell.fill = _FILLS[content.color]
    if content.link:
        cell.hyperlink, cell.font = content.link, _LINK_FONT
    if content.note:
        cell.comment = Comment(replace_control_characters(content.note), WORKBOOK_CREATOR, width=320)
    if content.is_wrapped:
        cell.alignment = _WRAPPED
    return cell


def _update_cell(cell: Any, content: _Content) -> None:
    """Like `_write_cell`, but the user's own colour and comment stay."""
    if isinstance(cell, MergedCell):
        return
    if cell.fill.fgColor.rgb in _FILLS:
        cell.fill = PatternFill()
    if cell.comment and cell.comment.author == WORKBOOK_CREATOR:
        cell.comment = None
    content = content._replace(color=None) if cell.fill.fill_type else content
    _write_cell(cell, content._replace(note=None) if cell.comment else content)


def _replace_details_sheet(workbook: Any, answers_sheet: Any, fields: Fields) -> Callable[[Row], None]:
    for index, sheet in enumerate(workbook.worksheets):
        headers = (
            [cell.value for cell in next(sheet.iter_rows(max_row=1), ())] if sheet.protection.sheet else []
        )
        if sheet is not answers_sheet and headers == list(_DETAIL_WIDTHS):
            workbook.remove(sheet)
            return _create_details_sheet(workbook, sheet.title, index, fields)
    return _create_details_sheet(workbook, DETAILS_SHEET, None, fields)


def _create_details_sheet(
    workbook: Any, title: str, index: int | None, fields: Fields
) -> Callable[[Row], None]:
    """Return a function that adds a row's answers. The sheet is protected, as its edits are not imported."""
    sheet = workbook.create_sheet(title, index)
    for column_number, width in enumerate(_DETAIL_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(column_number)].width = width
    sheet.freeze_panes = "C2"
    sheet.protection.sheet = True
    sheet.protection.autoFilter = sheet.protection.formatColumns = sheet.protection.formatRows = False
    sheet.append([_write_header(WriteOnlyCell(sheet), header, {}) for header in _DETAIL_WIDTHS])
    row_count = 1

    def add_details(row: Row) -> None:
        nonlocal row_count
        for contents in _iter_details(row, fields):
            if row_count < _MAX_ROW_COUNT:
                sheet.append([_write_cell(WriteOnlyCell(sheet), content) for content in contents])
                row_count += 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(_DETAIL_WIDTHS))}{row_count}"

    return add_details


def _iter_details(row: Row, fields: Fields) -> Iterator[list[_Content]]:
    for name, cell in row.cells.items():
        for item in cell.items:
            value = _build_value_content(item, fields[name].field_type.answer_type)
            details = (item.currency, round(item.confidence, 3), "yes" if cell.is_checked else None)
            yield [
                *map(_Content, (row.file.source, name, item.text)),
                value or _Content(None if item.value is None else str(item.value)),
                *map(_Content, (*details, format_place(item), item.sentence, item.value_error)),
            ]
