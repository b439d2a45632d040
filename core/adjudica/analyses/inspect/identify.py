"""Telling what a file is: a known format first, then a table by its columns, then a guess."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace as replace_fields
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from adjudica.analyses.inspect.contents import (
    MAX_RECORDS,
    inspect_bare_offsets,
    inspect_documents,
    inspect_event_team,
    inspect_events,
    inspect_parses,
    inspect_prose,
    inspect_spans,
    is_prose,
)
from adjudica.analyses.inspect.findings import Inspection, InspectRequest, unread_records
from adjudica.analyses.inspect.proposal import outline, propose_layouts
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AmbiguousInputError, InputError, listing
from adjudica.io.common.contract import ParseFormat, SpanFormat, TableFormat, TextFormat
from adjudica.io.common.envelopes import batch_service, is_batch_request
from adjudica.io.common.events import UNTYPED, EventContext
from adjudica.io.common.json_records import is_json, sample_records
from adjudica.io.common.tables import DOCUMENT_FIELDS, TableRequest, header_key, inspect_hint
from adjudica.io.common.triples import RELATIONS, find_triple_list
from adjudica.io.events.reading import (
    check_files_of,
    detect_event_format,
    event_files,
    is_dyad_table,
    read_events,
)
from adjudica.io.events.records import RecordSource, find_events_path, open_records, resolve_paths
from adjudica.io.events.team import divide_events
from adjudica.io.files import File
from adjudica.io.folders import holds_nothing, open_source
from adjudica.io.formats import docbin, json_events
from adjudica.io.formats.brat import events as brat_events
from adjudica.io.options import Layout, ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.sources import Source
from adjudica.io.spans import offset_table
from adjudica.model.event import TRIPLE_ROLES

_FOLDERS = "brat or BioNLP files, an annotation tool's export, tables, JSON, parses or .txt files"


def identify(request: InspectRequest) -> Inspection:
    """Work out what a file or folder is, and describe it."""
    try:
        inspection = _identify(request)
    except InputError:
        # Several annotators' events are rivals if they are read as one system's.
        if team := _inspect_event_team(request):
            return team
        raise
    return (inspection.kind == "events" and _inspect_event_team(request)) or inspection


def _inspect_event_team(request: InspectRequest) -> Inspection | None:
    with suppress(InputError):
        team = divide_events(request.source, request.options)
        team = {
            n: [s for s in own if not holds_nothing(s, request.options)] for n, own in team.items()
        }
        if len(working := {name: own for name, own in team.items() if own}) > 1:
            first = open_source(next(iter(working.values()))[0], request.options)
            file = (event_files(first) or [first])[0]
            form = detect_event_format(first, request.layout) or detect_event_format(
                file, request.layout
            )
            return inspect_event_team(request, working, form.name if form else _format_name(file))
    return None


def _identify(request: InspectRequest) -> Inspection:
    file, layout = open_source(request.source, request.options), request.layout
    if file.ending in docbin.FORMAT.endings:  # Formats of events would try it as text.
        return inspect_spans(request, docbin.FORMAT.name)
    if form := detect_event_format(file, layout):
        if form is json_events.FORMAT:
            return _inspect_native_json(request, file)
        inspection = inspect_events(request, form.name)
        return _events_or_spans(request, inspection) if form is brat_events.FORMAT else inspection
    if file.members:
        return _inspect_folder(request, file)
    if layout.roles:
        return inspect_events(request, _format_name(file))
    return (None if layout.each else _inspect_known_format(request, file)) or _inspect_records(
        request, file
    )


def holds_only_events(source: Source, options: ReadOptions, name: str) -> bool:
    """Return whether a source is sure to be events, and cannot be read as spans."""
    with suppress(InputError):
        file, layout = open_source(source, options, name), options.layout(name)
        if any(map(_span_format, file.members[:200] or [file])):
            return False
        candidates = [file, *event_files(file)[:1]]
        form = next(filter(None, (detect_event_format(f, layout) for f in candidates)), None)
        if form:
            return form is not brat_events.FORMAT
        return is_dyad_table(candidates[-1], layout) or _holds_triples(source, layout, options)
    return False


def _holds_triples(source: Source, layout: Layout, options: ReadOptions) -> bool:
    records = islice(read_events(source, EventContext(layout, options=options)), MAX_RECORDS)
    first = next((event for record in records for event in record.document.events), None)
    return bool(first and first.is_triple)


def _inspect_native_json(request: InspectRequest, file: File) -> Inspection:
    """Read our JSON format, or a better guess: any file with an "events" key looks like it."""
    try:
        inspection = inspect_events(request, json_events.FORMAT.name)
    except AmbiguousInputError:
        raise
    except InputError:
        if guess := _try_proposals(request, open_records(file, request.layout)):
            return guess
        raise
    is_poor = inspection.needs_documents or not inspection.roles or UNTYPED in inspection.types
    guess = _try_proposals(request, open_records(file, request.layout)) if is_poor else None
    return _prefer_better(inspection, guess)


def _events_or_spans(request: InspectRequest, events: Inspection) -> Inspection:
    """Choose a view of brat files, which hold both. Several annotators suggest comparing spans."""
    with suppress(InputError):
        spans = inspect_spans(request, "brat")
        if spans.annotators or not events.types:
            return spans
        if tuple(events.roles) == TRIPLE_ROLES and not request.layout.each:
            return _with_triples_noted(spans, RELATIONS)
    return events


def _with_triples_noted(spans: Inspection, key: str) -> Inspection:
    return replace(spans, advice=f"It also has triples, which --each {key} shows. {spans.advice}")


def _prefer_better(inspection: Inspection, guess: Inspection | None) -> Inspection:
    if not guess:
        return inspection
    gains_text = inspection.needs_documents and not guess.needs_documents
    gains_types = list(inspection.types) == [UNTYPED] and UNTYPED not in guess.types
    gained_roles = len(guess.roles) - len(inspection.roles)
    return (
        guess
        if gains_text or gained_roles > 0 or (gains_types and not gained_roles)
        else inspection
    )


def _inspect_known_format(request: InspectRequest, file: File) -> Inspection | None:
    if spans := _span_format(file):
        try:
            inspection = inspect_spans(request, spans.name)
        except InputError:
            # A key such as "annotations" is enough to look like an annotation tool's.
            if is_json(file) and (
                guess := _try_proposals(request, open_records(file, request.layout))
            ):
                return guess
            raise
        rows = [record.value for record in sample_records(file) if isinstance(record.value, dict)]
        key = find_triple_list(rows)
        return _with_triples_noted(inspection, key) if key else inspection
    if parses := detect_format(file, ParseFormat):
        return inspect_parses([file], parses)
    if texts := detect_format(file, TextFormat):
        if (inspection := inspect_documents(request, texts.name)).first:
            return inspection
        raise file.error("this XML is in no known format.", "Convert it to JSON or a table.")
    return inspect_prose(file) if is_prose(file) else None


def _span_format(file: File) -> SpanFormat | None:
    """Detect a span format. JSON is told by its first records, to avoid parsing all of it."""
    if file.ending not in docbin.FORMAT.endings and is_json(file):
        first = [(e.line or 0, e.value) for e in sample_records(file)]
        file = File(file.path, file.name.with_suffix(".json"), file.options, file.data)
        file.parsed = [record for record in first if isinstance(record[1], dict)]
    return detect_format(file, SpanFormat)


def _inspect_folder(request: InspectRequest, folder: File) -> Inspection:
    sampled = folder.members[:200]
    if spans := detect_format(folder, SpanFormat) or next(
        filter(None, map(_span_format, sampled)), None
    ):
        try:
            return inspect_spans(request, spans.name)
        except InputError as error:
            if error.path is None or not (inner := Path(error.path)).is_file():
                raise
            # What `agree` would advise is no option of `inspect`.
            remedy = (
                inspect_hint(File.at(inner, request.options))
                if "--annot" in str(error)
                else error.remedy
            )
            raise InputError(error.problem, path=inner, line=error.line, remedy=remedy) from None
    parsed = [(file, form) for file in folder.members if (form := detect_format(file, ParseFormat))]
    if parsed:
        form = parsed[0][1]
        return inspect_parses([file for file, file_format in parsed if file_format is form], form)
    refusal = folder.error("none of its files is of a known kind.", f"It may hold {_FOLDERS}.")
    if files := event_files(folder):
        if spans_in_tables := _inspect_offset_tables(request, files[0]):
            return spans_in_tables
        file_format = detect_event_format(files[0], request.layout)
        try:
            inspection = inspect_events(
                request, file_format.name if file_format else _format_name(files[0])
            )
        except InputError as error:
            refusal = error
        else:
            return _as_one_output(request, inspection, files)
    if folder.path.is_dir() and sum(file.ending == ".txt" for file in folder.members) > len(files):
        inspection = inspect_documents(request, "folder of texts")
        other_files = (
            f"It also holds {listing((file.name for file in files), 3)}. Inspect each alone."
        )
        return replace(
            inspection, diagnostics=[Diagnostic("other-files", other_files)] if files else []
        )
    raise refusal


def _as_one_output(
    request: InspectRequest, inspection: Inspection, files: Sequence[File]
) -> Inspection:
    """Say that a folder's files are pooled, or that `new events` would refuse to pool them."""
    if len(files) < 2:
        return inspection
    notice = Diagnostic(
        "pooled-files", f"Its {len(files):,} files are read as the output of one system."
    )
    try:
        if not inspection.annotators:
            check_files_of("one system", [request.source], request.options)
    except AmbiguousInputError as error:
        notice = Diagnostic("rival-files", error.problem)
        advice = "Its files are not one system's output, so each needs a --system of its own:"
        command = shlex.join(["adjudica", "inspect", str(files[0].path)])
        inspection = replace(inspection, advice=advice, command=command)
    except InputError:  # They need the options that were proposed, and are not compared here.
        pass
    return replace(inspection, diagnostics=[*inspection.diagnostics, notice])


