"""Whether a text mentions a name, in any of the ways in which a name is written."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import pairwise

from quoth.retrieval.names import NAME_AFFIXES, STREET_ABBREVIATIONS, Name, NameKind
from quoth.text.lexicon import is_common_word
from quoth.text.terms import STOP_WORDS, stem
from quoth.text.words import WORD

# "Lindquist" is a misspelling of "Lindqvist", but "Maria" is not one of "Mara".
MIN_MISSPELLED_CHARACTERS = 6
MIN_SPELLING_SIMILARITY = 0.8


def has_mention(text: str, name: Name) -> bool:
    text, name = _remove_accents(text), name._replace(words=tuple(map(_remove_accents, name.words)))
    match name.kind:
        case NameKind.IDENTIFIER:
            return _has_identifier(text, name)
        case NameKind.ADDRESS:
            return _has_address(text, name)
        case NameKind.PROPER_NOUN:
            return _has_proper_noun(text, name) or _has_contraction(text, name)


def _remove_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _has_identifier(text: str, name: Name) -> bool:
    """Find "1099" in "INV1099" and "#001099", but not in "10990", "$1099" or "1099.00"."""
    parts = (part.lstrip("0") or "0" for word in name.words for part in re.findall(r"\d+|\D+", word))
    identifier = r"[\W_]?0*".join(map(re.escape, parts))
    return bool(re.search(rf"(?<![\d$£€])(?<!\d[.,])0*{identifier}(?![.,]?\d)", text, re.IGNORECASE))


def _has_address(text: str, name: Name) -> bool:
    """Find "14 Elm Street" in "14 Elm St" and "on Elm Street", but not in "16 Elm Street" or "Elm Lane"."""
    *number, street, street_type = (STREET_ABBREVIATIONS.get(word, word) for word in name.words)
    words = ["", *(STREET_ABBREVIATIONS.get(word, word) for word in WORD.findall(text.lower()))]
    return any(
        _is_same_word(street, words[index])
        and stem(words[index + 1]) == stem(street_type)
        and not (number and words[index - 1].isdigit() and [words[index - 1]] != number)
        for index in range(1, len(words) - 1)
    )


def _has_proper_noun(text: str, name: Name) -> bool:
    """Find "Priya Raman" in "Ms Raman" and "Priya signed", but not in "Priya Patel"."""
    matches = list(WORD.finditer(text))
    words = [match[0].lower() for match in matches]
    distinct_words = set(words)
    spellings = [{word for word in distinct_words if _is_same_word(part, word)} for part in name.words]
    if all(spellings):
        return True

    def is_other_name(index: int, neighbour: int) -> bool:
        if not 0 <= neighbour < len(words) or not matches[neighbour][0].istitle():
            return False
        first, second = sorted((index, neighbour))
        is_adjacent = text[matches[first].end() : matches[second].start()] == " "
        is_ignored = any(words[neighbour] in ignored for ignored in (STOP_WORDS, NAME_AFFIXES, *spellings))
        return is_adjacent and not is_ignored

    return any(
        not (position > 0 and is_other_name(index, index - 1))
        and not (position < len(spellings) - 1 and is_other_name(index, index + 1))
        for position, term in enumerate(name.terms)
        if not is_common_word(term)
        for index, word in enumerate(words)
        if word in spellings[position]
    )


def _has_contraction(text: str, name: Name) -> bool:
    """Whether one is the other's initials, or the other without spaces: "PTO" and "paid time off"."""
    words = [word for word in WORD.findall(text) if word not in STOP_WORDS]
    initials = "".join(word[0] for word in name.words).upper()
    if len(name.words) > 1:
        return initials in WORD.findall(text.replace(".", "")) or "".join(name.words) in map(str.lower, words)
    [name_word] = name.words
    text_initials = "".join(word[0] for word in words)
    # Any text has two or three words with given initials by chance, unless they must be capitals.
    return name_word.upper() in text_initials or name_word in map(str.lower, map("".join, pairwise(words)))


def _is_same_word(name_word: str, word: str) -> bool:
    """Whether the two have one stem, or differ as a misspelling or a derived adjective does."""
    if name_word[:1] != word[:1]:
        return False
    if stem(name_word) == stem(word):
        return True
    return (
        min(len(name_word), len(word)) >= MIN_MISSPELLED_CHARACTERS
        and SequenceMatcher(None, name_word, word).ratio() >= MIN_SPELLING_SIMILARITY
    )
