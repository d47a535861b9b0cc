"""Lexical retrieval with BM25."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from quoth.models.base import FloatArray, IntArray
from quoth.retrieval.base import BoolArray, Query, ScoredPassage
from quoth.retrieval.postings import Field
from quoth.retrieval.store import PassageStore

K1, B = 0.9, 0.4
FILTERED_SCORE_PENALTY = 1e4  # greater than any BM25 score


class Bm25Retriever:
    """A `Retriever` and a `TermIndex` over each passage's title and text."""

    def __init__(self, store: PassageStore) -> None:
        self._store = store

    def retrieve(self, query: Query, top_k: int) -> list[ScoredPassage]:
        scores = self.score_passages(query.terms)
        indices = select_top_k(scores, query.filter_mask, top_k)
        relative_scores = normalize_scores(scores[indices])
        return list(map(ScoredPassage, indices.tolist(), relative_scores.tolist(), strict=True))

    def match_term(self, term: str) -> BoolArray:
        return self._match_field(term, "content")

    def match_title_term(self, term: str) -> BoolArray:
        return self._match_field(term, "title")

    def match_heading_term(self, term: str) -> BoolArray:
        return self._match_field(term, "headings")

    def score_passages(self, terms: Iterable[str]) -> FloatArray:
        scores = np.zeros(len(self._store.passages), np.float32)
        for term in terms if len(scores) > 1 else ():  # a single passage needs no inverted index
            indices, frequencies = self._store.get_postings(term, "content")
            if len(indices):
                saturation = frequencies / (frequencies + self._length_norms[indices])
                scores[indices] += compute_idf(len(indices), len(scores)) * saturation
        return scores

    def sum_idfs(self, terms: Iterable[str]) -> float:
        """Return the upper bound of a passage's score."""
        postings = (self._store.get_postings(term, "content") for term in terms)
        return sum(compute_idf(len(indices), len(self._store.passages)) for indices, _ in postings)

    @cached_property
    def _length_norms(self) -> FloatArray:
        term_counts = self._store.term_counts
        return np.asarray(K1 * (1 - B + B * term_counts / term_counts.mean()), np.float32)

    def _match_field(self, term: str, field: Field) -> BoolArray:
        mask = np.zeros(len(self._store.passages), bool)
        mask[self._store.get_postings(term, field).passage_indices] = True
        return mask


def compute_idf(passage_frequency: int, passage_count: int) -> float:
    return math.log1p((passage_count - passage_frequency + 0.5) / (passage_frequency + 0.5))


def normalize_scores(scores: FloatArray) -> FloatArray:
    """Divide by the first score, with a maximum of 1. If that is 0, all are 1."""
    if not len(scores) or not scores[0]:
        return np.ones_like(scores)
    return np.asarray((scores / scores[0]).clip(max=1))


def select_top_k(scores: FloatArray, filter_mask: BoolArray, top_k: int) -> IntArray:
    """Return the indices of the `top_k` highest scores, best first, with those in `filter_mask` last.

    Ties go to the lower index.
    """
    keys = FILTERED_SCORE_PENALTY * filter_mask - scores
    max_key = np.partition(keys, top_k)[top_k] if top_k < len(keys) else np.inf
    indices = np.flatnonzero(keys <= max_key)
    return np.asarray(indices[np.argsort(keys[indices], kind="stable")[:top_k]])
