"""The entry point, which registers the commands."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from quoth.cli.ask import ask
from quoth.cli.augment import augment
from quoth.cli.command import wrap_command
from quoth.cli.console import configure_logging
from quoth.cli.convert import convert
from quoth.cli.evaluate import evaluate
from quoth.cli.extract import extract
from quoth.cli.fit import fit
from quoth.cli.index import write_index
from quoth.cli.predict import predict
from quoth.cli.review import review
from quoth.cli.serve import serve
from quoth.cli.text import print_text
from quoth.cli.train import train

app = typer.Typer(
    help="Answer a question by quoting the exact words of a document.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMAND_NAMES: dict[object, str] = {evaluate: "eval", print_text: "text", write_index: "index"}
for command in (
    ask,
    extract,
    review,
    write_index,
    print_text,
    serve,
    evaluate,
    predict,
    train,
    augment,
    convert,
    fit,
):
    app.command(_COMMAND_NAMES.get(command))(wrap_command(command))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"quoth {version('quoth')}")
        raise typer.Exit


@app.callback()
def _parse_global_options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    configure_logging()


def main() -> None:
    # A console with a legacy encoding must not turn an answer into an error.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # On Windows, Typer would expand variables and wildcards in every argument, questions and texts included.
    app(windows_expand_args=False)
