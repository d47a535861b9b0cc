"""The label of a value in a form or a table."""

import re

from quoth.text.terms import extract_terms

MAX_LABEL_CHARACTERS = 60
MAX_FIELD_LABEL_WORDS = 6

# A label begins after a cell's border, the end of a sentence or another field's value.
_LABEL_START = re.compile(r"[\t|;]|, | {3}|(?<=[a-z]{4})\. (?=[A-Z])|\d{3} (?=[A-Z][A-Za-z]{3})")
_WORD = re.compile(r"[^\W\d]{2}")
_PROSE_END = re.compile(r"\b[a-z]+ [a-z]+ ?\Z|[a-z]{3}\.\s*\Z")
# These say what type of value follows, and not which.
_GENERIC_TERMS = frozenset(
    extract_terms("no nr num number id ref reference date day amount amt value sum total name long time")
)


def find_label(text: str, start: int) -> str:
    """Return the last cell with words before the offset `start`, on its line or else alone above it."""
    above, _, line = text[max(start - MAX_LABEL_CHARACTERS, 0) : start].rpartition("\n")
    if not line.strip() and not re.search(r"[\d\t]", line := above.rpartition("\n")[2]):
        return line.strip()
    cells = [cell for cell in _LABEL_START.split(line) if _WORD.search(cell)]
    return cells[-1].strip() if cells and text[start - 1] != "\n" else ""


def is_field_label(label: str) -> bool:
    """Whether `label` is that of a form's field, and not the words of a sentence."""
    return 0 < len(label.split()) <= MAX_FIELD_LABEL_WORDS and (":" in label or not _PROSE_END.search(label))


def extract_key_terms(text: str) -> set[str]:
    """Return the terms of a label or a question that tell one field from another."""
    return {term for term in extract_terms(text) if term.isalpha() and len(term) > 1} - _GENERIC_TERMS
