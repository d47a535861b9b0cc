"""`quoth index` as a process."""

import os
import signal
import subprocess
import time
from functools import partial

import pytest
from helpers import QUOTH, run_cli

from quoth import Collection
from quoth.cli.inputs import SLOW_LOAD_SECONDS, suggest_index
from quoth.documents import LoadOptions
from quoth.indexing.records import read_records
from quoth.indexing.snapshot import Snapshot


def count_indexed_files(index_path):
    with Snapshot(index_path).use_database() as database:
        return len(read_records(database))


def test_index_ask_and_refresh(directory, tmp_path):
    (directory / "broken.pdf").write_text("truncated")
    result = run_cli("index", "leases", "-o", "leases.quoth", "--threads", 2, cwd=tmp_path)
    assert result.returncode == 0
    assert result.stderr.startswith("quoth: could not read leases/broken.pdf: ")
    assert result.stderr.endswith("\nWrote leases.quoth: 4 files, 1 could not be read.\n")
    result = run_cli("ask", "Who is the tenant at Mill Lane?", "leases.quoth", cwd=tmp_path)
    assert result.stdout.startswith("Priya Raman\n")
    assert "  leases/north/mill-lane.txt, line 1" in result.stdout
    (directory / "broken.pdf").unlink()
    result = run_cli("index", "../leases.quoth", cwd=directory)
    assert result.stderr == "Wrote ../leases.quoth: 3 files, 3 unchanged, 1 removed.\n"


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_interrupted_index_is_usable_and_resumes(directory, update_index, tmp_path, signal_number):
    (directory / "z").mkdir()
    text = "\n\n".join(f"The code of gate {number} is in the drawer." for number in range(400))
    for number in range(3000):
        (directory / f"z/{number}.txt").write_text(text)
    index_path = tmp_path / "leases.quoth"
    command = [*QUOTH, "index", directory, "-o", index_path, "--threads", "2"]
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=restore_sigint
    ) as process:
        while not (index_path.exists() and count_indexed_files(index_path) > 4):  # reads during the writes
            assert process.poll() is None
            time.sleep(0.05)
        os.killpg(process.pid, signal_number)
        assert b"Traceback" not in process.communicate()[1]
    indexed_count = count_indexed_files(index_path)
    assert indexed_count < 3003
    for path in sorted((directory / "z").iterdir())[indexed_count + 5 :]:
        path.unlink()
    collection = Collection(index_path)
    assert (len(collection.documents), collection.unread) == (indexed_count + 8, ())
    assert update_index().parsed_count == 8


def test_ray_writes_the_same_index(directory, index_path, tmp_path):
    result = run_cli("index", directory, "-o", tmp_path / "ray.quoth", "--ray", "--threads", 1)
    assert result.returncode == 0, result.stderr
    assert count_indexed_files(tmp_path / "ray.quoth") == 3
    assert [*Collection(tmp_path / "ray.quoth").documents] == [*Collection(index_path).documents]


def test_only_a_slow_directory_suggests_an_index(directory, capsys):
    options = LoadOptions(exclude=("*.png",))
    suggest_index([directory], options, SLOW_LOAD_SECONDS - 1)
    suggest_index([directory / "elm-street.md"], options, SLOW_LOAD_SECONDS)
    assert capsys.readouterr().err == ""
    suggest_index([directory], options, SLOW_LOAD_SECONDS)
    assert f"`quoth index {directory} '--exclude=*.png' -o leases.quoth`" in capsys.readouterr().err
