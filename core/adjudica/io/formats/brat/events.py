"""Events in brat's .ann files, and in the .a1 and .a2 files of the BioNLP shared tasks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.base import limits
from adjudica.io.common.contract import EventFormat
from adjudica.io.common.events import BAD_EVENT, BAD_ROW, EventContext, UnreadableError
from adjudica.io.common.offsets import BOM, best_placement
from adjudica.io.common.spans import RawSpan
from adjudica.io.files import FOLDER, File
from adjudica.io.formats.brat.reading import OTHER, beside, counted_text, mark_of
from adjudica.model.corpus import DocumentRecord, Rejected
from adjudica.model.document import Document
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span

_ENDINGS = (".ann", ".a2", ".a1")
"""Of the files of one document, the first that is there stands for it."""
_NUMBERED = ("a", "arg", "argument")
"""Arg1 and Arg2 are two roles, where Theme and Theme2 are one."""


def fits(file: File) -> bool:
    return file.ending != FOLDER or any(each.ending in _ENDINGS for each in file.members)


def read(top: File, context: EventContext) -> Iterator[DocumentRecord]:
    files = {file.path: file for file in top.members or [top]}
    documents: dict[Path, File] = {}
    for ending in _ENDINGS:
        for file in files.values():
            if file.ending == ending:
                documents.setdefault(file.path.with_suffix(""), file)
    for place, (_, file) in enumerate(sorted(documents.items()), 1):
        if context.only is None or place in context.only:
            yield _record(file, files, place, context)


def _record(
    file: File, files: Mapping[Path, File], place: int, context: EventContext
) -> DocumentRecord:
    parts = [file] if file.ending == ".ann" else [beside(file, e, files) for e in (".a1", ".a2")]
    text = counted_text(found) if (found := beside(file, ".txt", files)) else ""
    standoff = _Standoff(text, [*filter(None, parts)] or [file], context)
    document = Document(file.doc_id, text.removeprefix(BOM), events=tuple(standoff.events()))
    return DocumentRecord(document, place, file.path, None)


class _Standoff:
    """The annotations of one document, which refer to each other by id."""

    def __init__(self, text: str, files: Sequence[File], context: EventContext) -> None:
        self._context = context
        self._stated: dict[str, tuple[Path, int, list[str]]] = {}
        self._modifiers: dict[str, list[str]] = defaultdict(list)
        self._made: dict[str, Event] = {}
        self._lacks_a1 = [file.ending for file in files] == [".a2"]
        marks = {name: mark for file in files for name, mark in self._read(file)}
        self._words = _placed(text, marks)

    def _read(self, file: File) -> Iterator[tuple[str, RawSpan]]:
        # Not splitlines(), which also cuts at separators that a quote may hold.
        for number, line in enumerate(re.split(r"\r\n?|\n", file.text), 1):
            name, *parts = line.split() or [""]
            if mark := mark_of(line, number):
                yield name, mark
            elif name and not OTHER.match(line):
                reason = f"{BAD_ROW}: this is no brat annotation"
                self._context.rejected.append(Rejected(file.path, number, reason))
            elif name.startswith("E"):
                self._stated[name] = file.path, number, parts
            elif name.startswith(("A", "M")) and len(parts) > 1:
                self._modifiers[parts[1]].append(": ".join([parts[0], *parts[2:3]]))

    def events(self) -> Iterator[Event]:
        for name, (path, line, _) in self._stated.items():
            try:
                yield self._event(name, ())
            except UnreadableError as error:
                self._context.rejected.append(Rejected(path, line, str(error)))

    def _event(self, name: str, around: tuple[str, ...]) -> Event:
        if name in around or len(around) > limits.NESTING:
            raise UnreadableError(f"{BAD_EVENT}: {name} is inside itself, or nested too deep")
        if name not in self._made:
            pairs = [part.rpartition(":")[::2] for part in self._stated[name][2]]
            if not pairs or not all(label and target for label, target in pairs):
                raise UnreadableError(f"{BAD_EVENT}: {name} is not TYPE:ID, then each ROLE:ID")
            (kind, trigger), *filled = pairs
            roles = [role for role, _ in filled]
            arguments = [self._argument(_role(r, roles), to, (*around, name)) for r, to in filled]
            modifiers = tuple(self._modifiers[name])
            self._made[name] = Event(kind, tuple(arguments), self._marked(trigger), modifiers)
        return self._made[name]

    def _argument(self, role: str, target: str, around: tuple[str, ...]) -> Argument:
        nested = self._event(target, around) if target in self._stated else None
        words = (nested and nested.trigger) or self._marked(target)
        return Argument(role, words.text, words.span, nested=nested)

    def _marked(self, name: str) -> Trigger:
        if name not in self._words:
            cause = ", and no .a1 file beside this one" if self._lacks_a1 else ""
            raise UnreadableError(f"{BAD_EVENT}: there is no {name}{cause}")
        return self._words[name]


def _role(role: str, roles: Sequence[str]) -> str:
    base = role.rstrip("0123456789")
    return base if base and (base in roles or base.lower() not in _NUMBERED) else role


def _placed(text: str, marks: Mapping[str, RawSpan]) -> dict[str, Trigger]:
    """The words of each mark, with their place unless the text has others there."""
    named = [mark._replace(label=name) for name, mark in marks.items()]
    words = {mark.label: Trigger(mark.quote) for mark in named if mark.quote}
    shift = text.startswith(BOM)
    for mark in best_placement(text, named).marks if text else named:
        ranges = sorted({(start, end) for start, end in mark.ranges if start < end})
        quote = " ".join(text[start:end].removeprefix(BOM) for start, end in ranges)
        if ranges and (quote := quote if text else mark.quote or ""):
            span = Span(tuple((max(start - shift, 0), end - shift) for start, end in ranges))
            words[mark.label] = Trigger(quote, span)
    return words


FORMAT = EventFormat("brat or BioNLP standoff", (*_ENDINGS, FOLDER), read, fits=fits)
