"""The task of judging systems' events: its items, its verdicts and their validation."""

import re
from collections.abc import Hashable, Mapping
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.cells import parse_boolean
from adjudica.io.events.marked import triple_row
from adjudica.io.ontology import subcode_guideline
from adjudica.model.event import SOURCE, TARGET, Argument, Event
from adjudica.model.ontology import Ontology
from adjudica.model.span import Span
from adjudica.session.kind import ImportRow, Kind, ranges_fit
from adjudica.session.records import Answer, Content, Item

CORRECT, INCORRECT, GARBLED = "correct", "incorrect", "garbled"
REASONS = ("code", "source", "target", "modality")

TextMark = tuple[int, int, str]
"""A range of the sentence, and the role that stands there."""


class CodedClaim(Content, frozen=True):
    """An event with a source and a target, as format 1 stores it."""

    code: str
    source: str
    target: str
    marks: tuple[TextMark, ...]

    @property
    def event(self) -> Event:
        spans = {role: Span(((start, end),)) for start, end, role in self.marks}
        actors = {SOURCE: self.source, TARGET: self.target}.items()
        return Event(self.code, tuple(Argument(r, text, spans.get(r)) for r, text in actors))


class RoleClaim(Content, frozen=True):
    """An event with any roles.

    Its spans count in the item's text, and a trigger or argument that is not in that text has none.
    """

    event: Event

    @property
    def code(self) -> str:
        return self.event.type


Claim = CodedClaim | RoleClaim


class Verdict(Answer, frozen=True):
    """A judge's answer on one event."""

    subcode: str | None = None
    """The right subcode, which is the item's own code when that was right."""
    specific: bool | None = None
    reason: str | None = None
    wrong_arguments: tuple[int, ...] | None = None
    """Their numbers, from 1. An incorrect verdict with some says that the event itself is real."""


class EventKindOptions(Struct, frozen=True):
    """The options that an event session stores in its manifest."""

    ask_subcode: bool = False
    """Whether the subcode is a question of its own."""


