"""`quoth review`."""

import logging
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from quoth.cli.console import print_error
from quoth.cli.options import ApiKeyOption, HostOption, PortOption
from quoth.errors import require_extra

_MAX_BODY_MB = 2
_MAX_QUEUE = 64
_TIMEOUT_SECONDS = 3600  # Learning reads every row's document.


def review(
    table_path: Annotated[Path, typer.Argument(metavar="TABLE", help="The output of 'quoth extract'.")],
    port: PortOption = 0,
    host: HostOption = "127.0.0.1",
    api_key: ApiKeyOption = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the default browser.")] = True,
) -> None:
    """Check and correct an extracted table, beside its documents."""
    require_extra("serve", "fastapi", "fastapi_offline", "PIL", "python_multipart", "uvicorn")
    from quoth.extract import Table
    from quoth.review import FileWriter, ReviewSession, create_review_app
    from quoth.server import ServerConfig, create_listener, run_server
    from quoth.server.runner import format_url

    table = Table(table_path)
    logging.getLogger("quoth.server.middleware").setLevel(logging.WARNING)  # It logs each decision's request.
    config = ServerConfig(api_key, _MAX_BODY_MB, _MAX_QUEUE, _TIMEOUT_SECONDS)
    with create_listener(host, port, has_api_key=bool(api_key)) as listener, FileWriter(table) as writer:
        app = create_review_app(ReviewSession(table), writer, config)
        if browser:  # `webbrowser.open` may block until the browser exits.
            Thread(target=webbrowser.open, args=[format_url(listener)], daemon=True).start()
        run_server(app, listener, _TIMEOUT_SECONDS)
    print_error(f"{table_path} has every decision.")
