"""Typed fields and lists in each format, and the workbook."""

import json
import shutil
import subprocess
from datetime import datetime

import pytest
from extract.support import edit_cells, edit_rows, read_columns
from openpyxl import load_workbook
from openpyxl.styles import PatternFill
from openpyxl.worksheet.table import Table as ExcelTable

from quoth.extract import extract
from quoth.fields import FieldQuestion
from quoth.values.types import parse_field_type

FIELDS = {
    name: FieldQuestion(text, parse_field_type(type_name))
    for name, text, type_name in [
        ("date", "What is the invoice date?", "date"),
        ("total", "What is the total?", "money"),
        ("number", "What is the invoice number?", "id"),
        ("rate", "What is the VAT rate?", "percent"),
        ("contacts", "What are the contact e-mail addresses?", "email list"),
    ]
}
DATES = {"a b#1.txt": "15 March 2024", "b.txt": "03/04/2024", "c.txt": "6 May 2024"}


@pytest.fixture
def run_job(reader, tmp_path):
    directory = tmp_path / "invoices"
    directory.mkdir()
    for index, (name, date) in enumerate(DATES.items()):
        (directory / name).write_text(
            f"Invoice number: 0012{index}\nInvoice date: {date}\nVAT rate: 7.5%\nTotal: EUR 1,98{index}.50\n"
            "The contact e-mail addresses are ana@example.com and bo@example.com.\n"
        )
    return lambda path, fields=FIELDS, **options: extract(fields, [directory], path, reader, **options)


def test_text_table_has_value_beside_quote(run_job, output_path):
    run_job(output_path)
    first, ambiguous, _ = read_columns(output_path, "date", "date (value)", "date (note)")
    assert (first, ambiguous[:2]) == (("15 March 2024", "2024-03-15", ""), ("03/04/2024", ""))
    assert "03/04/2024" in ambiguous[2]
    assert read_columns(output_path, "total (value)", "total (currency)", "contacts")[0] == (
        *("1980.50", "EUR"),
        "ana@example.com\nbo@example.com",
    )


def test_json_lines_has_values_and_items_and_keeps_a_deleted_item(run_job, output_path):
    path = output_path.with_suffix(".jsonl")
    run_job(path)
    first, *others = map(json.loads, path.read_text().splitlines())
    answers = first["answers"]
    assert (answers["date"]["value"], answers["total"]["value"]) == ("2024-03-15", "1980.50")
    assert [item["answer"] for item in answers["contacts"]["items"]] == ["ana@example.com", "bo@example.com"]
    answers["contacts"]["items"].pop(0)
    path.write_text("\n".join(map(json.dumps, [first, *others])))
    assert run_job(path).checked_count == 1
    assert json.loads(path.read_text().splitlines()[0])["answers"]["contacts"]["answer"] == "bo@example.com"


def test_edits_of_values_and_lists_are_parsed(run_job, output_path):
    run_job(output_path)
    edit_cells(output_path, 0, total="1200 plus VAT", contacts="bo@example.com; cy@example.com")
    edit_cells(output_path, 1, **{"date (value)": "2024-04-03", "total (currency)": "CHF"})
    for _ in range(2):
        assert run_job(output_path).checked_count == 4
        assert read_columns(output_path, "date", "date (value)", "total (value)", "total (currency)")[:2] == [
            ("15 March 2024", "2024-03-15", "", ""),
            ("03/04/2024", "2024-04-03", "1981.50", "CHF"),
        ]
        assert read_columns(output_path, "contacts (place)")[0] == ("line 5\nnot found in the file",)


def test_csv_saved_in_a_german_locale_has_only_the_real_edit(run_job, output_path):
    def convert_cells(rows):
        for row, quote, value in zip(
            rows, ("15. Mrz 24", "03.04.2024", "06. Mai 24"), ("15.03.2024", "", "07.05.2024"), strict=True
        ):
            row |= {"date": quote, "date (value)": value, "number": row["number"].lstrip("0")}
            row["total (value)"] = row["total (value)"].replace(".50", ",5")

    run_job(output_path)
    edit_rows(output_path, convert_cells, delimiter=";", encoding="cp1252")
    assert run_job(output_path).checked_count == 1
    assert read_columns(output_path, "date (value)", "number", "checked")[2] == (
        "2024-05-07",
        "00122",
        "date",
    )


