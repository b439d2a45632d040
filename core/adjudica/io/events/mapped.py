"""Events from any table or JSON, by the user's --each, --column and --role."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from adjudica.base.errors import InputError, listing
from adjudica.io.cells import CellCleaner
from adjudica.io.common.events import BAD_EVENT, UNTYPED, EventContext, UnreadableError, document_id
from adjudica.io.common.json_events import ValueReader
from adjudica.io.common.tables import see_inspect
from adjudica.io.common.tokens import rejoined
from adjudica.io.events.records import (
    ANY_ROLE,
    FieldPath,
    FieldPaths,
    RecordSource,
    check_stated,
    events_in,
    places_of,
)
from adjudica.io.files import JsonRecord
from adjudica.io.options import Layout
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import DYAD, Argument, Event, actor_code
from adjudica.model.span import Span

_ACTOR_CODE = re.compile(r"([A-Z0-9~-]{3})+")
_NO_PLACES = " "
"""Stands for a text of tokens, in which no offset can be trusted to count characters."""
FieldLookup = Callable[[str], object]
PassageKey = tuple[str, str, int | None, bool]
"""A document's id, its text, the sentence number, and whether the text has to be joined."""


def read_mapped(records: RecordSource, context: EventContext) -> Iterator[DocumentRecord]:
    file, layout = records.file, context.layout
    if not records.first:
        raise file.error(
            "the file is empty, or has only a header.", "Check that it is the right file."
        )
    places = places_of(records, layout)
    check_stated(records, layout)
    _check_enough(records, places, layout)
    if "code" not in places.fields:
        context.warn(
            "untyped-events",
            f'{file.path}: no type is given, so every event is an "{UNTYPED}". If the file has '
            "types, say where with --column code=WHERE.",
            "--column",
        )
    if records.headers and "doc_id" not in places.fields:
        context.warn(
            "no-document-ids",
            f"{file.path}: there is no column for doc_id, so each text is its own document. If "
            "one names the documents, give --column doc_id=HEADER.",
            "--column",
        )
    unseen = {f"--role {r}={p.where.stated}": p for r, p in places.roles.items()}
    unseen |= {f"--column {n}={w}": places.fields[n] for n, w in layout.columns.items()}
    has_events, reject = False, partial(_reject, records, context)
    for entry in records.all(context):
        for passage, events in _passages(entry, places, unseen, reject, context):
            doc_id, text, sentence, joins = passage
            text, found = rejoined(text, events) if joins else (text, tuple(events))
            has_events = has_events or bool(found)
            document = Document(doc_id, text, events=found)
            yield DocumentRecord(document, entry.place, file.path, entry.line, sentence)
    if context.only is None:
        _check_found(records, context, list(unseen), has_events)
    elif unseen or not has_events:
        context.in_doubt = True


def _reject(
    records: RecordSource, context: EventContext, entry: JsonRecord, error: Exception
) -> None:
    context.rejected.append(Rejected(records.file.path, entry.line, str(error)))


def _check_enough(records: RecordSource, places: FieldPaths, layout: Layout) -> None:
    has = places.fields
    is_told = places.roles or layout.each or "trigger" in has or "arguments" in has
    missing = [] if is_told else [name for name in ("code", *DYAD) if name not in has]
    if "doc_id" not in has and "text" not in has and not records.first[0].key:
        missing.insert(0, "text")
    if missing:
        raise _refusal(records, missing)


def _refusal(records: RecordSource, missing: list[str]) -> InputError:
    file, first = records.file, records.first[0].value
    flat = isinstance(first, dict) and not any(isinstance(v, list | dict) for v in first.values())
    keys = list(first) if flat and isinstance(first, dict) else []
    headers = keys if records.headers is None else records.headers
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
    return file.error(problem, f"{remedy}\n{see_inspect(file)}")


def _check_found(
    records: RecordSource, context: EventContext, unseen: list[str], has_events: bool
) -> None:
    file, each = records.file, context.layout.each
    if each and not has_events and not context.rejected:
        raise file.error(f"--each {each} leads to no events.", see_inspect(file))
    if fields := [option for option in unseen if option.startswith("--column")] or (
        unseen if len(unseen) == len(context.layout.roles) else []
    ):
        raise file.error(f"nothing is found by {listing(fields)}.", see_inspect(file))
    if unseen:
        context.warn(
            "unused-role", f"{file.path}: nothing is found by {listing(unseen)}.", "--role"
        )


