"""How much each coder has found. Only finished documents count, as the rest are half read."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from adjudica.model.span import Span
from adjudica.tasks.coding.gold import CodingStudy, answers_of
from adjudica.tasks.coding.kind import ADDED, Annotation, CodingKind, EventCoding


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
