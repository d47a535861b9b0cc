"""The routes."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, File, Query, Request, Response, UploadFile
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from quoth.hf_pipeline.postprocessing import PipelineAnswer
from quoth.server.middleware import ServerConfig
from quoth.server.responses import AsciiJsonResponse
from quoth.server.schemas import (
    AnswerResponse,
    AskFilesRequest,
    AskRequest,
    CandidateResponse,
    ErrorResponse,
    NoAnswerResponse,
    PipelineRequest,
    RankRequest,
    UploadResponse,
)
from quoth.server.service import QuestionService
from quoth.server.site import STATIC_DIRECTORY, configure_site
from quoth.server.viewer import create_viewer_router
from quoth.server.workers import WorkerPool


def create_app(service: QuestionService, config: ServerConfig) -> FastAPI:
    app = FastAPIOffline(
        title="Quoth",
        summary="Answers a question by quoting the exact words of a document.",
        version=version("quoth"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    configure_site(app, config, STATIC_DIRECTORY / "index.html")

    @app.get("/health", name="health")
    async def get_health() -> dict[str, str]:
        """Responds immediately, however busy the server is, and needs no key."""
        return {"status": "ok"}

    # The middleware checks the key. This dependency only makes the OpenAPI docs prompt for it.
    dependencies = [Depends(HTTPBearer(auto_error=False))] if config.api_key else []
    errors: dict[int | str, Any] = {status: {"model": ErrorResponse} for status in ("4XX", "5XX")}
    app.include_router(_create_question_router(service), dependencies=dependencies, responses=errors)
    app.include_router(create_viewer_router(service.find_document))
    return app


def _create_question_router(service: QuestionService) -> APIRouter:
    router = APIRouter()
    # More workers than CPUs, so that a few long requests do not block the short ones.
    workers = WorkerPool(2 * service.reader.threads)

    async def respond[Body](handler: Callable[[Body], Any], body: Body, request: Request) -> Response:
        return await workers.run_handler(lambda: AsciiJsonResponse(handler(body)), request.receive)

    @router.post("/api/ask", response_model=AnswerResponse | NoAnswerResponse)
    async def ask(body: AskRequest, request: Request) -> Response:
        """The answer. If there is none, `text` is null."""
        return await respond(service.ask, body, request)

    @router.post("/api/ask-files", response_model=AnswerResponse | NoAnswerResponse)
    async def ask_files(body: Annotated[AskFilesRequest, File()], request: Request) -> Response:
        """The answer in the uploaded files and the optional `context`. Nothing is stored."""
        return await respond(service.ask, body, request)

    @router.post("/api/rank", response_model=list[CandidateResponse])
    async def rank(body: RankRequest, request: Request) -> Response:
        """Answers that do not overlap, best first, even where `ask` would abstain."""
        return await respond(service.rank, body, request)

    @router.get("/api/documents", name="documents")
    async def list_documents(
        request: Request, limit: Annotated[int | None, Query(ge=0, le=1000)] = None
    ) -> Response:
        """The files that the server was started with, and those that it could not read."""
        await request.body()
        return await respond(service.served.describe_documents, limit, request)

    @router.post("/api/uploads", response_model=UploadResponse)
    async def store_upload(file: UploadFile, request: Request) -> Response:
        """Parse a file and keep it in memory, until it is deleted or has not been used for an hour."""
        return await respond(service.store_upload, file, request)

    @router.delete("/api/uploads/{upload_id}")
    async def delete_upload(upload_id: str) -> dict[str, str]:
        service.uploads.remove_upload(upload_id)
        return {"status": "ok"}

    @router.post("/", name="question_answering", response_model=PipelineAnswer | list[PipelineAnswer])
    async def call_pipeline(body: PipelineRequest, request: Request) -> Response:
        """For `huggingface_hub.InferenceClient`, with the defaults and scores of transformers' pipeline."""
        return await respond(service.call_pipeline, body, request)

    return router
