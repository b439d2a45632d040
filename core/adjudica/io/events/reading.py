"""Reading events from any input: choosing its reader, and refusing it if most of it is bad."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import structs

from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.base.text import plural
from adjudica.io.cells import NAMIBIA, TWO_LETTER_CODE, CellCleaner
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.event_lists import is_answer_key
from adjudica.io.common.events import NO_DOCUMENT, EventContext
from adjudica.io.common.json_records import is_json, parse_cell, sample_records
from adjudica.io.common.objects import JSON
from adjudica.io.common.tables import inspect_hint
from adjudica.io.common.triples import chooses_relations
from adjudica.io.events.fields import EVENT_FIELDS, SCORE, TRIGGER
from adjudica.io.events.mapped import gold_verdicts, read_mapped
from adjudica.io.events.records import RecordSource, finds_any, open_records, resolve_paths
from adjudica.io.events.sides import marked_keys
from adjudica.io.events.zeros import zeros_to_restore
from adjudica.io.files import FOLDER, File
from adjudica.io.folders import open_source
from adjudica.io.formats import gdelt, json_events, workbook
from adjudica.io.options import Layout, ReadLog, ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.rivals import check_one_output
from adjudica.io.sources import NamedSources, Source
from adjudica.io.tables.rows import open_raw_table
from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import DYAD, actor_parts

_DISK_ONLY_ENDINGS = (".parquet", *workbook.ENDINGS)
_EVENT_FILE_ENDINGS = (*JSON, ".csv", ".tsv", ".tab", ".out", *_DISK_ONLY_ENDINGS)
_PLACES_IN_FILE = 2**32
_SAMPLED_RECORDS = 2_000
_NATIVE_FIELDS = ("text", "sentence_number", "code", "trigger", "score")


@dataclass(frozen=True)
class _ShiftedPlaces:
    """The wanted places of a folder, as one of its files counts them."""

    places: Container[int]
    base: int

    def __contains__(self, place: object) -> bool:
        return isinstance(place, int) and self.base + place in self.places


@dataclass
class _Evidence:
    """What the rest of an input, and the documents, can tell of a word such as NA."""

    source: Source
    layout: Layout
    options: ReadOptions

    @cached_property
    def coded_roles(self) -> set[str]:
        """The roles whose other values are all two-letter codes, in the first records."""
        options = replace(self.options, log=ReadLog())
        file = open_source(self.source, options, self.layout.owner)
        records = _read_records(file, EventContext(self.layout, options=options))
        is_code: defaultdict[str, set[bool]] = defaultdict(set)
        for record in islice(records, _SAMPLED_RECORDS):
            arguments = (a for event in record.document.events for a in event.arguments)
            for argument in (a for a in arguments if a.text != NAMIBIA):
                for role in DYAD if argument.role in DYAD else [argument.role]:
                    is_code[role].add(
                        bool(re.fullmatch(TWO_LETTER_CODE, actor_parts(argument.text)[-1]))
                    )
        return {role for role, answers in is_code.items() if all(answers)}

    def text_of(self, doc_id: str) -> str:
        from adjudica.io.documents import read_option_documents  # DuckDB is slow to import.

        if (log := self.options.log).documents is None:
            log.documents = read_option_documents(self.options, silent)
        return log.documents[doc_id].text if doc_id in log.documents else ""


def read_events(source: Source, context: EventContext) -> Iterator[DocumentRecord]:
    """Yield every record, with or without events.

    What cannot be read goes to `context.rejected`.
    """
    file, rejected = open_source(source, context.options, context.layout.owner), context.rejected
    before = seen = len(rejected)
    good = 0
    if context.only is None:
        context.cells = file.new_cleaner()
    cells = context.cells
    cells.evidence = (
        None if cells.legacy_rules else _Evidence(source, context.layout, context.options)
    )
    zeros = zeros_to_restore(context.layout.owner, context.options)
    for record in _read_records(file, context):
        cells.record_id(record.document.id)
        # A record that lost all of its events is no good one.
        good += len(record.document.events) or len(rejected) == seen
        seen = len(rejected)
        yield _with_real_events(record, cells, zeros)
    bad = len(rejected) - before
    if context.only is not None:
        context.in_doubt |= bad > good
    elif bad > good:
        first = rejected[before]
        problem = (
            f"{first.reason}. In all, {bad:,} of {plural(bad + good, 'record')} cannot be read."
        )
        remedy = "Correct that, and check that it is the right file."
        if first.reason.startswith(NO_DOCUMENT):
            remedy = "Say where they are with --column doc_id=WHERE or --column text=WHERE."
        raise InputError(problem, path=first.path, line=first.line, remedy=remedy)
    else:
        file.check_ids(cells)


def check_files_of(name: str, sources: Iterable[Source], options: ReadOptions) -> None:
    """Read a system's files once more, to refuse any two that hold rival output."""
    unlogged = replace(options, log=ReadLog(documents=options.log.documents))
    records = (
        record
        for source in sources
        for record in read_events(source, EventContext(options.layout(name), options=unlogged))
    )
    check_one_output(name, records, options)


