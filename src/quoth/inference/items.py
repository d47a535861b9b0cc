"""Every answer in one document: the items of a list."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from quoth.documents import Document
from quoth.inference.ranking import Candidate, Ranker, ScoredWindow
from quoth.text.terms import extract_terms
from quoth.values.base import Range, overlaps
from quoth.values.lists import find_siblings, split_enumeration
from quoth.values.matching import compute_value_key
from quoth.values.parsing import get_value_type
from quoth.values.types import AnswerType

MAX_SCORE_GAP = 4.0  # below the best span


def select_items(
    question: str,
    answer_type: AnswerType,
    windows: Sequence[ScoredWindow],
    document: Document,
    ranker: Ranker,
) -> list[Candidate]:
    """Return the accepted spans and the other items of their lists, best first. Repeats are merged."""
    rankings = (
        ranker.rank([part], (), [document], 1) for window in windows for part in _isolate_spans(window)
    )
    candidates = [ranking.candidates[0] for ranking in rankings if ranking.has_answer]
    candidates.sort(key=lambda candidate: -candidate.score)
    question_terms = set(extract_terms(question))
    items: dict[Hashable, Candidate] = {}
    for candidate in candidates:
        if candidate.score < candidates[0].score - MAX_SCORE_GAP:
            break
        for start, end in _expand_span(document.text, candidate, answer_type, question_terms):
            key = compute_value_key(answer_type, document.text[start:end], document.text)
            if not any(overlaps((start, end), (item.start, item.end)) for item in items.values()):
                items.setdefault(key, replace(candidate, start=start, end=end))
    if answer_type in (AnswerType.PERSON, AnswerType.ORGANIZATION):
        return _drop_short_forms(list(items.values()), document.text)
    return list(items.values())


def _drop_short_forms(names: Sequence[Candidate], text: str) -> list[Candidate]:
    """Drop a name such as "Acme" or "J. Smith" beside "Acme Ltd" or "John J. Smith"."""
    terms = [set(extract_terms(text[name.start : name.end])) for name in names]
    return [
        name
        for name, name_terms in zip(names, terms, strict=True)
        if not any(name_terms < other_terms for other_terms in terms)
    ]


def _isolate_spans(window: ScoredWindow) -> list[ScoredWindow]:
    """Return a window for each span, in which that span competes with the null answer alone."""
    return [
        window._replace(prediction=replace(window.prediction, spans=[span], answerability_logit=span.margin))
        for span in window.prediction.spans
    ]


def _expand_span(
    text: str, candidate: Candidate, answer_type: AnswerType, question_terms: set[str]
) -> list[Range]:
    span = candidate.start, candidate.end
    siblings = [] if answer_type == AnswerType.CLAUSE else find_siblings(text, span, question_terms)
    if answer_type == AnswerType.TEXT:
        return siblings or split_enumeration(text, *span)
    find_values = get_value_type(answer_type).find_values
    other_siblings = (sibling for sibling in siblings if not overlaps(sibling, span))
    return [span, *(value for sibling in other_siblings for value in find_values(text, *sibling)[:1])]
