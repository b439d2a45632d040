"""Reading events from any table or JSON, by the user's --each, --column and --role."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from adjudica.base.errors import InputError, listing
from adjudica.io.cells import VERBATIM, CellCleaner, as_text
from adjudica.io.common.envelopes import is_batch_request
from adjudica.io.common.event_lists import is_answer_key, list_events
from adjudica.io.common.events import BAD_EVENT, UNTYPED, EventContext, UnreadableError, document_id
from adjudica.io.common.json_events import ValueReader
from adjudica.io.common.tables import inspect_hint
from adjudica.io.common.tokens import detokenize_events
from adjudica.io.common.triples import parse_triple
from adjudica.io.common.unread import check_unread_keys
from adjudica.io.common.verdicts import GoldVerdicts
from adjudica.io.events.records import (
    ANY_ROLE,
    FieldPath,
    FieldPaths,
    RecordSource,
    check_paths,
    find_events,
    resolve_paths,
    sample_events,
)
from adjudica.io.files import File, JsonRecord
from adjudica.io.options import Layout
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import DYAD, Argument, Event, actor_code
from adjudica.model.span import Span

_ACTOR_CODE = re.compile(r"([A-Z0-9~-]{3})+")
FieldLookup = Callable[[str], object]
PassageKey = tuple[str, str, int | None, bool]
"""A document's id, its text, the sentence number, and whether the text has to be joined."""

_LONG_TEXT = 1000
"""No word for a missing value is so long, so such a text is not copied to look it up."""


def read_mapped(records: RecordSource, context: EventContext) -> Iterator[DocumentRecord]:
    """Yield the documents and events of a file that has no format of its own."""
    file, layout = records.file, context.layout
    if not records.first:
        raise file.error(
            "the file is empty, or has only a header.", "Check that it is the right file."
        )
    paths = resolve_paths(records, layout)
    check_paths(records, layout)
    _check_required_fields(records, paths, layout)
    if not paths.are_triples:
        _check_keys(records, paths, context)
    if records.headers and "doc_id" not in paths.fields:
        context.warn(
            "no-document-ids",
            f"{file.path}: there is no column for doc_id, so each text is its own document. If "
            "one names the documents, give --column doc_id=HEADER.",
            "--column",
        )
    unused = {f"--role {r}={p.where.stated}": p for r, p in paths.roles.items()}
    unused |= {f"--column {n}={w}": paths.fields[n] for n, w in layout.columns.items()}
    has_events = False
    context.skipped_predictions |= layout.side == "gold" and records.has_side("system")
    verdicts = gold_verdicts(records, paths) if layout.side == "gold" else None
    for json_record in records.all(context):
        for passage, events in _events_by_passage(
            json_record, file, paths, unused, verdicts, context
        ):
            doc_id, text, sentence, is_tokenised = passage
            text, document_events = (
                detokenize_events(text, events) if is_tokenised else (text, tuple(events))
            )
            has_events = has_events or bool(document_events)
            document = Document(doc_id, text, events=document_events)
            place, line, is_row = json_record.place, json_record.line, not paths.events
            yield DocumentRecord(document, place, file.path, line, sentence, is_row)
    if verdicts:
        verdicts.report(file.path, context)
    if context.only is None:
        _check_options_used(records, context, list(unused), has_events)
    elif unused or not has_events:
        context.in_doubt = True


def gold_verdicts(records: RecordSource, paths: FieldPaths) -> GoldVerdicts | None:
    """Return the verdicts that a file's events carry, which decide what in it is gold."""
    return GoldVerdicts.of([event for event, _ in sample_events(records, paths.events)])


def _check_required_fields(records: RecordSource, paths: FieldPaths, layout: Layout) -> None:
    fields = paths.fields
    has_roles = paths.roles or layout.each or "trigger" in fields or "arguments" in fields
    is_listed = paths.events and (paths.events.where.stated != "events" or records.marked)
    needs_dyad = not (has_roles or paths.are_triples or is_listed)
    missing = [name for name in ("code", *DYAD) if needs_dyad and name not in fields]
    if "doc_id" not in fields and "text" not in fields and not records.first[0].key:
        missing.insert(0, "text")
    if missing and is_batch_request(records.first[0].value):
        remedy = "Give the file of results that the service returned."
        raise records.file.error("these are a batch's requests, and no answers.", remedy)
    if missing and records.marked and not records.has_side(layout.side):
        has, lacks = ("predictions", "gold") if layout.side == "gold" else ("gold", "predictions")
        raise records.file.error(
            f"it has {has} in {listing(records.marked, 4)}, and no {lacks} under a usual name.",
            "Check that it is the right file, or say where they are with --each or --column.",
        )
    if missing and not paths.events:
        _check_answers(records)
    if missing:
        raise _missing_fields_error(records, missing)


