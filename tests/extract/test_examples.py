"""Learning from `examples` and from checked cells, and a corrected table as labelled data."""

import json
import shutil

import pytest
from extract.support import QUESTIONS, edit_cells, read_columns
from helpers import run_cli

from quoth.cli.dataset_options import read_dataset
from quoth.errors import DocumentError, InputError
from quoth.extract import Table, extract
from quoth.fields import FieldQuestion
from quoth.values.types import parse_field_type

# The reader answers with the total, and the user means the fee.
FIELDS = {"amount": FieldQuestion("What is the total?", parse_field_type("money"))}


@pytest.fixture
def invoices(tmp_path):
    directory = tmp_path / "invoices"
    directory.mkdir()
    for index in range(12):
        lines = [f"Total: ${500 + index * 7}.00", f"Handling fee: ${20 + index}.50", f"Tax: ${40 + index}.25"]
        (directory / f"{index:02}.txt").write_text("\n".join(lines[index % 3 :] + lines[: index % 3]))
    return directory


@pytest.mark.parametrize("is_in_run", [True, False])
def test_examples_teach_the_other_rows(reader, invoices, output_path, tmp_path, is_in_run):
    rows = [f"{index:02}.txt;{20 + index},5" for index in range(9)]
    (tmp_path / "examples.csv").write_text("\n".join(["Checked by us;", "File;Amount", *rows, "09.txt;777"]))
    paths = [invoices] if is_in_run else [invoices / "10.txt", invoices / "11.txt"]
    summary = extract(FIELDS, paths, output_path, reader, examples=tmp_path / "examples.csv")
    cells = read_columns(output_path, "amount (value)", "checked")
    assert cells[-2:] == [("30.50", ""), ("31.50", "")]
    assert cells[:-2] == [*((f"{20 + index}.5", "all") for index in range(9)), ("777", "all")] * is_in_run
    assert summary.learned_fields[0].missing_values == [(str(invoices / "09.txt"), "777")]


def test_checked_cells_teach_by_default_and_undo_unlearns(reader, invoices, output_path):
    extract(FIELDS, [invoices], output_path, reader)
    table = Table(output_path)
    for index in range(10):
        table.set_text(index + 1, "amount", f"{20 + index}.50")
    changes = [(c.row_id, c.before[0].text, c.after[0].text) for c in table.learn_fields().changes]
    assert changes == [(11, "$570.00", "$30.50"), (12, "$577.00", "$31.50")]
    extract(FIELDS, [invoices], output_path, reader)
    assert read_columns(output_path, "amount")[-1] == ("$31.50",)

    other_path = output_path.with_name("other.csv")
    extract(FIELDS, [invoices / "11.txt"], other_path, reader, examples=output_path)
    assert read_columns(other_path, "amount") == [("$31.50",)]

    while table.undo_decision():
        pass
    assert table.learn_fields().changes[-1].after[0].text == "$577.00"


def test_edit_in_the_table_outranks_an_example(reader, invoices, output_path, tmp_path):
    examples_path = tmp_path / "examples.jsonl"
    examples_path.write_text(
        '{"file": "invoices/00.txt", "amount": 20.5}\n{"file": "01.txt", "amount": null}'
    )
    extract(FIELDS, [invoices], output_path, reader, examples=examples_path)
    edit_cells(output_path, 0, amount="$40.25")
    extract(FIELDS, [invoices], output_path, reader, examples=examples_path)
    assert read_columns(output_path, "amount", "checked")[:2] == [("$40.25", "all"), ("", "all")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("file,amount\nnone.txt,5", r"not found \(1\): none.txt"), ("file,sum\n00.txt,5", "a column for one")],
)
def test_invalid_examples_are_rejected(reader, invoices, output_path, tmp_path, text, reason):
    (tmp_path / "examples.csv").write_text(text)
    with pytest.raises(InputError, match=reason):
        extract(FIELDS, [invoices], output_path, reader, examples=tmp_path / "examples.csv")


@pytest.mark.parametrize("name", ["out.csv", "saved as.csv"])
def test_corrected_table_is_labelled_data(reader, make_leases, output_path, name):
    extract(QUESTIONS, [make_leases(3)], output_path, reader)
    with pytest.raises(DocumentError, match="no usable checked cell"):
        read_dataset(output_path)
    edit_cells(output_path, 0, tenant="mara", rent="")
    edit_cells(output_path, 1, tenant="Nobody", checked="rent")
    path = output_path.with_name(name)
    if path != output_path:
        shutil.copy(output_path, path)
    dataset = read_dataset(path)
    assert [(e.question, [(gold.text[:4], gold.start) for gold in e.answers]) for e in dataset.examples] == [
        (QUESTIONS["tenant"], [("Mara", 14)]),
        (QUESTIONS["rent"], []),
        (QUESTIONS["rent"], [("$901", 42)]),
    ]
    assert [line.partition(":")[0] for line in dataset.report()] == [
        "Skipped, as it is not checked (5)",
        "Skipped, as its answer is not in the context (1)",
    ]


def test_eval_scores_a_corrected_table(reader, make_leases, output_path):
    extract({"tenant": QUESTIONS["tenant"]}, [make_leases(2)], output_path, reader)
    edit_cells(output_path, 0, checked="all")
    edit_cells(output_path, 1, tenant="")
    assert json.loads(run_cli("eval", output_path, "--json").stdout)["exact"] == 50
