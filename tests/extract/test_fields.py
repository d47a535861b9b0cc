import pytest
from openpyxl import Workbook

from quoth.errors import InputError
from quoth.extract import read_questions

RENT, TENANT = "What’s the rent, in £?", "Who is the tenant?"
NAMED = {"rent": RENT, "tenant": TENANT}
UNNAMED = {RENT: RENT, TENANT: TENANT}


def write_and_read(directory, name, text, encoding="utf-8"):
    (directory / name).write_bytes(text.encode(encoding))
    return read_texts(directory / name)


def read_texts(path):
    return {name: question.text for name, question in read_questions(path).items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text", "questions"),
    [
        ("q.txt", f"# Leases\r\n {RENT} \r\n\r\n{TENANT}\r\n{TENANT}", UNNAMED),
        ("q.txt", f"Questions:\n{RENT}\n{TENANT}", UNNAMED),
        ("q.csv", f'question\n"{RENT}"\n{TENANT}', UNNAMED),
        ("q.csv", f'"{RENT}"\n{TENANT}', UNNAMED),
        ("q.csv", f'name,question\nrent,"{RENT}"\ntenant,{TENANT}', NAMED),
        ("Q.CSV", f"Questions;;\n;;\nQUESTION ;Notes;Column\n{RENT};x;rent\n;;\n{TENANT};;tenant", NAMED),
        ("q.txt", f"Heading\tQuestion\nrent\t{RENT}\ntenant\t{TENANT}", NAMED),
        ("q.csv", f'rent,"{RENT}"\ntenant,{TENANT}', NAMED),
        ("q.csv", f'rent,tenant\n"{RENT}",{TENANT}', NAMED),
    ],
    ids=range(9),
)
def test_read_questions_accepts_encodings_and_layouts(tmp_path, name, text, questions, encoding):
    assert write_and_read(tmp_path, name, text, encoding) == questions


def test_read_questions_accepts_workbook(tmp_path):
    workbook = Workbook()
    for row in [("Name", "Question"), *NAMED.items()]:
        workbook.active.append(row)
    workbook.save(tmp_path / "q.xlsx")
    assert read_texts(tmp_path / "q.xlsx") == NAMED


def test_read_questions_selects_sheet_with_header(tmp_path):
    workbook = Workbook()
    workbook.active.append(["Fill in the next sheet."])
    sheet = workbook.create_sheet()
    for row in [("Name", "Question"), *NAMED.items()]:
        sheet.append(row)
    workbook.save(tmp_path / "q.xlsx")
    assert read_texts(tmp_path / "q.xlsx") == NAMED


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\n\n", "no questions"),
        ("name,question\n", "no questions"),
        ("name,question\nrent,\n", "'rent' has no question"),
        ("name,question\nrent,How much?\nrent,When?", "two questions are named 'rent'"),
        (f"name,question\nrent,{RENT}\ntenant,{TENANT}", "double quotes"),
        ("name,question,type\nrent,How much?,monye", "'rent': The type is one of text, date, money"),
        ("a,b\nc,d\ne,f", "which column holds the questions"),
    ],
)
def test_invalid_questions_file_gives_reason(tmp_path, text, reason):
    with pytest.raises(InputError, match=reason):
        write_and_read(tmp_path, "q.csv", text)


@pytest.mark.parametrize(
    "text",
    [
        "name,question,type\na,When?,date\nb,Who?,person list\nc,Why?,",
        "Heading;Type;Question\na; DATE;When?\nb;Person  List;Who?\nc;;Why?",
    ],
)
def test_type_column_is_read(tmp_path, text):
    (tmp_path / "q.csv").write_text(text)
    types = {name: str(question.field_type) for name, question in read_questions(tmp_path / "q.csv").items()}
    assert types == {"a": "date", "b": "person list", "c": "text"}
