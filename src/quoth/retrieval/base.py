"""The interface of the retrieval stage."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    """A question, analyzed against the passages of one store."""

    text: str
    terms: tuple[str, ...]  # distinct, in order of first occurrence
    entities: frozenset[str]  # the terms that name the question's subject
    filter_mask: BoolArray  # (passages,): true where a passage is about another entity


class ScoredPassage(NamedTuple):
    """A retrieval result. `relative_score` is its score as a fraction of the first result's, at most 1."""

    passage_index: int
    relative_score: float

    @property
    def retrieval_gap(self) -> float:
        """How far the score is below that of the first result, from 0 to 1."""
        return 1 - self.relative_score


class TermIndex(Protocol):
    """Which passages contain a term. Each result is a mask, (passages,)."""

    def match_term(self, term: str) -> BoolArray:
        """Match the title or the text."""

    def match_title_term(self, term: str) -> BoolArray:
        """Match the title: the file's name and the headings."""

    def match_heading_term(self, term: str) -> BoolArray:
        """Match the headings."""


class Retriever(Protocol):
    def retrieve(self, query: Query, top_k: int) -> list[ScoredPassage]:
        """Return the `top_k` most relevant passages, best first, with those in `query.filter_mask` last.

        The result for a smaller `top_k` is a prefix of the result for a larger one.
        """
