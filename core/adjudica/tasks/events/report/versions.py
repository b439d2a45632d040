"""A session's versions in order: what each one changed, and what that fixed and broke."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.text import plural
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Block, Cell, EstimateCell, Table
from adjudica.reports.opening import proportions_plot
from adjudica.session.study import Study
from adjudica.tasks.events.key import EventKey, Revision
from adjudica.tasks.events.kind import Claim, EventKind, Verdict
from adjudica.tasks.events.report.tables import ScoresBySystem, quote_examples
from adjudica.tasks.events.scores.comparisons import overall_tests
from adjudica.tasks.events.scores.details import EXAMPLES, ErrorExample, quoted
from adjudica.tasks.events.scores.study import StudyScores


class JudgedChanges(Struct, frozen=True):
    """The judged items that a version changed in one way."""

    count: int
    examples: Sequence[ErrorExample]


class Version(Struct, frozen=True):
    """A system against the one that it follows. Field names and their order are the JSON's."""

    system: str
    previous: str
    added: int
    dropped: int
    """Both count all events, drawn or not."""
    undecided: int
    """By how many each of the two may be too high, as the previous one's file was gone."""
    difference: Estimate
    """Its precision less the previous one's, by the test that decides."""
    fixed: Mapping[str, JudgedChanges]
    """The wrong events that it `dropped`, and the right ones that it `added`."""
    broke: Mapping[str, JudgedChanges]
    """The right events that it `dropped`, and the wrong ones that it `added`."""
    waiting: int
    """The changed items of the two draws that have no verdict yet."""


def versions(study: Study[Claim, Verdict], scores: StudyScores) -> list[Version]:
    """Return the systems that were added to a session, in the order in which they came."""
    systems = study.session.key_as(EventKey).systems

    def changes(items: Sequence[str], is_right: bool) -> JudgedChanges:
        judged = (study.outcomes[item] for item in items if item in study.outcomes)
        # A garbled item has no credit, and one on which the judges are split has half.
        alike = [
            o for o in judged if o.credit not in (None, 0.5) and ((o.credit or 0) > 0.5) == is_right
        ]
        return JudgedChanges(len(alike), list(islice(quoted(study, iter(alike)), EXAMPLES)))

    def version(name: str, revision: Revision) -> Version:
        previous, added, dropped = revision.previous, revision.added, revision.dropped
        shared = sum(revision.shared.values())
        return Version(
            name,
            previous,
            scores.systems[name].population - shared,
            scores.systems[previous].population - shared,
            revision.undecided,
            _difference(scores, name, previous),
            {"dropped": changes(dropped, False), "added": changes(added, True)},
            {"dropped": changes(dropped, True), "added": changes(added, False)},
            sum(item not in study.outcomes for item in (*added, *dropped)),
        )

    return [version(name, system.revision) for name, system in systems.items() if system.revision]


def _difference(scores: StudyScores, name: str, previous: str) -> Estimate:
    """Turn a pair's test around, as it takes the later system from the earlier."""
    [test] = (t for t in overall_tests(scores.comparisons) if list(t.systems) == [previous, name])
    best = test.assisted or test
    gap = (best.always_valid or best).difference
    value, low, high = (None if x is None else 0 - x for x in (gap.value, gap.high, gap.low))
    return replace(gap, value=value, low=low, high=high)


def describe_latest(history: Sequence[Version], kind: EventKind) -> list[str]:
    """Say what the newest version changed, for the answer."""
    if not history:
        return []
    last = history[-1]
    if not (last.added or last.dropped):
        return [f"{last.system} has the same {kind.noun}s as {last.previous}."]
    bound = "at most " * bool(last.undecided)
    sentence = (
        f"Against {last.previous}, {last.system} adds {bound}{plural(last.added, kind.noun)} and "
        f"drops {bound}{last.dropped:,}."
    )
    fixed, broke = (sum(c.count for c in side.values()) for side in (last.fixed, last.broke))
    if last.waiting:
        # The dropped ones have their verdicts already, so counts would lean one way.
        sentence += f" Verdicts are awaited on {last.waiting:,} of those."
    elif fixed or broke:
        sentence += (
            f" Of the changes that were judged, {fixed:,} fixed and {broke:,} broke something."
        )
    return [sentence]


def version_blocks(
    history: Sequence[Version], systems: ScoresBySystem, kind: EventKind
) -> Iterator[Block]:
    """Yield the versions' table and chart, and the counts of what they fixed and broke."""
    if not history:
        return
    by_name = {version.system: version for version in history}
    names = [n for n in systems if n in by_name or any(v.previous == n for v in history)]
    rows: list[list[Cell]] = []
    for name in names:
        row: list[Cell] = [
            name,
            systems[name].population,
            EstimateCell(systems[name].best_precision),
        ]
        if version := by_name.get(name):
            counts = (
                f"{'at most ' * bool(version.undecided)}+{version.added:,} -{version.dropped:,}"
            )
            row += [version.previous, counts, EstimateCell(version.difference)]
        rows.append([*row, "", "", ""][:6])
    columns = ["Version", f"{kind.noun.capitalize()}s", "Precision", "Follows", "Changed", "Gain"]
    note = f"Changed counts all the {kind.noun}s that were added and dropped. Gain is in precision."
    yield Table("", columns, rows, note)
    yield proportions_plot("Precision by version", {n: systems[n].best_precision for n in names})
    yield Table(
        "Judged changes",
        [
            "Version",
            "Fixed: wrong dropped",
            "Fixed: right added",
            "Broke: right dropped",
            "Broke: wrong added",
            "Waiting",
        ],
        [
            [v.system, *(c.count for c in (*v.fixed.values(), *v.broke.values())), v.waiting]
            for v in history
        ],
        f"These count drawn items, whatever the size of their {kind.group_noun}.",
    )


def version_examples(history: Sequence[Version]) -> Iterator[Block]:
    """Quote what each version broke and fixed, the newest first."""
    for version in reversed(history):
        for what, changes in {
            "broke, by adding a wrong one": version.broke["added"],
            "broke, by dropping a right one": version.broke["dropped"],
            "fixed, by dropping a wrong one": version.fixed["dropped"],
            "fixed, by adding a right one": version.fixed["added"],
        }.items():
            yield from quote_examples(f"What {version.system} {what}", changes.examples)
