"""Events or relations in brat's .ann files, and in BioNLP's .a1 and .a2 files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudica.base import limits
from adjudica.base.errors import InputError
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.events import BAD_EVENT, BAD_ROW, EventContext, UnreadableError
from adjudica.io.common.offsets import BOM, best_placement
from adjudica.io.common.spans import RawSpan
from adjudica.io.common.triples import chooses_relations, triple
from adjudica.io.common.writing import find_sibling
from adjudica.io.files import FOLDER, File
from adjudica.io.formats.brat.reading import (
    OTHER_ANNOTATION,
    find_with_ending,
    parse_span_line,
    read_brat_text,
)
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import TRIPLE_ROLES, Argument, Event, Trigger
from adjudica.model.link import SOURCE, TARGET, End, Link, Note
from adjudica.model.span import FLAG, Span

_ENDINGS = (".ann", ".a2", ".a1")
"""The endings of one document's files. The first that is there stands for the document."""
_NUMBERED = ("a", "arg", "argument")
"""The roles whose numbers count: Arg1 and Arg2 are two roles, where Theme and Theme2 are one."""
_ENTITY = "Entity"
_EVENT_LINE = re.compile(r"(?:^|[\r\n])E\S*[ \t]")


class _Standoff:
    """The annotations of one document, which refer to each other by id."""

    def __init__(self, text: str, files: Sequence[File], context: EventContext) -> None:
        self._context = context
        self._event_lines: dict[str, tuple[Path, int, list[str]]] = {}
        self._relation_lines: list[tuple[Path, int, str, list[str]]] = []
        self._modifiers: dict[str, list[str]] = defaultdict(list)
        self._events: dict[str, Event] = {}
        self._lacks_a1 = [file.ending for file in files] == [".a2"]
        raw_spans = {name: raw_span for file in files for name, raw_span in self._read_lines(file)}
        self._words = _place_text_bounds(text, raw_spans)

    def _read_lines(self, file: File) -> Iterator[tuple[str, RawSpan]]:
        # Not splitlines(), which also cuts at separators that a quote may hold.
        for number, line in enumerate(re.split(r"\r\n?|\n", file.text), 1):
            name, *parts = line.split() or [""]
            if raw_span := parse_span_line(line, number):
                yield name, raw_span
            elif name and not OTHER_ANNOTATION.match(line):
                reason = f"{BAD_ROW}: this is no brat annotation"
                self._context.rejected.append(Rejected(file.path, number, reason))
            elif name.startswith("E"):
                self._event_lines[name] = file.path, number, parts
            elif name.startswith("R"):
                self._relation_lines.append((file.path, number, name, parts))
            elif name.startswith(("A", "M")) and len(parts) > 1:
                self._modifiers[parts[1]].append(": ".join([parts[0], *parts[2:3]]))

    def events(self) -> Iterator[Event]:
        for name, (path, line, _) in self._event_lines.items():
            try:
                yield self._build_event(name, ())
            except UnreadableError as error:
                self._context.rejected.append(Rejected(path, line, str(error)))

    def triples(self) -> Iterator[Event]:
        for path, line, name, parts in self._relation_lines:
            try:
                yield self._build_triple(name, parts)
            except UnreadableError as error:
                self._context.rejected.append(Rejected(path, line, str(error)))

    def _build_triple(self, name: str, parts: Sequence[str]) -> Event:
        ends = [part.rpartition(":")[::2] for part in parts[1:3]]
        if len(ends) < 2 or not all(role and target for role, target in ends):
            raise UnreadableError(f"{BAD_EVENT}: {name} is not TYPE, then ROLE:ID twice")
        if [role for role, _ in ends] == [TARGET, SOURCE]:
            ends.reverse()
        subject, object_ = (self._build_argument(role, target, ()) for role, target in ends)
        relation = triple((subject.text, subject.span), parts[0], (object_.text, object_.span))
        return replace(relation, modifiers=tuple(self._modifiers[name]))

    def _build_event(self, name: str, ancestors: tuple[str, ...]) -> Event:
        if name in ancestors or len(ancestors) > limits.NESTING:
            raise UnreadableError(f"{BAD_EVENT}: {name} is inside itself, or nested too deep")
        if name not in self._events:
            pairs = [part.rpartition(":")[::2] for part in self._event_lines[name][2]]
            if not pairs or not all(label and target for label, target in pairs):
                raise UnreadableError(f"{BAD_EVENT}: {name} is not TYPE:ID, then each ROLE:ID")
            (kind, trigger), *filled = pairs
            roles = [role for role, _ in filled]
            arguments = [
                self._build_argument(_base_role(r, roles), to, (*ancestors, name))
                for r, to in filled
            ]
            modifiers = tuple(self._modifiers[name])
            self._events[name] = Event(kind, tuple(arguments), self._text_bound(trigger), modifiers)
        return self._events[name]

    def _build_argument(self, role: str, target: str, ancestors: tuple[str, ...]) -> Argument:
        nested = self._build_event(target, ancestors) if target in self._event_lines else None
        words = (nested and nested.trigger) or self._text_bound(target)
        return Argument(role, words.text, words.span, nested=nested)

    def _text_bound(self, name: str) -> Trigger:
        if name not in self._words:
            cause = ", and no .a1 file beside this one" if self._lacks_a1 else ""
            raise UnreadableError(f"{BAD_EVENT}: there is no {name}{cause}")
        return self._words[name]


