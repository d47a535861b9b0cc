"""Several stores as one, such as a stored index and the files that changed since it was written."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import overload

import numpy as np

from quoth.documents import Document, Unread
from quoth.models.base import IntArray
from quoth.retrieval.chunking import Passage
from quoth.retrieval.postings import Field, Postings
from quoth.retrieval.store import DocumentCheck, PassageStore


class LazySequence[Item](Sequence[Item]):
    """A sequence whose items are computed on each access."""

    def __init__(self, length: int, get_item: Callable[[int], Item]) -> None:
        self._indices = range(length)
        self._get_item = get_item

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [*map(self._get_item, self._indices[index])]
        return self._get_item(self._indices[index])


def concatenate_stores(stores: Sequence[PassageStore]) -> PassageStore:
    nonempty_stores = [store for store in stores if store.documents] or stores[:1]
    return nonempty_stores[0] if len(nonempty_stores) == 1 else _ConcatenatedStore(nonempty_stores)


class _ConcatenatedStore(PassageStore):
    def __init__(self, stores: Sequence[PassageStore]) -> None:
        self._stores = stores
        self._document_offsets = [0, *accumulate(len(store.documents) for store in stores)]
        self._passage_offsets = [0, *accumulate(len(store.passages) for store in stores)]
        self._section_offsets = [0, *accumulate(int(store.section_ids.max(initial=0)) for store in stores)]
        super().__init__(LazySequence(self._document_offsets[-1], self._get_document_at))

    @cached_property
    def character_count(self) -> int:
        return sum(store.character_count for store in self._stores)

    @cached_property
    def sources(self) -> list[str | None]:
        return [source for store in self._stores for source in store.sources]

    @cached_property
    def passages(self) -> Sequence[Passage]:
        return LazySequence(self._passage_offsets[-1], self._get_passage_at)

    @cached_property
    def document_indices(self) -> IntArray:
        return _concatenate_shifted(
            [store.document_indices for store in self._stores], self._document_offsets
        )

    @cached_property
    def section_ids(self) -> IntArray:
        return _concatenate_shifted([store.section_ids for store in self._stores], self._section_offsets)

    @cached_property
    def term_counts(self) -> IntArray:
        return np.concatenate([store.term_counts for store in self._stores])

    def get_postings(self, term: str, field: Field) -> Postings:
        indices, frequencies = zip(*(store.get_postings(term, field) for store in self._stores), strict=True)
        return Postings(_concatenate_shifted(indices, self._passage_offsets), np.concatenate(frequencies))

    def get_token_ids(self, passage_index: int) -> bytes:
        store, local_index = self._locate_item(passage_index, self._passage_offsets)
        return store.get_token_ids(local_index)

    def get_document(self, document_id: str) -> Document | None:
        return next(filter(None, (store.get_document(document_id) for store in self._stores)), None)

    def filter_documents(self, check: DocumentCheck) -> tuple[PassageStore, list[Unread]]:
        stores, reasons = zip(*(store.filter_documents(check) for store in self._stores), strict=True)
        return concatenate_stores(stores), [reason for store_reasons in reasons for reason in store_reasons]

    def _get_document_at(self, index: int) -> Document:
        store, local_index = self._locate_item(index, self._document_offsets)
        return store.documents[local_index]

    def _get_passage_at(self, index: int) -> Passage:
        store, local_index = self._locate_item(index, self._passage_offsets)
        return store.passages[local_index]._replace(
            document_index=int(self.document_indices[index]), section_id=int(self.section_ids[index])
        )

    def _locate_item(self, index: int, offsets: list[int]) -> tuple[PassageStore, int]:
        store_index = bisect_right(offsets, index) - 1
        return self._stores[store_index], index - offsets[store_index]


def _concatenate_shifted(arrays: Sequence[IntArray], offsets: Sequence[int]) -> IntArray:
    return np.concatenate([array + offset for array, offset in zip(arrays, offsets[:-1], strict=True)])
