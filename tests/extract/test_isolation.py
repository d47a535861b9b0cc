import ctypes
import os
import signal

import loky
import pytest
from extract.support import QUESTIONS, read_rows
from helpers import run_cli

from quoth.documents import read_bytes
from quoth.extract import Table, extract


@pytest.mark.parametrize(
    ("fault", "expected_cause"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGSEGV), "its parser crashed"),
        # A function of `PyDLL` holds the GIL.
        (lambda: ctypes.PyDLL(None).sleep(600), "its parser exceeded the timeout of 8 seconds"),
    ],
    ids=["crash", "hang"],
)
def test_parser_fault_costs_only_its_file(bidaf, tmp_path, monkeypatch, capfd, fault, expected_cause):
    def read_with_fault(data, name, options):
        return fault() if name.endswith("a.html") else read_bytes(data, name, options)

    monkeypatch.setattr("quoth.documents.isolation.read_bytes", read_with_fault)
    paths = [tmp_path / "a.html", tmp_path / "b.html"]
    for path in paths:
        path.write_text("<h1>Parties</h1><p>The tenant is Mara Lindqvist.</p>")
    extract(QUESTIONS, paths, tmp_path / "out.csv", bidaf, parse_timeout_seconds=8)
    assert [
        (row["problem"], row["tenant"], row["tenant (place)"]) for row in read_rows(tmp_path / "out.csv")
    ] == [
        (expected_cause, "[could not be read]", ""),
        ("", "Mara Lindqvist", "Parties"),
    ]
    assert capfd.readouterr().err == ""


def test_plain_text_needs_no_worker(bidaf, make_leases, output_path, monkeypatch):
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *_, **__: pytest.fail("A worker was started."))
    assert extract(QUESTIONS, [make_leases(2)], output_path, bidaf).unread == []


def test_indexed_file_is_not_parsed_again(bidaf, tmp_path, output_path, monkeypatch):
    path, index_path = tmp_path / "a.html", tmp_path / "a.quoth"
    path.write_text("<h1>Parties</h1><p>The tenant is Mara Lindqvist.</p>")
    assert run_cli("index", path, "-o", index_path).returncode == 0
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *_, **__: pytest.fail("A worker was started."))
    extract(QUESTIONS, [index_path], output_path, bidaf)
    assert [row["tenant"] for row in read_rows(output_path)] == ["Mara Lindqvist"]
    assert (
        Table(output_path)
        .get_document(next(Table(output_path).iter_rows()).file.id)
        .text.startswith("Parties")
    )
