"""Read a table that Quoth wrote, as its user has saved it."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from quoth.errors import InputError
from quoth.extract.baseline import (
    TOKEN_HEADER,
    Baseline,
    FieldTexts,
    decode_header_token,
    decode_row_token,
    is_unchanged,
)
from quoth.extract.columns import (
    DETAIL_SUFFIXES,
    FILE_HEADERS,
    VALUE_SUFFIXES,
    format_header,
    get_checked_header,
    join_lines,
)
from quoth.extract.fields import Fields, find_renames
from quoth.extract.reformatting import SaveFormat
from quoth.extract.workspace import get_workspace_directory
from quoth.fields import FieldQuestion
from quoth.io.charset import decode_text
from quoth.io.delimited import parse_delimited
from quoth.io.json import iter_json_values
from quoth.io.limits import ParseError, check_byte_count
from quoth.io.signatures import ZIP_SIGNATURE
from quoth.io.tables import (
    TABLE_SUFFIXES,
    convert_table_errors,
    format_sheet_rows,
    normalize_header,
    unescape_formula,
)
from quoth.values.types import parse_field_type

OUTPUT_SUFFIXES = (*TABLE_SUFFIXES, ".jsonl")
TOKEN_KEY = "quoth"  # in JSON Lines
WORKBOOK_CREATOR = "Quoth"

_MAX_HEADER_ROW = 50
_MAX_FIRST_LINE_BYTES = 10**7
_RECORD_KEYS = (*FILE_HEADERS, "answers", TOKEN_KEY)


@dataclass
class SavedRow:
    """`values` has Quoth's columns by header, and `user_values` the others by column index or JSON key.

    `key` is None for a row that the user added. `record` is a line of JSON Lines.
    """

    index: int
    values: dict[str, str]
    user_values: dict[Any, Any]
    baseline: Baseline | None = None
    key: str | None = None
    record: object = None

    @property
    def source(self) -> str:
        return self.values.get("file", "")

    @property
    def token(self) -> str:
        return self.values[TOKEN_HEADER].strip() if self.baseline else ""

    def get_texts(self, name: str) -> FieldTexts:
        headers = (name, format_header(name, "value"), format_header(name, "currency"))
        return FieldTexts(*map(self.values.get, headers))


@dataclass
class SavedTable:
    """`fields` has the table's fields by their current names, and `renames` maps each earlier name to those.

    `columns` maps each of Quoth's headers to its index. `preamble` has the rows above the header.
    """

    fields: Fields
    renames: dict[str, str]
    save_format: SaveFormat
    rows: list[SavedRow] = field(default_factory=list)
    columns: dict[str, int] = field(default_factory=dict)
    user_headers: dict[int, str] = field(default_factory=dict)
    preamble: list[list[str]] = field(default_factory=list)
    header_index: int = 0
    sheet_name: str | None = None
    has_formulas: bool = False
    has_questions: bool = True


def parse_saved_table(data: bytes, path: Path, fields: Fields, written_fields: Fields) -> SavedTable | None:
    """Return None unless it is a table of Quoth's. `written_fields` stands in for a deleted header token."""
    if path.suffix.lower() == ".jsonl":
        return _parse_records(list(iter_json_values(data, str(path))), fields)
    with convert_table_errors(data, str(path)):
        check_byte_count(len(data))
        if not data.startswith(ZIP_SIGNATURE):
            text = decode_text(data, str(path))
            is_unicode = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            is_unicode |= not data.isascii() and text.encode() == data
            save_format = SaveFormat(converts_numbers=True, converts_dates=True, is_unicode=is_unicode)
            return _parse_grid(enumerate(parse_delimited(text)), fields, written_fields, save_format)
        return _parse_workbook(data, fields, written_fields)


def is_output_table(path: Path) -> bool:
    """Whether `path` is the table of any run. Its first line, or a workbook's author, identifies a copy."""
    suffix = path.suffix.lower()
    with suppress(OSError, ValueError, RecursionError, csv.Error):
        if suffix not in OUTPUT_SUFFIXES or not path.is_file():
            return False
        if (get_workspace_directory(path) / "journal.sqlite").exists():
            return True
        if suffix == ".xlsx":
            return _has_own_author(path)
        with path.open("rb") as file:
            line = file.readline(_MAX_FIRST_LINE_BYTES).decode("utf-8-sig", "replace")
        if line.startswith("{"):
            return _is_record(json.loads(line))
        readers = (csv.reader(io.StringIO(line, newline=""), delimiter=delimiter) for delimiter in ",\t;")
        return any(_is_header(next(reader, []), {}) for reader in readers)
    return False


