"""Whether a clause is on the topic that a question names. A model often misses what a heading states."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from quoth.text.terms import STOP_WORDS
from quoth.values.base import Range, overlaps
from quoth.values.clauses import MAX_CLAUSE_CHARACTERS, find_caption, find_clauses

# The score is a logit margin. One passing mention of the topic is not enough without the model.
MODEL_WEIGHT = 0.5
MIN_MODEL_MARGIN = -6.0
COVERAGE_WEIGHT = 5.5
CAPTION_WEIGHT = 4.0
FREQUENCY_WEIGHT = 0.7
BIAS = -4.2

_FRAME_WORD_LIST = """
    agreement clause clauses contain contains contract document include includes no non provision provisions
    say says section terms
"""
_FRAME_WORDS = STOP_WORDS | set(_FRAME_WORD_LIST.split())
_WORD = re.compile(r"(?:non-?(?=[^\W\d]{4}))?([^\W\d_]+)")
# Unlike a stemmer, this relates "compete" to "competition" and not to "competent".
_SUFFIX = re.compile(
    r"(?<=\w{4})(?:ification|if(?:y|ie[sd])|it(?:ion|ive|or|y|ie)|at(?:ion|e|ed|ing)|ment|ance|ion|ing|al|ed|e|y)?s?$"
)


def rescore_clauses(question: str, text: str, margins: Mapping[Range, float]) -> dict[Range, float]:
    """Combine the model's margins with the topic's words, and add the clauses that the model passed over."""
    topic = set(_extract_roots(question))
    others = (
        clause
        for clause in find_clauses(text, 0, len(text))
        if clause[1] - clause[0] <= MAX_CLAUSE_CHARACTERS and not any(overlaps(clause, s) for s in margins)
    )
    scores = {span: _score_topic(topic, text[slice(*span)]) for span in (*margins, *others)}
    return {
        span: BIAS + score + MODEL_WEIGHT * max(margins.get(span, -math.inf), MIN_MODEL_MARGIN)
        for span, score in scores.items()
        if score or span in margins
    }


def _score_topic(topic: set[str], clause: str) -> float:
    counts = Counter(root for root in _extract_roots(clause) if root in topic)
    if not counts:
        return 0.0
    caption_roots = set(_extract_roots(find_caption(clause)))
    caption_match = len(caption_roots & topic) / math.sqrt(len(topic) * len(caption_roots) or 1)
    frequency = math.log(min(counts[root] for root in topic) or 1)
    return (
        COVERAGE_WEIGHT * (len(counts) / len(topic)) ** 2
        + CAPTION_WEIGHT * caption_match
        + FREQUENCY_WEIGHT * frequency
    )


def _extract_roots(text: str) -> list[str]:
    return [
        _SUFFIX.sub("", word, count=1) for word in _WORD.findall(text.lower()) if word not in _FRAME_WORDS
    ]
