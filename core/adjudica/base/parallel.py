"""Spreading work that Python itself must do over the machine's cores."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import current_process, get_context
from typing import Any, TypeVar

Value = TypeVar("Value")
Result = TypeVar("Result")

_MAX_SHARDS = 4
_work: Callable[[int, int], Any]


def run_in_shards(work: Callable[[int, int], Result], worthwhile: bool = True) -> list[Result]:
    """Call `work(shard, shards)` for every shard, in parallel where the system can fork safely.

    Any other way to start a process would run the caller's own script again.
    """
    can_fork = worthwhile and sys.platform == "linux" and not current_process().daemon
    shards = min(len(os.sched_getaffinity(0)), _MAX_SHARDS) if can_fork else 1
    if shards == 1:
        return [work(0, 1)]
    with ProcessPoolExecutor(shards - 1, get_context("fork"), _set_work, (work,)) as workers:
        futures = [workers.submit(_run_shard, shard, shards) for shard in range(1, shards)]
        return [work(0, shards), *(future.result() for future in futures)]


def parallel_map(
    work: Callable[[Value], Result], values: Sequence[Value], least: int
) -> list[Result]:
    """Map `work` over the values, in parallel if there are at `least` so many."""

    def map_shard(shard: int, shards: int) -> list[Result]:
        start, end = (len(values) * edge // shards for edge in (shard, shard + 1))
        return list(map(work, values[start:end]))

    return [
        result for results in run_in_shards(map_shard, len(values) >= least) for result in results
    ]


def in_background(work: Callable[[], Result]) -> Callable[[], Result]:
    """Start work that mostly runs outside Python on a thread, and return what waits for it."""
    worker = ThreadPoolExecutor(1)
    future = worker.submit(work)
    worker.shutdown(wait=False)
    return future.result


def _set_work(work: Callable[[int, int], Any]) -> None:
    """Store the work in a forked process, which avoids pickling: a closure would not survive it."""
    global _work
    _work = work


def _run_shard(shard: int, shards: int) -> Any:
    return _work(shard, shards)