def _has_own_author(file: Path | io.BytesIO) -> bool:
    from zipfile import BadZipFile, ZipFile

    with suppress(BadZipFile, KeyError), ZipFile(file) as archive, archive.open("docProps/core.xml") as part:
        return f">{WORKBOOK_CREATOR}</dc:creator>".encode() in part.read(_MAX_FIRST_LINE_BYTES)
    return False


def _parse_workbook(data: bytes, fields: Fields, written_fields: Fields) -> SavedTable | None:
    from openpyxl.utils import coordinate_to_tuple

    from quoth.io.xlsx import read_xlsx

    save_format = SaveFormat(converts_numbers=True, drops_symbols=True)
    for sheet in read_xlsx(data):
        if not (table := _parse_grid(format_sheet_rows(sheet), fields, written_fields, save_format)):
            continue
        field_columns = {table.columns.get(name) for name in table.fields}
        row_indices = {row.index for row in table.rows if row.source}
        for reference in sheet.uncached_formulas:
            row_number, column_number = coordinate_to_tuple(reference)
            if row_number - 1 in row_indices and column_number - 1 in field_columns:
                raise ParseError(replace(sheet, uncached_formulas=[reference]).describe_uncached_formulas())
        # With a token but another author, it is a CSV file that was saved as a workbook.
        is_converted = TOKEN_HEADER in table.columns and not _has_own_author(io.BytesIO(data))
        is_converted &= any(format_header(name, "sentence") in table.columns for name in table.fields)
        save_format = replace(save_format, converts_dates=is_converted, drops_symbols=is_converted)
        return replace(table, sheet_name=sheet.name, has_formulas=sheet.has_formulas, save_format=save_format)
    return None


def _is_header(cells: list[str], written_fields: Fields) -> bool:
    """Whether a row has the token's header, the columns of a field, or those that were last written."""
    if any(map(_is_token_header, cells)):
        return True
    names = set(map(normalize_header, cells))
    if "file" in names and not names.isdisjoint(map(normalize_header, written_fields)):
        return True
    return names.issuperset(FILE_HEADERS) and bool(_list_detailed_names(cells))


def _is_token_header(cell: str) -> bool:
    return cell.casefold().startswith(TOKEN_HEADER)


def _list_detailed_names(headers: list[str]) -> list[str]:
    present = set(map(str.casefold, headers))
    return [
        name
        for name in headers
        if any(format_header(name.casefold(), end) in present for end in DETAIL_SUFFIXES)
    ]


def _parse_grid(
    rows: Iterator[tuple[int, list[str]]], fields: Fields, written_fields: Fields, save_format: SaveFormat
) -> SavedTable | None:
    unescape = str if save_format.drops_symbols else unescape_formula  # A workbook has no escapes.
    preamble: list[list[str]] = []
    for header_index, raw_headers in islice(rows, _MAX_HEADER_ROW):  # noqa: B007
        headers = [unescape(header).strip() for header in raw_headers]
        if _is_header(headers, written_fields):
            break
        preamble.append(raw_headers)
    else:
        return None
    token_header = next(filter(_is_token_header, headers), "")
    own_fields = decode_header_token(token_header[len(TOKEN_HEADER) :]) or written_fields
    has_questions = bool(own_fields)
    if not own_fields:
        current_names = {normalize_header(name): name for name in fields}
        names = (
            name if name in fields else current_names.get(normalize_header(name), name)
            for name in _list_detailed_names(headers)
        )
        own_fields = {name: FieldQuestion(name) for name in names}
    renames = find_renames(own_fields, fields)
    table = SavedTable(_rename_keys(own_fields, renames), renames, save_format, has_questions=has_questions)
    table.preamble, table.header_index = preamble, header_index
    table.columns = _match_columns(headers, own_fields, fields, renames)
    if token_header:
        table.columns[TOKEN_HEADER] = headers.index(token_header)
    # A column that the user added counts as a field once a question has its name.
    table.fields |= {name: fields[name] for name in (fields.keys() & table.columns) - table.fields.keys()}
    own_indices = set(table.columns.values())
    table.user_headers = {
        i: header for i, header in enumerate(raw_headers) if i not in own_indices and header
    }
    for index, cells in rows:
        if not "".join(cells).strip():
            continue
        values = {name: unescape(cells[i]) if i < len(cells) else "" for name, i in table.columns.items()}
        user_values = {i: cell for i, cell in enumerate(cells) if cell and i not in own_indices}
        table.user_headers |= dict.fromkeys(user_values.keys() - table.user_headers.keys(), "")
        baseline = decode_row_token(values.get(TOKEN_HEADER, ""), list(own_fields))
        table.rows.append(SavedRow(index, values, user_values, rename_cells(baseline, renames)))
    return table


