"""Select the documents that a request searches."""

from threading import Lock

from cachetools import LRUCache, cached

from quoth.cancellation import raise_if_cancelled
from quoth.collection import Collection
from quoth.documents import Document, FileContent, LoadOptions, Unread
from quoth.errors import InputError
from quoth.reader import Reader
from quoth.retrieval.concatenation import concatenate_stores
from quoth.server.schemas import AskFilesRequest, QuestionRequest
from quoth.server.uploads import Upload, UploadStore

_LOAD_OPTIONS = LoadOptions(show_progress=False)
_CACHED_COLLECTION_COUNT = 4


class ContextLoader:
    def __init__(self, reader: Reader, served: Collection, uploads: UploadStore) -> None:
        self._reader = reader
        self._served = served
        self._uploads = uploads
        # A client's next question usually has the same documents, so it can use the same index.
        self._get_collection = cached(LRUCache(_CACHED_COLLECTION_COUNT), lock=Lock())(_build_collection)

    def parse_upload(self, content: FileContent) -> Upload:
        """Raise `DocumentError` if the file cannot be read."""
        collection = self._reader.load_collection(Collection(content, _LOAD_OPTIONS))
        raise_if_cancelled()
        [document] = collection.documents
        return Upload(document, collection.unread, content.data if document.word_boxes else b"")

    def load_context(self, request: QuestionRequest) -> Collection:
        collection = self._reader.load_collection(self._select_documents(request))
        if not collection.documents and not collection.unread:
            raise InputError("There is no context, and this server was started without documents.")
        if not collection.documents:
            raise InputError(f"Nothing could be read. {'; '.join(map(str, collection.unread))}")
        return collection

    def _select_documents(self, request: QuestionRequest) -> Collection:
        uploads = [self._uploads.get_upload(upload_id) for upload_id in request.upload_ids]
        inline = self._load_inline_documents(request)
        if not uploads and not (inline and request.include_served):
            return inline or self._served
        documents = [*(inline.documents if inline else ()), *(upload.document for upload in uploads)]
        unread = [*(inline.unread if inline else ()), *(part for upload in uploads for part in upload.unread)]
        # This refreshes a stored index, which is then another cache key.
        served = self._reader.load_collection(self._served) if request.include_served else None
        return self._get_collection(served, tuple(documents), tuple(unread))

    def _load_inline_documents(self, request: QuestionRequest) -> Collection | None:
        """Return the text and the files that are in the request's body."""
        texts = [] if request.context is None else [Document(request.context)]
        if not isinstance(request, AskFilesRequest):
            return self._reader.load_collection(texts) if texts else None
        self._reader.validate_question(request.question)  # before the slower parsing of the files
        files = [FileContent(file.filename or "upload", file.file.read()) for file in request.files]
        collection = Collection([*texts, *files], _LOAD_OPTIONS)
        raise_if_cancelled()
        return collection


def _build_collection(
    served: Collection | None, documents: tuple[Document, ...], unread: tuple[Unread, ...]
) -> Collection:
    """Only `documents` are split and indexed. The served documents keep the store that they have."""
    distinct = {doc.id: doc for doc in documents if not (served and served.get_document(doc.id))}
    collection = Collection(list(distinct.values()))
    collection.unread = (*served.unread, *unread) if served else unread
    if served:
        collection.store = concatenate_stores([served.store, collection.store])
    return collection
