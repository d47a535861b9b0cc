"""Calendar dates."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache

from babel.dates import get_month_names

from quoth.values.base import SPACE, Range, ValueType, join_alternatives
from quoth.values.numerals import ORDINAL_WORDS, parse_number_words
from quoth.values.types import ParsedValue

MONTH_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")
MAX_PART_CHARACTERS = 50  # of a date, on either side of its month name
TWO_DIGIT_YEAR_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969

_MONTHS = {
    name.casefold(): month
    for language in (*MONTH_LANGUAGES, "en")
    for month, name in get_month_names("wide", locale=language).items()
}
_MONTHS |= {name.casefold(): month for month, name in get_month_names("abbreviated", locale="en").items()}
_MONTHS |= {"sept": 9, "okt": 10, "dez": 12}

_MONTH = rf"(?P<month>{join_alternatives(_MONTHS)})(?![^\W\d])"
_DAY = rf"(?P<day>[0-3]?\d(?!\d)|{ORDINAL_WORDS})(?: ?\^?(?:st|nd|rd|th|er|ᵗʰ|ˢᵗ|ⁿᵈ|ʳᵈ)(?![^\W\d]))?"
_FULL_YEAR = r"(?P<year>(?:1[0-9]|2[01])\d\d)(?!\d)"
_YEAR = r"['\u2019]?(?P<year>(?:1[0-9]|2[01])\d\d|\d\d(?![:.,]\d))(?!\d)"
_GAP = rf"_{{0,12}}+\.?{SPACE}?[-/,]?{SPACE}?_{{0,12}}+"
_START = r"(?<![^\W_])(?<!\d[-/.,:])"
# In order of precedence. `first` and `second` are a day and a month in either order.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_FULL_YEAR}(?P<separator>[-/.])(?P<month>[01]?\d)(?P=separator)(?P<day>[0-3]?\d)(?![-/]?\d)",
        rf"{_START}{_FULL_YEAR}[-/]{_MONTH}[-/]{_DAY}",
        r"(?<!\d)(?<!\d[/.])(?P<first>[0-3]?\d)(?P<separator> ?[-/.] ?)(?P<second>[0-3]?\d)(?P=separator)"
        r"(?P<year>(?:19|2[01])\d\d|\d\d(?!\d))(?![/.]\d)",
        rf"{_START}{_DAY}{_GAP}(?:day{SPACE})?(?:(?:of|de){SPACE})?{_GAP}{_MONTH}{_GAP}(?:de )?{_FULL_YEAR}",
        rf"{_START}{_MONTH}{_GAP}(?:the{SPACE})?{_DAY}{_GAP}{_FULL_YEAR}",
        rf"{_START}{_DAY}[-/ ]?{_MONTH}[-/ ]?{_YEAR}",
        rf"{_START}{_MONTH}\.?[- ]?{_DAY}(?:[-/]|, ?){_YEAR}",
        rf"{_START}(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?![\w/-])",
        rf"{_START}{_MONTH}{_GAP}{_FULL_YEAR}",
        rf"{_START}{_DAY}\.?{SPACE}(?:day{SPACE})?(?:of{SPACE})?{_MONTH}",
        rf"{_START}{_MONTH}\.?{SPACE}(?:the{SPACE})?{_DAY}",
    )
]
_WORD = re.compile(r"[^\W\d_]{3,}")
_FORMAT_HINT = re.compile(r"\b(?:(?P<day_first>dd[-/.]mm)|mm[-/.]dd)[-/.]yy", re.IGNORECASE)


def find_dates(text: str, start: int, end: int) -> list[Range]:
    return sorted(match.span() for match in _match_dates(text, start, end))


def parse_date(quote: str, document_text: str) -> ParsedValue:
    match = next(_match_dates(quote, 0, len(quote)), None)
    if not match:
        return ParsedValue(error=f"'{quote}' is not a date.")
    if missing_part := next((part for part in ("year", "day") if not _has_part(match, part)), None):
        return ParsedValue(error=f"'{match[0]}' has no {missing_part}.")
    readings = _list_readings(match)
    if len(set(readings.values())) == 1:
        return ParsedValue(readings.popitem()[1])
    is_day_first = infer_day_order(document_text)
    if is_day_first is None and "." not in match["separator"]:  # Only day-first countries use points.
        spelled = " or ".join(f"{reading.day} {reading:%B}" for reading in readings.values())
        return ParsedValue(error=f"'{match[0]}' may be {spelled}, and no other date tells.")
    return ParsedValue(readings[is_day_first is not False])


def list_date_readings(quote: str) -> set[date]:
    """Return each date that `quote` may mean."""
    match = next(_match_dates(quote, 0, len(quote)), None)
    is_whole = match and _has_part(match, "year") and _has_part(match, "day")
    return set(_list_readings(match).values()) if match and is_whole else set()


@lru_cache(maxsize=8)
def infer_day_order(document_text: str) -> bool | None:
    """Whether a document's numeric dates begin with the day. None if it has no evidence, or both kinds.

    The evidence is a stated format, a day above 12, or a numeric date that is also spelled out.
    """
    matches = [m for m in _match_dates(document_text, 0, len(document_text)) if _has_part(m, "year")]
    spelled_dates = {day for m in matches if "day" in m.re.groupindex for day in _list_readings(m).values()}
    orders = {bool(hint["day_first"]) for hint in _FORMAT_HINT.finditer(document_text)}
    for readings in (_list_readings(match) for match in matches if "first" in match.re.groupindex):
        possible_orders = [order for order, day in readings.items() if day in spelled_dates] or [*readings]
        if len(possible_orders) == 1:
            orders.update(possible_orders)
    return orders.pop() if len(orders) == 1 else None


def _match_dates(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Yield the valid matches that overlap none of an earlier pattern."""
    used_offsets: set[int] = set()
    month_ranges = _find_month_ranges(text, start, end)
    for pattern in _PATTERNS:
        ranges = month_ranges if _MONTH in pattern.pattern else [(start, end)]
        for match in (match for search_range in ranges for match in pattern.finditer(text, *search_range)):
            offsets = range(*match.span())
            if used_offsets.isdisjoint(offsets):
                used_offsets.update(offsets)  # Otherwise "30 February 2024" would yield "February 2024".
                if _list_readings(match):
                    yield match


