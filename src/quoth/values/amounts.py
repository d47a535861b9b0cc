"""Money, numbers and percentages."""

import re
from decimal import Decimal
from functools import partial

from quoth.values.base import SPACE, Range, ValueType, exclude_ranges, find_matches, join_alternatives
from quoth.values.currencies import NAME, SYMBOL, resolve_currency
from quoth.values.dates import find_dates
from quoth.values.numerals import (
    CARDINAL_WORDS,
    DIGITS,
    SCALES,
    SPACED_DIGITS,
    parse_digits,
    parse_number_words,
)
from quoth.values.types import ParsedValue

_SCALE_ABBREVIATIONS = {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}
_MINUS = r"[-\u2212\u2013]"
_PERCENT = rf"{SPACE}?(?:%|per[ ]?cent\b|pct\b)"
# A currency that a number follows belongs to that number.
_SUFFIX = rf"(?:{SYMBOL}(?![ ]?\d)|{NAME})(?![^\W\d])"
_AMOUNT = re.compile(
    rf"""
    (?<![\w.])(?<!\w[-/])(?<!\d[,:])
    (?P<minus>{_MINUS})?
    (?:(?P<prefix>{SYMBOL})\.?[^\S\n]?\$?[^\S\n]?(?P<inner_minus>{_MINUS}|\((?=[\d.,]+\)))?)?
    (?:
        (?P<digits>(?:{SPACED_DIGITS})(?(prefix)|(?:(?<=,\d\d)|(?=[ ]{_SUFFIX})))|{DIGITS})
        (?:{SPACE}(?P<scale>{join_alternatives(SCALES)})\b
        |(?(prefix)(?P<short_scale>{join_alternatives(_SCALE_ABBREVIATIONS)})\b))?
        |(?P<words>{CARDINAL_WORDS})
    )
    (?:(?<=\d)\))?(?(inner_minus)|(?<!\)))
    (?:(?P<percent>{_PERCENT})|[^\S\n]?(?P<suffix>{_SUFFIX})|(?P<trailing_minus>(?<=[.,]\d\d)-(?!\w)))?
    (?![-/:]\d)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# In accounts, "(1,234)" is negative. After a word, as in "seven (7)" or "the deposit ($500)", it is not.
_OPENING_PARENTHESIS = re.compile(r"(?:^|[:|\d)]|\s)\s\($|^\($", re.MULTILINE)
# Plain digits that are no money: with a unit, with a leading zero, or too many.
_CODE = re.compile(r"\d++[^\W\d]|0\d|\d{8}")
_TIME = re.compile(r"\b\d\d?:\d\d(?::\d\d)?")


def _find_amounts(text: str, start: int, end: int, *, kind: str) -> list[Range]:
    matches = [match for match in _AMOUNT.finditer(text, start, end) if _is_kind(match, kind)]
    ranges = [_include_parentheses(text, *match.span()) for match in matches]
    if not ranges:
        return []
    return exclude_ranges(ranges, [*find_dates(text, start, end), *find_matches(_TIME, text, start, end)])


def _is_kind(match: re.Match[str], kind: str) -> bool:
    if kind != "money":
        return kind == "number" or bool(match["percent"])
    if match["percent"]:
        return False
    is_code = _CODE.match(match.string, match.start())
    return bool(match["prefix"] or match["suffix"] or (match["digits"] and not is_code))


def _include_parentheses(text: str, start: int, end: int) -> Range:
    is_negative = text.startswith(")", end) and _OPENING_PARENTHESIS.search(text, max(start - 3, 0), start)
    return (start - 1, end + 1) if is_negative else (start, end)


def _parse_amount(quote: str, document_text: str, *, kind: str) -> ParsedValue:
    match = _AMOUNT.search(quote)
    if not match:
        return ParsedValue(error=f"'{quote}' is not a number.")
    markers = [match["suffix"], match["prefix"]] if kind == "money" else []
    currency = next((resolve_currency(marker, document_text) for marker in markers if marker), None)
    if match["words"]:
        number: Decimal | None = Decimal(parse_number_words(match["words"]))
    else:
        has_point = kind == "percent" or match["scale"] or currency in ("USD", "GBP")
        number = parse_digits(match["digits"], document_text, "." if has_point else None)
    if number is None:
        error = f"The point in '{match['digits']}' may mark decimals or thousands, and no other number tells."
        return ParsedValue(None, currency, error)
    if scale := match["scale"] or match["short_scale"]:
        number = (number * (SCALES | _SCALE_ABBREVIATIONS)[scale.casefold()]).normalize() + 0
    is_enclosed = quote.startswith("(") and quote.endswith(")")
    is_negative = is_enclosed or match["minus"] or match["inner_minus"] or match["trailing_minus"]
    return ParsedValue(number.copy_negate() if is_negative and number else number, currency)


MONEY, NUMBER, PERCENT = (
    ValueType(partial(_find_amounts, kind=kind), partial(_parse_amount, kind=kind))
    for kind in ("money", "number", "percent")
)
