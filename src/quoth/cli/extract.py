"""`quoth extract`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quoth.cli.command import EXIT_ERROR
from quoth.cli.console import print_error, print_image_summary
from quoth.cli.inputs import build_load_options
from quoth.cli.options import (
    ExcludeOption,
    FullOption,
    IncludeOption,
    MinConfidenceOption,
    ModelOption,
    PrecisionOption,
    ThreadsOption,
)
from quoth.config import DEFAULT_PARSE_TIMEOUT_SECONDS, Precision
from quoth.text.formatting import format_truncated_list

if TYPE_CHECKING:
    from quoth.extract import ExtractionSummary

_MAX_PRINTED_ERRORS = 10


def extract(
    questions: Annotated[
        Path,
        typer.Argument(help="A text file with one question per line, or a table of name, question and type."),
    ],
    paths: Annotated[list[Path], typer.Argument(help="Files and directories to read.", readable=False)],
    output_path: Annotated[Path, typer.Option("--out", "-o", help="The table: .csv, .tsv, .xlsx or .jsonl.")],
    examples: Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help="Learn from right answers: a file column, and one for each field."
        ),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Start again, without the table's corrections. A backup is kept."),
    ] = False,
    ray: Annotated[bool, typer.Option("--ray", help="Run on Ray Data, on this machine.")] = False,
    ray_address: Annotated[str | None, typer.Option(help="Run on the Ray cluster at this address.")] = None,
    parse_timeout: Annotated[
        int, typer.Option(min=1, max=10**6, help="The seconds that parsing one file may take, including OCR.")
    ] = DEFAULT_PARSE_TIMEOUT_SECONDS,
    include: IncludeOption = None,
    exclude: ExcludeOption = None,
    model: ModelOption = None,
    full: FullOption = False,
    precision: PrecisionOption = Precision.INT8,
    threads: ThreadsOption = None,
    min_confidence: MinConfidenceOption = None,
) -> None:
    """Ask the same questions of every file, and write a table with a row for each. Edits to it are kept."""
    from quoth import extract as extraction
    from quoth.reader import Reader

    executor = extraction.RayExecutor(ray_address) if ray or ray_address else None
    summary = extraction.extract(
        extraction.read_questions(questions),
        paths,
        output_path,
        Reader(model, skim=not full, precision=precision, threads=threads),
        examples=examples,
        min_confidence=min_confidence,
        overwrite=overwrite,
        excluded_paths=[questions],
        executor=executor,
        load_options=build_load_options(include, exclude),
        parse_timeout_seconds=parse_timeout,
    )
    _print_summary(summary, output_path)
    if summary.unreadable_count == summary.rows:
        raise typer.Exit(EXIT_ERROR)


def _print_summary(summary: ExtractionSummary, output_path: Path) -> None:
    for unread in [entry for entry in summary.unread if not entry.is_image][:_MAX_PRINTED_ERRORS]:
        print_error(f"quoth: {unread}")
    print_image_summary(summary.unread)
    for report in summary.learned_fields:
        print_error(f"{report.name}: {report.summary}")
        if missing := [f"{text!r:.60} in {source}" for source, text in report.missing_values]:
            print_error(format_truncated_list(f"{report.name}: not found, so not learnt", missing))
    if summary.stale_count:
        print_error(f"quoth: checked cells whose file has changed: {summary.stale_count}. See 'problem'.")
    if summary.backup_directory:
        print_error(f"The previous table and its corrections are in {summary.backup_directory}.")
    counts = {
        "kept from an earlier run": summary.reused_count,
        "partly read": len(summary.unread) - summary.unreadable_count,
        "could not be read": summary.unreadable_count,
        "more kept for the edits in their rows": summary.absent_count,
        f"checked {'cell' if summary.checked_count == 1 else 'cells'}": summary.checked_count,
    }
    details = "".join(f", {count} {label}" for label, count in counts.items() if count)
    print_error(f"Wrote {output_path}: {summary.rows} {'file' if summary.rows == 1 else 'files'}{details}.")
