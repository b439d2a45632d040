"""Spreading work that Python itself must do over the machine's cores."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import current_process, get_context
from typing import Any, TypeVar

Value = TypeVar("Value")
Result = TypeVar("Result")

_MOST = 4
_work: Callable[[int, int], Any]


def run_in_shards(work: Callable[[int, int], Result], worthwhile: bool = True) -> list[Result]:
    """Call `work(share, shares)` for every share, side by side where the system can fork safely.

    Any other way to start a process would run the caller's own script again.
    """
    forks = worthwhile and sys.platform == "linux" and not current_process().daemon
    shares = min(len(os.sched_getaffinity(0)), _MOST) if forks else 1
    if shares == 1:
        return [work(0, 1)]
    with ProcessPoolExecutor(shares - 1, get_context("fork"), _inherit, (work,)) as workers:
        others = [workers.submit(_run, share, shares) for share in range(1, shares)]
        return [work(0, shares), *(each.result() for each in others)]


def parallel_map(
    work: Callable[[Value], Result], values: Sequence[Value], least: int
) -> list[Result]:
    """Like `map`, but in shares if there are at `least` so many values."""

    def part(share: int, shares: int) -> list[Result]:
        start, end = (len(values) * edge // shares for edge in (share, share + 1))
        return list(map(work, values[start:end]))

    return [each for results in run_in_shards(part, len(values) >= least) for each in results]


def _inherit(work: Callable[[int, int], Any]) -> None:
    """A forked process gets this without pickling, which a closure would not survive."""
    global _work
    _work = work


def _run(share: int, shares: int) -> Any:
    return _work(share, shares)
