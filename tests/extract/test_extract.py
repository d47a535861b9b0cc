import json
import os
import shutil

import pytest
from extract.support import QUESTIONS, ReaderSpy, find_answers, read_columns, read_rows
from openpyxl import load_workbook
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from quoth.documents import LoadOptions
from quoth.errors import InputError
from quoth.extract import extract


def test_row_matches_reader_answers(reader, make_leases, output_path):
    directory = make_leases(2)
    extract(QUESTIONS, [directory, directory / "001.txt"], output_path, reader)
    _, row = read_rows(output_path)
    [answer] = find_answers(reader, QUESTIONS["rent"], directory / "001.txt")
    assert "$901" in answer.text
    assert list(row.items())[:3] == [
        ("file", str(directory / "001.txt")),
        ("status", "read"),
        ("problem", ""),
    ]
    assert {name: cell for name, cell in row.items() if name.startswith("rent")} == {
        "rent": answer.text,
        "rent (sentence)": "The rent is $901 a month.",
        "rent (confidence)": str(round(answer.confidence, 3)),
        "rent (place)": "line 2",
    }
    assert (row["tenant"], row["race"], row["race (sentence)"]) == ("Mara Lindqvist", "", "")


def test_long_file_is_searched_to_its_end(reader, tmp_path, output_path):
    filler = "".join(f"Shelf {n} holds rope and tar.\n\n" for n in range(200))
    (tmp_path / "long.txt").write_text(f"{filler}The tenant is Mara Lindqvist.")
    extract(QUESTIONS, [tmp_path / "long.txt"], output_path, reader)
    assert read_columns(output_path, "tenant", "race") == [("Mara Lindqvist", "")]


def test_unreadable_content_never_gives_empty_cell(reader, make_leases, output_path):
    directory = make_leases(1)
    (directory / "0 broken.pdf").write_text("truncated")
    (directory / "z.docx").write_text("truncated")
    os.mkfifo(directory / "pipe")
    canvas = Canvas(str(directory / "mixed.pdf"))
    canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 595, 842)
    canvas.showPage()
    canvas.drawString(72, 700, "The tenant is Tomas Brandt. He pays rent.")
    canvas.save()

    options = LoadOptions(ocr=False)
    summary = extract(QUESTIONS, [directory], output_path, reader, load_options=options)
    unreadable = ("could not be read", "[could not be read]", "[could not be read]")
    assert [(row["status"], row["tenant"], row["race"]) for row in read_rows(output_path)] == [
        unreadable,
        ("read", "Mara Lindqvist", ""),
        ("partly read", "Tomas Brandt", "[not in the readable part]"),
        unreadable,
        unreadable,
    ]
    broken, _, mixed, *_ = read_rows(output_path)
    assert (broken["problem"], mixed["tenant (place)"]) == ("it is damaged, or not a PDF", "page 2, line 1")
    assert (summary.rows, summary.unreadable_count, len(summary.unread)) == (5, 3, 4)

    extract(QUESTIONS, [directory], output_path.with_suffix(".jsonl"), reader, load_options=options)
    records = [
        json.loads(line)["answers"] for line in output_path.with_suffix(".jsonl").read_text().splitlines()
    ]
    statuses = [record["race"]["status"] for record in records[:3]]
    assert statuses == ["could not be read", "no answer", "not in the readable part"]
    answer = records[1]["tenant"]
    assert (directory / "000.txt").read_text()[answer["start"] : answer["end"]] == answer["answer"]