def _inspect_offset_tables(request: InspectRequest, first: File) -> Inspection | None:
    """Describe a folder as spans, if its first file is a table of their offsets."""
    with suppress(InputError):
        records = open_records(first, request.layout)
        return _inspect_offset_table(request, records, _keys(records))
    return None


def _keys(records: RecordSource) -> list[str]:
    return list({key: None for e in records.first if isinstance(e.value, dict) for key in e.value})


def _inspect_records(request: InspectRequest, file: File) -> Inspection:
    records = open_records(file, request.layout)
    keys = _keys(records)
    if not request.layout.each and (spans := _inspect_offset_table(request, records, keys)):
        return spans
    if _has_only_gold(records, request.layout):
        request = request._replace(layout=replace_fields(request.layout, side="gold"))
        records = open_records(file, request.layout)
    name = _records_name(records, request.layout)
    try:
        inspection = inspect_events(request, name)
    except AmbiguousInputError:
        raise
    except InputError as error:
        if any(is_batch_request(record.value) for record in records.first[:1]):
            raise
        has_layout = request.layout.each or request.layout.columns
        if guess := _try_proposals(request, records):
            return guess
        if not has_layout and _are_documents(file, keys):
            return inspect_documents(request, name)
        if has_layout or not records.first or "--ignore-unread" in str(error):
            raise
        return _inspect_unknown(records)
    return (
        inspection
        if inspection.roles or not inspection.types
        else _prefer_better(inspection, _try_proposals(request, records))
    )


