"""Searching one document for a field, which may stand under other words than the question's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from quoth.inference.exhaustive import ExhaustiveSearch
from quoth.inference.predictor import SpanPredictor
from quoth.inference.search import SearchOptions, SearchResult
from quoth.inference.search_state import SearchState
from quoth.inference.skimmer import Skimmer
from quoth.models.manifest import Calibration
from quoth.retrieval.base import ScoredPassage
from quoth.retrieval.index import PassageIndex
from quoth.values.base import ValueType

MAX_EXHAUSTIVE_CHARACTERS = 2500  # a receipt or a short form is read in one piece
SKIMMED_HIT_COUNT = 10
LEADING_PASSAGE_COUNT = 3  # titles, parties, dates and numbers often stand first, with no label
RETRIEVAL_WEIGHT = 3.0  # of a hit's relative score, in units of the skimmer's answerability logit
MIN_READ_CHARACTERS = 1200
MAX_READ_CHARACTERS = 4500
EARLY_EXIT_MARGIN = 6.0


@dataclass(frozen=True, slots=True)
class FieldSearch:
    """Reads whole passages that have a value of the type, in the order of the retriever and the skimmer.

    Without a skimmer it reads all that it would have skimmed.
    """

    predictor: SpanPredictor
    skimmer: Skimmer | None
    calibration: Calibration
    value_type: ValueType

    def search(self, question: str, index: PassageIndex, options: SearchOptions) -> SearchResult:
        if index.store.character_count <= MAX_EXHAUSTIVE_CHARACTERS:
            return ExhaustiveSearch(self.predictor).search(question, index, options)
        passages = index.store.passages
        state = SearchState(question, index, options, self.predictor, self.calibration, len(passages))
        hits = self._select_hits(state)
        read_character_count = 0
        for hit in self._rank_hits(state, hits):
            can_exit_early = state.best_score >= self.calibration.null_threshold + EARLY_EXIT_MARGIN
            budget = MIN_READ_CHARACTERS if can_exit_early else MAX_READ_CHARACTERS
            if self.skimmer and read_character_count >= budget:
                break
            state.read_in_full(hit)
            read_character_count += passages[hit.passage_index].end - passages[hit.passage_index].start
        return state.finish({hit.passage_index for hit in hits})

    def _select_hits(self, state: SearchState) -> list[ScoredPassage]:
        def has_value(hit: ScoredPassage) -> bool:
            passage = state.store.passages[hit.passage_index]
            text = state.store.get_document_text(passage)
            return bool(self.value_type.find_values(text, passage.start, passage.end))

        hits = [hit for hit in state.hits if not state.is_filtered(hit)]
        top_hits = islice(filter(has_value, hits), SKIMMED_HIT_COUNT)
        leading_hits = filter(has_value, sorted(hits)[:LEADING_PASSAGE_COUNT])
        return list(dict.fromkeys([*top_hits, *leading_hits]))

    def _rank_hits(self, state: SearchState, hits: Sequence[ScoredPassage]) -> list[ScoredPassage]:
        def compute_priority(hit: ScoredPassage) -> float:
            passage = state.store.passages[hit.passage_index]
            skim = self.skimmer and self.skimmer.skim_passage(state.query.text, state.store, passage)
            return (skim.answerability_logit if skim else 0.0) + RETRIEVAL_WEIGHT * hit.relative_score

        return sorted(hits, key=compute_priority, reverse=True)
