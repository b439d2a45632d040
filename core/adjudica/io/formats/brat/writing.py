"""Writing brat files afresh, and the lines that a revised file needs too."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.io.common.revision import Revision, unannotated
from adjudica.io.common.spans import RawEnd, RawLink, RawSpan
from adjudica.io.common.structure import describe
from adjudica.io.common.writing import write_document
from adjudica.io.formats.brat.reading import format_ranges, split_at_line_breaks
from adjudica.model.document import Document
from adjudica.model.link import SOURCE, TARGET, Annotation, End, Link, Note
from adjudica.model.span import FLAG, Span

_UNLABELLED = "Span"
_NAME = re.compile("[A-Za-z0-9_-]*")
_NOTE, _REFERENCE = "AnnotatorNotes", "Reference"
_LETTERS = {"event": "E", "relation": "R", "chain": "*"}

Raw = RawSpan | RawLink
Detail = tuple[str, str, str]
"""An attribute or a note: "A" or "#", its name, and its value or text."""


class Standoff:
    """The ids and lines of a revision's annotations. New ids follow those of the `earlier` lines.

    `references` has the text of each normalisation, by its name and value.
    """

    def __init__(
        self,
        revision: Revision,
        earlier: Sequence[str] = (),
        references: Mapping[tuple[str, str], str] | None = None,
    ) -> None:
        self._text, self._references = revision.document.text, references or {}
        self._highest = Counter[str]()
        for match in filter(None, (re.match(r"(\D)(\d{1,12})\t", line) for line in earlier)):
            self._highest[match[1]] = max(self._highest[match[1]], int(match[2]))
        annotations: list[Raw] = [*revision.spans.values(), *revision.links.values()]
        self.new = [raw for raw in annotations if raw.key.startswith("+")]
        self._ids = {raw.key: self._new_id(_letter(raw)) for raw in self.new}

    def line(self, raw: Raw) -> str:
        """Return the line of a span or a link."""
        if isinstance(raw, RawSpan):
            ranges = split_at_line_breaks(raw.ranges, self._text) or raw.ranges
            quote = " ".join(self._text[start:end] for start, end in ranges).replace("\n", " ")
            return f"{self._id(raw.key)}\t{label_of(raw)} {format_ranges(ranges)}\t{quote}"
        ids = [self._id(end.key) for end in raw.ends]
        if raw.kind == "chain":
            return f"*\t{' '.join([label_of(raw), *ids])}"
        words = [f"{role}:{name}" for role, name in zip(_roles(raw), ids, strict=True)]
        words[:0] = [label_of(raw)] * (raw.kind == "relation")
        return f"{self._id(raw.key)}\t{' '.join(words)}"

    def detail_lines(self, raw: Raw, present: Container[Detail] = ()) -> Iterator[str]:
        """Yield the lines of an annotation's attributes and notes, but for those `present`."""
        target = self._id(raw.key)
        for letter, name, value in (d for d in details_of(raw) if d not in present):
            if letter == "#":
                yield f"{self._new_id('#')}\t{name} {target}\t{value}"
            elif (name, value) in self._references or _is_reference(name, value):
                text = self._references.get((name, value), value.partition(":")[2])
                yield f"{self._new_id('N')}\t{name} {target} {value}\t{text}"
            else:
                yield f"{self._new_id('A')}\t{name} {target}{'' if value == FLAG else f' {value}'}"

    def uncut_comment(self, raw: Raw) -> Iterator[str]:
        """Yield the comment by which a span that is cut at line breaks is read whole."""
        ranges = raw.ranges if isinstance(raw, RawSpan) else ()
        if len(split_at_line_breaks(ranges, self._text)) > len(ranges):
            yield f"{self._new_id('#')}\tUncut {self._id(raw.key)}\t{format_ranges(ranges)}"

    def new_lines(self) -> Iterator[str]:
        """Yield the lines of the new annotations, each followed by its attributes and notes."""
        for raw in self.new:
            yield from (self.line(raw), *self.detail_lines(raw), *self.uncut_comment(raw))

    def _id(self, key: str) -> str:
        return self._ids.get(key, key)

    def _new_id(self, letter: str) -> str:
        self._highest[letter] += 1
        return f"{letter}{self._highest[letter]}"


def details_of(raw: Raw) -> list[Detail]:
    attributes = (("A", name, value) for name, value in raw.attributes)
    return [*attributes, *dict.fromkeys(("#", name, text) for name, text in raw.notes)]


def with_writable_notes(document: Document) -> Document:
    """Put each note on one line, and a chain's on its first member, as a chain has no id."""
    notes = (
        Note(
            target.spans[0] if isinstance(target, Link) and target.kind == "chain" else target,
            name if name.split() == [name] else _NOTE,
            re.sub(r"[\r\n]+", " ", text),
        )
        for target, name, text in document.notes
    )
    return replace(document, notes=tuple(notes))


