"""The ranking stage: from the spans of all windows to non-overlapping candidates with confidences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from quoth.documents import Document
from quoth.inference.confidence import (
    Features,
    compute_confidence,
    compute_span_features,
    compute_weighted_sum,
)
from quoth.inference.decoding import Span
from quoth.inference.predictor import WindowPrediction
from quoth.models.manifest import Calibration
from quoth.text.markup import balance_markup
from quoth.text.terms import extract_terms

# Larger than any logit margin, so that a span of a filtered passage ranks last and is below the threshold.
ENTITY_MISMATCH_PENALTY = 40.0
# A lower margin marks a span with a token that the lean graph pruned from its last layer.
MIN_UNPRUNED_MARGIN = -1000.0


class ScoredWindow(NamedTuple):
    """A window's prediction, with the features of its passage."""

    document_index: int
    prediction: WindowPrediction
    features: Features
    is_filtered: bool = False

    def compute_passage_score(self, calibration: Calibration) -> float:
        """Return the term that is added to the logit margin of each of the window's spans."""
        penalty = ENTITY_MISMATCH_PENALTY * self.is_filtered
        return compute_weighted_sum(calibration.score_weights, self.features) - penalty

    def compute_best_score(self, calibration: Calibration) -> float:
        spans = self.prediction.spans
        return spans[0].margin + self.compute_passage_score(calibration) if spans else -math.inf


@dataclass(frozen=True, slots=True)
class Candidate:
    """A ranked span, in characters of the document at `document_index`."""

    document_index: int
    start: int
    end: int
    score: float
    confidence: float
    features: Features

    def overlaps(self, document_index: int, span: Span) -> bool:
        return document_index == self.document_index and span.start < self.end and self.start < span.end


class Ranking(NamedTuple):
    candidates: list[Candidate]  # best first
    has_answer: bool  # whether the first candidate is the answer; if not, the reader abstains


class Ranker(Protocol):
    def rank(
        self,
        windows: Sequence[ScoredWindow],
        extra_windows: Sequence[ScoredWindow],
        documents: Sequence[Document],
        top_k: int,
    ) -> Ranking:
        """Return up to `top_k` candidates. The answer depends on neither `top_k` nor `extra_windows`."""


@dataclass(frozen=True, slots=True)
class CalibratedRanker:
    """A `Ranker` that abstains below `min_confidence`, or by default below the calibration's threshold."""

    calibration: Calibration
    min_confidence: float | None = None

    def rank(
        self,
        windows: Sequence[ScoredWindow],
        extra_windows: Sequence[ScoredWindow],
        documents: Sequence[Document],
        top_k: int,
    ) -> Ranking:
        candidates = rank_candidates(windows, documents, self.calibration, 1)
        has_answer = any(map(self._accepts, candidates))
        if top_k > 1:
            all_windows = [*windows, *extra_windows]
            candidates = rank_candidates(all_windows, documents, self.calibration, top_k, candidates)
        return Ranking(candidates, has_answer)

    def _accepts(self, candidate: Candidate) -> bool:
        if self.min_confidence is None:
            return self.calibration.accepts(candidate.score)
        return candidate.confidence >= self.min_confidence


def rank_candidates(
    windows: Sequence[ScoredWindow],
    documents: Sequence[Document],
    calibration: Calibration,
    top_k: int,
    fixed_candidates: Sequence[Candidate] = (),
) -> list[Candidate]:
    """Extend `fixed_candidates` to at most `top_k` with the best spans that overlap no earlier candidate.

    Confidence never increases along the result.
    """
    windows = [window for window in windows if window.prediction.spans]
    texts = [documents[window.document_index].text for window in windows]
    passage_scores = [window.compute_passage_score(calibration) for window in windows]
    window_scores = np.array([window.prediction.answerability_logit for window in windows]) + passage_scores
    best_answers = [
        _normalize_answer(text, window.prediction.spans[0])
        for text, window in zip(texts, windows, strict=True)
    ]
    scored_spans = [
        (span.margin + passage_scores[index], index, span)
        for index, window in enumerate(windows)
        for span in window.prediction.spans
    ]
    candidates = list(fixed_candidates)
    for score, index, decoded_span in sorted(scored_spans, key=lambda entry: -entry[0]):
        if len(candidates) >= top_k:
            break
        window, text = windows[index], texts[index]
        span = Span(*balance_markup(text, decoded_span.start, decoded_span.end), decoded_span.margin)
        if any(candidate.overlaps(window.document_index, span) for candidate in candidates):
            continue
        if candidates and not _is_informative(text, span):
            continue
        # Another window whose best span has the same words agrees with this span, and does not compete.
        answer = _normalize_answer(text, decoded_span)
        competes = [other == index or best_answer != answer for other, best_answer in enumerate(best_answers)]
        features = {**window.features, **compute_span_features(span.margin, score, window_scores[competes])}
        max_confidence = candidates[-1].confidence if candidates else 1.0
        confidence = min(compute_confidence(calibration, features), max_confidence)
        candidates.append(Candidate(window.document_index, span.start, span.end, score, confidence, features))
    return candidates


def _is_informative(text: str, span: Span) -> bool:
    """Whether a span has a real logit margin, and a word that is not a stop word."""
    return span.margin >= MIN_UNPRUNED_MARGIN and bool(extract_terms(text[span.start : span.end]))


def _normalize_answer(text: str, span: Span) -> list[str]:
    return text[span.start : span.end].lower().split()
