"""Writing brat files afresh, and the lines that a revised file needs too."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.io.common.writing import describe_span, write_document
from adjudica.io.formats.brat.reading import format_ranges, split_at_line_breaks
from adjudica.model.document import Document
from adjudica.model.link import SOURCE, TARGET, Annotation, Link
from adjudica.model.span import FLAG, Span

UNLABELLED = "Span"
_NAME = re.compile("[A-Za-z0-9_-]*")
_NOTE, _REFERENCE = "AnnotatorNotes", "Reference"
_LETTERS = {"event": "E", "relation": "R"}

Detail = tuple[str, str, str]
"""An attribute or a note: "A" or "#", its name, and its value or text."""


class Standoff:
    """The ids and lines of one document's annotations. New ids follow those of the `earlier` lines.

    `references` has the text of each normalisation, by its name and value.
    """

    def __init__(
        self,
        document: Document,
        earlier: Iterable[str] = (),
        references: Mapping[tuple[str, str], str] | None = None,
    ) -> None:
        self.document, self._references = document, references or {}
        self.ids: dict[Annotation, str] = {}
        self._highest = Counter[str]()
        for match in filter(None, (re.match(r"(\D)(\d{1,12})\t", line) for line in earlier)):
            self._highest[match[1]] = max(self._highest[match[1]], int(match[2]))
        self._notes: dict[Annotation, list[Detail]] = defaultdict(list)
        for target, name, text in document.notes:
            # A set of equivalents has no id for a note to name.
            holder = (
                target.spans[0] if isinstance(target, Link) and target.kind == "chain" else target
            )
            one_line = re.sub(r"[\r\n]+", " ", text)
            self._notes[holder].append(("#", name if name.split() == [name] else _NOTE, one_line))

    def id_of(self, annotation: Annotation) -> str:
        """Return an annotation's id, which is a new one if it has none yet."""
        if annotation not in self.ids:
            letter = _LETTERS.get(annotation.kind) if isinstance(annotation, Link) else "T"
            self.ids[annotation] = self._new_id(letter) if letter else "*"
        return self.ids[annotation]

    def line(self, name: str, annotation: Annotation) -> str:
        """Return the line of a span or a link."""
        if isinstance(annotation, Link):
            return f"{name}\t{' '.join(self.link_words(annotation))}"
        text = self.document.text
        ranges = split_at_line_breaks(annotation.ranges, text) or annotation.ranges
        quote = " ".join(text[start:end] for start, end in ranges).replace("\n", " ")
        return f"{name}\t{label_of(annotation)} {format_ranges(ranges)}\t{quote}"

    def link_words(self, link: Link) -> list[str]:
        ids = [self.id_of(end.target) for end in link.ends]
        if link.kind == "chain":
            return [label_of(link), *ids]
        ends = [f"{role}:{name}" for role, name in zip(_roles(link), ids, strict=True)]
        return ends if link.kind == "event" else [label_of(link), *ends]

    def details(self, annotation: Annotation) -> list[Detail]:
        attributes = (("A", name, value) for name, value in annotation.attributes)
        return [*attributes, *dict.fromkeys(self._notes.get(annotation, ()))]

    def detail_line(self, annotation: Annotation, detail: Detail) -> str:
        (letter, name, value), target = detail, self.id_of(annotation)
        if letter == "#":
            return f"{self._new_id('#')}\t{name} {target}\t{value}"
        if (name, value) in self._references or _is_reference(name, value):
            text = self._references.get((name, value), value.partition(":")[2])
            return f"{self._new_id('N')}\t{name} {target} {value}\t{text}"
        return f"{self._new_id('A')}\t{name} {target}{'' if value == FLAG else f' {value}'}"

    def uncut_comment(self, name: str, span: Span) -> Iterator[str]:
        """Yield the comment by which a span that is cut at line breaks is read whole."""
        if len(split_at_line_breaks(span.ranges, self.document.text)) > len(span.ranges):
            yield f"{self._new_id('#')}\tUncut {name}\t{format_ranges(span.ranges)}"

    def new_lines(self, annotations: Sequence[Annotation]) -> Iterator[str]:
        """Yield all lines of some annotations, each followed by its attributes and notes."""
        names = [*map(self.id_of, annotations)]
        for name, annotation in zip(names, annotations, strict=True):
            yield self.line(name, annotation)
            yield from (self.detail_line(annotation, d) for d in self.details(annotation))
            if isinstance(annotation, Span):
                yield from self.uncut_comment(name, annotation)

    def _new_id(self, letter: str) -> str:
        self._highest[letter] += 1
        return f"{letter}{self._highest[letter]}"


def write(folder: Path, documents: Sequence[Document]) -> None:
    """Write each document as a .ann and a .txt file, with an annotation.conf of what they hold."""
    check_writable(documents, ())
    for document in documents:
        lines = Standoff(document).new_lines(all_annotations(document))
        write_document(folder, document.id, ".ann", "".join(f"{line}\n" for line in lines))
        write_document(folder, document.id, ".txt", document.text)
    annotations = [member for document in documents for member in all_annotations(document)]
    write_document(folder, "annotation", ".conf", _configuration(annotations))


def all_annotations(document: Document) -> list[Annotation]:
    """Return the spans in text order, and then the links, each after the links that it holds."""

    def with_nested(link: Link) -> Iterator[Link]:
        for end in link.ends:
            yield from with_nested(end.target) if isinstance(end.target, Link) else ()
        yield link

    links = dict.fromkeys(inner for link in sorted(document.links) for inner in with_nested(link))
    return [*sorted(document.spans), *links]


def label_of(annotation: Annotation) -> str:
    if annotation.label or not isinstance(annotation, Link):
        return annotation.label or UNLABELLED
    return {"event": UNLABELLED, "relation": "Relation", "chain": "Equiv"}[annotation.kind]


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
    if isinstance(annotation, Link):
        start = describe_span(annotation.spans[0], document.text)
        what = f"{annotation.kind} {label_of(annotation)} at {start}"
    else:
        what = f"span {describe_span(annotation, document.text)}"
    return InputError(
        f"Document {document.id}: the {what} cannot be written, as {why}.",
        remedy=f"{remedy}, or export with --format jsonl.",
    )


def _is_chain(annotation: Annotation) -> bool:
    return isinstance(annotation, Link) and annotation.kind == "chain"


def _is_reference(name: str, value: str) -> bool:
    return name == _REFERENCE and ":" in value


def _roles(link: Link) -> list[str]:
    """Return what stands before the id of each end. For a trigger, that is the event's label."""
    if link.kind == "event":
        return [label_of(link), *(end.role or end.feature or "Arg" for end in link.ends[1:])]
    return [end.role or usual for end, usual in zip(link.ends, (SOURCE, TARGET), strict=True)]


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
