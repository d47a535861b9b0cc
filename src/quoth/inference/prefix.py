"""Showing a passage's title to a model before the passage."""

import re

from quoth.retrieval.base import Query
from quoth.retrieval.chunking import Passage
from quoth.retrieval.store import PassageStore
from quoth.text.markup import remove_markup
from quoth.text.terms import extract_terms

# A title joins headings as they were typed, so their underlines and directives no longer start a line.
_ADORNMENT = re.compile(r"\n?[-=~^\"'*+#]{3,}\n?|\.\. [\w:-]+:: ")


def build_title_prefix(
    query: Query, store: PassageStore, passage: Passage, *, omits_first_sentence: bool = False
) -> str:
    """Return the title of `passage` if it helps to tell whether the passage is about `query`, or else "".

    It helps if the query has entities or shares terms with it. It is redundant if the passage's text has
    all of those, unless the entity filter is active or the first sentence, often the heading, is omitted.
    """
    if not (title := passage.title):
        return ""
    relevant_terms = set(extract_terms(title)).intersection(query.terms) | query.entities
    if not (omits_first_sentence or query.filter_mask.any()):
        relevant_terms -= store.match_terms(passage, relevant_terms)
    return f"{_ADORNMENT.sub('', remove_markup(title)).strip()}." if relevant_terms else ""
