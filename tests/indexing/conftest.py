import pytest

from quoth.indexing.build import build_index
from quoth.indexing.executors import LocalExecutor

LEASES = {
    "elm-street.md": "# Parties\n\nThe tenant is Mara Lindqvist.\n\n# Rent\n\nThe rent is $1,450 a month.\n",
    "north/oak-avenue.txt": "The tenant is Tomas Okafor. The rent is $1,120 a month.\n",
    "north/mill-lane.txt": "The tenant is Priya Raman. The rent is $1,980 a month.\n",
}


@pytest.fixture
def directory(tmp_path):
    for name, text in LEASES.items():
        path = tmp_path / "leases" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "leases"


@pytest.fixture
def update_index(directory, tmp_path):
    """Return a function that indexes its arguments, by default `directory`, in this process."""

    def update_index(*paths, options=None):
        executor = LocalExecutor(worker_count=1)
        return build_index(paths or [directory], tmp_path / "leases.quoth", options, executor)

    return update_index


@pytest.fixture
def index_path(update_index, tmp_path):
    update_index()
    return tmp_path / "leases.quoth"
