"""Finding the names in a question: proper nouns, street addresses and identifiers, in any letter case."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from quoth.text.lexicon import get_idf, is_common_word
from quoth.text.terms import STOP_WORDS, stem
from quoth.text.words import WORD


def _split_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


STREET_ABBREVIATIONS = {"st": "street", "rd": "road", "ave": "avenue", "ln": "lane", "blvd": "boulevard"}
# Words that are written beside a name, and do not tell it from another.
NAME_AFFIXES = _split_words("mr mrs ms miss dr prof sir co corp inc limited llc llp ltd plc gmbh")
_STREET_TYPES = frozenset({*STREET_ABBREVIATIONS, *STREET_ABBREVIATIONS.values(), "crescent"})
# These are ordinary nouns more often, so they end an address only after "at".
_BUILDING_TYPES = _split_words("close cottage court drive farm gardens house place square terrace way")
# A number after one of these identifies a record.
_RECORD_TYPES = _split_words(
    "account apartment apt booking case claim contract customer employee flat flight id inv invoice issue "
    "job lease no nr number order po policy quote receipt ref reference room shipment suite ticket unit"
)
_PREPOSITIONS = _split_words("about at by for from in of on to with")
_DETERMINERS = _split_words("a an any each every her his its my our s the their this what which your")
_AUXILIARIES = _split_words("can did do does had has is must should was were will would")
# Texts write dates and currencies in too many ways for their absence to mean anything.
_VALUE_WORDS = _split_words(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "monday tuesday wednesday thursday friday saturday sunday usd eur gbp dollars euros pounds"
)
_COMMON_WORD_SUFFIX = re.compile(r"(?:ing|ed|ly|tion|sion|ment|ity|ness|ance|ence|able|age|ism)s?$")
# Five or more digits, or three or more after letters. "2019", "Q3" and "FY2019" are not identifiers.
_IDENTIFIER = re.compile(r"(?!fy)[a-z]+\d{3,}\w*|\d{5,}(?<!00)")
_YEAR = re.compile(r"(?:19|20)\d\d")
MIN_STREET_NAME_IDF = 6  # "the oak road lease" has an address, and "the annual road tax" does not
MIN_SPECIFIC_NAME_IDF = 7  # "Europe" and "Catholic" are below it
_DEMONYM = re.compile(r"\w+(?:ish|ese|[ie]an|ican)s?|french|german|dutch|greek|latin|swiss")


class NameKind(Enum):
    PROPER_NOUN = auto()
    ADDRESS = auto()
    IDENTIFIER = auto()


class Name(NamedTuple):
    """A name in a question. If `is_certain` is false, the words could also be an ordinary phrase."""

    words: tuple[str, ...]  # in lower case
    kind: NameKind = NameKind.PROPER_NOUN
    is_certain: bool = True

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(map(stem, self.words))


class _Word(NamedTuple):
    text: str  # in lower case
    separator: str  # the characters between the previous word and this one
    is_capitalized: bool  # where the question's letter case is significant
    is_acronym: bool

    @property
    def is_content(self) -> bool:
        return bool(self.text) and self.text not in STOP_WORDS and self.text not in _VALUE_WORDS


_PADDING = _Word("", "", is_capitalized=False, is_acronym=False)


def find_names(question: str) -> list[Name]:
    """Return the names in `question`. No two of them share a word."""
    words = [_PADDING, _PADDING, *_split_question(question), _PADDING]
    names = []
    for find_spans in (_find_identifiers, _find_addresses, _find_proper_nouns):
        for start, end, name in list(find_spans(words)):
            names.append(name)
            words[start:end] = [_PADDING] * (end - start)
    # Beside a more specific name, a well-known one is background that a text need not repeat.
    max_idf = max((_compute_idf(name) for name in names if name.is_certain), default=0)
    return [
        name._replace(is_certain=False)
        if _compute_idf(name) < min(max_idf, MIN_SPECIFIC_NAME_IDF) and name.kind == NameKind.PROPER_NOUN
        else name
        for name in names
    ]


def find_phrases(question: str) -> Iterator[Name]:
    """Yield each pair of content words that is first, follows a preposition or is possessive, as names do."""
    words = [_PADDING, _PADDING, *_split_question(question), _PADDING]
    for index in range(2, len(words) - 2):
        first, second, following = words[index : index + 3]
        previous = words[index - 1 - (words[index - 1].text == "the")].text
        if (
            first.is_content
            and second.is_content
            and (previous in {"", *_PREPOSITIONS} or following.text == "s")
        ):
            yield Name((first.text, second.text), is_certain=False)


def _compute_idf(name: Name) -> int:
    return max(map(get_idf, name.terms))


def _split_question(question: str) -> Iterator[_Word]:
    matches = list(WORD.finditer(question))
    # In upper case and in title case, a capital letter does not mark a name.
    is_cased = any(m[0].islower() and m[0] not in _PREPOSITIONS | _DETERMINERS for m in matches)
    previous_end = 0
    for match in matches:
        word, separator = match[0], question[previous_end : match.start()]
        is_sentence_start = not previous_end or "?" in separator
        is_capitalized = is_cased and word[0].isupper() and not is_sentence_start
        yield _Word(word.lower(), separator, is_capitalized, is_capitalized and word.rstrip("s").isupper())
        previous_end = match.end()


def _find_identifiers(words: Sequence[_Word]) -> Iterator[tuple[int, int, Name]]:
    """Yield "1099" of "invoice 1099", "2026 041" of "INV-2026-041", and "ab123"."""
    end = 0
    for start, word in enumerate(words):
        if start < end or not any(map(str.isdigit, word.text)):
            continue
        previous, end = words[start - 1].text, start + 1
        while words[end].separator in ("-", "/") and not words[end].text.isalpha():
            end += 1
        has_record_type = previous in _RECORD_TYPES and word.separator.strip() in ("", "#", ".", ":", "-")
        has_prefix = word.separator.endswith("#") or (word.separator == "-" and previous.isalpha())
        is_code = len(word.text) > 2 and (end > start + 1 or not _YEAR.fullmatch(word.text))
        is_identifier = has_record_type or (has_prefix and is_code) or _IDENTIFIER.fullmatch(word.text)
        if is_identifier and not _is_quantity(previous, words[end]):
            name = Name(tuple(word.text for word in words[start:end]), NameKind.IDENTIFIER)
            yield start - (has_record_type or has_prefix), end, name  # the label is no name of its own


def _is_quantity(previous: str, following: _Word) -> bool:
    """Whether the number between these words is an amount: "claim 12.50", "order 500 units"."""
    is_plural = (
        following.is_content and following.text.endswith("s") and following.text[-2:] not in ("ss", "us")
    )
    return following.separator in (".", ",") or (is_plural and previous not in ("invoice", "no", "number"))


def _find_addresses(words: Sequence[_Word]) -> Iterator[tuple[int, int, Name]]:
    """Yield "birch road" and "14 elm st"."""
    for index in range(2, len(words) - 2):
        street, street_type = words[index : index + 2]
        start = index - words[index - 1].text.isdigit()
        previous = words[start - 1].text
        if not street.is_content or street.text.isdigit() or street_type.separator != " ":
            continue
        is_modifier = get_idf(stem(street.text)) >= MIN_STREET_NAME_IDF and words[index + 2].is_content
        is_name = street.is_capitalized or not previous or previous in _PREPOSITIONS or is_modifier
        has_type = street_type.text in _STREET_TYPES or (
            street_type.text in _BUILDING_TYPES and previous == "at"
        )
        if is_name and has_type:
            yield start, index + 2, Name(tuple(w.text for w in words[start : index + 2]), NameKind.ADDRESS)


def _find_proper_nouns(words: Sequence[_Word]) -> Iterator[tuple[int, int, Name]]:
    """Yield each run of words that are capitalized or are not common words."""
    for is_name, group in groupby(range(len(words)), lambda index: _is_name_word(words[index])):
        if is_name:
            indices = list(group)
            start, end = indices[0], indices[-1] + 1
            name_words = tuple(word.text for word in words[start:end])
            yield start, end, Name(name_words, is_certain=_is_certain_name(words, start, end))


def _is_name_word(word: _Word) -> bool:
    if not word.is_content or word.text in NAME_AFFIXES or not word.text.isalpha() or len(word.text) < 2:
        return False
    return word.is_capitalized or not (
        is_common_word(stem(word.text)) or _COMMON_WORD_SUFFIX.search(word.text)
    )


def _is_certain_name(words: Sequence[_Word], start: int, end: int) -> bool:
    """Whether `words[start:end]` cannot be an adjective, a defined term, an acronym or a rare noun."""
    run, previous, following = words[start:end], words[start - 1].text, words[end]
    if previous in NAME_AFFIXES or following.text in NAME_AFFIXES:
        return True
    if _DEMONYM.fullmatch(run[-1].text) and get_idf(stem(run[-1].text)) < MIN_SPECIFIC_NAME_IDF:
        return False
    is_possessive = following.text == "s" and previous not in _DETERMINERS
    if any(
        word.is_capitalized and not word.is_acronym and not is_common_word(stem(word.text)) for word in run
    ):
        return True
    if all(word.is_capitalized and not word.is_acronym for word in run):
        # "at Harbour View" is a name, and "the Basic Rent" and "Date of First Payment" are not.
        has_preposition = previous in _PREPOSITIONS and not words[start - 2].is_capitalized
        return is_possessive or (len(run) > 1 and has_preposition)
    is_subject = previous in _AUXILIARIES and following.is_content
    return is_possessive or is_subject or previous in _PREPOSITIONS
