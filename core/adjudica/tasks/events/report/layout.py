"""Small pieces of wording that the event report's tables share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from adjudica.reports.blocks import Cell, EstimateCell, Table
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.scores.estimates import CodeScores, SystemScores

ScoresBySystem = Mapping[str, SystemScores]


def have_same_strata(systems: ScoresBySystem) -> bool:
    return len({frozenset(system.strata) for system in systems.values()}) == 1


def in_pairs(names: Iterable[str]) -> list[list[str]]:
    """Group systems by as many as fit side by side in 80 columns."""
    names = list(names)
    return [names[start : start + 2] for start in range(0, len(names), 2)]


def by_stratum(
    title: str,
    cell: Callable[[SystemScores | CodeScores], EstimateCell],
    systems: ScoresBySystem,
    kind: EventKind,
    overall: str = "All",
) -> Iterator[Table]:
    """Set one figure of every stratum side by side for the systems, with the overall one last."""
    for names in in_pairs(systems):
        shown = [systems[name] for name in names]
        rows: list[list[Cell]] = [
            [kind.title(code), *(cell(each.codes[code]) for each in shown)]
            for code in shown[0].codes
        ]
        label = f"{overall} (provisional)" if any(s.provisional for s in shown) else overall
        columns = [kind.group_noun.capitalize(), *names]
        yield Table(title, columns, [*rows, [label, *map(cell, shown)]])


def pair_name(names: Sequence[str]) -> str:
    return " against ".join(names)


def p_value(p: float | None) -> str:
    if p is None:
        return "n/a"
    return "<0.001" if p < 0.001 else f"{p:.3f}"
