"""Counting a file's contents and quoting its first records, read as the commands would read it."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace as replace_fields
from itertools import islice

from msgspec.structs import replace

from adjudica.analyses.inspect import findings
from adjudica.analyses.inspect.findings import (
    N_EXAMPLES,
    ExampleRecord,
    Inspection,
    InspectRequest,
    ProposedOptions,
    QuotedWords,
    excerpt,
    unread_records,
)
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import silent
from adjudica.io.common.contract import ParseFormat, TextFormat
from adjudica.io.common.events import EventContext
from adjudica.io.common.json_records import is_json
from adjudica.io.common.tables import DOCUMENT_FIELDS
from adjudica.io.documents import documents_file
from adjudica.io.events.reading import read_events
from adjudica.io.files import File
from adjudica.io.folders import open_source
from adjudica.io.formats.tags import columns as tag_columns
from adjudica.io.formats.tags.schemes import TAG, AmbiguousTagsError
from adjudica.io.loading import load
from adjudica.io.ontology import fits_ontology, read_ontology
from adjudica.io.options import DOCUMENTS
from adjudica.io.registry import detect_format
from adjudica.io.sources import EVERYONE, NamedSources
from adjudica.io.spans.reading import load_spans
from adjudica.io.tables.rows import read_rows
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span

_SPANS_SHOWN = 4
_TEAM_ADVICE = (
    "This measures how well the annotators agree. To settle their differences into gold, put "
    "`new curation gold --judge me` in the place of `agree`."
)


MAX_RECORDS = 50_000
"""A look into a file should not take minutes."""


def inspect_spans(request: InspectRequest, format_name: str) -> Inspection:
    """Describe a file of spans, and suggest the command that measures their agreement."""
    try:
        corpus = _load_spans(request)
    except AmbiguousTagsError as error:
        return _inspect_one_tag_set(request, format_name, error.choices)
    spans = [
        (annotator, doc, doc_spans)
        for annotator, docs in corpus.spans.items()
        for doc, doc_spans in docs.items()
    ]
    labels = Counter(span.label for _, _, doc_spans in spans for span in doc_spans)
    annotators = {
        annotator: sum(map(len, docs.values())) for annotator, docs in corpus.spans.items()
    }
    shared = Counter(doc for _, doc, _ in spans)
    has_several = max(shared.values(), default=0) > 1
    first = (
        ExampleRecord(
            doc,
            excerpt(corpus.texts[doc], doc_spans[0].extent[0]),
            spans=[_quote_span(corpus.texts[doc], span) for span in doc_spans[:_SPANS_SHOWN]],
        )
        for _, doc, doc_spans in spans
        if doc_spans
    )
    return Inspection(
        kind="spans",
        format=format_name,
        counts={
            "documents": len(corpus.texts),
            "annotators": len(annotators),
            "spans": labels.total(),
            "set_aside": len(corpus.rejected),
        },
        types={label: count for label, count in labels.most_common() if label},
        annotators=annotators if has_several else {},
        first=list(islice(first, N_EXAMPLES)),
        set_aside=unread_records(corpus.rejected),
        advice=_TEAM_ADVICE
        if has_several
        else "Agreement takes two annotators of one document. For OTHER put a second one's file:",
        command=findings.agree_command(
            request, has_several, has_tokens=len(corpus.tokenised) == len(corpus.texts)
        ),
        diagnostics=corpus.diagnostics,
    )


def _inspect_one_tag_set(
    request: InspectRequest, format_name: str, choices: Sequence[str]
) -> Inspection:
    """Show one set of tags and say so, where `agree` would ask."""
    shown = next((choice for choice in choices if choice.startswith("ner")), choices[0])
    columns = {**request.layout.columns, TAG: shown}
    layout = replace_fields(request.layout, columns=columns)
    inspection = inspect_spans(request._replace(layout=layout), format_name)
    warning = (
        f"There are several sets of tags: {listing(choices)}. This shows {shown}, and "
        "--column tag=WHERE chooses another."
    )
    if not inspection.annotators:
        command = findings.agree_on_columns_command(request, _all_tag_sets(request, choices))
        warning += f" If each is an annotator's: {command}"
    return replace(
        inspection,
        diagnostics=[Diagnostic("several-tag-sets", warning, "--column"), *inspection.diagnostics],
    )


def _all_tag_sets(request: InspectRequest, choices: Sequence[str]) -> list[str]:
    """Add the tag columns that only some files of a folder have."""
    files = open_source(request.source, request.options).members
    layouts = (tag_columns.detect_layout(file) for file in files if tag_columns.fits(file))
    return [*dict.fromkeys([*choices, *(own.name(n) for own in layouts for n in own.tags)])]


def inspect_bare_offsets(
    request: InspectRequest, format_name: str, rows: int, has_several: bool
) -> Inspection:
    """Describe a table of span offsets that comes without its texts."""
    return Inspection(
        kind="spans",
        format=format_name,
        counts={"rows": rows},
        needs_documents=True,
        advice=f"These offsets come without their texts, so --documents is needed. For "
        f"{findings.TEXTS_PLACEHOLDER} put a folder of .txt files, or a table of doc_id and text.",
        command=findings.agree_command(request, has_several, needs_documents=True),
    )


def _load_spans(request: InspectRequest) -> Corpus:
    """Read an export that names its annotators, or else one person's work."""
    of_documents = {f"{DOCUMENTS}:{k}": at for k, at in request.options.document_columns().items()}
    options = replace_fields(request.options, columns={**request.layout.columns, **of_documents})
    try:
        return load_spans({EVERYONE: [request.source]}, options, silent, asks=False)
    except InputError as of_several:
        try:
            name = findings.suggest_name(request.path)
            return load_spans({name: [request.source]}, options, silent, asks=False)
        except InputError as of_one:
            # `inspect` has no --annotations to follow such advice with.
            raise (of_several if "--annotations" in str(of_one) else of_one) from None


