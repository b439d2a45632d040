"""The counts and first events of a file, read as `new events` would read it."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace as replace_fields
from itertools import islice

from msgspec.structs import replace

from adjudica.analyses.inspect import findings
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
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.io.common.contract import ParseFormat, TextFormat
from adjudica.io.common.events import EventContext
from adjudica.io.common.json_records import is_json
from adjudica.io.documents import documents_file
from adjudica.io.events.fields import DOCUMENT_FIELDS
from adjudica.io.events.reading import read_events
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import TAG, WhichTagsError
from adjudica.io.loading import load
from adjudica.io.ontology import fits_ontology, read_ontology
from adjudica.io.options import DOCUMENTS
from adjudica.io.registry import format_of
from adjudica.io.sources import EVERYONE
from adjudica.io.tables.rows import read_rows
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span

_SPANS_SHOWN = 4


def inspect_spans(request: InspectRequest, name: str) -> Inspection:
    try:
        found = _read(request)
    except WhichTagsError as error:
        return _with_first(request, name, error.choices)
    spans = [(by, doc, own) for by, docs in found.spans.items() for doc, own in docs.items()]
    labels = Counter(span.label for _, _, own in spans for span in own)
    annotators = {by: sum(map(len, docs.values())) for by, docs in found.spans.items()}
    shared = Counter(doc for _, doc, _ in spans)
    has_several = max(shared.values(), default=0) > 1
    first = (
        ExampleRecord(
            doc,
            excerpt(found.texts[doc], own[0].extent[0]),
            spans=[_span_words(found.texts[doc], span) for span in own[:_SPANS_SHOWN]],
        )
        for _, doc, own in spans
        if own
    )
    return Inspection(
        kind="spans",
        format=name,
        counts={
            "documents": len(found.texts),
            "annotators": len(annotators),
            "spans": labels.total(),
            "set_aside": len(found.rejected),
        },
        types={label: count for label, count in labels.most_common() if label},
        annotators=annotators if has_several else {},
        first=list(islice(first, SHOWN)),
        set_aside=faults(found.rejected),
        advice="This measures how well the annotators agree. To settle their differences into "
        "gold, put `new curation gold --judge me` in the place of `agree`."
        if has_several
        else "Agreement takes two annotators of one document. For OTHER put a second one's file:",
        command=findings.agree(
            request, has_several, has_tokens=len(found.tokenised) == len(found.texts)
        ),
        diagnostics=found.diagnostics,
    )


def _with_first(request: InspectRequest, name: str, choices: Sequence[str]) -> Inspection:
    """Show one set of tags and say so, where `agree` would ask."""
    shown = next((choice for choice in choices if choice.startswith("ner")), choices[0])
    columns = {**request.layout.columns, TAG: shown}
    layout = replace_fields(request.layout, columns=columns)
    found = inspect_spans(request._replace(layout=layout), name)
    warning = (
        f"There are several sets of tags: {listing(choices)}. This shows {shown}, and "
        "--column tag=WHERE chooses another."
    )
    if not found.annotators:
        warning += f" If each is an annotator's: {findings.agree_on_columns(request, choices)}"
    return replace(
        found, diagnostics=[Diagnostic("several-tag-sets", warning, "--column"), *found.diagnostics]
    )


def offsets_alone(request: InspectRequest, name: str, rows: int, has_several: bool) -> Inspection:
    return Inspection(
        kind="spans",
        format=name,
        counts={"rows": rows},
        needs_documents=True,
        advice=f"These offsets come without their texts, so --documents is needed. For "
        f"{findings.TEXTS} put a folder of .txt files, or a table of doc_id and text.",
        command=findings.agree(request, has_several, needs_documents=True),
    )


def _read(request: InspectRequest) -> Corpus:
    """As an export that names its annotators, or else as one person's work."""
    of_documents = {f"{DOCUMENTS}:{k}": at for k, at in request.options.document_columns().items()}
    options = replace_fields(request.options, columns={**request.layout.columns, **of_documents})
    try:
        return load({EVERYONE: [request.source]}, options, "spans")
    except InputError as of_several:
        try:
            return load({findings.name_of(request.path): [request.source]}, options, "spans")
        except InputError as of_one:
            # `inspect` has no --annotations to follow such advice with.
            raise (of_several if "--annotations" in str(of_one) else of_one) from None


def _span_words(text: str, span: Span) -> QuotedWords:
    return QuotedWords(
        " ".join(text[start:end] for start, end in span.ranges), span.label, *span.extent
    )


