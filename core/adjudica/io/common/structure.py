"""Refusing the attributes and links that a format cannot hold, or leaving them out on request."""

from collections.abc import Collection

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.text import plural
from adjudica.io.common.links import map_spans
from adjudica.io.common.writing import describe_span, unsupported_error
from adjudica.model.document import Document
from adjudica.model.link import SOURCE, TARGET, Annotation, Link
from adjudica.model.span import Span

ATTRIBUTES = "attributes"
_ENDS_NAMED = 3


def describe(annotation: Annotation, text: str) -> str:
    """Return a span or a link in words, for a message."""
    if isinstance(annotation, Span):
        return f"span {describe_span(annotation, text)}"
    names = [describe_span(span, text) for span in annotation.spans]
    is_pair = annotation.kind == "relation" and len(names) == 2
    more = ["…"] * (len(names) > _ENDS_NAMED)
    ends = (
        "from {} to {}".format(*names) if is_pair else f"of {', '.join(names[:_ENDS_NAMED] + more)}"
    )
    return " ".join(filter(None, [annotation.kind, annotation.label, ends]))


def link_error(document: Document, link: Link, why: str) -> InputError:
    """Return the error for a link that cannot be written."""
    return _unwritable(document, describe(link, document.text), why, [f"{link.kind}s"])


def attribute_error(document: Document, holder: Annotation, name: str, why: str) -> InputError:
    """Return the error for an attribute that cannot be written."""
    what = f"attribute {name} of the {describe(holder, document.text)}"
    return _unwritable(document, what, why, [ATTRIBUTES])


def refuse_unheld(documents: Collection[Document], holds: Collection[str], name: str) -> None:
    """Refuse the first attribute or link of a kind that the format `name` does not hold."""
    firsts: dict[str, tuple[Document, Annotation]] = {}
    for document in documents:
        annotations: list[Annotation] = [*document.spans, *document.links]
        for annotation in annotations:
            if isinstance(annotation, Link):
                firsts.setdefault(f"{annotation.kind}s", (document, annotation))
            if annotation.attributes:
                firsts.setdefault(ATTRIBUTES, (document, annotation))
    if unheld := [kind for kind in firsts if kind not in holds]:
        document, annotation = firsts[unheld[0]]
        what = describe(annotation, document.text)
        if unheld[0] == ATTRIBUTES:
            what = f"attribute {annotation.attributes[0][0]} of the {what}"
        raise _unwritable(document, what, f"there are no {unheld[0]} in {name}", unheld)


def require_plain_relations(document: Document, format_name: str) -> None:
    """Refuse a relation that is more than an arrow from one span to another."""
    for link in document.links:
        if link.kind == "relation" and not is_plain_relation(link):
            roles = " and ".join(end.role or "none" for end in link.ends)
            is_nested = any(isinstance(end.target, Link) for end in link.ends)
            fault = "joins only spans" if is_nested else f"has no place for the roles {roles}"
            raise link_error(document, link, f"a relation in {format_name} {fault}")


def require_plain_annotations(document: Document, format_name: str) -> None:
    """Refuse a span with a gap, and a relation that is not plain."""
    require_plain_relations(document, format_name)
    for span in document.spans:
        if len(span.ranges) > 1:
            raise unsupported_error(document, span, "has a gap", format_name, "brat or jsonl")


def is_plain_relation(link: Link) -> bool:
    """Say whether a link goes from one span to another, and has no roles of its own."""
    ends = [(end.role, end.feature, isinstance(end.target, Span)) for end in link.ends]
    return link.kind == "relation" and ends == [(SOURCE, "", True), (TARGET, "", True)]


def report_lost_notes(document: Document, size: int, why: str) -> list[Diagnostic]:
    """Return a diagnostic that counts the notes of a document which are not written."""
    message = f"Document {document.id}: left out, as {why}: {plural(size, 'note')}."
    return [Diagnostic("lost-notes", message)] if size else []


def leave_out(document: Document, kinds: Collection[str]) -> Document:
    """Return the document without its attributes, relations, events or chains, as `kinds` says."""

    def stays(annotation: Annotation) -> bool:
        return isinstance(annotation, Span) or (
            f"{annotation.kind}s" not in kinds and all(stays(end.target) for end in annotation.ends)
        )

    document = replace(
        document,
        links=tuple(filter(stays, document.links)),
        notes=tuple(note for note in document.notes if stays(note.target)),
    )
    if ATTRIBUTES not in kinds:
        return document
    return map_spans(document, lambda span: span.bare, lambda link: link._replace(attributes=()))


def _unwritable(document: Document, what: str, why: str, kinds: Collection[str]) -> InputError:
    options = " ".join(f"--without {kind}" for kind in kinds)
    return InputError(
        f"Document {document.id}: the {what} cannot be written, as {why}.",
        remedy=f"Export with --format jsonl, which holds everything, or with {options}.",
    )
