"""Refit the default model's bundled calibrations: python benchmarks/fit_default.py DATA_DIRECTORY"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from data import BenchmarkData
from long_texts import load_training_articles

from quoth.datasets import write_squad
from quoth.models.directory import ModelDirectory
from quoth.models.registry import BUNDLED_FITS, DEFAULT_MODEL


def main(data: BenchmarkData) -> None:
    with TemporaryDirectory() as temporary_directory:
        data_path, model_path = Path(temporary_directory, "data.json"), Path(temporary_directory, "model")
        write_squad(data.calibration_mixture, data_path)
        distractor_directory = Path(temporary_directory, "distractors")
        distractor_directory.mkdir()
        for article in load_training_articles(data):
            (distractor_directory / article.source).write_text(article.text, encoding="utf-8")
        options = ["--model", DEFAULT_MODEL, "--distractors", distractor_directory, "--out", model_path]
        subprocess.run([sys.executable, "-m", "quoth", "fit", data_path, *options], check=True)
        calibrations = ModelDirectory.read(model_path).calibrations
    BUNDLED_FITS.mkdir(exist_ok=True)
    output_path = BUNDLED_FITS / f"{DEFAULT_MODEL}.json"
    output_path.write_text(calibrations.model_dump_json(indent=2) + "\n")


if __name__ == "__main__":
    main(BenchmarkData(Path(sys.argv[1])))
