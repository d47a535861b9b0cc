"""The results of a question."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from quoth.documents import Document, Unread
from quoth.text.sentences import find_enclosing_sentence
from quoth.values.parsing import parse_value
from quoth.values.types import AnswerType, ParsedValue, Value, format_value


@dataclass(frozen=True)
class Answer:
    """A span of the document with the id `document_id`: `document.text[start:end] == text`.

    `confidence` is the estimated probability of an exact match. `sentence` contains the span, and begins at
    the offset `sentence_start` of the document. `unread` lists the files that could not be read.

    `section` is the headings above the span, or its sheet, slide or attachment. `is_ocr` marks text that was
    recognized from an image. Unless `has_source_lines`, `line` counts lines that the file does not show.

    `value` and `currency` are parsed from `text` if the question has a type. If `text` is ambiguous, `value`
    is None and `value_error` is the reason. `conflicts` has the different answers of other documents.
    """

    text: str
    start: int
    end: int
    confidence: float
    source: str | None
    page: int | None
    line: int
    sentence: str
    sentence_start: int
    unread: tuple[Unread, ...] = ()
    document_id: str | None = None
    section: str | None = None
    is_ocr: bool = False
    has_source_lines: bool = True
    value: Value | None = None
    currency: str | None = None
    value_error: str | None = None
    conflicts: tuple[Answer, ...] = ()

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ClosestPassage:
    """A passage that is about the question. Its fields are those of an `Answer`."""

    text: str
    start: int
    end: int
    source: str | None
    page: int | None
    line: int
    document_id: str
    section: str | None
    is_ocr: bool
    has_source_lines: bool


@dataclass(frozen=True)
class NoAnswer:
    """The result when the reader abstains. It is falsy.

    `share_read` is the fraction of the context's characters that the skimmer or the reader processed.
    `unread` lists the files that could not be read, and `passages` up to three that are closest.
    """

    share_read: float
    unread: tuple[Unread, ...] = ()
    passages: tuple[ClosestPassage, ...] = field(default=(), compare=False)

    def __bool__(self) -> Literal[False]:
        return False


class AnswerList(list[Answer]):
    """Every answer to a question. `unread` lists the files that could not be read, also if it is empty."""

    unread: tuple[Unread, ...] = ()


def build_answer(
    document: Document,
    start: int,
    end: int,
    confidence: float,
    answer_type: AnswerType | None = None,
    unread: tuple[Unread, ...] = (),
) -> Answer:
    text = document.text[start:end]
    sentence_start, sentence_end = find_enclosing_sentence(document.text, start, end)
    parsed = parse_value(answer_type, text, document.text) if answer_type else ParsedValue()
    return Answer(
        **_locate_span(document, start, end),
        confidence=confidence,
        sentence=document.text[sentence_start:sentence_end],
        sentence_start=sentence_start,
        unread=unread,
        value=parsed.value,
        currency=parsed.currency,
        value_error=parsed.error,
    )


def build_closest_passage(document: Document, start: int, end: int) -> ClosestPassage:
    return ClosestPassage(**_locate_span(document, start, end))


def serialize_answer(answer: Answer) -> dict[str, Any]:
    """Return the fields of `answer` as JSON values."""
    return asdict(answer) | {
        "value": None if answer.value is None else format_value(answer.value),
        "conflicts": [*map(serialize_answer, answer.conflicts)],
    }


def _locate_span(document: Document, start: int, end: int) -> dict[str, Any]:
    return {
        "text": document.text[start:end],
        "start": start,
        "end": end,
        "source": document.source,
        "page": document.get_page_number(start),
        "line": document.get_line_number(start),
        "document_id": document.id,
        "section": document.get_section(start),
        "is_ocr": document.is_ocr(start, end),
        "has_source_lines": document.has_source_lines,
    }
