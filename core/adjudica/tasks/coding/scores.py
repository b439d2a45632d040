"""What each coder has marked, and each two against each other on what both have finished."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations

from msgspec import Struct

from adjudica.compare.coders import (
    CoderPair,
    annotations_of,
    compare_event_coders,
    compare_span_coders,
)
from adjudica.model.span import Span
from adjudica.tasks.coding.gold import CodingStudy, answers_of, finished_documents
from adjudica.tasks.coding.kind import (
    ADDED,
    Annotation,
    CodingKind,
    EventCoding,
)


def compare_coders(study: CodingStudy, kind: CodingKind) -> Iterator[CoderPair]:
    """Compare each two coders who share a document, or will."""
    session = study.session
    planned = {frozenset(team) for team in session.assignments.values()}
    coders = [
        annotations_of(name, (finished.document for finished in finished_documents(study, name)))
        for name in (*session.judges, *session.machines)
    ]
    for first, second in combinations(coders, 2):
        if first.documents.keys() & second.documents or {first.name, second.name} in planned:
            if isinstance(kind, EventCoding):
                yield compare_event_coders(first, second, kind.ontology)[0]
            else:
                yield compare_span_coders(first, second)


class CoderYield(Struct, frozen=True):
    """What one coder has marked in their finished documents."""

    documents: int
    empty: int
    """Of those, the ones read and found to hold nothing."""
    begun: int
    """Documents with something marked that are not finished."""
    marked: int
    types: Mapping[str, int]
    """By top-level code, type or label."""


def count_yields(study: CodingStudy, kind: CodingKind) -> dict[str, CoderYield]:
    yields, finished = {}, [answers_of(outcome) for outcome in study.touched.values()]
    for coder in (*study.session.judges, *study.session.machines):
        answers = [by_coder[coder] for by_coder in finished if coder in by_coder]
        types = Counter(
            _type(annotation, kind) for answer in answers for annotation in answer.annotations
        )
        begun = sum(
            any(part.chain == coder and part.answer.verdict == ADDED for part in outcome.parts)
            for outcome in study.touched.values()
            if coder not in outcome.answers
        )
        empty = sum(not answer.annotations for answer in answers)
        yields[coder] = CoderYield(
            len(answers), empty, begun, types.total(), dict(sorted(types.items()))
        )
    return yields


def _type(annotation: Annotation, kind: CodingKind) -> str:
    if isinstance(annotation, Span):
        return annotation.label
    return (
        kind.ontology.codes[annotation.type].top
        if isinstance(kind, EventCoding)
        else annotation.type
    )
