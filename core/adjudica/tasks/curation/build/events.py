"""Several annotators' events, from sessions and files, in one form in which they can be equal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.io.events.coded import with_numbers
from adjudica.io.loading import load
from adjudica.io.ontology import AUTO, fits_ontology, read_ontology, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, describe
from adjudica.model.corpus import Corpus, DocumentRecord, FinishedDocuments, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import Ontology, name_key
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.sampling.roles import build_ontology
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import DYAD_ROLES, EVERY_CODE, CodingContent, EventCoding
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


_ALL = "events"


def usual_ontology(events: Sequence[Event]) -> Ontology:
    """CAMEO, if it has most of the types and all of the roles."""
    cameo, roles = read_ontology(), {name_key(each.role) for e in events for each in e.arguments}
    only_dyads = roles <= {role.name for role in DYAD_ROLES}
    is_cameo = only_dyads and fits_ontology(cameo, Counter(e.type for e in events), only_dyads)
    return cameo if is_cameo or not events else found_ontology(events)


def found_ontology(events: Sequence[Event]) -> Ontology:
    types: dict[str, str] = {}
    spelled: dict[str, str] = {}
    own = defaultdict[str, set[str]](set)
    for event in events:
        name = types.setdefault(name_key(event.type), event.type)
        own[name].update(spelled.setdefault(name_key(a.role), a.role) for a in event.arguments)
    return build_ontology(dict(sorted(own.items())), _ALL)


def respelled(event: Event, coding: EventCoding) -> Event:
    """In the form in which two annotators' events can be equal, and neither shows whose it is."""
    ontology = coding.ontology
    found = coding.find_type(event.type)
    if not found:
        remedy = "Correct it, or give --ontology auto to take the types as they are."
        raise InputError(f"{ontology.name} has no type {event.type!r}.", remedy=remedy)
    roles = {name_key(role.name): role.name for role in coding.roles(found.code)}
    if others := [each.role for each in event.arguments if name_key(each.role) not in roles]:
        raise InputError(
            f"in {ontology.name}, {found.code} has no role {others[0]!r}.",
            remedy=f"It has {listing(roles.values()) or 'none'}. With --ontology auto, the roles "
            "are taken as they are.",
        )
    arguments = (replace(each, role=roles[name_key(each.role)]) for each in event.arguments)
    return replace(coding.event(found.code, arguments, event.trigger), modifiers=event.modifiers)


class EventSources(NamedTuple):
    annotators: NamedSources
    options: ReadOptions

    def inputs(self) -> list[Input]:
        """A folder is hashed by all that it holds, since brat keeps events beside the texts."""
        named = [describe(name, path) for name, paths in self.annotators.items() for path in paths]
        return named + self.options.inputs({})

    def load(self, progress: Progress) -> Corpus:
        return load(
            self.annotators, self.options, "events", gold=self.annotators, progress=progress
        )


class Compared(NamedTuple):
    corpus: FinishedDocuments
    """Every document that anybody finished, with no events."""
    coding: EventCoding
    events: Mapping[str, Mapping[str, Sequence[Event]]]
    """By annotator, then by each document that they finished."""
    rejected: Sequence[Rejected]
    diagnostics: Sequence[Diagnostic]

    def readings(self) -> dict[str, Item[CodingContent]]:
        """The documents as a coder has them."""
        items = {}
        for each in self.corpus.documents:
            cuts = tuple(each.parse.starts), tuple(each.parse.sentences)
            codes = self.corpus.targeted.get(each.id, ())
            content = CodingContent(*cuts, codes=codes, before="", after="")
            items[each.id] = Item(each.id, EVERY_CODE, each.id, (), each.id, each.text, content)
        return items


def align_events(corpus: Corpus, options: ReadOptions) -> Compared:
    """Carry every annotator's events onto one text for each document, in one spelling."""
    rejected = list(corpus.rejected)
    records = {
        name: [_without_blanks(record, rejected) for record in annotations.records()]
        for name, annotations in corpus.annotators.items()
    }
    _check_shared(records)
    everything, finished = [*chain(*records.values())], corpus.finished
    texts = common_texts(everything, corpus.documents)
    coding = EventCoding(_ontology(options, finished, everything))
    events: dict[str, dict[str, list[Event]]] = {name: {} for name in records}
    for name in records:
        for record in records[name]:
            placed = carried(record, texts[record.document.id])
            in_document = events[name].setdefault(record.document.id, [])
            in_document += (_normalize_in_record(event, record, coding) for event in placed)
    documents = replace(
        finished,
        documents=[text.document for text in texts.values()],
        ontology=coding.ontology,
        is_whole=finished.is_whole and len(finished.documents) == len(texts),
    )
    diagnostics = list(corpus.diagnostics)
    if any(a.nested for r in everything for event in r.document.events for a in event.arguments):
        message = "An event that fills a role is taken as the words of its trigger."
        diagnostics.append(Diagnostic("nested-events", message))
    return Compared(documents, coding, events, rejected, diagnostics)


def _without_blanks(record: DocumentRecord, rejected: list[Rejected]) -> DocumentRecord:
    """An empty template has no words to show a curator."""
    events = record.document.events
    blank = (f"an event of type {each.type} has no words" for each in events if not each.parts)
    rejected += (Rejected(record.path, record.line, reason) for reason in blank)
    kept = tuple(each for each in events if each.parts)
    return replace(record, document=replace(record.document, events=kept))


def _check_shared(records: Mapping[str, Sequence[DocumentRecord]]) -> None:
    if len(records) < 2:
        raise InputError(
            f"Comparing events takes two annotators. Found: {listing(records) or 'none'}.",
            remedy="Add another with --annotator NAME=PATH.",
        )
    finished = {who: dict.fromkeys(r.document.id for r in own) for who, own in records.items()}
    if sum(map(len, finished.values())) == len(set().union(*finished.values())):
        examples = (f"{who} has {listing(own, 3) or 'none'}" for who, own in finished.items())
        raise InputError(
            f"No two annotators share a document: {'; '.join(examples)}.",
            remedy="A document needs the same id for every annotator. In a coding session, "
            "`adjudica team double` gives documents a second coder.",
        )


def _ontology(
    options: ReadOptions, finished: FinishedDocuments, records: Sequence[DocumentRecord]
) -> Ontology:
    events = [event for record in records for event in record.document.events]
    if options.ontology == AUTO:
        return found_ontology(events)
    return stated_ontology(options) or finished.ontology or usual_ontology(events)


def _normalize_in_record(event: Event, record: DocumentRecord, coding: EventCoding) -> Event:
    try:
        return respelled(event, coding)
    except InputError as error:
        path, line = record.path, record.line
        raise InputError(error.problem, path=path, line=line, remedy=error.remedy) from None
