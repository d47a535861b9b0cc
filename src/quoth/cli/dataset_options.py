"""The options and loading that the commands for labelled data share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from quoth.cli.console import print_error

if TYPE_CHECKING:
    from quoth.datasets import Dataset

DataArgument = Annotated[
    Path,
    typer.Argument(
        help="SQuAD JSON, JSON Lines, Parquet, CSV, XLSX, a Label Studio or Haystack export, "
        "or a corrected table of extract."
    ),
]
AllIdsOption = Annotated[
    bool, typer.Option("--all-ids", help="List every question that was repaired, skipped or missing.")
]


def get_max_listed_ids(all_ids: bool) -> int | None:
    """The number of question ids that one message lists, or None for no limit."""
    return None if all_ids else 10


def read_dataset(
    path: Path, all_ids: bool = False, *, labelled: bool = True, keep_unlabelled: bool = False
) -> Dataset:
    """Load a data file, and print what was repaired or skipped."""
    from quoth.datasets import load_dataset
    from quoth.extract.labels import load_table_dataset
    from quoth.extract.table_file import is_output_table

    options = {"labelled": labelled, "keep_unlabelled": keep_unlabelled}
    dataset = (is_output_table(path) and load_table_dataset(path, **options)) or load_dataset(path, **options)
    for line in dataset.report(get_max_listed_ids(all_ids)):
        print_error(line)
    return dataset
