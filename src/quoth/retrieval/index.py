"""The retrieval components of one set of documents."""

from dataclasses import dataclass
from typing import Self

from quoth.retrieval.base import Query, Retriever
from quoth.retrieval.bm25 import Bm25Retriever
from quoth.retrieval.entity_filter import EntityFilter
from quoth.retrieval.hybrid import HybridRetriever
from quoth.retrieval.store import PassageStore
from quoth.text.terms import extract_terms

# A search skims all of a corpus of this size before it abstains, so the word vectors need not be loaded.
MAX_LEXICAL_CHARACTERS = 15_000


@dataclass(frozen=True)
class PassageIndex:
    """A store, with a retriever and an entity filter over its passages."""

    store: PassageStore
    retriever: Retriever
    entity_filter: EntityFilter

    @classmethod
    def from_store(cls, store: PassageStore) -> Self:
        """Use hybrid retrieval, or BM25 alone for a few pages."""
        bm25 = Bm25Retriever(store)
        retriever = HybridRetriever(store, bm25) if store.character_count > MAX_LEXICAL_CHARACTERS else bm25
        return cls(store, retriever, EntityFilter(store, bm25))

    def build_query(self, question: str) -> Query:
        terms = tuple(dict.fromkeys(extract_terms(question)))
        return Query(question, terms, *self.entity_filter.filter_passages(question))