def test_workbook_has_real_values_and_a_usable_layout(run_job, output_path):
    path = output_path.with_suffix(".xlsx")
    run_job(path)
    answers, details = load_workbook(path)
    header, first, ambiguous, _ = answers.rows
    assert [cell.value for cell in header[:-1]] == ["file", *FIELDS, "checked", "status", "problem"]
    assert [cell.value for cell in first[1:5]] == [datetime(2024, 3, 15), 1980.5, "00120", 0.075]
    assert (first[0].hyperlink.target, first[2].number_format) == ("invoices/a%20b%231.txt", '#,##0.00 "EUR"')
    assert (answers.freeze_panes, answers.auto_filter.ref) == ("B2", "A1:J4")
    assert answers.column_dimensions["J"].hidden
    assert (ambiguous[1].value, ambiguous[1].fill.fill_type) == ("03/04/2024", "solid")
    rows = [dict(zip(next(details.values), row, strict=True)) for row in details.values][1:]
    assert (rows[0]["quote"], rows[0]["place"], len(rows)) == ("15 March 2024", "line 2", 18)
    assert (rows[6]["value"], rows[6]["note"]) == (None, ambiguous[1].comment.text)
    shaded = [cell.fill.fill_type == "solid" for cell in first[1:5]]
    assert shaded == [row["confidence"] < 0.8 for row in rows[:4]]


def test_edited_workbook_keeps_sheets_formulas_and_formats(run_job, output_path, tmp_path):
    path = output_path.with_suffix(".xlsx")
    run_job(path)
    workbook = load_workbook(path)
    sheet = workbook.active
    sheet["B3"], sheet["C2"], sheet["K1"], sheet["K2"] = datetime(2024, 4, 3), 1.234, "double", "=C2*2"
    sheet["D2"].fill = PatternFill("solid", fgColor="FFFF0000")
    workbook.create_sheet("Mine", 0)["A1"] = "=SUM(Answers!C:C)"
    workbook.save(path)
    shutil.copy(path, tmp_path / "invoices/copy.xlsx")
    (tmp_path / "invoices/a.txt").write_text("Total: $5.00")
    for _ in range(2):
        assert run_job(path, FIELDS | {"who": "Who is the buyer?"}).checked_count == 2
        mine, sheet, details = load_workbook(path)
        assert [sheet[name].value for name in ("B3", "C2", "K2", "L1", "G3", "C5", "A6")] == [
            *(datetime(2024, 4, 3), 1.234, "=C2*2", "who", "date", 5, None)
        ]
        assert (mine["A1"].value, sheet["D2"].fill.fgColor.rgb) == ("=SUM(Answers!C:C)", "FFFF0000")
        assert (details.title, sheet["B3"].comment) == ("Details", None)


def test_edited_workbook_drops_rows_and_columns_without_corrections(run_job, output_path, tmp_path):
    path = output_path.with_suffix(".xlsx")
    run_job(path)
    workbook = load_workbook(path)
    workbook.active["D4"] = "A-7"
    workbook.active.column_dimensions.group("B", "D", outline_level=0)  # as Excel saves equal widths
    workbook.active.auto_filter.ref = None
    workbook.active.add_table(ExcelTable(displayName="Invoices", ref="A1:J4"))
    workbook.save(path)
    (tmp_path / "invoices/b.txt").unlink()
    run_job(path, {"total": FIELDS["total"]})
    sheet = load_workbook(path).active
    assert [row[1:4] for row in sheet.values] == [
        ("Column2", "total", "number"),
        (None, 1980.5, None),
        (None, 1982.5, "A-7"),
    ]
    assert [sheet.column_dimensions[letter].hidden for letter in "BCD"] == [True, False, False]
    assert (sheet.tables["Invoices"].ref, sheet.tables["Invoices"].column_names) == (
        "A1:J3",
        [*next(sheet.values)],
    )
    assert sheet["A3"].hyperlink.target == "invoices/c.txt"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(
    ("suffix", "saved_suffix"), [(".xlsx", ".xlsx"), (".xlsx", ".csv"), (".csv", ".xlsx")]
)
def test_table_saved_by_libreoffice_has_no_edits(run_job, output_path, tmp_path, suffix, saved_suffix):
    path = output_path.with_suffix(suffix)
    run_job(path)
    command = ["soffice", f"-env:UserInstallation={(tmp_path.parent / 'profile').as_uri()}", "--headless"]
    command += ["--infilter=CSV:44,34,76,1,,1033,false,true"] if suffix == ".csv" else []
    command += ["--convert-to", saved_suffix[1:], "--outdir", tmp_path / "saved", path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    summary = run_job(tmp_path / "saved" / f"out{saved_suffix}")
    assert (summary.rows, summary.checked_count, summary.absent_count) == (3, 0, 0)
