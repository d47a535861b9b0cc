"""The HTTP API and the web page."""

from quoth.server.app import create_app
from quoth.server.middleware import ServerConfig
from quoth.server.runner import create_listener, run_server
from quoth.server.service import QuestionService
from quoth.server.site import configure_site
from quoth.server.viewer import ViewedDocument, create_viewer_router

__all__ = [
    "QuestionService",
    "ServerConfig",
    "ViewedDocument",
    "configure_site",
    "create_app",
    "create_listener",
    "create_viewer_router",
    "run_server",
]