def _has_only_gold(records: RecordSource, layout: Layout) -> bool:
    if not records.has_side("gold") or records.has_side("system") or layout.each:
        return False
    paths = resolve_paths(records, layout)
    return not (paths.events or paths.are_triples or paths.fields.keys() & {"code", "trigger"})


def _records_name(records: RecordSource, layout: Layout) -> str:
    """Name the format of a table or JSON, and say what in it is read without an option."""
    name, path = _format_name(records.file), find_events_path(records, layout)
    if service := next(filter(None, (batch_service(r.value) for r in records.first)), None):
        return f"{service} batch results"
    if path and path.must_answer:
        return f"{name}, with a model's answers in {path.where.stated}"
    if records.has_side("gold") and records.has_side("system") and not layout.each:
        return f"{name}, with predictions beside gold. These are the predictions"
    return name


def _inspect_offset_table(
    request: InspectRequest, records: RecordSource, keys: list[str]
) -> Inspection | None:
    fields = {field.name: field for field in offset_table.FIELDS}
    if not request.layout.columns.keys() <= fields.keys() or "trigger" in map(header_key, keys):
        return None
    table = TableRequest(records.file, offset_table.FIELDS, request.layout.columns)
    name = _format_name(records.file)
    if not table.fit(keys)[0]:
        return None
    places = table.places(keys, None)
    if request.options.documents:
        return inspect_spans(request, name)
    with suppress(InputError):
        return inspect_spans(request, name)
    if request.path.is_dir():
        # The texts may lie beside the tables.
        options = replace_fields(request.options, documents=request.path)
        with suppress(InputError):
            return inspect_spans(request._replace(options=options), name)
        files = event_files(open_source(request.source, request.options))
        rows = sum(1 for f in files for _ in open_records(f, request.layout).all(EventContext()))
        return inspect_bare_offsets(request, name, rows, len(files) > 1 or "annotator" in places)
    rows = sum(1 for _ in records.all(EventContext()))
    return replace(
        inspect_bare_offsets(request, name, rows, "annotator" in places), paths=outline(records)
    )


def _are_documents(file: File, keys: list[str]) -> bool:
    """Return whether a table has an id, a text, and few enough other columns to be documents."""
    fits, n_recognised = TableRequest(file, DOCUMENT_FIELDS, {}).fit(keys)
    return fits and sum(not key.isdecimal() for key in keys) <= n_recognised + 3


def _try_proposals(request: InspectRequest, records: RecordSource) -> Inspection | None:
    """Inspect the file with the first guessed layout that yields events."""
    with suppress(InputError):
        for layout in propose_layouts(records, request.layout):
            with suppress(InputError):
                inspection = inspect_events(
                    request._replace(layout=layout), _format_name(records.file)
                )
                if inspection.types:
                    return replace(inspection, proposed=True, paths=outline(records))
    return None


def _inspect_unknown(records: RecordSource) -> Inspection:
    entries = records.all(context := EventContext())
    count, is_table = sum(1 for _ in islice(entries, MAX_RECORDS)), records.headers is not None
    options = (
        "--column text=N --column code=N --role ROLE=N, where each N is a column's number"
        if is_table
        else "--each PATH --column text=PATH --column code=PATH --role ROLE=PATH"
    )
    return Inspection(
        kind="table" if is_table else "unknown",
        format=_format_name(records.file),
        counts={"rows" if is_table else "records": count, "set_aside": len(context.rejected)},
        complete=next(entries, None) is None,
        set_aside=unread_records(context.rejected),
        paths=outline(records),
        advice="Nothing shows how to read events or spans here. If it has events, inspect it "
        f"again with {options}.",
    )


def _format_name(file: File) -> str:
    if is_json(file):
        return "JSON Lines" if file.is_json_lines else "JSON"
    return form.name if (form := detect_format(file, TableFormat)) else "table"
