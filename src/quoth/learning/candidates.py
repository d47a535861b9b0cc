"""The candidates for a field in one document, with their features."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from functools import cache
from heapq import nlargest

from quoth.documents import Document
from quoth.fields import FieldAnswers, FieldQuestion
from quoth.learning.features import SparseFeatures, extract_features
from quoth.learning.patterns import find_pattern
from quoth.values.base import Range, overlaps
from quoth.values.matching import compute_value_key
from quoth.values.parsing import select_value_type

READER_FEATURE = "reader"
NULL_FEATURE = "not stated"
MAX_VALUE_COUNT = 1500  # of a long document, this many values at each end are candidates
# Scores on the scale of the log-odds of the reader's confidence.
UNRANKED_SCORE = -5.0
REPEAT_PENALTY = 1.0
OTHER_BOUNDARY_PENALTY = 2.0
DECISION_MARGIN = 1.5


class CandidateSet:
    """The reader's candidates, and every value of the field's type. Results are cached across folds."""

    def __init__(self, question: FieldQuestion, document: Document, reader_answers: FieldAnswers) -> None:
        self.document = document
        self._answer_type, self._is_list = question.field_type
        self.get_key, self.get_features = cache(self._compute_key), cache(self._extract_features)
        self._find_pattern = cache(lambda pattern: find_pattern(pattern, document.text))
        self.reader_spans = [(answer.start, answer.end) for answer in reader_answers.answers]
        self._reader_scores = {
            (answer.start, answer.end): _compute_log_odds(answer.confidence)
            for answer in (*reader_answers.candidates, *reader_answers.answers)
        }
        self._scores_by_key = {self.get_key(span): score for span, score in self._reader_scores.items()}
        value_type = select_value_type(question.text, self._answer_type)
        values = value_type.find_values(document.text, 0, len(document.text))
        self._values = list(dict.fromkeys([*values[:MAX_VALUE_COUNT], *values[-MAX_VALUE_COUNT:]]))
        self._key_counts = Counter(map(self.get_key, self._values))
        amounts = (key for key in self._key_counts if isinstance(key, Decimal))
        self._amount_ranks: dict[Hashable, int] = {key: rank for rank, key in enumerate(nlargest(3, amounts))}

    def list_spans(self, patterns: Iterable[str]) -> list[Range]:
        matches = (span for pattern in sorted(patterns) for span in self._find_pattern(pattern))
        return list(dict.fromkeys([*self._reader_scores, *self._values, *matches]))

    def get_null_features(self) -> SparseFeatures:
        """The features of "not stated". By the reader's score alone, it wins where the reader abstained."""
        if self._is_list:
            return {READER_FEATURE: 0.0, NULL_FEATURE: 1.0}
        best_score = max(self._reader_scores.values(), default=UNRANKED_SCORE)
        margin = -DECISION_MARGIN if self.reader_spans else DECISION_MARGIN
        return {READER_FEATURE: best_score + margin, NULL_FEATURE: 1.0}

    def _compute_key(self, span: Range) -> Hashable:
        return compute_value_key(self._answer_type, self.document.text[slice(*span)], self.document.text)

    def _extract_features(self, span: Range) -> SparseFeatures:
        key = self.get_key(span)
        return extract_features(self.document, span) | {
            READER_FEATURE: self._compute_reader_score(span),
            f"repeats={self._key_counts[key].bit_length()}": 1.0,
            f"amount rank={self._amount_ranks.get(key)}": 1.0,
            f"is first={self._values[:1] == [span]}": 1.0,
            f"is last={self._values[-1:] == [span]}": 1.0,
        }

    def _compute_reader_score(self, span: Range) -> float:
        if self._is_list and span in self._reader_scores:
            score = self._reader_scores[span]
            return max(score, DECISION_MARGIN) if span in self.reader_spans else min(score, -DECISION_MARGIN)
        if span in self._reader_scores:
            return self._reader_scores[span]
        scores = [
            s - OTHER_BOUNDARY_PENALTY for other, s in self._reader_scores.items() if overlaps(span, other)
        ]
        repeat_score = self._scores_by_key.get(self.get_key(span), UNRANKED_SCORE) - REPEAT_PENALTY
        score = max(UNRANKED_SCORE, repeat_score, *scores)
        return min(score, -DECISION_MARGIN) if self._is_list else score


def _compute_log_odds(confidence: float) -> float:
    confidence = min(max(confidence, 1e-3), 1 - 1e-3)
    return max(math.log(confidence / (1 - confidence)), UNRANKED_SCORE + 0.5)
