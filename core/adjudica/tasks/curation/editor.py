"""The state of a curator's editor: the span editor's, with the links that hold its spans."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from msgspec import structs

from adjudica.model.link import Annotation, Link, links_among, spans_among
from adjudica.model.span import Attributes, Span
from adjudica.session.judging.editor import EditedSpan, SpanEditor
from adjudica.tasks.curation.structure import follow

Piece = tuple[Annotation, str]
"""A span or a link, with its owner."""


class EditedLink(NamedTuple):
    """A link in the editor, with what it belongs to."""

    link: Link
    owner: str = ""


@dataclass(frozen=True)
class GoldEditor(SpanEditor):
    """A text with spans and links. A link follows each edit of a span or link that it holds."""

    links: tuple[EditedLink, ...] = ()

    @property
    def everything(self) -> tuple[Piece, ...]:
        return (*self.pieces, *self.links)

    def holding(self, pieces: Iterable[Piece]) -> Self:
        """Return the editor with these spans and links in place of its own, and none selected."""
        ordered = sorted({*pieces})
        return replace(
            self,
            pieces=tuple(EditedSpan(a, owner) for a, owner in ordered if isinstance(a, Span)),
            links=tuple(EditedLink(a, owner) for a, owner in ordered if isinstance(a, Link)),
            selected_index=None,
        )

    def take(self, owner: str, version: Iterable[Annotation]) -> Self:
        """Replace all that an owner has. Select its first link's first span, or its first span."""
        version = tuple(version)
        others = (piece for piece in self.everything if piece[1] != owner)
        editor = self.holding([*others, *((member, owner) for member in version)])
        pieces = {piece.span: piece for piece in editor.pieces}
        spans = [
            *(span for link in links_among(version) for span in link.spans),
            *spans_among(version),
        ]
        return editor.select(next((pieces[span] for span in spans if span in pieces), None))

    def links_at(self, span: Span) -> list[Link]:
        """Return the links with an end on a span. Those that start from it come first."""
        links = (link for link, _ in self.links if any(end.target == span for end in link.ends))
        return sorted(links, key=lambda link: link.ends[0].target != span)

    def add_link(self, link: Link, owner: str) -> Self:
        return replace(self, links=tuple(sorted({*self.links, EditedLink(link, owner)})))

    def substitute(self, old: Annotation, new: Annotation | None) -> Self:
        """Put a span or a link in the place of another, or drop that."""
        pieces = ((new if member == old else member, owner) for member, owner in self.everything)
        editor = self.holding((member, owner) for member, owner in pieces if member)
        selected = self.current
        if selected and selected.span == old and isinstance(new, Span):
            selected = selected._replace(span=new)
        return editor.select(selected)._following({old: new})

    def set_attributes(self, annotation: Annotation, attributes: Attributes) -> Self:
        if isinstance(annotation, Link):
            return self.substitute(annotation, annotation._replace(attributes=attributes))
        return self.substitute(annotation, structs.replace(annotation, attributes=attributes))

    def relabel_link(self, link: Link, label: str) -> Self:
        """Give a link another label. A trigger that bore the event's label gets it too."""
        trigger = link.ends[0].target
        if link.kind == "event" and isinstance(trigger, Span) and trigger.label == link.label:
            return self.substitute(trigger, structs.replace(trigger, label=label))
        return self.substitute(link, link._replace(label=label))

    def _with_pieces(self, others: Iterable[EditedSpan], new: list[EditedSpan]) -> Self:
        editor = super()._with_pieces(others, new)
        if not self.links:
            return editor
        gone = {piece.span for piece in self.pieces} - {piece.span for piece in editor.pieces}
        return editor._following(dict.fromkeys(gone, new[0].span if new else None))

    def _following(self, successors: Mapping[Annotation, Annotation | None]) -> Self:
        moved = follow([link for link, _ in self.links], lambda old: successors.get(old, old))
        links = {EditedLink(new, owner) for old, owner in self.links if (new := moved[old])}
        return replace(self, links=tuple(sorted(links)))


def with_attribute(attributes: Attributes, name: str, value: str) -> Attributes:
    """Return attributes with one set to a value, or without that value if they have it."""
    if (name, value) in attributes:
        return tuple(pair for pair in attributes if pair != (name, value))
    others = [pair for pair in attributes if pair[0] != name]
    has_several = len(attributes) - len(others) > 1
    return tuple(sorted([*(attributes if has_several else others), (name, value)]))
