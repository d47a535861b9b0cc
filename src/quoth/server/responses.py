"""JSON responses. Every error has the body `{"error": reason}`."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from quoth.errors import DocumentError, InputError

HANDLED_ERRORS = (HTTPException, RequestValidationError, InputError, DocumentError)


class ClientDisconnectedError(HTTPException):
    """Its status, nginx's 499, appears only in the log."""

    def __init__(self) -> None:
        super().__init__(499, "The client closed the connection.")


class AsciiJsonResponse(JSONResponse):
    def render(self, content: Any) -> bytes:
        # A document may contain a lone surrogate, which JSON can escape but UTF-8 cannot encode.
        return json.dumps(content).encode()


def create_error_response(
    status: int, reason: str, headers: Mapping[str, str] | None = None
) -> AsciiJsonResponse:
    return AsciiJsonResponse({"error": reason}, status, headers)


async def handle_error(_: Request | None, error: Exception) -> AsciiJsonResponse:
    """Convert one of `HANDLED_ERRORS` to its response."""
    if isinstance(error, HTTPException):
        return create_error_response(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        return create_error_response(422, _format_request_error(error))
    return create_error_response(422, str(error))


def _format_request_error(error: RequestValidationError) -> str:
    detail = error.errors()[0]
    if detail["type"] == "json_invalid":
        return f"The body is not valid JSON: {detail['ctx']['error']}, at character {detail['loc'][-1]}."
    if len(detail["loc"]) == 1:
        return "The body must be a JSON object, sent with Content-Type: application/json."
    reason = detail["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{'.'.join(map(str, detail['loc'][1:]))[:100]}: {reason[:300]}."
