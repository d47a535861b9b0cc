"""The journal's stored format, its cache keys, and write failures.

`format-1/` has the table and journal that Quoth 0.1.0 wrote for
`quoth extract questions.csv documents -o table.csv --min-confidence 0 --model FORMAT_1_MODEL`.
"""

import gc
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import fields
from datetime import date
from decimal import Decimal
from importlib.metadata import version
from itertools import product
from pathlib import Path

import pytest
from extract.support import (
    QUESTIONS,
    ReaderSpy,
    edit_cells,
    find_answers,
    get_journal_path,
    read_columns,
    read_rows,
)
from helpers import limit_file_size
from openpyxl import Workbook

from quoth import QuothError, Reader
from quoth.documents import LoadOptions
from quoth.extract import Table, extract, migrations, read_questions
from quoth.extract.cells import ExtractedAnswer
from quoth.extract.table_file import is_output_table
from quoth.io.tables import read_table
from quoth.io.workbooks import save_workbook

FORMAT_1 = Path(__file__).parent / "format-1"
FORMAT_1_MODEL = FORMAT_1 / "model"


def execute_sql(journal_path, statement, *parameters):
    with closing(sqlite3.connect(journal_path, autocommit=True)) as database:
        return database.execute(statement, parameters).fetchall()


@pytest.fixture
def format_1_table(tmp_path, monkeypatch):
    """A copy of the stored job in the working directory, with the journal's absolute paths updated."""
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    journal_path = get_journal_path(Path("table.csv"))
    journal_path.parent.mkdir()
    Path("journal.sqlite").rename(journal_path)
    for (key,) in execute_sql(journal_path, "SELECT path FROM outcomes"):
        path = Path("documents", Path(os.fsdecode(key)).name).absolute()
        execute_sql(journal_path, "UPDATE outcomes SET path = ? WHERE path = ?", os.fsencode(path), key)
    return Path("table.csv")


def test_format_1_job_is_asked_again_and_replaces_its_table(format_1_table):
    questions, reader = read_questions(Path("questions.csv")), Reader(FORMAT_1_MODEL)
    options = {"min_confidence": 0.0, "load_options": LoadOptions(ocr=False)}
    summaries = [extract(questions, [Path("documents")], format_1_table, reader, **options) for _ in range(2)]
    assert [summary.reused_count for summary in summaries] == [0, 3]
    released_rows = read_rows(FORMAT_1 / "table.csv")[:2]
    for row, (name, question) in product(released_rows, questions.items()):  # A field's score is now pooled.
        [answer] = find_answers(reader, question.text, Path(row["file"]), min_confidence=0)
        row[f"{name} (confidence)"] = str(round(answer.confidence, 3))
    assert [list(row.items())[:11] for row in read_rows(format_1_table)[:2]] == [
        list(row.items()) for row in released_rows
    ]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("has_journal", [True, False])
def test_edited_format_1_table_keeps_its_edits(bidaf, format_1_table, suffix, has_journal):
    edit_cells(format_1_table, 1, mara="Lisbon")
    edit_cells(format_1_table, 2, mara="")
    table_path = format_1_table.with_suffix(suffix)
    if suffix == ".xlsx":
        workbook = Workbook()
        for row in read_table(format_1_table):
            workbook.active.append([cell or None for cell in row])
        workbook.save(table_path)
        get_journal_path(format_1_table).parent.rename(get_journal_path(table_path).parent)
    if not has_journal:
        shutil.rmtree(get_journal_path(table_path).parent)
    for _ in range(2):
        options = {"load_options": LoadOptions(ocr=False)}
        summary = extract(
            read_questions(Path("questions.csv")), [Path("documents")], table_path, bidaf, **options
        )
        header, _, *rows = read_table(table_path)
        cells = [(row[header.index("mara")], row[header.index("checked")]) for row in rows]
        assert (summary.checked_count, cells) == (2, [("Lisbon", "mara"), ("", "mara")])


def test_format_1_journal_reveals_edit_within_sentence(bidaf, format_1_table):
    edit_cells(format_1_table, 1, mara="in Porto")
    extract(read_questions(Path("questions.csv")), [Path("documents/note.txt")], format_1_table, bidaf)
    assert read_columns(format_1_table, "mara", "checked") == [("in Porto", "mara")]


def test_format_1_table_is_recognized():
    assert is_output_table(FORMAT_1 / "table.csv")


@pytest.mark.parametrize("value", [None, date(2024, 3, 4), Decimal("1980.00"), "2024-03-04"])
def test_answer_round_trips_with_every_attribute(value):
    assert set(migrations.ANSWER_KEYS) == {field.name for field in fields(ExtractedAnswer)}
    items = (ExtractedAnswer("text", start=3, end=7, value=value, currency="EUR"),)
    assert migrations.deserialize_items(migrations.serialize_items(items)) == items


def test_new_question_needs_no_second_parse(bidaf, make_leases, output_path, monkeypatch):
    directory = make_leases(1)
    extract({"rent": QUESTIONS["rent"]}, [directory], output_path, bidaf)
    monkeypatch.setattr("quoth.documents.isolation.read_bytes", lambda *_: pytest.fail("It was parsed."))
    extract(QUESTIONS, [directory], output_path, bidaf)
    assert read_columns(output_path, "tenant") == [("Mara Lindqvist",)]


