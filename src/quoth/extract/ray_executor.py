"""Run tasks on Ray Data's workers. The journal and the table stay in the calling process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from quoth.config import ReaderConfig
from quoth.distributed import map_on_ray, require_ray
from quoth.errors import ModelError
from quoth.extract.local_executor import run_tasks
from quoth.extract.tasks import FileResult, FileTask
from quoth.reader import Reader

_MAX_BATCH_BYTES = 250_000_000  # of the journal's documents, which go to the workers with their tasks


@dataclass(frozen=True)
class RayExecutor:
    """Runs tasks on the cluster at `address`, or if it is None on a private instance on this machine."""

    address: str | None = None

    def __post_init__(self) -> None:
        require_ray()

    def run_tasks(
        self, tasks: Iterable[FileTask], reader: Reader, min_confidence: float | None
    ) -> Iterator[tuple[Path, FileResult]]:
        """Yield each task's path with its result, in order of completion."""
        model = str(Path(reader.name).absolute()) if Path(reader.name).is_dir() else reader.name
        worker_config = replace(reader.config, model=model, threads=1)
        run_block = partial(_run_worker_tasks, worker_config, reader.fingerprint, min_confidence)
        for batch in _batch_tasks(tasks):
            worker_tasks = [replace(task, path=task.path.absolute()) for task in batch]
            for index, result in map_on_ray(run_block, worker_tasks, self.address, reader.threads):
                yield batch[index].path, result


def _batch_tasks(tasks: Iterable[FileTask]) -> Iterator[list[FileTask]]:
    batch: list[FileTask] = []
    byte_count = 0
    for task in tasks:
        batch.append(task)
        byte_count += len(task.parsed_file.data) if task.parsed_file else 0
        if byte_count >= _MAX_BATCH_BYTES:
            yield batch
            batch, byte_count = [], 0
    if batch:
        yield batch


def _run_worker_tasks(
    config: ReaderConfig, fingerprint: str, min_confidence: float | None, tasks: list[FileTask]
) -> list[FileResult]:
    reader = _get_worker_reader(config)
    if reader.fingerprint != fingerprint:
        raise ModelError(f"A worker's copy of {config.model} differs from this machine's.")
    return [result for _, result in run_tasks(tasks, reader, min_confidence)]


@cache
def _get_worker_reader(config: ReaderConfig) -> Reader:
    return Reader.from_config(config)