def _quote_span(text: str, span: Span) -> QuotedWords:
    return QuotedWords(
        " ".join(text[start:end] for start, end in span.ranges), span.label, *span.extent
    )


def iter_documents(file: File, columns: Mapping[str, str]) -> Iterator[Document]:
    """Yield a file's documents. One may come in parts, which share its id."""
    if not (form := detect_format(file, TextFormat)):
        for _, row in read_rows(file, DOCUMENT_FIELDS, columns):
            yield Document(row["doc_id"] or "", row["text"] or "")
        return
    for document in form.read(file):
        story = document.id.rpartition("_")[0] if form.by_sentence else ""
        yield Document(story or document.id, document.text)


def inspect_documents(request: InspectRequest, format_name: str) -> Inspection:
    """Describe a file or folder of texts with no annotation."""
    ids, words = set(), 0
    first: list[ExampleRecord] = []
    for document in iter_documents(
        File.at(request.source, request.options), request.layout.columns
    ):
        ids.add(document.id)
        words += len(document.text.split())
        first += (
            [ExampleRecord(document.id, excerpt(document.text))] if len(first) < N_EXAMPLES else []
        )
    advice = "It holds texts and no annotation. Give it as --documents, beside events or spans."
    counts = {"documents": len(ids), "words": words}
    return Inspection(
        kind="documents", format=format_name, counts=counts, first=first, advice=advice
    )


def is_prose(file: File) -> bool:
    """Return whether a file is running text. In a table, most lines split into as many cells."""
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
        for file, words in sentences[:N_EXAMPLES]
    ]
    counts = {"sentences": len(sentences), "words": sum(len(words) for _, words in sentences)}
    advice = "Name such files by their documents, and give their folder to `agree` as --parses."
    return Inspection(kind="parses", format=form.name, counts=counts, first=first, advice=advice)


def inspect_events(request: InspectRequest, format_name: str) -> Inspection:
    """Describe a file of events, and suggest the command that makes a session of them."""
    context = EventContext(layout := request.layout, options=request.options)
    records = read_events(request.source, context)
    types, roles, counts = Counter[str](), Counter[str](), Counter[str]()
    ids, without_text = set(), set()
    with_arguments: list[ExampleRecord] = []
    without_arguments: list[ExampleRecord] = []
    for record in islice(records, MAX_RECORDS):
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
            if (
                len(examples := with_arguments if event.arguments else without_arguments)
                < N_EXAMPLES
            ):
                examples.append(_example(document, event))
    needs_documents = 2 * counts["without_text"] > types.total() and not request.options.documents
    options = ProposedOptions(
        layout.each, layout.columns, layout.roles, tuple(_non_cameo_codes(types))
    )
    answers = context.answers
    advice, command = _next_step(request, options, types, without_text if needs_documents else ())
    return Inspection(
        kind="events",
        format=format_name,
        complete=next(records, None) is None,
        counts={
            "records": counts["records"],
            "documents": len(ids),
            "events": types.total(),
            "arguments": roles.total(),
            **({"answers": answers.total} if answers.total else {}),
            **({"unreadable_answers": len(answers.unreadable)} if answers.total else {}),
            "set_aside": len(context.rejected),
        },
        types=dict(types.most_common()),
        roles=dict(roles.most_common()),
        first=[*with_arguments, *without_arguments][:N_EXAMPLES],
        set_aside=unread_records([*context.rejected, *answers.unreadable]),
        options=options,
        needs_documents=needs_documents,
        advice=advice,
        command=command,
        diagnostics=[
            *answers.diagnostics(request.path.name),
            *context.diagnostics,
            *_diagnose_events(request, options, without_text, needs_documents),
        ],
    )


