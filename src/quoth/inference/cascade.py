"""Cascade search: a retriever and a skimmer select what the span predictor reads, with an early exit."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.inference.predictor import SpanPredictor
from quoth.inference.prefix import build_title_prefix
from quoth.inference.search import SearchOptions, SearchResult
from quoth.inference.search_state import SearchState, is_short_corpus
from quoth.inference.skimmer import Skimmer, SkimResult
from quoth.models.manifest import SkimConfig
from quoth.retrieval.base import ScoredPassage
from quoth.retrieval.index import PassageIndex


@dataclass(frozen=True, slots=True, kw_only=True)
class CascadeBudget:
    """How much the cascade reads. Unlike a `SkimConfig`, it is not fitted to a model."""

    initial_top_k: int  # the hits that the first stage skims and reads, in retrieval order
    fallback_top_k: int  # the hits that the fallback stage skims
    max_fallback_reads: int  # how many of those it reads, by answerability
    reread_margin: float  # an excerpt that scores this close to the threshold is read again in full
    tie_margin: float  # a hit within this retrieval gap is read despite an early exit, since it may compete


SHORT_CORPUS_BUDGET = CascadeBudget(
    initial_top_k=3, fallback_top_k=12, max_fallback_reads=2, reread_margin=4.0, tie_margin=0.15
)
# On an article, second reads and ties add a fifth to the time and nothing to F1.
LONG_CORPUS_BUDGET = CascadeBudget(
    initial_top_k=2, fallback_top_k=8, max_fallback_reads=1, reread_margin=0.0, tie_margin=0.0
)
# In a library, the first hit is the right one less often.
LIBRARY_BUDGET = CascadeBudget(
    initial_top_k=3, fallback_top_k=12, max_fallback_reads=2, reread_margin=0.0, tie_margin=0.15
)
MAX_LONG_CORPUS_CHARACTERS = 200_000

# The skimmer relies on lexical overlap, and is unreliable below these. One shared term may be a coincidence.
MIN_SHARED_TERM_COUNT = 2
MIN_TERM_OVERLAP = 0.2


@dataclass(frozen=True, slots=True)
class CascadeSearch:
    """Runs stages of increasing cost until one of them finds an answer."""

    predictor: SpanPredictor
    skimmer: Skimmer
    config: SkimConfig

    def search(self, question: str, index: PassageIndex, options: SearchOptions) -> SearchResult:
        is_short = is_short_corpus(index)
        budget = _select_budget(index)
        calibration = self.config.calibration
        state = SearchState(question, index, options, self.predictor, calibration, budget.fallback_top_k)
        stages = _CascadeStages(state, self.skimmer, self.config, budget)

        stages.run_initial_stage(state.hits[: budget.initial_top_k])
        if not state.has_answer:
            stages.run_fallback_stage(state.hits[: budget.fallback_top_k], budget.max_fallback_reads)
        if not state.has_answer and (is_short or options.thorough):
            stages.run_fallback_stage(state.retrieve_all(), max_reads=None)
        if not state.has_answer and is_short:
            stages.run_low_overlap_stage(state.retrieve_all())
        if options.force_answer:
            state.expand_candidates(1, stages.read_excerpt)
        return state.finish(stages.skim_results.keys())


def _select_budget(index: PassageIndex) -> CascadeBudget:
    if is_short_corpus(index):
        return SHORT_CORPUS_BUDGET
    return LONG_CORPUS_BUDGET if index.store.character_count <= MAX_LONG_CORPUS_CHARACTERS else LIBRARY_BUDGET


class _CascadeStages:
    """The stages of one search. They share `state`, and skim each passage at most once."""

    def __init__(
        self, state: SearchState, skimmer: Skimmer, config: SkimConfig, budget: CascadeBudget
    ) -> None:
        self.skim_results: dict[int, SkimResult] = {}
        self._state = state
        self._skimmer = skimmer
        self._config = config
        self._budget = budget

    def run_initial_stage(self, hits: Sequence[ScoredPassage]) -> None:
        """Read `hits` in retrieval order."""
        for hit in hits:
            if self._can_exit_early() and hit.retrieval_gap > self._budget.tie_margin:
                return
            if not self._state.is_filtered(hit) and self._is_answerable(hit):
                self.read_excerpt(hit)

    def run_fallback_stage(self, hits: Sequence[ScoredPassage], max_reads: int | None) -> None:
        """Skim `hits`, and read up to `max_reads` unread ones in order of answerability."""
        unread_hits = [hit for hit in self._rank_by_answerability(hits) if not self._state.is_read(hit)]
        for hit in unread_hits[:max_reads]:
            if not self._can_exit_early() and self._is_answerable(hit):
                self.read_excerpt(hit)

    def run_low_overlap_stage(self, hits: Sequence[ScoredPassage]) -> None:
        """Read in full each of `hits` that shares too few terms with the question to trust the skimmer."""
        for hit in self._rank_by_answerability(hits):
            if self._can_exit_early():
                return
            if not self._state.is_read_in_full(hit) and self._has_low_overlap(hit):
                self._state.read_in_full(hit)

    def read_excerpt(self, hit: ScoredPassage) -> None:
        """Read the top-p sentences of a passage, or all of it if their score is near the threshold."""
        state = self._state
        passage = state.store.passages[hit.passage_index]
        matched_terms = state.store.match_terms_by_sentence(passage, state.query.terms)
        keep_mask = self._skim_passage(hit).select_sentences(self._config.sentence_top_p, matched_terms)
        if not keep_mask.all():
            windows = state.predict_windows(hit, keep_mask)
            score = state.compute_best_score(windows)
            is_borderline = abs(score - self._config.calibration.null_threshold) < self._budget.reread_margin
            if not (is_borderline and score > state.best_score):
                state.add_windows(hit, windows, is_complete=False)
                return
        state.read_in_full(hit)

    def _can_exit_early(self) -> bool:
        config = self._config
        return self._state.best_score >= config.calibration.null_threshold + config.early_exit_margin

    def _is_answerable(self, hit: ScoredPassage) -> bool:
        return self._skim_passage(hit).answerability_logit >= self._config.skip_threshold

    def _has_low_overlap(self, hit: ScoredPassage) -> bool:
        return (
            self._state.count_shared_terms(hit) < MIN_SHARED_TERM_COUNT
            or self._state.compute_term_overlap(hit) < MIN_TERM_OVERLAP
        )

    def _rank_by_answerability(self, hits: Sequence[ScoredPassage]) -> list[ScoredPassage]:
        """Skim the `hits` that pass the entity filter, and return them, most answerable first."""
        kept_hits = [hit for hit in hits if not self._state.is_filtered(hit)]
        return sorted(kept_hits, key=lambda hit: self._skim_passage(hit).answerability_logit, reverse=True)

    def _skim_passage(self, hit: ScoredPassage) -> SkimResult:
        index, store, query = hit.passage_index, self._state.store, self._state.query
        if index not in self.skim_results:
            passage = store.passages[index]
            prefix = build_title_prefix(query, store, passage)
            self.skim_results[index] = self._skimmer.skim_passage(query.text, store, passage, prefix)
        return self.skim_results[index]
