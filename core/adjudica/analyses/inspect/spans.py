"""The counts and first spans of a file, read as `agree` would read it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace as replace_fields
from itertools import islice

from msgspec.structs import replace

from adjudica.analyses.inspect import commands
from adjudica.analyses.inspect.findings import (
    SHOWN,
    ExampleRecord,
    Inspection,
    InspectRequest,
    QuotedWords,
    excerpt,
    faults,
)
from adjudica.base.errors import InputError, listing
from adjudica.formats.span_formats.tags.tagged import TAG, WhichTagsError
from adjudica.formats.spans.annotations import Annotations, SpanOptions
from adjudica.formats.spans.reading import read_annotations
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
            spans=[_words(found.texts[doc], span) for span in own[:_SPANS_SHOWN]],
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
            "set_aside": len(found.set_aside),
        },
        types={label: count for label, count in labels.most_common() if label},
        annotators=annotators if has_several else {},
        first=list(islice(first, SHOWN)),
        set_aside=faults(found.set_aside),
        advice="This measures how well the annotators agree. To settle their differences into "
        "gold, put `new curation gold --judge me` in the place of `agree`."
        if has_several
        else "Agreement takes two annotators of one document. For OTHER put a second one's file:",
        command=commands.agree(
            request, has_several, has_tokens=len(found.tokenised) == len(found.texts)
        ),
        warnings=found.notices,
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
        warning += f" If each is an annotator's: {commands.agree_on_columns(request, choices)}"
    return replace(found, warnings=[warning, *found.warnings])


def offsets_alone(request: InspectRequest, name: str, rows: int, has_several: bool) -> Inspection:
    return Inspection(
        kind="spans",
        format=name,
        counts={"rows": rows},
        needs_documents=True,
        advice=f"These offsets come without their texts, so --documents is needed. For "
        f"{commands.TEXTS} put a folder of .txt files, or a table of doc_id and text.",
        command=commands.agree(request, has_several, needs_documents=True),
    )


def _read(request: InspectRequest) -> Annotations:
    """As an export that names its annotators, or else as one person's work."""
    own = {f"documents:{field}": header for field, header in request.document_columns.items()}
    options = SpanOptions(request.documents, {**request.layout.columns, **own})
    try:
        return read_annotations({}, [request.path], options)
    except InputError as of_several:
        try:
            return read_annotations({commands.name_of(request.path): [request.path]}, [], options)
        except InputError as of_one:
            # `inspect` has no --annotations to follow such advice with.
            raise (of_several if "--annotations" in str(of_one) else of_one) from None


def _words(text: str, span: Span) -> QuotedWords:
    return QuotedWords(
        " ".join(text[start:end] for start, end in span.ranges), span.label, *span.extent
    )
