"""Rows, cells and learning results as the JSON that the page displays."""

import hashlib
from typing import Any

from quoth.extract import Cell, CellStatus, ExtractedAnswer, LearningResult, Row
from quoth.extract.cells import LOW_CONFIDENCE, Items
from quoth.extract.columns import PLACEHOLDERS
from quoth.extract.fields import Fields
from quoth.values.types import format_value

type Json = dict[str, Any]

_MAX_SUMMARY_CHARACTERS = 120
_UNREAD_PRIORITY = 2.0  # after every confidence


def compute_tag(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=6).hexdigest()


def compute_cell_tag(row: Row, name: str) -> str:
    """Identify what a cell displays, so that a decision on an outdated cell can be rejected."""
    cell = row.cells[name]
    items = [(item.text, item.start, item.value, item.currency) for item in cell.items]
    return compute_tag(row.file.content_key, items, cell.status.value, cell.is_checked)


def compute_priority(cell: Cell) -> float:
    """Return the cell's sort key: the lowest is checked first."""
    if cell.status in PLACEHOLDERS:
        return _UNREAD_PRIORITY
    if cell.is_stale or any(item.value_error for item in cell.items):
        return 0.0
    if cell.confidence is None:
        # The best candidate gives only an upper bound on the probability that there is no answer.
        return min(1 - cell.candidate_confidence, LOW_CONFIDENCE)
    return cell.confidence


def serialize_fields(fields: Fields) -> list[Json]:
    return [
        {
            "name": name,
            "question": question.text,
            "type": question.field_type.answer_type,
            "is_list": question.field_type.is_list,
        }
        for name, question in fields.items()
    ]


def summarize_row(row: Row, document_id: str) -> Json:
    """What the grid needs. Its cells are in the order of the fields."""
    return {
        "id": row.file.id,
        "source": row.file.source,
        "status": row.status,
        "problem": row.problem,
        "document_id": document_id,
        "cells": [
            _summarize_cell(cell) | {"tag": compute_cell_tag(row, name)} for name, cell in row.cells.items()
        ],
    }


def serialize_row(row: Row, document_id: str) -> Json:
    """The row's summary, with each cell's items and candidates."""
    serialized = summarize_row(row, document_id)
    for summary, cell in zip(serialized["cells"], row.cells.values(), strict=True):
        summary["items"] = [*map(_serialize_item, cell.items)]
        summary["candidates"] = [*map(_serialize_item, cell.candidates)]
        summary["original"] = _summarize_items(cell.original or ()) if cell.was_correct is False else None
    return serialized


def serialize_learning_result(result: LearningResult) -> Json:
    return {
        "fields": [report._asdict() for report in result.fields],
        "changes": [
            change._asdict()
            | {"before": _summarize_items(change.before), "after": _summarize_items(change.after)}
            for change in result.changes
        ],
    }


def _summarize_cell(cell: Cell) -> Json:
    is_unread = cell.status in PLACEHOLDERS
    if cell.is_stale:
        state = "stale"
    elif cell.is_checked:
        state = "checked"
    else:
        state = "unread" if is_unread else "unchecked"
    is_empty = cell.status == CellStatus.NO_ANSWER
    return {
        "text": _summarize_items(cell.items),
        "placeholder": "not stated" if is_empty and cell.is_checked else "" if cell.items else cell.status,
        "state": state,
        "confidence": cell.confidence and round(cell.confidence, 3),
        "priority": round(priority := compute_priority(cell), 4),
        "is_uncertain": priority <= LOW_CONFIDENCE,
        "was_correct": None if cell.is_stale else cell.was_correct,
    }


def _summarize_items(items: Items) -> str:
    text = " ".join("; ".join(item.text for item in items).split())
    return text if len(text) <= _MAX_SUMMARY_CHARACTERS else f"{text[: _MAX_SUMMARY_CHARACTERS - 1]}…"


def _serialize_item(item: ExtractedAnswer) -> Json:
    return {
        "text": item.text,
        "confidence": item.confidence,
        "span": None if item.start is None else {"start": item.start, "end": item.end},
        "value": None if item.value is None else format_value(item.value),
        "currency": item.currency,
        "value_error": item.value_error,
    }
