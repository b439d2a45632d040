"""Refusing a type or a role that only looks like another, with which it would never match."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from adjudica.base.errors import InputError
from adjudica.model.corpus import Annotations
from adjudica.model.event import Event
from adjudica.model.ontology import name_key
from adjudica.text.lookalikes import describe_twin, find_twins


def check_lookalike_names(sides: Collection[Annotations]) -> None:
    """Refuse the first record with such a name, unless the two match as they are."""
    counts = sum((side.count_types() + side.count_roles() for side in sides), Counter[str]())
    twins = {a: b for a, b in find_twins(counts).items() if name_key(a) != name_key(b)}
    for side in sides if twins else ():
        for record in side.records():
            if name := next(filter(twins.__contains__, _names(record.document.events)), None):
                raise InputError(
                    f"the name {describe_twin(name, twins[name])}",
                    path=record.path,
                    line=record.line,
                    remedy="Correct it wherever the file has it.",
                )


def _names(events: Iterable[Event]) -> Iterator[str]:
    for event in events:
        yield event.type
        yield from (argument.role for argument in event.arguments)
