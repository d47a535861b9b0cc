"""The documents that the server was started with, and their files."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from quoth.collection import Collection
from quoth.documents import LoadOptions, find_files, read_file_content
from quoth.errors import DocumentError
from quoth.io.file_signatures import read_signature
from quoth.io.limits import MAX_BYTES
from quoth.server.viewer import ViewedDocument


def collect_file_signatures(paths: Iterable[Path], options: LoadOptions) -> dict[str, str | None]:
    """Return the signature of each file under `paths`. Call it before the files are parsed."""
    return {str(file): read_signature(file) for path in paths for file in find_files(path, options)}


class ServedDocuments:
    """`signatures` is the result of `collect_file_signatures`."""

    def __init__(self, collection: Collection, signatures: dict[str, str | None]) -> None:
        self.collection = collection
        self._signatures = signatures

    def describe_documents(self, limit: int | None) -> dict[str, Any]:
        """An id requires loading its document, so ids are listed only with a `limit`."""
        collection = self.collection.refresh()
        ids = {} if limit is None else {"document_ids": [doc.id for doc in collection.documents[:limit]]}
        return ids | {
            "documents": collection.sources[:limit],
            "document_count": len(collection.documents),
            "unread": [*map(asdict, collection.unread)],
        }

    def find_document(self, document_id: str) -> ViewedDocument | None:
        document = self.collection.refresh().get_document(document_id)
        if document is None:
            return None
        return ViewedDocument(document, partial(self._read_file, document.source or ""))

    def _read_file(self, source: str) -> bytes:
        # A file of a stored index is not in `_signatures`, because `refresh` drops it when it changes.
        signature = read_signature(source)
        if signature is None or signature != self._signatures.get(source, signature):
            raise DocumentError(source, "it was changed or deleted after it was read")
        return _read_cached_file(source, signature)


# Each entry counts as at least a quarter of the capacity, so that the cache holds only the files in view.
@cached(LRUCache(MAX_BYTES, lambda data: max(len(data), MAX_BYTES // 4)), lock=Lock())
def _read_cached_file(source: str, signature: str) -> bytes:
    return read_file_content(Path(source)).data