def inspect_event_team(
    request: InspectRequest, team: NamedSources, format_name: str
) -> Inspection | None:
    """Describe several annotators' events, unless no two of them share a document."""
    corpus = load(team, request.options, "events", gold=team)
    annotators = corpus.annotators.values()
    shared = Counter(doc_id for annotations in annotators for doc_id in annotations.documents)
    documents = (record.document for annotations in annotators for record in annotations.records())
    events = [(document, event) for document in documents for event in document.events]
    if not events or max(shared.values()) < 2:
        return None
    roles = Counter(argument.role for _, event in events for argument in event.arguments)
    counts = {"documents": len(shared), "annotators": len(annotators), "events": len(events)}
    return Inspection(
        kind="events",
        format=format_name,
        counts=counts | {"arguments": roles.total(), "set_aside": len(corpus.rejected)},
        types=dict(Counter(event.type for _, event in events).most_common()),
        roles=dict(roles.most_common()),
        annotators={own.name: sum(1 for _ in own.events()) for own in annotators},
        first=[_example(*pair) for pair in events[:N_EXAMPLES]],
        set_aside=unread_records(corpus.rejected),
        advice=_TEAM_ADVICE,
        command=findings.agree_on_events_command(request),
        diagnostics=corpus.diagnostics,
    )


def _next_step(
    request: InspectRequest,
    options: ProposedOptions,
    types: Collection[str],
    lacking_text: Collection[str],
) -> tuple[str, str | None]:
    """Return the advice on a file of events, and the command that goes with it."""
    if not types:
        return "It holds no events, so there is nothing to judge.", None
    if request.layout.side == "gold":
        advice = "It holds gold and no predictions. To score a system, put its file for OTHER:"
        return advice, findings.score_command(request)
    advice = "To judge these events blind, with one more --system for each that you compare:"
    if lacking_text:
        advice = (
            "These events come without their text, so --documents is needed. For "
            f"{findings.TEXTS_PLACEHOLDER} put a table of doc_id and text, a folder of .txt files "
            f"named by id, or PETRARCH's input XML. One of the ids is {min(lacking_text)}"
        )
    return advice, findings.new_events_command(request, options, bool(lacking_text))


def _diagnose_events(
    request: InspectRequest, options: ProposedOptions, lacking: set[str], already_advised: bool
) -> Iterator[Diagnostic]:
    if options.exclude_codes:
        yield Diagnostic(
            "unknown-codes",
            f"Most codes are CAMEO's, and these are not: {listing(options.exclude_codes)}.",
            "--exclude-code",
        )
    if request.options.documents:
        documents = iter_documents(
            documents_file(request.options), request.options.document_columns()
        )
        lacking = lacking - {document.id for document in documents}
    if lacking and not already_advised:
        place = request.options.documents or request.path
        named = listing(sorted(lacking), 3)
        yield Diagnostic(
            "no-text",
            f"{place} has no text for {len(lacking):,} of the documents: {named}.",
            "--documents",
        )


def _non_cameo_codes(types: Mapping[str, int]) -> list[str]:
    """Return the few codes of a CAMEO file that are not CAMEO's, which would stop `new events`."""
    if not any(map(str.isdecimal, types)):
        return []
    cameo = read_ontology()
    unknown = [code for code in types if not cameo.restore(code)]
    return unknown if fits_ontology(cameo, types, only_dyads=True) else []


def _example(document: Document, event: Event) -> ExampleRecord:
    parts: list[Trigger | Argument] = [*filter(None, [event.trigger]), *event.arguments]
    places = (p.span.extent[0] if p.span else document.text.find(p.text) for p in parts)
    return ExampleRecord(
        document.id,
        excerpt(document.text, next((place for place in places if place >= 0), 0)),
        event.type,
        _quote_part(event.trigger) if event.trigger else None,
        [*map(_quote_part, event.arguments)],
        event.modifiers,
    )


def _quote_part(part: Trigger | Argument) -> QuotedWords:
    start, end = part.span.extent if part.span else (None, None)
    if isinstance(part, Trigger):
        return QuotedWords(part.text, None, start, end)
    return QuotedWords(part.text, part.role, start, end, part.nested.type if part.nested else None)
