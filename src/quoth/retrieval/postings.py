"""An inverted index in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from quoth.models.base import IntArray

# "content" is a passage's title and text, and "title" is its file's name and its headings.
type Field = Literal["content", "title", "headings"]


class Postings(NamedTuple):
    """The distinct passages that contain a term, in any order, and its frequency in each."""

    passage_indices: IntArray
    frequencies: IntArray


class InvertedIndex:
    """The postings of one field, as a compressed sparse matrix. `term_counts` is each passage's length."""

    def __init__(self, terms_by_passage: Iterable[list[str]]) -> None:
        term_ids = defaultdict[str, int](count().__next__)
        occurrences, term_counts = array("i"), []
        for terms in terms_by_passage:
            occurrences.extend(map(term_ids.__getitem__, terms))
            term_counts.append(len(terms))
        self._term_ids = dict(term_ids)
        self.term_counts: IntArray = np.array(term_counts, np.int32)
        stride = max(len(term_counts), 1)
        keys = np.array(occurrences, np.int64) * stride + np.arange(len(term_counts)).repeat(self.term_counts)
        keys, frequencies = np.unique(keys, return_counts=True)
        self._offsets = keys.searchsorted(np.arange(len(term_ids) + 1) * stride)
        self._passage_indices = (keys % stride).astype(np.int32)
        self._frequencies = frequencies.astype(np.int32)

    def get_postings(self, term: str) -> Postings:
        term_id = self._term_ids.get(term)
        rows = slice(0) if term_id is None else slice(*self._offsets[term_id : term_id + 2])
        return Postings(self._passage_indices[rows], self._frequencies[rows])
