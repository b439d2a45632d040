"""Turning the links of a file, which name their ends by id, into links that hold their spans."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from adjudica.base import limits
from adjudica.io.common.spans import AnnotatedDocument, RawEnd, RawLink, RawSpan
from adjudica.model.document import Document
from adjudica.model.link import SOURCE, TARGET, Annotation, End, Link, Note
from adjudica.model.span import Attributes, Span

LOOSE_LINKS = "links to something other than the spans that are read"
ResolvedSpan = tuple[RawSpan, Span]
ResolvedLink = tuple[RawLink, Link]


def resolve_links(
    raw_links: Sequence[RawLink], spans: Iterable[ResolvedSpan]
) -> list[ResolvedLink]:
    """Return the links whose ends are all among these spans, or among these links in turn."""
    if not raw_links:
        return []
    # Where an annotation has several labels, a link holds on to the first.
    ordered = sorted(spans, key=lambda pair: pair[1], reverse=True)
    known: dict[str, Annotation] = {raw.key: span for raw, span in ordered if raw.key}
    resolved: dict[int, Link] = {}
    for _ in range(limits.NESTING):
        ready = {
            place: _build_link(raw, known)
            for place, raw in enumerate(raw_links)
            if place not in resolved and raw.ends and all(end.key in known for end in raw.ends)
        }
        if not ready:
            break
        resolved |= ready
        known |= {raw_links[place].key: link for place, link in ready.items()}
        known.pop("", None)
    return [(raw_links[place], resolved[place]) for place in sorted(resolved)]


def notes_of(resolved: Iterable[ResolvedSpan | ResolvedLink]) -> list[Note]:
    """Return the notes of a file's spans and links."""
    return [Note(target, name, text) for raw, target in resolved for name, text in raw.notes]


def plain_relation(key: str, label: str, source: str, target: str) -> RawLink:
    """Return a relation from one span to another, by their keys."""
    return RawLink("relation", label, [RawEnd(SOURCE, source), RawEnd(TARGET, target)], key=key)


def map_spans(
    document: Document,
    change: Callable[[Span], Span],
    change_link: Callable[[Link], Link] = lambda link: link,
) -> Document:
    """Return the document with each span changed, in its links and notes too."""

    def changed(annotation: Annotation) -> Annotation:
        return changed_link(annotation) if isinstance(annotation, Link) else change(annotation)

    def changed_link(link: Link) -> Link:
        ends = (end._replace(target=changed(end.target)) for end in link.ends)
        return change_link(link.with_ends(ends))

    return replace(
        document,
        spans=tuple(dict.fromkeys(map(change, document.spans))),
        links=tuple(dict.fromkeys(map(changed_link, document.links))),
        notes=tuple(note._replace(target=changed(note.target)) for note in document.notes),
    )


def as_annotated(document: Document, path: Path) -> AnnotatedDocument:
    """Return a session's document as a reader would give it, with an id for each annotation."""
    annotations: list[Annotation] = [*document.spans, *document.links]
    keys = {annotation: str(number) for number, annotation in enumerate(annotations)}
    notes = defaultdict[Annotation, Attributes](tuple)
    for target, name, text in document.notes:
        notes[target] += ((name, text),)
    spans = [
        RawSpan(s.ranges, s.label, attributes=s.attributes, notes=notes[s], key=keys[s])
        for s in document.spans
    ]
    links = [
        RawLink(
            link.kind,
            link.label,
            [RawEnd(end.role, keys.get(end.target, ""), end.feature) for end in link.ends],
            link.attributes,
            notes[link],
            keys[link],
        )
        for link in document.links
    ]
    return AnnotatedDocument(document.text, spans, path, doc_id=document.id, links=links)


def _build_link(raw: RawLink, known: Mapping[str, Annotation]) -> Link:
    ends = [End(end.role, known[end.key], end.feature) for end in raw.ends]
    link = Link(raw.kind, raw.label, (), raw.attributes)
    return link.with_ends(sorted(set(ends)) if raw.is_unordered else ends)
