"""Search terms: English stems without stop words."""

import re
import threading
from functools import lru_cache

from Stemmer import Stemmer

from quoth.text.words import INVISIBLE_CHARACTERS, WORD

_STOP_WORD_LIST = """
    a about all also an and any are as at be been being but by can could did do does during for from had has
    have he her his how i if in into is it its many may me much my of on or our s she should so some t than
    that the their them there these they this those to was we were what when where which who whom whose why
    will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_LIST.split())

_INVISIBLE = re.compile(f"[{INVISIBLE_CHARACTERS}]")
_stemmer = Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a Stemmer is not thread-safe


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return the Snowball stem of a lowercase word: "rent" for both "rented" and "rents"."""
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def extract_terms(text: str) -> list[str]:
    """Return the stem of each word of `text` that is not a stop word, in order."""
    words = WORD.findall(_INVISIBLE.sub("", text.lower()))
    return [stem(word) for word in words if word not in STOP_WORDS]