def _letter(raw: Raw) -> str:
    return _LETTERS[raw.kind] if isinstance(raw, RawLink) else "T"


def write(folder: Path, documents: Sequence[Document]) -> None:
    """Write each document as a .ann and a .txt file, with an annotation.conf of what they hold."""
    check_writable(documents, ())
    for document in documents:
        lines = Standoff(Revision((), (), unannotated(with_writable_notes(document)))).new_lines()
        write_document(folder, document.id, ".ann", "".join(f"{line}\n" for line in lines))
        write_document(folder, document.id, ".txt", document.text)
    annotations = [member for document in documents for member in all_annotations(document)]
    write_document(folder, "annotation", ".conf", _configuration(annotations))


def all_annotations(document: Document) -> list[Annotation]:
    return [*document.spans, *document.links]


def label_of(annotation: Annotation | Raw) -> str:
    if annotation.label or not isinstance(annotation, Link | RawLink):
        return annotation.label or _UNLABELLED
    return {"event": _UNLABELLED, "relation": "Relation", "chain": "Equiv"}[annotation.kind]


def names_in(annotation: Annotation) -> list[str]:
    """Return the label, roles and attributes' names that brat's configuration declares."""
    roles = _roles(annotation) if isinstance(annotation, Link) and not _is_chain(annotation) else []
    names = (name for name, value in annotation.attributes if not _is_reference(name, value))
    return [label_of(annotation), *roles, *names]


def check_writable(documents: Iterable[Document], in_use: Container[str]) -> None:
    """Refuse what brat cannot hold. A name that the annotators' brat has `in_use` passes."""
    refused: dict[str, tuple[Document, Annotation]] = {}
    for document in documents:
        for annotation in all_annotations(document):
            if why := _fault(annotation, in_use):
                raise _unwritable(document, annotation, why, "Change it")
            for name in names_in(annotation):
                if name not in in_use and not _NAME.fullmatch(name):
                    refused.setdefault(name, (document, annotation))
    for document, annotation in refused.values():
        why = "a label, role or attribute in brat holds only the letters A to Z, digits, _ and -"
        raise _unwritable(document, annotation, why, f"Rename {listing(map(repr, refused), 40)}")


def _fault(annotation: Annotation, in_use: Container[str]) -> str:
    for name, value in annotation.attributes:
        if value.split() != [value] and value not in in_use:
            return f"its attribute {name} is {value!r}, and a value in brat is one word"
    if not isinstance(annotation, Link):
        return ""
    if any(_is_chain(end.target) for end in annotation.ends):
        return "it has a chain for an end, and a chain in brat has no id"
    if _is_chain(annotation) and (annotation.attributes or any(e.role for e in annotation.ends)):
        return "a chain in brat has no attributes, and its steps have no labels"
    return ""


def _unwritable(document: Document, annotation: Annotation, why: str, remedy: str) -> InputError:
    what = describe(annotation, document.text)
    return InputError(
        f"Document {document.id}: the {what} cannot be written, as {why}.",
        remedy=f"{remedy}, or export with --format jsonl.",
    )


def _is_chain(annotation: Annotation) -> bool:
    return isinstance(annotation, Link) and annotation.kind == "chain"


def _is_reference(name: str, value: str) -> bool:
    return name == _REFERENCE and ":" in value


def _roles(link: Link | RawLink) -> list[str]:
    """Return what stands before the id of each end. For a trigger, that is the event's label."""
    ends: Sequence[End | RawEnd] = link.ends
    if link.kind == "event":
        return [label_of(link), *(end.role or end.feature or "Arg" for end in ends[1:])]
    return [end.role or usual for end, usual in zip(ends, (SOURCE, TARGET), strict=True)]


def _configuration(annotations: Sequence[Annotation]) -> str:
    """Return an annotation.conf that allows all of these annotations."""
    links = [member for member in annotations if isinstance(member, Link)]
    slots, values = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    relations = set()
    for link in links:
        if link.kind == "event":
            slots[label_of(link)].update(f"{role}*:<ANY>" for role in _roles(link)[1:])
        elif link.kind == "chain":
            ends = "Arg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
            relations.add(f"{label_of(link)}\t{ends}")
        else:
            relations.add(f"{label_of(link)}\t{', '.join(f'{r}:<ANY>' for r in _roles(link))}")
    for name, value in (pair for member in annotations for pair in member.attributes):
        if not _is_reference(name, value):
            values[name].add(value)
    sections = {
        "entities": {label_of(m) for m in annotations if isinstance(m, Span)} - slots.keys(),
        "relations": relations,
        "events": {f"{label}\t{', '.join(sorted(slots[label]))}".strip() for label in slots},
        "attributes": {
            f"{name}\tArg:<ANY>" + f", Value:{'|'.join(sorted(given))}" * (given != {FLAG})
            for name, given in values.items()
        },
    }
    return "\n".join(
        "\n".join([f"[{title}]", *sorted(lines), ""]) for title, lines in sections.items()
    )
