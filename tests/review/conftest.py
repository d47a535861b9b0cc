import shutil

import pytest
from helpers import ROOT

from quoth.extract import extract, read_questions
from quoth.fields import FieldQuestion
from quoth.values.types import parse_field_type


@pytest.fixture(scope="session")
def run_extract(reader):
    """Return a function that writes the table of the invoices beside `table_path`."""
    questions = read_questions(ROOT / "examples/invoice-fields.csv") | {
        "parties": FieldQuestion("Which companies are named?", parse_field_type("organization list"))
    }
    return lambda table_path: extract(questions, [table_path.parent / "invoices"], table_path, reader)


@pytest.fixture(scope="session")
def template_directory(tmp_path_factory, run_extract):
    directory = tmp_path_factory.mktemp("review")
    shutil.copytree(ROOT / "examples/invoices", directory / "invoices")
    (directory / "invoices/broken.pdf").write_bytes(b"%PDF-1.4 truncated")
    run_extract(directory / "table.csv")
    return directory


@pytest.fixture
def table_path(tmp_path, template_directory):
    """A table of the six sample invoices and one unreadable file."""
    return shutil.copytree(template_directory, tmp_path / "copy") / "table.csv"