def _check_answers(records: RecordSource) -> None:
    """Refuse a model's answers that went unrecognised because none of them holds an event."""
    rows = [(entry.line, entry.value) for entry in records.first if isinstance(entry.value, dict)]
    for line, row in rows:
        for key in (key for key in row if is_answer_key(key) and isinstance(row[key], str)):
            if fault := list_events(row[key], is_legacy=False, must_answer=True).fault:
                raise records.file.error(
                    f"none of the first answers in {key!r} holds an event that can be read. This "
                    f"one is unreadable ({fault}).",
                    "Ask the model for a JSON list of events with types, triggers and arguments. "
                    f"To count these answers as they are, give --each {shlex.quote(key)}.",
                    line,
                )


def _check_keys(records: RecordSource, paths: FieldPaths, context: EventContext) -> None:
    """Check the keys that go unread, unless the user has said where an event's parts are."""
    fields, layout = paths.fields, context.layout
    text = fields.get("text")
    events = [
        (event, as_text(text and text.find(event, record)))
        for event, record in sample_events(records, paths.events)
        if isinstance(event, dict) and not (paths.events and event is record)
    ]
    read = {path.where.stated for path in (*fields.values(), *paths.roles.values())}
    keys = dict.fromkeys(key for event, _ in events for key in event)
    unread = [key for key in keys if key not in read and not key.isdecimal()]
    lacking = ["type"] * ("code" not in fields)
    is_stated = layout.each or layout.roles or layout.columns.keys() & {"code", "trigger", *DYAD}
    if not is_stated and fields.keys().isdisjoint(("arguments", *DYAD)):
        lacking.append("arguments")
    check_unread_keys(records.file, context, events, unread, lacking)


def _missing_fields_error(records: RecordSource, missing: list[str]) -> InputError:
    file, first = records.file, records.first[0].value
    is_flat = isinstance(first, dict) and not any(
        isinstance(v, list | dict) for v in first.values()
    )
    keys = list(first) if is_flat and isinstance(first, dict) else []
    headers = keys if records.headers is None else records.headers
    cells = [str(cell) for cell in first.values()] if isinstance(first, dict) else []
    if records.headers == [] and all(cell.isidentifier() and cell.islower() for cell in cells):
        headers = cells  # They are names, though none is a usual one.
    if headers:
        shown = listing((header[:30] for header in headers if header.strip()), 30)
        problem = f"there is no column for {listing(missing)}. The headers are: {shown}."
        remedy = f"Say which it is with --column {missing[0]}=HEADER"
        remedy += (
            ", or name other arguments with --role ROLE=HEADER." * (missing[-1] in DYAD) or "."
        )
    elif records.headers is None:
        problem = f"this JSON is in no known format of events, and has no {listing(missing)}."
        remedy = (
            "Say where things stand with --each PATH, --column FIELD=PATH and --role ROLE=PATH."
        )
    else:
        problem = f"this table has no header to say which column is {listing(missing)}."
        remedy = "Give column numbers, as in --column text=1 --column trigger=2 --role Agent=3."
    return file.error(problem, f"{remedy}\n{inspect_hint(file)}")


def _check_options_used(
    records: RecordSource, context: EventContext, unused: list[str], has_events: bool
) -> None:
    file, events_path = records.file, context.layout.each
    if events_path and not (has_events or context.rejected or context.answers.has_text):
        raise file.error(f"--each {events_path} leads to no events.", inspect_hint(file))
    if fields := [option for option in unused if option.startswith("--column")] or (
        unused if len(unused) == len(context.layout.roles) else []
    ):
        raise file.error(f"nothing is found by {listing(fields)}.", inspect_hint(file))
    if unused:
        context.warn(
            "unused-role", f"{file.path}: nothing is found by {listing(unused)}.", "--role"
        )


def _events_by_passage(
    json_record: JsonRecord,
    file: File,
    paths: FieldPaths,
    unused: dict[str, FieldPath],
    verdicts: GoldVerdicts | None,
    context: EventContext,
) -> Iterable[tuple[PassageKey, list[Event]]]:
    """Return a record's events, grouped by the text that they are in: usually one for all."""
    record, passages = json_record.value, defaultdict[PassageKey, list[Event]](list)
    known: dict[Hashable, PassageKey] = {}

    def open_value(value: object) -> tuple[FieldLookup, PassageKey]:
        for option in [o for o, path in unused.items() if path.find(value, record) is not None]:
            del unused[option]

        def find(name: str) -> object:
            return paths.fields[name].find(value, record) if name in paths.fields else None

        return find, _read_passage(find, json_record.key, context.cells, known)

    def add_event(value: object) -> None:
        find, passage = open_value(value)
        doc_id, text, *_ = passage
        reader = ValueReader(text, context.cells, doc_id, not isinstance(find("text"), list))
        if paths.are_triples:
            event = parse_triple(reader, value, reader.cells.number(find("score")))
        else:
            role_arguments = _read_roles(paths, value, record, reader)
            event = _read_event(find, reader, role_arguments, context.layout.side == "gold")
        if paths.events and not event:
            raise UnreadableError(f"{BAD_EVENT}: it has no type, trigger or arguments")
        event = verdicts.upheld(event, value) if event and verdicts else event
        passages[passage] += [event] if event else []

    try:
        listed = find_events(record, paths.events)
        listed.parse(add_event, file, json_record.line, context)
        if not passages and (listed.is_answer or not listed.values):
            passages[open_value(record)[1]] = []
    except UnreadableError as error:
        context.rejected.append(Rejected(file.path, json_record.line, str(error)))
        return ()
    return passages.items()


