"""The server side of the document viewer. `static/viewer/viewer.js` is its client."""

from quoth.server.viewer.routes import ViewedDocument, create_viewer_router

__all__ = ["ViewedDocument", "create_viewer_router"]
