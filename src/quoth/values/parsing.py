"""The `ValueType` of each `AnswerType`."""

from functools import cache
from importlib import import_module

from quoth.values.base import ValueType
from quoth.values.types import AnswerType, ParsedValue

# Each module has a constant with the type's name. Its patterns compile slowly, so it is imported lazily.
_MODULES = {
    AnswerType.TEXT: "text",
    AnswerType.CLAUSE: "clauses",
    AnswerType.DATE: "dates",
    AnswerType.MONEY: "amounts",
    AnswerType.NUMBER: "amounts",
    AnswerType.PERCENT: "amounts",
    AnswerType.DURATION: "durations",
    AnswerType.ID: "identifiers",
    AnswerType.EMAIL: "identifiers",
    AnswerType.PHONE: "identifiers",
    AnswerType.URL: "identifiers",
    AnswerType.PERSON: "names",
    AnswerType.ORGANIZATION: "names",
}


@cache
def get_value_type(answer_type: AnswerType) -> ValueType:
    value_type: ValueType = getattr(import_module(f"quoth.values.{_MODULES[answer_type]}"), answer_type.name)
    return value_type


def select_value_type(question: str, answer_type: AnswerType) -> ValueType:
    """Return the type's `ValueType`, or that of addresses for text that `question` calls an address."""
    from quoth.values.addresses import ADDRESS, ADDRESS_QUESTION

    is_address = answer_type == AnswerType.TEXT and ADDRESS_QUESTION.match(question)
    return ADDRESS if is_address else get_value_type(answer_type)


def parse_value(answer_type: AnswerType, text: str, document_text: str = "") -> ParsedValue:
    """Parse a quote, or what a user typed. `document_text` settles day order and decimal separator."""
    return get_value_type(answer_type).parse_value(text.strip(), document_text)
