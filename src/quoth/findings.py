"""`Findings`: the result of a question together with its candidates and their scores."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from quoth.answers import Answer, NoAnswer, build_answer, build_closest_passage, serialize_answer
from quoth.collection import Collection
from quoth.documents import Unread
from quoth.inference.closest_passages import find_closest_passages
from quoth.inference.confidence import Features
from quoth.inference.likelihood import compute_negative_log_likelihood
from quoth.inference.predictor import WindowPrediction
from quoth.inference.ranking import Candidate, Ranking
from quoth.inference.search import SearchResult
from quoth.values.types import AnswerType


@dataclass(frozen=True)
class Findings:
    """`result` is what `Reader.ask` returns, and `candidates` is what `Reader.rank` returns.

    `score` and `features` are those of the first candidate, or -inf and empty if there is none.
    """

    result: Answer | NoAnswer
    candidates: list[Answer]
    score: float
    features: Features
    _exhaustive_predictions: Sequence[WindowPrediction] = field(repr=False, compare=False)

    def compute_nll(self, gold_span: tuple[int, int] | None) -> float | None:
        """Return the negative log-likelihood of the answer at `gold_span`, or of no answer for None.

        The result is None unless the context is one document and the search was exhaustive.
        """
        predictions = self._exhaustive_predictions
        return compute_negative_log_likelihood(predictions, gold_span) if predictions else None

    def to_dict(self, *, with_candidates: bool) -> dict[str, Any]:
        """Return the fields of `result` as JSON values. For a `NoAnswer`, `text` is None."""
        result = self.result
        fields = serialize_answer(result) if isinstance(result, Answer) else {"text": None} | asdict(result)
        return (
            fields | {"candidates": [*map(serialize_answer, self.candidates)]} if with_candidates else fields
        )


def build_findings(
    question: str,
    answer_type: AnswerType | None,
    ranking: Ranking,
    conflicts: Sequence[Candidate],
    search_result: SearchResult,
    collection: Collection,
) -> Findings:
    convert = partial(
        convert_candidate, collection=collection, answer_type=answer_type, unread=collection.unread
    )
    answers = [*map(convert, ranking.candidates)]
    result: Answer | NoAnswer
    if ranking.has_answer:
        result = answers[0] = replace(answers[0], conflicts=(*map(convert, conflicts),))
    else:
        passages = tuple(
            build_closest_passage(collection.documents[passage.document_index], passage.start, passage.end)
            for passage in find_closest_passages(question, collection.index)
        )
        result = NoAnswer(search_result.coverage, collection.unread, passages)
    has_likelihood = search_result.is_exhaustive and len(collection.documents) == 1
    predictions = [window.prediction for window in search_result.windows] if has_likelihood else []
    if not ranking.candidates:
        return Findings(result, answers, -math.inf, {}, predictions)
    return Findings(result, answers, ranking.candidates[0].score, ranking.candidates[0].features, predictions)


def convert_candidate(
    candidate: Candidate, collection: Collection, answer_type: AnswerType | None, unread: tuple[Unread, ...]
) -> Answer:
    document = collection.documents[candidate.document_index]
    return build_answer(document, candidate.start, candidate.end, candidate.confidence, answer_type, unread)
