"""Links in curation: which are decided together, and how they follow a span that changes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Set
from itertools import combinations

from adjudica.model.document import Document
from adjudica.model.link import (
    Annotation,
    End,
    Link,
    join_chains,
    links_among,
    spans_among,
    split_chains,
)
from adjudica.model.span import Span, group_connected, group_overlapping

MOST_LINKS = 2
"""How many of one annotator's links a site gathers, so that its versions fit a screen."""

Successor = Callable[[Annotation], Annotation | None]
"""Gives what stands in the place of a span or a link: itself, another, or nothing."""


def annotations_in(document: Document) -> tuple[Annotation, ...]:
    """Return a document's spans and links in order, with each chain as its steps."""
    return tuple(sorted({*document.spans, *split_chains(document.links)}))


def stacked_chains(links: Iterable[Link]) -> Iterator[tuple[Link, ...]]:
    """Yield the groups of chains that share a member, and that their steps cannot tell apart."""
    chains = sorted(link for link in links if link.kind == "chain")
    yield from (tuple(group) for group in group_connected(chains, _members) if group[1:])


def whole_links(links: Collection[Link], stacked: Iterable[tuple[Link, ...]]) -> tuple[Link, ...]:
    """Return links with their steps joined to chains. Steps that were `stacked` are so again."""
    by_steps = {frozenset(split_chains(group)): group for group in stacked}
    whole = [link for link in links if link.kind != "chain"]
    for steps in group_connected((link for link in links if link.kind == "chain"), _members):
        whole += by_steps.get(frozenset(steps)) or join_chains(steps)
    return tuple(sorted(whole))


def _members(chain: Link) -> list[Hashable]:
    return [(chain.label, end.target) for end in chain.ends]


def spans_of(annotation: Annotation) -> list[Span]:
    """Return a span, or those of a link. An event's trigger or a relation's source is first."""
    return annotation.spans if isinstance(annotation, Link) else [annotation]


def has_structure(annotations: Iterable[Annotation]) -> bool:
    """Return whether there is a link or an attribute among some annotations."""
    return any(isinstance(member, Link) or member.attributes for member in annotations)


def with_spans(annotation: Annotation, change: Callable[[Span], Span]) -> Annotation:
    """Return a span changed, or a link with each of its spans changed."""
    if not isinstance(annotation, Link):
        return change(annotation)
    ends = (end._replace(target=with_spans(end.target, change)) for end in annotation.ends)
    return annotation.with_ends(ends)


def without_attributes(annotation: Annotation) -> Annotation:
    if not isinstance(annotation, Link):
        return annotation.bare
    ends = (end._replace(target=without_attributes(end.target)) for end in annotation.ends)
    return annotation._replace(attributes=()).with_ends(ends)


def group_rival_links(links: Collection[Link]) -> list[list[Link]]:
    """Group events whose triggers overlap, and other links that overlap at both ends."""
    events = [link for link in links if link.kind == "event"]
    others = [link for link in links if link.kind != "event"]
    triggers = _places(link.spans[0] for link in events)
    ends = _places(_anchor(end) for link in others for end in link.ends)

    def keys(link: Link) -> list[Hashable]:
        if link.kind == "event":
            return [triggers[link.spans[0]]]
        return [(link.kind, frozenset(ends[_anchor(end)] for end in link.ends))]

    return group_connected(sorted(links), keys)


def group_annotations(
    annotations: Collection[Annotation], holders: Iterable[Set[Annotation]]
) -> list[list[Annotation]]:
    """Group the annotations that are decided together, in text order.

    Overlapping spans always are, and so are rival links. A link joins its spans, and a link that
    differs from it at one end, while that gathers no more than `MOST_LINKS` of any of the
    `holders`. It is never left apart from all of its spans.
    """
    links, holders = sorted(links_among(annotations)), list(holders)
    overlapping = group_overlapping(spans_among(annotations))
    if not links:
        return [[*group] for group in overlapping]
    inseparable: list[set[Annotation]] = [{*group} for group in overlapping]
    inseparable += ({*rivals} for rivals in group_rival_links(links))
    groups = {member: group for group in inseparable for member in group}

    def join(one: Annotation, other: Annotation) -> None:
        merged = groups[one] | groups[other]
        groups.update(dict.fromkeys(merged, merged))

    def fit(one: Annotation, other: Annotation) -> bool:
        sides = links_among(groups[one]), links_among(groups[other])
        return not all(sides) or all(
            len(held & {*sides[0], *sides[1]}) <= MOST_LINKS for held in holders
        )

    # Every event claims its trigger before any claims a slot's filler.
    pairs = [(link, link.ends[0].target) for link in links]
    pairs += ((link, end.target) for link in links for end in link.ends[1:])
    pairs = [(link, target) for link, target in pairs if target in groups]
    for one, other in (*pairs, *_differing_at_one_end(links, holders)):
        if fit(one, other):
            join(one, other)
    for link, target in pairs:
        if not spans_among(groups[link]) and isinstance(target, Span):
            join(link, target)
    distinct = (sorted(group) for group in {id(g): g for g in groups.values()}.values())
    return sorted(distinct, key=lambda group: (min(m.extent for m in group), group))


