"""Save a correction, with each of its items parsed and located in the document."""

import re
from collections.abc import Sequence
from dataclasses import replace

from quoth.answers import build_answer
from quoth.documents import Document
from quoth.errors import InputError
from quoth.extract.cells import Cell, CellStatus, Correction, ExtractedAnswer, Items, Origin, RowFile
from quoth.extract.workspace import Workspace
from quoth.values.matching import locate_value
from quoth.values.parsing import get_value_type, parse_value
from quoth.values.types import AnswerType, FieldType, format_value

NUMERIC_TYPES = (AnswerType.MONEY, AnswerType.NUMBER, AnswerType.PERCENT)

type Entry = ExtractedAnswer | str | tuple[int, int]  # an item to keep, typed text, or a span

_LETTER = re.compile(r"[^\W\d_]")


class UnparsedValueError(InputError):
    """Text that is not a value of its field's type."""


def split_items(text: str, field_type: FieldType) -> list[str]:
    """Split what a user typed. A list has an item on each line, or on one line separated by ";"."""
    parts = text.splitlines() if field_type.is_list else [text]
    if field_type.is_list and len(parts) == 1 and field_type.answer_type != AnswerType.CLAUSE:
        parts = text.split(";")
    return [part.strip() for part in parts if part.strip()]


def get_original(cell: Cell) -> Items | None:
    """What a new correction of `cell` records as Quoth's answer: None if Quoth could not give one."""
    return cell.original if cell.status in (CellStatus.ANSWERED, CellStatus.NO_ANSWER) else None


def save_correction(
    workspace: Workspace, file: RowFile, name: str, correction: Correction, candidates: Items = ()
) -> int:
    """Return the decision's id. A value that occurs more than once is located at one of `candidates`."""
    if name in workspace.fields:
        correction = _locate_correction(workspace, file, name, correction, candidates)
    return workspace.store.add_decision(file.key, name, correction.origin, correction)


def save_reset(workspace: Workspace, file: RowFile, name: str, origin: Origin) -> int:
    return workspace.store.add_decision(file.key, name, origin, None)


def relocate_corrections(workspace: Workspace) -> None:
    """Parse and locate again the corrections whose document or type has changed."""
    decided_keys = set(workspace.store.list_decided_keys())
    for file in workspace.store.list_files():
        corrections = workspace.store.get_corrections(file.key) if file.key in decided_keys else {}
        for name in corrections.keys() & workspace.fields.keys():
            correction, location_key = corrections[name], _compute_location_key(workspace, file, name)
            if correction.location_key == location_key:
                continue
            if correction.location_key.partition(" ")[0] != location_key.partition(" ")[0]:
                items = tuple(replace(item, value=None, currency=None) for item in correction.items)
                correction = replace(correction, items=items)
            located = _locate_correction(workspace, file, name, correction, ())
            workspace.store.update_correction(file.key, name, located)


def locate_item(
    item: ExtractedAnswer, answer_type: AnswerType, document: Document | None, candidates: Items = ()
) -> ExtractedAnswer:
    """Return `item` with its value and its location. Its text, and a value that it has, are unchanged."""
    document_text = document.text if document else ""
    if document is None and item.start is not None:
        return replace(item, confidence=1.0)
    is_quote = item.start is not None and document_text[item.start : item.end] == item.text
    if item.value is None:
        parsed = parse_value(answer_type, item.text, document_text)
        item = replace(item, value=parsed.value, value_error=parsed.error)
        item = replace(item, currency=item.currency or parsed.currency)
        if not is_quote and item.value is not None and _has_other_words(item.text, answer_type):
            item = replace(
                item, value=None, value_error=f"It has words that are not part of the {answer_type}."
            )
    if item.start is not None and item.end is not None and is_quote:
        spans = [(item.start, item.end)]
    else:
        spans = locate_value(document_text, answer_type, _get_search_text(item, answer_type))
    if not document or not spans:
        return ExtractedAnswer(
            item.text, value=item.value, currency=item.currency, value_error=item.value_error
        )
    start, end = _select_span(spans, document_text, item.text, candidates)
    quote = ExtractedAnswer.from_answer(build_answer(document, start, end, 1.0, answer_type))
    currency = item.currency or quote.currency
    return replace(quote, text=item.text, value=item.value, currency=currency, value_error=item.value_error)


def _locate_correction(
    workspace: Workspace, file: RowFile, name: str, correction: Correction, candidates: Items
) -> Correction:
    answer_type = workspace.fields[name].field_type.answer_type
    document = workspace.get_document(file) if correction.items else None
    items = tuple(locate_item(item, answer_type, document, candidates) for item in correction.items)
    return replace(correction, items=items, location_key=_compute_location_key(workspace, file, name))


def _compute_location_key(workspace: Workspace, file: RowFile, name: str) -> str:
    answer_type = workspace.fields[name].field_type.answer_type
    return f"{answer_type} {file.content_key} {workspace.journal.get_document_stamp(file.journal_key)}"


def _get_search_text(item: ExtractedAnswer, answer_type: AnswerType) -> str:
    """A date is searched by its value, as the user's day order may differ from the document's."""
    return format_value(item.value) if answer_type == AnswerType.DATE and item.value else item.text


def _has_other_words(text: str, answer_type: AnswerType) -> bool:
    """Whether a date or number would stand for only a part of `text`, as in "1200 plus VAT"."""
    if answer_type not in (AnswerType.DATE, *NUMERIC_TYPES):
        return False
    spans = get_value_type(answer_type).find_values(text, 0, len(text))
    start, end = spans[0] if spans else (0, 0)
    return bool(_LETTER.search(text[:start] + text[end:]))


def _select_span(
    spans: Sequence[tuple[int, int]], document_text: str, typed_text: str, candidates: Items
) -> tuple[int, int]:
    """Prefer a span that overlaps a better candidate, and then one that is spelled as it was typed."""

    def rank_span(span: tuple[int, int]) -> tuple[int, bool]:
        overlaps = [(other.start or 0) < span[1] and span[0] < (other.end or 0) for other in candidates]
        return [*overlaps, True].index(True), document_text[slice(*span)] != typed_text

    return min(spans, key=rank_span)
