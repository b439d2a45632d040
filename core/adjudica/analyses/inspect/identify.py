"""Telling what a file is: a known format first, then a table by its columns, then a guess."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from adjudica.analyses.inspect.contents import (
    MOST_RECORDS,
    inspect_documents,
    inspect_events,
    inspect_parses,
    inspect_prose,
    inspect_spans,
    is_prose,
    offsets_alone,
)
from adjudica.analyses.inspect.findings import Inspection, InspectRequest, faults
from adjudica.analyses.inspect.proposal import outline, proposals
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.io.common.contract import ParseFormat, SpanFormat, TableFormat, TextFormat
from adjudica.io.common.events import UNTYPED, EventContext
from adjudica.io.common.json_records import is_json, sample
from adjudica.io.common.tables import TableRequest, bare, see_inspect
from adjudica.io.events.fields import DOCUMENT_FIELDS
from adjudica.io.events.reading import event_files, event_format, is_dyad_table
from adjudica.io.events.records import RecordSource, records_of
from adjudica.io.files import File
from adjudica.io.folders import open_source
from adjudica.io.formats import docbin, json_events
from adjudica.io.formats.brat import events as brat_events
from adjudica.io.options import ReadOptions
from adjudica.io.registry import format_of
from adjudica.io.sources import Source
from adjudica.io.spans import offset_table

_FOLDERS = "brat or BioNLP files, an annotation tool's export, tables, JSON, parses or .txt files"


def identify(request: InspectRequest) -> Inspection:
    file, layout = open_source(request.source, request.options), request.layout
    if file.ending in docbin.FORMAT.endings:  # Formats of events would try it as text.
        return inspect_spans(request, docbin.FORMAT.name)
    if form := event_format(file, layout):
        if form is json_events.FORMAT:
            return _own(request, file)
        found = inspect_events(request, form.name)
        return _events_or_spans(request, found) if form is brat_events.FORMAT else found
    if file.members:
        return _folder(request, file)
    if layout.roles:
        return inspect_events(request, _name(file))
    return (None if layout.each else _known(request, file)) or _records(request, file)


def holds_only_events(source: Source, options: ReadOptions, name: str) -> bool:
    """Whether it is sure to be events, and cannot be read as spans."""
    with suppress(InputError):
        file, layout = open_source(source, options, name), options.layout(name)
        if any(map(_span_format, file.members[:200] or [file])):
            return False
        forms = (event_format(each, layout) for each in (file, *event_files(file)[:1]))
        form = next(filter(None, forms), None)
        return form is not brat_events.FORMAT if form else is_dyad_table(file, layout)
    return False


def _own(request: InspectRequest, file: File) -> Inspection:
    """A key named "events" is enough to look like our form, so other options may read it better."""
    try:
        found = inspect_events(request, json_events.FORMAT.name)
    except InputError:
        if guess := _proposed(request, records_of(file, request.layout)):
            return guess
        raise
    is_poor = found.needs_documents or not found.roles or UNTYPED in found.types
    guess = _proposed(request, records_of(file, request.layout)) if is_poor else None
    return _better(found, guess)


def _events_or_spans(request: InspectRequest, events: Inspection) -> Inspection:
    """brat holds both. Several annotators' work is most likely there to be compared."""
    with suppress(InputError):
        spans = inspect_spans(request, "brat")
        if spans.annotators or not events.types:
            return spans
    return events


def _better(found: Inspection, guess: Inspection | None) -> Inspection:
    if not guess:
        return found
    gains_text = found.needs_documents and not guess.needs_documents
    gains_types = list(found.types) == [UNTYPED] and UNTYPED not in guess.types
    gained_roles = len(guess.roles) - len(found.roles)
    return guess if gains_text or gained_roles > 0 or (gains_types and not gained_roles) else found


def _known(request: InspectRequest, file: File) -> Inspection | None:
    if spans := _span_format(file):
        try:
            return inspect_spans(request, spans.name)
        except InputError:
            # A key such as "annotations" is enough to look like an annotation tool's.
            if is_json(file) and (guess := _proposed(request, records_of(file, request.layout))):
                return guess
            raise
    if parses := format_of(file, ParseFormat):
        return inspect_parses([file], parses)
    if texts := format_of(file, TextFormat):
        if (found := inspect_documents(request, texts.name)).first:
            return found
        raise file.error("this XML is in no known format.", "Convert it to JSON or a table.")
    return inspect_prose(file) if is_prose(file) else None


def _span_format(file: File) -> SpanFormat | None:
    """Span formats parse all of a file to tell, so JSON is asked by its first records."""
    if is_json(file):
        first = [(e.line or 0, e.value) for e in sample(file)]
        file = File(file.path, file.name.with_suffix(".json"), file.options, file.data)
        file.parsed = [each for each in first if isinstance(each[1], dict)]
    return format_of(file, SpanFormat)


