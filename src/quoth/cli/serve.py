"""`quoth serve`."""

from pathlib import Path
from typing import Annotated

import typer

from quoth.cli.console import print_unread
from quoth.cli.inputs import build_load_options
from quoth.cli.options import (
    ApiKeyOption,
    ExcludeOption,
    FullOption,
    HostOption,
    IncludeOption,
    MinConfidenceOption,
    ModelOption,
    PortOption,
    PrecisionOption,
    ThreadsOption,
)
from quoth.config import Precision
from quoth.errors import require_extra


def serve(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and directories to serve.")] = None,
    port: PortOption = 8000,
    host: HostOption = "127.0.0.1",
    api_key: ApiKeyOption = None,
    max_body_mb: Annotated[int, typer.Option(min=1, help="A larger request gets 413.")] = 50,
    max_queue: Annotated[int, typer.Option(min=1, help="With this many in flight, a request gets 503.")] = 64,
    timeout: Annotated[int, typer.Option(min=1, help="A request's overall deadline, in seconds.")] = 600,
    include: IncludeOption = None,
    exclude: ExcludeOption = None,
    model: ModelOption = None,
    full: FullOption = False,
    precision: PrecisionOption = Precision.INT8,
    threads: ThreadsOption = None,
    min_confidence: MinConfidenceOption = None,
) -> None:
    """Run the web page and the HTTP API."""
    require_extra("serve", "fastapi", "fastapi_offline", "PIL", "python_multipart", "uvicorn")
    from quoth.collection import Collection
    from quoth.reader import Reader
    from quoth.server import QuestionService, ServerConfig, create_app, create_listener, run_server
    from quoth.server.served import ServedDocuments, collect_file_signatures

    with create_listener(host, port, has_api_key=bool(api_key)) as listener:
        options = build_load_options(include, exclude)
        signatures = collect_file_signatures(paths or [], options)
        collection = Collection(paths or [], options)
        reader = Reader(model, skim=not full, precision=precision, threads=threads)
        collection = reader.load_collection(collection)
        print_unread(collection.unread)
        service = QuestionService(reader, ServedDocuments(collection, signatures), min_confidence)
        service.warm_up()
        app = create_app(service, ServerConfig(api_key, max_body_mb, max_queue, timeout))
        run_server(app, listener, timeout)
