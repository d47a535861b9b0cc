"""The fields that a request with `passages` adds to each answer, so that a page can display it."""

from typing import Any

from quoth.answers import Answer, ClosestPassage, NoAnswer
from quoth.collection import Collection
from quoth.text.location import format_location
from quoth.text.sentences import PARAGRAPH_BREAK, find_enclosing_sentence

_PASSAGE_MARGIN_CHARACTERS = 200  # on each side of an answer, before widening to whole sentences


def add_passages(
    fields: dict[str, Any], result: Answer | NoAnswer | ClosestPassage, collection: Collection
) -> dict[str, Any]:
    """Return `fields`, the JSON form of `result`, with the location and the passage of each span in it."""

    def add_to_each(name: str) -> dict[str, Any]:
        pairs = zip(fields[name], getattr(result, name), strict=True)
        return {name: [add_passages(*pair, collection) for pair in pairs]}

    if isinstance(result, NoAnswer):
        return fields | add_to_each("passages")
    fields = fields | {"location": format_location(result, result.source)}
    if isinstance(result, ClosestPassage):
        return fields
    document = collection.get_document(result.document_id or "")
    # A stored index may have replaced the document since the search.
    passage, start = result.sentence, result.sentence_start
    if document:
        start, end = _find_enclosing_passage(document.text, result.start, result.end)
        passage = document.text[start:end]
    return fields | {"passage": passage, "passage_start": start} | add_to_each("conflicts")


def _find_enclosing_passage(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the span of the sentences near `text[start:end]`, within its paragraph."""
    left = max(start - _PASSAGE_MARGIN_CHARACTERS, 0)
    right = min(end + _PASSAGE_MARGIN_CHARACTERS, len(text))
    left = max((match.end() for match in PARAGRAPH_BREAK.finditer(text, left, start)), default=left)
    next_break = PARAGRAPH_BREAK.search(text, end, right)
    return find_enclosing_sentence(text, left, next_break.start() if next_break else right)
