import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from extract.support import edit_cells, read_columns, start_extract_process
from helpers import QUOTH, run_cli

from quoth.extract import extract


def iter_descendants(process):
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            yield child, " ".join(child.cmdline())


def find_busy_worker(process):
    return next((child for child, title in iter_descendants(process) if "_run_block" in title), None)


def test_ray_writes_same_table_when_worker_is_killed(make_leases, questions_path, tmp_path):
    directory, local_table, ray_table = make_leases(60), tmp_path / "local.csv", tmp_path / "ray.csv"
    (directory / "broken.pdf").write_text("truncated")
    assert run_cli("extract", questions_path, directory, "-o", local_table).returncode == 0
    with start_extract_process(questions_path, directory, "--ray", output_path=ray_table) as process:
        while not (worker := find_busy_worker(process)):
            assert process.poll() is None, "the job finished before a worker could be killed"
            time.sleep(0.01)
        # Ray's API server would query the clouds' metadata services.
        assert not any("dashboard.py" in title for _, title in iter_descendants(process))
        worker.kill()
        _, errors = process.communicate()
    assert process.returncode == 0, errors
    assert ray_table.read_bytes() == local_table.read_bytes()


def test_ray_keeps_corrections_and_reads_stored_documents(bidaf, make_leases, output_path):
    directory, questions_path = make_leases(2), output_path.with_name("questions.csv")
    extract({"tenant": "Who is the tenant?"}, [directory], output_path, bidaf)
    edit_cells(output_path, 0, tenant="Ines")
    questions_path.write_text(
        "name,question,type\ntenant,Who is the tenant?,\nrent,How much is the rent?,money"
    )
    options = ["-o", output_path, "--model", "bidaf", "--threads", 1, "--min-confidence", 0, "--ray"]
    assert run_cli("extract", questions_path, directory, *options).returncode == 0
    assert read_columns(output_path, "tenant", "rent (value)") == [("Ines", "900"), ("Mara Lindqvist", "901")]


def test_unreachable_ray_address_is_one_error(make_leases, questions_path, output_path):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening_socket.getsockname()[1]}"
        result = run_cli(
            "extract", questions_path, make_leases(1), "-o", output_path, "--ray-address", address
        )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"Cannot reach Ray at {address}" in result.stderr


def test_no_progress_timeout_is_one_error(make_leases, questions_path, output_path):
    arguments = [questions_path, make_leases(1), "-o", output_path, "--model", "bidaf", "--threads", 1]
    environment = {"RAY_DATA_EXECUTION_NO_PROGRESS_TIMEOUT_S": "0.001"}
    result = run_cli("extract", *arguments, "--ray", env=environment)
    assert result.returncode == 2
    assert result.stderr.startswith("quoth: Ray made no progress for 0.001 seconds")
    assert result.stderr.count("\n") == 1


def test_uv_run_does_not_upload_working_directory(make_leases, questions_path, output_path, tmp_path):
    # Ray looks for an ancestor process whose arguments begin "uv run": here, a shell with the script `run`.
    arguments = [questions_path, make_leases(1), "-o", output_path, "--model", "bidaf", "--threads", 1]
    (tmp_path / "run").write_text(
        shlex.join(map(str, [*QUOTH, "extract", *arguments, "--ray"])) + "\nexit $?"
    )
    with TemporaryDirectory() as ray_directory:  # `tmp_path` is too long for the paths of Ray's sockets.
        environment = os.environ | {"RAY_TMPDIR": ray_directory}
        subprocess.run(
            ["uv", "run"], executable="/bin/sh", cwd=tmp_path, env=environment, check=True, timeout=300
        )
        file_names = {path.name for path in Path(ray_directory).rglob("*")}
    assert "raylet.out" in file_names
    assert questions_path.name not in file_names


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "1"}, "Set RAY_ENABLE_UV_RUN_RUNTIME_ENV=0 before"),
        ({"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}, "Set RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 before"),
        ({}, "accepted"),
    ],
)
def test_earlier_import_of_ray_is_accepted_only_with_safe_settings(environment, expected):
    # This only imports Ray, and never starts it.
    code = (
        "import ray, sys; from quoth.distributed.connection import import_ray;"
        "import_ray(is_local=True); print('accepted', file=sys.stderr)"
    )
    safe_settings = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    result = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | safe_settings | environment,
        capture_output=True,
        text=True,
    )
    assert expected in result.stderr.splitlines()[-1]
