"""The rows and cells of a table, and a user's corrections to them."""

from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import PurePath
from typing import Self

from quoth.answers import Answer
from quoth.values.types import Value

LOW_CONFIDENCE = 0.8  # Below this, a cell needs checking.


@dataclass(frozen=True, slots=True)
class ExtractedAnswer:
    """The fields of an `Answer` that a table has.

    If a user typed it, `text` is their spelling, and `start` is None unless the document has the value.
    """

    text: str
    sentence: str = ""
    confidence: float = 1.0
    page: int | None = None
    line: int = 0
    start: int | None = None
    end: int | None = None
    section: str | None = None
    is_ocr: bool = False
    has_source_lines: bool = False
    value: Value | None = None
    currency: str | None = None
    value_error: str | None = None

    @classmethod
    def from_answer(cls, answer: Answer) -> Self:
        return cls(**{attribute.name: getattr(answer, attribute.name) for attribute in fields(cls)})


type Items = tuple[ExtractedAnswer, ...]


@dataclass(frozen=True, slots=True)
class CellResult:
    """What the reader or a learnt field found. `items` has none, one, or a list's items."""

    items: Items = ()
    candidates: Items = ()


class Origin(StrEnum):
    """Where a correction was made."""

    TABLE = "table"
    REVIEW = "review"
    EXAMPLES = "examples"


@dataclass(frozen=True, slots=True)
class Correction:
    """A user's decision on a cell. No `items` means that the document does not state it.

    `content_key` identifies the file that was checked. `original` is Quoth's answer when the cell was first
    checked, or None if it is unknown. `location_key` identifies the text and the type that `items` refer to.
    """

    items: Items
    content_key: str
    original: Items | None
    origin: Origin
    location_key: str = ""


class CellStatus(StrEnum):
    ANSWERED = "answered"
    NO_ANSWER = "no answer"
    UNREADABLE = "could not be read"
    NOT_IN_READABLE_PART = "not in the readable part"
    NOT_ASKED = "not in this run"


class RowStatus(StrEnum):
    READ = "read"
    PARTLY_READ = "partly read"
    UNREADABLE = "could not be read"
    ABSENT = "not in this run"


@dataclass(frozen=True, slots=True)
class Cell:
    """A field of a file: its `correction` if it is checked, or else the learnt or the reader's result.

    `is_stale` marks a cell that was checked before its file changed. `candidate_confidence` is that of
    the best candidate, also where there is no answer.
    """

    items: Items
    status: CellStatus
    candidates: Items = ()
    candidate_confidence: float = 0.0
    correction: Correction | None = None
    is_stale: bool = False
    is_learnt: bool = False

    @property
    def is_checked(self) -> bool:
        return self.correction is not None

    @property
    def confidence(self) -> float | None:
        """The lowest of the items' confidences, or None without items."""
        return min((item.confidence for item in self.items), default=None)

    @property
    def original(self) -> Items | None:
        """Quoth's answer when the cell was first checked. It is None if that is unknown."""
        return self.correction.original if self.correction else self.items

    @property
    def was_correct(self) -> bool | None:
        """Whether a checked cell equals `original`. It is None if that is unknown, or if unchecked."""
        if not self.is_checked or self.original is None:
            return None
        return _collect_values(self.original) == _collect_values(self.items)


def _collect_values(items: Items) -> set[Value]:
    return {" ".join(item.text.casefold().split()) if item.value is None else item.value for item in items}


class RowKind(StrEnum):
    """An `ABSENT` row is kept for its user's work. An `EXAMPLE` is learnt from, but is not in the table."""

    LISTED = "listed"
    ABSENT = "absent"
    EXAMPLE = "example"


@dataclass(frozen=True, slots=True)
class RowFile:
    """A row's file. `key` is its path from the table's directory, and `source` the path that the table shows.

    `content_key` identifies its content. `id` is the same in every run.
    """

    key: str
    source: str
    content_key: str
    kind: RowKind = RowKind.LISTED
    id: int = 0

    @property
    def journal_key(self) -> str:
        """A result depends on the file's name too, since a question may name what only that name has."""
        return f"{self.content_key} {PurePath(self.key).name!a}"


@dataclass(frozen=True, slots=True)
class Row:
    """A file and its cells by field name. `problem` is the reason for a `status` other than `READ`."""

    file: RowFile
    status: RowStatus
    problem: str
    cells: dict[str, Cell]
