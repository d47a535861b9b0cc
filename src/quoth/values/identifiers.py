"""Identifiers, e-mail addresses, telephone numbers and URLs. Their values are normalized strings."""

import re
from functools import partial

from quoth.values.base import (
    MAX_VALUE_CHARACTERS,
    Range,
    ValueType,
    exclude_ranges,
    find_matches,
    overlaps,
    parse_string,
)
from quoth.values.dates import find_dates
from quoth.values.types import ParsedValue

MIN_PHONE_DIGITS, MAX_PHONE_DIGITS = 6, 15  # E.164 allows 15
MAX_URL_CHARACTERS = 2000

_EMAIL = re.compile(r"(?<![\w.%+'-])\w[\w.%+'-]{0,63}@[^\W_][\w-]{0,62}(?:\.[^\W_][\w-]{0,62}){1,8}")
_URL = re.compile(
    r"(?<![\w@.-])(?:[a-z]{2,10}://[\w.:@-]++|(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}\b(?![\w.-]*@)(?::\d+)?)"
    r"""(?:[/?#](?:[^\s<>"'()\[\]|]|\([^\s()]*\))*)?""",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"(?<![\w.,/-])(?:\+ ?)?(?:\(\+?\d{1,5}\)|\d)"
    r"(?:(?:[. ]| ?[-\u2013/] ?)?(?:\(\d{1,5}\)|\d)){4,16}(?![\w,]\d)"
)
_TOKEN = re.compile(r"[^\W_]+(?:[-\u2010-\u2013/._][^\W_]+)*")
_LABEL_PREFIX = re.compile(r"(?:no|nr|ref|id)\.(?=\w)", re.IGNORECASE)
_AMOUNT_TOKEN = re.compile(r"\d+\.\d\d")
_INSIDE_AMOUNT = re.compile(r"(?<=[$€£])|(?<=\d,)\d{3}\b|\d{1,3},\d{2,3}\b")
_CODE_WORD = re.compile(r"[A-Z]+(?:[-/_][A-Z]+)*")
_LABEL_WORDS = frozenset({"NO", "NR", "ID", "REF", "NUMBER", "INVOICE", "ORDER", "VAT", "TAX", "IBAN"})
MAX_CODE_GROUP_CHARACTERS = 4  # of letters among groups of digits, as in an IBAN or a postcode


def _find_identifiers(text: str, start: int, end: int) -> list[Range]:
    """Return the tokens that have a digit and are neither a date nor part of an amount."""
    tokens = [token for token in _find_tokens(text, start, end) if _is_identifier(text, *token)]
    dates = [(left, right) for left, right in find_dates(text, start, end) if not text[left:right].isdigit()]
    # A date inside a longer token, as in "INV-2023-03-08", is part of the identifier.
    enclosing = {t for t in tokens for d in dates if t[0] < d[0] and d[1] <= t[1] and text[t[0]].isalpha()}
    return sorted({*exclude_ranges(tokens, dates), *enclosing})


def _align_identifier(text: str, start: int, end: int) -> list[Range]:
    """Widen a span to whole tokens, and drop its words. Groups with single spaces are one identifier."""
    context = max(start - MAX_VALUE_CHARACTERS, 0), end + MAX_VALUE_CHARACTERS
    identifiers = set(_find_identifiers(text, *context))
    tokens = [token for token in _find_tokens(text, *context) if overlaps(token, (start, end))]
    if len(tokens) == 1 and _is_code_word(text, *tokens[0]) and tokens[0][1] - tokens[0][0] > 4:
        return tokens  # a booking reference may have no digit
    groups: list[Range] = []
    for token in tokens:
        is_short_code = token[1] - token[0] <= MAX_CODE_GROUP_CHARACTERS and _is_code_word(text, *token)
        if token in identifiers or is_short_code:
            is_continued = groups and text[groups[-1][1] : token[0]] in (" ", "\u00a0", " - ")
            groups.append((groups.pop()[0] if is_continued else token[0], token[1]))
    return [group for group in groups if any(overlaps(group, identifier) for identifier in identifiers)]


def _find_tokens(text: str, start: int, end: int) -> list[Range]:
    return [
        (label.end() if (label := _LABEL_PREFIX.match(text, left)) else left, right)
        for left, right in find_matches(_TOKEN, text, start, end)
    ]


def _is_identifier(text: str, start: int, end: int) -> bool:
    is_amount = _AMOUNT_TOKEN.fullmatch(text, start, end) or _INSIDE_AMOUNT.match(text, start)
    return any(map(str.isdigit, text[start:end])) and not is_amount


def _is_code_word(text: str, start: int, end: int) -> bool:
    return bool(_CODE_WORD.fullmatch(text, start, end)) and text[start:end] not in _LABEL_WORDS


def _find_phones(text: str, start: int, end: int) -> list[Range]:
    phones = [
        match.span()
        for match in _PHONE.finditer(text, start, end)
        if MIN_PHONE_DIGITS <= sum(map(str.isdigit, match[0])) <= MAX_PHONE_DIGITS
        and not _AMOUNT_TOKEN.fullmatch(match[0])
    ]
    return exclude_ranges(phones, (d for d in find_dates(text, start, end) if d in phones or d[1] - d[0] > 8))


def _parse_phone(quote: str, _: str) -> ParsedValue:
    is_international = quote.lstrip("( ").startswith("+")
    digits = re.sub(r"\D", "", quote.replace("(0)", "") if is_international else quote)
    return ParsedValue("+" * is_international + digits) if digits else ParsedValue(error="It has no digits.")


def _find_urls(text: str, start: int, end: int) -> list[Range]:
    matches = _URL.finditer(text, start, end)
    return [(match.start(), match.start() + len(match[0].rstrip(".,;:!?"))) for match in matches]


def _align_url(text: str, start: int, end: int) -> list[Range]:
    urls = _find_urls(text, max(start - MAX_URL_CHARACTERS, 0), end + MAX_URL_CHARACTERS)
    return [url for url in urls if overlaps(url, (start, end))]


ID = ValueType(_find_identifiers, parse_string, _align_identifier)
EMAIL = ValueType(partial(find_matches, _EMAIL), lambda quote, _: ParsedValue(quote.strip().lower()))
PHONE = ValueType(_find_phones, _parse_phone)
URL = ValueType(_find_urls, parse_string, _align_url)