def _folder(request: InspectRequest, folder: File) -> Inspection:
    some = folder.members[:200]
    if spans := format_of(folder, SpanFormat) or next(filter(None, map(_span_format, some)), None):
        try:
            return inspect_spans(request, spans.name)
        except InputError as error:
            if error.path is None or not (inner := Path(error.path)).is_file():
                raise
            # What `agree` would advise is no option of `inspect`.
            remedy = (
                see_inspect(File.at(inner, request.options))
                if "--annot" in str(error)
                else error.remedy
            )
            raise InputError(error.problem, path=inner, line=error.line, remedy=remedy) from None
    parsed = [(file, form) for file in folder.members if (form := format_of(file, ParseFormat))]
    if parsed:
        form = parsed[0][1]
        return inspect_parses([file for file, its in parsed if its is form], form)
    refusal = folder.error("none of its files is of a known kind.", f"It may hold {_FOLDERS}.")
    if files := event_files(folder):
        known = event_format(files[0], request.layout)
        try:
            found = inspect_events(request, known.name if known else _name(files[0]))
        except InputError as error:
            refusal = error
        else:
            message = f"Its {len(files):,} files are read as the output of one system."
            pooled = [Diagnostic("pooled-files", message)] * (len(files) > 1)
            return replace(found, diagnostics=[*found.diagnostics, *pooled])
    if folder.path.is_dir() and sum(file.ending == ".txt" for file in folder.members) > len(files):
        found = inspect_documents(request, "folder of texts")
        others = f"It also holds {listing((file.name for file in files), 3)}. Inspect each alone."
        return replace(found, diagnostics=[Diagnostic("other-files", others)] if files else [])
    raise refusal


def _records(request: InspectRequest, file: File) -> Inspection:
    records, name = records_of(file, request.layout), _name(file)
    keys = list({key: None for e in records.first if isinstance(e.value, dict) for key in e.value})
    if not request.layout.each and (spans := _offsets(request, records, keys)):
        return spans
    try:
        found = inspect_events(request, name)
    except InputError:
        is_told = request.layout.each or request.layout.columns
        if guess := _proposed(request, records):
            return guess
        if not is_told and _are_documents(file, keys):
            return inspect_documents(request, name)
        if is_told or not records.first:
            raise
        return _unknown(records)
    return found if found.roles else _better(found, _proposed(request, records))


def _offsets(request: InspectRequest, records: RecordSource, keys: list[str]) -> Inspection | None:
    fields = {field.name: field for field in offset_table.FIELDS}
    if not request.layout.columns.keys() <= fields.keys() or "trigger" in map(bare, keys):
        return None
    wanted = TableRequest(records.file, offset_table.FIELDS, request.layout.columns)
    name = _name(records.file)
    if not wanted.fit(keys)[0]:
        return None
    places = wanted.places(keys, None)
    if request.options.documents:
        return inspect_spans(request, name)
    with suppress(InputError):
        return inspect_spans(request, name)
    rows = sum(1 for _ in records.all(EventContext()))
    return replace(
        offsets_alone(request, name, rows, "annotator" in places), paths=outline(records)
    )


def _are_documents(file: File, keys: list[str]) -> bool:
    """With many more columns than an id and a text, it is likelier to be some other table."""
    fits, known = TableRequest(file, DOCUMENT_FIELDS, {}).fit(keys)
    return fits and sum(not key.isdecimal() for key in keys) <= known + 3


def _proposed(request: InspectRequest, records: RecordSource) -> Inspection | None:
    """The first guess with which the file really reads."""
    with suppress(InputError):
        for layout in proposals(records, request.layout):
            with suppress(InputError):
                found = inspect_events(request._replace(layout=layout), _name(records.file))
                if found.types:
                    return replace(found, proposed=True, paths=outline(records))
    return None


def _unknown(records: RecordSource) -> Inspection:
    entries = records.all(context := EventContext())
    count, is_table = sum(1 for _ in islice(entries, MOST_RECORDS)), records.headers is not None
    options = (
        "--column text=N --column code=N --role ROLE=N, where each N is a column's number"
        if is_table
        else "--each PATH --column text=PATH --column code=PATH --role ROLE=PATH"
    )
    return Inspection(
        kind="table" if is_table else "unknown",
        format=_name(records.file),
        counts={"rows" if is_table else "records": count, "set_aside": len(context.rejected)},
        complete=next(entries, None) is None,
        set_aside=faults(context.rejected),
        paths=outline(records),
        advice=f"No events or spans were found. If it has events, inspect it again with {options}.",
    )


def _name(file: File) -> str:
    if is_json(file):
        return "JSON Lines" if file.is_json_lines else "JSON"
    return form.name if (form := format_of(file, TableFormat)) else "table"
