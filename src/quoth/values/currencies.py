"""From currency symbols and names to ISO 4217 codes."""

import re
from functools import lru_cache

from babel.core import get_global

from quoth.values.base import join_alternatives

# Each territory's entries are a code, its first day, its last day and whether it is legal tender.
CODES = frozenset(
    code
    for entries in get_global("territory_currencies").values()
    for code, _, last_day, is_tender in entries
    if is_tender and last_day is None
) - {"ALL", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP"}  # These are words in upper-case text.

_SYMBOLS = {
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₪": "ILS", "₺": "TRY", "₽": "RUB", "₱": "PHP"},
    **{"₦": "NGN", "฿": "THB", "₫": "VND", "₴": "UAH", "zł": "PLN", "Kč": "CZK", "RM": "MYR", "Rp": "IDR"},
    **{"US$": "USD", "U.S.$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
    **{"S$": "SGD", "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "RMB": "CNY"},
}
# Symbols that several currencies share, with their codes.
_SHARED_SYMBOLS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "Rs": ("INR", "PKR", "LKR", "NPR"),
}
_NAMES = {"dollar": "$", "euro": "€", "pound": "£", "yen": "JPY", "yuan": "CNY", "rupee": "Rs"}
_NAMES |= {"ringgit": "MYR", "rand": "ZAR", "swiss franc": "CHF", "pounds sterling": "£"}
_OTHER_DOLLAR_COUNTRY = re.compile(
    r"\b(?:Canad|Australia|New Zealand|Singapore|Hong Kong|(?<!New )Mexic|Taiwan|ABN\b|[GH]ST\b)", re.I
)

SYMBOL = rf"(?-i:{join_alternatives([*_SYMBOLS, *_SHARED_SYMBOLS, *CODES])})"
NAME = rf"(?:{join_alternatives(_NAMES)})s?"


@lru_cache(maxsize=8)
def resolve_currency(marker: str, document_text: str) -> str:
    """Return the code for a match of `SYMBOL` or `NAME`, or the symbol if the document does not settle it.

    A shared symbol stands for the one code of it that the document has. Otherwise "$" is USD, unless the
    document names another country that uses the sign.
    """
    symbol = _NAMES.get(marker.lower().removesuffix("s"), marker)
    if symbol not in _SHARED_SYMBOLS:
        return _SYMBOLS.get(symbol, symbol)
    codes = set(re.findall(rf"\b(?:{'|'.join(_SHARED_SYMBOLS[symbol])})\b", document_text))
    if len(codes) == 1:
        return str(codes.pop())
    return (
        "USD" if symbol == "$" and not codes and not _OTHER_DOLLAR_COUNTRY.search(document_text) else symbol
    )
