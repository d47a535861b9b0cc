"""The request and response schemas. Their descriptions appear in the OpenAPI docs."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import UploadFile
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from quoth.answers import Answer, NoAnswer
from quoth.documents import Unread
from quoth.hf_pipeline import PipelineOptions
from quoth.values.types import AnswerType, parse_answer_type

MAX_TOP_K = 100
MAX_UPLOAD_COUNT = 1000

Question = Annotated[str, Field(max_length=10_000, examples=["When is the rent due?"])]
TopK = Annotated[int, Field(ge=1, le=MAX_TOP_K)]


class QuestionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: Question
    context: str | None = Field(
        None,
        description="Always text, never a path or a URL. The default is the served documents.",
        examples=["The rent is due on the first working day of each month."],
    )
    answer_type: Annotated[AnswerType, BeforeValidator(parse_answer_type)] | None = Field(
        None, description="Only a span of this type is an answer, and it has a `value`.", examples=[None]
    )
    upload_ids: list[str] = Field(
        [], max_length=MAX_UPLOAD_COUNT, description="Files to search, from /api/uploads.", examples=[[]]
    )
    include_served: bool = Field(False, description="Search the served documents as well as the request's.")
    passages: bool = Field(False, description="Add `passage`, `passage_start` and `location` to each answer.")


class RankRequest(QuestionRequest):
    top_k: TopK = 5


class AskRequest(QuestionRequest):
    top_k: TopK = Field(1, description="If it is over 1, the result also has `candidates`.")
    min_confidence: float | None = Field(None, ge=0, le=1, description="0 always answers.", examples=[None])
    all_answers: bool = Field(False, description="Add `items`: every distinct answer, in document order.")


class AskFilesRequest(AskRequest):
    files: list[UploadFile]


class PipelineInputs(BaseModel):
    question: Question
    context: str


class PipelineParameters(PipelineOptions):
    top_k: TopK = 1


class PipelineRequest(BaseModel):
    inputs: PipelineInputs
    parameters: PipelineParameters | None = None


@dataclass(frozen=True)
class CandidateResponse(Answer):
    """`start` and `end` count code points of the document's text, and `end` is exclusive.

    `passage`, `passage_start` and `location` are present only if the request sets `passages`.
    """

    passage: str = ""
    passage_start: int = 0
    location: str = ""


@dataclass(frozen=True)
class AnswerResponse(CandidateResponse):
    """The best answer. `candidates` needs a `top_k` over 1, and `items` needs `all_answers`."""

    candidates: tuple[CandidateResponse, ...] = ()
    items: tuple[CandidateResponse, ...] = ()


@dataclass(frozen=True)
class NoAnswerResponse(NoAnswer):
    """The model abstained. `candidates` needs a `top_k` over 1, and `items` needs `all_answers`."""

    text: None = None
    candidates: tuple[CandidateResponse, ...] = ()
    items: tuple[CandidateResponse, ...] = ()


class UploadResponse(BaseModel):
    upload_id: str = Field(description="A secret: whoever has it can read the file.")
    document_id: str = Field(description="The `document_id` of this file's answers.")
    unread: list[Unread]


class ErrorResponse(BaseModel):
    error: str
