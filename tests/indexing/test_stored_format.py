"""An index that the first release of format 1 wrote."""

import shutil
from pathlib import Path

import pytest

from quoth import Collection
from quoth.indexing.build import build_index


@pytest.fixture
def stored_path(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "copy") / "documents.quoth"


def test_stored_content_is_read_without_parsing(stored_path, monkeypatch):
    monkeypatch.setattr("quoth.indexing.records.PARSER_VERSION", 1)
    monkeypatch.setattr("quoth.indexing.loading.read_file", lambda *_: pytest.fail("A file was parsed."))
    collection = Collection(stored_path)
    [document] = collection.documents
    assert document.get_section(document.text.index("$1,450")) == "Parties > Rent"
    assert [passage.title for passage in collection.store.passages] == [
        "lease. Parties",
        "lease. Parties. Rent",
    ]
    assert [array.tolist() for array in collection.store.get_postings("rent", "content")] == [[1], [3]]
    assert [(Path(entry.source).name, entry.cause) for entry in collection.unread] == [
        ("empty.txt", "it is empty")
    ]


def test_stored_passages_match_the_current_analysis(stored_path):
    """If this fails after a change to parsing, passages or tokens, increment `PARSER_VERSION`."""
    assert build_index([], stored_path).file_count == 2
    store, expected = Collection(stored_path).store, Collection(stored_path.with_name("documents")).store
    assert [*store.passages] == expected.passages
    assert store.term_counts.tolist() == expected.term_counts.tolist()
    assert store.get_token_ids(1) == expected.get_token_ids(1)
