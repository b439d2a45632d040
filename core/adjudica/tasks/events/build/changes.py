"""What `extend` says of the change that it made to an event session."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.reports.blocks import Cell, Paragraph, Section, Table
from adjudica.session.folder import Session
from adjudica.session.study import Study
from adjudica.tasks.events.build.repeats import judged_items
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import EventKind


def reuse_section(before: Study, after: Session) -> Section:
    """Return the section that says how many verdicts were reused and how many items are new."""
    old_systems, old_items = before.session.key_as(EventKey).systems, before.session.items.keys()
    lines, fresh, judged = [], set[str](), judged_items(before)
    for name, system in after.key_as(EventKey).systems.items():
        gained = system.items - (old_systems[name].items if name in old_systems else set())
        reused, new = len(gained & judged), gained - old_items - judged
        fresh |= new
        if gained:
            lines.append(
                f"{name}: {plural(len(gained), 'event')} added to its draw. "
                f"{plural(reused, 'verdict')} reused, "
                f"{len(gained) - reused - len(new):,} already waiting for a judge, "
                f"{len(new):,} new."
            )
    total = f"{plural(len(fresh), 'new item')} to judge."
    if repeats := len(after.key.repeats) - len(before.session.key.repeats):
        total += (
            f" Mixed in with them: {plural(repeats, 'old item')} to judge again, to hide whose "
            "the new ones are and to measure any shift in judging."
        )
    if lines:
        lines.append(total)
    kept = old_items & after.items.keys()
    if restyled := sum(before.items[name] != after.items[name] for name in kept):
        lines.append(f"The look of {plural(restyled, 'item')} with no verdict has changed.")
    if after is before.session:
        lines = ["Every draw is already that large, so nothing was changed."]
    return Section("Added", [Paragraph(line) for line in lines])


def retired_section(before: Study, after: Session, retired: Sequence[str]) -> Section:
    """Return the section that says what left the session with the `retired` systems."""
    gone = before.items.keys() - after.items.keys()
    waiting = len(gone - before.outcomes.keys())
    judged = sum(outcome.item.id in gone for outcome in before.first_outcomes)
    text = (
        f"Retired: {listing(retired)}. {plural(waiting, 'item')} left the queue. The "
        f"verdicts on {plural(judged, 'other item')} are kept, for any system that has them later."
    )
    return Section("Retired", [Paragraph(text)] if retired else [])


def changes_section(session: Session, name: str) -> Section:
    """Compare an added system's whole output with that of the system that it follows."""
    systems, kind = session.key_as(EventKey).systems, cast(EventKind, session.kind)
    if name not in systems or not (revision := systems[name].revision):
        return Section("", [])
    shared = Counter(revision.shared)
    added, dropped = (Counter(systems[n].populations) - shared for n in (name, revision.previous))
    rows: list[list[Cell]] = [
        [kind.ontology.title(stratum), shared[stratum], added[stratum], dropped[stratum]]
        for stratum in kind.ontology.strata
        if shared[stratum] or added[stratum] or dropped[stratum]
    ]
    rows.append(["All", shared.total(), added.total(), dropped.total()])
    columns = [kind.group_noun.capitalize(), "Shared", "Added", "Dropped"]
    note = "Counts are of all events."
    if revision.undecided:
        columns[1:] = ["Shared at least", "Added at most", "Dropped at most"]
        note += (
            f" For {plural(revision.undecided, 'event')}, only the file of {revision.previous} "
            "could tell whether the sentence is another or is written differently. If you have a "
            f"copy, give it with --system {revision.previous}=FILE when you add the next version."
        )
    table = Table("", columns, rows, note)
    return Section(f"From {revision.previous} to {name}", [table])
