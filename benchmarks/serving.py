"""Ten judges at their links at once, beside one judge alone. It needs Linux.

python -m benchmarks.serving
"""

import asyncio
import random
import re
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from adjudica.session.ledger import Ledger
from benchmarks.measure import show
from tests.support.serving import Served, connect
from tests.support.sessions import event_session

ITEMS, JUDGES, KEYS, ROUNDS = 20_000, 10, 30, 3
PAUSE = 0.3, 0.7
"""The seconds before each key: two verdicts a second, which no judge keeps up."""


async def seconds_to_next_item(client, waiting, seed):
    """Decide some items, and return the time from each key to the next item's first word."""
    rng, times = random.Random(seed), []
    for _ in range(KEYS):
        await asyncio.sleep(rng.uniform(*PAUSE))
        waiting.pop(0)
        marker, start = f"{waiting[0].id[1:]}x".encode(), len(client.screen.output)
        pressed = time.perf_counter()
        await client.press("y")
        while marker not in client.screen.output[start:]:
            client.drawn.clear()
            await client.drawn.wait()
        times.append(time.perf_counter() - pressed)
    return times


def megabytes(process):
    """A process's resident memory, and the same with shared pages divided among their users."""
    rollup = Path(f"/proc/{process}/smaps_rollup").read_text()
    return [int(re.search(rf"^{name}: +(\d+)", rollup, re.M)[1]) / 1024 for name in ("Rss", "Pss")]


async def measure(session, served):
    queues = [session.items_of(judge) for judge in session.judges]
    alone, together = [], []
    async with AsyncExitStack() as stack:
        links = served.links.values()
        clients = [await stack.enter_async_context(connect(link, "q quit")) for link in links]
        # The two take turns, so that a busy moment on the machine slows both.
        for turn in range(ROUNDS):
            alone += await seconds_to_next_item(clients[0], queues[0], turn)
            seeds = range(turn * JUDGES, (turn + 1) * JUDGES)
            for times in await asyncio.gather(*map(seconds_to_next_item, clients, queues, seeds)):
                together += times
        resident, shares = zip(*map(megabytes, served.judge_processes), strict=True)
    for label, times in ("one judge", alone), ("ten judges", together):
        spread = f"{median(times) * 1000:.1f}, {quantiles(times, n=10)[-1] * 1000:.1f} ms"
        show(f"Key to next item, {label}: median, 90th percentile", spread)
    show("Ten against one, medians", f"{median(together) / median(alone):.2f}x", "2x")
    show(
        "Memory for each judge: resident, proportional",
        f"{mean(resident):.0f}, {mean(shares):.0f} MB",
    )
    show("Memory of the server", f"{megabytes(served.process.pid)[0]:.0f} MB")
    show("Verdicts stored", f"{len(Ledger(session).records)} of {len(alone + together)}", "all")


def main():
    judges = [f"judge{number}" for number in range(JUDGES)]
    with TemporaryDirectory() as folder:
        session = event_session(Path(folder, "s"), ITEMS, judges, strata=JUDGES)
        with Served(session.path) as served:
            asyncio.run(measure(session, served))


if __name__ == "__main__":
    main()
