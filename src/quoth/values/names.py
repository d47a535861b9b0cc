"""Names of people and organizations: runs of capitalized words."""

import re
from functools import partial

from quoth.text.sentences import MIN_WRAPPED_LINE_CHARACTERS
from quoth.text.terms import STOP_WORDS
from quoth.values.addresses import find_street_addresses
from quoth.values.base import MAX_VALUE_CHARACTERS, Range, ValueType, exclude_ranges, overlaps, parse_string
from quoth.values.legal_forms import HAS_LEGAL_FORM, SUFFIX

# A name continues on the next line only where prose was wrapped, or after a word that cannot end it.
_SPACE = (
    rf"(?:[^\S\n\t]{{1,2}}+|(?:(?<=[^\n\t]{{{MIN_WRAPPED_LINE_CHARACTERS}}})|(?<=&)|(?<=\b[Oo][Ff]))\r?\n)"
)
_PARTICLE = r"(?:[&+]|of(?: the)?|for|de[lnr]?|d[aiu]|la|le|v[ao]n|bin|binti|al|y)"
# An abbreviation keeps its period. A word may have inner punctuation, or begin in lower case as "eBay" does.
_WORD = (
    r"(?:(?:[A-Z]\.){1,4}(?:[A-Z]\b)?|(?i:mrs?|ms|dr|prof|st|jr|sr|bros)\.|"
    r"(?:[a-z]{1,3}['\u2019-]?|\d+-?)?(?![a-z\u00df-\u00ff])[^\W\d_]\w*+(?:[-'\u2019&./]\w++)*+!?)"
)
_NEXT_WORD = (
    rf"(?:{_SPACE}{_PARTICLE})?{_SPACE}(?!(?:AND|BY|BETWEEN)\b){_WORD}(?! ?:)"
    rf"| \d{{1,4}}\b(?![-/.,:]\d|-\w)| ?\({_WORD}(?: {_WORD})? ?\)(?= ?[A-Z])"
)
_PARTNERS = r"(?:[A-Z][a-z]+, ){1,3}(?=[A-Z]\w+ & )"  # "Wood, " of "Wood, Molina & White"
_NAME = re.compile(
    rf"(?<![\w'\u2019.@-])(?:(?<![^\n\t])\d{{1,3}} |{_PARTNERS})?{_WORD}"
    rf"(?:(?!{SUFFIX})(?:{_NEXT_WORD})){{0,12}}(?:{SUFFIX}){{0,3}}"
)
_POSSESSIVE = re.compile(r"(?<=\w)['\u2019]s$")
_LEADING_WORDS = re.compile(r"(?:(?i:by|and|between|to|from|with|dear|whereas|if|when|in|on|at)\s+)+")
# What precedes a word that is no name: the role in (the "Company"), or the place in "a Delaware company".
_NON_NAME_PREFIX = re.compile(r"(?:\([^()]{0,60}[\"\u201c](?:the )?|\b(?:an?|(?i:state of|laws of))\s)\Z")
_GENERIC_WORDS = STOP_WORDS | {"company", "party", "parties", "corporation", "ladies", "gentlemen", "sirs"}
_DOCUMENT_TITLE = re.compile(r"\b(?:agreement|contract|exhibit|schedule|invoice|receipt)s?\b", re.IGNORECASE)
# The rest of a form's cell, such as an account number after the name.
_CELL_LABEL = re.compile(r"[^\W\d](?::[ \t]+|\t)\Z")
_CELL_REMAINDER = re.compile(r"(?:(?![a-z]{3} [a-z]| {3})[^\t\r\n|:]){1,30}?(?=, [\w #/]+: | \||[\t\r\n]|\Z)")


def _find_names(text: str, start: int, end: int, *, is_person: bool) -> list[Range]:
    ranges = (_trim_name(text, *match.span()) for match in _NAME.finditer(text, start, end))
    names = [name for name in ranges if _is_name(text, *name, is_person=is_person)]
    with_legal_form = {name for name in names if HAS_LEGAL_FORM.search(text, *name)}
    return sorted({*exclude_ranges(names, find_street_addresses(text, start, end)), *with_legal_form})


def _align_name(text: str, start: int, end: int, *, is_person: bool) -> list[Range]:
    context = max(start - 2 * MAX_VALUE_CHARACTERS, 0), end + MAX_VALUE_CHARACTERS
    if text[slice(*context)].islower():
        return [(start, end)]  # Letter case tells nothing here.
    names = [
        name for name in _find_names(text, *context, is_person=is_person) if overlaps(name, (start, end))
    ]
    if is_person:  # A job title may precede the name, so the model's first word stands.
        return [(max(left, start), right) for left, right in names]
    return [_extend_to_cell(text, *name) for name in names]


def _extend_to_cell(text: str, start: int, end: int) -> Range:
    is_labelled = _CELL_LABEL.search(text, max(start - 10, 0), start)
    remainder = _CELL_REMAINDER.match(text, end) if is_labelled and text[end : end + 2] != " |" else None
    return start, end + len(remainder[0].rstrip(" .,;")) if remainder else end


def _trim_name(text: str, start: int, end: int) -> Range:
    leading_words = _LEADING_WORDS.match(text, start, end)
    start = leading_words.end() if leading_words else start
    return start, start + len(_POSSESSIVE.sub("", text[start:end]))


def _is_name(text: str, start: int, end: int, *, is_person: bool) -> bool:
    name = text[start:end]
    if _GENERIC_WORDS.issuperset(name.lower().split()) or _NON_NAME_PREFIX.search(
        text, max(start - 70, 0), start
    ):
        return False
    if text.startswith("@", end) or name.lower().startswith("www."):
        return False
    if HAS_LEGAL_FORM.search(name):
        return not is_person
    return not (_DOCUMENT_TITLE.search(name) or (is_person and any(map(str.isdigit, name))))


PERSON, ORGANIZATION = (
    ValueType(partial(_find_names, is_person=flag), parse_string, partial(_align_name, is_person=flag))
    for flag in (True, False)
)
