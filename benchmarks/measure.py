"""Timing a command, and printing a result beside its target."""

import subprocess
import sys
from typing import NamedTuple

_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
"""A process starts with its parent's peak memory, which making the inputs has raised."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[object]) -> Cost:
    """Return the wall time and peak memory of a command, which must succeed."""
    words = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    seconds, peak = subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout.split()
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(float(seconds), int(peak) * bytes_per_unit / 2**20)


def show(label: str, value: str, target: str = "") -> None:
    print(f"{label:<58} {value:>16}   {f'target: {target}' if target else ''}".rstrip(), flush=True)
