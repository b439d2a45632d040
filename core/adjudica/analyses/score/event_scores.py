"""From tallies to figures. Field names and their order are the JSON's."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from adjudica.analyses.score.comparisons import SystemComparison, compare_systems
from adjudica.analyses.score.event_account import (
    EventAccount,
    check_shared,
    diagnose_side,
    take_account,
    unshared_names,
)
from adjudica.analyses.score.matcher import FuzzyMatcher
from adjudica.base.diagnostics import Diagnostic, merge_equal
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.compare.events import (
    ARGUMENT,
    Accepts,
    EventTally,
    MatchState,
    Measures,
    Paired,
    SystemEventScores,
    allowed_types,
    pair_events,
    pair_templates,
)
from adjudica.compare.matchers import SpanPair, accepted_pairs
from adjudica.compare.placing import AlignedEvent, AlignedEvents, align_document, type_key
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import name_key
from adjudica.stats.prf import Counts, prf

Head = Literal["trigger", "template"]
_NONE: Counts = np.zeros((0, 3), np.intp)


class Names(Struct, frozen=True):
    """How each type and role is spelled, by its lower case. The gold's commonest come first."""

    types: Mapping[str, str]
    roles: Mapping[str, str]


def system_scores(tally: EventTally, head: Head, names: Names) -> SystemEventScores:
    heads, arguments = tally.by_type(tally.heads), tally.by_type(tally.arguments)
    types = {
        name: _measures(head, heads[key], arguments.get(key, _NONE))
        for key, name in names.types.items()
        if key in heads
    }
    by_role = tally.by_role()
    roles = {name: prf(by_role[key]) for key, name in names.roles.items() if key in by_role}
    whole = _measures(head, tally.counts(tally.heads), tally.counts(tally.arguments))
    return SystemEventScores(
        trigger=whole.trigger,
        template=whole.template,
        argument=whole.argument,
        types=types,
        roles=roles,
    )


def comparisons(
    tallies: Mapping[str, EventTally], head: Head, seed: int
) -> Iterator[SystemComparison]:
    for measure in (head, ARGUMENT):
        counts = {
            name: tally.counts(tally.heads if measure == head else tally.arguments)
            for name, tally in tallies.items()
        }
        yield from compare_systems(counts, measure, seed)


def _measures(head: Head, heads: Counts, arguments: Counts) -> Measures:
    return Measures(**{head: prf(heads)}, argument=prf(arguments))


PairEvents = Callable[[AlignedEvents, Accepts | None], Paired]


def paired_leniently(
    leniency: FuzzyMatcher,
    documents: Mapping[str, AlignedEvents],
    pair: PairEvents,
    exact: Mapping[str, Paired],
    progress: Progress,
) -> dict[str, Paired]:
    """Only a document with spans that overlap in part is parsed."""
    asked = {
        name: questions
        for name, sides in documents.items()
        if not exact[name].is_perfect and (questions := _questions(sides, pair))
    }
    paired = dict(exact)
    for parsed in leniency.documents({n: documents[n].reference.text for n in asked}, progress):
        if found := accepted_pairs(leniency.matcher, parsed, asked[parsed.id]):
            paired[parsed.id] = pair(documents[parsed.id], found.__contains__)
    return paired


def _questions(sides: AlignedEvents, pair: PairEvents) -> list[SpanPair]:
    asked: set[SpanPair] = set()

    def note(spans: SpanPair) -> bool:
        asked.add(spans)
        return False

    if sides.reference.text:
        pair(sides, note)
    return sorted(asked)


class EventScores(Struct, frozen=True):
    measure: Head
    matcher: str
    systems: Mapping[str, SystemEventScores]
    comparisons: Sequence[SystemComparison]
    counts: Mapping[str, EventAccount]
    """The gold's come first."""
    diagnostics: Sequence[Diagnostic]


class FalsePositive(NamedTuple):
    """A predicted event that says something which the gold does not."""

    placed: AlignedEvent
    states: Sequence[MatchState]


@dataclass(frozen=True)
class Measured:
    scores: EventScores
    gold: Annotations
    systems: Sequence[Annotations]
    unmatched: Mapping[str, Sequence[FalsePositive]]


