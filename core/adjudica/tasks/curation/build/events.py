"""Aligning several annotators' events onto one text and one spelling, so that they can be equal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.compare.corpus import unread_note
from adjudica.io.events.coded import with_sentence_parse
from adjudica.io.ontology import AUTO, fits_ontology, read_ontology, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.spans.corrections import stale_text_error
from adjudica.model.corpus import (
    Corpus,
    DocumentRecord,
    FinishedDocuments,
    Rejected,
    merge_coverage,
)
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import Ontology, name_key
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.sampling.roles import build_ontology
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import DYAD_ROLES, EVERY_CODE, CodingContent, EventCoding
from adjudica.text.alignment import OffsetMap, ReferenceText, Shifted
from adjudica.text.normalize import Letters
from adjudica.text.passages import locate_event, with_spans
from adjudica.text.search import Searchable

_ONLY_STRATUM = "events"


class CurationText(NamedTuple):
    """The one text of a document in which all annotators' offsets count."""

    document: Document
    """The document, with no events and with a token for each sentence."""
    reference: ReferenceText
    sentences: Mapping[int | None, int]
    """The token of the sentence with each number."""


class EventsToCurate(NamedTuple):
    """Every annotator's events, on common texts and in one ontology."""

    corpus: FinishedDocuments
    """Every document that anybody finished, with no events."""
    coding: EventCoding
    events: Mapping[str, Mapping[str, Sequence[Event]]]
    """By annotator, then by each document that they finished."""
    rejected: Sequence[Rejected]
    diagnostics: Sequence[Diagnostic]

    def coding_items(self) -> dict[str, Item[CodingContent]]:
        """Return each document as the item that a coder would have."""
        items = {}
        for document in self.corpus.documents:
            cuts = tuple(document.parse.starts), tuple(document.parse.sentences)
            codes = self.corpus.targeted.get(document.id, ())
            content = CodingContent(*cuts, codes=codes, before="", after="")
            items[document.id] = Item(
                document.id, EVERY_CODE, document.id, (), document.id, document.text, content
            )
        return items


def align_events(
    corpus: Corpus,
    options: ReadOptions,
    earlier: EventsToCurate | None = None,
    legacy_rules: bool = False,
) -> EventsToCurate:
    """Carry every annotator's events onto one text for each document, in one spelling.

    An annotator's document replaces the one that they had `earlier`, and their others stay.
    Those were placed by `legacy_rules` before format 3, so later ones must be too, or be unequal.
    """
    rejected = list(corpus.rejected)
    records = {
        name: [_without_blanks(record, rejected) for record in annotations.records()]
        for name, annotations in corpus.annotators.items()
    }
    everything, finished = [*chain(*records.values())], corpus.finished
    if earlier:
        texts = _later_texts(records, corpus.documents, earlier)
        coding = EventCoding(_grown_ontology(earlier.coding.ontology, everything))
    else:
        _check_shared(records)
        texts = common_texts(everything, corpus.documents)
        coding = EventCoding(_choose_ontology(options, finished, everything))
    events: dict[str, dict[str, list[Event]]] = {name: {} for name in records}
    for name in records:
        for record in records[name]:
            placed = align_record(record, texts[record.document.id], legacy_rules)
            in_document = events[name].setdefault(record.document.id, [])
            in_document += (_normalize_in_record(event, record, coding) for event in placed)
    documents = replace(
        finished,
        documents=[text.document for text in texts.values()],
        ontology=coding.ontology,
        is_whole=finished.is_whole and len(finished.documents) == len(texts),
    )
    diagnostics = list(corpus.diagnostics)
    if note := unread_note(corpus):
        diagnostics.append(Diagnostic("unreadable-records", note))
    if any(a.nested for r in everything for event in r.document.events for a in event.arguments):
        message = "An event that fills a role is taken as the words of its trigger."
        diagnostics.append(Diagnostic("nested-events", message))
    aligned = EventsToCurate(documents, coding, events, rejected, diagnostics)
    return _after(earlier, aligned) if earlier else aligned


def _after(earlier: EventsToCurate, later: EventsToCurate) -> EventsToCurate:
    """Return the later events together with the earlier ones that they do not replace."""
    coverage = merge_coverage([earlier.corpus, later.corpus])
    documents = sorted(coverage.documents, key=attrgetter("id"))
    events = {
        who: {**earlier.events.get(who, {}), **later.events.get(who, {})}
        for who in {**earlier.events, **later.events}
    }
    corpus = replace(coverage, documents=documents, ontology=later.coding.ontology)
    return later._replace(corpus=corpus, events=events)


