"""Lengths of time. The value is a string such as "2 years" or "10 business days"."""

import re
from decimal import Decimal
from functools import partial

from quoth.values.base import SPACE, Range, ValueType
from quoth.values.numerals import CARDINAL_WORDS, DIGITS, ORDINAL_WORDS, parse_digits, parse_number_words
from quoth.values.types import ParsedValue

_UNITS = {"yr": "year", "mo": "month", "mth": "month", "wk": "week", "hr": "hour", "h": "hour"}
_UNITS |= {"min": "minute", "sec": "second", "s": "second", "ms": "millisecond"}
_UNIT = "|".join([*sorted(set(_UNITS.values())), "day", "night", "quarter", "decade", *_UNITS])
_SUBUNITS = {"year": "month", "week": "day", "day": "hour", "hour": "minute", "minute": "second"}
_GAP = rf"(?:-{SPACE}?|{SPACE})"
_REPEAT = rf"(?:{SPACE}?\([\w -]{{1,20}}\))?"  # "seven (7)" and "7 (seven)"
_PERIOD = re.compile(
    rf"""
    (?<![\w.,])(?!(?-i:\d[A-Z]{{2}}\b))
    (?:
        (?:(?P<digits>{DIGITS}){_REPEAT}{_GAP}?|(?P<words>{CARDINAL_WORDS}){_REPEAT}{_GAP}
        |\((?P<digits_only>\d+)\){_GAP}|an?{SPACE}(?!second))
        (?P<half>and{_GAP}(?:a|one){_GAP}half{_GAP})?
        (?:(?P<working>business|working){SPACE}|(?:calendar|consecutive|full|clear){SPACE})?
        (?P<unit>{_UNIT})s?\b(?!\sof\s[A-Z][a-z]+,?\s\d{{4}})
        |(?:(?P<words_ordinal>{ORDINAL_WORDS})|(?P<ordinal>\d+)(?:st|nd|rd|th)){_REPEAT}{SPACE}anniversary
        |net[ ]?(?P<net_days>\d{{1,3}})\b(?![.,]\d)(?:[ ]days)?
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CONNECTOR = re.compile(rf",?{SPACE}(?:and{SPACE})?", re.IGNORECASE)


def _find_durations(text: str, start: int, end: int) -> list[Range]:
    """Adjacent periods in falling units, as in "2 years and 6 months", are one duration."""
    durations: list[Range] = []
    previous_unit = ""
    for match in _PERIOD.finditer(text, start, end):
        unit = _get_unit(match)
        is_continued = _SUBUNITS.get(previous_unit) == unit and _CONNECTOR.fullmatch(
            text, durations[-1][1], match.start()
        )
        durations.append((durations.pop()[0] if is_continued else match.start(), match.end()))
        previous_unit = unit
    return durations


def _get_unit(match: re.Match[str]) -> str:
    unit = (match["unit"] or ("day" if match["net_days"] else "year")).lower()
    return _UNITS.get(unit, unit)


def _parse_duration(quote: str, document_text: str) -> ParsedValue:
    periods = " ".join(map(partial(_format_period, document_text=document_text), _PERIOD.finditer(quote)))
    return ParsedValue(periods) if periods else ParsedValue(error=f"'{quote}' is not a duration.")


def _format_period(match: re.Match[str], document_text: str) -> str:
    digits = match["digits"] or match["digits_only"] or match["ordinal"] or match["net_days"]
    if digits:
        count = parse_digits(digits, document_text, ".") or Decimal(0)
    else:
        count = Decimal(parse_number_words(match["words"] or match["words_ordinal"] or "one"))
    count += Decimal("0.5") if match["half"] else 0
    return f"{count} {'business ' * bool(match['working'])}{_get_unit(match)}{'s' * (count != 1)}"


DURATION = ValueType(_find_durations, _parse_duration)
