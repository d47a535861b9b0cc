"""Learn each field from its checked cells, and predict the unchecked ones."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

from quoth.answers import Answer, build_answer
from quoth.documents import Document
from quoth.extract.cells import CellResult, Correction, Items, RowFile
from quoth.extract.columns import format_quotes
from quoth.extract.journal import READER_RESULT, encode_question
from quoth.extract.tasks import build_cell_result
from quoth.extract.workspace import Workspace
from quoth.fields import FieldAnswers
from quoth.learning import CheckedCell, LearnedField, learn_field
from quoth.progress import track_progress
from quoth.values.types import AnswerType

MAX_CHECKED_CELLS = 100  # for each field; the most recently checked are used

_ROWS_PER_TRANSACTION = 20


class FieldReport(NamedTuple):
    """`summary` is the result of cross-validation. `missing_values` pairs files and values they lack."""

    name: str
    is_helpful: bool
    summary: str
    missing_values: list[tuple[str, str]]


class CellChange(NamedTuple):
    row_id: int
    name: str
    before: Items
    after: Items


@dataclass(frozen=True)
class LearningResult:
    """`fields` has the fields with checked cells. `changes` is filled only on request."""

    fields: list[FieldReport] = field(default_factory=list)
    changes: list[CellChange] = field(default_factory=list)


def learn_fields(workspace: Workspace, *, lists_changes: bool) -> LearningResult:
    """Replace the learnt result of each unchecked cell. The caller holds `lock_results`."""
    learned_fields = {
        name: learn_field(workspace.fields[name], cells)
        for name, cells in _collect_checked_cells(workspace).items()
    }
    result = LearningResult(
        [
            FieldReport(name, learned.is_helpful, learned.summary, learned.missing_values)
            for name in workspace.fields
            if (learned := learned_fields.get(name))
        ]
    )
    helpful_fields = {name: learned for name, learned in learned_fields.items() if learned.is_helpful}
    if helpful_fields or workspace.journal.has_learnt_cells():
        files = workspace.list_row_files()
        for batch in batched(track_progress(files, "Learning"), _ROWS_PER_TRANSACTION, strict=False):
            changes = _refresh_rows(workspace, batch, helpful_fields)
            result.changes.extend(changes if lists_changes else ())
    workspace.store.set_setting("results_revision", workspace.store.get_results_revision() + 1)
    return result


def list_expected_texts(correction: Correction, document: Document) -> tuple[str, ...]:
    """Each item as the document spells it, or as it was typed if the document lacks it."""
    return tuple(
        item.text if item.start is None else document.text[item.start : item.end] for item in correction.items
    )


def _collect_checked_cells(workspace: Workspace) -> dict[str, list[CheckedCell]]:
    files = {file.key: file for file in workspace.store.list_files()}
    cells: dict[str, list[CheckedCell]] = defaultdict(list)
    seen: set[tuple[str, str]] = set()  # A copy of a file would leak between the folds of cross-validation.
    for file in filter(None, map(files.get, workspace.store.list_decided_keys())):
        corrections = {
            name: correction
            for name, correction in workspace.store.get_corrections(file.key).items()
            if correction.content_key == file.content_key
            and (file.content_key, name) not in seen
            and len(cells.get(name, ())) < MAX_CHECKED_CELLS
        }
        if not corrections or not (document := workspace.get_document(file)):
            continue
        for name, answers in _get_reader_answers(workspace, file, document, corrections).items():
            cells[name].append(
                CheckedCell(document, answers, list_expected_texts(corrections[name], document))
            )
            seen.add((file.content_key, name))
    return {name: sorted(group, key=lambda cell: cell.document.source or "") for name, group in cells.items()}


def _refresh_rows(
    workspace: Workspace, files: Iterable[RowFile], learned_fields: dict[str, LearnedField]
) -> list[CellChange]:
    min_confidence = workspace.store.get_setting("min_confidence")
    changes, updates = [], []
    for file in files:
        cells = {name: cell for name, cell in workspace.build_row(file).cells.items() if not cell.is_checked}
        names = [name for name, cell in cells.items() if cell.is_learnt or name in learned_fields]
        if not names or not (document := workspace.get_document(file)):
            continue
        for name, answers in _get_reader_answers(workspace, file, document, names).items():
            learned = learned_fields.get(name)
            after = build_cell_result(
                learned.predict(document, answers, min_confidence) if learned else answers
            )
            updates.append((file.journal_key, name, after if learned else None))
            field_type = workspace.fields[name].field_type
            if format_quotes(cells[name].items, field_type) != format_quotes(after.items, field_type):
                changes.append(CellChange(file.id, name, cells[name].items, after.items))
    _store_updates(workspace, updates)
    return changes


def _store_updates(workspace: Workspace, updates: list[tuple[str, str, CellResult | None]]) -> None:
    with workspace.journal.database.begin_transaction():
        for journal_key, name, result in updates:
            workspace.journal.delete_learnt_cell(journal_key, name)
            if result:
                workspace.journal.set_cell(journal_key, workspace.fields[name], name, result)


def _get_reader_answers(
    workspace: Workspace, file: RowFile, document: Document, names: Iterable[str]
) -> dict[str, FieldAnswers]:
    stored_cells = workspace.journal.get_cells(file.journal_key, with_candidates=True)
    answers = {}
    for name in filter(workspace.fields.__contains__, names):
        question = workspace.fields[name]
        if stored := stored_cells.get((encode_question(question), READER_RESULT)):
            answer_type = question.field_type.answer_type
            answers[name] = FieldAnswers(
                _rebuild_answers(stored.result.items, document, answer_type),
                _rebuild_answers(stored.result.candidates, document, answer_type),
            )
    return answers


def _rebuild_answers(items: Items, document: Document, answer_type: AnswerType) -> list[Answer]:
    return [
        build_answer(document, item.start or 0, item.end or 0, item.confidence, answer_type) for item in items
    ]
