"""How English uses a term: how rare it is, and whether it is a common word or a name.

Unlike the statistics of a collection, these do not change when documents are added.
`distillation/build_lexicon.py` counts them in the default model's training text.
"""

from functools import cache
from pathlib import Path

# Each line is an IDF and the terms that have it. Proper nouns are capitalized.
LEXICON_PATH = Path(__file__).with_name("lexicon.txt")
UNKNOWN_TERM_IDF = 11


def get_idf(term: str) -> int:
    """Return the natural log of the number of English paragraphs for each one that contains `term`."""
    idfs = _load_idfs()
    return idfs.get(term) or idfs.get(term.capitalize(), UNKNOWN_TERM_IDF)


def is_common_word(term: str) -> bool:
    """Whether English writes `term` in lower case: true for "rent", and false for "london" and "priya"."""
    return term in _load_idfs()


@cache
def _load_idfs() -> dict[str, int]:
    idfs: dict[str, int] = {}
    for idf, *terms in map(str.split, LEXICON_PATH.read_text(encoding="utf-8").splitlines()):
        idfs.update(dict.fromkeys(terms, int(idf)))
    return idfs
