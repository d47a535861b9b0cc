"""Semantic scoring by late interaction: each token of a question is matched to its most similar token.

With static embeddings, a passage's token ids determine its vectors, so the ids are all that an index stores.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from quoth.models.base import FloatArray
from quoth.models.word_vectors import TOKEN_ID_TYPE, load_word_vectors
from quoth.text.words import WORD

# The padding token, which no word has, starts each sentence.
SEPARATOR_ID = 0
_SEPARATOR = np.array(SEPARATOR_ID, TOKEN_ID_TYPE).tobytes()
# These words form the question, and its answer is no more likely to repeat them than any sentence is.
_QUESTION_WORD_LIST = "what which who whom whose when where why how do does did many much"
_QUESTION_WORDS = frozenset(_QUESTION_WORD_LIST.split())

BIGRAM_WEIGHT = 0.5  # of two adjacent question tokens that match adjacent tokens
CONTEXT_WEIGHT = 0.5  # of a match that is in the passage or its title, but not in the sentence
MIN_EXACT_SIMILARITY = 0.9


def encode_sentences(sentences: Iterable[str]) -> bytes:
    """Return the packed token ids of the sentences' words, with a separator before each sentence."""
    encode_word = load_word_vectors().encode_word
    return b"".join([_SEPARATOR + b"".join(map(encode_word, WORD.findall(s.lower()))) for s in sentences])


def score_passages(question: str, encoded_passages: Sequence[bytes]) -> FloatArray:
    """Return the score, from 0 to 1, of the best sentence in each result of `encode_sentences`."""
    word_vectors = load_word_vectors()
    words = (word for word in WORD.findall(question.lower()) if word not in _QUESTION_WORDS)
    encoded_words = [*map(word_vectors.encode_word, words)]
    query_ids = np.frombuffer(b"".join(encoded_words), TOKEN_ID_TYPE)
    if not len(query_ids) or not encoded_passages:
        return np.zeros(len(encoded_passages), np.float32)

    token_ids = np.frombuffer(b"".join(encoded_passages), TOKEN_ID_TYPE)
    distinct_ids, inverse = np.unique(token_ids, return_inverse=True)
    distinct_similarities = word_vectors.compute_similarities(query_ids, distinct_ids).clip(0)
    distinct_similarities[:, SEPARATOR_ID] = 0
    similarities = distinct_similarities.take(inverse, axis=1)  # (query tokens, tokens)

    sentence_starts = np.flatnonzero(token_ids == SEPARATOR_ID)
    token_counts = np.array([*map(len, encoded_passages)]) // TOKEN_ID_TYPE.itemsize
    first_sentences = sentence_starts.searchsorted(token_counts.cumsum() - token_counts)
    matches = np.maximum.reduceat(similarities, sentence_starts, axis=1)  # (query tokens, sentences)
    weights = _compute_token_weights(matches, encoded_words)

    passage_matches = np.maximum.reduceat(matches, first_sentences, axis=1)
    context_matches = passage_matches.repeat(np.diff(first_sentences, append=len(sentence_starts)), axis=1)
    unigram_scores = (weights * np.maximum(matches, CONTEXT_WEIGHT * context_matches)).sum(axis=0)
    bigram_similarities = np.minimum(similarities[:-1], np.roll(similarities[1:], -1, axis=1))
    bigram_matches = np.maximum.reduceat(bigram_similarities, sentence_starts, axis=1)
    bigram_scores = ((weights[:-1] + weights[1:]) / 2 * bigram_matches).sum(axis=0)
    sentence_scores = (unigram_scores + BIGRAM_WEIGHT * bigram_scores) / (1 + BIGRAM_WEIGHT)
    return np.asarray(np.maximum.reduceat(sentence_scores, first_sentences), np.float32)


def _compute_token_weights(matches: FloatArray, encoded_words: Sequence[bytes]) -> FloatArray:
    """Return each query token's IDF among the scored sentences, (query tokens, 1), normalized to sum to 1.

    The tokens of a word that has several count less, so that it does not outweigh the other words.
    """
    sentence_frequencies = (matches > MIN_EXACT_SIMILARITY).sum(axis=1)
    idfs = np.log1p((matches.shape[1] + 1) / (sentence_frequencies + 1))
    piece_counts = np.array([*map(len, encoded_words)]) // TOKEN_ID_TYPE.itemsize
    weights = idfs / np.sqrt(piece_counts.repeat(piece_counts))
    return np.asarray(weights[:, None] / weights.sum(), np.float32)
