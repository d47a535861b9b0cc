"""The routes of the review page."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from quoth.errors import QuothError
from quoth.extract.checking import UnparsedValueError
from quoth.review.file_writer import FileWriter
from quoth.review.schemas import DecisionRequest, UndoRequest
from quoth.review.serialization import serialize_learning_result
from quoth.review.session import ReviewSession
from quoth.server import ServerConfig, configure_site, create_viewer_router
from quoth.server.responses import AsciiJsonResponse, create_error_response

_STATIC_DIRECTORY = Path(__file__).parent / "static"


def create_review_app(session: ReviewSession, writer: FileWriter, config: ServerConfig) -> FastAPI:
    """FastAPI runs each of these routes in a thread, and completes it even if its client disconnects."""
    app = FastAPI(openapi_url=None)
    # The page's modules import the shared ones by relative paths. The longer prefix must be mounted first.
    app.mount("/static/review", StaticFiles(directory=_STATIC_DIRECTORY))
    configure_site(app, config, _STATIC_DIRECTORY / "index.html")
    app.include_router(create_viewer_router(session.find_document))

    @app.exception_handler(QuothError)
    async def handle_storage_error(_: Request, error: QuothError) -> Response:
        return create_error_response(503, str(error))

    @app.get("/api/table")
    def get_table(epoch: str = "", version: int = 0) -> Response:
        return AsciiJsonResponse(
            session.list_changes(epoch, version) | {"file": writer.get_status()._asdict()}
        )

    @app.get("/api/rows/{row_id}")
    def get_row(row_id: int) -> Response:
        return AsciiJsonResponse(session.describe_row(row_id))

    @app.post("/api/decisions")
    def save_decision(body: DecisionRequest) -> Response:
        try:
            return AsciiJsonResponse(session.save_decision(body))
        except UnparsedValueError as error:  # The page offers to keep the text, so it has its own status.
            return create_error_response(400, str(error))

    @app.post("/api/undo")
    def undo_decision(body: UndoRequest) -> Response:
        return AsciiJsonResponse(session.undo_decision(body.decision_id))

    @app.post("/api/learn")
    def learn_fields() -> Response:
        return AsciiJsonResponse(serialize_learning_result(session.table.learn_fields()))

    @app.post("/api/write")
    def write_file() -> Response:
        writer.write_file()
        return AsciiJsonResponse(writer.get_status()._asdict())

    return app
