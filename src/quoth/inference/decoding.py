"""From start and end logits to spans."""

from typing import NamedTuple, Protocol

import numpy as np

from quoth.models.base import FloatArray, IntArray
from quoth.text.words import align_to_word_boundaries, extend_to_identifiers, strip_trailing_punctuation


class Span(NamedTuple):
    """`end` is exclusive. `margin` is the logit margin: the span's start and end logits minus the null's."""

    start: int
    end: int
    margin: float


class SpanDecoder(Protocol):
    def __call__(
        self, scores: FloatArray, text: str, offsets: IntArray, span_count: int
    ) -> tuple[list[Span], float]:
        """Return up to `span_count` character spans, best first, and the log-sum-exp of all valid spans.

        `scores` is the result of `compute_span_scores` for the tokens at `offsets`, and may be overwritten.
        """


def decode_words(
    scores: FloatArray, text: str, offsets: IntArray, span_count: int
) -> tuple[list[Span], float]:
    """A `SpanDecoder` for spans of any whole words."""
    answerability_logit = logsumexp(scores)
    spans = [convert_to_characters(span, text, offsets) for span in select_top_spans(scores, span_count)]
    spans = [Span(*extend_to_identifiers(text, s.start, s.end), s.margin) for s in spans if s.start < s.end]
    return spans, answerability_logit


def convert_to_characters(span: Span, text: str, offsets: IntArray) -> Span:
    """Return the whole words of a token span, without final punctuation. The result may be empty."""
    start, end = align_to_word_boundaries(text, int(offsets[span.start, 0]), int(offsets[span.end - 1, 1]))
    return Span(*strip_trailing_punctuation(text, start, end), span.margin)


def compute_span_scores(
    logits: FloatArray, max_length: int, max_span_lengths: IntArray | None = None
) -> FloatArray:
    """Return each span's start logit plus its end logit at `[start, length - 1]`, or -inf if it is invalid.

    `logits` is (2, tokens). `max_span_lengths`, (tokens,), further limits the length from each start.
    """
    token_count = logits.shape[1]
    max_length = min(max_length, token_count)
    padded = np.concatenate([logits[1], np.full(max_length, -np.inf, logits.dtype)])
    # A sliding window view, without the per-call overhead of `sliding_window_view`.
    end_logits = np.ndarray((token_count, max_length), padded.dtype, padded, strides=padded.strides * 2)
    scores: FloatArray = logits[0, :, None] + end_logits
    if max_span_lengths is not None:
        scores[np.arange(max_length) >= max_span_lengths[:, None]] = -np.inf
    return scores


def select_top_spans(scores: FloatArray, span_count: int) -> list[Span]:
    """Return up to `span_count` spans, best first, by greedy non-maximum suppression. Overwrites `scores`."""
    spans: list[Span] = []
    max_length = scores.shape[1]
    while scores.size:
        start, column = divmod(int(scores.argmax()), max_length)
        if scores[start, column] == -np.inf:
            break
        end = start + column + 1
        spans.append(Span(start, end, float(scores[start, column])))
        if len(spans) == span_count:
            break
        rows = np.arange(max(start - max_length, 0), min(end, len(scores)))
        scores[rows] = np.where(rows[:, None] + np.arange(max_length) >= start, -np.inf, scores[rows])
    return spans


def logsumexp(values: FloatArray) -> float:
    """Return `log(sum(exp(values)))` without overflow. It is -inf for an empty array."""
    maximum = values.max(initial=-np.inf)
    return float(maximum + np.log(np.exp(values - maximum).sum())) if maximum > -np.inf else -np.inf
