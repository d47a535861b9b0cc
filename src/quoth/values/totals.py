"""Which amount of a bill is its total, from the labels and the arithmetic."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import permutations

from quoth.values.amounts import MONEY
from quoth.values.base import Range
from quoth.values.labels import find_label

# In units of logit margin.
PARTIAL_LABEL_PENALTY = 3.0
FINAL_LABEL_BONUS = 1.5
SUM_BONUS = 1.0
MAX_ROUNDING = Decimal("0.05")  # cash totals are rounded to the smallest coin
SUM_CONTEXT_CHARACTERS = 400

_TOTAL = re.compile(r"\b(?:total|gross)\b", re.IGNORECASE)
_TAX = r"(?:tax|vat|gst|hst)"
_PARTIAL = re.compile(
    rf"\b(?:sub ?-?total|excl?\w*|before|discount|savings?|change|cash|paid|tender\w*|qty|quantity|items"
    rf"|{_TAX} (?:total|amount)|{_TAX}\b.*\bincluded|^\W*(?:total )?{_TAX})\b",
    re.IGNORECASE,
)
_FINAL = re.compile(r"\b(?:grand|gross|due|payable|to pay|incl|including|inclusive)\b", re.IGNORECASE)
_PAYABLE = re.compile(r"\b(?:due|payable|to pay|owed?|owing|balance)\b", re.IGNORECASE)
_ROUNDING = re.compile(r"\bround", re.IGNORECASE)
_NET = re.compile(r"\bnett?\b", re.IGNORECASE)


def asks_for_total(question: str) -> bool:
    is_partial = any(re.search(p, question, re.I) for p in (_PARTIAL.pattern, _NET.pattern, rf"\b{_TAX}\b"))
    return bool(_TOTAL.search(question)) and (not is_partial or bool(_FINAL.search(question)))


def rescore_totals(question: str, text: str, margins: Mapping[Range, float]) -> dict[Range, float]:
    """Lower the amounts that are labelled as a part, and raise one that adds to or rounds a likelier one."""
    weights = {span: _weigh_label(question, find_label(text, span[0])) for span in margins}
    amounts = {span: _parse_amount(text, span) for span in margins}
    scores = {span: margin + weights[span] for span, margin in margins.items()}
    totals = [span for span in margins if weights[span] >= 0]
    for part in (span for span in margins if weights[span] <= 0):
        for whole in _find_sums(text, part, totals, amounts):
            inherited_margin = (margins[part] + margins[whole]) / 2
            scores[whole] = max(scores[whole], inherited_margin + SUM_BONUS + weights[whole])
    for exact, rounded in permutations(totals, 2):
        is_near = 0 < abs(amounts[exact] - amounts[rounded]) < MAX_ROUNDING
        if is_near and _ROUNDING.search(text, exact[1], rounded[0]):
            scores[rounded] = max(scores[rounded], scores[exact] + SUM_BONUS)
    return scores


def _find_sums(
    text: str, part: Range, spans: Sequence[Range], amounts: Mapping[Range, Decimal]
) -> list[Range]:
    """Return the `spans` whose amount is that of `part` plus a smaller one near it."""
    context = max(part[0] - SUM_CONTEXT_CHARACTERS, 0), part[1] + SUM_CONTEXT_CHARACTERS
    nearby_amounts = {_parse_amount(text, span) for span in MONEY.find_values(text, *context)}
    sums = [amounts[part] + addend for addend in nearby_amounts if 2 * MAX_ROUNDING <= addend < amounts[part]]
    return [span for span in spans if any(abs(amounts[span] - total) < MAX_ROUNDING for total in sums)]


def _weigh_label(question: str, label: str) -> float:
    is_net_for_gross = "gross" in question.lower() and _NET.search(label)
    if is_net_for_gross or _PARTIAL.search(label):
        return -PARTIAL_LABEL_PENALTY
    is_asked_for = _PAYABLE.search(question) and _PAYABLE.search(label)
    return FINAL_LABEL_BONUS * (bool(_FINAL.search(label)) + bool(is_asked_for))


def _parse_amount(text: str, span: Range) -> Decimal:
    value = MONEY.parse_value(text[slice(*span)], text).value
    return value if isinstance(value, Decimal) else Decimal(0)
