"""The viewer's routes. A client names a document by an opaque id, and never by a path."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from starlette.exceptions import HTTPException

from quoth.documents import Document
from quoth.errors import DocumentError, InputError
from quoth.server.responses import AsciiJsonResponse
from quoth.server.viewer.page_images import render_page_image
from quoth.server.viewer.text_blocks import build_blocks, find_chunk_starts
from quoth.server.workers import WorkerPool

MAX_IMAGE_WIDTH = 4000
MAX_SPAN_CHARACTERS = 100_000
_THREAD_COUNT = 4  # The viewer has its own threads, so that it does not wait for questions.


@dataclass(frozen=True)
class ViewedDocument:
    """A document, and a function that returns the bytes that it was parsed from.

    `read_file` is called for each page image. If the file is missing or has changed, it must raise
    `DocumentError`. The viewer then displays the error's cause and the text.
    """

    document: Document
    read_file: Callable[[], bytes]


def create_viewer_router(find_document: Callable[[str], ViewedDocument | None]) -> APIRouter:
    """Serve documents under /api/viewer. `find_document` is called in a worker thread for each request."""
    router = APIRouter(prefix="/api/viewer/{document_id}", include_in_schema=False)
    workers = WorkerPool(_THREAD_COUNT)

    async def respond(request: Request, handler: Callable[..., Any], *args: int) -> Response:
        def build_response() -> Response:
            viewed = find_document(request.path_params["document_id"])
            if viewed is None:
                raise HTTPException(404, "This document is no longer on the server.")
            try:
                content = handler(viewed, *args)
            except DocumentError as error:  # Its message has the file's path.
                raise HTTPException(409, f"The page cannot be displayed: {error.cause}.") from None
            is_image = isinstance(content, bytes)
            return Response(content, media_type="image/jpeg") if is_image else AsciiJsonResponse(content)

        await request.body()
        return await workers.run_handler(build_response, request.receive)

    @router.get("")
    async def get_outline(request: Request) -> Response:
        return await respond(request, _build_outline)

    @router.get("/span")
    async def get_span(request: Request, start: int, end: int) -> Response:
        return await respond(request, _describe_span, start, end)

    @router.get("/blocks")
    async def get_blocks(request: Request, start: int, end: int) -> Response:
        return await respond(request, _list_blocks, start, end)

    @router.get("/pages/{page_number}/words")
    async def get_words(request: Request, page_number: int) -> Response:
        return await respond(request, _list_words, page_number)

    @router.get("/pages/{page_number}/image")
    async def get_image(
        request: Request, page_number: int, width: Annotated[int, Query(ge=1, le=MAX_IMAGE_WIDTH)]
    ) -> Response:
        return await respond(request, _render_page, page_number, width)

    return router


def _build_outline(viewed: ViewedDocument) -> dict[str, Any]:
    document = viewed.document
    page_starts, notice = document.page_starts if document.word_boxes else (), None
    if page_starts:
        try:
            viewed.read_file()
        except DocumentError as error:
            page_starts, notice = (
                (),
                f"This is the text that was read. The file cannot be displayed: {error.cause}.",
            )
    return {
        "length": len(document.text),
        "chunk_starts": find_chunk_starts(document.text),
        "page_starts": page_starts,
        "notice": notice,
    }


def _describe_span(viewed: ViewedDocument, start: int, end: int) -> dict[str, Any]:
    _validate_span(viewed.document, start, end)
    return {"text": viewed.document.text[start:end], "boxes": viewed.document.get_boxes(start, end)}


def _list_blocks(viewed: ViewedDocument, start: int, end: int) -> list[dict[str, Any]]:
    _validate_span(viewed.document, start, end)
    return build_blocks(viewed.document, start, end)


def _list_words(viewed: ViewedDocument, page_number: int) -> list[dict[str, Any]]:
    """List a page's words in reading order. A column name that each row repeats is listed once."""
    document = viewed.document
    _validate_page_number(document, page_number)
    words: dict[tuple[float, ...], dict[str, Any]] = {}
    for record in document.iter_word_boxes():
        if record[2] == page_number:
            start, end, box = record[0], record[1], record[3:]
            words.setdefault(box, {"start": start, "end": end, "text": document.text[start:end], "box": box})
    return list(words.values())


def _render_page(viewed: ViewedDocument, page_number: int, width: int) -> bytes:
    _validate_page_number(viewed.document, page_number)
    return render_page_image(viewed.read_file(), viewed.document.source or "", page_number, width)


def _validate_span(document: Document, start: int, end: int) -> None:
    if not 0 <= start <= end <= len(document.text):
        raise InputError(f"The span {start}..{end} is outside the text, of length {len(document.text)}.")
    if end - start > MAX_SPAN_CHARACTERS:
        raise InputError(f"The span is over the limit of {MAX_SPAN_CHARACTERS:,} characters.")


def _validate_page_number(document: Document, page_number: int) -> None:
    if not (document.word_boxes and 1 <= page_number <= len(document.page_starts)):
        raise HTTPException(404, f"The document has no page {page_number}.")
