"""Postal addresses, which a model often quotes only one line of."""

import re
from itertools import groupby

from quoth.values.base import SPACE, Range, ValueType, find_matches, overlaps, parse_nothing
from quoth.values.legal_forms import HAS_LEGAL_FORM

MAX_LINE_CHARACTERS = 80
MAX_LINE_COUNT = 6
CONTEXT_CHARACTERS = MAX_LINE_COUNT * MAX_LINE_CHARACTERS

# The question is about a whole postal address, and not about a part of one.
ADDRESS_QUESTION = re.compile(
    r"^(?!.*\b(?:e-?mail|web|website|ip|mac|street|line|code|postcode|zip|town|city|state|country)\b)"
    r".*\baddress\b",
    re.IGNORECASE,
)

_STREET_WORD = (
    r"(?i:street|st|road|rd|avenue|ave|boulevard|blvd|drive|lane|way|place|plaza|square|parkway|highway|court"
    r"|terrace|floor|suite|unit|building|p\.? ?o\.? box)\b"
)
_POSTCODE = re.compile(
    r"(?<![\w/-])(?:\d{5}(?:-\d{4})?|\d{6}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
    r"|\d{4} ?[A-Z]{2}|(?<=[A-Z]{2} )\d{4}|^\d{4}(?= [A-Z][a-z]))(?![\w/-])"
)
_INLINE_ADDRESS = re.compile(
    rf"\b\d+\w?,?(?:{SPACE}[A-Z\d][\w.]*){{1,4}}?{SPACE}{_STREET_WORD}\.?(?:,?{SPACE}[A-Z\d#][\w.-]*){{0,12}}"
)
_FIRST_LINE = re.compile(rf"\d|,$|\b{_STREET_WORD}")
_LABEL = r"(?:[^\W\d][\w ./'-]{2,30}(?<!\bNO)(?<!\bNo)(?<!\bNO\.)(?<!\bNo\.) ?: *|(?i:address)\s+)?"
_CONTACT = r"\b(?i:tel|telephone|phone|ph|fax|mobile|e-?mail|www|https?|vat|gst|abn|reg|tax)\b"
# The first cell of a line, without its label or the contact details that follow it.
_LINE = re.compile(
    rf"^[ \t]*(?P<label>{_LABEL})(?P<content>(?:(?![ ,(]*{_CONTACT}| {{3}})[^\t\r\n|])*)", re.M
)
_OTHER_CONTENT = re.compile(
    r"@\S+\.|\d[.,]\d\d\b(?!,)|\d:\d\d|\b\d\d?[-/.]\d\d?[-/.]\d{2,4}\b|\d{7}|\d{6}[- ][A-Z]\b"
    r"|\b[a-z]+ [a-z]+ [a-z]+|\b(?i:invoice|receipt|statement)\b"
)


def find_addresses(text: str, start: int, end: int) -> list[Range]:
    """Return the blocks of lines that run from a street to a postcode."""
    lines = list(
        _LINE.finditer(text, text.rfind("\n", max(start - MAX_LINE_CHARACTERS, 0), start) + 1 or start, end)
    )
    blocks: list[list[re.Match[str]]] = []
    for is_address_line, group in groupby(lines, _is_address_line):
        for index, line in enumerate(group if is_address_line else ()):
            if not index or line["label"]:
                blocks.append([])
            blocks[-1].append(line)
    return [address for block in blocks if (address := _trim_block(block))]


def find_street_addresses(text: str, start: int, end: int) -> list[Range]:
    """Return each house number and street, with the names of the places that follow it."""
    return find_matches(_INLINE_ADDRESS, text, start, end)


def _is_address_line(line: re.Match[str]) -> bool:
    content = line["content"]
    is_short = len(content) <= MAX_LINE_CHARACTERS
    has_words = re.search(r"[^\W\d]{2}", content) or _POSTCODE.fullmatch(content.strip())
    is_contact = re.search(_CONTACT, line["label"])
    return bool(is_short and has_words and not (is_contact or _OTHER_CONTENT.search(content))) and not (
        HAS_LEGAL_FORM.search(content)
    )


def _trim_block(block: list[re.Match[str]]) -> Range | None:
    contents = [line["content"].strip() for line in block]
    first = next((index for index, content in enumerate(contents) if _FIRST_LINE.search(content)), len(block))
    indices = range(first, min(first + MAX_LINE_COUNT, len(block)))
    last = next((index for index in indices if _has_postcode(contents[index], index == first)), None)
    if last is None:
        if sum(contents[index].count(",") for index in indices) < 2:
            return None
        last = max(index for index in indices if "," in contents[index])
    # A region or a country may follow the postcode.
    while last + 1 in indices and not contents[last].endswith(".") and _is_place(contents[last + 1]):
        last += 1
    return block[first].start("content"), block[last].start("content") + len(contents[last].rstrip(" ,"))


def _has_postcode(content: str, is_first_line: bool) -> bool:
    """On the first line, a leading number is that of the house."""
    return bool(_POSTCODE.search(content, 5 if is_first_line else 0))


def _is_place(content: str) -> bool:
    return len(content.split()) <= 5 and not re.search(r"[\d(:]", content)


def _align_address(text: str, start: int, end: int) -> list[Range]:
    addresses = find_addresses(text, max(start - CONTEXT_CHARACTERS, 0), end + CONTEXT_CHARACTERS)
    overlapping = [address for address in addresses if overlaps(address, (start, end))]
    if overlapping:
        return overlapping
    # In prose the model's span stands, unless it is only a number or it is contact details.
    has_word = re.search(r"[^\W\d]{3}", text[start:end]) and not re.search(_CONTACT, text[start:end])
    return [(start, end)] if has_word else []


ADDRESS = ValueType(find_addresses, parse_nothing, _align_address)
