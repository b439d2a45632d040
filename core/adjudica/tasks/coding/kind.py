"""Coding as a task. An item is a document, and each event or span a part of its answer."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import seeded_key
from adjudica.base.text import plural
from adjudica.io.events.marked import event_row, parse_events, parse_spans, span_row
from adjudica.model.event import DYAD, TRIPLE_ROLES, Argument, Event, Trigger
from adjudica.model.ontology import Code, LabelGuidelines, Ontology, Role, name_key
from adjudica.model.span import Range, Span
from adjudica.session.kind import ImportRow, Kind
from adjudica.session.records import Answer, Content, Item
from adjudica.text.edits import TextEdit, WordsChanged
from adjudica.text.search import Searchable

_OFFSETS_HINT = (
    "Count from 0 at the document's start, and end at the first character after the words."
)


DONE = "done"
ADDED, REMOVED = "added", "removed"
"""What a part says of its one event or span."""
EVERY_CODE = "documents"
"""The group of the documents that are not read for one code."""

DYAD_ROLES = (
    Role("source", "Who acts."),
    Role("target", "Who is acted on."),
    Role("location", "Where it happens, if the text says."),
    Role("time", "When it happens, if the text says."),
)
"""The roles of an ontology that lists none, such as CAMEO."""

_DOCUMENT_START = Span(((0, 1),))
"""Where an annotator's triple stands if the text holds neither its subject nor its object."""

Annotation = Event | Span
"""One thing that a coder has marked."""


class CodingContent(Content, frozen=True):
    """A document's sentences, the phrases to offer, and the codes to look for."""

    starts: tuple[int, ...]
    """Where each sentence starts."""
    numbers: tuple[int, ...]
    """The sentences' numbers, from 1, as every command counts them."""
    phrases: tuple[Range, ...] = ()
    codes: tuple[str, ...] = ()
    """The top-level codes that the document is read for. With none, it is read for all."""

    def sentence_at(self, offset: int) -> int:
        """Return the number of the sentence that holds this offset."""
        return self.numbers[bisect_right(self.starts, offset) - 1]


class CodingAnswer(Answer, frozen=True):
    """The events or spans that a coder marked in one document."""

    events: tuple[Event, ...] = ()
    spans: tuple[Span, ...] = ()
    place: int | None = None
    """In a bookmark, how far the coder has read."""

    @property
    def annotations(self) -> tuple[Annotation, ...]:
        return self.events or self.spans


class SpanLabels(Struct, frozen=True, omit_defaults=True):
    """The labels that the coders of spans choose from."""

    labels: tuple[str, ...]
    guidelines: LabelGuidelines = LabelGuidelines()


