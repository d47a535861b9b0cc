"""Decoding that is constrained to the values of a type."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from quoth.inference.decoding import Span, convert_to_characters, logsumexp
from quoth.models.base import FloatArray, IntArray
from quoth.values.base import Range, ValueType, overlaps

MAX_PROPOSAL_COUNT = 48
MIN_PROPOSAL_MARGIN = -25.0


@dataclass(frozen=True, slots=True)
class TypedDecoder:
    """A `SpanDecoder` in which each of the model's likeliest spans votes for the values that it stands for.

    So "15th day", "day of November" and "November, 2018" add up to one whole date, and a span that has no
    value of the type counts for nothing.
    """

    value_type: ValueType

    def __call__(
        self, scores: FloatArray, text: str, offsets: IntArray, span_count: int
    ) -> tuple[list[Span], float]:
        votes: dict[Range, list[float]] = defaultdict(list)
        for proposal in _list_proposals(scores, text, offsets):
            values = self.value_type.resolve_span(text, proposal.start, proposal.end)
            for start, end in values:
                # A span counts for a value by the fraction of it that is that value.
                fraction = (min(end, proposal.end) - max(start, proposal.start)) / (
                    proposal.end - proposal.start
                )
                votes[start, end].append(proposal.margin + math.log(max(fraction, 1e-3)))
        ranked = sorted(
            (Span(*value, logsumexp(np.array(margins))) for value, margins in votes.items()),
            key=lambda span: -span.margin,
        )
        spans: list[Span] = []
        for span in ranked:
            if len(spans) < span_count and not any(overlaps(span[:2], other[:2]) for other in spans):
                spans.append(span)
        return spans, logsumexp(np.array([span.margin for span in ranked]))


def _list_proposals(scores: FloatArray, text: str, offsets: IntArray) -> list[Span]:
    """Return the likeliest spans in characters, whether or not they overlap."""
    indices = np.flatnonzero(scores > MIN_PROPOSAL_MARGIN)
    indices = indices[np.argsort(-scores.flat[indices], kind="stable")[:MAX_PROPOSAL_COUNT]]
    starts, columns = np.unravel_index(indices, scores.shape)
    spans = map(
        Span, starts.tolist(), (starts + columns + 1).tolist(), scores.flat[indices].tolist(), strict=True
    )
    return [
        span for span in (convert_to_characters(s, text, offsets) for s in spans) if span.start < span.end
    ]
