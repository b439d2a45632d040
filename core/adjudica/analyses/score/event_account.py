"""The results of `score events`: what became of each side's events, and what to doubt."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from shlex import quote

from msgspec import Struct

from adjudica.analyses.score.comparisons import SystemComparison
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.compare.event_rules import MainMeasure
from adjudica.compare.events import EventScores
from adjudica.compare.placing import AlignedEvent
from adjudica.compare.units import IntervalUnit
from adjudica.io.common.events import TEXT_ID
from adjudica.model.corpus import Annotations
from adjudica.sampling.intake import Reason

OUTSIDE, MALFORMED = "outside the gold's documents", "malformed"


class Malformed(Struct, frozen=True):
    """A record, event or answer that could not be read."""

    file: str
    line: int | None
    reason: str


class EventAccount(Struct, frozen=True):
    """What became of one side's documents and events."""

    documents: int
    """How many of the gold's it has."""
    documents_lacking: int
    documents_outside: int
    read: int
    scored: int
    set_aside: Mapping[str, int]
    without_offsets: int
    """Triggers and arguments that were compared by their words."""
    outside_text: int
    """Scored events that stand in text which the other side does not have."""
    malformed: Sequence[Malformed]
    answers: int
    """The number of a language model's answers, which is 0 for any other system."""
    unreadable_answers: int
    """Those that were cut off, refused or without events, in whatever document."""
    unreadable_share: float | None
    unreadable: Sequence[Malformed]


class EventResults(Struct, frozen=True):
    """All that the command finds. The fields are the JSON's."""

    measure: MainMeasure
    matcher: str
    interval_unit: IntervalUnit
    systems: Mapping[str, EventScores]
    comparisons: Sequence[SystemComparison]
    counts: Mapping[str, EventAccount]
    """The gold's come first."""
    diagnostics: Sequence[Diagnostic]


def count_scored(events: Sequence[AlignedEvent]) -> Counter[str]:
    """Count what an account says of the events that were scored, under the names of its fields."""
    loose = [value for event in events for value in event.values if not value.ranges]
    return Counter(
        scored=len(events),
        without_offsets=sum(1 for value in loose if value.text and value.within != ()),
        outside_text=sum(event.values[0].within == () for event in events) if loose else 0,
    )


def count_events(side: Annotations, gold: Annotations, counts: Counter[str]) -> EventAccount:
    """Return a side's account, given the `count_scored` of all its documents."""
    sizes, scored = dict.fromkeys(side.documents, 0), counts["scored"]
    for doc_id, records in side.documents.items():
        for record in records:
            sizes[doc_id] += len(record.document.events)
    outside = [size for name, size in sizes.items() if name not in gold.documents]
    repeats = sum(sizes.values()) - sum(outside) - scored
    unscored = {OUTSIDE: sum(outside), Reason.REPEAT.value: repeats, MALFORMED: len(side.rejected)}
    set_aside, shared = side.excluded + Counter(unscored), len(sizes) - len(outside)
    answers, unreadable = side.answers.total, side.answers.unreadable
    return EventAccount(
        documents=shared,
        documents_lacking=len(gold.documents) - shared,
        documents_outside=len(outside),
        read=scored + set_aside.total(),
        scored=scored,
        set_aside=dict(sorted(set_aside.items())),
        without_offsets=counts["without_offsets"],
        outside_text=counts["outside_text"],
        malformed=[Malformed(path.name, line, reason) for path, line, reason in side.rejected],
        answers=answers,
        unreadable_answers=len(unreadable),
        unreadable_share=len(unreadable) / answers if answers else None,
        unreadable=[Malformed(path.name, line, reason) for path, line, reason in unreadable],
    )


def check_shared(gold: Annotations, system: Annotations) -> None:
    """Refuse a system that has none of the gold's documents."""
    if not gold.documents.keys().isdisjoint(system.documents):
        return
    if not system.documents:
        remedy = "Check that it is the right file."
        raise InputError(f"{system.name} has no document.", path=system.path, remedy=remedy)
    unnamed = [s for s in (gold, system) if all(n.startswith(TEXT_ID) for n in s.documents)]
    ids = (
        f"{side.name} has " + ("no ids" if side in unnamed else listing(sorted(side.documents), 3))
        for side in (gold, system)
    )
    remedy = (
        f"Say where the shared id stands, with --column {quote(f'{system.name}:doc_id')}=WHERE."
    )
    if len(unnamed) == 1:
        remedy = "Let each text be its own document, with --column doc_id=text (or wherever the "
        remedy += "text stands), or give both sides the same ids."
    elif unnamed:
        remedy = "Their texts differ. Give both sides a doc_id, or name one: --column doc_id=WHERE."
    raise InputError(
        f"{system.name} shares no document with the gold: {'; '.join(ids)}.",
        path=system.path,
        remedy=remedy,
    )


def diagnose_side(
    side: Annotations, account: EventAccount, gold: Annotations
) -> Iterator[Diagnostic]:
    name = side.name
    if side.rejected:
        path, line, reason = side.rejected[0]
        yield Diagnostic(
            "unreadable-records",
            f"{name}: {plural(len(side.rejected), 'record or event', 'records or events')} could "
            f"not be read. The first is in {path}{f', line {line}' if line else ''}: {reason}.",
        )
    if lacking := sorted(gold.documents.keys() - side.documents.keys()):
        yield Diagnostic(
            "missing-documents",
            f"{name} lacks {len(lacking):,} of the gold's {len(gold.documents):,} documents "
            f"({listing(lacking, 3)}). There it counts as predicting nothing.",
        )
    if outside := sorted(side.documents.keys() - gold.documents.keys()):
        yield Diagnostic(
            "extra-documents",
            f"{name} has {plural(len(outside), 'document')} that the gold does not "
            f"({listing(outside, 3)}). Set aside: "
            f"{plural(account.set_aside.get(OUTSIDE, 0), 'event')}.",
        )
    if account.outside_text:
        yield Diagnostic(
            "foreign-text",
            f"{name} has {plural(account.outside_text, 'event')} in text that the other side's "
            "records of that document do not hold. Nothing can match there.",
        )
