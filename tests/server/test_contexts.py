"""Searching the served documents together with uploads."""

import io

import pytest
from fastapi import UploadFile
from helpers import run_cli
from server.sample_files import build_pdf, wait_for_signature

from quoth.collection import Collection
from quoth.documents import LoadOptions
from quoth.server import QuestionService
from quoth.server.schemas import AskRequest
from quoth.server.served import ServedDocuments, collect_file_signatures

GATE = "What is the gate code?"


def write_gate_file(directory, code):
    (path := directory / "gate.pdf").write_bytes(build_pdf(f"The gate code is {code} today."))
    wait_for_signature(path)
    return path


@pytest.mark.parametrize("is_indexed", [False, True])
def test_served_documents_are_searched_with_uploads_and_viewed(reader, tmp_path, is_indexed):
    (directory := tmp_path / "files").mkdir()
    gate_path, served_path = write_gate_file(directory, 4471), directory
    if is_indexed:
        served_path = tmp_path / "a.quoth"
        assert run_cli("index", directory, "-o", served_path).returncode == 0
    signatures = collect_file_signatures([served_path], LoadOptions())
    service = QuestionService(reader, ServedDocuments(Collection(served_path), signatures), None)
    upload = service.store_upload(UploadFile(io.BytesIO(b"The tenant is Bo Larsen."), filename="a.txt"))

    def ask_question(question, include_served=True):
        fields = {"upload_ids": [upload["upload_id"]], "include_served": include_served, "passages": True}
        return service.ask(AskRequest(question=question, **fields))

    answer = ask_question(GATE)
    assert (answer["text"], ask_question("Who is the tenant?")["text"]) == ("4471", "Bo Larsen")
    assert ask_question(GATE, include_served=False)["text"] is None
    assert service.served.describe_documents(5)["document_ids"] == [answer["document_id"]]
    assert service.find_document(answer["document_id"]).read_file() == gate_path.read_bytes()
    write_gate_file(directory, 5582)
    # Only an index follows changes to its files.
    assert ask_question(GATE)["text"] == ("5582" if is_indexed else "4471")
    assert (service.find_document(answer["document_id"]) is None) is is_indexed
