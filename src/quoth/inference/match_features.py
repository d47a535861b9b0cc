"""The features of a span that say how well its passage matches the question.

In a large corpus, some passage has a plausible span by chance. `TERM_MISMATCH` lowers the score of such a
span, and is 0 at any size where the sentence has each of the question's terms. IDFs are those of the
lexicon, which added files do not change.
"""

import math
from collections.abc import Iterable

from quoth.models.manifest import Feature
from quoth.retrieval.base import Query
from quoth.retrieval.chunking import Passage
from quoth.retrieval.store import PassageStore
from quoth.text.lexicon import get_idf
from quoth.text.terms import extract_terms

# `CORPUS_SCALE` rises from 0 to 1 between these sizes, with the log of the size.
ARTICLE_CHARACTERS = 40_000
LIBRARY_CHARACTERS = 10_000_000
MAX_MATCHED_IDF = 30  # about six terms, which no passage shares with a question by chance


def compute_corpus_scale(character_count: int) -> float:
    size = min(max(character_count, ARTICLE_CHARACTERS), LIBRARY_CHARACTERS)
    return math.log(size / ARTICLE_CHARACTERS, LIBRARY_CHARACTERS / ARTICLE_CHARACTERS)


def compute_match_features(
    query: Query, store: PassageStore, passage: Passage, answer_offset: int
) -> dict[Feature, float]:
    """Return the features of a span at `answer_offset`. A title's terms count for each of its sentences."""
    scale = compute_corpus_scale(store.character_count)
    title_terms = set(extract_terms(passage.title)).intersection(query.terms)
    sentence_terms = store.match_terms_by_sentence(passage, query.terms)
    sentence_index = max(int(store.get_sentence_starts(passage).searchsorted(answer_offset, "right")) - 1, 0)
    evidence = min(_sum_idfs(title_terms.union(*sentence_terms)) / MAX_MATCHED_IDF, 1)
    missing_terms = set(query.terms) - title_terms - sentence_terms[sentence_index]
    missing_fraction = _sum_idfs(missing_terms) / max(_sum_idfs(query.terms), 1)
    return {
        Feature.CORPUS_SCALE: scale,
        Feature.TERM_EVIDENCE: scale * evidence,
        Feature.TERM_MISMATCH: scale * missing_fraction * (1 - evidence),
    }


def _sum_idfs(terms: Iterable[str]) -> int:
    return sum(map(get_idf, terms))
