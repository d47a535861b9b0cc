"""Hybrid retrieval: fusion of BM25's ranking with a semantic one."""

from dataclasses import dataclass

import numpy as np

from quoth.models.base import FloatArray, IntArray
from quoth.retrieval.base import Query, ScoredPassage
from quoth.retrieval.bm25 import Bm25Retriever, normalize_scores, select_top_k
from quoth.retrieval.expansion import score_expanded_query
from quoth.retrieval.late_interaction import score_passages
from quoth.retrieval.store import PassageStore

# The candidates for semantic scoring are the top hits of BM25. If even the best is a weak match, the question
# may be a paraphrase, and the top hits of the expanded query are added.
CANDIDATE_COUNT = 40
MAX_WEAK_LEXICAL_SCORE = 0.35  # a passage of average length with each term once scores 0.53
# The rankings are fused by a weighted sum of normalized scores, which recalls more than reciprocal ranks do.
LEXICAL_WEIGHT = 0.7
# An unrelated passage's fused score. Subtracting it gives relative scores the distribution of BM25's.
UNRELATED_SCORE = 0.2


@dataclass(frozen=True)
class HybridRetriever:
    """A `Retriever` that returns its candidates by fused score, and then the other passages by BM25."""

    store: PassageStore
    bm25: Bm25Retriever

    def retrieve(self, query: Query, top_k: int) -> list[ScoredPassage]:
        lexical_scores = self.bm25.score_passages(query.terms) / (self.bm25.sum_idfs(query.terms) or 1)
        candidates = self._select_candidates(query, lexical_scores)
        scores = LEXICAL_WEIGHT * lexical_scores
        scores[candidates] += score_passages(
            query.text, [*map(self.store.get_token_ids, candidates.tolist())]
        )
        indices = select_top_k(scores, query.filter_mask, top_k)

        baseline = min(UNRELATED_SCORE, scores[indices[0]] / 2) if len(indices) else 0
        relative_scores = normalize_scores((scores[indices] - baseline).clip(0))
        # A passage without a semantic score is compared on its lexical one.
        is_lexical = np.isin(indices, candidates, invert=True)
        if max_lexical_score := lexical_scores[candidates].max(initial=0):
            relative_scores[is_lexical] = lexical_scores[indices[is_lexical]] / max_lexical_score
        relative_scores = np.minimum.accumulate(relative_scores)
        return list(map(ScoredPassage, indices.tolist(), relative_scores.tolist(), strict=True))

    def _select_candidates(self, query: Query, lexical_scores: FloatArray) -> IntArray:
        """Return the indices of the passages to score semantically. All pass the entity filter."""
        candidates = select_top_k(lexical_scores, query.filter_mask, CANDIDATE_COUNT)
        has_other_passages = np.count_nonzero(~query.filter_mask) > len(candidates)
        if has_other_passages and lexical_scores[candidates[0]] < MAX_WEAK_LEXICAL_SCORE:
            expanded_scores = score_expanded_query(query.text, self.store)
            candidates = np.union1d(
                candidates, select_top_k(expanded_scores, query.filter_mask, CANDIDATE_COUNT)
            )
        return candidates[~query.filter_mask[candidates]]
