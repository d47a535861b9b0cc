"""An index as a context."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from quoth import Collection
from quoth.documents import LoadOptions, find_files, read_file, read_file_content
from quoth.indexing.build import build_index
from quoth.indexing.executors import LocalExecutor
from quoth.indexing.loading import read_stored_document

QUESTION = "What is the rent at Oak Avenue?"
GERMAN = "Der Mieter zahlt die Miete jeden Monat im Voraus und darf keine Haustiere halten."
WORDS = ["rent", "garden", "roof", "größe", "東京", "1099", "\n\n# Keys\n\n", "\n\n# Roof\n\n", "the " * 150]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(lambda words: " ".join(["The", *words]))
FILES = st.dictionaries(st.sampled_from(["a.md", "roof.txt", "sub/c.md", "sub/d.txt"]), TEXTS, min_size=1)


def describe_passages(collection):
    """Return all that retrieval uses of each passage, independently of the documents' order."""
    store, bm25 = collection.store, collection.index.retriever
    scores = bm25.score_passages(["rent", "roof", "größe", "京", "1099"]).round(5)
    masks = [bm25.match_term("garden"), bm25.match_title_term("roof"), bm25.match_heading_term("roof")]
    assert store.section_ids.tolist() == [passage.section_id for passage in store.passages]
    assert store.document_indices.tolist() == [passage.document_index for passage in store.passages]
    return {
        (collection.sources[passage.document_index], passage.start): (
            store.get_text(passage),
            passage.title,
            store.get_token_ids(index),
            (store.section_ids == passage.section_id).sum(),
            scores[index],
            [mask[index] for mask in masks],
        )
        for index, passage in enumerate(store.passages)
    }


@settings(max_examples=25)
@given(st.lists(FILES, min_size=2, max_size=3))
def test_index_equals_its_directory_before_and_after_each_refresh(versions):
    with TemporaryDirectory() as name:
        directory, index_path = Path(name, "files"), Path(name, "files.quoth")
        for files in versions:
            shutil.rmtree(directory, ignore_errors=True)
            for file_name, text in {"first.txt": "The first file.", **files}.items():
                (directory / file_name).parent.mkdir(parents=True, exist_ok=True)
                (directory / file_name).write_text(text, "utf-8")
            expected = describe_passages(Collection(directory))
            if index_path.exists():
                assert describe_passages(Collection(index_path)) == expected
            build_index([directory], index_path, executor=LocalExecutor(worker_count=1))
            assert describe_passages(Collection(index_path)) == expected


def test_answer_equals_that_of_the_directory(reader, directory, index_path):
    answer, expected = reader.ask(QUESTION, index_path), reader.ask(QUESTION, directory)
    assert "$1,120" in answer.text
    assert answer == replace(expected, document_id=answer.document_id)
    assert Collection(index_path).get_document(answer.document_id).source == answer.source
    assert Collection(index_path).get_document("unknown") is None


def test_pdf_keeps_its_pages_and_boxes(directory, update_index, index_path):
    canvas = Canvas(str(path := directory / "deposit.pdf"))
    canvas.drawString(72, 700, "The deposit is $900.")
    canvas.save()
    update_index()
    expected = read_file(path)
    assert expected[0].word_boxes
    assert Collection(index_path).documents[0] == expected[0]
    assert read_stored_document(index_path, read_file_content(path), LoadOptions()) == expected
    assert (
        read_stored_document(index_path, replace(read_file_content(path), data=b"x"), LoadOptions()) is None
    )


