"""The values that an executor takes and returns."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

from quoth.documents import Document, FileContent, LoadOptions, Unread
from quoth.documents.serialization import serialize_document
from quoth.extract.cells import CellResult, ExtractedAnswer
from quoth.fields import FieldAnswers, FieldQuestion


class ParsedFile(NamedTuple):
    """The result of `serialize_document`, and the reason that a part of the file was not read."""

    data: bytes
    error: str


@dataclass(frozen=True)
class FileTask:
    """A file and the job's questions.

    For the content `content_key`, the journal already has `answered_questions`, and perhaps `parsed_file`.
    """

    path: Path
    questions: tuple[FieldQuestion, ...]
    load_options: LoadOptions
    parse_timeout_seconds: float
    content_key: str
    answered_questions: frozenset[FieldQuestion] = frozenset()
    parsed_file: ParsedFile | None = None

    def select_questions(self, content_key: str) -> list[FieldQuestion]:
        """The questions to ask of this content: all of them if the file has changed."""
        answered = self.answered_questions if content_key == self.content_key else frozenset()
        return [question for question in self.questions if question not in answered]


class FileState(NamedTuple):
    """`error` is why the file, or a part of it, could not be read. `is_image` marks an image with no text."""

    error: str = ""
    is_readable: bool = True
    is_image: bool = False


@dataclass(frozen=True)
class FileResult:
    """`content_key` identifies the bytes that were read. `parsed_file` is set if the task parsed them."""

    content_key: str
    state: FileState
    parsed_file: ParsedFile | None = None
    cells: dict[FieldQuestion, CellResult] = field(default_factory=dict)


def build_parsed_file(document: Document, unread: Iterable[Unread]) -> ParsedFile:
    return ParsedFile(serialize_document(document), "; ".join(part.cause for part in unread))


def compute_content_key(content: FileContent) -> str:
    """Hash the bytes and the suffix, which selects the parser."""
    digest = hashlib.sha256(os.fsencode(PurePath(content.source).suffix.lower()) + b"\0")
    digest.update(content.data)
    return digest.hexdigest()[:32]


def compute_unopened_key(path: Path) -> str:
    """The content key of a file that cannot be opened."""
    return "!" + hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:31]


def build_cell_result(field_answers: FieldAnswers) -> CellResult:
    return CellResult(
        tuple(map(ExtractedAnswer.from_answer, field_answers.answers)),
        tuple(map(ExtractedAnswer.from_answer, field_answers.candidates)),
    )