def _find_month_ranges(text: str, start: int, end: int) -> list[Range]:
    """Return the disjoint ranges around month names. The patterns that have one are slow elsewhere."""
    ranges: list[Range] = []
    for word in _WORD.finditer(text, start, end):
        if word[0].casefold() in _MONTHS:
            left, right = max(word.start() - MAX_PART_CHARACTERS, start), word.end() + MAX_PART_CHARACTERS
            ranges.append((ranges.pop()[0] if ranges and left <= ranges[-1][1] else left, min(right, end)))
    return ranges


def _has_part(match: re.Match[str], part: str) -> bool:
    return part in match.re.groupindex or "first" in match.re.groupindex


def _list_readings(match: re.Match[str]) -> dict[bool, date]:
    """Return the valid dates by whether the day is first. A missing part is that of 1 January 2000."""
    parts = {"year": "2000", "day": "1"} | match.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < TWO_DIGIT_YEAR_PIVOT else 1900
    if "first" in parts:
        orders = {True: (parts["second"], parts["first"]), False: (parts["first"], parts["second"])}
    else:
        orders = {True: (parts["month"], parts["day"])}
    readings = {}
    for is_day_first, (month, day) in orders.items():
        with suppress(ValueError):
            day_number = int(day) if day.isdecimal() else parse_number_words(day)
            readings[is_day_first] = date(year, _MONTHS.get(month.casefold()) or int(month), day_number)
    return readings


DATE = ValueType(find_dates, parse_date)
