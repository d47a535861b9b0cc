"""The issuer and the date of a letter or a bill, which stand at its top with no label."""

import re

from quoth.values.base import Range
from quoth.values.labels import extract_key_terms
from quoth.values.types import AnswerType

MAX_DATELINE_OFFSET = 600

_DOCUMENT_TERMS = extract_key_terms("bill document invoice letter notice order quote receipt statement")
_ISSUER_TERMS = extract_key_terms("issued issuer merchant seller sender sent shop store supplier vendor")
_ISSUER_QUESTION_TERMS = _ISSUER_TERMS | _DOCUMENT_TERMS | extract_key_terms("business company")
_DATE_QUESTION_TERMS = _DOCUMENT_TERMS | extract_key_terms("issued sent written")
_CELL = re.compile(r"(?<![^\t\n]).+?(?=\t|\r?$)", re.MULTILINE)


def is_letterhead_value(question_terms: set[str], answer_type: AnswerType, text: str, span: Range) -> bool:
    """Whether `span` is the first name, or a date that stands alone, and the question asks for that."""
    if answer_type == AnswerType.ORGANIZATION:
        asks_for_issuer = question_terms & _ISSUER_TERMS and question_terms <= _ISSUER_QUESTION_TERMS
        return bool(asks_for_issuer) and span[0] < MAX_DATELINE_OFFSET and not text[: span[0]].strip("# \r\n")
    if answer_type == AnswerType.DATE and question_terms <= _DATE_QUESTION_TERMS:
        cell = _CELL.match(text, span[0]) if span[0] < MAX_DATELINE_OFFSET else None
        return cell is not None and cell.end() == span[1]
    return False