def _differing_at_one_end(
    links: Collection[Link], holders: Collection[Set[Annotation]]
) -> Iterator[tuple[Link, Link]]:
    """Pair the relations of one label and one common end that no annotator has both of."""
    by_end = defaultdict(list)
    for link in (link for link in links if link.kind != "event"):
        for side, end in enumerate(link.ends):
            by_end[link.kind, link.label, side, _anchor(end).ranges].append(link)
    for sharing in by_end.values():
        for one, other in combinations(sharing, 2):
            if not any(one in held and other in held for held in holders):
                yield one, other


def _anchor(end: End) -> Span:
    return spans_of(end.target)[0]


def _places(spans: Iterable[Span]) -> dict[Span, int]:
    """Number spans so that those which overlap have one number."""
    return {span: n for n, group in enumerate(group_overlapping({*spans})) for span in group}


def closest(old: Annotation, candidates: Iterable[Annotation]) -> Annotation | None:
    """Return the one candidate that clearly takes the place of a span or a link, if any does."""
    likeness = {new: score for new in candidates if (score := _likeness(old, new))}
    best = [new for new, score in likeness.items() if score == max(likeness.values())]
    return best[0] if len(best) == 1 else None


def _likeness(old: Annotation, new: Annotation) -> tuple[float, ...]:
    """Return a score by which replacements are ranked, or nothing if `new` is no replacement."""
    if isinstance(old, Link) and isinstance(new, Link):
        if old.kind != new.kind or not old.spans[0].overlaps(new.spans[0]):
            return ()
        shared = sum(any(a.overlaps(b) for b in new.spans) for a in old.spans)
        return (old.label == new.label, shared) if old.kind == "event" or shared > 1 else ()
    if isinstance(old, Link) or isinstance(new, Link) or not old.overlaps(new):
        return ()
    (a, b), (c, d) = old.extent, new.extent
    share = (min(b, d) - max(a, c)) / (max(b, d) - min(a, c))
    return (old.label == new.label, share) if old.label == new.label or share >= 0.5 else ()


def follow(links: Collection[Link], successor: Successor) -> Mapping[Link, Link | None]:
    """Return what becomes of each link when spans and links are replaced or dropped.

    An event outlives a slot, and a chain closes over a member that is gone. An event that was
    named after its trigger takes the trigger's new label.
    """
    after = {s.ends[0].target: s.ends[-1].target for s in links if s.kind == "chain"}

    def target_of(end: End, is_step: bool, within: tuple[Link, ...]) -> Annotation | None:
        target, passed = end.target, set()
        while is_step and not successor(target) and target in after and target not in passed:
            passed.add(target)
            target = after[target]
        new = successor(target)
        if not isinstance(new, Link):
            return new
        return None if new in within else relinked(new, within)

    def relinked(link: Link, within: tuple[Link, ...] = ()) -> Link | None:
        first, *others = (
            target_of(end, place > 0 and link.kind == "chain", (*within, link))
            for place, end in enumerate(link.ends)
        )
        targets = zip(link.ends, [first, *others], strict=True)
        ends = [end._replace(target=target) for end, target in targets if target]
        if tuple(ends) == link.ends:
            return link
        if not first or (link.kind != "event" and len({end.target for end in ends}) < 2):
            return None
        is_named_after = link.kind == "event" and link.label == link.ends[0].target.label
        return link._replace(label=first.label if is_named_after else link.label).with_ends(ends)

    return {link: relinked(link) for link in links}


def reattach(
    annotations: Collection[Annotation], replacements: Collection[Annotation]
) -> Mapping[Link, Link | None]:
    """Return each link as it holds on to these annotations, or None if it cannot.

    An end that is not among them goes to the closest of the `replacements`.
    """
    present = {*annotations}
    return follow(
        links_among(annotations), lambda old: old if old in present else closest(old, replacements)
    )
