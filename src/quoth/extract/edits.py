"""Import the edits of a saved table as corrections, by comparing each row with its baseline."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import chain, repeat, zip_longest

from quoth.errors import InputError
from quoth.extract.baseline import (
    Baseline,
    CellBaseline,
    FieldTexts,
    Mark,
    StoredText,
    build_cell_baseline,
    deserialize_baseline,
    is_unchanged,
    serialize_baseline,
)
from quoth.extract.cells import Cell, CellStatus, Correction, ExtractedAnswer, Items, Origin, RowFile
from quoth.extract.checking import NUMERIC_TYPES, get_original, save_correction, save_reset, split_items
from quoth.extract.columns import (
    PLACEHOLDERS,
    format_header,
    format_quotes,
    format_values,
    get_checked_header,
    parse_marks,
)
from quoth.extract.legacy import infer_cell_baseline
from quoth.extract.reformatting import SaveFormat, detect_day_order, parse_saved_date
from quoth.extract.table_file import SavedRow, SavedTable, rename_cells
from quoth.extract.workspace import Workspace
from quoth.values.parsing import parse_value
from quoth.values.types import AnswerType, FieldType, Value

RESET_MARKER = "[reset]"

_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?%?")
_NUMBER_WITH_CURRENCY = re.compile(r"(?<=\d) [A-Z]{3}$")


def validate_marks(workspace: Workspace, table: SavedTable) -> None:
    """Raise `InputError` if a cell of the `checked` column is not understood."""
    for row in table.rows:
        if row.baseline:
            _parse_row_marks(workspace, table, row)


def import_edits(workspace: Workspace, table: SavedTable) -> int:
    """Save the edits of each row that has a `key`, and return their number. No edit is imported twice."""
    files = {file.key: file for file in workspace.store.list_files()}
    rows = [(row, files[row.key]) for row in table.rows if row.key in files]
    day_order = detect_day_order(pair for row, _ in rows for pair in _iter_literal_pairs(row))
    save_format = replace(table.save_format, day_order=day_order)
    with workspace.store.database.begin_transaction():
        return sum(_RowImport(workspace, table, row, file, save_format).run() for row, file in rows)


def _iter_literal_pairs(row: SavedRow) -> Iterator[tuple[str, str]]:
    for name, cell in row.baseline.cells.items() if row.baseline else ():
        for stored, current in zip(cell[1:], row.get_texts(name), strict=True):
            if isinstance(stored, str) and current:
                yield stored, current


def _parse_row_marks(workspace: Workspace, table: SavedTable, row: SavedRow) -> dict[str, Mark] | None:
    """Return None if the table has no `checked` column."""
    text = row.values.get(get_checked_header(workspace.fields))
    if text is None:
        return None
    marks = parse_marks(text, [*table.fields, *table.renames])
    if marks is None:
        raise InputError(
            f"{workspace.table_path}: row {row.index + 1} has {text!r:.60} in the column 'checked'. "
            "Write 'all' there, or the names of the checked columns, separated by commas."
        )
    return {table.renames.get(name, name): mark for name, mark in marks.items()}


class _RowImport:
    """The comparison of one saved row with what Quoth wrote there, or with what it last imported."""

    def __init__(
        self, workspace: Workspace, table: SavedTable, row: SavedRow, file: RowFile, save_format: SaveFormat
    ) -> None:
        self._workspace, self._table, self._row, self._file = workspace, table, row, file
        self._save_format = save_format
        stored = workspace.store.get_baseline(file.key, row.token or None)
        self._token = stored[0] if stored else row.token
        self._baseline = (
            rename_cells(deserialize_baseline(stored[1]), table.renames) if stored else row.baseline
        )
        # If the store has not seen this row, it may lack the corrections that the row's marks stand for.
        self._is_known = stored is not None
        self._marks = _parse_row_marks(workspace, table, row)
        self._cells: dict[str, Cell] = {}

    def run(self) -> int:
        seen = dict(self._baseline.cells) if self._baseline else {}
        change_count = 0
        for name in self._table.fields:
            texts = self._row.get_texts(name)
            if texts.answer is None and texts.value is None:
                continue
            base = seen.get(name) or self._infer_baseline(name, texts)
            mark = base.mark if self._marks is None else self._marks.get(name, Mark.UNCHECKED)
            changes = [
                current is not None and not self._is_unchanged(stored, current)
                for stored, current in zip(base[1:], texts, strict=True)
            ]
            if any(changes):
                change_count += self._import_edit(name, base, texts, changes)
                seen[name] = build_cell_baseline(mark, texts)
            else:
                if mark != base.mark or (mark and not self._is_known):
                    change_count += self._import_mark(name, base, texts, mark)
                seen[name] = base._replace(mark=mark)
        if not self._is_known or not self._baseline or seen != self._baseline.cells:
            baseline = serialize_baseline(Baseline(self._file.key, self._get_content_key(), seen))
            self._workspace.store.set_baseline(self._file.key, self._token, baseline, is_written=False)
        return change_count

    def _is_unchanged(self, stored: StoredText, current: str) -> bool:
        if self._save_format.converts_dates and isinstance(stored, str) and _PLAIN_NUMBER.fullmatch(stored):
            current = _NUMBER_WITH_CURRENCY.sub("", current) if self._is_from_workbook() else current
        return is_unchanged(stored, current, self._save_format)

    def _is_from_workbook(self) -> bool:
        """Whether the table has a workbook's columns. Saved as CSV, its amounts gain their currency."""
        return not any(format_header(name, "sentence") in self._row.values for name in self._table.fields)

    def _infer_baseline(self, name: str, texts: FieldTexts) -> CellBaseline:
        legacy_result = self._workspace.journal.find_legacy_result(self._row.source)
        answers = legacy_result[1] if legacy_result else None
        return infer_cell_baseline(self._row, name, answers, self._get_cell(name).items, self._save_format)

    def _import_edit(self, name: str, base: CellBaseline, texts: FieldTexts, changes: list[bool]) -> bool:
        field_type = self._table.fields[name].field_type
        answer = (texts.answer or "").strip()
        if answer.casefold() == RESET_MARKER:
            save_reset(self._workspace, self._file, name, Origin.TABLE)
            return True
        if changes[0] and answer in PLACEHOLDERS.values():
            return False
        is_answer_edited, is_value_edited, is_currency_edited = changes
        shown = self._get_shown_items(name, base, texts)
        items = self._parse_items(answer, field_type) if is_answer_edited else shown or ()
        if is_value_edited:
            items = self._override_values(items, texts.value or "", field_type, keeps_items=is_answer_edited)
        if is_currency_edited:
            codes = chain((texts.currency or "").splitlines(), repeat(""))
            items = tuple(replace(item, currency=next(codes).strip() or None) for item in items)
        return self._save_items(name, items, None if base.mark else shown, self._get_content_key())

    def _import_mark(self, name: str, base: CellBaseline, texts: FieldTexts, mark: Mark) -> bool:
        cell = self._get_cell(name)
        if not mark:  # Removing a mark takes back an acceptance, but never discards an edit.
            if cell.was_correct:
                save_reset(self._workspace, self._file, name, Origin.TABLE)
            return bool(cell.was_correct)
        if (shown := self._get_shown_items(name, base, texts)) is None:
            return False
        # A stale mark comes from a content that is no longer known.
        content_key = "" if mark == Mark.STALE else self._get_content_key()
        if mark == Mark.STALE and cell.is_checked:
            return False
        return self._save_items(name, shown, None if base.mark else shown, content_key)

    def _save_items(self, name: str, items: Items, original: Items | None, content_key: str) -> bool:
        cell = self._get_cell(name)
        if previous := cell.correction:
            field_type = self._table.fields[name].field_type
            is_same = format_quotes(previous.items, field_type) == format_quotes(items, field_type)
            if is_same and previous.content_key == content_key:
                return False
            original = get_original(cell)
        correction = Correction(items, content_key, original, Origin.TABLE)
        save_correction(self._workspace, self._file, name, correction, cell.candidates)
        return True

    def _get_shown_items(self, name: str, base: CellBaseline, texts: FieldTexts) -> Items | None:
        """The answer that the cell had before this edit, or None if that is a placeholder or unknown."""
        cell, field_type = self._get_cell(name), self._table.fields[name].field_type
        if base.answer in PLACEHOLDERS.values():
            return None
        for items in (cell.items, *((candidate,) for candidate in cell.candidates)):
            for shown in (format_quotes(items, field_type), format_values(items, field_type)):
                stored = build_cell_baseline(base.mark, shown)
                if stored.answer == base.answer and (texts.value is None or stored.value == base.value):
                    return items
        if not isinstance(base.answer, str) and not self._is_unchanged(base.answer, texts.answer or ""):
            return (ExtractedAnswer(""),)  # Only the checksum of a long text is known.
        items = self._parse_items(
            base.answer if isinstance(base.answer, str) else texts.answer or "", field_type
        )
        if isinstance(base.value, str) and base.value:
            items = self._override_values(items, base.value, field_type, keeps_items=True)
        if isinstance(base.currency, str) and len(items) == 1:
            items = (replace(items[0], currency=base.currency or None),)
        return items

    def _parse_items(self, text: str, field_type: FieldType) -> Items:
        is_value = self._table.sheet_name is not None and not field_type.is_list
        return tuple(
            ExtractedAnswer(part, value=self._parse_saved_value(part, field_type.answer_type, is_value))
            for part in split_items(text, field_type)
        )

    def _override_values(self, items: Items, text: str, field_type: FieldType, *, keeps_items: bool) -> Items:
        """Apply an edited value column. A cleared one means "not stated", unless `keeps_items` is set."""
        lines = text.splitlines() if field_type.is_list else [text]
        if not text.strip() or len(lines) > len(items):
            return items if keeps_items else self._parse_items(text, field_type)
        overridden = []
        for item, line in zip_longest(items, map(str.strip, lines)):
            answer_type = field_type.answer_type
            value = line and (
                self._parse_saved_value(line, answer_type, True) or parse_value(answer_type, line).value
            )
            if line and value is None:
                overridden.append(item if keeps_items else ExtractedAnswer(line))
            else:
                overridden.append(replace(item, value=value, value_error=None) if line else item)
        return tuple(overridden)

    def _parse_saved_value(self, text: str, answer_type: AnswerType, is_value: bool) -> Value | None:
        """A value in the spreadsheet's spelling, which the document's conventions must not reinterpret."""
        if answer_type == AnswerType.DATE:
            saved_date: date | None = parse_saved_date(text, self._save_format.day_order)
            return saved_date
        if is_value and answer_type in NUMERIC_TYPES and _PLAIN_NUMBER.fullmatch(text):
            return Decimal(text.removesuffix("%"))
        return None

    def _get_cell(self, name: str) -> Cell:
        self._cells = self._cells or self._workspace.build_row(self._file, with_candidates=True).cells
        if name in self._cells:
            return self._cells[name]
        correction = self._workspace.store.get_corrections(self._file.key).get(name)  # a removed question
        return Cell(correction.items if correction else (), CellStatus.NO_ANSWER, correction=correction)

    def _get_content_key(self) -> str:
        """The content that the user checked the row against."""
        return self._baseline.content_key if self._baseline else self._file.content_key
