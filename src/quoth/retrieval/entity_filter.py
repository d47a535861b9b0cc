"""Filtering out the passages that are about another entity than the one that a question names.

A passage is kept if its scope mentions each name. The scope is the passage's document or, where the document
has the name in a heading, its section.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from quoth.models.base import IntArray
from quoth.retrieval.base import BoolArray, TermIndex
from quoth.retrieval.mentions import has_mention
from quoth.retrieval.names import Name, NameKind, find_names, find_phrases
from quoth.retrieval.store import PassageStore
from quoth.text.lexicon import get_idf
from quoth.text.terms import extract_terms

# The index has terms, but not their order or spelling. These limit the passages whose text is read for those.
MAX_VERIFIED_PASSAGES = 64  # among those that have the terms of a name
MAX_VARIANT_PASSAGES = 4  # among those that lack them, by the question's other terms


class EntityFilter:
    def __init__(self, store: PassageStore, term_index: TermIndex) -> None:
        self._store = store
        self._term_index = term_index

    def filter_passages(self, question: str) -> tuple[frozenset[str], BoolArray]:
        """Return the terms that name the question's subject, and the mask of the passages about another."""
        store = self._store
        keep_mask = np.ones(len(store.section_ids), bool)
        entities: set[str] = set()
        if not len(keep_mask):
            return frozenset(), keep_mask
        search = _MentionSearch(store, self._term_index, question)
        names = find_names(question)
        for name in sorted([*names, *search.find_title_names()], key=lambda name: not name.is_certain):
            scope_mask = keep_mask & search.match_scopes(name)
            # Words that may be an ordinary phrase select among the documents, but never exclude all.
            if name.is_certain or scope_mask.any():
                keep_mask = scope_mask
                entities.update(name.terms)
        return frozenset(entities), ~keep_mask


class _MentionSearch:
    """The mentions of the names of one question."""

    def __init__(self, store: PassageStore, term_index: TermIndex, question: str) -> None:
        self._store = store
        self._term_index = term_index
        self._question = question
        self._match_term = cache(term_index.match_term)

    def find_title_names(self) -> Iterator[Name]:
        """Yield the phrases of the question that are in a title, as "at the old mill" is in old-mill.txt."""
        for name in find_phrases(self._question):
            mask = _match_all(self._term_index.match_title_term, name.terms)
            indices = np.flatnonzero(mask)[:MAX_VERIFIED_PASSAGES].tolist()
            titles = {self._store.passages[index].title for index in indices}
            if any(name.terms == bigram for title in titles for bigram in pairwise(extract_terms(title))):
                yield name

    def match_scopes(self, name: Name) -> BoolArray:
        """Return the mask of the passages whose scope mentions `name`."""
        store = self._store
        heading_mask = _match_all(self._term_index.match_heading_term, name.terms)
        is_section_scope = _broadcast_to_groups(heading_mask, store.document_indices)

        def broadcast_to_scopes(mask: BoolArray) -> BoolArray:
            section_mask = _broadcast_to_groups(mask, store.section_ids)
            return np.where(
                is_section_scope, section_mask, _broadcast_to_groups(mask, store.document_indices)
            )

        if len(store.section_ids) <= MAX_VARIANT_PASSAGES:  # a short text needs no inverted index
            return broadcast_to_scopes(self._verify_mentions(name, np.arange(len(store.section_ids))))
        mention_mask = _match_all(self._match_term, name.terms)
        if name.kind != NameKind.PROPER_NOUN and mention_mask.sum() <= MAX_VERIFIED_PASSAGES:
            mention_mask = self._verify_mentions(name, np.flatnonzero(mention_mask))
        scope_mask = broadcast_to_scopes(mention_mask)
        if scope_mask.all():
            return scope_mask
        indices = self._closest_indices[~scope_mask[self._closest_indices]]
        return broadcast_to_scopes(mention_mask | self._verify_mentions(name, indices))

    def _verify_mentions(self, name: Name, indices: IntArray) -> BoolArray:
        """Return the mask of the passages at `indices` whose title or text mentions `name`."""
        mask = np.zeros(len(self._store.section_ids), bool)
        mask[indices] = [has_mention(self._get_text(index), name) for index in indices.tolist()]
        return mask

    @cached_property
    def _closest_indices(self) -> IntArray:
        """The passages that have the most of the question's terms, weighted by IDF."""
        overlaps = sum(get_idf(term) * self._match_term(term) for term in set(extract_terms(self._question)))
        return np.argsort(-np.asarray(overlaps, np.int16), kind="stable")[:MAX_VARIANT_PASSAGES]

    def _get_text(self, index: int) -> str:
        passage = self._store.passages[index]
        return f"{passage.title}\n{self._store.get_text(passage)}"


def _match_all(match_term: Callable[[str], BoolArray], terms: Sequence[str]) -> BoolArray:
    return np.asarray(np.logical_and.reduce([match_term(term) for term in terms]))


def _broadcast_to_groups(mask: BoolArray, group_ids: IntArray) -> BoolArray:
    """Return the mask of the elements whose group has any element in `mask`."""
    return np.asarray(np.bincount(group_ids, mask)[group_ids] > 0)
