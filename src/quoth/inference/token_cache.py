"""Tokenizing each question and passage once for a model."""

from functools import lru_cache, partial
from threading import Lock
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from quoth.errors import InputError
from quoth.inference.markup_tokens import tokenize_without_markup
from quoth.models.base import Model, TokenizedText
from quoth.retrieval.chunking import Passage
from quoth.retrieval.store import PassageStore

MAX_CACHED_QUESTIONS = 256
MAX_CACHED_PASSAGES = 2000  # of each store
MAX_TOKEN_CHARACTERS = 200


class TokenCache:
    """The tokens of recent questions, and those of recent passages for as long as their store is alive."""

    def __init__(self, model: Model) -> None:
        self._preprocessor = model.preprocessor
        self._tokenize_question = lru_cache(MAX_CACHED_QUESTIONS)(partial(_tokenize_question, model))
        self._passage_tokens = WeakKeyDictionary[PassageStore, LRUCache[Passage, TokenizedText]]()
        self._lock = Lock()

    def get_question_tokens(self, question: str) -> TokenizedText:
        """Raise `InputError` if `question` is not a str, is blank or is too long."""
        if not isinstance(question, str):
            raise InputError(f"A question is a str, not {type(question).__name__}.")
        return self._tokenize_question(question)

    def get_passage_tokens(self, store: PassageStore, passage: Passage) -> TokenizedText:
        """Return the tokens of `passage`, with offsets into its document."""
        with self._lock:
            if store not in self._passage_tokens:
                self._passage_tokens[store] = LRUCache(MAX_CACHED_PASSAGES)
            cache = self._passage_tokens[store]
            tokens = cache.get(passage)
        if tokens is None:
            tokens = tokenize_without_markup(self._preprocessor, store.get_text(passage), passage.start)
            with self._lock:
                cache[passage] = tokens
        return tokens


def _tokenize_question(model: Model, question: str) -> TokenizedText:
    max_length = model.limits.max_question_length
    # Truncation avoids tokenizing a whole document that was passed as the question.
    tokens = model.preprocessor.tokenize(question.strip()[: max_length * MAX_TOKEN_CHARACTERS])
    if not len(tokens):
        raise InputError("The question is empty.")
    if len(tokens) > max_length:
        raise InputError(
            f"The question is too long: the limit is {max_length} tokens, about {max_length * 3 // 4} words."
        )
    return tokens
