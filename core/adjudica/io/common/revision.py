"""Working out what a file's spans and links become, so that it holds the gold.

This is the same for every format. A writer then only has to spell out the result.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import ClassVar, Self

from adjudica.io.common.links import resolve_links
from adjudica.io.common.offsets import normalize_ranges
from adjudica.io.common.spans import AnnotatedDocument, RawEnd, RawLink, RawSpan, RevisedDocument
from adjudica.io.common.writing import LabelLayers, describe_span, match_spans
from adjudica.model.document import Document
from adjudica.model.link import Annotation, Link
from adjudica.model.span import Attributes, Span


def unannotated(document: Document) -> RevisedDocument:
    """Return a document as the revision of a file that has nothing in it yet."""
    return RevisedDocument(AnnotatedDocument(document.text, (), Path()), document)


class Revision:
    """A file's spans and links, by their keys, once the gold has taken the curated ones' place.

    What was not curated stays. Such a link follows a span that was edited, and loses one that went.
    """

    FEWEST_EVENT_ENDS: ClassVar[int] = 2
    """The ends without which an event is gone. In most formats it needs a slot."""

    def __init__(
        self,
        spans: Sequence[RawSpan],
        links: Sequence[RawLink],
        revised: RevisedDocument,
        label_layers: LabelLayers | None = None,
    ) -> None:
        original, self.document = revised
        self.spans: dict[str, RawSpan] = {}
        self.links = {link.key: link for link in links}
        self.edited: set[str] = set()
        """The keys of the spans and links that are new or changed."""
        self.removed: dict[str, str | None] = {}
        """The keys of those that are gone, each with any span that takes over its links."""
        self.lost: list[str] = []
        """The links that were not curated, and went with their spans."""
        self.gold: dict[str, Annotation] = {}
        """What each key stands for in the gold."""
        self._label_layers = label_layers or LabelLayers(())
        self._keys: dict[Annotation, list[str]] = defaultdict(list)
        self._new_keys = (f"+{number}" for number in count(1))
        self._wanted = {*self.document.spans, *self.document.links}
        self._notes: dict[Annotation, Attributes] = defaultdict(tuple)
        for note in self.document.notes:
            self._notes[note.target] += ((note.name, note.text),)
        self._labels = {(raw.layer, raw.label) for raw in original.spans}
        placed = [(raw, self._as_span(raw)) for raw in spans]
        resolved = resolve_links(links, [pair for pair in placed if self._is_curated(*pair)])
        new_links = sorted({*self.document.links} - {link for _, link in resolved})
        self._revise_spans(placed, {span for link in new_links for span in link.spans})
        self._revise_links(resolved, new_links)
        names = {raw.key: raw for raw in spans}
        # A link that goes can be an end of another.
        while loose := [
            raw
            for key, raw in self.links.items()
            if key not in self.gold and any(end.key in self.removed for end in raw.ends)
        ]:
            for raw in loose:
                self._mend(raw, names)

    @classmethod
    def of_record(cls, revised: RevisedDocument) -> Self:
        """Return the revision of a document that was read from a JSON object.

        A link with an end that has no key names something that is not there. It is removed, as a
        new span could come to have that name.
        """
        revision = cls(revised.original.record.spans, revised.original.links, revised)
        while broken := [
            link
            for link in revision.links.values()
            if any(not end.key or end.key in revision.removed for end in link.ends)
        ]:
            for link in broken:
                revision._remove(link.key)
                revision.lost.append(f"a {link.kind} {link.label} with an end that is not there")
        return revision

    @property
    def is_unchanged(self) -> bool:
        """Whether the file holds the gold as it is."""
        return not (self.edited or self.removed)

    def spans_in_order(self) -> list[RawSpan]:
        """Return the spans in text order, or in the file's if nothing changes."""
        spans = [*self.spans.values()]
        return (
            spans
            if self.is_unchanged
            else sorted(spans, key=lambda raw: (raw.ranges[0], raw.label))
        )

    def _as_span(self, raw: RawSpan) -> Span:
        return Span(tuple(normalize_ranges(raw, self.document.text)), raw.label, raw.attributes)

    def _is_curated(self, raw: RawSpan, span: Span) -> bool:
        return bool(span.ranges) and (raw.layer, raw.label) in self._labels

    def _revise_spans(self, placed: Sequence[tuple[RawSpan, Span]], linked: set[Span]) -> None:
        annotations: dict[str, list[tuple[RawSpan, Span]]] = defaultdict(list)
        for raw, span in placed:
            annotations[raw.key].append((raw, span))
        kept = [pair for labels in annotations.values() for pair in self._enter(labels, linked)]
        leaving = {}
        for place, (raw, span) in enumerate(kept):
            if span in self._wanted:
                self._register(raw.key, span)
                if self._lacks_notes(raw, span):
                    self._put_span(raw.key, span, raw.layer)
            elif self._is_curated(raw, span):
                leaving[place] = span
        coming = sorted({*self.document.spans} - {span for _, span in placed})
        layers = [raw.layer for raw, _ in kept]
        changed, merged, removed, added = match_spans(leaving, coming, layers, self._label_layers)
        for place, span in changed.items():
            self._register(self._put_span(kept[place][0].key, span, layers[place]), span)
        for place in sorted([*removed, *merged]):
            self._remove(
                kept[place][0].key, kept[merged[place]][0].key if place in merged else None
            )
        for span in added:
            self._add_span(span)

    def _enter(
        self, labels: list[tuple[RawSpan, Span]], linked: set[Span]
    ) -> list[tuple[RawSpan, Span]]:
        """Enter one annotation of the file, which is a span for each of its labels.

        Its links hold on to the first. If any label is to change, each becomes an annotation.
        """
        labels.sort(key=lambda p: (p[1] not in self._wanted, self._is_curated(*p), p[1]))
        first, *others = labels
        key = first[0].key
        self.spans[key] = first[0]
        stay = (
            not self._is_curated(raw, span)
            or (span in self._wanted and not self._lacks_notes(raw, span))
            for raw, span in labels
        )
        if not others or (all(stay) and linked.isdisjoint(span for _, span in others)):
            return [first]
        apart = [first, *((raw._replace(key=next(self._new_keys)), span) for raw, span in others)]
        self.spans |= {raw.key: raw for raw, _ in apart}
        self.edited |= {raw.key for raw, _ in apart}
        return apart

    def _revise_links(self, old: Iterable[tuple[RawLink, Link]], new: Iterable[Link]) -> None:
        for raw, link in old:
            if link not in self._wanted:
                self._remove(raw.key)
                continue
            self._register(raw.key, link)
            if self._lacks_notes(raw, link):
                self.links[raw.key] = raw._replace(notes=self._notes[link])
                self.edited.add(raw.key)
        self._add_links(new)

    def _add_links(self, links: Iterable[Link]) -> None:
        for link in links:
            if not self._keys[link]:
                self._add_link(link)

    def _add_link(self, link: Link) -> str:
        ends = [
            RawEnd(end.role, self._key_of_end(link, place), end.feature)
            for place, end in enumerate(link.ends)
        ]
        key = next(self._new_keys)
        self.links[key] = RawLink(
            link.kind, link.label, ends, link.attributes, self._notes[link], key
        )
        self.edited.add(key)
        return self._register(key, link)

    def _key_of_end(self, link: Link, place: int) -> str:
        """Return the key of the annotation that is to be one end of a new link."""
        target = link.ends[place].target
        if self._keys[target]:
            return self._keys[target][0]
        return self._add_link(target) if isinstance(target, Link) else self._add_span(target)

    def _add_span(self, span: Span) -> str:
        return self._register(self._put_span(next(self._new_keys), span, None), span)

    def _put_span(self, key: str, span: Span, layer: str | None) -> str:
        self.spans[key] = RawSpan(
            span.ranges, span.label, None, None, layer, span.attributes, self._notes[span], key
        )
        self.edited.add(key)
        return key

    def _register(self, key: str, annotation: Annotation) -> str:
        self.gold[key] = annotation
        self._keys[annotation].append(key)
        return key

    def _remove(self, key: str, successor: str | None = None) -> None:
        self.spans.pop(key, None)
        self.links.pop(key, None)
        self.edited.discard(key)
        self.removed[key] = successor

    def _lacks_notes(self, raw: RawSpan | RawLink, annotation: Annotation) -> bool:
        return not {*self._notes.get(annotation, ())} <= {*raw.notes}

    def _mend(self, raw: RawLink, spans: dict[str, RawSpan]) -> None:
        """Point a link that was not curated to its spans' successors, and drop the other ends."""
        keys = [self.removed.get(end.key, end.key) for end in raw.ends]
        ends = [end._replace(key=key) for end, key in zip(raw.ends, keys, strict=True) if key]
        is_loop = raw.kind == "relation" and len({*keys}) < len({end.key for end in raw.ends})
        name = " ".join(filter(None, [raw.kind, raw.label]))
        gone = " and ".join(
            describe_span(spans[end.key], self.document.text)
            for end, key in zip(raw.ends, keys, strict=True)
            if end.key in spans and (is_loop or not key)
        )
        fewest = self.FEWEST_EVENT_ENDS if raw.kind == "event" else 2
        is_broken = not all(end.key for end in raw.ends)
        if is_loop or is_broken or len(ends) < fewest or (raw.kind == "event" and not keys[0]):
            self._remove(raw.key)
            self.lost.append(f"the {name} at {gone}".removesuffix(" at "))
        else:
            self.links[raw.key] = raw._replace(ends=ends)
            self.edited.add(raw.key)
            self.lost += [f"{gone} in the {name}"] * bool(gone)
