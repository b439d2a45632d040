"""What joins spans: a relation, an event with its slots, or a chain."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from adjudica.model.span import Attributes, Range, Span, group_connected, merge_ranges

LinkKind = Literal["relation", "event", "chain"]
SOURCE, TARGET = "Arg1", "Arg2"
"""The roles of a relation's ends, unless its file names them."""


class End(NamedTuple):
    """One end of a link: a span, or another link such as a nested event."""

    role: str
    target: "Span | Link"
    feature: str = ""
    """In WebAnno and UIMA: the feature that holds this slot."""


class Link(NamedTuple):
    """A relation, an event or a chain. It holds its ends by value, so ids play no part.

    It is stored as an array, by which a decoder tells it from a span.
    """

    kind: LinkKind
    label: str
    ends: tuple[End, ...]
    """A relation has its source, then its target. An event has its trigger, with no role, then its
    slots in sorted order. A chain has its members, each with the label of the step to the next.
    """
    attributes: Attributes = ()

    @property
    def spans(self) -> list[Span]:
        """The spans that it joins, those of nested links included."""
        targets = (end.target for end in self.ends)
        return [s for t in targets for s in (t.spans if isinstance(t, Link) else [t])]

    @property
    def ranges(self) -> tuple[Range, ...]:
        """The ranges that its spans cover."""
        return merge_ranges(self.spans)

    @property
    def extent(self) -> Range:
        """The range from the start of its first span to the end of its last."""
        edges = [edge for span in self.spans for edge in span.extent]
        return min(edges), max(edges)

    def with_ends(self, ends: Iterable[End]) -> "Link":
        """Return the link with other ends. An event's slots are put in order."""
        first, *others = ends
        return self._replace(
            ends=(first, *(sorted(set(others)) if self.kind == "event" else others))
        )

    def __lt__(self, other: object) -> bool:
        """Sort after every span, so that one sorted sequence can hold both."""
        return isinstance(other, Link) and self._order < other._order

    def __gt__(self, other: object) -> bool:
        return not isinstance(other, Link) or self._order > other._order

    @property
    def _order(self) -> tuple[object, ...]:
        return self.ends, self.kind, self.label, self.attributes


Annotation = Span | Link


class Note(NamedTuple):
    """An annotator's remark on a span or a link. It is never compared."""

    target: Annotation
    name: str
    """What the file calls such a note."""
    text: str


def spans_among(annotations: Iterable[Annotation]) -> tuple[Span, ...]:
    return tuple(annotation for annotation in annotations if isinstance(annotation, Span))


def links_among(annotations: Iterable[Annotation]) -> tuple[Link, ...]:
    return tuple(annotation for annotation in annotations if isinstance(annotation, Link))


def split_chains(links: Iterable[Link]) -> Iterator[Link]:
    """Yield the links with each chain as its steps, so that one odd member is one difference."""
    for link in links:
        if link.kind == "chain":
            yield from (link.with_ends([a, End("", b.target)]) for a, b in pairwise(link.ends))
        else:
            yield link


def join_chains(links: Iterable[Link]) -> Iterator[Link]:
    """Yield the links with the steps that share a member as one chain."""
    steps = []
    for link in sorted(links):
        if link.kind == "chain":
            steps.append(link)
        else:
            yield link
    for group in group_connected(steps, lambda s: [(s.label, end.target) for end in s.ends]):
        following = {step.ends[0].target: step.ends[1].target for step in group}
        roles = {step.ends[0].target: step.ends[0].role for step in group}
        members = sorted({end.target for step in group for end in step.ends})
        path = sorted({*members} - {*following.values()})[:1]
        while path and path[-1] in following and len(path) <= len(members):
            path.append(following[path[-1]])
        # Steps from several annotators may fork. Then the members stand in text order.
        ordered = path if sorted(path) == members else members
        roles.pop(ordered[-1], None)
        yield group[0].with_ends(End(roles.get(member, ""), member) for member in ordered)
