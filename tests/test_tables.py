import csv
import datetime
import io
import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.errors import QuothError
from quoth.io import package
from quoth.io.tables import find_header, read_table, write_table
from quoth.io.workbooks import save_workbook, set_cell_value

ROWS = [
    ["question", "context"],
    [
        "Who runs the café?",
        'Zoë runs the café; she calls it "mine", too.\nIt is très petit, à côté de l\'église.',
    ],
    ["Is it open?", "Yes, daily, from nine, until five"],
]


def write_workbook(path, rows):
    workbook = openpyxl.Workbook()
    with save_workbook(workbook, path):
        for row_number, row in enumerate(rows, 1):
            for column_number, value in enumerate(row, 1):
                set_cell_value(workbook.active.cell(row_number, column_number), value)


def format_rows(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def write_text(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_reads_any_delimiter_and_encoding(tmp_path, separator, encoding):
    assert read_table(write_text(tmp_path, format_rows(ROWS, separator), encoding)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "sep=:\r\n" + format_rows(ROWS, ":"),
        format_rows([[*row, ""] for row in ROWS], ";") + ";;\r\n  \r\n\r\n",
        format_rows(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
        format_rows(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    ],
    ids=["sep-line", "empty-rows-and-column", "space-after-comma", "old-mac"],
)
def test_reads_irregular_file(tmp_path, text):
    assert read_table(write_text(tmp_path, text)) == ROWS


def test_single_column_is_not_split_at_semicolon(tmp_path):
    assert read_table(write_text(tmp_path, "Who pays; and when?\nHow much?\n")) == [
        ["Who pays; and when?"],
        ["How much?"],
    ]


def test_quotes_are_text_if_no_cell_is_quoted(tmp_path):
    rows = [["question", "context"], ['"Rent" means what?', '"It begins'], ["Who?", "Al"]]
    assert read_table(write_text(tmp_path, "\n".join(map("\t".join, rows)))) == rows


def test_reads_very_long_cell(tmp_path):
    rows = [ROWS[0], ["Why?", "One, two; three.\n" * 100_000]]
    assert read_table(write_text(tmp_path, format_rows(rows, ";"))) == rows


def test_finds_header_under_title(tmp_path):
    rows = read_table(write_text(tmp_path, "Labels, March\n\n Question ;Answer Start:\nWho?;3\n"))
    assert find_header(rows, lambda names: names == ["question", "answer_start"]) == 1
    assert find_header(rows, lambda names: "context" in names) is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'a,b\n1,"2"\n3,"open\n5,6\n', "line 3 has a stray quote"),
        (b"PK\x03\x04 and no more", "not a readable XLSX"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old or encrypted"),
    ],
)
def test_damaged_file_names_its_cause(tmp_path, data, cause):
    (tmp_path / "bad.csv").write_bytes(data)
    with pytest.raises(QuothError, match=f"bad.csv: .*{cause}"):
        read_table(tmp_path / "bad.csv")


def test_refuses_workbook_over_unpacked_limit(tmp_path, monkeypatch):
    write_workbook(tmp_path / "big.xlsx", [["x" * 30_000]] * 10)
    monkeypatch.setattr(package, "MAX_BYTES", 20_000)
    with pytest.raises(QuothError, match="unpacked size is over the limit"):
        read_table(tmp_path / "big.xlsx")


def test_workbook_cells_read_as_typed(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("After an empty one")
    sheet.append([4471.0, 0.1 + 0.2, 0.07, datetime.date(2024, 3, 1), "a_x000D_\nb", None, 1234567890123456])
    sheet["C1"].number_format = "0%"
    book.save(tmp_path / "book.XLSX")
    assert read_table(tmp_path / "book.XLSX") == [
        ["4471", "0.3", "7%", "2024-03-01", "a\r\nb", "", "1234567890123456"]
    ]


FORMULAS = ["=1+1", "+44 20", "-cmd", "@SUM(A1)", "\t=1"]


def test_csv_escapes_formulas(tmp_path):
    write_table(tmp_path / "out.csv", [["=é"], FORMULAS, [-4, 0.5, None, "a-b"]])
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert rows == [["'=é"], ["'=1+1", "'+44 20", "'-cmd", "'@SUM(A1)", "'\t'=1"], ["-4", "0.5", "", "a-b"]]


def test_xlsx_keeps_cell_types(tmp_path):
    write_workbook(tmp_path / "out.xlsx", [["a"], [*FORMULAS, "#N/A", "bell\x07\ud800.", -4]])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in cells] == [*FORMULAS, "#N/A", "bell  .", -4]
    assert [cell.data_type for cell in cells] == [*"sssssss", "n"]


@pytest.mark.parametrize(("name", "write_rows"), [("out.csv", write_table), ("out.xlsx", write_workbook)])
def test_failed_write_keeps_old_file(tmp_path, name, write_rows):
    def iter_rows():
        yield ["new"]
        raise KeyboardInterrupt

    write_rows(tmp_path / name, [["old"]])
    with pytest.raises(KeyboardInterrupt):
        write_rows(tmp_path / name, iter_rows())
    assert read_table(tmp_path / name) == [["old"]]
    assert [path.name for path in tmp_path.iterdir()] == [name]


cells = st.text('ab é😀,;\t|"\n').map("x{}x".format)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=5), st.sampled_from([".csv", ".tsv"]))
def test_delimited_table_round_trips(tmp_path_factory, rows, suffix):
    path = (tmp_path_factory.getbasetemp() / "round-trip").with_suffix(suffix)
    write_table(path, [["a", "b"], *rows])
    assert read_table(path) == [["a", "b"], *rows]


def test_reads_visible_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["question", "hidden"])
    book.active.sheet_state = "hidden"
    book.create_sheet().append(["Read me"])
    book.create_sheet().append(["question"])
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx") == [["Read me"]]
    assert read_table(tmp_path / "book.xlsx", lambda names: "question" in names) == [["question"]]


def test_formula_without_cached_value_names_its_cell(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a", "=A1"])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(QuothError, match="cell B1 of sheet 'Sheet' has a formula with no saved value"):
        read_table(tmp_path / "book.xlsx")


@settings(derandomize=True, deadline=None)
@given(st.text('a;=+"\n\t \x1b', max_size=12))
def test_no_delimiter_exposes_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "formula.csv"
    write_table(path, [["a", "b"], ["x", text]])
    assert not re.search('[;\t\n]"* *[=+]|\x1b', path.read_text())


def test_xlsx_escape_sequence_stays_text(tmp_path):
    write_workbook(tmp_path / "out.xlsx", [["a_x0020_b", "_x005F_"]])
    assert read_table(tmp_path / "out.xlsx") == [["a_x0020_b", "_x005F_"]]


def test_csv_with_escape_bytes_is_text(tmp_path):
    assert read_table(write_text(tmp_path, "a;b\n\x1bx;\x1b]0\n")) == [["a", "b"], ["\x1bx", "\x1b]0"]]