def test_results_depend_on_result_version_but_not_package_version(
    bidaf, make_leases, output_path, tmp_path, monkeypatch
):
    directory = make_leases(1)
    extract(QUESTIONS, [directory], output_path, bidaf)
    (tmp_path / "quoth-99.0.dist-info").mkdir()
    (tmp_path / "quoth-99.0.dist-info/METADATA").write_text("Name: quoth\nVersion: 99.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert version("quoth") == "99.0"
    assert extract(QUESTIONS, [directory], output_path, Reader("bidaf")).reused_count == 1
    monkeypatch.setattr("quoth.extract.journal.RESULT_VERSION", 99)
    assert extract(QUESTIONS, [directory], output_path, bidaf).reused_count == 0


def test_results_depend_on_ocr_but_not_on_patterns(bidaf, make_leases, output_path):
    directory = make_leases(1)
    variants = [LoadOptions(ocr=False), LoadOptions(exclude=("*.png",), ocr=False), LoadOptions(ocr=True)]
    summaries = [extract(QUESTIONS, [directory], output_path, bidaf, load_options=v) for v in variants]
    assert [summary.reused_count for summary in summaries] == [0, 1, 0]


def test_result_is_keyed_by_the_bytes_that_were_read(reader, make_leases, output_path):
    lease = make_leases(1) / "000.txt"
    original_text = lease.read_text()
    spy = ReaderSpy(
        reader,
        on_start=lambda: lease.write_text(original_text.replace("$900", "$555").replace("Mara", "Ines")),
        on_result=lambda: lease.write_text(original_text),
    )
    extract(QUESTIONS, [lease], output_path, spy)
    [row] = read_rows(output_path)
    assert (row["rent"][:4], row["tenant"]) == ("$555", "Ines Lindqvist")

    extract(QUESTIONS, [lease], output_path, reader)
    [row] = read_rows(output_path)
    assert (row["rent"][:4], row["tenant"]) == ("$900", "Mara Lindqvist")


def test_full_disk_under_journal_names_path_and_keeps_results(bidaf, make_leases, output_path):
    directory = make_leases(2)
    extract(QUESTIONS, [directory / "000.txt"], output_path, bidaf)
    with pytest.raises(QuothError, match="free space") as error, limit_file_size(100):
        extract(QUESTIONS, [directory], output_path, bidaf)
    assert str(get_journal_path(output_path)) in str(error.value)
    assert "delete" not in str(error.value)
    assert extract(QUESTIONS, [directory], output_path, bidaf).reused_count == 1


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx"])
def test_full_disk_under_table_names_path_and_keeps_table(bidaf, make_leases, output_path, suffix):
    directory, output_path = make_leases(1), output_path.with_suffix(suffix)
    extract(QUESTIONS, [directory], output_path, bidaf)
    table = output_path.read_bytes()
    with pytest.raises(QuothError, match=f"^{output_path}: it cannot be written"), limit_file_size(100):
        Table(output_path).write_file()
    assert output_path.read_bytes() == table


@pytest.mark.parametrize(("row_count", "free_bytes"), [(1, 100), (1, 2000), (2000, 2000)])
def test_full_disk_under_workbook_leaves_no_failing_finalizer(tmp_path, monkeypatch, row_count, free_bytes):
    ignored_errors = []
    monkeypatch.setattr(sys, "unraisablehook", ignored_errors.append)
    with limit_file_size(free_bytes):
        workbook = Workbook(write_only=True)
        sheets = [workbook.create_sheet(), workbook.create_sheet()]
        with pytest.raises(OSError, match=r"out\.xlsx"), save_workbook(workbook, tmp_path / "out.xlsx"):
            for sheet in sheets * row_count:
                sheet.append(["$900"])
        del workbook, sheets, sheet
        gc.collect()
    assert ignored_errors == []


def test_damaged_journal_suggests_deleting_it(bidaf, make_leases, output_path):
    get_journal_path(output_path).parent.mkdir()
    get_journal_path(output_path).write_text("not a database")
    with pytest.raises(QuothError, match="damaged: delete it"):
        extract(QUESTIONS, [make_leases(1)], output_path, bidaf)


def test_newer_journal_format_is_rejected(bidaf, format_1_table):
    execute_sql(
        get_journal_path(format_1_table), f"PRAGMA user_version = {migrations.JOURNAL_SCHEMA.version + 1}"
    )
    with pytest.raises(QuothError, match="needs a newer Quoth"):
        extract(QUESTIONS, [Path("documents")], format_1_table, bidaf)


def test_newer_corrections_format_is_rejected(bidaf, make_leases, output_path):
    extract(QUESTIONS, [make_leases(1)], output_path, bidaf)
    path = get_journal_path(output_path).with_name("corrections.sqlite")
    execute_sql(path, f"PRAGMA user_version = {migrations.CORRECTIONS_SCHEMA.version + 1}")
    with pytest.raises(QuothError, match="needs a newer Quoth"):
        Table(output_path)
