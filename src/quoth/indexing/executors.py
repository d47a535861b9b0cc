"""Analyze files in parallel, in this machine's worker processes or on Ray."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

from quoth.config import DEFAULT_PARSE_TIMEOUT_SECONDS
from quoth.distributed import map_on_ray, require_ray
from quoth.documents import LoadOptions
from quoth.documents.isolation import IsolatedParser
from quoth.indexing.analysis import AnalyzedFile, IndexTask, analyze_file


@dataclass(frozen=True, kw_only=True)
class LocalExecutor:
    """Parses `worker_count` files at a time, by default one for each CPU, each for `timeout_seconds`."""

    worker_count: int | None = None
    timeout_seconds: float = DEFAULT_PARSE_TIMEOUT_SECONDS

    def analyze_files(self, tasks: Sequence[IndexTask], options: LoadOptions) -> Generator[AnalyzedFile]:
        """Yield the results in order of completion."""
        worker_count = min(self._get_worker_count(), len(tasks)) if len(tasks) > 1 else 1
        if worker_count == 1:
            with IsolatedParser() as parser:
                yield from (analyze_file(task, parser, options, self.timeout_seconds) for task in tasks)
            return
        pending_tasks = iter(tasks)
        running: dict[Future[AnalyzedFile], IsolatedParser] = {}
        # The parsers exit first: on an error they kill their workers, which the threads are waiting for.
        with ThreadPoolExecutor(worker_count) as pool, ExitStack() as stack:

            def submit_task(parser: IsolatedParser) -> None:
                for task in islice(pending_tasks, 1):
                    running[pool.submit(analyze_file, task, parser, options, self.timeout_seconds)] = parser

            for _ in range(worker_count):
                submit_task(stack.enter_context(IsolatedParser(is_parallel=True)))
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    submit_task(running.pop(future))
                    yield future.result()

    def _get_worker_count(self) -> int:
        from loky import cpu_count

        return self.worker_count or int(cpu_count())


@dataclass(frozen=True, kw_only=True)
class RayExecutor(LocalExecutor):
    """Parses on the cluster at `address`, or if it is None on a private instance on this machine."""

    address: str | None = None

    def __post_init__(self) -> None:
        require_ray()

    def analyze_files(self, tasks: Sequence[IndexTask], options: LoadOptions) -> Generator[AnalyzedFile]:
        worker_executor = LocalExecutor(worker_count=1, timeout_seconds=self.timeout_seconds)

        def analyze_block(block: list[IndexTask]) -> list[AnalyzedFile]:
            return [*worker_executor.analyze_files(block, options)]

        if tasks:
            for _, result in map_on_ray(analyze_block, tasks, self.address, self._get_worker_count()):
                yield result
