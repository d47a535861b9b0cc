"""The request handlers. Each method blocks, and returns a value to serialize as JSON."""

from dataclasses import asdict
from functools import partial
from threading import Lock
from typing import Any

from fastapi import UploadFile

from quoth.answers import Answer, NoAnswer, serialize_answer
from quoth.collection import Collection
from quoth.documents import FileContent
from quoth.errors import InputError
from quoth.hf_pipeline import QuestionAnsweringPipeline, create_pipeline_from_reader
from quoth.reader import Reader
from quoth.server.contexts import ContextLoader
from quoth.server.passages import add_passages
from quoth.server.schemas import AskRequest, PipelineRequest, QuestionRequest, RankRequest
from quoth.server.served import ServedDocuments
from quoth.server.uploads import UploadStore
from quoth.server.viewer import ViewedDocument

# The pipeline is exhaustive. Each limit is about 400,000 words, but the first is checked before tokenizing.
MAX_PIPELINE_CHARACTERS = 3_000_000
MAX_WINDOW_COUNT = 2000


class QuestionService:
    def __init__(self, reader: Reader, served: ServedDocuments | None, min_confidence: float | None) -> None:
        self.reader = reader
        self.served = served or ServedDocuments(Collection([]), {})
        self.uploads = UploadStore()
        self._contexts = ContextLoader(reader, self.served.collection, self.uploads)
        self._min_confidence = min_confidence
        self._pipeline: QuestionAnsweringPipeline | None = None
        self._pipeline_lock = Lock()

    def warm_up(self) -> None:
        """Index the served documents, which would otherwise delay the first request."""
        if self.served.collection.documents:
            self.reader.ask("What is this about?", self.served.collection)

    def find_document(self, viewer_id: str) -> ViewedDocument | None:
        """`viewer_id` is an upload's id or a served document's. An upload's `Document.id` is no secret."""
        return self.uploads.find_document(viewer_id) or self.served.find_document(viewer_id)

    def store_upload(self, file: UploadFile) -> dict[str, Any]:
        upload = self._contexts.parse_upload(FileContent(file.filename or "upload", file.file.read()))
        return {
            "upload_id": self.uploads.add_upload(upload),
            "document_id": upload.document.id,
            "unread": [*map(asdict, upload.unread)],
        }

    def call_pipeline(self, request: PipelineRequest) -> Any:
        if (character_count := len(request.inputs.context)) > MAX_PIPELINE_CHARACTERS:
            raise InputError(
                f"The context has {character_count:,} characters, "
                f"and the limit is {MAX_PIPELINE_CHARACTERS:,}."
            )
        pipeline = self._get_pipeline()
        options = request.parameters or pipeline.options
        return pipeline.answer(request.inputs.model_dump(), options, MAX_WINDOW_COUNT)

    def rank(self, request: RankRequest) -> list[dict[str, Any]]:
        context = self._contexts.load_context(request)
        answers = self.reader.rank(request.question, context, request.top_k, answer_type=request.answer_type)
        return [_serialize_result(answer, context, request) for answer in answers]

    def ask(self, request: AskRequest) -> dict[str, Any]:
        context = self._contexts.load_context(request)
        serialize = partial(_serialize_result, context=context, request=request)
        min_confidence = self._min_confidence if request.min_confidence is None else request.min_confidence
        examine = partial(self.reader.examine, request.question, context, answer_type=request.answer_type)
        if not request.all_answers:
            findings = examine(top_k=request.top_k, min_confidence=min_confidence)
            candidates = {"candidates": [*map(serialize, findings.candidates)]} if request.top_k > 1 else {}
            return serialize(findings.result) | candidates
        if request.top_k > 1:
            raise InputError("all_answers cannot be combined with a top_k over 1.")
        items = self.reader.ask_all(
            request.question, context, answer_type=request.answer_type, min_confidence=min_confidence
        )
        # An empty list has no closest passages or share_read, so a search that abstains supplies them.
        best = max(items, key=lambda item: item.confidence) if items else examine(min_confidence=1).result
        return serialize(best) | {"items": [*map(serialize, items)]}

    def _get_pipeline(self) -> QuestionAnsweringPipeline:
        """Load the pipeline on first use, since it may need a second graph that most servers never run."""
        with self._pipeline_lock:
            if self._pipeline is None:
                self._pipeline = create_pipeline_from_reader(self.reader, self.reader.config.precision)
            return self._pipeline


def _serialize_result(
    result: Answer | NoAnswer, context: Collection, request: QuestionRequest
) -> dict[str, Any]:
    fields = serialize_answer(result) if isinstance(result, Answer) else {"text": None} | asdict(result)
    return add_passages(fields, result, context) if request.passages else fields
