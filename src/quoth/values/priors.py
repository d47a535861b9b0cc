"""Evidence for a value that a model underrates: its label, and what its type is known to look like."""

from collections.abc import Mapping

from quoth.values.base import Range
from quoth.values.labels import extract_key_terms, find_label, is_field_label
from quoth.values.legal_forms import HAS_LEGAL_FORM
from quoth.values.letterheads import is_letterhead_value
from quoth.values.types import AnswerType

# In units of logit margin.
LABEL_RECALL_WEIGHT = 1.5  # for the fraction of the question's terms that the label has
LABEL_PRECISION_WEIGHT = 3.0  # for the fraction of the label's terms that the question has
LEGAL_FORM_BONUS = 1.5
LETTERHEAD_BONUS = 3.0
PLAIN_INTEGER_PENALTY = 2.0  # as money, it is more often a quantity or a year


def apply_priors(
    question: str, answer_type: AnswerType, text: str, margins: Mapping[Range, float]
) -> dict[Range, float]:
    """Return the adjusted logit margins of spans of `text`. For a clause, there may be more spans."""
    # The modules of one type are imported on first use, as `parsing.get_value_type` does.
    if answer_type == AnswerType.CLAUSE:
        from quoth.values.clause_topics import rescore_clauses

        return rescore_clauses(question, text, margins)
    terms = extract_key_terms(question)
    adjusted = {
        span: margin
        + _weigh_label(terms, find_label(text, span[0]))
        + _weigh_form(answer_type, text[slice(*span)])
        + LETTERHEAD_BONUS * is_letterhead_value(terms, answer_type, text, span)
        for span, margin in margins.items()
    }
    if answer_type == AnswerType.MONEY:
        from quoth.values.totals import asks_for_total, rescore_totals

        return rescore_totals(question, text, adjusted) if asks_for_total(question) else adjusted
    return adjusted


def _weigh_label(question_terms: set[str], label: str) -> float:
    label_terms = extract_key_terms(label)
    shared_count = len(question_terms & label_terms)
    if not (shared_count and is_field_label(label)):
        return 0.0
    return shared_count * (
        LABEL_RECALL_WEIGHT / len(question_terms) + LABEL_PRECISION_WEIGHT / len(label_terms)
    )


def _weigh_form(answer_type: AnswerType, quote: str) -> float:
    if answer_type == AnswerType.ORGANIZATION and HAS_LEGAL_FORM.search(quote):
        return LEGAL_FORM_BONUS
    return -PLAIN_INTEGER_PENALTY if answer_type == AnswerType.MONEY and quote.isdigit() else 0.0
