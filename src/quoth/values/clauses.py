"""Clauses: a provision with its heading and its sub-items."""

import re
from itertools import pairwise

from quoth.text.sentences import PARAGRAPH_BREAK, find_enclosing_sentence
from quoth.values.base import Range, ValueType, find_matches, parse_nothing

MAX_CLAUSE_CHARACTERS = 4000  # of a longer paragraph, only the sentences around a span are the clause
MAX_HEADING_CHARACTERS = 80

_NUMBER = (
    r"(?:(?i:section|article|clause|§) ?[\dIVX]+(?:\.\d+)*|\d\d?(?:\.\d\d?)+|\d\d?[.)]|\(\d\d?\))[.:]?\s+"
)
_LETTER = r"\(?[a-z]{1,4}\)\s+"
_CAPTION = rf"[A-Z][^.:\n]{{2,{MAX_HEADING_CHARACTERS}}}"
_BREAK = re.compile(
    rf"{PARAGRAPH_BREAK.pattern}|\n[^\S\n]*(?=#|{_NUMBER}[A-Z])"
    r"|(?<=[.!?])\r?\n(?=[A-Z][\w-]+(?: [\w-]+){0,3}[.:] )"
)
_NUMBERED = re.compile(rf"[#* ]*(?P<number>{_NUMBER})")
_SUB_ITEM = re.compile(rf"{_LETTER}|[-*•]\s|[a-z]")
_HEADING = re.compile(
    rf"[#* ]*(?:{_NUMBER}|{_LETTER})?(?P<caption>{_CAPTION})(?:[.:]\**\s|\s*$)", re.MULTILINE
)
_PROSE = re.compile(r"\b(?:shall|will|may|must|is|are|agrees?|means)\b|(?: [a-z]+){5}")
_PAGE_NUMBER = re.compile(r"[-\u2013 ]*(?i:page )?\d+(?: of \d+)?[-\u2013 ]*")
_CLOSING = re.compile(r"IN WITNESS|Signed\b|SIGNED\b")


def find_clauses(text: str, start: int, end: int) -> list[Range]:
    clauses: list[Range] = []
    breaks = [(start, start), *find_matches(_BREAK, text, start, end), (min(end, len(text)),) * 2]
    for (_, left), (right, _) in pairwise(breaks):
        paragraph = text[left:right]
        if paragraph.strip() and not _PAGE_NUMBER.fullmatch(paragraph):
            left, right = right - len(paragraph.lstrip()), left + len(paragraph.rstrip())
            is_continued = clauses and _continues_clause(text[slice(*clauses[-1])], text[left:right])
            clauses.append((clauses.pop()[0] if is_continued else left, right))
    return [clause for clause in clauses if not _is_heading(text[slice(*clause)])]


def find_caption(clause: str) -> str:
    """Return the heading that a clause begins with, on its own line or before its first sentence, or ""."""
    match = _HEADING.match(clause)
    return match["caption"] if match and not _PROSE.search(match["caption"]) else ""


def _continues_clause(clause: str, paragraph: str) -> bool:
    if (
        len(clause) + len(paragraph) > MAX_CLAUSE_CHARACTERS
        or _is_heading(paragraph)
        or _CLOSING.match(paragraph)
    ):
        return False
    if own_number := _get_number(paragraph):
        number = _get_number(clause)
        is_child = own_number.startswith(f"{number}.") or (not number and clause.endswith(":"))
        return is_child and (_is_heading(clause) or not find_caption(paragraph))
    if _is_heading(clause) or not clause.endswith((".", '"', "\u201d", ")")):
        return True
    is_section = clause.startswith("#") or _get_number(clause)
    return bool(is_section or _SUB_ITEM.match(paragraph)) and not find_caption(paragraph)


def _get_number(paragraph: str) -> str:
    match = _NUMBERED.match(paragraph)
    return ".".join(re.findall(r"\d+|\b[IVX]+\b", match["number"])) if match else ""


def _is_heading(paragraph: str) -> bool:
    """A short line that is a caption and nothing else."""
    caption = find_caption(paragraph) if len(paragraph) <= MAX_HEADING_CHARACTERS else ""
    return bool(caption) and paragraph.rstrip(".:* ").endswith(caption.rstrip("* "))


def _align_clause(text: str, start: int, end: int) -> list[Range]:
    context = max(start - 2 * MAX_CLAUSE_CHARACTERS, 0), end + 2 * MAX_CLAUSE_CHARACTERS
    return [
        (left, right) if right - left <= MAX_CLAUSE_CHARACTERS else find_enclosing_sentence(text, start, end)
        for left, right in find_clauses(text, *context)
        if left <= start < right
    ]


CLAUSE = ValueType(find_clauses, parse_nothing, _align_clause)
