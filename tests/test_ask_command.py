import json
import re
import subprocess
import sys

import pytest
from factories import make_examples, make_paragraphs
from helpers import ROOT, run_cli

from quoth.datasets import write_squad

LEASE = ROOT / "examples/lease.md"


def test_prints_answer_with_sentence_and_location():
    result = run_cli("ask", "Who is the landlord?", LEASE)
    answer, sentence, location = result.stdout.splitlines()
    assert (result.returncode, result.stderr) == (0, "")
    assert answer.startswith("Harbour Homes Ltd")
    assert sentence.startswith("  The landlord is [Harbour Homes Ltd")
    assert f"{LEASE}, line 7" in location


def test_reads_standard_input():
    result = run_cli("ask", "What is the gate code?", "--json", stdin="The gate code is 4471 today.")
    assert json.loads(result.stdout).items() >= {"text": "4471", "start": 17, "end": 21, "line": 1}.items()


def test_no_answer_exits_1():
    result = run_cli("ask", "Who won the regatta?", "--text", "The kettle is new.")
    assert (result.returncode, result.stdout) == (1, "No answer found in all of the text.\n")


def test_no_answer_reports_coverage():
    result = run_cli("ask", "Who won the regatta?", stdin="\n\n".join(make_paragraphs(100)))
    assert result.returncode == 1
    assert re.search(r"best fits the question \(\d+%\)", result.stdout)
    assert "--full reads it all" in result.stdout


def test_no_answer_prints_the_closest_passages_as_text(tmp_path):
    path = tmp_path / "manual.md"
    path.write_text(
        "# Restoring\n\nRun this:\n\n    restore \x1b[2Jlatest\n\n# Colours\n\nThe theme is blue.\n"
    )
    result = run_cli("ask", "How do I restore?", path, "--min-confidence", 1)
    assert result.returncode == 1
    assert f"{path}, line 1, Restoring\n  # Restoring\n\n  Run this:\n\n      restore " in result.stdout
    assert "\x1b" not in result.stdout


def test_type_prints_the_value_or_why_there_is_none():
    arguments = ["ask", "When is it due?", "--type", "Date", "--text"]
    assert "\n  = 2024-03-22\n" in run_cli(*arguments, "Payment is due on 22/03/2024.").stdout
    assert "may be 2 March or 3 February" in run_cli(*arguments, "Payment is due on 02/03/2024.").stdout
    result = run_cli("ask", "What is the fee?", "--type", "money", "--json", stdin="The fee is £1,250.50.")
    assert json.loads(result.stdout).items() >= {"value": "1250.50", "currency": "GBP"}.items()


def test_conflicts_are_shown_and_all_lists_each():
    arguments = ["ask", "Who is the tenant?", ROOT / "examples/leases"]
    answers = json.loads(run_cli(*arguments, "--all", "--json").stdout)["answers"]
    assert [answer["source"] for answer in answers] == sorted(map(str, arguments[-1].iterdir()))
    output = run_cli(*arguments).stdout
    assert "Other documents disagree" in output
    assert all(answer["text"] in output for answer in answers)


def test_top_k_lists_candidates():
    result = json.loads(run_cli("ask", "Who is the tenant?", LEASE, "--top-k", 3, "--json").stdout)
    assert len(result["candidates"]) == 3
    assert result["candidates"][0]["text"] == result["text"] == "Mara Lindqvist"


@pytest.mark.parametrize(("question", "status"), [("What is the gate code?", 0), ("Who won the regatta?", 2)])
def test_unread_file_is_reported_and_never_exits_1(tmp_path, question, status):
    (tmp_path / "notes.txt").write_text("The gate code is 4471 today.")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    result = run_cli("ask", question, tmp_path)
    assert result.returncode == status
    assert "broken.pdf" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["Who?", "missing.txt"], ["", "--text", "x"], ["Who?", LEASE, "--model", "./x"]]
)
def test_error_is_one_line_and_exits_2(arguments):
    result = run_cli("ask", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_document_text_cannot_inject_terminal_escapes():
    result = run_cli(
        "ask", "What is the gate code?", "--text", "The [red]gate[/red] code is 4471 today \x1b]0;x\x07."
    )
    assert "[red]gate[/red]" in result.stdout
    assert "\x1b" not in result.stdout


def test_library_command_and_predict_give_the_same_spans(reader, tmp_path):
    examples = make_examples(4)
    write_squad(examples, tmp_path / "data.json")
    assert run_cli("predict", tmp_path / "data.json", "-o", tmp_path / "out.json").returncode == 0
    predictions = json.loads((tmp_path / "out.json").read_text())
    for example in examples:
        answer = reader.ask(example.question, example.context)
        printed = json.loads(run_cli("ask", example.question, "--text", example.context, "--json").stdout)
        assert predictions[example.id] == (printed["text"] or "") == (answer.text if answer else "")
        assert printed.get("start") == getattr(answer, "start", None)


def test_help_imports_no_model_code():
    command = [sys.executable, "-X", "importtime", "-m", "quoth", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "quoth.cli.ask" in imported
    assert not imported & {"numpy", "onnxruntime", "tokenizers", "torch", "quoth.models", "quoth.reader"}


def test_images_are_one_line_and_keep_exit_1(tmp_path):
    for name in ("a.svg", "b.svg"):
        (tmp_path / name).write_text("<svg/>")
    (tmp_path / "notes.txt").write_text("The kettle is new.")
    arguments = ["ask", "Who won the regatta?", tmp_path, "--model", "bidaf"]
    result = run_cli(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "images that gave no text (2)" in result.stderr
    only_images = run_cli(*arguments, "--include", "*.svg")
    assert (only_images.returncode, only_images.stdout) == (2, "")
    assert run_cli(*arguments, "--exclude", "*.svg").stderr == ""


def test_foreign_text_is_named_and_exits_2():
    text = "Die Miete ist am ersten Tag jedes Monats zu zahlen."
    result = run_cli("ask", "When is the rent due?", "--text", text, "--model", "bidaf")
    assert (result.returncode, result.stdout) == (2, "")
    assert "it is in German" in result.stderr