def is_dyad_table(file: File, layout: Layout) -> bool:
    """Say whether a file is a plain table with a document, code, source and target."""
    if layout.each or layout.roles or file.ending in (FOLDER, ".zip"):
        return False
    try:
        if detect_format(file, EventFormat):
            return False
        table = open_raw_table(file, (*EVENT_FIELDS, TRIGGER, SCORE), layout.columns)
        is_sampled = table.late_headers or not file.options.legacy_rules
        rows = list(islice(table.records(), 1000 * is_sampled))
        actors = [table.places["source"], table.places["target"]]
    except InputError:
        return False
    if _has_sides(file, [dict.fromkeys(table.headers)]):
        return False
    cells = (cell for _, row in rows for place in actors for cell in row[place : place + 1])
    if file.options.legacy_rules:
        return not any(cell.startswith(('{"', "[{", '["')) for cell in cells)
    return all(isinstance(parse_cell(cell), str) for cell in cells)


def has_verdicts(file: File, layout: Layout) -> bool:
    """Say whether a file's rows are judged events, of which only some are gold."""
    if file_format := detect_event_format(file, layout):
        return file_format is json_events.FORMAT and json_events.gold_verdicts(file) is not None
    if file.members:
        return any(has_verdicts(member, layout) for member in event_files(file)[:1])
    records = open_records(file, layout)
    return gold_verdicts(records, resolve_paths(records, layout)) is not None


def detect_event_format(file: File, layout: Layout) -> EventFormat | None:
    """Return the format that reads a file, unless the user's own paths lead somewhere in it."""
    file_format = detect_format(file, EventFormat)
    if file_format and file_format.has_relations and chooses_relations(file, layout):
        return file_format
    stated = [layout.each] if layout.each else list(layout.roles.values())
    if file_format is json_events.FORMAT:
        if _has_sides(file, (record.value for record in sample_records(file))):
            return None
        stated += [where for name, where in layout.columns.items() if name in _NATIVE_FIELDS]
    if file_format and stated and (file_format is gdelt.FORMAT or is_json(file)):
        return None if finds_any(open_records(file, layout), layout, stated) else file_format
    return file_format or (json_events.FORMAT if not stated and _has_late_events(file) else None)


def event_files(folder: File) -> list[File]:
    """Return the files of a folder or zip that may hold events."""
    return [file for file in folder.members if file.ending in _EVENT_FILE_ENDINGS]


def list_sources(systems: NamedSources) -> list[tuple[str, Source]]:
    """Return each source with its system's name, and refuse a system that has none."""
    if not systems or not all(systems.values()):
        raise InputError("There are no events to read.", remedy="Give --system NAME=FILE.")
    return [(name, source) for name, sources in systems.items() for source in sources]


