"""Events and spans that people marked, in our own form. A slip in one is refused, not skipped."""

from collections.abc import Iterator

from msgspec import DecodeError, Struct
from msgspec.json import decode

from adjudica.base.errors import InputError
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Range, Span

Row = dict[str, object]
_EVENTS = '[{"type": "190", "arguments": [{"role": "source", "start": 0, "end": 6}]}]'
_SPANS = '[{"start": 0, "end": 6, "label": "PER"}]'


class _Words(Struct):
    text: str = ""
    start: int | None = None
    end: int | None = None
    ranges: tuple[Range, ...] = ()

    @property
    def span(self) -> Span | None:
        if self.ranges or self.start is None:
            return Span(self.ranges) if self.ranges else None
        return Span(((self.start, self.start + len(self.text) if self.end is None else self.end),))


class _Filler(_Words):
    role: str = ""
    antecedent: _Words | None = None


class _Labelled(_Words):
    label: str = ""


class _Event(Struct):
    type: str | int
    trigger: _Words | str | None = None
    arguments: list[_Filler] | dict[str, list[_Filler | str] | _Filler | str | None] | None = None


def events_in(cell: str) -> list[Event]:
    """Places and words are as stated, and either may be missing."""
    try:
        given = decode(cell, type=list[_Event])
    except DecodeError as error:
        problem = f"these events cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_EVENTS}.") from None
    return [Event(str(each.type), tuple(_arguments(each)), _trigger(each)) for each in given]


def spans_in(cell: str) -> list[Argument]:
    """Each as an argument, whose role is its label."""
    try:
        given = decode(cell, type=list[_Labelled])
    except DecodeError as error:
        problem = f"these spans cannot be read ({error})."
        raise InputError(problem, remedy=f"Write them as {_SPANS}.") from None
    return [Argument(each.label, each.text, each.span) for each in given]


def event_row(event: Event, text: str = "") -> Row:
    """With the document's `text`, antecedents get their words."""
    row: Row = {"type": event.type}
    if event.trigger:
        row["trigger"] = {"text": event.trigger.text, **_place(event.trigger.span)}
    return row | {"arguments": [_argument_row(each, text) for each in event.arguments]}


def span_row(span: Span, text: str = "") -> Row:
    return {**_place(span), **({"label": span.label} if span.label else {}), **_quote(span, text)}


def _argument_row(argument: Argument, text: str) -> Row:
    row = {"role": argument.role, "text": argument.text, **_place(argument.span)}
    return row | ({"antecedent": span_row(own, text)} if (own := argument.antecedent) else {})


def _place(span: Span | None) -> Row:
    if span and span.ranges[1:]:
        return {"ranges": [list(each) for each in span.ranges]}
    return {"start": span.extent[0], "end": span.extent[1]} if span else {}


def _quote(span: Span, text: str) -> Row:
    return {"text": " ".join(text[start:end] for start, end in span.ranges)} if text else {}


def _trigger(event: _Event) -> Trigger | None:
    if isinstance(given := event.trigger, _Words):
        return Trigger(given.text, given.span)
    return Trigger(given) if given else None


def _arguments(event: _Event) -> Iterator[Argument]:
    given = event.arguments or []
    roles = given.items() if isinstance(given, dict) else [(each.role, each) for each in given]
    for role, fillers in roles:
        for each in fillers if isinstance(fillers, list) else filter(None, [fillers]):
            filler = _Filler(each) if isinstance(each, str) else each
            antecedent = filler.antecedent.span if filler.antecedent else None
            if filler.antecedent and not antecedent:
                remedy = "Give its start and end."
                raise InputError(f"the antecedent of {filler.text!r} has no place.", remedy=remedy)
            yield Argument(role, filler.text, filler.span, antecedent)
