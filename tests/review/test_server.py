"""The API of `quoth review`, and its table file."""

import shutil

import pytest
from extract.support import edit_cells
from helpers import ROOT, run_cli
from review.review_process import build_decision, read_cell, save_text, start_review, wait_until
from server.server_process import start_server

from quoth.extract import Table

MARCH, MAY = "alderbrook-march.pdf", "alderbrook-may.pdf"


def count_checked_cells(table_path):
    return sum(cell.is_checked for row in Table(table_path).iter_rows() for cell in row.cells.values())


def test_decision_survives_a_kill_and_a_rerun(table_path, run_extract):
    with start_review(table_path) as server:
        save_text(server, MARCH, "total", "£1.50")
    with start_review(table_path) as server:
        wait_until(lambda: read_cell(table_path, MARCH, "total") == "£1.50")
        epoch = server.send("GET", "/api/table")[1]["epoch"]
        (table_path.parent / "invoices/new.txt").write_text("Invoice 77. The total due is $5.00.")
        run_extract(table_path)
        assert len(server.send("GET", f"/api/table?epoch={epoch}&version=1")[1]["rows"]) == 8
        assert read_cell(table_path, MARCH, "total") == "£1.50"
        save_text(server, MAY, "total", "£2.50")
        server.process.terminate()
        assert server.process.wait() == 0
    assert read_cell(table_path, MAY, "total") == "£2.50"


def test_open_spreadsheet_loses_nothing(table_path):
    opened_version = table_path.read_bytes()
    (lock_path := table_path.with_name(".~lock.table.csv#")).touch()
    with start_review(table_path) as server:
        save_text(server, MARCH, "total", "£1.50")
        assert server.send("GET", "/api/table")[1]["file"]["state"] == "locked"
        assert server.post("/api/write", {})[1]["state"] == "current"
        (saved_path := table_path.with_name("saved.csv")).write_bytes(opened_version)
        edit_cells(saved_path, 0, supplier="Edited Ltd")
        saved_path.replace(table_path)
        lock_path.unlink()
        wait_until(lambda: read_cell(table_path, MARCH, "total") == "£1.50")
        assert read_cell(table_path, MARCH, "supplier") == "Edited Ltd"
    assert count_checked_cells(table_path) == 2


def test_rejected_requests_change_nothing(table_path):
    with start_review(table_path) as server:
        decision = build_decision(server, MARCH, "date", action="accept")
        for path in ("/api/decisions", "/api/undo", "/api/learn", "/api/write"):
            assert server.post(path, decision, {"Origin": "https://other.example"})[0] == 403
        assert server.send("GET", "/api/table", headers={"Host": "other.example"})[0] == 400
        for changes, status in [
            ({"tag": "outdated"}, 409),
            ({"row_id": 999}, 422),
            ({"action": "set", "entries": [{"text": "soon"}]}, 400),
            ({"action": "set", "entries": [{"start": 0, "end": 10**6}]}, 422),
            ({"action": "set", "entries": [{"index": 9}]}, 422),
            (build_decision(server, "broken.pdf", "date", action="accept"), 422),
        ]:
            assert server.post("/api/decisions", decision | changes)[0] == status, changes
        for path in ("/api/viewer/table.csv", "/api/viewer/1", "/static/review/../app.py", "/table.csv"):
            assert server.send("GET", path)[0] == 404
    assert count_checked_cells(table_path) == 0


def test_poll_returns_only_changed_rows(table_path):
    with start_review(table_path) as server:
        table = server.send("GET", "/api/table")[1]
        path = f"/api/table?epoch={table['epoch']}&version={table['version']}"
        assert server.send("GET", path)[1]["rows"] == []
        Table(table_path).set_not_stated(table["rows"][1]["id"], "total")
        assert [row["id"] for row in server.send("GET", path)[1]["rows"]] == [table["rows"][1]["id"]]


def test_browser_is_opened(table_path, tmp_path):
    script_path, url_path = tmp_path / "browser.sh", tmp_path / "url.txt"
    script_path.write_text(f'#!/bin/sh\nprintf %s "$1" > "{url_path}"\n')
    script_path.chmod(0o755)
    with start_server(table_path, subcommand="review", env={"BROWSER": str(script_path)}) as server:
        wait_until(lambda: url_path.exists() and url_path.read_text() == server.url)


@pytest.mark.parametrize("name", ["table.csv", "missing.csv"])
def test_table_without_documents_is_refused_with_a_remedy(tmp_path, name):
    directory = shutil.copytree(ROOT / "tests/extract/format-1", tmp_path / "format-1")
    (directory / ".table.csv.quoth").mkdir()
    shutil.move(directory / "journal.sqlite", directory / ".table.csv.quoth")
    result = run_cli("review", name, "--no-browser", cwd=directory)
    assert result.returncode == 2
    assert f"Run 'quoth extract' with '-o {name}' first" in result.stderr
