"""Comparing values across spellings."""

import re
from collections.abc import Hashable, Set

from quoth.values.base import Range
from quoth.values.parsing import get_value_type, parse_value
from quoth.values.types import AnswerType

_WORD = re.compile(r"[^\W\d_]+|\d+")
_PARSED_TYPES = (
    AnswerType.MONEY,
    AnswerType.NUMBER,
    AnswerType.PERCENT,
    AnswerType.DURATION,
    AnswerType.DATE,
)


def normalize_text(text: str) -> str:
    """Return the letters and digits of `text`, in lower case."""
    return "".join(_WORD.findall(text.casefold()))


def compute_value_key(answer_type: AnswerType, text: str, document_text: str) -> Hashable:
    """Return a key that is equal for two spellings of one value in a document."""
    is_parsed = answer_type in _PARSED_TYPES
    value = parse_value(answer_type, text, document_text).value if is_parsed else None
    return normalize_text(text) if value is None else value


def locate_value(document_text: str, answer_type: AnswerType, typed_text: str) -> list[Range]:
    """Return the ranges of a document that have the value that a user typed, in any spelling."""
    expected = _list_readings(answer_type, typed_text, document_text)
    ranges = get_value_type(answer_type).find_values(document_text, 0, len(document_text)) if expected else []
    matches = [
        (start, end)
        for start, end in ranges
        if expected & _list_readings(answer_type, document_text[start:end], document_text)
    ]
    return matches or _locate_words(document_text, typed_text)


def _list_readings(answer_type: AnswerType, text: str, document_text: str) -> Set[Hashable]:
    """Return the values that `text` may have, or none for a type that is compared by its words."""
    if answer_type not in _PARSED_TYPES:
        return set()
    if (value := parse_value(answer_type, text, document_text).value) is not None:
        return {value}
    from quoth.values.dates import list_date_readings

    return list_date_readings(text) if answer_type == AnswerType.DATE else set()


def _locate_words(document_text: str, typed_text: str) -> list[Range]:
    """Match whole words, whatever their letter case, and the spaces and punctuation between them."""
    characters = "".join(_WORD.findall(typed_text))
    if not characters:
        return []
    pattern = r"[\W_]{0,8}".join(map(re.escape, characters))
    # Outer punctuation is part of the match where the document has it too.
    prefix, suffix = re.findall(r"^[^\w\s]*|[^\w\s]*$", typed_text.strip())[:2]
    pattern = rf"(?:{re.escape(prefix)})?(?<![^\W_]){pattern}(?![^\W_])(?:{re.escape(suffix)})?"
    return [match.span() for match in re.finditer(pattern, document_text, re.IGNORECASE)]
