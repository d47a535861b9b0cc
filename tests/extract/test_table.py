"""The interface of a review."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from extract.support import ReaderSpy, edit_cells, read_columns

from quoth.errors import InputError
from quoth.extract import Table, extract
from quoth.fields import FieldQuestion
from quoth.values.types import parse_field_type

FIELDS = {
    "tenant": "Who is the tenant?",
    "rent": FieldQuestion("How much is the rent?", parse_field_type("money")),
}


@pytest.fixture
def table(reader, make_leases, output_path):
    extract(FIELDS, [make_leases(3)], output_path, reader)
    return Table(output_path)


def test_rows_have_candidates_and_documents(table):
    row_id = [row.file.id for row in table.iter_rows()][1]
    cell, document = table.get_row(row_id).cells["rent"], table.get_document(row_id)
    assert (cell.items[0].value, cell.is_checked, cell.was_correct) == (Decimal(901), False, None)
    assert document.text[cell.candidates[0].start : cell.candidates[0].end] == "$901"
    assert table.read_source(row_id).decode() == document.text
    (table.path.parent / "leases/001.txt").write_text("Another text.")
    assert table.read_source(row_id) is None


def test_decisions_survive_reopening_and_rerun(table, reader):
    table.accept_cell(1, "rent")
    table.set_spans(1, "tenant", [(13, 19)])
    table.set_text(2, "rent", "955")
    table.set_not_stated(3, "tenant")
    rows = list(Table(table.path).iter_rows())
    assert [cell.was_correct for cell in rows[0].cells.values()] == [False, True]
    assert rows[1].cells["rent"].original[0].text == "$901"
    extract(FIELDS, [table.path.parent / "leases"], table.path, reader)
    assert read_columns(table.path, "tenant", "rent (value)", "checked") == [
        ("Mara", "900", "all"),
        ("Mara Lindqvist", "955", "rent"),
        ("", "902", "tenant"),
    ]


def test_undo_restores_each_earlier_state(table):
    original_bytes = table.path.read_bytes()
    decisions = [table.set_text(1, "tenant", text) for text in ("Ines", "Tomas")]
    table.write_file()
    assert table.undo_decision() == decisions[1]
    assert table.get_row(1).cells["tenant"].items[0].text == "Ines"
    assert (table.undo_decision(decisions[0].id), table.undo_decision()) == (decisions[0], None)
    table.write_file()
    assert table.path.read_bytes() == original_bytes


def test_later_of_file_edit_and_decision_wins(table):
    table.set_text(2, "tenant", "first in the review")
    edit_cells(table.path, 0, tenant="first in the file")
    edit_cells(table.path, 1, tenant="then in the file")
    table.set_text(1, "tenant", "then in the review")
    edit_cells(table.path, 2, tenant="only in the file")
    table.write_file()
    assert read_columns(table.path, "tenant") == [
        ("then in the review",),
        ("then in the file",),
        ("only in the file",),
    ]


def test_decisions_are_saved_from_threads_during_a_run(table, reader):
    def save_decisions():
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda row_id: Table(table.path).set_text(row_id, "tenant", "Ines"), (1, 2, 3)))

    spy = ReaderSpy(reader, on_start=save_decisions)
    extract(FIELDS | {"pets": "What is not allowed?"}, [table.path.parent / "leases"], table.path, spy)
    assert read_columns(table.path, "tenant", "checked") == [("Ines", "tenant")] * 3


@pytest.mark.parametrize(
    ("row_id", "name", "spans", "reason"),
    [
        (9, "rent", [], "no row"),
        (1, "pets", [], "no field"),
        (1, "rent", [(5, 9000)], "span"),
        (1, "rent", [(0, 3), (4, 9)], "not a list"),
    ],
)
def test_invalid_decision_is_rejected(table, row_id, name, spans, reason):
    with pytest.raises(InputError, match=reason):
        table.set_spans(row_id, name, spans)
    assert table.undo_decision() is None
