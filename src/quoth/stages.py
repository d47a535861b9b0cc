"""The stages of a question, selected by its type and its context, and run in order."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from quoth.answers import Answer, AnswerList
from quoth.collection import Collection
from quoth.errors import InputError
from quoth.fields import FieldAnswers, FieldQuestion
from quoth.findings import Findings, build_findings, convert_candidate
from quoth.inference.cascade import CascadeSearch
from quoth.inference.conflicts import CONFLICT_HIT_COUNT, find_conflicts
from quoth.inference.exhaustive import ExhaustiveSearch
from quoth.inference.field_search import FieldSearch
from quoth.inference.items import select_items
from quoth.inference.pooling import PooledSearch
from quoth.inference.predictor import ModelSpanPredictor, SpanPredictor
from quoth.inference.ranking import CalibratedRanker, Candidate
from quoth.inference.replies import ReplyFirstSearch
from quoth.inference.retrieve_and_read import RetrieveAndReadSearch
from quoth.inference.search import Search, SearchOptions, SearchResult
from quoth.inference.search_state import SearchState, is_short_corpus
from quoth.inference.skimmer import Skimmer
from quoth.inference.typed_decoding import TypedDecoder
from quoth.models.manifest import Calibration, CalibrationSet
from quoth.values.base import ValueType
from quoth.values.matching import compute_value_key
from quoth.values.parsing import select_value_type
from quoth.values.text import TEXT
from quoth.values.types import AnswerType, FieldType

MAX_EXHAUSTIVE_CHARACTERS = 200_000  # above this, a model without a fitted cascade uses retrieval
# A type excludes most wrong spans, so a lower margin suffices. Held-out accuracy is level from 1 to 3.
TYPED_THRESHOLD_OFFSET = 2.0
FIELD_CANDIDATE_COUNT = 12
MAX_LISTED_DOCUMENT_COUNT = 500
MIN_RELATIVE_SCORE = 0.5  # of the best hit of a document that `find_all` reads in a long corpus


@dataclass(frozen=True)
class Stages:
    """A model's stages. With `can_skip` false, every search is exhaustive."""

    predictor: ModelSpanPredictor
    skimmer: Skimmer | None
    calibrations: CalibrationSet
    can_skip: bool

    def find_answer(
        self,
        question: str,
        collection: Collection,
        answer_type: AnswerType | None,
        options: SearchOptions,
        min_confidence: float | None,
    ) -> Findings:
        result, calibration = self._search(question, collection, answer_type, options)
        ranker = CalibratedRanker(calibration, min_confidence)
        ranking = ranker.rank(result.windows, result.extra_windows, collection.documents, options.top_k)
        conflicts = []
        if ranking.has_answer and len(collection.documents) > 1:
            predictor = self._select_predictor(question, answer_type)
            state = SearchState(
                question, collection.index, SearchOptions(), predictor, calibration, CONFLICT_HIT_COUNT
            )
            compute_key = partial(_compute_key, collection, answer_type)
            conflicts = find_conflicts(ranking.candidates[0], result, state, calibration, compute_key)
        return build_findings(question, answer_type, ranking, conflicts, result, collection)

    def find_all(
        self, question: str, collection: Collection, answer_type: AnswerType, min_confidence: float | None
    ) -> AnswerList:
        """Return the distinct items of every relevant document, in document order."""
        field = FieldQuestion(question, FieldType(answer_type, is_list=True))
        answers: dict[Hashable, Answer] = {}
        for part in _split_collection(question, collection):
            for answer in self.find_field(field, part, min_confidence).answers:
                key = compute_value_key(answer_type, answer.text, part.documents[0].text)
                answers.setdefault(key, replace(answer, unread=collection.unread))
        answer_list = AnswerList(answers.values())
        answer_list.unread = collection.unread
        return answer_list

    def find_field(
        self, field: FieldQuestion, collection: Collection, min_confidence: float | None
    ) -> FieldAnswers:
        """Return the answer or the list items of a collection of one document."""
        question, (answer_type, is_list) = field.text, field.field_type
        options = SearchOptions(force_answer=min_confidence == 0, thorough=True)
        result, calibration = self._search(question, collection, answer_type, options)
        ranker = CalibratedRanker(calibration, min_confidence)
        ranking = ranker.rank(
            result.windows, result.extra_windows, collection.documents, FIELD_CANDIDATE_COUNT
        )
        selected = ranking.candidates[: ranking.has_answer]
        if is_list and ranking.candidates:
            items = select_items(question, answer_type, result.windows, collection.documents[0], ranker)
            selected = sorted(items, key=lambda item: item.start)
        convert = partial(convert_candidate, collection=collection, answer_type=answer_type, unread=())
        return FieldAnswers([*map(convert, selected)], [*map(convert, ranking.candidates)])

    def _search(
        self, question: str, collection: Collection, answer_type: AnswerType | None, options: SearchOptions
    ) -> tuple[SearchResult, Calibration]:
        predictor = self._select_predictor(question, answer_type)
        search: Search
        if answer_type and len(collection.documents) == 1:
            search, calibration = self._select_field_search(
                select_value_type(question, answer_type), predictor
            )
            search = PooledSearch(ReplyFirstSearch(search, predictor, calibration), answer_type)
        else:
            search, calibration = self._select_search(collection, predictor)
            search = ReplyFirstSearch(search, predictor, calibration)
        return search.search(question, collection.index, options), calibration

    def _select_predictor(self, question: str, answer_type: AnswerType | None) -> SpanPredictor:
        value_type = select_value_type(question, answer_type) if answer_type else TEXT
        return self.predictor if value_type is TEXT else self.predictor.with_decoder(TypedDecoder(value_type))

    def _select_search(self, collection: Collection, predictor: SpanPredictor) -> tuple[Search, Calibration]:
        calibration = self.calibrations.exhaustive
        if self.skimmer and (cascade := self.calibrations.cascade):
            return CascadeSearch(predictor, self.skimmer, cascade), cascade.calibration
        if self.can_skip and collection.store.character_count > MAX_EXHAUSTIVE_CHARACTERS:
            return RetrieveAndReadSearch(predictor, calibration), calibration
        return ExhaustiveSearch(predictor), calibration

    def _select_field_search(
        self, value_type: ValueType, predictor: SpanPredictor
    ) -> tuple[Search, Calibration]:
        calibration = self.calibrations.exhaustive
        if value_type is not TEXT:
            threshold = calibration.null_threshold - TYPED_THRESHOLD_OFFSET
            calibration = calibration.model_copy(update={"null_threshold": threshold})
        if self.can_skip:
            return FieldSearch(predictor, self.skimmer, calibration, value_type), calibration
        return ExhaustiveSearch(predictor), calibration


def _split_collection(question: str, collection: Collection) -> Iterable[Collection]:
    """Return a collection for each document that is relevant to `question`, in order."""
    if len(collection.documents) == 1:
        return [collection]
    index = collection.index
    query = index.build_query(question)
    min_score = 0.0 if is_short_corpus(index) else MIN_RELATIVE_SCORE
    document_indices = {
        int(index.store.document_indices[hit.passage_index])
        for hit in index.retriever.retrieve(query, len(index.store.passages))
        if hit.relative_score >= min_score and not query.filter_mask[hit.passage_index]
    }
    if len(document_indices) > MAX_LISTED_DOCUMENT_COUNT:
        raise InputError(
            f"{len(document_indices):,} documents match the question, and the limit for a list of answers "
            f"is {MAX_LISTED_DOCUMENT_COUNT}. Name what the question is about, or use 'quoth extract'."
        )
    return (Collection(collection.documents[document_index]) for document_index in sorted(document_indices))


def _compute_key(collection: Collection, answer_type: AnswerType | None, candidate: Candidate) -> Hashable:
    text = collection.documents[candidate.document_index].text
    return compute_value_key(answer_type or AnswerType.TEXT, text[candidate.start : candidate.end], text)