class CodingKind(Kind[CodingContent, CodingAnswer]):
    """What the coding of events and the coding of spans share."""

    content_type, answer_type = CodingContent, CodingAnswer
    verdicts = (DONE,)
    joins_parts = True
    has_categories = False
    group_noun = "code"
    noun: str

    def worded(self, message: str) -> str:
        """Return one of our own messages in this task's words: an event may be a triple."""
        return message

    def columns(self, item: Item[CodingContent]) -> Mapping[str, object]:
        return {"codes": list(item.content.codes)}

    def fits(self, item: Item[CodingContent]) -> bool:
        """Refuse every example, since there is no practice on documents."""
        return False

    def expand_yes_no(self, item: Item[CodingContent], yes: bool, cells: ImportRow) -> ImportRow:
        if not yes:
            remedy = f"Use {DONE}, or leave it blank for a document that was not read."
            raise InputError(f"{cells['verdict']!r} is no verdict on a document.", remedy=remedy)
        return {"verdict": DONE}

    def parse(self, cells: ImportRow) -> CodingAnswer:
        if str(cells["verdict"]).lower() != DONE:
            remedy = f"Use {DONE}, with the document's {self.noun}s."
            raise InputError(f"{cells['verdict']!r} is no verdict.", remedy=remedy)
        [other] = self.also_imported
        if cells[other] not in (None, "[]"):
            remedy = f"Give {self.noun}s."
            raise InputError(f"this session's coders mark no {other}.", remedy=remedy)
        return CodingAnswer(DONE)

    def merge_parts(
        self, answer: CodingAnswer, parts: Sequence[tuple[str, CodingAnswer]]
    ) -> CodingAnswer:
        """Apply the saved additions and removals. An addition in any copy outweighs a removal."""
        removed = {
            annotation
            for _, part in parts
            if part.verdict == REMOVED
            for annotation in part.annotations
        }
        added = [
            annotation
            for _, part in parts
            if part.verdict == ADDED
            for annotation in part.annotations
        ]
        whole = coding_answer(answer.verdict, [*{*answer.annotations} - removed, *added])
        return replace(whole, note=answer.note, flagged=answer.flagged)

    def carry(
        self, answer: CodingAnswer, edits: Sequence[TextEdit], asked: Sequence[Item[CodingContent]]
    ) -> CodingAnswer:
        """Reopen a corrected document, with all that was marked on words that it still has."""
        for edit in edits:
            kept = []
            for annotation in answer.annotations:
                with suppress(WordsChanged):
                    kept.append(
                        edit.span(annotation)
                        if isinstance(annotation, Span)
                        else map_event(annotation, edit.span)
                    )
            verdict = answer.verdict if kept and answer.verdict != DONE else None
            answer = replace(coding_answer(verdict, kept), note=answer.note, flagged=answer.flagged)
        return answer

    def part_name(self, answer: CodingAnswer) -> str | None:
        """Name a part by its content, so two copies of a session never overwrite each other's."""
        return next((seeded_key(0, "part", to_builtins(a)) for a in answer.annotations), None)

    def canonical(self, item: Item[CodingContent], answer: CodingAnswer) -> Hashable:
        return answer.annotations

    def cell(self, value: object) -> object:
        if not isinstance(value, tuple):
            return value
        return [
            event_row(annotation) if isinstance(annotation, Event) else span_row(annotation)
            for annotation in value
        ]

    def describe(self, item: Item[CodingContent], answer: CodingAnswer) -> str:
        count = plural(len(answer.annotations), self.noun)
        return count if answer.verdict else f"{count} so far"


