"""Counting what an extension made of a curation session's sites."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.model.span import Range, Span, merge_ranges
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.tasks.curation.build.create import (
    Curation,
)
from adjudica.tasks.curation.build.sites import creation_summary
from adjudica.tasks.curation.key import (
    curation_key,
)
from adjudica.tasks.curation.kind import Site
from adjudica.text.edits import TextEdit

_Place = tuple[str, Sequence[Range]]
"""A site's document and its marks there."""


class SiteChanges(NamedTuple):
    """What became of a session's sites. All but the `gone` add up to the sites that it now has."""

    kept: int
    reopened: int
    """They stand where a site stood that has changed."""
    new: int
    gone: int
    """No site stands where they did."""


def _count_changes(before: Study, after: Study, edits: Mapping[str, TextEdit]) -> SiteChanges:
    def old_marks(item: Item) -> list[Range]:
        marks, edit = cast(Site, item.content).marks, edits.get(item.doc_id)
        return [edit.around(mark) if edit else mark for mark in marks]

    def verdicts(study: Study, item: Item) -> int:
        outcome = study.outcome(item)
        return len(outcome.answers) + bool(outcome.ruling)

    known = before.session.all_items
    went = [(i.doc_id, old_marks(i)) for i in before.items.values() if i.id not in after.items]
    came = [
        (i.doc_id, cast(Site, i.content).marks) for i in after.items.values() if i.id not in known
    ]
    changed = _count_touching(came, went)
    # An edit can reach beyond its site, to words that were corrected.
    lapsed = sum(verdicts(after, item) < verdicts(before, item) for item in after.items.values())
    back = [
        (i.doc_id, cast(Site, i.content).marks)
        for i in after.items.values()
        if i.id not in before.items
    ]
    kept = len(after.items) - len(came) - lapsed
    return SiteChanges(
        kept, changed + lapsed, len(came) - changed, len(went) - _count_touching(went, back)
    )


def _count_touching(sites: Sequence[_Place], others: Sequence[_Place]) -> int:
    """Count the sites that share a character with any of the others."""
    ranges = defaultdict[str, list[Span]](list)
    for doc_id, marks in others:
        ranges[doc_id].append(Span(tuple(marks)))
    covered = {doc_id: Span(merge_ranges(spans)) for doc_id, spans in ranges.items()}
    return sum(d in covered and Span(tuple(marks)).overlaps(covered[d]) for d, marks in sites)


def _count_amendments(study: Study) -> int:
    outcomes = (*study.touched.values(), *study.withdrawn.values())
    return sum(bool(part.answer.verdict) for outcome in outcomes for part in outcome.parts)


def extension_summary(
    before: Study, after: Study, curation: Curation, edits: Mapping[str, TextEdit]
) -> Report:
    """Return the report of what was read, and of what became of the sites."""
    changes, key = _count_changes(before, after, edits), curation.key
    decided = sum(not outcome.awaits_ruling for outcome in after.outcomes.values())
    read = creation_summary(after.session, key.marked, len(curation.read.rejected), decided)
    added = len(key.documents) - len(curation_key(before.session).documents)
    lapsed = max(_count_amendments(before) - _count_amendments(after), 0)
    meanings = (
        "unchanged, with any decisions",
        "changed, and to decide again",
        "where there was no site",
        "no longer disputed",
    )
    rows: list[list[Cell]] = [
        [name.capitalize(), count, meaning]
        for (name, count), meaning in zip(changes._asdict().items(), meanings, strict=True)
    ]
    notes = [f"Added: {plural(added, 'document')}."] * bool(added)
    notes += [f"The text was corrected in {listing(sorted(edits), 5)}."] * bool(edits)
    notes += [
        f"Of the curators' changes outside the sites, {lapsed:,} no longer hold: their words were "
        "corrected, or a site now decides them."
    ] * bool(lapsed)
    section = Section(
        "Sites", [Table("", ["Sites", "Count", "Meaning"], rows), *map(Paragraph, notes)]
    )
    data = {
        "sites": {**read.data["sites"], **changes._asdict()},
        "documents": {"new": added, "corrected": len(edits)},
        "lapsed_amendments": lapsed,
    }
    return Report("", data, [*read.sections, section])