def _later_texts(
    records: Mapping[str, Sequence[DocumentRecord]],
    supplied: Mapping[str, Document],
    earlier: EventsToCurate,
) -> dict[str, CurationText]:
    """Return each document's common text, which changes only if all its annotators come again."""
    known, supplied = {d.id: d for d in earlier.corpus.documents}, dict(supplied)
    by_document = defaultdict[str, list[tuple[str, DocumentRecord]]](list)
    for who, own in records.items():
        for record in own:
            by_document[record.document.id].append((who, record))
    for name in sorted(by_document.keys() & known.keys()):
        given, old = by_document[name], known[name]
        had = {who for who, events in earlier.events.items() if name in events}
        quoted = [record for _, record in given if record.document.text]
        if not (absent := sorted(had - {who for who, _ in given})):
            if not quoted:
                supplied.setdefault(name, old)
            continue
        if name in supplied:
            strange = [given[0][1]] * (supplied[name].text != old.text)
        else:
            letters = Letters(old.text).letters
            strange = [r for r in quoted if Letters(r.document.text).letters not in letters]
        if strange:
            raise stale_text_error(name, absent, strange[0].path, strange[0].line)
        supplied[name] = old
    return common_texts(chain(*records.values()), supplied)


def is_inferred(ontology: Ontology) -> bool:
    """Return whether an ontology is just the types and roles that annotators used."""
    return ontology.name == _infer_ontology(()).name


def _grown_ontology(ontology: Ontology, records: Sequence[DocumentRecord]) -> Ontology:
    """Return a session's ontology. One that was inferred gains any new types and roles."""
    if not is_inferred(ontology):
        return ontology
    known = (
        Event(code.code, tuple(Argument(role.name, "") for role in code.roles))
        for code in ontology.code_list
    )
    return _infer_ontology([*known, *(e for record in records for e in record.document.events)])


def common_texts(
    records: Iterable[DocumentRecord], supplied: Mapping[str, Document]
) -> dict[str, CurationText]:
    """Return each document's common text.

    One that is not `supplied` is assembled from its records' texts, which may be sentences.
    """
    by_document = defaultdict(list)
    for record in records:
        by_document[record.document.id].append(record)
    texts = {}
    for name, parts in sorted(by_document.items()):
        document = with_sentence_parse(supplied.get(name) or _assemble_document(parts))
        numbered = reversed(list(enumerate(document.parse.sentences)))
        texts[name] = CurationText(
            replace(document, events=()),
            ReferenceText([(document.text, None)]),
            {number: token for token, number in numbered},
        )
    return texts


def align_record(record: DocumentRecord, text: CurationText, legacy_rules: bool) -> list[Event]:
    """Return a record's events with offsets from the start of the common text."""
    record_text, offset_map = _offset_map(record, text)
    words, events = Searchable(record_text), []
    for event in record.document.events:
        placed = _locate_by_mention(event, words, legacy_rules)
        spans = [_map_span(part.span, offset_map) for part in placed.parts]
        if not (any(spans) or event.is_triple):
            raise InputError(
                f"nothing says where this event stands in {record.document.id}.",
                path=record.path,
                line=record.line,
                remedy="Give a trigger or an argument with its offsets, or with its words as the "
                "text has them. In a table: source_start and source_end, or source_mention.",
            )
        placed, whole = with_spans(placed, spans), text.document.text
        arguments = (
            _quote_argument(
                replace(argument, antecedent=_map_span(argument.antecedent, offset_map)), whole
            )
            for argument in placed.arguments
        )
        trigger = placed.trigger and Trigger(_words(placed.trigger, whole), placed.trigger.span)
        events.append(Event(event.type, tuple(arguments), trigger, tuple(sorted(event.modifiers))))
    return events


def _assemble_document(records: Sequence[DocumentRecord]) -> Document:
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
    reference = ReferenceText(sorted(excerpts, key=lambda excerpt: excerpt[1] or 0))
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


def _offset_map(record: DocumentRecord, text: CurationText) -> tuple[str, OffsetMap]:
    """Return the text in which a record's offsets count, and its map onto the common text.

    The sentence number settles which of two equal sentences is meant.
    """
    record_text, document, parse = record.document.text, text.document, text.document.parse
    if (place := text.sentences.get(record.sentence_number)) is not None:
        sentence = document.words(place, place + 1)
        record_text = record_text or sentence.strip()
        if record_text in sentence:
            return record_text, Shifted(parse.starts[place] + sentence.index(record_text), None)
    elif not record_text and record.sentence_number is None:
        record_text = document.text
    return record_text, text.reference.frame(record_text, None) if record_text else OffsetMap(None)


def _locate_by_mention(event: Event, text: Searchable, legacy_rules: bool) -> Event:
    """Locate an event's parts in the text. An actor that has a code is found by its mention."""
    by_words = tuple(
        replace(argument, text=argument.mention or argument.text) for argument in event.arguments
    )
    placed = locate_event(replace(event, arguments=by_words), text, legacy_rules)
    fitting = [
        p.span if p.span and p.span.extent[1] <= len(text.text) else None for p in placed.parts
    ]
    return with_spans(event, fitting)


