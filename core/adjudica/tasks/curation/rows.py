"""Spans and links as exports list them, imports give them, and messages name them."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import DecodeError, Struct
from msgspec.json import decode

from adjudica.base.errors import InputError
from adjudica.model.link import Annotation, End, Link, LinkKind
from adjudica.model.span import FLAG, Attributes, Range, Span

Words = Callable[[Span], str]
"""Gives the words of a span."""


class _Imported(Struct):
    """A span, a link or a link's end, as an import has it."""

    start: int = -1
    end: int = -1
    label: str | None = None
    ranges: tuple[Range, ...] = ()
    attributes: dict[str, str | list[str]] = {}
    kind: LinkKind | None = None
    ends: "tuple[_Imported, ...]" = ()
    role: str = ""
    feature: str = ""


def annotation_row(annotation: Annotation, words: Words | None = None) -> dict[str, object]:
    """Return a span or a link as an export lists it. Only a link has a `kind` and `ends`."""
    start, end = annotation.extent
    row: dict[str, object] = {"start": start, "end": end, "label": annotation.label}
    if words:
        row["text"] = words(Span(annotation.ranges))
    if isinstance(annotation, Link):
        row |= {"kind": annotation.kind, "ends": [_end_row(e, words) for e in annotation.ends]}
    elif annotation.ranges[1:]:
        row["ranges"] = [list(pair) for pair in annotation.ranges]
    values = defaultdict(list)
    for name, value in annotation.attributes:
        values[name].append(value)
    attributes = {name: several if several[1:] else several[0] for name, several in values.items()}
    return row | ({"attributes": attributes} if attributes else {})


def _end_row(end: End, words: Words | None) -> dict[str, object]:
    feature = {"feature": end.feature} if end.feature else {}
    return {"role": end.role, **feature, **annotation_row(end.target, words)}


def parse_annotations(cell: str | None) -> tuple[Annotation, ...]:
    """Parse a JSON list of what `annotation_row` gives."""
    try:
        return tuple(map(_annotation, decode(cell or "", type=list[_Imported])))
    except (DecodeError, RecursionError) as error:
        remedy = 'Write them as [{"start": 0, "end": 6, "label": "PER"}], counting in the document.'
        raise InputError(f"an edit needs its spans ({error}).", remedy=remedy) from None


def _annotation(row: _Imported) -> Annotation:
    pairs = {
        (name, value)
        for name, given in row.attributes.items()
        for value in ([given] if isinstance(given, str) else given)
    }
    label, attributes = row.label or "", tuple(sorted(pairs))
    if not (row.kind or row.ends):
        return Span(row.ranges or ((row.start, row.end),), label, attributes)
    if not (row.kind and row.ends) or (row.kind != "event" and len(row.ends) != 2):
        raise InputError(
            f"the link {label!r} lacks its kind or its ends.",
            remedy="An event has its trigger and then its slots. A relation has two ends, and so "
            "has each step of a chain.",
        )
    ends = (End(end.role, _annotation(end), end.feature) for end in row.ends)
    return Link(row.kind, label, (), attributes).with_ends(ends)


def attribute_names(attributes: Attributes) -> list[str]:
    """Return attributes as `Degree=Inhibit`, and a flag as its name alone."""
    return [name if value == FLAG else f"{name}={value}" for name, value in attributes]


def describe_annotation(annotation: Annotation, words: Words) -> str:
    """Describe a span as `Ann [PER]`, and a link as `Knows (Arg1: Ann, Arg2: Bo)`."""
    name = " ".join(filter(None, [annotation.label, *attribute_names(annotation.attributes)]))
    if not isinstance(annotation, Link):
        return f"{words(annotation)} [{name}]".removesuffix(" []")
    return f"{name or annotation.kind} ({', '.join(_describe_ends(annotation.ends, words))})"


def _describe_ends(ends: Iterable[End], words: Words) -> Iterable[str]:
    for role, target, feature in ends:
        filler = describe_annotation(target, words) if isinstance(target, Link) else words(target)
        yield f"{role or feature}: {filler}".removeprefix(": ")
