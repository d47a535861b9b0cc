"""`Reader`, which loads a model and runs the stages of a question."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Literal, Self

from quoth.answers import Answer, AnswerList, NoAnswer
from quoth.collection import Collection, CollectionCache, CollectionFilter, Context
from quoth.config import Precision, ReaderConfig, parse_precision, validate_count
from quoth.errors import InputError
from quoth.fields import FieldAnswers, FieldQuestion
from quoth.findings import Findings
from quoth.inference.language_check import LanguageCheck
from quoth.inference.predictor import ModelSpanPredictor
from quoth.inference.search import SearchOptions
from quoth.inference.skimmer import ModelSkimmer
from quoth.models.cache import load_model_directory
from quoth.models.directory import ModelDirectory
from quoth.models.manifest import CalibrationSet
from quoth.models.registry import DEFAULT_MODEL, ModelName
from quoth.models.runtime import get_cpu_count, track_active_request
from quoth.stages import Stages
from quoth.values.types import AnswerType, parse_answer_type

MAX_TOP_K = 1000
PENDING_QUESTIONS_PER_THREAD = 16


class Reader:
    """Answers questions with spans of a context. It is thread-safe.

    `model` is a bundled model's name, a model directory or a Hub id. `skim=False` selects exhaustive search
    and the unpruned graph, and `precision="fp32"` the checkpoint's own arithmetic.
    """

    def __init__(
        self,
        model: ModelName | ModelDirectory | None = None,
        *,
        skim: bool = True,
        precision: Precision | Literal["int8", "fp32"] = "int8",
        threads: int | None = None,
    ) -> None:
        name = model.path if isinstance(model, ModelDirectory) else DEFAULT_MODEL if model is None else model
        self.config = config = ReaderConfig(name, skim, parse_precision(precision), threads)
        self.name = str(name)
        self.threads = threads or get_cpu_count()
        if not isinstance(model, ModelDirectory):
            model = load_model_directory(name, config.precision, pruned=skim)
        self._directory = model
        self.model = model.load(config.precision, self.threads, pruned=skim)
        skimmer_model = model.load_skimmer() if skim else None
        skimmer = ModelSkimmer(skimmer_model) if skimmer_model else None
        self._stages = Stages(ModelSpanPredictor(self.model), skimmer, model.calibrations, can_skip=skim)
        self._collection_cache = CollectionCache()
        self._language_filter = CollectionFilter(LanguageCheck(self.model.preprocessor).check_document)

    @classmethod
    def from_config(cls, config: ReaderConfig) -> Self:
        """Create a reader from the `config` of another, such as in a worker process."""
        return cls(config.model, skim=config.skim, precision=config.precision, threads=config.threads)

    @property
    def fingerprint(self) -> str:
        """A hash of the manifest and of the options that affect answers."""
        identity = f"{self._directory.manifest.model_dump_json()} {self.config.skim} {self.config.precision}"
        return hashlib.sha256(identity.encode()).hexdigest()

    def with_calibrations(self, calibrations: CalibrationSet) -> Self:
        """Return a reader with other thresholds and weights. It shares this one's graphs and caches."""
        reader = copy(self)
        reader._directory = replace_calibrations(self._directory, calibrations)
        reader._stages = replace(self._stages, calibrations=reader._directory.calibrations)
        return reader

    def ask(
        self,
        question: str,
        context: Context,
        *,
        answer_type: AnswerType | str | None = None,
        min_confidence: float | None = None,
    ) -> Answer | NoAnswer:
        """Return the answer, or a falsy `NoAnswer`. `min_confidence=0` answers if there is any candidate.

        With `answer_type`, only a span of that type is an answer, and it has a parsed `value`.
        """
        return self.examine(question, context, answer_type=answer_type, min_confidence=min_confidence).result

    def ask_all(
        self,
        question: str,
        context: Context,
        *,
        answer_type: AnswerType | str | None = None,
        min_confidence: float | None = None,
    ) -> AnswerList:
        """Return every distinct answer in document order: a list's items, or each document's answer."""
        _validate_confidence(min_confidence)
        parsed_type = AnswerType.TEXT if answer_type is None else parse_answer_type(answer_type)
        with track_active_request():
            collection = self.load_collection(context)
            self.validate_question(question)
            return self._stages.find_all(question, collection, parsed_type, min_confidence)

    def rank(
        self, question: str, context: Context, top_k: int = 5, *, answer_type: AnswerType | str | None = None
    ) -> list[Answer]:
        """Return up to `top_k` non-overlapping answers, best first, even where `ask` would abstain."""
        return self.examine(
            question, context, answer_type=answer_type, top_k=top_k, min_confidence=0
        ).candidates

    def ask_many(
        self, pairs: Iterable[tuple[str, Context]], *, min_confidence: float | None = None
    ) -> list[Answer | NoAnswer]:
        """Return the result of `ask` for each question and context, in order, using all threads."""
        return [findings.result for findings in self.examine_many(pairs, min_confidence=min_confidence)]

    def validate_question(self, question: str) -> None:
        """Raise `InputError` if `question` is not a str, is blank or is too long."""
        self._stages.predictor.validate_question(question)

    def load_collection(self, context: Context, *, check_language: bool = True) -> Collection:
        """Return `context` as this reader searches it.

        With `check_language`, a document in a language that the model cannot read is unread. If the context
        is that one file, `DocumentError` is raised.
        """
        collection = self._collection_cache.get_collection(context)
        return self._language_filter.filter_collection(collection) if check_language else collection

    def examine(
        self,
        question: str,
        context: Context,
        *,
        answer_type: AnswerType | str | None = None,
        top_k: int = 1,
        min_confidence: float | None = None,
        thorough: bool = False,
        check_language: bool = True,
    ) -> Findings:
        """Run `ask` and `rank` in one search. With `thorough`, it skims every passage before it abstains."""
        validate_count("top_k", top_k, MAX_TOP_K)
        _validate_confidence(min_confidence)
        parsed_type = None if answer_type is None else parse_answer_type(answer_type)
        options = SearchOptions(top_k, force_answer=min_confidence == 0, thorough=thorough)
        with track_active_request():
            collection = self.load_collection(context, check_language=check_language)
            self.validate_question(question)
            return self._stages.find_answer(question, collection, parsed_type, options, min_confidence)

    def examine_many(
        self,
        pairs: Iterable[tuple[str, Context]],
        *,
        top_k: int = 1,
        min_confidence: float | None = None,
        thorough: bool = False,
        check_language: bool = True,
    ) -> Iterator[Findings]:
        """Yield `examine`'s result for each pair, in order, using all threads. `pairs` is read lazily."""
        examine = partial(
            self.examine,
            top_k=top_k,
            min_confidence=min_confidence,
            thorough=thorough,
            check_language=check_language,
        )
        return self._map_pairs(examine, pairs, check_language=check_language)

    def examine_fields(
        self, pairs: Iterable[tuple[FieldQuestion, Context]], *, min_confidence: float | None = None
    ) -> Iterator[FieldAnswers]:
        """Yield each field's answers and candidates, as `examine_many` does. A context is one document."""
        _validate_confidence(min_confidence)

        def examine_field(question: FieldQuestion, collection: Collection) -> FieldAnswers:
            with track_active_request():
                return self._stages.find_field(question, collection, min_confidence)

        return self._map_pairs(examine_field, pairs, check_language=True)

    def _map_pairs[Question, Result](
        self,
        function: Callable[[Question, Collection], Result],
        pairs: Iterable[tuple[Question, Context]],
        *,
        check_language: bool,
    ) -> Iterator[Result]:
        # Contexts are loaded in the calling thread, so that no two workers load the same one.
        loaded_pairs = (
            (question, self.load_collection(context, check_language=check_language))
            for question, context in pairs
        )
        pool = ThreadPoolExecutor(self.threads)
        try:
            buffer_size = PENDING_QUESTIONS_PER_THREAD * self.threads
            yield from pool.map(lambda pair: function(*pair), loaded_pairs, buffersize=buffer_size)
        finally:
            pool.shutdown(cancel_futures=True)


def _validate_confidence(min_confidence: float | None) -> None:
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence is between 0 and 1, not {min_confidence}.")


def replace_calibrations(directory: ModelDirectory, calibrations: CalibrationSet) -> ModelDirectory:
    """Return `directory` with `calibrations` in its manifest. No file is changed."""
    manifest = directory.manifest.model_copy(update={"calibrations": calibrations})
    return ModelDirectory(directory.path, manifest)
