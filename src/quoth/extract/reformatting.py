"""Tell an edit from the changes that a spreadsheet program makes when it opens and saves a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

type DayOrder = Literal["dmy", "mdy"]
type _DateParts = tuple[int | None, int, int | None]  # the year, the month and the day

_MAX_CONVERTED_LENGTH = 48
_MAX_DISPLAYED_DIGITS = 9  # A spreadsheet may round a number with more digits.
_NUMBER = re.compile(
    r"(?P<prefix>\W{0,6}?)(?P<digits>[.,]?\d(?:[\d., ']*\d)?\.?)"
    r"(?:[eE](?P<exponent>[+-]?\d{1,3}))?(?P<suffix>\W{0,6})"
)
_TIME = re.compile(r"(?:^|[ T])(\d{1,2}):(\d\d)(?::(\d\d))?(?: ?([ap])m)?$", re.IGNORECASE)
_DATE_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_NUMERIC_DATE = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)")
_DATE_SERIAL = re.compile(r"\d{5}")
_EXCEL_EPOCH = date(1899, 12, 30)
# The first letters of each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_PREFIXES = (
    *("jan ene gen", "feb fev", "mar mrz mrt maa", "apr avr abr", "may mai mag mei", "jun juin giu"),
    *("jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov", "dec dez dic"),
)
_MAX_SHORT_MONTH_LENGTH = 5
_MONTH_ENDINGS = (
    "uary",
    "uar",
    "uari",
    "ber",
    "bre",
    "bro",
    "ust",
    "ustus",
    "ier",
    "let",
    "ero",
    "sto",
    "io",
)


@dataclass(frozen=True)
class SaveFormat:
    """What saving a table in some format may have changed.

    `converts_numbers` and `converts_dates` apply to text that looks like one. `drops_symbols` is set if the
    result is a workbook's value, without its symbols. `is_unicode` is false for a code page.
    """

    converts_numbers: bool = False
    converts_dates: bool = False
    drops_symbols: bool = False
    is_unicode: bool = True
    day_order: DayOrder | None = None


def is_same_cell(original: str, current: str, save_format: SaveFormat) -> bool:
    """Whether `current` is `original`, or what a spreadsheet program makes of it."""
    original, current = normalize_cell(original), normalize_cell(current)
    if original == current or (not save_format.is_unicode and _is_transcoded(original, current)):
        return True
    if not original or not current or max(len(original), len(current)) > _MAX_CONVERTED_LENGTH:
        return False
    if save_format.converts_numbers and _is_same_number(original, current, save_format):
        return True
    if original.upper() in ("TRUE", "FALSE"):
        return save_format.converts_numbers and current == original.upper()
    return save_format.converts_dates and _is_same_moment(original, current, save_format)


def normalize_cell(text: str) -> str:
    """Collapse white space within each line, and drop blank lines."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "\n".join(filter(None, lines))


def strip_non_ascii(text: str) -> str:
    """The part of `text` that every code page keeps."""
    return re.sub(r"[^!->@-~]", "", text)


def detect_day_order(pairs: Iterable[tuple[str, str]]) -> DayOrder | None:
    """The order in which most dates were rewritten, from pairs of an original and a current cell."""
    votes = Counter[DayOrder]()
    orders: tuple[DayOrder, DayOrder] = ("dmy", "mdy")
    for original, current in pairs:
        if original != current and _NUMERIC_DATE.fullmatch(current):
            expected = _list_dates(original, None)
            if len(expected) == 1:
                votes.update(
                    order for order in orders if _has_same_date(expected, _list_dates(current, order))
                )
    return None if votes["dmy"] == votes["mdy"] else max(orders, key=votes.__getitem__)


def parse_saved_date(text: str, day_order: DayOrder | None) -> date | None:
    """The date that a spreadsheet program wrote in `day_order`, if that is known and the year is whole."""
    match = _NUMERIC_DATE.fullmatch(text)
    if match and day_order and len(match[3]) == 4:
        first, second, year = map(int, match.groups())
        with suppress(ValueError):
            return date(year, second, first) if day_order == "dmy" else date(year, first, second)
    return None


def _is_transcoded(original: str, current: str) -> bool:
    """A character that a code page lacks becomes "?" or its base letter. The page may be misdetected."""
    return len(original) == len(current) and all(
        map(_is_transcoded_character, original, current, strict=True)
    )


def _is_transcoded_character(original: str, current: str) -> bool:
    if original == current or original.isascii():
        return original == current
    if current in "?\ufffd":
        return True
    if original.encode("cp1252", "ignore"):
        return not current.encode("cp1252", "ignore")
    return current.isascii() and original.isalpha() == current.isalpha() and not current.isdigit()


def _is_same_number(original: str, current: str, save_format: SaveFormat) -> bool:
    before, after = _NUMBER.fullmatch(original), _NUMBER.fullmatch(current)
    if not before or not after or re.match(r"0\d", after["digits"]):  # No program adds a leading zero.
        return False
    symbols = [re.sub(r"[-+() ]", "", match["prefix"] + match["suffix"]) for match in (before, after)]
    is_dropped = save_format.drops_symbols and not symbols[1] and "%" not in symbols[0]
    if symbols[0] != symbols[1] and not is_dropped:
        return False
    # Both are read with the same separators, unless the original has only one reading.
    expected, actual = _list_numbers(before), _list_numbers(after)
    if len(set(expected.values())) > 1 and ("." in original or not save_format.converts_dates):
        # For "1.234", writing the other reading is how a user corrects it.
        return "." in original and expected["."] in actual.values()
    return any(
        _is_rounded(expected_number, actual_number, is_scientific=bool(after["exponent"]))
        for expected_point, expected_number in expected.items()
        for actual_point, actual_number in actual.items()
        if expected_point == actual_point or len(set(expected.values())) == 1
    )


