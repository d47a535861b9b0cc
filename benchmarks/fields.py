"""Accuracy of `quoth extract` on real receipts, NDAs and orders.

Errors were read on every second document. The others are held out, and are scored apart.
"""

import json
import runpy
import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from baselines import BaselineProcess
from data import BenchmarkData

from quoth import Reader
from quoth.extract import Table, extract, read_questions
from quoth.io.tables import write_table

SET_NAMES = ("receipts", "ndas", "orders")
EXAMPLE_COUNT = 10
# The benchmarks of one process share their journals, so that each scan is recognized once.
_TEMPORARY_DIRECTORY = TemporaryDirectory()
WORK_DIRECTORY = Path(_TEMPORARY_DIRECTORY.name)

type Cells = list[Any]  # of `score_fields.py`


class FieldSet:
    def __init__(self, data: BenchmarkData, name: str) -> None:
        self.directory = WORK_DIRECTORY / "fields" / name
        if not self.directory.exists():
            shutil.unpack_archive(data.find_file("fields.tar.xz"), WORK_DIRECTORY)
        self.table_path = WORK_DIRECTORY / f"{name}.jsonl"
        self.questions = read_questions(self.directory / "questions.csv")
        self.expected = json.loads((self.directory / "expected.json").read_text())
        self.file_names = list(self.expected)
        self.held_out_names, self.example_names = self.file_names[1::2], self.file_names[::2][:EXAMPLE_COUNT]
        self._score_cells = runpy.run_path(str(data.find_file("score_fields.py")))["score_cells"]

    def run_extract(self, reader: Reader, *, with_types: bool = True, examples: Path | None = None) -> None:
        questions = self.questions if with_types else {name: q.text for name, q in self.questions.items()}
        paths = [self.directory / "documents"]
        extract(questions, paths, self.table_path, reader, examples=examples, overwrite=True)

    def write_examples(self) -> Path:
        def format_cell(expected: Mapping[str, list[str]] | None) -> str:
            values = expected.get("all") or expected["any"][:1] if expected else ["[could not be read]"]
            return "; ".join(" ".join(value.split()) for value in values)

        path = self.table_path.with_suffix(".examples.csv")
        rows = (
            [file_name, *(format_cell(self.expected[file_name].get(name)) for name in self.questions)]
            for file_name in self.example_names
        )
        write_table(path, [["file", *self.questions], *rows])
        return path

    def score_files(self, file_names: Iterable[str], table_path: Path | None = None) -> Cells:
        cell_files = [name for name, fields in self.expected.items() for _ in fields]
        cells, selected = self._score_cells(self.directory, table_path or self.table_path), set(file_names)
        return [cell for name, cell in zip(cell_files, cells, strict=True) if name in selected]


def measure_fields(data: BenchmarkData) -> dict[str, Any]:
    """Score typed questions, without examples and with ten. The example rows themselves are not scored."""
    reader, cells, learning_seconds = Reader(), {}, {}
    for name in (*SET_NAMES, "receipt-photos"):
        field_set = FieldSet(data, name)
        field_set.run_extract(reader)
        cells["typed", name] = field_set.score_files(field_set.file_names)
        cells["typed, held out", name] = field_set.score_files(field_set.held_out_names)
        if name in SET_NAMES:
            start_time = time.perf_counter()
            field_set.run_extract(reader, examples=field_set.write_examples())
            learning_seconds[name] = time.perf_counter() - start_time
            other_names = set(field_set.file_names) - set(field_set.example_names)
            cells["examples", name] = field_set.score_files(other_names)
            cells["examples, held out", name] = field_set.score_files(field_set.held_out_names)
    return summarize_runs(cells) | {"learning_seconds": learning_seconds}


def measure_untyped_fields(data: BenchmarkData) -> dict[str, Any]:
    """Score the same questions without their types."""
    reader, cells = Reader(), {}
    for name in SET_NAMES:
        field_set = FieldSet(data, name)
        field_set.run_extract(reader, with_types=False)
        cells["untyped", name] = field_set.score_files(field_set.file_names)
        cells["untyped, held out", name] = field_set.score_files(field_set.held_out_names)
    return summarize_runs(cells)


def measure_pipeline_fields(data: BenchmarkData) -> dict[str, Any]:
    """Score the transformers pipeline on the held-out documents. It is given the text that Quoth reads."""
    reader, cells = Reader(), {}
    with BaselineProcess("pipeline") as baseline:
        for name in SET_NAMES:
            field_set = FieldSet(data, name)
            field_set.run_extract(reader)
            table, rows = Table(field_set.table_path), []
            for row in table.iter_rows():
                file_name, document = Path(row.file.source).name, table.get_document(row.file.id)
                if document and file_name in field_set.held_out_names:
                    names = list(field_set.expected[file_name])
                    texts = baseline.get_answers(
                        [(field_set.questions[n].text, document.text) for n in names]
                    )
                    answers = {
                        n: {"answer": text, "confidence": 0} for n, text in zip(names, texts, strict=True)
                    }
                    rows.append(json.dumps({"file": file_name, "answers": answers}))
            table_path = field_set.table_path.with_suffix(".pipeline.jsonl")
            table_path.write_text("\n".join(rows))
            cells["pipeline, held out", name] = field_set.score_files(field_set.held_out_names, table_path)
    return summarize_runs(cells)


def summarize_runs(cells: Mapping[tuple[str, str], Cells]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for (run_name, set_name), set_cells in cells.items():
        all_cells = [cell for name in SET_NAMES for cell in cells[run_name, name]]
        results.setdefault(run_name, {"all": summarize_cells(all_cells)})[set_name] = summarize_cells(
            set_cells
        )
    return results


def summarize_cells(cells: Cells) -> dict[str, float]:
    """Return percentages. A confident cell has a confidence of 0.8 or more."""
    confident = [cell.is_correct for cell in cells if cell.confidence >= 0.8]
    return {
        "cells": len(cells),
        "correct": 100 * sum(cell.is_correct for cell in cells) / len(cells),
        "wrong": 100 * sum(not cell.is_correct and not cell.is_empty for cell in cells) / len(cells),
        "confident": 100 * len(confident) / len(cells),
        "confident_correct": 100 * sum(confident) / max(len(confident), 1),
    }