def missing_text_error(path: Path) -> InputError:
    """Return the error for events that come without their text."""
    return InputError(
        "these events come without their text, which judges need to see.",
        path=path,
        remedy="Give it with --documents: a folder of .txt files, or a table of doc_id and text.\n"
        "If this file has it under another name, give --column text=WHERE.",
    )


def _with_real_events(
    record: DocumentRecord, cells: CellCleaner, zeros: Mapping[str, str]
) -> DocumentRecord:
    """Leave out the events and arguments of a negative class, such as None, and restore `zeros`."""
    names = {argument.role for event in record.document.events for argument in event.arguments}
    names.update([event.type for event in record.document.events])
    if not zeros and cells.no_event.isdisjoint(map(str.lower, names)):  # It holds `no_role` too.
        return record
    events = []
    for event in record.document.events:
        if event.type.lower() in cells.no_event:
            cells.count("negative-class", event.type)
            continue
        if roles := [a.role for a in event.arguments if a.role.lower() in cells.no_role]:
            cells.counts["negative-class"].update(roles)
            arguments = tuple(a for a in event.arguments if a.role not in roles)
            event = structs.replace(event, arguments=arguments)
        events.append(
            structs.replace(event, type=zeros[event.type]) if event.type in zeros else event
        )
    if tuple(events) == record.document.events:
        return record
    return structs.replace(record, document=structs.replace(record.document, events=tuple(events)))


def _has_sides(file: File, rows: Iterable[object]) -> bool:
    """Say whether rows have predictions beside gold, other than as our own format has them."""
    return not file.is_legacy and not marked_keys(rows).keys() <= {"predicted_events"}


def _has_late_events(file: File) -> bool:
    """Look past the sample, as Adjudica's lines may leave out "events" while they have none."""
    keys = {"doc_id", "id", "text", "sentence_number"}
    values = [json_record.value for json_record in sample_records(file)]
    if not values or not all(isinstance(v, dict) and v.keys() <= keys for v in values):
        return False
    return any(
        '"events":' in line for line in (file.lines() if file.is_json_lines else [file.text])
    )


def _read_records(file: File, context: EventContext) -> Iterable[DocumentRecord]:
    if file_format := detect_event_format(file, context.layout):
        return file_format.read(file, context)
    if file.members:
        return _read_folder(file, context)
    records = open_records(file, context.layout)
    if _is_for_systems(records, context):
        context.layout = replace(context.layout, each=None)
        records = open_records(file, context.layout)
    return read_mapped(records, context)


def _is_for_systems(records: RecordSource, context: EventContext) -> bool:
    """Say whether an --each for every input names a model's output, which is never the gold."""
    layout, each = context.layout, context.layout.each
    if not each or layout.side != "gold" or layout.owner in context.options.each:
        return False
    if mark := records.marked.get(each):
        return mark.side == "system" and records.has_side("gold")
    is_elsewhere = records.has_side("gold") or not finds_any(records, layout, [each])
    return is_answer_key(each) and is_elsewhere


def _read_folder(folder: File, context: EventContext) -> Iterator[DocumentRecord]:
    if not (files := event_files(folder)):
        raise folder.error("none of its files holds events.", inspect_hint(folder))
    for index, file in enumerate(files):
        if file.data is not None and file.ending in _DISK_ONLY_ENDINGS:
            raise file.error("a table of this kind cannot be read inside a zip.", "Unzip it.")
        base = index * _PLACES_IN_FILE
        file_context = copy(context)
        file_context.only = None if context.only is None else _ShiftedPlaces(context.only, base)
        # A copy, so that what was parsed of each file is let go.
        for record in _read_records(
            replace(file, cached_records={}, owner=folder.owner), file_context
        ):
            yield structs.replace(record, place=base + record.place)
        context.skipped_predictions |= file_context.skipped_predictions
