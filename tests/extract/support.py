"""Helpers that the extraction tests share."""

import csv
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

from helpers import QUOTH

from quoth.extract.workspace import get_workspace_directory
from quoth.fields import FieldQuestion

QUESTIONS = {"tenant": "Who is the tenant?", "rent": "How much is the rent?", "race": "Who won the regatta?"}


class ReaderSpy:
    """Wraps a real reader, records its questions and results, and calls `on_start` and `on_result`."""

    def __init__(self, reader, *, on_start=lambda: None, on_result=lambda: None):
        self.reader, self.on_start, self.on_result = reader, on_start, on_result
        self.questions, self.results = [], []

    def __getattr__(self, name):
        return getattr(self.reader, name)

    def examine_fields(self, pairs, **options):
        self.on_start()
        recorded_pairs = (self.questions.append(pair[0].text) or pair for pair in pairs)
        for field_answers in self.reader.examine_fields(recorded_pairs, **options):
            self.results.append(field_answers)
            yield field_answers
            self.on_result()


def find_answers(reader, question, path, **options):
    [field_answers] = reader.examine_fields([(FieldQuestion(question), path)], **options)
    return field_answers.answers


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edit_rows(path, edit, *, delimiter=",", encoding="utf-8-sig"):
    """Save a CSV table again, after `edit` has changed its list of rows in place."""
    rows = read_rows(path)
    edit(rows)
    headers = dict.fromkeys(header for row in rows for header in row)
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, headers, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def edit_cells(path, row_index, **cells):
    edit_rows(path, lambda rows: rows[row_index].update(cells))


def read_columns(path, *headers):
    return [tuple(row[header] for header in headers) for row in read_rows(path)]


def get_journal_path(output_path):
    return get_workspace_directory(output_path) / "journal.sqlite"


def count_journaled_files(output_path):
    uri = f"{get_journal_path(output_path).as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
        return database.execute("SELECT count(*) FROM files").fetchone()[0]
    return 0


@contextmanager
def start_extract_process(*arguments, output_path):
    """Start `quoth extract`, and yield the process once it has journaled a file."""
    command = [*QUOTH, "extract", *arguments, "-o", output_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not count_journaled_files(output_path):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield process
        finally:
            process.terminate()
