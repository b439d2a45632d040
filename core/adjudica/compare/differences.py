"""How two sides differ where they do not match: each difference has one kind, and counts once.

The first side is the gold, or an annotator in its place. Swapping the sides swaps "missed" and
"spurious", and changes nothing else.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from adjudica.model.link import Annotation, End, Link, links_among, spans_among, split_chains
from adjudica.model.span import Attributes, Span

DifferenceKind = Literal["missed", "spurious", "edges", "label", "attribute", "link"]
Item = TypeVar("Item", covariant=True)
T = TypeVar("T")

_LEAST_DICE = 0.5
"""Items with other labels are one difference only if they mostly cover the same."""
_FEW_PAIRS = 25
"""So many are quicker to compare one by one than through an index."""


class Difference(Struct, Generic[Item], frozen=True):
    """An item of one side and what the other has in its place, if anything."""

    kind: DifferenceKind
    gold: Item | None
    predicted: Item | None
    attribute: str = ""
    """The name of the attribute that differs."""

    @property
    def items(self) -> list[Item]:
        return [item for item in (self.gold, self.predicted) if item is not None]


class Footprint(Struct, frozen=True, gc=False):
    """An item's label, and what it covers: offsets, or words where it has none."""

    label: str
    covered: frozenset[Hashable]


def classify_unmatched(
    gold: Sequence[T], predicted: Sequence[T], footprint: Callable[[T], Footprint]
) -> list[Difference[T]]:
    """Classify the items that a match rule left over, as label, edges, missed or spurious.

    Items on the same place pair first, then those with the same label, the closest first. Ties go
    to the earlier item.
    """
    partners: dict[int, tuple[int, bool]] = {}
    if gold and predicted:
        partners = _pair_closest([*map(footprint, gold)], [*map(footprint, predicted)])
    differences: list[Difference[T]] = []
    unpaired = dict(enumerate(predicted))
    for number, item in enumerate(gold):
        if number in partners:
            partner, is_relabelled = partners[number]
            kind: DifferenceKind = "label" if is_relabelled else "edges"
            differences.append(Difference(kind, item, unpaired.pop(partner)))
        else:
            differences.append(Difference("missed", item, None))
    for item in unpaired.values():
        differences.append(Difference("spurious", None, item))
    return differences


def _pair_closest(
    gold: Sequence[Footprint], predicted: Sequence[Footprint]
) -> dict[int, tuple[int, bool]]:
    """Return the partner of each gold item that has one, and whether its label differs."""
    options = []
    for number, partner in _neighbours(gold, predicted):
        one, other = gold[number], predicted[partner]
        dice = 2 * len(one.covered & other.covered) / (len(one.covered) + len(other.covered) or 1)
        is_relabelled = one.label != other.label
        if dice > (_LEAST_DICE if is_relabelled else 0):
            options.append((dice < 1, is_relabelled, -dice, number, partner))
    partners: dict[int, tuple[int, bool]] = {}
    taken = set()
    for _, is_relabelled, _, number, partner in sorted(options):
        if number not in partners and partner not in taken:
            partners[number] = partner, is_relabelled
            taken.add(partner)
    return partners


def _neighbours(
    gold: Sequence[Footprint], predicted: Sequence[Footprint]
) -> Iterable[tuple[int, int]]:
    """Return pairs of items by number, among them all that cover something in common."""
    if len(gold) * len(predicted) <= _FEW_PAIRS:
        return product(range(len(gold)), range(len(predicted)))
    covering = defaultdict(list)
    for number, other in enumerate(predicted):
        for part in other.covered:
            covering[part].append(number)
    return (
        (number, partner)
        for number, one in enumerate(gold)
        for partner in {n for part in one.covered for n in covering.get(part, ())}
    )


def span_footprint(span: Span) -> Footprint:
    return Footprint(span.label, frozenset().union(*(range(*part) for part in span.ranges)))


def annotation_differences(
    gold: Collection[Annotation], predicted: Collection[Annotation]
) -> Iterator[Difference[Annotation]]:
    """Compare two sides' spans and links in one text, by their offsets.

    A link does not differ merely because a span of it does: that counts for the span.
    """
    first, second = ({*spans_among(side)} for side in (gold, predicted))
    stand_ins: tuple[dict[Span, Span | None], ...] = {}, {}
    for difference in classify_unmatched(
        sorted(first - second), sorted(second - first), span_footprint
    ):
        one, other = difference.gold, difference.predicted
        for side, span in zip(stand_ins, (one, other), strict=True):
            if span:
                side[span] = one if other else None
        if one and other and one.bare == other.bare:
            yield from _attribute_differences(one, other)
        else:
            yield difference
    links = ({*split_chains(links_among(side))} for side in (gold, predicted))
    yield from _link_differences(*map(_by_shape, links, stand_ins))


def attribute_values(attributes: Attributes, name: str) -> tuple[str, ...]:
    return tuple(value for key, value in attributes if key == name)


def _attribute_differences(one: Annotation, other: Annotation) -> Iterator[Difference[Annotation]]:
    for name in sorted({name for name, _ in {*one.attributes} ^ {*other.attributes}}):
        yield Difference("attribute", one, other, name)


def _by_shape(
    links: Iterable[Link], stand_ins: Mapping[Span, Span | None]
) -> dict[Link, set[Link]]:
    by_shape = defaultdict(set)
    for link in links:
        if shape := _shape(link, stand_ins):
            by_shape[shape].add(link)
    return by_shape


def _shape(link: Link, stand_ins: Mapping[Span, Span | None]) -> Link | None:
    """Return a link without attributes, on the spans that both sides have in some form."""
    targets = [
        _shape(target, stand_ins) if isinstance(target, Link) else stand_ins.get(target, target)
        for _, target, _ in link.ends
    ]
    if not all(targets[:1] if link.kind == "event" else targets):
        return None
    ends = [End(e.role, t, e.feature) for e, t in zip(link.ends, targets, strict=True) if t]
    is_typed_by_trigger = link.kind == "event" and link.label == link.ends[0].target.label
    label = ends[0].target.label if is_typed_by_trigger else link.label
    return Link(link.kind, label, ()).with_ends(ends)


def _link_differences(
    gold: Mapping[Link, set[Link]], predicted: Mapping[Link, set[Link]]
) -> Iterator[Difference[Annotation]]:
    unmatched: tuple[list[Link], list[Link]] = [], []
    footprints: dict[Link, Footprint] = {}
    for shape in sorted({*gold, *predicted}):
        first, second = gold.get(shape, set()), predicted.get(shape, set())
        sides = sorted(first - second), sorted(second - first)
        for one, other in zip(*sides, strict=False):
            yield from _attribute_differences(one, other)
        # An event is known by its trigger, and any other link by its ends.
        known_by = shape.ends[:1] if shape.kind == "event" else shape.ends
        footprint = Footprint(shape.label, frozenset((shape.kind, e.target) for e in known_by))
        for links, side in zip(unmatched, sides, strict=True):
            links += side[min(map(len, sides)) :]
            footprints |= dict.fromkeys(side, footprint)
    for difference in classify_unmatched(*unmatched, footprints.__getitem__):
        yield Difference("link", difference.gold, difference.predicted)
