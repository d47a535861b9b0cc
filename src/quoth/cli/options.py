"""The options that several commands share."""

from typing import Annotated

import typer

from quoth.config import MAX_THREAD_COUNT, Precision

MODEL_HELP = "A bundled model ('compact', the default, or 'bidaf'), a model directory or a Hub id."

ModelOption = Annotated[str | None, typer.Option("--model", help=MODEL_HELP)]
FullOption = Annotated[
    bool, typer.Option("--full", help="Run the whole model on all text, with no skimming.")
]
PrecisionOption = Annotated[
    Precision, typer.Option("--precision", help="fp32 matches the checkpoint; int8 is faster.")
]
ThreadsOption = Annotated[
    int | None,
    typer.Option("--threads", min=1, max=MAX_THREAD_COUNT, help="The CPU threads to use. Default: all."),
]
MinConfidenceOption = Annotated[
    float | None,
    typer.Option(
        "--min-confidence", min=0, max=1, help="The minimum confidence to accept; 0 always answers."
    ),
]
IncludeOption = Annotated[
    list[str] | None,
    typer.Option("--include", metavar="GLOB", help="In directories, read only matching files. Repeatable."),
]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="GLOB", help="In directories, skip matching paths. Repeatable."),
]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 selects any free port.")]
HostOption = Annotated[str, typer.Option(help="Any address but loopback needs an API key.")]
ApiKeyOption = Annotated[
    str | None, typer.Option(envvar="QUOTH_API_KEY", help="Clients must send this as a bearer token.")
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output file even if Quoth did not write it.")
]
