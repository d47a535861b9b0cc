import pytest
from server.server_process import start_server


@pytest.fixture(scope="session")
def server():
    with start_server("--max-body-mb", 2) as process:
        process.discard_log()
        yield process


@pytest.fixture(scope="session")
def authenticated_server(tmp_path_factory):
    """A server with an API key, over the sample leases and one file that it cannot read."""
    scan = tmp_path_factory.mktemp("served") / "scan.png"
    scan.write_bytes(b"\x89PNG")
    with start_server(
        "examples/lease.md", "examples/leases", scan, env={"QUOTH_API_KEY": "sesame"}
    ) as process:
        yield process