def test_formulas_are_escaped(reader, tmp_path, output_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = (tmp_path / "=1+1.txt").relative_to(tmp_path)
    path.write_text("@home The tenant is Zoë Brandt.", encoding="utf-8")
    for target in (output_path, output_path.with_suffix(".xlsx")):
        extract({"-who": "Who is the tenant?"}, [path], target, reader)
    [row] = read_rows(output_path)
    assert (row["file"], row["'-who"], row["'-who (sentence)"][:6]) == ("'=1+1.txt", "Zoë Brandt", "'@home")
    for sheet in load_workbook(output_path.with_suffix(".xlsx")):
        assert (sheet["A2"].value, sheet["A2"].data_type) == ("=1+1.txt", "s")
    assert extract({"-who": "Who is the tenant?"}, [path], output_path, reader).checked_count == 0


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_non_utf8_file_name_is_written_and_reused(reader, tmp_path, output_path, suffix):
    path = tmp_path / os.fsdecode(b"caf\xe9.txt")
    path.write_text("The rent is $5.")
    assert extract(QUESTIONS, [path], output_path.with_suffix(suffix), reader).unread == []
    assert extract(QUESTIONS, [path], output_path.with_suffix(suffix), reader).reused_count == 1


def test_only_what_changed_is_asked_again(reader, make_leases, output_path):
    directory = make_leases(3)

    def run_and_list_questions(questions, fingerprint=reader.fingerprint, **options):
        spy = ReaderSpy(reader)
        spy.fingerprint = fingerprint
        extract(questions, [directory], output_path, spy, **options)
        return spy.questions

    rent, both = {"rent": QUESTIONS["rent"]}, {"cost": QUESTIONS["rent"], "who": QUESTIONS["tenant"]}
    assert len(run_and_list_questions(rent)) == 3
    assert run_and_list_questions(rent) == []
    assert run_and_list_questions(both) == [QUESTIONS["tenant"]] * 3

    lease = directory / "000.txt"
    before = lease.stat()
    lease.write_text(lease.read_text().replace("$900", "$555"))
    os.utime(lease, ns=(before.st_atime_ns, before.st_mtime_ns))
    (directory / "002.txt").unlink()
    assert len(run_and_list_questions(both)) == 2
    assert [row["cost"][:4] for row in read_rows(output_path)] == ["$555", "$901"]
    assert b"$902" not in (output_path.parent / ".out.csv.quoth/journal.sqlite").read_bytes()

    assert len(run_and_list_questions(both, min_confidence=0)) == 4
    assert len(run_and_list_questions(both, "another model", min_confidence=0)) == 4


def test_replaces_only_its_own_table(reader, make_leases, output_path):
    directory = make_leases(1)

    def is_file_preserved(reader):
        with pytest.raises(InputError, match="--overwrite"):
            extract(QUESTIONS, [directory], output_path, reader)
        return output_path.read_text() == "my notes"

    def edit_table():
        output_path.write_text("my notes")

    edit_table()
    assert is_file_preserved(reader)
    output_path.chmod(0o600)
    extract(QUESTIONS, [directory], output_path, reader, overwrite=True)
    assert (len(read_rows(output_path)), output_path.stat().st_mode & 0o777) == (1, 0o600)
    (directory / "new.txt").write_text("The rent is $5.")
    assert is_file_preserved(ReaderSpy(reader, on_result=edit_table))
    assert is_file_preserved(reader)


def test_own_tables_are_not_read_as_documents(reader, make_leases):
    directory = make_leases(1)
    (directory / "prices.csv").write_text("file,status\nrope,sold")
    for name in ("a.csv", "a.xlsx", "a.jsonl", "a.tsv", "a.csv"):
        assert extract(QUESTIONS, [directory], directory / name, reader).rows == 2
        shutil.copy(directory / "a.csv", directory / "copy.csv")


def test_concurrent_runs_cannot_share_table(reader, make_leases, output_path):
    directory = make_leases(1)
    second = ReaderSpy(reader, on_result=lambda: extract(QUESTIONS, [directory], output_path, reader))
    with pytest.raises(InputError, match="another run"):
        extract(QUESTIONS, [directory], output_path, second)


@pytest.mark.parametrize(
    ("questions", "name", "reason"),
    [
        (QUESTIONS, "out.pdf", "ends in"),
        ({"file": "Which file?"}, "out.csv", "two columns named 'file'"),
        ({"long": "why " * 300}, "out.csv", "question"),
        ({}, "out.csv", "no questions"),
    ],
)
def test_invalid_job_is_rejected_before_any_work(reader, make_leases, tmp_path, questions, name, reason):
    with pytest.raises(InputError, match=reason):
        extract(questions, [make_leases(1)], tmp_path / name, reader)
    assert [path.name for path in tmp_path.iterdir()] == ["leases"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tickets.csv", "file,status,problem,owner\nlease.pdf,open,late rent,Mara\n"),
        ("tickets.tsv", "file\tstatus\tproblem\ta\tb\tc\td\n"),
        ("tickets.jsonl", '{"file": "lease.pdf", "status": "open", "problem": "late rent"}\n'),
    ],
)
def test_user_table_with_same_leading_columns_is_read(bidaf, tmp_path, output_path, name, content):
    (tmp_path / name).write_text(content)
    extract(QUESTIONS, [tmp_path], output_path, bidaf)
    assert [(row["file"], row["status"]) for row in read_rows(output_path)] == [
        (str(tmp_path / name), "read")
    ]


def test_foreign_file_never_gives_empty_cell(bidaf, tmp_path, output_path):
    (tmp_path / "miete.txt").write_text("Die Miete ist am ersten Tag jedes Monats zu zahlen.")
    extract(QUESTIONS, [tmp_path / "miete.txt"], output_path, bidaf)
    [row] = read_rows(output_path)
    assert (row["rent"], row["problem"].split(",")[0]) == ("[could not be read]", "it is in German")