def _passages(
    entry: JsonRecord,
    places: FieldPaths,
    unseen: dict[str, FieldPath],
    reject: Callable[[JsonRecord, Exception], None],
    context: EventContext,
) -> Iterator[tuple[PassageKey, list[Event]]]:
    """A record's events, by the text that they are in: usually one for all."""
    record, passages = entry.value, defaultdict[PassageKey, list[Event]](list)
    try:
        values = events_in(record, places.each)
    except UnreadableError as error:
        reject(entry, error)
        return
    for value in values or [record]:
        for option in [o for o, place in unseen.items() if place.find(value, record) is not None]:
            del unseen[option]

        def find(name: str, value: object = value) -> object:
            return places.fields[name].find(value, record) if name in places.fields else None

        try:
            passage = _passage(find, entry.key, context.cells)
            text = _NO_PLACES if isinstance(find("text"), list) else passage[1]
            reader = ValueReader(text, context.cells)
            others = _roles(places, value, record, reader)
            event = _event(find, reader, others, context.layout.side == "gold") if values else None
            if values and places.each and not event:
                raise UnreadableError(f"{BAD_EVENT}: it has no type, trigger or arguments")
            passages[passage] += [event] if event else []
        except UnreadableError as error:
            reject(entry, error)
    yield from passages.items()


def _roles(
    places: FieldPaths, event: object, record: object, reader: ValueReader
) -> Iterator[Argument]:
    for role, place in places.roles.items():
        found = place.find(event, record)
        yield from reader.arguments(found if role == ANY_ROLE else {role: found})


def _passage(find: FieldLookup, key: str | None, cells: CellCleaner) -> PassageKey:
    given = find("text")
    if isinstance(given, list):
        text = " ".join(words for words, _ in ValueReader("", cells).fillers(given))
    else:
        text = cells.scalar(given) or ""
        text = given if text and isinstance(given, str) else text
    joins = isinstance(given, list) or " ##" in text
    return (
        document_id(cells.scalar(find("doc_id")) or key, text),
        text,
        _whole(cells.number(find("sentence_number"))),
        joins,
    )


def _event(
    find: FieldLookup, reader: ValueReader, given: Iterator[Argument], is_gold: bool
) -> Event | None:
    """None for a row that holds only its document."""
    cells = reader.cells
    actors = (actor for role in DYAD for actor in _actors(role, find, reader, is_gold))
    arguments = (*actors, *reader.arguments(find("arguments")), *given)
    code = find("code")
    named = (words for words, _ in reader.fillers(code))
    kind = next(named, None) if isinstance(code, list | dict) else cells.scalar(code)
    trigger = reader.trigger(find("trigger"))
    if not (kind or trigger or arguments):
        return None
    return Event(kind or UNTYPED, arguments, trigger, score=cells.number(find("score")))


def _actors(role: str, find: FieldLookup, reader: ValueReader, is_gold: bool) -> Iterator[Argument]:
    """A person may have marked an actor that has no code yet."""
    value, text, cells = find(role), reader.text, reader.cells
    if isinstance(value, list | dict):
        yield from (Argument(role, *each) for each in reader.fillers(value))
    elif name := _with_agent(actor := cells.scalar(value), cells.scalar(find(f"{role}_agent"))):
        if actor in cells.doubtful:
            cells.kept[actor] += 1
        span, antecedent = (_span(find, prefix, reader) for prefix in (role, f"{role}_ref"))
        mention = cells.scalar(find(f"{role}_mention")) or (
            text[slice(*span.extent)] if span else None
        )
        mention = None if mention == name else mention or None
        yield Argument(
            role, name, span, antecedent, mention, cells.scalar(find(f"{role}_proposed"))
        )
    elif is_gold:
        span, antecedent = (_span(find, prefix, reader) for prefix in (role, f"{role}_ref"))
        if words := cells.scalar(find(f"{role}_mention")) or (span.words(text) if span else ""):
            yield Argument(role, words, span, antecedent)


def _with_agent(actor: str | None, agent: str | None) -> str | None:
    """As `Military (Iraq)`. An agent that the actor spells out, as in ISRMIL, is not said twice."""
    if actor is None or actor == "---":
        return agent
    if agent is None or actor.startswith(f"{agent} ("):
        return actor
    is_spelled = _ACTOR_CODE.fullmatch(actor) and agent.partition(";")[0] in actor
    return actor if is_spelled else actor_code(actor, agent)


def _span(find: FieldLookup, prefix: str, reader: ValueReader) -> Span | None:
    start, end = (
        _whole(reader.cells.number(find(f"{prefix}_{edge}"))) for edge in ("start", "end")
    )
    if start is None or end is None or not 0 <= start < end or 0 < len(reader.text) < end:
        return None
    return Span(((start, end),))


def _whole(number: float | None) -> int | None:
    is_whole = number is not None and number.is_integer() and abs(number) < 2**31
    return int(number or 0) if is_whole else None