@pytest.mark.parametrize("open_context", [Path, Collection])
def test_changed_added_and_deleted_files_need_no_refresh(reader, directory, index_path, open_context):
    context, path = open_context(index_path), directory / "north/oak-avenue.txt"
    assert "$1,120" in reader.ask(QUESTION, context).text
    status = path.stat()
    path.write_text(path.read_text().replace("1,120", "1,333"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # the same size and modification time
    assert "$1,333" in reader.ask(QUESTION, context).text
    (directory / "north/birch-road.txt").write_text("The rent is $2,700 a month.")
    assert "$2,700" in reader.ask("What is the rent at Birch Road?", context).text
    path.unlink()
    assert not reader.ask(QUESTION, context)


def test_outdated_files_past_the_limit_are_unread(reader, directory, index_path, monkeypatch):
    monkeypatch.setattr("quoth.indexing.loading.MAX_OUTDATED_FILE_COUNT", 1)
    for name in ("elm-street.md", "north/oak-avenue.txt"):
        (directory / name).write_text("The rent is $5 a month.")
    result = reader.ask(QUESTION, index_path)
    assert not result
    assert "oak-avenue.txt; run `quoth index" in str(*result.unread)


def test_unchanged_index_is_opened_once_and_parses_nothing(reader, index_path, monkeypatch):
    monkeypatch.setattr("quoth.io.file_signatures.TIMESTAMP_RESOLUTION_NANOSECONDS", 0)
    for name in ("quoth.indexing.loading.read_file", "quoth.indexing.store.read_document"):
        monkeypatch.setattr(name, lambda *_: pytest.fail("A document was loaded."))
    collection = reader.load_collection(index_path)
    assert len(collection.sources) == 3
    assert reader.load_collection(index_path) is collection


def test_open_collection_survives_a_refresh_and_the_reader_notices_it(
    reader, directory, update_index, index_path
):
    collection = Collection(index_path)
    update_index(directory / "elm-street.md")
    assert "Tomas Okafor" in collection.documents[2].text
    assert reader.load_collection(collection).sources == [str(directory / "elm-street.md")]


def test_index_mixes_with_other_contexts(reader, index_path, tmp_path):
    (empty_path := tmp_path / "empty.txt").touch()
    context = [index_path, empty_path, "The gate code is 4471 today."]
    assert "$1,120" in reader.ask(QUESTION, context).text
    assert reader.ask("What is the gate code?", context).text == "4471"
    assert [entry.source for entry in Collection([index_path, empty_path]).unread] == [str(empty_path)]


def test_unread_files_and_other_languages_are_named(reader, directory, update_index, index_path):
    (directory / "broken.pdf").write_text("truncated")
    (directory / "vertrag.txt").write_text(GERMAN)
    update_index()
    collection, expected = reader.load_collection(index_path), reader.load_collection(directory)
    assert [Path(entry.source).name for entry in collection.unread] == ["broken.pdf", "vertrag.txt"]
    assert (collection.unread, collection.sources) == (expected.unread, expected.sources)
    assert str(directory / "vertrag.txt") in Collection(index_path).sources


def test_missing_directory_is_unread(directory, index_path):
    shutil.rmtree(directory)
    collection = Collection(index_path)
    assert not collection.documents
    assert [entry.source for entry in collection.unread] == [str(directory)]


def test_patterns_select_among_the_indexed_files(directory, index_path):
    options, expected = (
        LoadOptions(include=("north",), exclude=("mill*",)),
        directory / "north/oak-avenue.txt",
    )
    assert Collection(index_path, options).sources == [str(expected)]
    assert find_files(index_path, options) == [expected]


def test_index_in_its_own_directory_is_not_a_document(directory):
    expected = find_files(directory)
    build_index([directory], index_path := directory / "all.quoth", executor=LocalExecutor(worker_count=1))
    collection = Collection(index_path)
    assert (directory / "all.quoth-wal").exists()
    assert find_files(directory) == find_files(index_path) == expected == [*map(Path, collection.sources)]


@pytest.mark.parametrize("has_files", [False, True])
def test_copied_index_finds_its_files(directory, index_path, tmp_path, has_files):
    (target := tmp_path / "copy").mkdir()
    shutil.copy(index_path, target)
    expected_directory = shutil.copytree(directory, target / directory.name) if has_files else directory
    assert [*map(Path, Collection(target / index_path.name).sources)] == find_files(expected_directory)
    assert build_index([], target / index_path.name).parsed_count == 0


def test_file_name_need_not_be_utf8(directory, update_index, index_path):
    (path := directory / os.fsdecode(b"caf\xe9.txt")).write_text("The rent is due.")
    update_index()
    assert Collection(index_path).documents[0].source == str(path)
    assert update_index().parsed_count == 0


def test_index_in_a_read_only_directory_needs_no_side_files(index_path, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may write to a directory of any mode.
    collection = Collection(index_path)
    assert "Mara Lindqvist" in collection.documents[0].text
    assert [*tmp_path.glob("*.quoth*")] == [index_path]
