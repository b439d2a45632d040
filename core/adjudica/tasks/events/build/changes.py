"""What extending a session reuses, and how a new system differs from the one most like it."""

from collections import Counter
from collections.abc import Sequence

from adjudica.base.text import counted
from adjudica.pool.draw import StratumCounts, count_shared
from adjudica.pool.pooled import Pool
from adjudica.pool.roles.loading import RolePool
from adjudica.reports.blocks import Cell, Paragraph, Section, Table
from adjudica.session.folder import Session
from adjudica.session.study import Study
from adjudica.tasks.events.key import EventKey


def reuse_section(before: Study, after: Session) -> Section:
    old_systems, old_items = before.session.key_as(EventKey).systems, before.session.items.keys()
    lines, fresh = [], set[str]()
    for name, own in after.key_as(EventKey).systems.items():
        gained = own.items - (old_systems[name].items if name in old_systems else set())
        reused, new = len(gained & before.outcomes.keys()), gained - old_items
        fresh |= new
        if gained:
            lines.append(
                f"{name}: {counted(len(gained), 'event')} added to its draw. "
                f"{counted(reused, 'verdict')} reused, "
                f"{len(gained) - reused - len(new):,} already waiting for a judge, "
                f"{len(new):,} new."
            )
    total = f"{counted(len(fresh), 'new item')} to judge."
    if repeats := len(after.key.repeats) - len(before.session.key.repeats):
        total += (
            f" Mixed in with them: {counted(repeats, 'old item')} to judge again, to hide whose "
            "the new ones are and to measure any shift in judging."
        )
    lines.append(total if lines else "Every draw is already that large, so nothing was changed.")
    return Section("Added", [Paragraph(line) for line in lines])


def changes_section(
    loaded: Pool, populations: StratumCounts, new: str, others: Sequence[str]
) -> Section:
    """Compare whole outputs, not draws. Of equally near systems, the latest is taken."""
    shared_with = {other: count_shared(loaded, new, other) for other in reversed(others)}
    old = max(shared_with, key=lambda other: shared_with[other].total())
    shared = shared_with[old]
    added, dropped = (Counter(populations[name]) - shared for name in (new, old))
    rows: list[list[Cell]] = [
        [loaded.ontology.title(name), shared[name], added[name], dropped[name]]
        for name in loaded.ontology.strata
        if shared[name] or added[name] or dropped[name]
    ]
    rows.append(["All", shared.total(), added.total(), dropped.total()])
    table = Table(
        "",
        ["Type" if isinstance(loaded, RolePool) else "Code", "Shared", "Added", "Dropped"],
        rows,
        "Counts are of all events.",
    )
    return Section(f"From {old} to {new}", [table])
