"""Documents, their passages, and what retrieval needs of each."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import compress, pairwise

import numpy as np

from quoth.documents import Document, Unread
from quoth.models.base import IntArray
from quoth.retrieval.chunking import Passage, split_documents
from quoth.retrieval.late_interaction import encode_sentences
from quoth.retrieval.postings import Field, InvertedIndex, Postings
from quoth.text.sentences import find_sentence_starts
from quoth.text.terms import extract_terms

MAX_CACHED_PASSAGES = 4096

# Returns the reason that a document's language cannot be read, or None. It accepts every English document.
type DocumentCheck = Callable[[Document], Unread | None]


class PassageStore:
    """The passages of `documents`, with their sentences, terms and tokens, computed on first use and cached.

    A subclass that has them elsewhere overrides the members from `character_count` to `filter_documents`.
    """

    def __init__(self, documents: Sequence[Document], file_titles: Sequence[str] | None = None) -> None:
        self.documents = documents
        self._file_titles = file_titles
        self._inverted_indexes: dict[Field, InvertedIndex] = {}
        self._token_ids: dict[int, bytes] = {}
        self._sentence_starts: dict[Passage, IntArray] = {}
        self._sentence_terms: dict[Passage, list[frozenset[str]]] = {}

    @cached_property
    def character_count(self) -> int:
        return sum(len(document.text) for document in self.documents)

    @cached_property
    def sources(self) -> list[str | None]:
        """The `source` of each document."""
        return [document.source for document in self.documents]

    @cached_property
    def passages(self) -> Sequence[Passage]:
        return split_documents(self.documents, self._file_titles)

    @cached_property
    def document_indices(self) -> IntArray:
        """The `document_index` of each passage."""
        return np.array([passage.document_index for passage in self.passages], np.int32)

    @cached_property
    def section_ids(self) -> IntArray:
        """The `section_id` of each passage."""
        return np.array([passage.section_id for passage in self.passages], np.int32)

    @cached_property
    def term_counts(self) -> IntArray:
        """The number of terms in each passage's title and text."""
        return self._get_inverted_index("content").term_counts

    def get_postings(self, term: str, field: Field) -> Postings:
        return self._get_inverted_index(field).get_postings(term)

    def get_token_ids(self, passage_index: int) -> bytes:
        """Return the title and the sentences of a passage, as `encode_sentences` packs them."""
        if (token_ids := self._token_ids.get(passage_index)) is None:
            passage = self.passages[passage_index]
            token_ids = encode_sentences([passage.title, *self._split_sentences(passage)])
            _add_to_cache(self._token_ids, passage_index, token_ids)
        return token_ids

    def get_document(self, document_id: str) -> Document | None:
        return self._documents_by_id.get(document_id)

    def filter_documents(self, check: DocumentCheck) -> tuple[PassageStore, list[Unread]]:
        """Return the store without the documents that `check` rejects, and its reasons."""
        reasons = [*map(check, self.documents)]
        if not any(reasons):
            return self, []
        keep_mask = [not reason for reason in reasons]
        file_titles = [*compress(self._file_titles or (), keep_mask)]
        return PassageStore((*compress(self.documents, keep_mask),), file_titles), [*filter(None, reasons)]

    def extract_field_terms(self, passage: Passage, field: Field) -> list[str]:
        if field == "content":
            return extract_terms(f"{passage.title} {self.get_text(passage)}")
        return extract_terms(passage.title if field == "title" else passage.headings)

    def get_document_text(self, passage: Passage) -> str:
        """Return the text that the offsets of `passage` refer to."""
        return self.documents[passage.document_index].text

    def get_text(self, passage: Passage) -> str:
        return self.get_document_text(passage)[passage.start : passage.end]

    def get_sentence_starts(self, passage: Passage) -> IntArray:
        """Return the document offset of each sentence of `passage`."""
        if (starts := self._sentence_starts.get(passage)) is None:
            starts = np.array(
                find_sentence_starts(self.get_document_text(passage), passage.start, passage.end)
            )
            _add_to_cache(self._sentence_starts, passage, starts)
        return starts

    def match_terms_by_sentence(self, passage: Passage, terms: Collection[str]) -> list[frozenset[str]]:
        """Return the subset of `terms` in each sentence of `passage`."""
        if (terms_by_sentence := self._sentence_terms.get(passage)) is None:
            terms_by_sentence = [frozenset(extract_terms(text)) for text in self._split_sentences(passage)]
            _add_to_cache(self._sentence_terms, passage, terms_by_sentence)
        return [sentence_terms.intersection(terms) for sentence_terms in terms_by_sentence]

    def match_terms(self, passage: Passage, terms: Collection[str]) -> set[str]:
        """Return the subset of `terms` in the text of `passage`."""
        return set().union(*self.match_terms_by_sentence(passage, terms))

    def compute_coverage(self, passage_indices: Collection[int]) -> float:
        """Return the fraction of all characters that is in the distinct passages at `passage_indices`."""
        if len(passage_indices) == len(self.passages):
            return 1.0  # passages omit blank text, so their lengths need not sum to `character_count`
        passages = (self.passages[index] for index in passage_indices)
        return sum(passage.end - passage.start for passage in passages) / self.character_count

    @cached_property
    def _documents_by_id(self) -> dict[str, Document]:
        return {document.id: document for document in self.documents}

    def _split_sentences(self, passage: Passage) -> list[str]:
        text = self.get_document_text(passage)
        boundaries = [*self.get_sentence_starts(passage).tolist(), passage.end]
        return [text[start:end] for start, end in pairwise(boundaries)]

    def _get_inverted_index(self, field: Field) -> InvertedIndex:
        if field not in self._inverted_indexes:
            terms = (self.extract_field_terms(passage, field) for passage in self.passages)
            self._inverted_indexes[field] = InvertedIndex(terms)
        return self._inverted_indexes[field]


def _add_to_cache[Key, Value](cache: dict[Key, Value], key: Key, value: Value) -> None:
    """Empty `cache` when it is full. Unlike LRU eviction, that needs no lock."""
    if len(cache) >= MAX_CACHED_PASSAGES:
        cache.clear()
    cache[key] = value
