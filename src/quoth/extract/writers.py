"""Write a table as CSV, TSV or JSON Lines, with the rows and columns that its user has added."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from quoth.extract.baseline import TOKEN_HEADER
from quoth.extract.cells import Cell, ExtractedAnswer, Items, Row
from quoth.extract.columns import FILE_HEADERS, build_token_header, format_quotes, format_row, list_headers
from quoth.extract.fields import Fields
from quoth.extract.migrations import ANSWER_KEYS, serialize_answer
from quoth.extract.table_file import TOKEN_KEY, SavedRow, SavedTable
from quoth.fields import FieldQuestion
from quoth.io.atomic import atomic_write
from quoth.io.tables import Cell as CellValue
from quoth.io.tables import RawText, write_table


class OutputRow(NamedTuple):
    """`saved` is the row in the table that is being replaced. `removed` has the checked cells by name."""

    row: Row
    token: str
    saved: SavedRow | None
    removed: dict[str, Items]


class Output(NamedTuple):
    """`removed_fields` are the questions that are no longer asked, but have checked cells."""

    fields: Fields
    removed_fields: Fields
    rows: Iterable[OutputRow]
    saved: SavedTable | None

    def list_user_rows(self) -> list[SavedRow]:
        return [row for row in self.saved.rows if row.key is None] if self.saved else []

    def format_removed(self, output_row: OutputRow) -> dict[str, CellValue]:
        return {
            name: format_quotes(output_row.removed.get(name, ()), question.field_type).answer
            for name, question in self.removed_fields.items()
        }


def write_text_table(path: Path, output: Output) -> None:
    headers = [*list_headers(output.fields), *output.removed_fields]
    user_headers = dict(sorted(output.saved.user_headers.items())) if output.saved else {}

    def build_cells(values: dict[str, Any], saved: SavedRow | None, token: str) -> list[CellValue]:
        user_cells = (RawText(saved.user_values.get(index, "") if saved else "") for index in user_headers)
        return [*map(values.get, headers), *user_cells, token]

    def generate_rows() -> Iterator[Sequence[CellValue]]:
        yield from ([*map(RawText, cells)] for cells in (output.saved.preamble if output.saved else ()))
        yield [*headers, *map(RawText, user_headers.values()), build_token_header(output.fields)]
        for output_row in output.rows:
            values = format_row(output_row.row, output.fields) | output.format_removed(output_row)
            yield build_cells(values, output_row.saved, output_row.token)
        for saved in output.list_user_rows():
            # A copied row has Quoth's quotes, which must be escaped again.
            values = {
                header: text if saved.baseline else RawText(text) for header, text in saved.values.items()
            }
            yield build_cells(values, saved, saved.values.get(TOKEN_HEADER, ""))

    write_table(path, generate_rows())


def write_json_lines(path: Path, output: Output) -> None:
    # A file name that is not UTF-8 has surrogates, which `backslashreplace` turns into JSON escapes.
    with (
        atomic_write(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        for output_row in output.rows:
            print(json.dumps(_build_record(output_row, output), ensure_ascii=False), file=file)
        for saved in output.list_user_rows():
            print(json.dumps(saved.record, ensure_ascii=False), file=file)


def _build_record(output_row: OutputRow, output: Output) -> dict[str, object]:
    row, saved = output_row.row, output_row.saved
    return {
        **dict(zip(FILE_HEADERS, (row.file.source, row.status, row.problem), strict=True)),
        "answers": {name: _serialize_cell(cell, output.fields[name]) for name, cell in row.cells.items()},
        **(saved.user_values if saved else {}),
        **{f"{name} (removed)": text for name, text in output.format_removed(output_row).items()},
        TOKEN_KEY: output_row.token,
    }


def _serialize_cell(cell: Cell, question: FieldQuestion) -> dict[str, object]:
    record: dict[str, object] = {"question": question.text, "type": str(question.field_type)}
    record |= {"status": cell.status, **dict.fromkeys(ANSWER_KEYS.values())}
    items = list(map(_serialize_item, cell.items))
    if question.field_type.is_list:
        record["answer"] = format_quotes(cell.items, question.field_type).answer or None
        record |= {"confidence": min((item["confidence"] for item in items), default=None), "items": items}
    elif items:
        record |= items[0]
    return record | {"checked": cell.is_checked, "file_changed": cell.is_stale}


def _serialize_item(item: ExtractedAnswer) -> dict[str, Any]:
    serialized = serialize_answer(replace(item, confidence=round(item.confidence, 3)))
    return serialized | {"sentence": None, "line": None} if item.start is None else serialized
