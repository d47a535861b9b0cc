"""A `PassageStore` that reads from an index on demand."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from cachetools import LRUCache, cachedmethod

from quoth.documents import Document, Unread
from quoth.documents.serialization import deserialize_document
from quoth.indexing.records import FIELD_PREFIXES, PASSAGE_ARRAY_TYPE, FileRecord
from quoth.indexing.snapshot import Snapshot
from quoth.io.index_database import DamagedIndexError
from quoth.models.base import IntArray
from quoth.retrieval.chunking import Passage
from quoth.retrieval.concatenation import LazySequence
from quoth.retrieval.postings import Field, Postings
from quoth.retrieval.store import DocumentCheck, PassageStore

DOCUMENT_CACHE_BYTES = 60_000_000
POSTINGS_CACHE_BYTES = 20_000_000
_CACHE_ENTRY_BYTES = 500


def read_document(database: sqlite3.Connection, record: FileRecord, source: str) -> Document:
    """Return a file's document, named `source`. Its `id` is the stored one, whatever `source` is."""
    (data,) = database.execute("SELECT document FROM documents WHERE path = ?", (record.path,)).fetchone()
    try:
        document = deserialize_document(data, source)
    except zlib.error as error:
        raise DamagedIndexError from error
    vars(document)["id"] = record.document_id
    return document


class StoredPassageStore(PassageStore):
    """The documents of `records`, named by `sources`. The other files of the index are invisible."""

    def __init__(self, snapshot: Snapshot, records: Sequence[FileRecord], sources: Sequence[str]) -> None:
        super().__init__(LazySequence(len(records), self._read_document))
        self._snapshot, self._records, self._sources = snapshot, records, sources
        self._lock = threading.Lock()
        self._document_cache = LRUCache[object, Document](DOCUMENT_CACHE_BYTES, _compute_document_size)
        self._postings_cache = LRUCache[object, Postings](POSTINGS_CACHE_BYTES, _compute_postings_size)

        self._passage_counts = counts = np.array([record.passage_count for record in records], int)
        packed_rows = b"".join([record.passage_array for record in records])
        self._passage_array = np.frombuffer(packed_rows, PASSAGE_ARRAY_TYPE).reshape(-1, 2)
        id_offsets = np.array([r.first_passage_id for r in records], int) - (counts.cumsum() - counts)
        self._passage_ids = np.arange(counts.sum()) + id_offsets.repeat(counts)
        self._id_order = np.argsort(self._passage_ids, kind="stable").astype(np.int32)
        self._sorted_ids = np.append(self._passage_ids[self._id_order], np.iinfo(int).max)

    @cached_property
    def character_count(self) -> int:
        return sum(record.character_count for record in self._records)

    @cached_property
    def sources(self) -> list[str | None]:
        return list(self._sources)

    @cached_property
    def passages(self) -> Sequence[Passage]:
        return LazySequence(len(self._passage_ids), self._read_passage)

    @cached_property
    def document_indices(self) -> IntArray:
        return np.arange(len(self._records), dtype=np.int32).repeat(self._passage_counts)

    @cached_property
    def section_ids(self) -> IntArray:
        local_ids = self._passage_array[:, 0]
        section_counts = np.zeros(len(self._records), np.int32)
        np.maximum.at(section_counts, self.document_indices, local_ids)
        return np.asarray(
            local_ids + (section_counts.cumsum() - section_counts)[self.document_indices], np.int32
        )

    @cached_property
    def term_counts(self) -> IntArray:
        return self._passage_array[:, 1]

    def get_postings(self, term: str, field: Field) -> Postings:
        return self._read_postings(FIELD_PREFIXES[field] + term)

    def get_token_ids(self, passage_index: int) -> bytes:
        with self._snapshot.use_database() as database:
            query = "SELECT token_ids FROM passages WHERE id = ?"
            return bytes(database.execute(query, (self._passage_ids.item(passage_index),)).fetchone()[0])

    def get_document(self, document_id: str) -> Document | None:
        index = self._indices_by_document_id.get(document_id)
        return None if index is None else self.documents[index]

    def filter_documents(self, check: DocumentCheck) -> tuple[PassageStore, list[Unread]]:
        """Only the documents that did not seem English when they were indexed are loaded and checked."""
        reasons = [
            check(self.documents[i]) if r.may_be_foreign else None for i, r in enumerate(self._records)
        ]
        if not any(reasons):
            return self, []
        keep_mask = [not reason for reason in reasons]
        records, sources = [*compress(self._records, keep_mask)], [*compress(self._sources, keep_mask)]
        return StoredPassageStore(self._snapshot, records, sources), [*filter(None, reasons)]

    @cached_property
    def _indices_by_document_id(self) -> dict[str | None, int]:
        return {record.document_id: index for index, record in enumerate(self._records)}

    @cachedmethod(lambda self: self._document_cache, lock=lambda self: self._lock)
    def _read_document(self, index: int) -> Document:
        with self._snapshot.use_database() as database:
            return read_document(database, self._records[index], self._sources[index])

    def _read_passage(self, index: int) -> Passage:
        with self._snapshot.use_database() as database:
            query = "SELECT start, end, headings FROM passages WHERE id = ?"
            start, end, headings = database.execute(query, (self._passage_ids.item(index),)).fetchone()
        document_index, section_id = self.document_indices.item(index), self.section_ids.item(index)
        title = self._records[document_index].title
        return Passage(document_index, start, end, section_id, title, json.loads(headings))

    @cachedmethod(lambda self: self._postings_cache, lock=lambda self: self._lock)
    def _read_postings(self, stored_term: str) -> Postings:
        with self._snapshot.use_database() as database:
            # One string is several times faster to fetch than a row for each occurrence.
            query = "SELECT coalesce(group_concat(doc), '') FROM term_instances WHERE term = ?"
            (joined_ids,) = database.execute(query, (stored_term,)).fetchone()
        passage_ids, frequencies = np.unique(np.fromstring(joined_ids, int, sep=","), return_counts=True)
        positions = self._sorted_ids.searchsorted(passage_ids)
        is_visible = self._sorted_ids[positions] == passage_ids
        return Postings(self._id_order[positions[is_visible]], frequencies[is_visible].astype(np.int32))


def _compute_document_size(document: Document) -> int:
    """The size is clamped, so that the cache admits a few documents of any size."""
    return min(_CACHE_ENTRY_BYTES + len(document.text) + len(document.word_boxes), DOCUMENT_CACHE_BYTES // 4)


def _compute_postings_size(postings: Postings) -> int:
    return _CACHE_ENTRY_BYTES + sum(array.nbytes for array in postings)
