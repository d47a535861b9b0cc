"""The contexts that a question can be asked of, and a cache of prepared ones."""

import os
import threading
from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from quoth.documents import Document, FileContent, LoadOptions, Source, Unread, find_files, load
from quoth.documents.index_scope import is_index_path
from quoth.errors import DocumentError, InputError
from quoth.io.file_signatures import read_signature
from quoth.retrieval.concatenation import concatenate_stores
from quoth.retrieval.index import PassageIndex
from quoth.retrieval.store import DocumentCheck, PassageStore

if TYPE_CHECKING:
    from quoth.indexing.loading import LoadedIndex

CACHE_CAPACITY_CHARACTERS = 4_000_000
MAX_CACHE_ENTRIES = 32

_refresh_lock = threading.Lock()


class Collection:
    """Documents that are parsed, split and indexed once, for many questions.

    `unread` lists the files that could not be read. If `context` is one unreadable file, its
    `DocumentError` is raised instead. The documents of a stored index come first, and are loaded on access.
    """

    def __init__(self, context: Source | Sequence[Source], options: LoadOptions | None = None) -> None:
        sources, options = _list_sources(context), options or LoadOptions()
        self._is_single_file = len(sources) == 1 and _is_file(sources[0])
        index_paths = [Path(s) for s in sources if isinstance(s, os.PathLike) and is_index_path(s)]
        self._indexes = [_load_index(path, options) for path in index_paths]
        self._arguments = (sources, options) if index_paths else None
        self._latest: Collection | None = None
        other_sources = [source for source in sources if not is_index_path(source)]
        documents, unread = load(other_sources, options, raise_if_single=self._is_single_file)
        self.unread: tuple[Unread, ...] = (*(u for index in self._indexes for u in index.unread), *unread)
        stores = [*(index.store for index in self._indexes), PassageStore(tuple(documents))]
        self.store = concatenate_stores(stores)

    @property
    def documents(self) -> Sequence[Document]:
        return self.store.documents

    @property
    def sources(self) -> list[str | None]:
        """The `source` of each document. No stored document is loaded."""
        return self.store.sources

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex.from_store(self.store)

    def get_document(self, document_id: str) -> Document | None:
        """Return the document whose `id` is `document_id`, such as that of an `Answer`."""
        return self.store.get_document(document_id)

    def refresh(self) -> Collection:
        """Return `self`, or if a stored index or one of its files has changed, a new collection.

        A `Reader` calls this before each question.
        """
        if self._arguments is None:
            return self
        with _refresh_lock:
            if not all(index.is_current() for index in (self._latest or self)._indexes):
                self._latest = Collection(*self._arguments)
            return self._latest or self

    def filter_documents(self, check: DocumentCheck) -> Collection:
        """Return a collection in which the documents that `check` rejects are unread. It may be `self`."""
        store, rejected = self.store.filter_documents(check)
        if not rejected:
            return self
        if self._is_single_file:
            raise DocumentError(rejected[0].source, rejected[0].cause)
        collection = copy(self)
        collection.store, collection.unread = store, (*self.unread, *rejected)
        vars(collection).pop("index", None)
        return collection


type Context = Source | Sequence[Source] | Collection


class CollectionFilter:
    """Caches the result of `Collection.filter_documents` for as long as each collection is alive."""

    def __init__(self, check: DocumentCheck) -> None:
        self._check = check
        # None stands for the key itself, which a value must not refer to.
        self._results = WeakKeyDictionary[Collection, Collection | None]()

    def filter_collection(self, collection: Collection) -> Collection:
        if collection not in self._results:
            filtered = collection.filter_documents(self._check)
            self._results[filtered] = None
            if filtered is not collection:
                self._results[collection] = filtered
        return self._results[collection] or collection


class CollectionCache:
    """A thread-safe LRU cache from a context to its `Collection`. A changed file is a cache miss."""

    def __init__(self) -> None:
        self._collections = LRUCache[Hashable, Collection](CACHE_CAPACITY_CHARACTERS, _compute_entry_size)
        self._lock = threading.Lock()

    def get_collection(self, context: Context) -> Collection:
        if isinstance(context, Collection):
            return context.refresh()
        sources = _list_sources(context)
        key = tuple(
            _compute_path_key(Path(source)) if isinstance(source, os.PathLike) else source
            for source in sources
        )
        with self._lock:
            collection = self._collections.get(key)
        collection = collection.refresh() if collection else Collection(sources)
        with self._lock:
            self._collections[key] = collection
        return collection


def _compute_entry_size(collection: Collection) -> int:
    """The character count, clamped to limit the number of entries and to admit one entry of any size."""
    min_size, max_size = CACHE_CAPACITY_CHARACTERS // MAX_CACHE_ENTRIES, CACHE_CAPACITY_CHARACTERS * 3 // 4
    return min(max(collection.store.character_count, min_size), max_size)


def _list_sources(context: Source | Sequence[Source]) -> list[Source]:
    sources: list[Source] = []
    for source in context if isinstance(context, list | tuple) else [context]:
        if not isinstance(source, str | os.PathLike | FileContent | Document):
            raise InputError(
                "A context is a str, a Path, a Document, a list of those, or a Collection, "
                f"not {type(source).__name__}."
            )
        sources.append(source)
    return sources


def _load_index(path: Path, options: LoadOptions) -> LoadedIndex:
    from quoth.indexing.loading import load_index  # Other contexts need no SQLite.

    return load_index(path, options)


def _is_file(source: Source) -> bool:
    if isinstance(source, os.PathLike):
        return not (Path(source).is_dir() or is_index_path(source))
    return isinstance(source, FileContent)


def _compute_path_key(path: Path) -> Hashable:
    """Return a value that is equal for two calls only if no file under `path` changed between them."""
    if is_index_path(path):
        return path, path.absolute()  # `Collection.refresh` detects its changes.
    files = find_files(path) if path.is_dir() else [path]
    return path, *((file, read_signature(file) or object()) for file in files)
