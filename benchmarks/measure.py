"""Timing a command, and printing a result beside its target."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[object]) -> Cost:
    """Return the wall time and peak memory of a command, which must succeed."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * bytes_per_unit / 2**20)


def show(label: str, value: str, target: str = "") -> None:
    print(f"{label:<58} {value:>16}   {f'target: {target}' if target else ''}".rstrip(), flush=True)
