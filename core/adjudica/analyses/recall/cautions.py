"""Signs that a low recall comes from how the files were written, and not from the coders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.findings import CoderEvent, distinct
from adjudica.analyses.recall.options import RecallOptions
from adjudica.base.text import counted
from adjudica.pool.intake import Reason
from adjudica.pool.reading import LoadedEvents

_ASKED_FOR = {Reason.REPEAT.value, Reason.EXCLUDED.value, Reason.TOO_LATE.value}


def cautions(loaded: LoadedEvents, coders: CoderEvents, options: RecallOptions) -> list[str]:
    expected = _ASKED_FOR | {Reason.NO_DOCUMENT.value} if options.documents_are_read else _ASKED_FOR
    found = [*loaded.notices, *_lost_rows(loaded, expected), *_uncovered(loaded, coders)]
    found += _lacking_actors(coders)
    found += _recut(loaded, coders) if options.documents_are_read else ()
    for a, b in combinations(coders.events, 2):
        if a in coders.coverage and coders.events[a] and coders.events[b]:
            found += _unlike(a, coders.events[a], b, coders.events[b])
    return found


def _lost_rows(loaded: LoadedEvents, expected: set[str]) -> Iterator[str]:
    for name, account in loaded.accounts.items():
        lost = {why: n for why, n in account.set_aside.items() if why not in expected}
        if lost:
            reasons = ", ".join(f"{why}: {count:,}" for why, count in lost.items())
            yield (
                f"{counted(sum(lost.values()), 'row')} of {name} could not be used ({reasons}). "
                "--set-aside FILE lists them."
            )


def _uncovered(loaded: LoadedEvents, coders: CoderEvents) -> Iterator[str]:
    for name in coders.coverage:
        if outside := loaded.accounts[name].used - distinct(coders.covered(name)):
            yield (
                f"Left out: {counted(outside, 'event')} of {name}, outside the documents and codes "
                "that this coder is said to have covered."
            )
    for name in coders.systems:
        if not coders.events[name]:
            yield f"{name} has no event in any covered document. Check the document ids."


def _recut(loaded: LoadedEvents, coders: CoderEvents) -> Iterator[str]:
    """A targeted list holds whole texts, and so has lost any sentence numbers of its corpus."""
    scopes = [scope for own in coders.coverage.values() for scope in own.targeted.values()]
    unquoted = {file.system for file in loaded.files if not file.has("text")}
    for name in coders.systems:
        events = coders.events[name] if name in unquoted else ()
        if any(scope.holds(each.doc_id, each.top) for each in events for scope in scopes):
            yield (
                f"{name} gives sentences by number alone, and the targeted documents were cut into "
                "sentences anew. If its corpus came cut already, give that as --documents."
            )


def _lacking_actors(coders: CoderEvents) -> Iterator[str]:
    for name in coders.systems:
        if lacking := distinct(each for each in coders.events[name] if not each.has_every_actor):
            yield (
                f"An actor is not coded in {counted(lacking, 'event')} of {name}. Gold keeps no "
                "such event, so by actor code these count as found by no human."
            )


def _unlike(
    a: str, first: Sequence[CoderEvent], b: str, second: Sequence[CoderEvent]
) -> Iterator[str]:
    if _actors(first).isdisjoint(_actors(second)):
        yield (
            f"{a} and {b} have no actor in common. If they write actors differently, "
            "give --actor-names or --spell-actors."
        )
    ours, theirs = _places(first), _places(second)
    shared = ours.keys() & theirs.keys()
    if moved := sum(ours[sentence].isdisjoint(theirs[sentence]) for sentence in shared):
        yield (
            f"{a} and {b} give different numbers to {moved:,} of the "
            f"{counted(len(shared), 'sentence')} that both quote, and events there cannot match. "
            "Give --documents, or --sentence-base if one of them counts from 0."
        )
    elif cut := _cut_differently(first, second):
        yield (
            f"In {counted(cut, 'sentence')} of {a}, {b} quotes more or less of the text, and "
            "events there cannot match. Give sentence numbers in both files, or --documents."
        )
    elif {event.place for event in first}.isdisjoint(event.place for event in second):
        yield f"{a} and {b} have no sentence in common. Check the sentence numbers or texts."


def _cut_differently(first: Sequence[CoderEvent], second: Sequence[CoderEvent]) -> int:
    """Of the first's sentences that go by their wording: those that the second only overlaps."""
    theirs = defaultdict(set)
    for event in second:
        theirs[event.doc_id].add(event.sentence)
    return sum(
        sentence not in theirs[doc_id]
        and any(sentence in other or other in sentence for other in theirs[doc_id])
        for doc_id, sentence in {event.place for event in first}
        if not sentence.startswith("#")
    )


def _actors(events: Sequence[CoderEvent]) -> set[str]:
    return {filler.actor for event in events for filler in event.fillers} - {""}


def _places(events: Sequence[CoderEvent]) -> dict[tuple[str, str], set[str]]:
    """For each quoted sentence, spacing aside, the keys that it goes by."""
    places = defaultdict(set)
    for event in events:
        if event.text:
            places[event.doc_id, event.text.replace(" ", "")].add(event.sentence)
    return places
