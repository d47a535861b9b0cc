"""The real `quoth review`, and a client for its decisions."""

import time

from extract.support import read_rows
from server.server_process import start_server


def start_review(table_path, *args, **options):
    return start_server(table_path, "--no-browser", *args, subcommand="review", **options)


def build_decision(server, file_name, name, *entries, action="set"):
    table = server.send("GET", "/api/table")[1]
    row = next(row for row in table["rows"] if row["source"].endswith(file_name))
    cell = row["cells"][[field["name"] for field in table["fields"]].index(name)]
    return {"row_id": row["id"], "name": name, "tag": cell["tag"], "action": action, "entries": entries}


def save_text(server, file_name, name, text):
    status, body = server.post("/api/decisions", build_decision(server, file_name, name, {"text": text}))
    assert status == 200, body


def read_cell(table_path, file_name, header):
    return next(row[header] for row in read_rows(table_path) if row["file"].endswith(file_name))


def wait_until(predicate, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.1)
