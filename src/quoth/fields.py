"""A question that is asked of each of many documents, and its answers in one of them."""

from dataclasses import dataclass, field

from quoth.answers import Answer
from quoth.values.types import FieldType


@dataclass(frozen=True)
class FieldQuestion:
    text: str
    field_type: FieldType = field(default_factory=FieldType)


@dataclass(frozen=True)
class FieldAnswers:
    """`answers` has none or one, or a list's items. `candidates` has the best few, also if there is none."""

    answers: list[Answer]
    candidates: list[Answer]
