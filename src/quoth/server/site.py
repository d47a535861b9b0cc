"""What every Quoth web application has: the guards, the error format, a page and the static files."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from quoth.server.middleware import AdmissionMiddleware, ServerConfig
from quoth.server.responses import HANDLED_ERRORS, handle_error

STATIC_DIRECTORY = Path(__file__).parent / "static"

# Page images are blobs, because an <img> element cannot send the API key.
_CONTENT_SECURITY_POLICY = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"
# `mimetypes` reads the Windows registry, which may map .js to text/plain. A browser then rejects the script.
_MEDIA_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml"}


def configure_site(app: FastAPI, config: ServerConfig, page_path: Path) -> None:
    """Guard `app`, and serve `page_path` at / and the shared files under /static.

    The API key protects every path under /api/, and every method but GET and HEAD.
    """
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    for error_type in HANDLED_ERRORS:
        app.add_exception_handler(error_type, handle_error)
    app.add_middleware(AdmissionMiddleware, config=config)
    app.mount("/static", StaticFiles(directory=STATIC_DIRECTORY))

    @app.get("/", include_in_schema=False)
    async def get_page() -> FileResponse:
        return FileResponse(page_path, headers={"Content-Security-Policy": _CONTENT_SECURITY_POLICY})