class EventKind(Kind[Claim, Verdict]):
    """Judging events that have a code, a source and a target."""

    name = "events"
    content_type: type[Claim] = CodedClaim
    answer_type = Verdict
    reference_type, options_type = Ontology, EventKindOptions
    verdicts = (CORRECT, INCORRECT, GARBLED)
    credited = CORRECT
    is_described = True
    group_noun = "code"
    noun, a_noun = "event", "an event"
    """What reports call the thing that is judged."""
    details: ClassVar[tuple[str, ...]] = ("subcode", "specific", "reason")
    also_imported: ClassVar[tuple[str, ...]] = ("wrong_arguments",)

    def __init__(self, ontology: Ontology, options: EventKindOptions) -> None:
        super().__init__(ontology, options)
        self.ontology, self.asks_subcode = ontology, options.ask_subcode

    def columns(self, item: Item[Claim]) -> Mapping[str, object]:
        event = item.content.event
        return {"code": event.type} | {argument.role: argument.text for argument in event.arguments}

    def last_columns(self, item: Item[Claim]) -> Mapping[str, object]:
        return _part_columns(item.content.event)

    def fits(self, item: Item[Claim]) -> bool:
        in_ontology = (
            item.content.code in self.ontology.codes and item.group in self.ontology.strata
        )
        return in_ontology and _spans_fit(item)

    def parse(self, cells: ImportRow) -> Verdict:
        answer, specific = super().parse(cells), cells["specific"] or ""
        if specific and parse_boolean(specific) is None:
            remedy = "Use true, false or nothing."
            raise InputError(f"specific is {cells['specific']!r}.", remedy=remedy)
        return Verdict(
            answer.verdict,
            cells["subcode"],
            parse_boolean(specific),
            cells["reason"],
            parse_argument_numbers(cells),
        )

    def validate(self, item: Item[Claim], answer: Verdict) -> Verdict:
        """Drop the details that the verdict has no use for, which are left over from an edit."""
        cleaned = Verdict(answer.verdict, note=answer.note)
        if answer.verdict == CORRECT:
            subcode = answer.subcode and self._parse_subcode(item.content.code, answer.subcode)
            return replace(cleaned, subcode=subcode, specific=answer.specific)
        if answer.verdict == INCORRECT and answer.reason:
            return replace(cleaned, reason=_parse_reason(answer.reason))
        if wrong := _validate_wrong_arguments(item, answer):
            return replace(
                cleaned, reason=numbered_arguments(item.content.event)[wrong[0] - 1].role
            )
        return cleaned

    def canonical(self, item: Item[Claim], answer: Verdict) -> Hashable | None:
        return None if answer.verdict == GARBLED else answer.verdict

    def title(self, group: str) -> str:
        return self.ontology.title(group)

    def guideline(self, item: Item[Claim]) -> str:
        """Return the guideline of an item's stratum, then that of its subcode."""
        code, top = item.content.code, self.ontology.strata[item.group].guideline
        subcode = subcode_guideline(self.ontology, code)
        return f"{top}\n{code}: {subcode}".strip() if subcode else top

    def describe_item(self, item: Item[Claim]) -> str:
        event = item.content.event
        code = self.ontology.codes.get(event.type)
        name = " ".join(dict.fromkeys([event.type, code.label if code else event.type]))
        trigger = f" “{event.trigger.text}”" if event.trigger else ""
        arguments = (f"{argument.role}: {argument.text}" for argument in numbered_arguments(event))
        return " · ".join([name + trigger, *arguments])

    def describe(self, item: Item[Claim], answer: Verdict) -> str:
        parts = [super().describe(item, answer)]
        if answer.reason:
            parts.append(f"wrong {answer.reason}")
        if answer.subcode and answer.subcode != item.content.code:
            parts.append(f"should be {answer.subcode} {self.ontology.codes[answer.subcode].label}")
        if answer.specific is False:
            parts.append("actor too general")
        return ", ".join(parts)

    def _parse_subcode(self, event_code: str, written: str) -> str:
        """Parse a subcode. The event's code settles whether 20 is 20, or 020 without its zero."""
        codes = self.ontology.codes
        tops = {code.top for code in self.ontology.subcodes(event_code)}
        fitting = [code for code in self.ontology.restore(written) if codes[code].top in tops]
        if not fitting:
            raise InputError(
                f"{written!r} cannot be the subcode of a correct {event_code} event.",
                remedy=f"Use a code under {listing(sorted(tops))}, or the verdict incorrect.",
            )
        return fitting[0]


class RoleEventKind(EventKind):
    """Judging events with a trigger and any roles, of which a judge can mark some wrong."""

    name = "role-events"
    content_type = RoleClaim
    group_noun = "type"
    unreal = "no such event"
    """What an incorrect verdict means where it marks no argument."""
    details = ("wrong_arguments",)
    also_imported = ()

    def columns(self, item: Item[Claim]) -> Mapping[str, object]:
        event = item.content.event
        return {"code": event.type, **_part_columns(event), "modifiers": list(event.modifiers)}

    def last_columns(self, item: Item[Claim]) -> Mapping[str, object]:
        return {}

    def fits(self, item: Item[Claim]) -> bool:
        return _spans_fit(item)

    def parse(self, cells: ImportRow) -> Verdict:
        return replace(Kind.parse(self, cells), wrong_arguments=parse_argument_numbers(cells))

    def validate(self, item: Item[Claim], answer: Verdict) -> Verdict:
        return Verdict(
            answer.verdict,
            wrong_arguments=_validate_wrong_arguments(item, answer),
            note=answer.note,
        )

    def canonical(self, item: Item[Claim], answer: Verdict) -> Hashable | None:
        """Include the wrong arguments, so that judges who mark different ones disagree."""
        return None if answer.verdict == GARBLED else (answer.verdict, answer.wrong_arguments)

    def guideline(self, item: Item[Claim]) -> str:
        """Return the type's guideline, then a line for each role that the claim uses."""
        event = item.content.event
        code, stratum = self.ontology.code(event.type), self.ontology.strata.get(item.group)
        of_type = (code and code.guideline) or (stratum.guideline if stratum else "")
        used = {argument.role.casefold() for argument in event.arguments}
        roles = [role for role in (code.roles if code else ()) if role.name.casefold() in used]
        lines = [of_type, *(f"{role.name}: {role.guideline}" for role in roles if role.guideline)]
        return "\n".join(" ".join(line.split()) for line in lines if line)

    def category(self, canonical: Hashable) -> Hashable:
        return canonical[0] if isinstance(canonical, tuple) else canonical

    def describe(self, item: Item[Claim], answer: Verdict) -> str:
        if not answer.wrong_arguments:
            return self.unreal if answer.verdict == INCORRECT else answer.verdict or "undecided"
        arguments = numbered_arguments(item.content.event)
        named = (f"{n} {arguments[n - 1].role}" for n in answer.wrong_arguments)
        return f"wrong {', '.join(named)}"


