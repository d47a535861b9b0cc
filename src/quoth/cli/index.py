"""`quoth index`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quoth.cli.command import EXIT_ERROR
from quoth.cli.console import print_error, print_unread
from quoth.cli.inputs import build_load_options
from quoth.cli.options import ExcludeOption, IncludeOption, ThreadsOption
from quoth.config import DEFAULT_PARSE_TIMEOUT_SECONDS
from quoth.errors import InputError

if TYPE_CHECKING:
    from quoth.indexing.build import IndexSummary


def write_index(
    paths: Annotated[
        list[Path], typer.Argument(help="Files and directories, or one index to refresh.", readable=False)
    ],
    output_path: Annotated[Path | None, typer.Option("--out", "-o", help="The index: NAME.quoth.")] = None,
    ray: Annotated[bool, typer.Option("--ray", help="Parse on Ray Data, on this machine.")] = False,
    ray_address: Annotated[str | None, typer.Option(help="Parse on the Ray cluster at this address.")] = None,
    parse_timeout: Annotated[
        int, typer.Option(min=1, max=10**6, help="The seconds that parsing one file may take, including OCR.")
    ] = DEFAULT_PARSE_TIMEOUT_SECONDS,
    include: IncludeOption = None,
    exclude: ExcludeOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Write or refresh an index, which then serves wherever a path does."""
    from quoth.documents.index_scope import is_index_path
    from quoth.indexing.build import build_index
    from quoth.indexing.executors import LocalExecutor, RayExecutor

    if len(paths) == 1 and is_index_path(paths[0]) and output_path in (None, paths[0]):
        paths, output_path = [], paths[0]
    if output_path is None:
        raise InputError("Name the index with -o NAME.quoth.")
    executor = (
        RayExecutor(address=ray_address, worker_count=threads, timeout_seconds=parse_timeout)
        if ray or ray_address
        else LocalExecutor(worker_count=threads, timeout_seconds=parse_timeout)
    )
    summary = build_index(paths, output_path, build_load_options(include, exclude), executor)
    _print_summary(summary, output_path)
    if 0 < summary.unreadable_count == summary.file_count:
        raise typer.Exit(EXIT_ERROR)


def _print_summary(summary: IndexSummary, output_path: Path) -> None:
    print_unread(summary.unread)
    counts = {
        "unchanged": summary.file_count - summary.parsed_count,
        "removed": summary.removed_count,
        "could not be read": summary.unreadable_count,
    }
    details = "".join(f", {count:,} {label}" for label, count in counts.items() if count)
    noun = "file" if summary.file_count == 1 else "files"
    print_error(f"Wrote {output_path}: {summary.file_count:,} {noun}{details}.")
