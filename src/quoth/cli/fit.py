"""`quoth fit`."""

from pathlib import Path
from typing import Annotated

import typer

from quoth.cli.console import print_error
from quoth.cli.dataset_options import DataArgument, read_dataset


def fit(
    data: DataArgument,
    model: Annotated[str, typer.Option(help="A model directory or a Hub id.")],
    output_directory: Annotated[Path, typer.Option("--out", help="The model directory to create.")],
    calibration_path: Annotated[
        Path | None,
        typer.Option("--calibrate-on", help="Held-out questions, if the model was trained on DATA."),
    ] = None,
    target_recall: Annotated[
        float,
        typer.Option(
            "--keep", min=0.5, max=1, help="Target recall: the fraction of gold answers that skimming keeps."
        ),
    ] = 0.93,
    distractor_path: Annotated[
        Path | None,
        typer.Option(
            "--distractors", help="Documents that answer none of the questions, to fit to large collections."
        ),
    ] = None,
) -> None:
    """Fit a model's cascade, null threshold and confidence to labelled questions."""
    from quoth.calibration.fit import fit_model
    from quoth.collection import Collection
    from quoth.conversion import convert_model
    from quoth.models.directory import create_output_directory

    examples = read_dataset(data).examples
    calibration_examples = read_dataset(calibration_path).examples if calibration_path else examples
    distractors = Collection(distractor_path).documents if distractor_path else ()
    with create_output_directory(output_directory) as staging_directory:
        convert_model(model, staging_directory)
        fit_model(model, staging_directory, examples, calibration_examples, target_recall, distractors)
    print_error(f"Use it with --model {output_directory}")
