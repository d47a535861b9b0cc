"""Numbers in digits and in English words."""

import re
from decimal import Decimal
from functools import lru_cache

from quoth.values.base import SPACE, join_alternatives

_UNIT_WORDS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen
"""
_TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_WORDS = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
"""
_CARDINALS = {word: index for index, word in enumerate(_UNIT_WORDS.split())}
_CARDINALS |= {word: 10 * index for index, word in enumerate(_TENS_WORDS.split(), 2)}
_ORDINALS = {word: index for index, word in enumerate(_ORDINAL_WORDS.split(), 1)} | {"thirtieth": 30}
SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9}
SCALES |= {"trillion": 10**12}

_CARDINAL = rf"(?:{join_alternatives(_CARDINALS)})\b"
_MULTIPLIER = rf"(?:hundred|{join_alternatives(SCALES)})\b"
# Each is a pattern for `re.IGNORECASE`.
CARDINAL_WORDS = (
    rf"\b{_CARDINAL}(?:(?:-|{SPACE})(?:{_MULTIPLIER}(?:{SPACE}and{SPACE}{_CARDINAL})?|{_CARDINAL})){{0,12}}"
)
ORDINAL_WORDS = rf"\b(?:(?:twenty|thirty)[- ])?(?:{join_alternatives(_ORDINALS)})\b"
DIGITS = (
    r"(?:\d{1,3}(?:,\d{2})*(?:,\d{3})+(?:\.\d+)?"
    r"|\d{1,3}(?:\.\d{3})+(?:,\d+)?"
    r"|\d{1,3}(?:['\u2019\u00a0\u2009\u202f]\d{3})+(?:[.,]\d+)?"
    r"|\d{1,30}+(?:[.,]\d+)?|\.\d+)(?![.,]?\d)"
)
# An ordinary space may also separate two numbers, so this needs a decimal comma or a currency beside it.
SPACED_DIGITS = r"\d{1,3}(?:[ ]\d{3}){1,4}(?:[.,]\d{1,2})?(?![.,]?\d)"

_AMBIGUOUS_DIGITS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# Numbers that only one convention writes. The lookarounds exclude dates and dotted identifiers.
_DECIMAL_POINT_EVIDENCE = re.compile(r"(?<![\d.,])\d+(?:(?:,\d{3})*\.\d{2}|(?:,\d{3}){2,})(?![.,]?\d)")
_DECIMAL_COMMA_EVIDENCE = re.compile(r"(?<![\d.,])\d+(?:(?:\.\d{3})*,\d{2}|(?:\.\d{3}){2,})(?![.,]?\d)")
MIN_EVIDENCE_RATIO = 2


def parse_number_words(text: str) -> int:
    """Parse a match of `CARDINAL_WORDS` or `ORDINAL_WORDS`."""
    total = group = 0
    for word in re.findall("[a-z]+", text.casefold()):
        if word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + (_CARDINALS | _ORDINALS).get(word, 0)
    return total + group


def parse_digits(text: str, document_text: str, default_separator: str | None = None) -> Decimal | None:
    """Parse a match of `DIGITS` or `SPACED_DIGITS`. Return None if its decimal separator is ambiguous.

    The other numbers of the document settle "1.234" and "1,234". Without any, `default_separator` is the
    decimal separator. Without that, "1,234" is an integer, as in English, and "1.234" is ambiguous.
    """
    separators = re.findall("[.,]", text)
    separator = separators[-1] if separators and separators.count(separators[-1]) == 1 else ""
    if _AMBIGUOUS_DIGITS.fullmatch(text):
        inferred = infer_decimal_separator(document_text) or default_separator
        if not inferred and separator == ".":
            return None
        separator = inferred or "."
    return Decimal(re.sub(rf"[^\d{separator}]", "", text).replace(",", "."))


@lru_cache(maxsize=8)
def infer_decimal_separator(document_text: str) -> str | None:
    """Return "." or "," if clearly more of a document's numbers have that decimal separator."""
    point_count = len(_DECIMAL_POINT_EVIDENCE.findall(document_text))
    comma_count = len(_DECIMAL_COMMA_EVIDENCE.findall(document_text))
    if point_count > MIN_EVIDENCE_RATIO * comma_count:
        return "."
    return "," if comma_count > MIN_EVIDENCE_RATIO * point_count else None
