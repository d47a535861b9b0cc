"""Static word embeddings for retrieval: the bundled BiDAF's WordPiece table, so they need no download."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from quoth.models.base import FloatArray
from quoth.models.preprocessing.tokenizer import read_tokenizer
from quoth.models.registry import BUNDLED_MODELS
from quoth.text.terms import STOP_WORDS

type TokenIds = NDArray[np.uint16]

TOKEN_ID_TYPE = np.dtype("<u2")
VECTOR_SIZE = 384
_BLOCK_ROW_COUNT = 256  # the float copy of this many rows fits in the CPU's cache


class WordVectors:
    """A tokenizer, and a memory-mapped int8 vector for each of its tokens. It is thread-safe."""

    def __init__(self) -> None:
        directory = BUNDLED_MODELS["bidaf"]
        self._tokenizer = read_tokenizer(directory)
        self._table = np.asarray(np.memmap(directory / "vectors.bin", np.int8, "r")).reshape(-1, VECTOR_SIZE)
        self.encode_word = lru_cache(maxsize=100_000)(self._encode_word)

    def compute_similarities(self, query_ids: TokenIds, token_ids: TokenIds) -> FloatArray:
        """Return the cosine of each pair of tokens, (query tokens, tokens)."""
        query_vectors = self._table[query_ids].astype(np.float32)
        query_vectors /= np.linalg.norm(query_vectors, axis=1, keepdims=True)
        similarities = np.empty((len(token_ids), len(query_ids)), np.float32)
        for start in range(0, len(token_ids), _BLOCK_ROW_COUNT):
            rows = slice(start, start + _BLOCK_ROW_COUNT)
            vectors = self._table[token_ids[rows]].astype(np.float32)[:, None]
            # Unlike a matrix product, `vecdot` starts no BLAS threads, which would compete with the model's.
            similarities[rows] = np.vecdot(vectors, query_vectors) / np.sqrt(np.vecdot(vectors, vectors))
        return np.ascontiguousarray(similarities.T)

    def find_neighbors(self, words: Sequence[str], count: int) -> dict[str, list[tuple[str, float]]]:
        """Return the `count` nearest words, with their cosines, for each of `words` that is one token."""
        word_ids = {word: self._word_ids[word] for word in words if word in self._word_ids}
        if not word_ids:
            return {}
        vocabulary, vocabulary_ids = self._vocabulary
        similarities = self.compute_similarities(np.array([*word_ids.values()], np.uint16), vocabulary_ids)
        nearest = np.argpartition(similarities, -count)[:, -count:].tolist()
        return {
            word: [(vocabulary[index], float(row[index])) for index in indices]
            for word, row, indices in zip(word_ids, similarities, nearest, strict=True)
        }

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        """The tokens that are whole English words, other than stop words, in order of id."""
        tokens = map(self._tokenizer.id_to_token, range(len(self._table)))
        return {
            token: token_id
            for token_id, token in enumerate(tokens)
            if token and len(token) > 1 and token.isascii() and token.isalpha() and token not in STOP_WORDS
        }

    @cached_property
    def _vocabulary(self) -> tuple[list[str], TokenIds]:
        return list(self._word_ids), np.array([*self._word_ids.values()], np.uint16)

    def _encode_word(self, word: str) -> bytes:
        """Return the word's token ids, packed as `TOKEN_ID_TYPE`. An unknown word has none."""
        encoding = self._tokenizer.encode(word, add_special_tokens=False)
        return b"" if "[UNK]" in encoding.tokens else np.array(encoding.ids, TOKEN_ID_TYPE).tobytes()


@cache
def load_word_vectors() -> WordVectors:
    return WordVectors()