def measure(
    gold: Annotations,
    systems: Sequence[Annotations],
    leniency: FuzzyMatcher | None,
    seed: int,
    progress: Progress,
    of_reading: Sequence[Diagnostic] = (),
) -> Measured:
    if not any(True for _ in gold.events()):
        remedy = "Check that it is the right file, and that no option leaves all of them out."
        raise InputError("the gold has no events.", path=gold.path, remedy=remedy)
    for system in systems:
        check_shared(gold, system)
    head, warnings = _head(gold, systems)
    templates, names = head == "template", _names([gold, *systems])
    pair = pair_templates if templates else pair_events
    scores, tallies, unmatched = {}, {}, {}
    counts: dict[str, EventAccount] = {}
    for system in systems:
        name = system.name
        progress(f"Matching {name}", None)
        documents = {
            each: align_document(gold.documents[each], system.documents.get(each, ()), templates)
            for each in sorted(gold.documents)
        }
        paired = {each: pair(own, None) for each, own in documents.items()}
        tallies[name] = EventTally(zip(documents.values(), paired.values(), strict=True), templates)
        scores[name] = system_scores(tallies[name], head, names)
        if leniency:
            warnings += _textless(name, documents.values())
            paired = paired_leniently(leniency, documents, pair, paired, progress)
            tallies[name] = EventTally(
                zip(documents.values(), paired.values(), strict=True), templates
            )
            scores[name] = replace(system_scores(tallies[name], head, names), exact=scores[name])
        if not counts:
            counts[gold.name] = take_account(
                gold, gold, [e for d in documents.values() for e in d.gold]
            )
        predicted = [event for own in documents.values() for event in own.predicted]
        counts[name] = take_account(system, gold, predicted)
        states = (each for own in paired.values() for each in own.states)
        every = map(FalsePositive, predicted, states)
        unmatched[name] = [each for each in every if MatchState.FALSE_POSITIVE in each.states]
    warnings += of_reading
    warnings += [text for s in (gold, *systems) for text in diagnose_side(s, counts[s.name], gold)]
    warnings += [text for name, own in scores.items() for text in unshared_names(name, own)]
    warnings += leniency.diagnostics if leniency else ()
    progress("Comparing", None)
    compared = list(comparisons(tallies, head, seed))
    matcher = str(leniency.matcher) if leniency else "exact"
    said = merge_equal(warnings)
    return Measured(
        EventScores(head, matcher, scores, compared, counts, said), gold, systems, unmatched
    )


def _head(gold: Annotations, systems: Sequence[Annotations]) -> tuple[Head, list[Diagnostic]]:
    """All are scored one way, so that they can be compared. Also return any warnings."""
    have = {s.name: Counter(bool(e.trigger) for e in s.events()) for s in (gold, *systems)}
    if have[gold.name][False] > have[gold.name][True]:
        some = any(own[True] for own in have.values())
        why = "The gold's events mostly have no trigger, so all events are scored as templates."
        return "template", [Diagnostic("scored-as-templates", why)] if some else []
    if without := [name for name, own in have.items() if own[False] and not own[True]]:
        why = f"No event of {listing(without)} has a trigger, so all are scored as templates."
        apart = " Score the other systems apart to get their trigger figures."
        return "template", [
            Diagnostic("scored-as-templates", why + apart * (len(without) < len(systems)))
        ]
    return "trigger", [
        Diagnostic(
            "no-trigger",
            f"{name} has {counted(own[False], 'event')} with no trigger. For triggers, such "
            "an event matches only another of its type that has none.",
        )
        for name, own in have.items()
        if own[False]
    ]


def _textless(name: str, documents: Iterable[AlignedEvents]) -> Iterator[Diagnostic]:
    texts = Counter(bool(own.reference.text) for own in documents if own.gold and own.predicted)
    remedy = "Give it with --documents: a folder of .txt files, or a table of doc_id and text."
    if texts[False] and not texts[True]:
        raise InputError(f"--matcher needs the text, which {name}'s events lack.", remedy=remedy)
    if texts[False]:
        yield Diagnostic(
            "no-text",
            f"{name} is matched exactly in {counted(texts[False], 'document')} with no text.",
            "--documents",
        )


def _names(everyone: Sequence[Annotations]) -> Names:
    types: dict[str, str] = {}
    roles: dict[str, str] = {}
    for side in everyone:
        for name in _commonest(event.type for event in side.events()):
            for each in allowed_types(name):
                types.setdefault(type_key(each), each)
        for name in _commonest(each.role for event in side.events() for each in event.arguments):
            roles.setdefault(name_key(name), name)
    return Names(types, roles)


def _commonest(names: Iterable[str]) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))
