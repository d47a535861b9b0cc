"""Word boundaries."""

import re
import unicodedata

# A character class of the scripts written without spaces. Each of their characters counts as a word.
UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff"  # Thai and Lao
    "\u1000-\u109f"  # Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u3005-\u30ff\uff66-\uff9f"  # kana
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
WORD = re.compile(f"[^\\W_{UNSPACED_SCRIPTS}]+|[{UNSPACED_SCRIPTS}]")
INVISIBLE_CHARACTERS = "\u00ad\u200b\u2060\ufeff"  # the soft hyphen, and spaces of zero width
MAX_WORD_CHARACTERS = 100
MAX_IDENTIFIER_CHARACTERS = 200

_WORD_CHARACTER = re.compile(f"[^\\W_{UNSPACED_SCRIPTS}]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")
_IDENTIFIER = re.compile(
    r"(?<![\w./-])(?:[\w.%+-]++@[\w-]++(?:\.[\w-]++)+|(?:[a-z]++://|www\.)[\w./?#=&%+~:@-]*[\w/]"
    r"|(?=[\d/_-]*[A-Z])(?=[A-Z/_-]*\d)[A-Z\d]++(?:[-/_][A-Z\d]++)+\b)",
    re.ASCII,
)
_TRAILING_PUNCTUATION = re.compile(r"(?:\S[,;:]|(?:\w{4}|[\d)%]|\b[a-z]{2,3})\.)\Z")


def align_to_word_boundaries(text: str, start: int, end: int) -> tuple[int, int]:
    """Trim white space from a span, and extend it so that it splits no word or number."""
    span_text = text[start:end]
    start, end = start + len(span_text) - len(span_text.lstrip()), start + len(span_text.rstrip())
    if start >= end:
        return start, start
    min_start, max_end = max(start - MAX_WORD_CHARACTERS, 0), min(end + MAX_WORD_CHARACTERS, len(text))
    while start > min_start and _is_inside_word(text, start):
        start -= 1
    while end < max_end and _is_inside_word(text, end):
        end += 1
    return start, end


def extend_to_identifiers(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a span so that it splits no e-mail address, URL or code such as "INV/2023/08"."""
    context = max(start - MAX_IDENTIFIER_CHARACTERS, 0), end + MAX_IDENTIFIER_CHARACTERS
    for match in _IDENTIFIER.finditer(text, *context):
        if match.start() < end and start < match.end():
            start, end = min(start, match.start()), max(end, match.end())
    return start, end


def strip_trailing_punctuation(text: str, start: int, end: int) -> tuple[int, int]:
    """Remove a final comma, colon, semicolon or period from a span, except in "Ltd." or "U.S."."""
    return start, end - bool(_TRAILING_PUNCTUATION.search(text, max(start, end - 5), end) and end - start > 1)


def _is_inside_word(text: str, offset: int) -> bool:
    before, after = text[offset - 1], text[offset]
    if _is_combining_mark(after) or _INSIDE_NUMBER.match(text, offset):
        return True
    return bool(
        _WORD_CHARACTER.match(after) and (_WORD_CHARACTER.match(before) or _is_combining_mark(before))
    )


def _is_combining_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
