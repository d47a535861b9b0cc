"""The interface of a value type."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from quoth.values.types import ParsedValue

type Range = tuple[int, int]
type RangeFinder = Callable[[str, int, int], list[Range]]

# White space inside a value: it may wrap to the next line, but crosses no blank line or column gap.
SPACE = r"(?:[^\S\n]?\n[^\S\n]*+|[^\S\n\t]{1,2}+)"
MAX_VALUE_CHARACTERS = 120


@dataclass(frozen=True)
class ValueType:
    """`find_values(text, start, end)` returns the values in a range of a text, in order.

    `parse_value(quote, document_text)` parses one of them. `align_span(text, start, end)` returns the whole
    values that a model's span stands for; the default is those that it overlaps.
    """

    find_values: RangeFinder
    parse_value: Callable[[str, str], ParsedValue]
    align_span: RangeFinder | None = None

    def resolve_span(self, text: str, start: int, end: int) -> list[Range]:
        if self.align_span:
            return self.align_span(text, start, end)
        values = self.find_values(text, max(start - MAX_VALUE_CHARACTERS, 0), end + MAX_VALUE_CHARACTERS)
        return [value for value in values if overlaps(value, (start, end))]


def overlaps(first: Range, second: Range) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def find_matches(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[Range]:
    return [match.span() for match in pattern.finditer(text, start, end)]


def exclude_ranges(ranges: Iterable[Range], excluded_ranges: Iterable[Range]) -> list[Range]:
    """Return the `ranges` that overlap none of `excluded_ranges`."""
    excluded_offsets = {offset for start, end in excluded_ranges for offset in range(start, end)}
    return [(start, end) for start, end in ranges if excluded_offsets.isdisjoint(range(start, end))]


def join_alternatives(words: Iterable[str]) -> str:
    """Return a pattern that matches any of `words`, the longest first."""
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


def parse_string(quote: str, document_text: str) -> ParsedValue:
    return ParsedValue(" ".join(quote.split()))


def parse_nothing(quote: str, document_text: str) -> ParsedValue:
    return ParsedValue()
