"""The items of a list that a span belongs to: bullet points, the cells of a column, or an enumeration."""

import re
from collections.abc import Sequence, Set

from quoth.text.terms import extract_terms
from quoth.text.words import strip_trailing_punctuation
from quoth.values.base import Range, overlaps

MAX_LIST_CHARACTERS = 20_000  # on each side of the span
MAX_ENUMERATION_ITEM_WORDS = 6

_BULLET = re.compile(
    r"^(?P<indent>[ \t]*)(?:[-*+•◦▪‣·\u2013]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,5})[.)])[ \t]+(?:\[[ xX]\] )?"
    r"(?P<item>\S.*(?:\n(?![ \t]*(?:[-*+•◦▪‣·\u2013]|\(?\w{1,5}[.)])[ \t])(?:[ \t]+\S|[a-z]).*)*)",
    re.MULTILINE,
)
_FINAL_CONJUNCTION = re.compile(r"[,;]?\s+(?:and|or)$|[,;]$")
_ROW = re.compile(r"^\|.*", re.MULTILINE)
_LAST_COLUMN_NAME = re.compile(r"(?:^\| |, )((?:(?!, |: ).){1,80}): ")
_SEPARATOR = re.compile(r"(?:[,;]\s+(?:(?:and|or)\s+)?|\s+(?:and|or)\s+)(?![^()]*\))")


def find_siblings(text: str, span: Range, question_terms: Set[str]) -> list[Range]:
    """Return the items of the bulleted list or the table column that `span` is in, or none.

    There are none if the question singles out the span's own item or row, by a term that another lacks.
    """
    start, end = max(span[0] - MAX_LIST_CHARACTERS, 0), span[1] + MAX_LIST_CHARACTERS
    entries = _find_bullets(text, span, start, end) or _find_column(text, span, start, end)
    matched_terms = [question_terms & set(extract_terms(text[slice(*line)])) for line, _ in entries]
    own_terms = [
        terms for (line, _), terms in zip(entries, matched_terms, strict=True) if overlaps(line, span)
    ]
    required_terms = set.intersection(*map(set, own_terms)) if own_terms else set()
    items = [item for (_, item), terms in zip(entries, matched_terms, strict=True) if terms >= required_terms]
    return items if len(items) > 1 else []


def split_enumeration(text: str, start: int, end: int) -> list[Range]:
    """Split "A, B and C" into its items. A span that is no enumeration is one item."""
    separators = list(_SEPARATOR.finditer(text, start, end))
    starts, ends = [start, *(s.end() for s in separators)], [*(s.start() for s in separators), end]
    items = list(zip(starts, ends, strict=True))
    has_conjunction = any(re.search(r";|\b(?:and|or)\b", separator[0]) for separator in separators)
    has_digits = any(map(str.isdigit, text[start:end]))  # as an address or a date has
    are_short = all(0 < len(text[slice(*item)].split()) <= MAX_ENUMERATION_ITEM_WORDS for item in items)
    return items if are_short and (has_conjunction or (len(items) > 2 and not has_digits)) else [(start, end)]


def _find_bullets(text: str, span: Range, start: int, end: int) -> list[tuple[Range, Range]]:
    """Return the line and the item of each bullet at the level of the one that `span` overlaps."""
    bullets = _select_run(text, list(_BULLET.finditer(text, start, end)), span)
    own_bullet = next((bullet for bullet in bullets if overlaps(bullet.span(), span)), None)
    if not own_bullet:
        return []
    level = len(own_bullet["indent"])
    parents = [bullet.start() for bullet in bullets if len(bullet["indent"]) < level]
    first = max((offset for offset in parents if offset < own_bullet.start()), default=start)
    last = min((offset for offset in parents if offset > own_bullet.start()), default=end)
    return [
        (bullet.span(), _trim_item(text, *bullet.span("item")))
        for bullet in bullets
        if len(bullet["indent"]) == level and first <= bullet.start() < last
    ]


def _find_column(text: str, span: Range, start: int, end: int) -> list[tuple[Range, Range]]:
    """Return the row and the cell of each row that has the column of `span`."""
    rows = _select_run(text, list(_ROW.finditer(text, start, end)), span)
    own_row = next((row for row in rows if overlaps(row.span(), span)), None)
    if not own_row:
        return []
    prefix = text[own_row.start() : span[0]]
    if own_row[0].count("|") > 2:  # Its cells have no names, and a header ends at a rule of dashes.
        pattern = rf"^(?:\|[^|]*){{{prefix.count('|') - 1}}}\| *([^|]*?) *(?:\||$)"
        rule_indices = (index for index, row in enumerate(rows) if not row[0].strip("|-: \r"))
        rows = rows[next(rule_indices, -1) + 1 :]
    elif names := _LAST_COLUMN_NAME.findall(prefix):
        pattern = rf"(?:^\| |, ){re.escape(names[-1])}: (.*?)(?:{_LAST_COLUMN_NAME.pattern}| \|$)"
    else:
        return []
    cells = ((row, re.search(pattern, row[0])) for row in rows)
    return [
        (row.span(), (row.start() + cell.start(1), row.start() + cell.end(1)))
        for row, cell in cells
        if cell and cell[1]
    ]


def _select_run(text: str, matches: Sequence[re.Match[str]], span: Range) -> list[re.Match[str]]:
    """Return the run of `matches`, with only white space between them, that overlaps `span`."""
    runs: list[list[re.Match[str]]] = []
    for match in matches:
        if not runs or text[runs[-1][-1].end() : match.start()].strip():
            runs.append([])
        runs[-1].append(match)
    return next((run for run in runs if overlaps((run[0].start(), run[-1].end()), span)), [])


def _trim_item(text: str, start: int, end: int) -> Range:
    item = _FINAL_CONJUNCTION.sub("", text[start:end].rstrip())
    return strip_trailing_punctuation(text, start, start + len(item))