def _map_span(span: Span | None, offset_map: OffsetMap) -> Span | None:
    ranges = offset_map.carried(span.ranges) if span else None
    return Span(ranges) if ranges else None


def _words(part: Trigger | Argument, text: str) -> str:
    return part.span.words(text) if part.span else part.text


def _quote_argument(argument: Argument, text: str) -> Argument:
    """Return an argument in the common text's words, with nothing that reveals its annotator."""
    words = _words(argument, text)
    name = argument.text if argument.mention else words
    mention = None if name == words else words
    return Argument(argument.role, name, argument.span, argument.antecedent, mention)


def default_ontology(events: Sequence[Event]) -> Ontology:
    """Return CAMEO if it has most of the types and all of the roles, or else an inferred one."""
    cameo, roles = (
        read_ontology(),
        {name_key(argument.role) for e in events for argument in e.arguments},
    )
    only_dyads = roles <= {role.name for role in DYAD_ROLES}
    is_cameo = only_dyads and fits_ontology(cameo, Counter(e.type for e in events), only_dyads)
    return cameo if is_cameo or not events else _infer_ontology(events)


def _infer_ontology(events: Sequence[Event]) -> Ontology:
    """Return an ontology of the events' types and roles, each in its first spelling."""
    type_names: dict[str, str] = {}
    role_names: dict[str, str] = {}
    roles = defaultdict[str, set[str]](set)
    for event in events:
        name = type_names.setdefault(name_key(event.type), event.type)
        roles[name].update(role_names.setdefault(name_key(a.role), a.role) for a in event.arguments)
    are_triples = bool(events) and all(event.is_triple for event in events)
    return build_ontology(dict(sorted(roles.items())), _ONLY_STRATUM, are_triples=are_triples)


def _normalize_event(event: Event, coding: EventCoding) -> Event:
    """Return an event in the ontology's spelling, so that it does not reveal its annotator."""
    ontology = coding.ontology
    code = coding.find_type(event.type)
    if not code:
        remedy = "Correct it, or give --ontology auto to take the types as they are."
        raise InputError(f"{ontology.name} has no type {event.type!r}.", remedy=remedy)
    roles = {name_key(role.name): role.name for role in coding.roles(code.code)}
    if unknown := [
        argument.role for argument in event.arguments if name_key(argument.role) not in roles
    ]:
        raise InputError(
            f"in {ontology.name}, {code.code} has no role {unknown[0]!r}.",
            remedy=f"It has {listing(roles.values()) or 'none'}. With --ontology auto, the roles "
            "are taken as they are.",
        )
    arguments = (
        replace(argument, role=roles[name_key(argument.role)]) for argument in event.arguments
    )
    return replace(coding.event(code.code, arguments, event.trigger), modifiers=event.modifiers)


def _without_blanks(record: DocumentRecord, rejected: list[Rejected]) -> DocumentRecord:
    """Move events with no words, such as empty templates, to `rejected`."""
    events = record.document.events
    blank = (f"an event of type {event.type} has no words" for event in events if _is_blank(event))
    rejected += (Rejected(record.path, record.line, reason) for reason in blank)
    with_words = tuple(event for event in events if not _is_blank(event))
    return replace(record, document=replace(record.document, events=with_words))


def _is_blank(event: Event) -> bool:
    return not any(part.text for part in event.parts) if event.is_triple else not event.parts


def _check_shared(records: Mapping[str, Sequence[DocumentRecord]]) -> None:
    if len(records) < 2:
        raise InputError(
            f"Comparing events takes two annotators. Found: {listing(records) or 'none'}.",
            remedy="Add another with --annotator NAME=PATH.",
        )
    finished = {
        who: dict.fromkeys(r.document.id for r in annotator_records)
        for who, annotator_records in records.items()
    }
    if sum(map(len, finished.values())) == len(set().union(*finished.values())):
        examples = (
            f"{who} has {listing(doc_ids, 3) or 'none'}" for who, doc_ids in finished.items()
        )
        raise InputError(
            f"No two annotators share a document: {'; '.join(examples)}.",
            remedy="A document needs the same id for every annotator. In a coding session, "
            "`adjudica team double` gives documents a second coder.",
        )


def _choose_ontology(
    options: ReadOptions, finished: FinishedDocuments, records: Sequence[DocumentRecord]
) -> Ontology:
    events = [event for record in records for event in record.document.events]
    if options.ontology == AUTO:
        return _infer_ontology(events)
    return stated_ontology(options) or finished.ontology or default_ontology(events)


def _normalize_in_record(event: Event, record: DocumentRecord, coding: EventCoding) -> Event:
    try:
        return _normalize_event(event, coding)
    except InputError as error:
        path, line = record.path, record.line
        raise InputError(error.problem, path=path, line=line, remedy=error.remedy) from None
