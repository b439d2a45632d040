"""The section that sets precision against gold beside its correction by the verdicts."""

from collections.abc import Iterator, Mapping

from msgspec import UnsetType

from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, Section, Table
from adjudica.reports.cells import number
from adjudica.reports.opening import stated
from adjudica.tasks.events.scores.corrected import CorrectedPrecision, CorrectedScores

TITLE = "Precision against gold, corrected"
_METHOD = (
    "What matched the gold counts as right whatever the verdict, and a repeat as wrong. An "
    "unmatched {head} is right if its event was judged real, and an unmatched argument if it was "
    "not marked wrong in a real event. The verdicts of each type stand for all of its unmatched "
    "predictions. The interval joins the uncertainty of the score against gold with that of the "
    "verdicts. Recall is not corrected. The sections below are of the unmatched predictions alone."
)


def corrected_section(found: CorrectedScores | UnsetType) -> Section:
    """It has no blocks unless `score events` made the session."""
    return Section(TITLE, [] if isinstance(found, UnsetType) else list(_blocks(found)))


def changes(found: CorrectedScores) -> list[str]:
    """A sentence for each measure that has been corrected."""
    sentences = []
    for measure, own in _measures(found).items():
        changed = (
            _change(name, each, found.systems[name].provisional) for name, each in own.items()
        )
        if said := list(filter(None, changed)):
            sentences.append(f"{measure.capitalize()} precision: {'; '.join(said)}.")
    return sentences


def _measures(found: CorrectedScores) -> dict[str, dict[str, CorrectedPrecision]]:
    arguments = {name: own.argument for name, own in found.systems.items()}
    has_arguments = any(each.uncorrected.n for each in arguments.values())
    return {found.measure: found.heads} | ({"argument": arguments} if has_arguments else {})


def _blocks(found: CorrectedScores) -> Iterator[Block]:
    systems, measures = found.systems, _measures(found)
    if waiting := [name for name, own in systems.items() if own.provisional]:
        yield Paragraph(f"Judging is not done for {', '.join(waiting)}.", warning=True)
    matcher = "" if found.matcher == "exact" else f", under {found.matcher}"
    for measure, own in measures.items():
        yield _table(f"{measure.capitalize()}s{matcher}", own)
    yield Paragraph(_METHOD.format(head="trigger" if found.measure == "trigger" else "type"))


def _change(name: str, each: CorrectedPrecision, provisional: bool) -> str | None:
    if (before := each.uncorrected.value) is None or each.corrected.low is None:
        return None
    so_far = " so far" if provisional else ""
    return f"{name} {number(before)} against gold, {stated(each.corrected)} corrected{so_far}"


def _table(title: str, found: Mapping[str, CorrectedPrecision]) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            EstimateCell(c.uncorrected),
            EstimateCell(c.corrected),
            f"{c.judged:,} of {c.unmatched:,}",
        ]
        for name, c in found.items()
    ]
    notes = []
    if lacking := [f"{n} {c.uncovered:,}" for n, c in found.items() if c.judged and c.uncovered]:
        notes.append(
            f"No verdict speaks yet for some of the unmatched ({', '.join(lacking)}). "
            "The interval allows for all of them being wrong, or right."
        )
    if repeats := [f"{name} {c.repeats:,}" for name, c in found.items() if c.repeats]:
        notes.append(f"Repeats, which no verdict can put right: {', '.join(repeats)}.")
    columns = ["System", "Against gold", "Corrected", "Unmatched judged"]
    return Table(title, columns, rows, " ".join(notes))
