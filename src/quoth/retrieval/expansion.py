"""Query expansion: finding the passages that have synonyms of a question's words."""

import numpy as np

from quoth.models.base import FloatArray
from quoth.models.word_vectors import load_word_vectors
from quoth.retrieval.bm25 import compute_idf
from quoth.retrieval.store import PassageStore
from quoth.text.terms import STOP_WORDS, stem
from quoth.text.words import WORD

NEIGHBOR_COUNT = 10  # for each word, including its own inflections
MIN_NEIGHBOR_SIMILARITY = 0.4


def score_expanded_query(question: str, store: PassageStore) -> FloatArray:
    """Return for each passage the sum, over the question's words, of its best match's IDF times its cosine.

    A match is the word or one of its nearest neighbors. A neighbor's IDF is capped at that of the word.
    """
    words = {stem(word): word for word in WORD.findall(question.lower()) if word not in STOP_WORDS}
    neighbors = load_word_vectors().find_neighbors([*words.values()], NEIGHBOR_COUNT)
    scores = np.zeros(len(store.passages), np.float32)
    for term, word in words.items():
        # In ascending order, so that a stem keeps the cosine of its nearest word.
        ranked_neighbors = sorted(neighbors.get(word, []), key=lambda neighbor: neighbor[1])
        similarities = {stem(other): cosine for other, cosine in ranked_neighbors} | {term: 1.0}
        max_idf = compute_idf(len(store.get_postings(term, "content").passage_indices), len(scores))
        word_scores = np.zeros_like(scores)
        for other_term, similarity in similarities.items():
            if similarity >= MIN_NEIGHBOR_SIMILARITY:
                indices = store.get_postings(other_term, "content").passage_indices
                idf = min(compute_idf(len(indices), len(scores)), max_idf)
                word_scores[indices] = word_scores[indices].clip(min=similarity * idf)
        scores += word_scores
    return scores
