"""The counts and first events of a file, read as `new events` would read it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from adjudica.analyses.inspect import commands
from adjudica.analyses.inspect.findings import (
    SHOWN,
    ExampleRecord,
    Inspection,
    InspectRequest,
    ProposedOptions,
    QuotedWords,
    excerpt,
    faults,
)
from adjudica.analyses.inspect.texts import document_ids
from adjudica.base.errors import listing
from adjudica.formats.events.reading import read_events
from adjudica.formats.ontology import read_ontology
from adjudica.formats.shared.events import EventContext
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger

MOST_RECORDS = 50_000
"""A look into a file should not take minutes."""


def inspect_events(request: InspectRequest, name: str) -> Inspection:
    context = EventContext(layout := request.layout)
    records = read_events(request.path, context)
    types, roles, counts = Counter[str](), Counter[str](), Counter[str]()
    ids, without_text = set(), set()
    full: list[ExampleRecord] = []
    bare: list[ExampleRecord] = []
    for record in islice(records, MOST_RECORDS):
        document = record.document
        counts["records"] += 1
        ids.add(document.id)
        for event in document.events:
            types[event.type] += 1
            roles.update(argument.role for argument in event.arguments)
            if not document.text.strip():
                without_text.add(document.id)
                counts["without_text"] += 1
            # An event with arguments says more about whether the file was read right.
            if len(examples := full if event.arguments else bare) < SHOWN:
                examples.append(_example(document, event))
    needs_documents = 2 * counts["without_text"] > types.total() and not request.documents
    options = ProposedOptions(layout.each, layout.columns, layout.roles, tuple(_strays(types)))
    return Inspection(
        kind="events",
        format=name,
        complete=next(records, None) is None,
        counts={
            "records": counts["records"],
            "documents": len(ids),
            "events": types.total(),
            "arguments": roles.total(),
            "set_aside": len(context.rejected),
        },
        types=dict(types.most_common()),
        roles=dict(roles.most_common()),
        first=[*full, *bare][:SHOWN],
        set_aside=faults(context.rejected),
        options=options,
        needs_documents=needs_documents,
        advice=_advice(types.total(), min(without_text) if needs_documents else None),
        command=commands.new_events(request, options, needs_documents) if types else None,
        warnings=[*context.notices, *_doubts(request, options, without_text, needs_documents)],
    )


def _advice(events: int, lacks_text: str | None) -> str:
    if not events:
        return "It holds no events, so there is nothing to judge."
    if lacks_text is None:
        return "To judge these events blind, with one more --system for each that you compare:"
    return (
        f"These events come without their text, so --documents is needed. For {commands.TEXTS} "
        "put a table of doc_id and text, a folder of .txt files named by id, or PETRARCH's "
        f"input XML. One of the ids is {lacks_text}"
    )


def _doubts(
    request: InspectRequest, options: ProposedOptions, lacking: set[str], is_said: bool
) -> Iterator[str]:
    if options.exclude_codes:
        yield f"Most codes are CAMEO's, and these are not: {listing(options.exclude_codes)}."
    if request.documents:
        lacking = lacking - document_ids(request.documents, request.document_columns)
    if lacking and not is_said:
        place = request.documents or request.path
        named = listing(sorted(lacking), 3)
        yield f"{place} has no text for {len(lacking):,} of the documents: {named}."


def _strays(types: Mapping[str, int]) -> list[str]:
    """Among CAMEO's codes, any other would stop `new events`."""
    if not any(map(str.isdecimal, types)):
        return []
    cameo = read_ontology()
    strays = [code for code in types if not cameo.restore(code)]
    return strays if 2 * sum(types[code] for code in strays) < sum(types.values()) else []


def _example(document: Document, event: Event) -> ExampleRecord:
    parts: list[Trigger | Argument] = [*filter(None, [event.trigger]), *event.arguments]
    places = (p.span.extent[0] if p.span else document.text.find(p.text) for p in parts)
    return ExampleRecord(
        document.id,
        excerpt(document.text, next((place for place in places if place >= 0), 0)),
        event.type,
        _words(event.trigger) if event.trigger else None,
        [*map(_words, event.arguments)],
        event.modifiers,
    )


def _words(part: Trigger | Argument) -> QuotedWords:
    start, end = part.span.extent if part.span else (None, None)
    if isinstance(part, Trigger):
        return QuotedWords(part.text, None, start, end)
    return QuotedWords(part.text, part.role, start, end, part.nested.type if part.nested else None)
