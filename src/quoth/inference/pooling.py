"""Pooling the spans of a document's windows by value, so that repeats support each other."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from operator import itemgetter

import numpy as np

from quoth.inference.decoding import Span, logsumexp
from quoth.inference.ranking import ScoredWindow
from quoth.inference.search import Search, SearchOptions, SearchResult
from quoth.retrieval.index import PassageIndex
from quoth.values.base import Range
from quoth.values.matching import compute_value_key
from quoth.values.priors import apply_priors
from quoth.values.types import AnswerType

POOLED_SPAN_COUNT = 8  # of each window
MAX_POOLED_SPAN_COUNT = 60


@dataclass(frozen=True, slots=True)
class PooledSearch:
    """Searches one document with `base`, and pools the windows that decide the answer."""

    base: Search
    answer_type: AnswerType

    def search(self, question: str, index: PassageIndex, options: SearchOptions) -> SearchResult:
        # The spans that are pooled must not depend on `top_k`.
        result = self.base.search(
            question, index, replace(options, top_k=1, min_span_count=POOLED_SPAN_COUNT)
        )
        windows = pool_windows(question, self.answer_type, result.windows, index.store.documents[0].text)
        return SearchResult(tuple(windows), result.extra_windows, result.coverage)


def pool_windows(
    question: str, answer_type: AnswerType, windows: Sequence[ScoredWindow], text: str
) -> list[ScoredWindow]:
    """Return one window with a span for each distinct value, at its likeliest location."""
    windows = [window for window in windows if not window.is_filtered] or windows
    margins: dict[Range, float] = {}
    for span in (span for window in windows for span in window.prediction.spans):
        margins[span.start, span.end] = max(span.margin, margins.get((span.start, span.end), -np.inf))
    if not margins:
        return []
    margins = dict(nlargest(MAX_POOLED_SPAN_COUNT, margins.items(), key=itemgetter(1)))
    margins = apply_priors(question, answer_type, text, margins)
    groups: dict[Hashable, list[Range]] = {}
    for start, end in sorted(margins, key=margins.__getitem__, reverse=True):
        groups.setdefault(compute_value_key(answer_type, text[start:end], text), []).append((start, end))
    spans = [
        Span(*group[0], logsumexp(np.array([margins[span] for span in group]))) for group in groups.values()
    ]
    spans.sort(key=lambda span: -span.margin)
    # Free text has probability mass outside its best spans, in other boundaries of the same words.
    logits = [logsumexp(np.array([span.margin for span in spans]))]
    if answer_type == AnswerType.TEXT:
        logits.append(logsumexp(np.array([window.prediction.answerability_logit for window in windows])))
    best = max(windows, key=lambda window: window.prediction.answerability_logit)
    return [best._replace(prediction=replace(best.prediction, spans=spans, answerability_logit=max(logits)))]
