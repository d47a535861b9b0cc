"""Map a function over tasks on Ray Data's workers."""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from quoth.distributed.connection import connect_ray
from quoth.errors import QuothError, require_extra

_TASKS_PER_BLOCK = 4  # A killed worker's block is run again, so blocks are small.


def require_ray() -> None:
    require_extra("ray", "ray", "pyarrow", "pandas")


def map_on_ray[Task, Result](
    run_tasks: Callable[[list[Task]], Iterable[Result]],
    tasks: Sequence[Task],
    address: str | None,
    cpu_count: int,
) -> Iterator[tuple[int, Result]]:
    """Yield each task's index with its result, in order of completion.

    `run_tasks` gets a few tasks on a worker, and returns their results in order. The workers are those of
    the cluster at `address`, or if it is None of a private instance with `cpu_count` CPUs.
    """
    # Pickled, because Arrow accepts neither paths nor names that are not UTF-8.
    items = [{"index": index, "task": pickle.dumps(task)} for index, task in enumerate(tasks)]
    with connect_ray(address, cpu_count) as ray:
        try:
            dataset = ray.data.from_items(
                items, override_num_blocks=math.ceil(len(items) / _TASKS_PER_BLOCK)
            ).map_batches(_run_block, fn_args=(run_tasks,), batch_size=None, num_cpus=1)
            for row in dataset.iter_rows():
                yield row["index"], pickle.loads(row["result"])
        except ray.data.exceptions.ExecutionTimeoutError as error:
            timeout = ray.data.DataContext.get_current().execution_no_progress_timeout_s
            raise QuothError(
                f"Ray made no progress for {timeout:g} seconds; finished files are kept. Check that "
                "the cluster has a free CPU, or raise RAY_DATA_EXECUTION_NO_PROGRESS_TIMEOUT_S."
            ) from error
        except ray.exceptions.RayError as error:
            reason = str(error).strip().rpartition("\n")[2]
            raise QuothError(f"Ray stopped the job; finished files are kept. {reason}") from error


def _run_block(block: dict[str, Any], run_tasks: Callable[[list[Any]], Iterable[Any]]) -> dict[str, Any]:
    results = run_tasks([*map(pickle.loads, block["task"])])
    return {"index": block["index"], "result": [*map(pickle.dumps, results)]}