def _list_numbers(match: re.Match[str]) -> dict[str, Decimal]:
    """Map each decimal separator that gives a valid number to that number."""
    numbers = {}
    sign = "-" if re.search("[-(]", match["prefix"]) else ""
    for point, group in ((".", "[, ']"), (",", "[. ']")):
        if re.fullmatch(rf"(\d*|\d{{1,3}}({group}\d{{3}})+)([{point}]\d*)?", match["digits"]):
            digits = re.sub(group, "", match["digits"]).replace(point, ".")
            numbers[point] = Decimal(f"{sign}{digits}e{match['exponent'] or 0}")
    return numbers


def _is_rounded(expected: Decimal, actual: Decimal, *, is_scientific: bool) -> bool:
    if expected == actual:
        return True
    last_digit = Decimal(1).scaleb(int(actual.as_tuple().exponent))
    has_fraction = last_digit < 1 and len(actual.as_tuple().digits) >= _MAX_DISPLAYED_DIGITS
    if is_scientific or (has_fraction and len(expected.as_tuple().digits) > len(actual.as_tuple().digits)):
        return abs(expected - actual) <= last_digit / 2
    # Excel keeps 15 digits, and sets the others to zero.
    return abs(expected) >= 10**15 and actual % 10 == 0 and abs(expected - actual) < abs(expected) / 10**14


def _is_same_moment(original: str, current: str, save_format: SaveFormat) -> bool:
    (original_date, original_time), (current_date, current_time) = map(_split_time, (original, current))
    if original_time != current_time:
        return False
    if not original_date or not current_date:
        return original_date == current_date
    if _DATE_SERIAL.fullmatch(current_date):  # a date whose cell lost its format
        saved = _EXCEL_EPOCH + timedelta(int(current_date))
        return _has_same_date(_list_dates(original_date, None), {(saved.year, saved.month, saved.day)})
    if not _is_spreadsheet_date(current_date):
        return False
    expected, actual = _list_dates(original_date, None), _list_dates(current_date, save_format.day_order)
    if save_format.drops_symbols:  # A workbook's date gains the current year, if it had none.
        actual |= {(None, month, day) for _, month, day in actual}
    elif _NUMERIC_DATE.fullmatch(original_date) and len(expected) > 1:
        # A program keeps the order of an ambiguous date, so another order or spelling is a user's choice.
        is_numeric = bool(_NUMERIC_DATE.fullmatch(current_date))
        return is_numeric and _has_same_date(
            _list_dates(original_date, "dmy"), _list_dates(current_date, "dmy")
        )
    return _has_same_date(expected, actual)


def _has_same_date(expected: set[_DateParts], actual: set[_DateParts]) -> bool:
    """A year may have lost its century, and a month may have gained its first day."""
    return any(
        month == other_month
        and (other_day == day or (day is None and other_day == 1))
        and _is_same_year(year, other_year)
        for year, month, day in expected
        for other_year, other_month, other_day in actual
    )


def _is_same_year(year: int | None, other_year: int | None) -> bool:
    if year is None or other_year is None or min(year, other_year) >= 100:
        return year == other_year
    return year % 100 == other_year % 100


def _split_time(text: str) -> tuple[str, tuple[int, int]]:
    """The text before a time of day, and the hour and minute."""
    if not (match := _TIME.search(text)):
        return text, (0, 0)
    hour = int(match[1]) % 12 + 12 * (match[4].lower() == "p") if match[4] else int(match[1])
    return text[: match.start()], (hour, int(match[2]))


def _is_spreadsheet_date(text: str) -> bool:
    """Whether a program could have written `text`: in digits, or with an abbreviated month."""
    words = [token for token in _DATE_TOKEN.findall(text) if not token.isdecimal()]
    if words:
        return len(words) == 1 and len(words[0]) <= 4
    return len(_DATE_TOKEN.findall(text)) == 3


def _list_dates(text: str, day_order: DayOrder | None) -> set[_DateParts]:
    tokens = _DATE_TOKEN.findall(text)
    numbers = [int(token) for token in tokens if token.isdecimal()]
    months = [_find_month(token) for token in tokens if not token.isdecimal()]
    readings: list[_DateParts] = []
    match months, numbers:
        case [int(month)], [first, second]:
            readings = [(first, month, second)] if first > 31 else [(second, month, first)]
        case [int(month)], [number]:
            readings = [(number, month, None), (None, month, number)]
        case [], [year, month, day] if year > 31:
            readings = [(year, month, day)]
        case [], [first, second, year]:
            by_order = {"dmy": (year, second, first), "mdy": (year, first, second)}
            readings = [by_order[day_order]] if day_order else [*by_order.values()]
        case [], [first, second]:
            readings = [(None, first, second), (None, second, first)]
            readings += [(second, first, None), (first, second, None)]
    return {
        (year, month, day)
        for year, month, day in readings
        if 1 <= month <= 12 and (day is None or 1 <= day <= 31)
    }


def _find_month(word: str) -> int | None:
    plain = unicodedata.normalize("NFKD", word.casefold()).encode("ascii", "ignore").decode()
    if len(plain) > _MAX_SHORT_MONTH_LENGTH and not plain.endswith(_MONTH_ENDINGS):
        return None
    numbers = (
        n for n, prefixes in enumerate(_MONTH_PREFIXES, 1) if plain.startswith(tuple(prefixes.split()))
    )
    return next(numbers, None)
