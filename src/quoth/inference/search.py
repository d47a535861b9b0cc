"""The interface of a search strategy, which decides what the span predictor reads."""

from dataclasses import dataclass
from typing import Protocol

from quoth.inference.ranking import ScoredWindow
from quoth.retrieval.index import PassageIndex


@dataclass(frozen=True, slots=True)
class SearchOptions:
    top_k: int = 1
    force_answer: bool = False  # read on until there is a candidate, whatever its score
    thorough: bool = False  # consider every passage before abstaining
    min_span_count: int = 1  # more gives other candidates from the same windows, with no further reading

    @property
    def span_count(self) -> int:
        """Spans to decode in each window. It exceeds `top_k`, since ranking drops overlaps and stop words."""
        return max(1 if self.top_k == 1 else 2 * self.top_k + 3, self.min_span_count)


@dataclass(frozen=True, slots=True)
class SearchResult:
    windows: tuple[ScoredWindow, ...]  # these decide the answer; which are read does not depend on `top_k`
    extra_windows: tuple[ScoredWindow, ...] = ()  # read only to reach `top_k` candidates
    coverage: float = 1.0  # the fraction of the text that was skimmed or read to obtain `windows`
    is_exhaustive: bool = False  # whether `windows` covers every token once, in order


class Search(Protocol):
    def search(self, question: str, index: PassageIndex, options: SearchOptions) -> SearchResult:
        """Return the windows that were read. A strategy keeps no state between calls."""