def fits(file: File) -> bool:
    return file.ending != FOLDER or any(member.ending in _ENDINGS for member in file.members)


def read(top: File, context: EventContext) -> Iterator[DocumentRecord]:
    files = {file.path: file for file in top.members or [top]}
    documents: dict[Path, File] = {}
    for ending in _ENDINGS:
        for file in files.values():
            if file.ending == ending:
                documents.setdefault(file.path.with_suffix(""), file)
    parts = (part for file in documents.values() for part in _annotation_files(file, files))
    as_triples = chooses_relations(top, context.layout) or not (
        top.is_legacy or any(_EVENT_LINE.search(part.text) for part in parts)
    )
    for place, (_, file) in enumerate(sorted(documents.items()), 1):
        if context.only is None or place in context.only:
            yield _read_document(file, files, place, context, as_triples)


def _read_document(
    file: File, files: Mapping[Path, File], place: int, context: EventContext, as_triples: bool
) -> DocumentRecord:
    text_file = find_with_ending(file, ".txt", files)
    text = read_brat_text(text_file) if text_file else _shared_text(file, files)
    standoff = _Standoff(text, _annotation_files(file, files), context)
    events = tuple(standoff.triples() if as_triples else standoff.events())
    document = Document(file.doc_id, text.removeprefix(BOM), events=events)
    return DocumentRecord(document, place, file.path, None)


def _annotation_files(file: File, files: Mapping[Path, File]) -> list[File]:
    endings = () if file.ending == ".ann" else (".a1", ".a2")
    return [*filter(None, (find_with_ending(file, ending, files) for ending in endings))] or [file]


def _shared_text(file: File, files: Mapping[Path, File]) -> str:
    """Return the DOC.txt of a team's DOC_ANNOTATOR.ann, if it has the words that are quoted."""
    stem = file.path.stem
    names = (f"{stem[:at]}.txt" for at in range(len(stem) - 1, 0, -1) if stem[at] == "_")
    if not (text_file := next(filter(None, (find_sibling(file, n, files) for n in names)), None)):
        return ""
    text = read_brat_text(text_file)
    spans = filter(None, (parse_span_line(line, 0) for line in file.text.splitlines()))
    return text if all(word in text for s in spans for word in (s.quote or "").split()) else ""


def _base_role(role: str, roles: Sequence[str]) -> str:
    base = role.rstrip("0123456789")
    return base if base and (base in roles or base.lower() not in _NUMBERED) else role


def _place_text_bounds(text: str, raw_spans: Mapping[str, RawSpan]) -> dict[str, Trigger]:
    """Return each text-bound annotation's words, with a span if the text has them there."""
    by_id = [raw_span._replace(label=name) for name, raw_span in raw_spans.items()]
    words = {raw_span.label: Trigger(raw_span.quote) for raw_span in by_id if raw_span.quote}
    shift = text.startswith(BOM)
    for raw_span in best_placement(text, by_id).spans if text else by_id:
        ranges = sorted({(start, end) for start, end in raw_span.ranges if start < end})
        quote = " ".join(text[start:end].removeprefix(BOM) for start, end in ranges)
        if ranges and (quote := quote if text else raw_span.quote or ""):
            span = Span(tuple((max(start - shift, 0), end - shift) for start, end in ranges))
            words[raw_span.label] = Trigger(quote, span)
    return words


def as_standoff(document: Document) -> Document:
    """Return a document with its events as the spans and links that brat holds.

    An argument has the label Entity. A triple or an antecedent is a relation, and an actor's code
    is a note.
    """
    links, notes = [], []
    for event in document.events:
        roles = dict(zip(TRIPLE_ROLES, (SOURCE, TARGET), strict=True)) if event.is_triple else {}
        ends = [] if roles else [End("", _placed(document, event, event.trigger, event.type))]
        for argument in event.arguments:
            filler = _placed(document, event, argument, _ENTITY)
            ends.append(End(roles.get(argument.role, argument.role), filler))
            if argument.antecedent:
                antecedent = End(TARGET, Span(argument.antecedent.ranges, _ENTITY))
                links.append(Link("relation", "Antecedent", (End(SOURCE, filler), antecedent)))
            if argument.mention:
                notes.append(Note(filler, "AnnotatorNotes", argument.text))
        modifiers = (modifier.partition(": ") for modifier in event.modifiers)
        attributes = tuple(sorted((name, value or FLAG) for name, _, value in modifiers))
        if roles:
            label = "_".join(event.type.split())  # It scores the same, and brat allows no space.
            links.append(Link("relation", label, tuple(ends), attributes))
        else:
            links.append(Link("event", event.type, (), attributes).with_ends(ends))
    spans = tuple(sorted({span for link in links for span in link.spans}))
    return replace(
        document, events=(), spans=spans, links=tuple(sorted({*links})), notes=tuple(notes)
    )


def _placed(document: Document, event: Event, part: Trigger | Argument | None, label: str) -> Span:
    if part and part.span:
        return Span(part.span.ranges, label)
    words = " and ".join(repr(given.text) for given in event.parts)
    fault = f"{part.text!r} has no place in the text" if part else "it has no trigger"
    raise InputError(
        f"Document {document.id}: the event {event.type} of {words} cannot be written as brat, "
        f"as {fault}.",
        remedy="Name the output as in gold.jsonl, and leave out --format.",
    )


FORMAT = EventFormat(
    "brat or BioNLP standoff", (*_ENDINGS, FOLDER), read, fits=fits, has_relations=True
)
