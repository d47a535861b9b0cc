"""The span prediction stage: the best answer spans in each window of a passage."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from quoth.inference.alignment import map_tokens_to_sentences
from quoth.inference.decoding import Span, SpanDecoder, compute_span_scores, decode_words
from quoth.inference.logits import compute_relative_logits
from quoth.inference.token_cache import TokenCache
from quoth.inference.windows import Window
from quoth.models.base import FloatArray, IntArray, Model, TokenizedText
from quoth.retrieval.base import BoolArray
from quoth.retrieval.chunking import Passage
from quoth.retrieval.store import PassageStore
from quoth.text.sentences import SPAN_BOUNDARY

# SQuAD has no shorter context, and its models abstain even on "The tenant is Tomas Brandt."
MIN_CONTEXT_TOKENS = 20
SHORT_CONTEXT_PREFIX = "The text reads as follows."


class Excerpt(NamedTuple):
    """The input of a `SpanPredictor`: a passage, or the sentences of it that `keep_mask` selects."""

    passage: Passage
    prefix: str = ""  # read before each window, and never part of an answer
    keep_mask: BoolArray | None = None
    pad_short_context: bool = False  # whether `SHORT_CONTEXT_PREFIX` may replace an empty `prefix`


@dataclass(frozen=True, slots=True)
class WindowPrediction:
    """The spans that start in the `max_context_range` of one window."""

    spans: list[Span]  # in characters, best first
    answerability_logit: float  # the log-sum-exp of the logit margins of all valid spans
    offsets: IntArray  # (tokens, 2)
    relative_logits: FloatArray  # (2, tokens): start and end logits minus the null logits


class SpanPredictor(Protocol):
    def validate_question(self, question: str) -> None:
        """Raise `InputError` if `question` is not a str, is blank or is too long."""

    def predict_spans(
        self, question: str, store: PassageStore, excerpt: Excerpt, span_count: int
    ) -> list[WindowPrediction]:
        """Return up to `span_count` spans for each window of `excerpt`. No span crosses omitted text."""


class ModelSpanPredictor:
    """A `SpanPredictor` that decodes a model's start and end logits."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._token_cache = TokenCache(model)
        self._decoder: SpanDecoder = decode_words

    def with_decoder(self, decoder: SpanDecoder) -> Self:
        """Return a predictor that decodes spans otherwise. It shares this one's caches."""
        predictor = copy(self)
        predictor._decoder = decoder
        return predictor

    def validate_question(self, question: str) -> None:
        self._token_cache.get_question_tokens(question)

    def predict_spans(
        self, question: str, store: PassageStore, excerpt: Excerpt, span_count: int
    ) -> list[WindowPrediction]:
        passage, prefix = excerpt.passage, excerpt.prefix
        question_tokens = self._token_cache.get_question_tokens(question)
        tokens, gaps = self._token_cache.get_passage_tokens(store, passage), None
        if excerpt.keep_mask is not None:
            tokens, gaps = select_tokens(tokens, store.get_sentence_starts(passage), excerpt.keep_mask)
        if excerpt.pad_short_context and not prefix and len(tokens) < MIN_CONTEXT_TOKENS:
            prefix = SHORT_CONTEXT_PREFIX
        text, max_length = store.get_document_text(passage), self._model.limits.max_answer_length
        max_span_lengths = compute_max_span_lengths(text, tokens, gaps)
        return [
            decode_window(
                logits, window, text, tokens, max_span_lengths, max_length, span_count, self._decoder
            )
            for window, logits in compute_relative_logits(self._model, question_tokens, tokens, prefix)
        ]


def select_tokens(
    tokens: TokenizedText, sentence_starts: IntArray, keep_mask: BoolArray
) -> tuple[TokenizedText, IntArray]:
    """Return the tokens of the sentences in `keep_mask`, and the indices of those that follow a gap."""
    indices = np.flatnonzero(keep_mask[map_tokens_to_sentences(tokens, sentence_starts)])
    return tokens[indices], np.flatnonzero(np.diff(indices) > 1) + 1


def compute_max_span_lengths(text: str, tokens: TokenizedText, gaps: IntArray | None = None) -> IntArray:
    """Return the maximum span length in tokens from each start token.

    No span crosses a `SPAN_BOUNDARY`, or one of `gaps`: the indices of the tokens that follow omitted text.
    """
    if not len(tokens):
        return np.zeros(0, int)
    token_ends = tokens.offsets[:, 1]
    matches = SPAN_BOUNDARY.finditer(text, tokens.offsets[0, 0], token_ends[-1])
    boundaries = np.append(token_ends.searchsorted([match.end() for match in matches], "right"), len(tokens))
    if gaps is not None:
        boundaries = np.sort(np.concatenate([boundaries, gaps]))
    starts = np.arange(len(tokens))
    return np.asarray(boundaries[boundaries.searchsorted(starts, "right")] - starts)


def decode_window(
    relative_logits: FloatArray,
    window: Window,
    text: str,
    tokens: TokenizedText,
    max_span_lengths: IntArray,
    max_length: int,
    span_count: int,
    decoder: SpanDecoder = decode_words,
) -> WindowPrediction:
    """Decode the logits of `window` into up to `span_count` whole-word spans of `text`.

    `tokens` and `max_span_lengths` cover the whole sequence, and `relative_logits` only the window.
    """
    # A span starts in the max-context range, and may end anywhere up to the end of the window.
    span_range = slice(window.max_context_range.start, window.token_range.stop)
    start_count = window.max_context_range.stop - span_range.start
    logits = relative_logits[:, span_range.start - window.token_range.start :]
    offsets = tokens.offsets[span_range]
    is_nonempty = offsets[:, 0] < offsets[:, 1]
    scores = compute_span_scores(logits, max_length, max_span_lengths[span_range] * is_nonempty)[:start_count]
    spans, answerability_logit = decoder(scores, text, offsets, span_count)
    return WindowPrediction(spans, answerability_logit, offsets[:start_count], logits[:, :start_count])