class EventCoding(CodingKind):
    """Marking the events of an ontology in documents."""

    name, noun = "coding", "event"
    reference_type = Ontology
    details, also_imported = ("events",), ("spans",)

    def __init__(self, ontology: Ontology, options: Struct | None = None) -> None:
        super().__init__(ontology, options)
        self.ontology = ontology

    def worded(self, message: str) -> str:
        codes = self.ontology.code_list
        if not (codes and all(code.is_relation for code in codes)):
            return message
        return re.sub(
            r"\b(?:([Aa])n )?event", lambda m: f"{m[1]} triple" if m[1] else "triple", message
        )

    def types(self, item: Item[CodingContent]) -> list[Code]:
        """Return the types that this document is read for."""
        wanted = item.content.codes
        return [code for code in self.ontology.code_list if not wanted or code.top in wanted]

    def find_type(self, written: str) -> Code | None:
        """Look up a type by its name, or by a code that may have lost its leading zero."""
        ontology = self.ontology
        return ontology.listed(written) or ontology.find([*ontology.restore(written), ""][0])

    def roles(self, code: str) -> Sequence[Role]:
        """Return a type's roles, which are `DYAD_ROLES` if the ontology lists none."""
        return self.ontology.codes[code].roles if self.ontology.has_roles else DYAD_ROLES

    def single_roles(self, code: str) -> Sequence[str]:
        """Return the roles that an event of this type can have only once."""
        if self.ontology.codes[code].is_relation:
            return TRIPLE_ROLES
        return () if self.ontology.has_roles else DYAD

    def title(self, group: str) -> str:
        return self.named(group) if group in self.ontology.codes else "Every code"

    def named(self, code: str) -> str:
        """Return a code with its label, unless the two are the same."""
        label = self.ontology.codes[code].label
        return code if label.casefold() == code.casefold() else f"{code} {label}"

    def event(self, code: str, arguments: Iterable[Argument], trigger: Trigger | None) -> Event:
        """Return an event in canonical form, so that two coders' events can be equal."""
        order = [role.name for role in self.roles(code)]
        if self.ontology.codes[code].is_relation and not trigger:
            # Without its empty end, "he resigned" would be no triple.
            filled = [argument for argument in arguments if argument.text]
            empty = {*TRIPLE_ROLES} - {argument.role for argument in filled}
            arguments = [*filled, *(Argument(role, "") for role in empty)]
        ordered = sorted(
            set(arguments), key=lambda a: (order.index(a.role), a.span or Span(()), repr(a))
        )
        return Event(code, tuple(ordered), trigger)

    def parse(self, cells: ImportRow) -> CodingAnswer:
        return replace(super().parse(cells), events=tuple(parse_events(cells["events"] or "[]")))

    def validate(self, item: Item[CodingContent], answer: CodingAnswer) -> CodingAnswer:
        events = (self._validate_event(item, event) for event in answer.events)
        return replace(coding_answer(answer.verdict, events), note=answer.note)

    def _validate_event(self, item: Item[CodingContent], event: Event) -> Event:
        code, text = self._parse_type(item, event.type), item.text
        if self.ontology.codes[code].is_relation:
            event = replace(event, arguments=tuple(a for a in event.arguments if a.text or a.span))
        if not event.parts:
            remedy = "Give it an argument or a trigger."
            raise InputError(f"an event of type {code} marks no words.", remedy=remedy)
        spans = locate_parts(event.parts, text, item.content.starts)
        trigger = Trigger((span := spans.pop(0)).words(text), span) if event.trigger else None
        names = [role.name for role in self.roles(code)]
        arguments = [
            replace(
                with_words(argument, span, text),
                role=_match_name(names, argument.role, f"role of {code}"),
                antecedent=argument.antecedent and locate_antecedent(argument.antecedent, text),
            )
            for argument, span in zip(event.arguments, spans, strict=True)
        ]
        for role in self.single_roles(code):
            if sum(argument.role == role for argument in arguments) > 1:
                remedy = "Write one event for each."
                raise InputError(f"an event of type {code} has two {role}s.", remedy=remedy)
        modifiers = tuple(sorted(event.modifiers))
        return replace(self.event(code, arguments, trigger), modifiers=modifiers)

    def _parse_type(self, item: Item[CodingContent], written: str) -> str:
        ontology = self.ontology
        code = self.find_type(written)
        if not code:
            remedy = f"Its types are {listing(ontology.tops, 20)}, with any subcodes."
            raise InputError(f"{ontology.name} has no type {written!r}.", remedy=remedy)
        if (wanted := item.content.codes) and code.top not in wanted:
            problem = f"this document is read for {listing(wanted)}, and not for {code.code}."
            raise InputError(problem, remedy="Leave that event out.")
        return code.code


class SpanCoding(CodingKind):
    """Marking labelled spans in documents."""

    name, noun = "span-coding", "span"
    reference_type = SpanLabels
    details, also_imported = ("spans",), ("events",)

    def __init__(self, labels: SpanLabels, options: Struct | None = None) -> None:
        super().__init__(labels, options)
        self.labels, self.guidelines = labels.labels, labels.guidelines

    def parse(self, cells: ImportRow) -> CodingAnswer:
        """Parse a row. Until they are validated, the spans travel as one event's arguments."""
        carrier = Event("", tuple(parse_spans(cells["spans"] or "[]")))
        return replace(super().parse(cells), events=(carrier,))

    def validate(self, item: Item[CodingContent], answer: CodingAnswer) -> CodingAnswer:
        arguments = [argument for event in answer.events for argument in event.arguments]
        arguments += [Argument(span.label, "", span) for span in answer.spans]
        only = self.labels[0] if len(self.labels) == 1 else ""
        spans = (
            Span(
                span.ranges,
                _match_name(self.labels, argument.role or only, "label of this session"),
            )
            for argument in arguments
            for span in locate_parts([argument], item.text, item.content.starts)
        )
        return replace(coding_answer(answer.verdict, spans), note=answer.note)


def map_event(event: Event, change: Callable[[Span], Span]) -> Event:
    """Return an event with each of its spans changed, antecedents too."""
    trigger = event.trigger
    trigger = trigger and replace(trigger, span=trigger.span and change(trigger.span))
    arguments = (
        replace(
            argument,
            span=argument.span and change(argument.span),
            antecedent=argument.antecedent and change(argument.antecedent),
        )
        for argument in event.arguments
    )
    return replace(event, trigger=trigger, arguments=tuple(arguments))


