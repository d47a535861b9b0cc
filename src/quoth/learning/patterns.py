"""Patterns that find a checked value's counterpart in another document, if no value type does."""

import re

from quoth.values.base import Range

MAX_SHAPE_CHARACTERS = 40
MAX_MATCH_COUNT = 200

_RUN = re.compile(r"\d+|[A-Z]+|[^\W\dA-Z_]+|\s+|.")
_PRECEDING_WORDS = re.compile(r"(?:[^\W\d]+\W+){1,2}\Z")
_FOLLOWING_TOKEN = re.compile(r"[^\S\n]*(?:[^\W\d]+|[^\w\s])")


def derive_patterns(text: str, span: Range) -> set[str]:
    """Return patterns for the span's own words, its shape and its surroundings. Group 1 is the value."""
    value = text[slice(*span)]
    patterns = {rf"(?<!\w)((?i:{_escape_words(value)}))(?!\w)"}
    if len(value) <= MAX_SHAPE_CHARACTERS and any(map(str.isdigit, value)):
        patterns.add(rf"(?<!\w)({''.join(map(_generalize_run, _RUN.findall(value)))})(?!\w)")
    if preceding := _PRECEDING_WORDS.search(text, max(span[0] - 40, 0), span[0]):
        anchor = rf"(?i:{_escape_words(preceding[0])})\s*+"
        patterns.add(rf"{anchor}((?:[^\t\n|]+\n){{{value.count('\n')}}}[^\t\n|]*[^\s|])")
        if following := _FOLLOWING_TOKEN.match(text, span[1]):
            stop = rf"\s*(?i:{re.escape(following[0].strip())})"
            patterns.add(rf"{anchor}((?s:.{{1,{3 * len(value) + 20}}}?)){stop}")
    return patterns


def find_pattern(pattern: str, text: str) -> list[Range]:
    return [match.span(1) for match in re.finditer(pattern, text) if match[1].strip()][:MAX_MATCH_COUNT]


def describe_shape(value: str) -> str:
    """Return "A-9/9" for "INV-2024/17"."""
    runs = _RUN.findall(value[:MAX_SHAPE_CHARACTERS])
    return "".join("9" if r.isdigit() else "A" if r.isupper() else "a" if r.isalpha() else r[0] for r in runs)


def _escape_words(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def _generalize_run(run: str) -> str:
    if run.isdigit():
        return r"\d{1,20}+"
    if run.isalpha():
        return "[A-Z]{1,20}+" if run.isupper() else r"[^\W\dA-Z_]{1,30}+"
    return r"\s" if run.isspace() else re.escape(run)