def _read_roles(
    paths: FieldPaths, event: object, record: object, reader: ValueReader
) -> Iterator[Argument]:
    for role, path in paths.roles.items():
        value = path.find(event, record)
        yield from reader.arguments(value if role == ANY_ROLE else {role: value})


def _read_passage(
    find: FieldLookup, key: str | None, cells: CellCleaner, known: dict[Hashable, PassageKey]
) -> PassageKey:
    """Read an event's passage. `known` has its record's others, whose text may be a whole book."""
    value = find("text")
    if isinstance(value, list):
        tokens = ValueReader("", cells if cells.legacy_rules else VERBATIM).fillers(value)
        text = " ".join(words for words, _ in tokens)
    elif isinstance(value, str):
        is_long = len(value) > _LONG_TEXT and not value.isspace()
        text = value if is_long or cells.scalar(value) else ""
    else:
        text = cells.scalar(value) or ""
    doc_id, number = cells.scalar(find("doc_id")) or key, cells.number(find("sentence_number"))
    if (stated := (doc_id, text, number, isinstance(value, list))) not in known:
        is_tokenised = isinstance(value, list) or " ##" in text
        known[stated] = document_id(doc_id, text), text, _as_integer(number), is_tokenised
    return known[stated]


def _read_event(
    find: FieldLookup, reader: ValueReader, role_arguments: Iterator[Argument], is_gold: bool
) -> Event | None:
    """Return the event of a row, or None for a row that holds only its document."""
    cells = reader.cells
    actors = [actor for role in DYAD for actor in _read_actors(role, find, reader, is_gold)]
    # A CAMEO session's exports have the actors in their own columns and among the arguments.
    stated = {(actor.role, actor.text) for actor in actors}
    listed = (a for a in reader.arguments(find("arguments")) if (a.role, a.text) not in stated)
    arguments = (*actors, *listed, *role_arguments)
    marks = () if cells.legacy_rules else reader.fillers(find("modifiers"))
    code = find("code")
    types = reader if cells.legacy_rules else ValueReader("", VERBATIM)
    names = (words for words, _ in types.fillers(code))
    event_type = next(names, None) if isinstance(code, list | dict) else cells.event_type(code)
    trigger = reader.trigger(find("trigger"))
    if not (event_type or trigger or arguments):
        return None
    return Event(
        event_type or UNTYPED,
        arguments,
        trigger,
        tuple(words for words, _ in marks),
        cells.number(find("score")),
    )


def _read_actors(
    role: str, find: FieldLookup, reader: ValueReader, is_gold: bool
) -> Iterator[Argument]:
    """Yield the source or the target.

    In gold, a person may have marked one that has no code yet.
    """
    value, text = reader.unpacked(find(role)), reader.text

    def name_in(field: str) -> str | None:
        if reader.cells.legacy_rules:
            return reader.cells.scalar(find(field))
        return reader.quote(VERBATIM.scalar(find(field)) or "", role)

    if isinstance(value, list | dict):
        yield from (Argument(role, *filler) for filler in reader.fillers(value, role))
    elif name := _with_agent(name_in(role), name_in(f"{role}_agent")):
        span, antecedent = (_read_span(find, prefix, reader) for prefix in (role, f"{role}_ref"))
        mention = name_in(f"{role}_mention") or (text[slice(*span.extent)] if span else None)
        mention = None if mention == name else mention or None
        yield Argument(role, name, span, antecedent, mention, name_in(f"{role}_proposed"))
    elif is_gold:
        span, antecedent = (_read_span(find, prefix, reader) for prefix in (role, f"{role}_ref"))
        if words := name_in(f"{role}_mention") or (span.words(text) if span else ""):
            yield Argument(role, words, span, antecedent)


def _with_agent(actor: str | None, agent: str | None) -> str | None:
    """Join them as `Military (Iraq)`, unless the actor spells the agent out, as in ISRMIL."""
    if actor is None or actor == "---":
        return agent
    if agent is None or actor.startswith(f"{agent} ("):
        return actor
    is_spelled = _ACTOR_CODE.fullmatch(actor) and agent.partition(";")[0] in actor
    return actor if is_spelled else actor_code(actor, agent)


def _read_span(find: FieldLookup, prefix: str, reader: ValueReader) -> Span | None:
    start, end = (
        _as_integer(reader.cells.number(find(f"{prefix}_{edge}"))) for edge in ("start", "end")
    )
    if start is None or end is None or not 0 <= start < end or 0 < len(reader.text) < end:
        return None
    return Span(((start, end),))


def _as_integer(number: float | None) -> int | None:
    is_whole = number is not None and number.is_integer() and abs(number) < 2**31
    return int(number or 0) if is_whole else None
