"""The types of an answer. `quoth --help` imports this module, so it must not import a parser."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from quoth.errors import InputError

type Value = date | Decimal | str


class AnswerType(StrEnum):
    """What an answer must be. `TEXT` is any span, and `CLAUSE` is a whole provision of a document."""

    TEXT = "text"
    DATE = "date"
    MONEY = "money"
    NUMBER = "number"
    PERCENT = "percent"
    DURATION = "duration"
    ID = "id"
    PERSON = "person"
    ORGANIZATION = "organization"
    EMAIL = "email"
    PHONE = "phone"
    URL = "url"
    CLAUSE = "clause"


class FieldType(NamedTuple):
    """An `AnswerType`, or a list of them."""

    answer_type: AnswerType = AnswerType.TEXT
    is_list: bool = False

    def __str__(self) -> str:
        return f"{self.answer_type} list" if self.is_list else str(self.answer_type)


@dataclass(frozen=True, slots=True)
class ParsedValue:
    """The value of a quote. If `value` is None for a type that has values, `error` is the reason."""

    value: Value | None = None
    currency: str | None = None
    error: str | None = None


def parse_answer_type(name: str) -> AnswerType:
    """Return the `AnswerType` called `name` in any letter case, or raise `InputError`."""
    try:
        return AnswerType(str(name).strip().lower().replace("organisation", "organization"))
    except ValueError:
        raise InputError(f"The type is one of {', '.join(AnswerType)}, not {name!r}.") from None


def parse_field_type(name: str) -> FieldType:
    """Parse a name such as "date" or "person list". A blank name is "text", and "list" is "text list"."""
    words = name.lower().split()
    is_list = words[-1:] == ["list"]
    return FieldType(parse_answer_type(" ".join(words[: len(words) - is_list]) or AnswerType.TEXT), is_list)


def format_value(value: Value) -> str:
    """Return the form that JSON and text tables have: an ISO date, or a decimal without an exponent."""
    return f"{value:f}" if isinstance(value, Decimal) else str(value)
