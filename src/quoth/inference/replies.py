"""A search in which a reply takes precedence over the earlier messages that it quotes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.documents import Document
from quoth.inference.predictor import Excerpt, SpanPredictor
from quoth.inference.ranking import ScoredWindow
from quoth.inference.search import Search, SearchOptions, SearchResult
from quoth.models.manifest import Calibration
from quoth.retrieval.chunking import Passage
from quoth.retrieval.index import PassageIndex


@dataclass(frozen=True, slots=True)
class ReplyFirstSearch:
    """If the best span of `base` is quoted, reads the reply alone, and prefers an answer found there.

    A penalty on quoted spans would not do: in a shared window the quoted span suppresses the reply's logits.
    """

    base: Search
    predictor: SpanPredictor
    calibration: Calibration

    def search(self, question: str, index: PassageIndex, options: SearchOptions) -> SearchResult:
        result = self.base.search(question, index, options)
        best = max(result.windows, key=self._compute_score, default=None)
        if best is None or not best.prediction.spans:
            return result
        document, span = index.store.documents[best.document_index], best.prediction.spans[0]
        if not document.is_quoted(span.start, span.end):
            return result
        excerpts = [
            Excerpt(Passage(best.document_index, start, end))
            for start, end in _find_reply_spans(document, span.start)
            if document.text[start:end].strip()
        ]
        # The reply inherits the quoted passage's retrieval features and entity filter result.
        windows = tuple(
            best._replace(prediction=prediction)
            for excerpt in excerpts
            for prediction in self.predictor.predict_spans(question, index.store, excerpt, options.span_count)
        )
        # When the reply was sent corrects nothing, although a model takes it for the answer to "When…?".
        windows = tuple(window for window in windows if not _is_in_date_header(document.text, window))
        reply_score = max(map(self._compute_score, windows), default=-math.inf)
        if not self.calibration.accepts(reply_score) and reply_score < self._compute_score(best):
            return result
        return SearchResult(windows, result.windows + result.extra_windows, result.coverage)

    def _compute_score(self, window: ScoredWindow) -> float:
        return window.compute_best_score(self.calibration)


def _is_in_date_header(text: str, window: ScoredWindow) -> bool:
    spans = window.prediction.spans
    return bool(spans) and text.startswith("Date: ", text.rfind("\n", 0, spans[0].start) + 1)


def _find_reply_spans(document: Document, offset: int) -> Iterator[tuple[int, int]]:
    """Yield the spans of the message at `offset` that are neither quoted nor attached. Some may be empty."""
    files = [(r.start, r.end) for r in document.regions if r.kind == "file" and r.start <= offset < r.end]
    message_start, message_end = max(files, default=(0, len(document.text)))
    start = message_start
    for region in sorted(document.regions):
        is_excluded = region.kind in ("quote", "file") and (region.start, region.end) not in files
        if is_excluded and message_start <= region.start < message_end:
            yield start, region.start
            start = max(start, region.end)
    yield start, message_end