def with_words(argument: Argument, span: Span, text: str) -> Argument:
    """Return an argument on the words of a span. One that has an actor's code keeps it."""
    words = span.words(text)
    if argument.mention:
        return replace(argument, span=span, mention=words)
    return replace(argument, span=span, text=words)


def locate_parts(
    parts: Sequence[Trigger | Argument], text: str, sentences: Sequence[int]
) -> list[Span]:
    """Return the span of each part of an event, or raise InputError.

    Words without offsets must occur once in the text, or once in a sentence with the other parts.
    """
    document = Searchable(text)
    choices = [_candidate_spans(part, document) for part in parts]
    anchor_sentences = {
        bisect_right(sentences, candidates[0].extent[0])
        for candidates in choices
        if len(candidates) == 1
    }
    spans = []
    for part, candidates in zip(parts, choices, strict=True):
        near = [
            span
            for span in candidates
            if bisect_right(sentences, span.extent[0]) in anchor_sentences
        ]
        if len(near or candidates) > 1:
            problem = f"{part.text!r} stands {len(candidates):,} times in this document."
            raise InputError(problem, remedy="Say which is meant with its start and end.")
        spans += near or candidates
    return spans


def locate_antecedent(stated: Span, text: str) -> Span:
    """Return an antecedent's span. The label of `stated` holds any words given for it."""
    [span] = locate_parts(
        [Trigger(stated.label, Span(stated.ranges) if stated.ranges else None)], text, ()
    )
    return span


def _validate_span(span: Span, text: str) -> Span:
    edges = [edge for part in span.ranges for edge in part]
    if edges != sorted(set(edges)) or edges[0] < 0 or edges[-1] > len(text):
        problem = f"{edges[0]} to {edges[-1]} is no span of a text of {len(text):,} characters."
        raise InputError(problem, remedy=_OFFSETS_HINT)
    return span


def _candidate_spans(part: Trigger | Argument, document: Searchable) -> list[Span]:
    words = (isinstance(part, Argument) and part.mention) or part.text
    if part.span:
        actual = _validate_span(part.span, document.text).words(document.text)
        if words and _split_words(words) != _split_words(actual):
            start, end = part.span.extent
            problem = f"the text has {actual[:60]!r} at {start} to {end}, not {words[:60]!r}."
            raise InputError(problem, remedy=_OFFSETS_HINT)
        return [part.span]
    if not (ranges := document.places(words)):
        remedy = "Give words of the document, or their start and end."
        raise InputError(f"{words[:60]!r} is not in this document.", remedy=remedy)
    return [Span((match,)) for match in ranges]


def _split_words(words: str) -> list[str]:
    return words.replace(" … ", " ").split()


def coding_answer(verdict: str | None, annotations: Iterable[Annotation]) -> CodingAnswer:
    """Return an answer with each annotation once, in the order of the text."""
    ordered = sorted(set(annotations), key=_text_order)
    events = tuple(annotation for annotation in ordered if isinstance(annotation, Event))
    return CodingAnswer(
        verdict, events, tuple(annotation for annotation in ordered if isinstance(annotation, Span))
    )


def spans_of(annotation: Annotation) -> list[Span]:
    """Return an annotation's spans, without antecedents. The first decides its sentence."""
    if isinstance(annotation, Span):
        return [annotation]
    spans = [part.span for part in annotation.parts if part.span]
    # Among other events, a triple's roles may come in either order.
    roles = {argument.role for argument in annotation.arguments}
    is_triple = not annotation.trigger and roles == {*TRIPLE_ROLES}
    is_paraphrase = is_triple and any(part.text for part in annotation.parts)
    return spans or [_DOCUMENT_START] * is_paraphrase


@lru_cache(maxsize=2**12)
def _text_order(annotation: Annotation) -> tuple[object, ...]:
    if isinstance(annotation, Span):
        return annotation.ranges, annotation.label
    roles = [(a.role, a.antecedent or Span(()), a.text) for a in annotation.arguments]
    return spans_of(annotation), annotation.type, roles


def _match_name(names: Sequence[str], written: str, what: str) -> str:
    matches = [name for name in names if name_key(name) == name_key(written)]
    if not matches:
        remedy = f"Use one of {listing(names, 20)}." if names else "Leave it out."
        raise InputError(f"{written!r} is no {what}.", remedy=remedy)
    return written if written in matches else matches[0]