class TripleKind(RoleEventKind):
    """Judging triples, whose subject is argument 1 and whose object is argument 2."""

    name = "triples"
    group_noun = "relation"
    noun, a_noun = "triple", "a triple"
    unreal = "not stated"

    def columns(self, item: Item[Claim]) -> Mapping[str, object]:
        return {**triple_row(item.content.event), **super().columns(item)}

    def fits(self, item: Item[Claim]) -> bool:
        return item.content.event.is_triple and super().fits(item)

    def describe_item(self, item: Item[Claim]) -> str:
        return item.content.event.as_line()

    def describe(self, item: Item[Claim], answer: Verdict) -> str:
        if not answer.wrong_arguments:
            return super().describe(item, answer)
        arguments = item.content.event.arguments
        return f"wrong {' and '.join(arguments[n - 1].role for n in answer.wrong_arguments)}"


def numbered_arguments(event: Event) -> list[Argument]:
    """Return the arguments that a judge is shown, which `wrong_arguments` numbers.

    A triple has both even if one is empty, so that its object is always number 2.
    """
    if event.is_triple:
        return list(event.arguments)
    return [argument for argument in event.arguments if argument.text or argument.nested]


def is_real(answer: Verdict) -> bool:
    """Return whether a verdict on an event with roles finds that the text reports the event."""
    return answer.verdict == CORRECT or bool(answer.wrong_arguments)


def _part_columns(event: Event) -> dict[str, object]:
    arguments = [
        {"role": argument.role, "text": argument.text} for argument in numbered_arguments(event)
    ]
    return {"trigger": event.trigger.text if event.trigger else None, "arguments": arguments}


def _spans_fit(item: Item[Claim]) -> bool:
    event = item.content.event
    spans = [part.span for part in (event.trigger, *event.arguments) if part and part.span]
    return all(span.ranges and ranges_fit(item, span.ranges) for span in spans)


def parse_argument_numbers(cells: ImportRow) -> tuple[int, ...] | None:
    written = cells.get("wrong_arguments") or ""
    numbers = re.findall(r"[^\s;,|\[\]]+", written.removesuffix(".0"))
    if not all(number.isdecimal() and len(number) < 6 for number in numbers):
        remedy = "Give the arguments' numbers, as in 1;3."
        raise InputError(f"wrong_arguments is {written!r}.", remedy=remedy)
    return tuple(map(int, numbers)) or None


def _validate_wrong_arguments(item: Item[Claim], answer: Verdict) -> tuple[int, ...] | None:
    numbers = sorted(set(answer.wrong_arguments or ()))
    count = len(numbered_arguments(item.content.event))
    if numbers and answer.verdict == CORRECT:
        remedy = "Make the verdict incorrect, or empty that cell."
        raise InputError("a correct event cannot have wrong_arguments.", remedy=remedy)
    if not numbers or answer.verdict != INCORRECT:
        return None
    if numbers[0] < 1 or numbers[-1] > count:
        problem = f"wrong_arguments names {listing(numbers)}, of {plural(count, 'argument')}."
        raise InputError(problem, remedy="Count from 1, in the item's `arguments`.")
    return tuple(numbers)


def _parse_reason(written: str) -> str:
    numbered = {str(number): reason for number, reason in enumerate(REASONS, 1)}
    reason = numbered.get(written, written.lower())
    if reason not in REASONS:
        raise InputError(
            f"{written!r} is no reason.", remedy=f"Use one of {listing(REASONS)}, or the note."
        )
    return reason