def documents_in(file: File, columns: Mapping[str, str]) -> Iterator[Document]:
    """A document may come in parts, which share its id."""
    if not (form := format_of(file, TextFormat)):
        for _, row in read_rows(file, DOCUMENT_FIELDS, columns):
            yield Document(row["doc_id"] or "", row["text"] or "")
        return
    for each in form.read(file):
        story = each.id.rpartition("_")[0] if form.by_sentence else ""
        yield Document(story or each.id, each.text)


def inspect_documents(request: InspectRequest, name: str) -> Inspection:
    ids, words = set(), 0
    first: list[ExampleRecord] = []
    for document in documents_in(File.at(request.source, request.options), request.layout.columns):
        ids.add(document.id)
        words += len(document.text.split())
        first += [ExampleRecord(document.id, excerpt(document.text))] if len(first) < SHOWN else []
    advice = "It holds texts and no annotation. Give it as --documents, beside events or spans."
    counts = {"documents": len(ids), "words": words}
    return Inspection(kind="documents", format=name, counts=counts, first=first, advice=advice)


def is_prose(file: File) -> bool:
    """A .txt may be a table too, but then most of its lines are cut alike."""
    if file.ending not in (".txt", ".md", "") or is_json(file):
        return False
    lines = list(islice(filter(str.strip, file.lines()), 200))
    if not lines or 2 * sum("\t" in line for line in lines) > len(lines):
        return False
    widths = Counter((mark, len(row)) for mark in ",;|" for row in _rows(lines, mark) if row[1:])
    return len(lines) < 2 or max(widths.values(), default=0) < 0.7 * len(lines)


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    return (next(csv.reader([line[:100_000]], delimiter=separator)) for line in lines)


def inspect_prose(file: File) -> Inspection:
    return Inspection(
        kind="documents",
        format="plain text",
        counts={"documents": 1, "words": len(file.text.split())},
        first=[ExampleRecord(file.doc_id, excerpt(file.text))],
        advice="Give a folder of such .txt files as --documents, beside events or spans.",
    )


def inspect_parses(files: list[File], form: ParseFormat) -> Inspection:
    sentences = [(file, words) for file in files for words in form.read(file)[0]]
    first = [
        ExampleRecord(file.doc_id, excerpt(" ".join(word.form for word in words)))
        for file, words in sentences[:SHOWN]
    ]
    counts = {"sentences": len(sentences), "words": sum(len(words) for _, words in sentences)}
    advice = "Name such files by their documents, and give their folder to `agree` as --parses."
    return Inspection(kind="parses", format=form.name, counts=counts, first=first, advice=advice)


MOST_RECORDS = 50_000
"""A look into a file should not take minutes."""


def inspect_events(request: InspectRequest, name: str) -> Inspection:
    context = EventContext(layout := request.layout, options=request.options)
    records = read_events(request.source, context)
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
    needs_documents = 2 * counts["without_text"] > types.total() and not request.options.documents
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
        command=findings.new_events(request, options, needs_documents) if types else None,
        diagnostics=[
            *context.diagnostics,
            *_doubts(request, options, without_text, needs_documents),
        ],
    )


def _advice(events: int, lacks_text: str | None) -> str:
    if not events:
        return "It holds no events, so there is nothing to judge."
    if lacks_text is None:
        return "To judge these events blind, with one more --system for each that you compare:"
    return (
        f"These events come without their text, so --documents is needed. For {findings.TEXTS} "
        "put a table of doc_id and text, a folder of .txt files named by id, or PETRARCH's "
        f"input XML. One of the ids is {lacks_text}"
    )


def _doubts(
    request: InspectRequest, options: ProposedOptions, lacking: set[str], is_said: bool
) -> Iterator[Diagnostic]:
    if options.exclude_codes:
        yield Diagnostic(
            "unknown-codes",
            f"Most codes are CAMEO's, and these are not: {listing(options.exclude_codes)}.",
            "--exclude-code",
        )
    if request.options.documents:
        given = documents_in(documents_file(request.options), request.options.document_columns())
        lacking = lacking - {document.id for document in given}
    if lacking and not is_said:
        place = request.options.documents or request.path
        named = listing(sorted(lacking), 3)
        yield Diagnostic(
            "no-text",
            f"{place} has no text for {len(lacking):,} of the documents: {named}.",
            "--documents",
        )


def _strays(types: Mapping[str, int]) -> list[str]:
    """Among CAMEO's codes, any other would stop `new events`."""
    if not any(map(str.isdecimal, types)):
        return []
    cameo = read_ontology()
    strays = [code for code in types if not cameo.restore(code)]
    return strays if fits_ontology(cameo, types, only_dyads=True) else []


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
