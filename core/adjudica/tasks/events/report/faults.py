"""What to fix in each system, with judged sentences as examples."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, Table
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.events.report.layout import ScoresBySystem
from adjudica.tasks.events.scores.faults import ErrorExample

_NOTES_SHOWN, _LONGEST = 10, 400


def sources(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    for name, system in systems.items():
        rows: list[list[Cell]] = [
            [kind.title(each.code), each.fault, EstimateCell(each.events, "count")]
            for each in system.error_sources
        ]
        columns = [kind.group_noun.capitalize(), "Fault", "Estimated events"]
        note = f"Of its {system.population:,} events. The largest estimates tend to be too high."
        if rows:
            yield Table(f"Largest sources of error: {name}", columns, rows, note)


def examples(systems: ScoresBySystem, kind: EventKind) -> Iterator[Block]:
    for name, system in systems.items():
        for each in system.error_sources:
            yield from _listed(f"{name}, {kind.title(each.code)}, {each.fault}", each.examples)
        shown = {example.item for each in system.error_sources for example in each.examples}
        noted = [each for each in system.noted_items if each.item not in shown]
        some = f" (the first {_NOTES_SHOWN} of {len(noted):,})" * (len(noted) > _NOTES_SHOWN)
        yield from _listed(f"{name}, other items with a note{some}", noted[:_NOTES_SHOWN], True)


def _listed(
    title: str, found: Sequence[ErrorExample], with_verdict: bool = False
) -> Iterator[Block]:
    lines = [f"{title}:"]
    for each in found:
        lines += [f"“{shorten(each.text, _LONGEST, placeholder=' …')}”"]
        lines += [f"→ {' '.join(each.event.split())}{f' ({each.verdict})' * with_verdict}"]
        lines += [f"Note by {' '.join(note.split())}" for note in each.notes]
    if found:
        yield Paragraph("\n".join(lines))
