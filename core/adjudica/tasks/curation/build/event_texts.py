"""Annotators' events from any file, carried onto one text for each document."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.io.events.coded import with_numbers
from adjudica.model.corpus import DocumentRecord
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.text.alignment import OffsetMap, ReferenceText, Shifted
from adjudica.text.passages import located, with_spans
from adjudica.text.search import Searchable


class Text(NamedTuple):
    document: Document
    """With no events, and a token for each sentence."""
    reference: ReferenceText


def common_texts(
    records: Iterable[DocumentRecord], given: Mapping[str, Document]
) -> dict[str, Text]:
    """A document that is not `given` is made of its records' texts, which may be sentences."""
    by_document = defaultdict(list)
    for record in records:
        by_document[record.document.id].append(record)
    texts = {}
    for name, own in sorted(by_document.items()):
        document = with_numbers(given.get(name) or _assembled(own))
        texts[name] = Text(replace(document, events=()), ReferenceText([(document.text, None)]))
    return texts


def carried(record: DocumentRecord, text: Text) -> list[Event]:
    """Each with offsets from the start of the common text."""
    own, frame = _frame(record, text)
    words, events = Searchable(own), []
    for event in record.document.events:
        found = _located(event, words)
        spans = [_carried(part.span, frame) for part in found.parts]
        if not any(spans):
            raise InputError(
                f"nothing says where this event stands in {record.document.id}.",
                path=record.path,
                line=record.line,
                remedy="Give a trigger or an argument with its offsets, or with its words as the "
                "text has them. In a table: source_start and source_end, or source_mention.",
            )
        found, whole = with_spans(found, spans), text.document.text
        arguments = (
            _spelled(replace(each, antecedent=_carried(each.antecedent, frame)), whole)
            for each in found.arguments
        )
        trigger = found.trigger and Trigger(_words(found.trigger, whole), found.trigger.span)
        events.append(Event(event.type, tuple(arguments), trigger, tuple(sorted(event.modifiers))))
    return events


def _assembled(records: Sequence[DocumentRecord]) -> Document:
    first = records[0]
    excerpts = dict.fromkeys(
        (r.document.text, r.sentence_number) for r in records if r.document.text
    )
    if not excerpts:
        remedy = "Give the texts with --documents."
        raise InputError("these events have no text.", path=first.path, remedy=remedy)
    longest = max((text for text, _ in excerpts), key=len)
    if all(text in longest and number is None for text, number in excerpts):
        return Document(first.document.id, longest)
    reference = ReferenceText(sorted(excerpts, key=lambda each: each[1] or 0))
    document, numbers = Document(first.document.id, reference.text), dict[int, int]()
    for text, number in excerpts:
        if number is None:
            return document
        within = reference.frame(text, number).within
        numbers.setdefault(within[0][0] if within else 0, number)
    numbers[0] = numbers.pop(min(numbers))
    if len({*numbers.values()}) < len(numbers):  # Annotators cut or count sentences differently.
        return document
    return replace(document, parse=Parse.of_sentences(numbers, len(reference.text)))


def _frame(record: DocumentRecord, text: Text) -> tuple[str, OffsetMap]:
    """The text in which a record's offsets count. Its number settles which of two equal ones."""
    own, document, parse = record.document.text, text.document, text.document.parse
    if record.sentence_number in parse.sentences:
        place = parse.sentences.index(record.sentence_number or 0)
        sentence = document.words(place, place + 1)
        own = own or sentence.strip()
        if own in sentence:
            return own, Shifted(parse.starts[place] + sentence.index(own), None)
    elif not own and record.sentence_number is None:
        own = document.text
    return own, text.reference.frame(own, None) if own else OffsetMap(None)


def _located(event: Event, text: Searchable) -> Event:
    """An actor that has a code is found by its mention."""
    by_words = tuple(replace(each, text=each.mention or each.text) for each in event.arguments)
    found = located(replace(event, arguments=by_words), text)
    fitting = [
        p.span if p.span and p.span.extent[1] <= len(text.text) else None for p in found.parts
    ]
    return with_spans(event, fitting)


def _carried(span: Span | None, frame: OffsetMap) -> Span | None:
    ranges = frame.carried(span.ranges) if span else None
    return Span(ranges) if ranges else None


def _words(part: Trigger | Argument, text: str) -> str:
    return part.span.words(text) if part.span else part.text


def _spelled(argument: Argument, text: str) -> Argument:
    """With its words as the common text has them, and nothing that tells whose it is."""
    words = _words(argument, text)
    name = argument.text if argument.mention else words
    mention = None if name == words else words
    return Argument(argument.role, name, argument.span, argument.antecedent, mention)
