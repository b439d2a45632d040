"""Each two coders against each other, on the documents that both have finished."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from msgspec import Struct

from adjudica.compare.criteria import (
    DOCUMENT,
    PRIMARY,
    SENTENCE,
    Actor,
    Criterion,
    collapse,
    match_groups,
)
from adjudica.model.estimate import Estimate
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.model.span import Span
from adjudica.session.records import Item
from adjudica.stats.prf import prf
from adjudica.tasks.coding.gold import CodingStudy, answers_of
from adjudica.tasks.coding.kind import (
    ADDED,
    Annotation,
    CodingAnswer,
    CodingContent,
    CodingKind,
    EventCoding,
    spans_of,
)

Measure = Callable[[Item[CodingContent], CodingAnswer, CodingAnswer], tuple[int, int, int]]
"""Counts the matches in a document, and what each of two coders has."""

TITLES = {each.name: each.label for each in (PRIMARY, SENTENCE, DOCUMENT)}
TITLES |= {"trigger": "Triggers", "argument": "Arguments", "span": "Spans"}
NO_DOCUMENT = "no document is finished by both"


class CriterionAgreement(Struct, frozen=True):
    f1: Estimate
    matched: int
    first: int
    second: int


class CoderPair(Struct, frozen=True):
    coders: tuple[str, str]
    documents: int
    f1: Estimate
    """By the first of the criteria."""
    criteria: Mapping[str, CriterionAgreement]


def pairs(study: CodingStudy, kind: CodingKind) -> Iterator[CoderPair]:
    """Of coders who share a document, or will."""
    session = study.session
    finished = [(each.item, answers_of(each)) for each in study.touched.values()]
    planned = {frozenset(team) for team in session.assignments.values()}
    for a, b in combinations([*session.judges, *session.machines], 2):
        both = [(item, own[a], own[b]) for item, own in finished if a in own and b in own]
        if both or frozenset((a, b)) in planned:
            yield pair_of((a, b), both, kind)


def pair_of(
    coders: tuple[str, str],
    both: Sequence[tuple[Item[CodingContent], CodingAnswer, CodingAnswer]],
    kind: CodingKind,
) -> CoderPair:
    measures = _measures(kind).items()
    criteria = {name: _match([measure(*each) for each in both]) for name, measure in measures}
    return CoderPair(coders, len(both), next(iter(criteria.values())).f1, criteria)


def _match(counts: list[tuple[int, int, int]]) -> CriterionAgreement:
    if not counts:
        return CriterionAgreement(Estimate.undefined(NO_DOCUMENT), 0, 0, 0)
    score = prf(np.array(counts, dtype=np.int64))
    return CriterionAgreement(score.f1, score.matched, score.predicted, score.gold)


def _measures(kind: CodingKind) -> dict[str, Measure]:
    if not isinstance(kind, EventCoding):
        return {"span": partial(_equal, lambda answer: answer.spans)}
    if kind.ontology.has_roles:
        return {"trigger": partial(_equal, _triggers), "argument": partial(_equal, _arguments)}
    return {c.name: partial(_as_recall, kind.ontology, c) for c in (PRIMARY, SENTENCE, DOCUMENT)}


def _equal(
    units: Callable[[CodingAnswer], Iterable[Hashable]],
    item: Item[CodingContent],
    a: CodingAnswer,
    b: CodingAnswer,
) -> tuple[int, int, int]:
    first, second = Counter(units(a)), Counter(units(b))
    return (first & second).total(), first.total(), second.total()


def _triggers(answer: CodingAnswer) -> Iterator[Hashable]:
    return ((event.type, event.trigger.span) for event in answer.events if event.trigger)


def _arguments(answer: CodingAnswer) -> Iterator[Hashable]:
    return ((e.type, each.role, each.span) for e in answer.events for each in e.arguments)


class _CodedEvent(Struct, frozen=True):
    doc_id: str
    sentence: str
    family: str
    top: str
    fillers: tuple[Actor, ...]

    @property
    def content(self) -> tuple[object, ...]:
        return self.sentence, self.family, self.top, self.fillers


def _as_recall(
    ontology: Ontology,
    criterion: Criterion,
    item: Item[CodingContent],
    a: CodingAnswer,
    b: CodingAnswer,
) -> tuple[int, int, int]:
    first, second = (
        collapse((_claim(e, item, ontology) for e in own.events if counts(e, ontology)), criterion)
        for own in (a, b)
    )
    shared = len(match_groups(first, second, criterion))
    return shared, sum(map(len, first.values())), sum(map(len, second.values()))


def counts(event: Event, ontology: Ontology) -> bool:
    """Whether recall would take it as gold."""
    codes = {event.type, ontology.codes[event.type].top}
    return codes.isdisjoint(ontology.recall_excludes) and all(event.argument(r).span for r in DYAD)


def _claim(event: Event, item: Item[CodingContent], ontology: Ontology) -> _CodedEvent:
    top, sentence = ontology.codes[event.type].top, spans_of(event)[0].extent[0]
    fillers = tuple(_filler(event.argument(role)) for role in DYAD)
    number = str(item.content.sentence_at(sentence))
    return _CodedEvent(item.doc_id, number, ontology.related(top)[0], top, fillers)


def _filler(argument: Argument) -> Actor:
    """No actor has a code yet, so its place stands in for one."""
    return Actor("", "", repr(argument.span), argument.text).placed(argument)


class CoderYield(Struct, frozen=True):
    documents: int
    empty: int
    """Of those, the ones read and found to hold nothing."""
    begun: int
    """Documents with something marked that are not finished."""
    marked: int
    types: Mapping[str, int]
    """By top-level code, type or label."""


def yields(study: CodingStudy, kind: CodingKind) -> dict[str, CoderYield]:
    found, finished = {}, [answers_of(each) for each in study.touched.values()]
    for coder in (*study.session.judges, *study.session.machines):
        answers = [own[coder] for own in finished if coder in own]
        types = Counter(_type(each, kind) for answer in answers for each in answer.finds)
        begun = sum(
            any(part.chain == coder and part.answer.verdict == ADDED for part in each.parts)
            for each in study.touched.values()
            if coder not in each.answers
        )
        empty = sum(not answer.finds for answer in answers)
        found[coder] = CoderYield(
            len(answers), empty, begun, types.total(), dict(sorted(types.items()))
        )
    return found


def _type(find: Annotation, kind: CodingKind) -> str:
    if isinstance(find, Span):
        return find.label
    return kind.ontology.codes[find.type].top if isinstance(kind, EventCoding) else find.type