def _match_columns(
    headers: list[str], own_fields: Fields, fields: Fields, renames: dict[str, str]
) -> dict[str, int]:
    """Map Quoth's headers to column indices, by their exact text first, and then in any letter case."""
    expected = {header: header for header in FILE_HEADERS}
    expected[get_checked_header(own_fields)] = get_checked_header(fields)
    for name in (*own_fields, *fields):
        current_name = renames.get(name, name)
        expected.setdefault(name, current_name)
        for suffix in (*VALUE_SUFFIXES, *DETAIL_SUFFIXES) if name in own_fields else ():
            expected.setdefault(format_header(name, suffix), format_header(current_name, suffix))
    columns: dict[str, int] = {}
    unmatched = dict(enumerate(headers))
    for normalize in (str, normalize_header):
        normalized = {normalize(header): current for header, current in reversed(expected.items())}
        for index, header in list(unmatched.items()):
            if (current := normalized.get(normalize(header))) and header and current not in columns:
                columns[current] = index
                del unmatched[index]
    return columns


def _is_record(record: object) -> bool:
    return (
        isinstance(record, dict)
        and record.keys() >= {*FILE_HEADERS, "answers"}
        and isinstance(record["answers"], dict)
        and all(isinstance(answer, dict) for answer in record["answers"].values())
    )


def _parse_records(records: list[Any], fields: Fields) -> SavedTable | None:
    if not (first := next(filter(_is_record, records), None)):
        return None
    own_fields = {
        name: FieldQuestion(str(answer.get("question", name)), parse_field_type(str(answer.get("type", ""))))
        for name, answer in first["answers"].items()
    }
    renames = find_renames(own_fields, fields)
    table = SavedTable(_rename_keys(own_fields, renames), renames, SaveFormat())
    for index, record in enumerate(records):
        if not _is_record(record):
            if isinstance(record, dict) and TOKEN_KEY in record:
                raise InputError(f"Record {index + 1} needs {', '.join(FILE_HEADERS)} and a map of answers.")
            table.rows.append(SavedRow(index, {}, {}, record=record))
            continue
        values = {header: _format_json(record[header]) for header in FILE_HEADERS}
        values[TOKEN_HEADER] = _format_json(record.get(TOKEN_KEY))
        baseline = rename_cells(decode_row_token(values[TOKEN_HEADER], list(own_fields)), renames)
        answers = _rename_keys(record["answers"], renames)
        for name, answer in answers.items():
            values |= _flatten_answer(name, answer, baseline)
        checked_names = [name for name, answer in answers.items() if answer.get("checked")]
        values[get_checked_header(fields)] = ", ".join(
            name + " (file changed)" * bool(answers[name].get("file_changed")) for name in checked_names
        )
        user_values = {key: value for key, value in record.items() if key not in _RECORD_KEYS}
        table.rows.append(SavedRow(index, values, user_values, baseline, record=record))
    return table


def _flatten_answer(
    name: str, answer: dict[str, Any], baseline: Baseline | None
) -> Iterable[tuple[str, str]]:
    """A list is read from its `items`, unless its `answer` was edited."""
    keys = ("answer", "value", "currency", "sentence", "confidence")
    texts = [_format_json(answer.get(key)) for key in keys]
    cell = baseline.cells.get(name) if baseline else None
    if isinstance(answer.get("items"), list) and (
        not cell or is_unchanged(cell.answer, texts[0], SaveFormat())
    ):
        items = [item if isinstance(item, dict) else {"answer": item} for item in answer["items"]]
        texts = [join_lines(_format_json(item.get(key)) for item in items) for key in keys]
    elif "items" in answer:
        texts = texts[:1]
    return zip((name, *(format_header(name, key) for key in keys[1:])), texts, strict=False)


def _format_json(value: object) -> str:
    if isinstance(value, list):
        return join_lines(map(_format_json, value))
    return "" if value is None else str(value)


def rename_cells(baseline: Baseline | None, renames: dict[str, str]) -> Baseline | None:
    return replace(baseline, cells=_rename_keys(baseline.cells, renames)) if baseline else None


def _rename_keys[Value](mapping: Mapping[str, Value], renames: dict[str, str]) -> dict[str, Value]:
    return {renames.get(name, name): value for name, value in mapping.items()}
