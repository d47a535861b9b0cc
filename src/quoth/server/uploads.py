"""Uploaded files, which are parsed once and kept in memory for later questions and for the viewer."""

import secrets
from dataclasses import dataclass, field
from threading import Lock

from cachetools import TTLCache
from starlette.exceptions import HTTPException

from quoth.documents import Document, Unread
from quoth.errors import InputError
from quoth.server.viewer import ViewedDocument

UPLOAD_TTL_SECONDS = 3600
UPLOAD_CAPACITY_BYTES = 1_000_000_000
_MIN_ENTRY_BYTES = 10_000  # This limits the number of small files.


@dataclass(frozen=True)
class Upload:
    """`data` is the file's content, or empty if the document has no pages to display."""

    document: Document
    unread: tuple[Unread, ...]
    data: bytes = field(repr=False)

    @property
    def byte_count(self) -> int:
        """An estimate of the memory in use."""
        document = self.document
        return max(len(self.data) + 2 * len(document.text) + len(document.word_boxes), _MIN_ENTRY_BYTES)


class UploadStore:
    """An upload's id is a random secret, so only the client that uploaded a file can refer to it.

    An upload expires after `UPLOAD_TTL_SECONDS` without use. A full store evicts the least recently used.
    """

    def __init__(self) -> None:
        self._uploads: TTLCache[str, Upload] = TTLCache(
            UPLOAD_CAPACITY_BYTES, UPLOAD_TTL_SECONDS, getsizeof=lambda upload: upload.byte_count
        )
        self._lock = Lock()

    def add_upload(self, upload: Upload) -> str:
        if upload.byte_count > UPLOAD_CAPACITY_BYTES:
            raise InputError(f"The upload is over the limit of {UPLOAD_CAPACITY_BYTES // 10**6:,} MB.")
        upload_id = secrets.token_urlsafe(24)
        with self._lock:
            self._uploads[upload_id] = upload
        return upload_id

    def remove_upload(self, upload_id: str) -> None:
        with self._lock:
            self._uploads.pop(upload_id, None)

    def get_upload(self, upload_id: str) -> Upload:
        if upload := self._renew_upload(upload_id):
            return upload
        raise HTTPException(410, "An upload has expired, or its id is unknown. Upload the file again.")

    def find_document(self, upload_id: str) -> ViewedDocument | None:
        upload = self._renew_upload(upload_id)
        return ViewedDocument(upload.document, lambda: upload.data) if upload else None

    def _renew_upload(self, upload_id: str) -> Upload | None:
        with self._lock:
            self._uploads.expire()
            if upload := self._uploads.get(upload_id):
                self._uploads[upload_id] = upload
            return upload
