"""What the gold changes in a file, so that all else in it can stay."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from adjudica.base.errors import InputError
from adjudica.formats.shared.offsets import tidy_ranges
from adjudica.formats.shared.sheets import RawSpan, RevisedDocument
from adjudica.model.document import Document
from adjudica.model.span import Span

Homes = dict[str, Counter[str | None]]
"""How often each label is on each layer."""


class Changes(NamedTuple):
    """Marks are known by their place among those of the file."""

    changed: dict[int, Span]
    merged: dict[int, int]
    """Each that is now a part of another, which takes over what points to it."""
    removed: set[int]
    added: list[Span]


def homes_of(corpus: Iterable[RevisedDocument]) -> Homes:
    homes: Homes = defaultdict(Counter)
    for sheet, _ in corpus:
        for mark in sheet.marks:
            homes[mark.label][mark.layer] += 1
    return dict(homes)


def changes(marks: Sequence[RawSpan], revised: RevisedDocument, homes: Homes) -> Changes:
    """`marks` are the file's, those of labels that were not curated among them."""
    sheet, document = revised
    curated = {(mark.layer, mark.label) for mark in sheet.marks}
    spans = [Span(tuple(tidy_ranges(mark, sheet.text)), mark.label) for mark in marks]
    gold = set(document.spans)
    fresh = sorted(gold - set(spans))
    gone = {
        place: span
        for place, (mark, span) in enumerate(zip(marks, spans, strict=True))
        if span.ranges and span not in gold and (mark.layer, mark.label) in curated
    }
    offers: dict[int, list[Span]] = defaultdict(list)
    for place, new in _overlaps(gone, fresh):
        if new.label not in homes or marks[place].layer in homes[new.label]:
            offers[place].append(new)
    claims: dict[Span, list[int]] = defaultdict(list)
    for place, offered in sorted(offers.items()):
        likeness = [_likeness(gone[place], new) for new in offered]
        if likeness.count(max(likeness)) == 1:
            claims[offered[likeness.index(max(likeness))]].append(place)
    changed, merged = dict[int, Span](), dict[int, int]()
    for new, places in claims.items():
        best = max(_likeness(gone[place], new) for place in places)
        first, *rest = (place for place in places if _likeness(gone[place], new) == best)
        parts = sorted(gone[place].extent for place in (first, *rest))
        apart = all(a[1] <= b[0] for a, b in pairwise(parts))
        one_layer = all(marks[place].layer == marks[first].layer for place in rest)
        if one_layer and (apart or all(gone[place] == gone[first] for place in rest)):
            changed[first] = new
            merged |= dict.fromkeys(rest, first)
    removed = gone.keys() - changed.keys() - merged.keys()
    return Changes(changed, merged, removed, sorted({*fresh} - {*changed.values()}))


def _likeness(old: Span, new: Span) -> tuple[bool, bool]:
    return old.ranges == new.ranges, old.label == new.label


def _overlaps(gone: dict[int, Span], fresh: Sequence[Span]) -> Iterator[tuple[int, Span]]:
    """In one sweep, as a gold may change every span of a long document."""
    waiting = sorted(fresh, key=lambda span: span.extent, reverse=True)
    near: list[Span] = []
    for place, old in sorted(gone.items(), key=lambda entry: entry[1].extent):
        while waiting and waiting[-1].extent[0] < old.extent[1]:
            near.append(waiting.pop())
        near = [new for new in near if new.extent[1] > old.extent[0]]
        for new in near:
            if any(a < d and c < b for a, b in old.ranges for c, d in new.ranges):
                yield place, new


def named(span: Span | RawSpan, text: str) -> str:
    words = " … ".join(" ".join(text[start:end].split()) for start, end in span.ranges)
    words = words if len(words) <= 60 else f"{words[:30]}…{words[-29:]}"
    return f"{words!r} ({span.label or 'no label'})"


def refusal(
    document: Document, span: Span, why: str, remedy: str = "", able: str = "jsonl"
) -> InputError:
    """`able` names the formats that can hold the span."""
    name = named(span, document.text)
    return InputError(
        f"Document {document.id}: the span {name} cannot be written, as {why}.",
        remedy=f"{remedy or 'Change the span'}, or export with --format {able}.",
    )


def losses(document: Document, lost: Sequence[str]) -> list[str]:
    """The notice that names everything which went with a span."""
    notice = f"Document {document.id}: removed with the spans that they need: {'; '.join(lost)}."
    return [notice] if lost else []


def layer_for(
    span: Span, document: Document, homes: Homes, layers: Iterable[str | None]
) -> str | None:
    """That of a new span: where its label is in use, or the only one. None if there is none."""
    names = sorted(filter(None, set(layers)))
    if span.label in homes:
        return homes[span.label].most_common(1)[0][0]
    if span.label in names:
        return span.label
    used = sorted({name for home in homes.values() for name in home if name})
    if len(names := used or names) > 1:
        why = f"it could belong to any of the layers {', '.join(names)}"
        raise refusal(document, span, why, "Curate one layer at a time with --layer")
    return names[0] if names else None
