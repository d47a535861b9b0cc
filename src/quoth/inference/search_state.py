"""The progress of one search over retrieved passages."""

import math
from collections.abc import Callable, Iterable, Sequence, Set

from quoth.inference.confidence import Features, compute_corpus_features
from quoth.inference.match_features import compute_match_features
from quoth.inference.predictor import Excerpt, SpanPredictor, WindowPrediction
from quoth.inference.prefix import build_title_prefix
from quoth.inference.ranking import ScoredWindow
from quoth.inference.search import SearchOptions, SearchResult
from quoth.models.manifest import Calibration, Feature
from quoth.retrieval.base import BoolArray, ScoredPassage
from quoth.retrieval.index import PassageIndex

MAX_SHORT_CORPUS_CHARACTERS = 15_000


def is_short_corpus(index: PassageIndex) -> bool:
    """Whether the corpus is a few pages: cheap to skim in full, and too small for reliable BM25 scores."""
    return index.store.character_count <= MAX_SHORT_CORPUS_CHARACTERS


class SearchState:
    """The passages retrieved for one question, and the windows read so far. It lives for one search."""

    def __init__(
        self,
        question: str,
        index: PassageIndex,
        options: SearchOptions,
        predictor: SpanPredictor,
        calibration: Calibration,
        retrieval_top_k: int,
    ) -> None:
        self.store = index.store
        self.query = index.build_query(question)
        self.hits = index.retriever.retrieve(self.query, max(options.span_count, retrieval_top_k))
        self.best_score = -math.inf
        self._retriever = index.retriever
        self._is_short = is_short_corpus(index)
        self._options = options
        self._predictor = predictor
        self._calibration = calibration
        self._windows: list[ScoredWindow] = []
        self._is_complete: dict[int, bool] = {}  # for each passage that was read: was it every sentence?
        # The retrieval gap counts as far as the first hit matches the question, and not in a short corpus.
        is_reliable = bool(self.hits) and not self._is_short
        self._gap_scale = self.compute_term_overlap(self.hits[0]) if is_reliable else 0.0

    @property
    def has_answer(self) -> bool:
        return self._calibration.accepts(self.best_score)

    def is_read(self, hit: ScoredPassage) -> bool:
        return hit.passage_index in self._is_complete

    def is_read_in_full(self, hit: ScoredPassage) -> bool:
        return self._is_complete.get(hit.passage_index, False)

    def is_filtered(self, hit: ScoredPassage) -> bool:
        return bool(self.query.filter_mask[hit.passage_index])

    def count_shared_terms(self, hit: ScoredPassage) -> int:
        return len(self.store.match_terms(self.store.passages[hit.passage_index], self.query.terms))

    def compute_term_overlap(self, hit: ScoredPassage) -> float:
        """Return the fraction of the question's terms that the passage contains."""
        return self.count_shared_terms(hit) / max(len(self.query.terms), 1)

    def retrieve_all(self) -> list[ScoredPassage]:
        """Return a hit for every passage, in document order."""
        passage_count = len(self.store.passages)
        has_all = len(self.hits) == passage_count
        return sorted(self.hits if has_all else self._retriever.retrieve(self.query, passage_count))

    def predict_windows(self, hit: ScoredPassage, keep_mask: BoolArray | None = None) -> list[ScoredWindow]:
        """Run the span predictor on a passage, or on its sentences in `keep_mask`. Records nothing."""
        store, passage = self.store, self.store.passages[hit.passage_index]
        omits_first_sentence = keep_mask is not None and not keep_mask[0]
        prefix = build_title_prefix(self.query, store, passage, omits_first_sentence=omits_first_sentence)
        excerpt = Excerpt(passage, prefix, keep_mask, pad_short_context=True)
        predictions = self._predictor.predict_spans(self.query.text, store, excerpt, self._options.span_count)
        return [
            ScoredWindow(passage.document_index, p, self._compute_features(hit, p), self.is_filtered(hit))
            for p in predictions
        ]

    def _compute_features(self, hit: ScoredPassage, prediction: WindowPrediction) -> Features:
        passage = self.store.passages[hit.passage_index]
        answer_offset = prediction.spans[0].start if prediction.spans else passage.start
        return {
            **compute_corpus_features(self.store.character_count),
            **compute_match_features(self.query, self.store, passage, answer_offset),
            Feature.RETRIEVAL_GAP: hit.retrieval_gap * self._gap_scale,
        }

    def compute_best_score(self, windows: Iterable[ScoredWindow]) -> float:
        return max((window.compute_best_score(self._calibration) for window in windows), default=-math.inf)

    def add_windows(self, hit: ScoredPassage, windows: Sequence[ScoredWindow], *, is_complete: bool) -> None:
        self._windows += windows
        self.best_score = max(self.best_score, self.compute_best_score(windows))
        self._is_complete[hit.passage_index] = is_complete

    def read_in_full(self, hit: ScoredPassage) -> None:
        self.add_windows(hit, self.predict_windows(hit), is_complete=True)

    def expand_candidates(self, window_count: int, read_passage: Callable[[ScoredPassage], None]) -> None:
        """Call `read_passage` on unread hits, in order, until `window_count` windows have a span."""
        for hit in self.hits:
            if sum(bool(window.prediction.spans) for window in self._windows) >= window_count:
                return
            if not self.is_read(hit):
                read_passage(hit)

    def finish(self, skimmed_indices: Set[int] = frozenset()) -> SearchResult:
        """Fix the windows that decide the answer, then read on for the other `top_k` candidates."""
        windows = tuple(self._windows)
        covered_indices = self._is_complete.keys() | skimmed_indices
        if self._is_short:  # a passage that was excluded by name cannot hide an answer
            covered_indices |= set(self.query.filter_mask.nonzero()[0].tolist())
        coverage = self.store.compute_coverage(covered_indices)
        if self._options.top_k > 1:
            self.expand_candidates(self._options.top_k, self.read_in_full)
        return SearchResult(windows, tuple(self._windows[len(windows) :]), coverage)
