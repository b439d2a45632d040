"""How fast a judge works."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec.structs import replace

from adjudica.session.kind import Kind
from adjudica.session.records import Decision, Record

RECENT = 200
BREAK_SECONDS = 120
"""Longer than this on one item is taken for a break."""
LONG_BREAK_SECONDS = 900
"""So is longer than this between two saves, where an item is answered in parts."""


def timed_verdicts(records: Iterable[Record], kind: Kind) -> dict[str, list[Decision]]:
    """Each judge's verdicts that were given at the keyboard, oldest first and one for a step."""
    decisions = (each for each in records if isinstance(each, Decision))
    steps = sorted(
        (each for each in decisions if each.step in (None, each.id)), key=attrgetter("at")
    )
    verdicts = defaultdict(list)
    for each in _summed(steps) if kind.joins_parts else steps:
        if each.action == "verdict":
            verdicts[each.who].append(each)
    return verdicts


def _summed(steps: Sequence[Decision]) -> list[Decision]:
    """The standing verdict on each item, with the time of all the steps that went into it."""
    seconds: defaultdict[tuple[str, str], float] = defaultdict(float)
    for each in steps:
        if each.seconds and each.seconds <= LONG_BREAK_SECONDS:
            seconds[each.who, each.item] += each.seconds
    undone = {each.undoes for each in steps}
    last = {(s.who, s.item): s for s in steps if s.action == "verdict" and s.id not in undone}
    return [replace(each, seconds=seconds[place]) for place, each in last.items()]


def seconds_per_item(timings: Sequence[float], kind: Kind) -> float | None:
    """The mean over recent verdicts. A median would ignore the hard items, which take the time."""
    worked = [
        seconds for seconds in timings[-RECENT:] if kind.joins_parts or seconds <= BREAK_SECONDS
    ]
    return sum(worked) / len(worked) if len(worked) >= 3 else None


def short_duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds <= BREAK_SECONDS else f"{seconds / 60:.1f} min"


def duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 60:
        return f"{minutes} min" if minutes else "under 1 min"
    return f"{minutes // 60:,} h {minutes % 60:02} min"
