"""Writing and refreshing an index."""

import ctypes
import os
import shutil
import signal
import sqlite3
import stat
from contextlib import closing

import pytest
from helpers import limit_file_size

from quoth import Collection
from quoth.documents import LoadOptions
from quoth.errors import DocumentError, InputError
from quoth.indexing import analysis
from quoth.indexing.build import build_index
from quoth.indexing.executors import LocalExecutor


def test_refresh_parses_only_added_and_changed_files(directory, update_index, index_path):
    (directory / "elm-street.md").touch()
    assert update_index().parsed_count == 0
    (directory / "north/oak-avenue.txt").write_text("The rent is $5.")
    (directory / "birch-road.txt").write_text("The rent is $6.")
    (directory / "north/mill-lane.txt").unlink()
    summary = update_index()
    assert (summary.file_count, summary.parsed_count, summary.removed_count) == (3, 2, 1)


def test_new_path_changes_the_titles_without_parsing(directory, update_index, index_path, tmp_path):
    (other_path := tmp_path / "notes.txt").write_text("The gate code is 4471.")
    assert update_index(directory, other_path).parsed_count == 1
    assert [*Collection(index_path).store.passages] == Collection([directory, other_path]).store.passages


def test_new_parser_version_invalidates_the_stored_documents(update_index, index_path):
    with closing(sqlite3.connect(index_path, autocommit=True)) as database:
        database.execute("UPDATE files SET parser_version = 0")
        database.execute("UPDATE documents SET document = x'00'")
    assert "Mara Lindqvist" in Collection(index_path).documents[0].text
    assert update_index().parsed_count == 3


def test_refresh_without_paths_keeps_the_patterns(directory, update_index, index_path):
    update_index(options=LoadOptions(exclude=("north",)))
    assert build_index([], index_path).file_count == 1


def test_refresh_drops_a_deleted_file_that_was_an_argument(directory, update_index, index_path):
    update_index(*(directory / "north").iterdir())
    (directory / "north/mill-lane.txt").unlink()
    assert Collection(index_path).unread == ()
    assert build_index([], index_path).removed_count == 1


def test_missing_directory_does_not_empty_the_index(directory, update_index, index_path, tmp_path):
    directory.rename(tmp_path / "unmounted")
    with pytest.raises(DocumentError, match="leases: there is no such file or directory"):
        build_index([], index_path)
    (tmp_path / "unmounted").rename(directory)
    assert update_index().parsed_count == 0


def test_index_is_private_and_keeps_nothing_of_a_deleted_file(directory, update_index, index_path, tmp_path):
    assert b"okafor" in index_path.read_bytes()
    (directory / "north/oak-avenue.txt").unlink()
    update_index()
    assert not any(word in index_path.read_bytes() for word in (b"okafor", b"oak-avenue"))
    assert sorted(tmp_path.iterdir()) == [directory, index_path]
    collection = Collection(index_path)
    assert collection.documents
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.quoth*")} == {0o600}


@pytest.mark.parametrize(
    ("fault", "expected_cause"),
    [
        (lambda: os.kill(os.getpid(), signal.SIGSEGV), "its parser crashed"),
        (lambda: ctypes.PyDLL(None).sleep(600), "its parser exceeded the timeout of 8 seconds"),
    ],
    ids=["crash", "hang"],
)
def test_parser_fault_costs_only_its_file(
    directory, update_index, tmp_path, monkeypatch, fault, expected_cause
):
    analyze_content = analysis._analyze_content

    def analyze_with_fault(record, options, data, key):
        from quoth.indexing.analysis import _analyze_content  # the worker's, which is not patched

        return fault() if key.endswith("a.html") else _analyze_content(record, options, data, key)

    (directory / "a.html").write_text("<p>The gate code is 4471.</p>")
    monkeypatch.setattr(analysis, "_analyze_content", analyze_with_fault)
    index_path = tmp_path / "leases.quoth"
    build_index([directory], index_path, executor=LocalExecutor(worker_count=2, timeout_seconds=8))
    collection = Collection(index_path)
    assert len(collection.documents) == 3
    assert [*map(str, collection.unread)] == [f"{directory / 'a.html'}: {expected_cause}"]
    monkeypatch.setattr(analysis, "_analyze_content", analyze_content)
    summary = update_index()
    assert (summary.parsed_count, summary.unread) == (1, [])


def test_full_disk_is_one_error_and_the_index_resumes(directory, update_index, index_path):
    (directory / "long.txt").write_text(" ".join(f"The word{number}." for number in range(20_000)))
    with limit_file_size(100_000), pytest.raises(DocumentError, match="free space"):
        update_index()
    assert update_index().parsed_count == 1


@pytest.mark.parametrize("is_database", [False, True])
def test_other_file_is_neither_read_nor_replaced(update_index, tmp_path, is_database):
    path = tmp_path / "leases.quoth"
    if is_database:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE notes (text)")
    else:
        path.write_text("My notes.")
    data = path.read_bytes()
    for use_index in (update_index, lambda: Collection(path)):
        with pytest.raises(DocumentError, match="it is not an index"):
            use_index()
    assert path.read_bytes() == data


def test_newer_format_is_refused(update_index, index_path):
    with closing(sqlite3.connect(index_path)) as database:
        database.execute("PRAGMA user_version = 2")
    for use_index in (update_index, lambda: Collection(index_path)):
        with pytest.raises(DocumentError, match=r"index format 2.*upgrade Quoth"):
            use_index()


def test_truncated_index_is_named_as_damaged(index_path):
    os.truncate(index_path, index_path.stat().st_size // 2)
    with pytest.raises(DocumentError, match="damaged; delete it"):
        Collection(index_path)


def test_bad_arguments_write_nothing(directory, index_path, tmp_path):
    with pytest.raises(InputError, match=r"ends in \.quoth"):
        build_index([directory], tmp_path / "new.db")
    with pytest.raises(InputError, match="cannot contain an index"):
        build_index([index_path], tmp_path / "new.quoth")
    shutil.rmtree(directory)
    with pytest.raises(DocumentError, match="no such file"):
        build_index([directory], tmp_path / "new.quoth")
    assert [*tmp_path.iterdir()] == [index_path]
