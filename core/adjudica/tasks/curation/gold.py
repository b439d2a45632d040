"""The gold of one document: its agreed spans, the decisions at its sites, and any amendments."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.judging.editor import within_word
from adjudica.session.records import RULING, Change, Item
from adjudica.tasks.curation.kind import (
    ADDED,
    EDITED,
    NONE,
    REMOVED,
    CurationAnswer,
    PlacedEvent,
    Site,
    Version,
    chosen,
    identity,
    words,
)

Basis = Literal["agreed", "site", "added"]


class GoldSpan(NamedTuple):
    span: Span
    basis: Basis
    item: Item[Site] | None = None
    """The site that it was decided at."""
    by: tuple[str, ...] = ()
    """Who added it."""


def gold_of(
    agreed: Iterable[Span],
    decided: Iterable[tuple[Item[Site], CurationAnswer]],
    parts: Sequence[Change[CurationAnswer]],
) -> list[GoldSpan]:
    """In text order. An amendment never takes a span from a site: its decision does that."""
    added, removed = amendments(parts)
    gold = {span: GoldSpan(span, "added", by=by) for span, by in added.items()}
    gold |= {span: GoldSpan(span, "agreed") for span in agreed if span not in removed}
    for item, answer in decided:
        gold |= {span: GoldSpan(span, "site", item) for span in chosen(item, answer)}
    return [gold[span] for span in sorted(gold)]


def amendments(
    parts: Sequence[Change[CurationAnswer]],
) -> tuple[Mapping[Span, tuple[str, ...]], Mapping[Span, tuple[str, ...]]]:
    """The spans added and those removed, each with who did. A supervisor's word stands alone."""
    said = [(part, span) for part in parts for span in part.answer.marked]
    ruled = {span for part, span in said if part.chain == RULING}
    found: dict[str | None, dict[Span, tuple[str, ...]]] = {ADDED: {}, REMOVED: {}}
    for part, span in sorted(said, key=lambda each: each[0].who):
        if part.chain == RULING or span not in ruled:
            own = found[part.answer.verdict]
            own[span] = tuple(dict.fromkeys((*own.get(span, ()), part.who)))
    return {s: by for s, by in found[ADDED].items() if s not in found[REMOVED]}, found[REMOVED]


def amending(
    keeper: str,
    doc_id: str,
    own: Sequence[Change[CurationAnswer]],
    remove: Iterable[Span],
    add: Iterable[Span],
) -> Iterator[Revision]:
    """The parts that change spans outside the sites. `own` are the author's in that document.

    A new part is stored with the item `keeper`, and stays there, so that a later word supersedes.
    A curator who takes an amendment back withdraws it, which leaves other curators' standing.
    """
    said = {part.part: part.answer.verdict for part in own if part.chain != RULING}
    homes = {part.part: part.item for part in own}
    for span, verdict in (dict.fromkeys(remove, REMOVED) | dict.fromkeys(add, ADDED)).items():
        name = f"{doc_id!r} {identity(span)}"
        answer = (
            CurationAnswer.of(verdict, (span,))
            if said.get(name) in (None, verdict)
            else CurationAnswer()
        )
        yield Revision(homes.get(name, keeper), replace(answer, document=doc_id), name)


class IdenticalSites:
    """Sites by their words."""

    def __init__(self, items: Iterable[Item[Site]]) -> None:
        self._by_words: dict[str, list[Item[Site]]] = defaultdict(list)
        for item in items:
            self._by_words[_site_words(item)].append(item)

    def repeating(
        self, model: Item[Site], answer: CurationAnswer, is_open: Callable[[str], bool]
    ) -> Iterator[Revision]:
        """The same decision at the other open sites. Its number differs, as their order does."""
        start, spans = model.content.extent[0], chosen(model, answer)
        if any(map(_refers, spans)):
            return
        for item in self._by_words.get(_site_words(model), ()):
            if item.id == model.id or not is_open(item.id):
                continue
            versions, by = item.content.versions, item.content.extent[0] - start
            if {_shifted(each, by) for each in model.content.versions} != {*versions}:
                continue
            moved = _shifted(spans, by)
            if moved in versions:
                yield Revision(item.id, CurationAnswer(str(versions.index(moved) + 1)))
            elif all(_reads_alike(model, a, item, b) for a, b in zip(spans, moved, strict=True)):
                yield Revision(
                    item.id, CurationAnswer.of(EDITED, moved) if moved else CurationAnswer(NONE)
                )


def _refers(span: Span) -> bool:
    """The same pronoun stands for somebody else in another place."""
    return isinstance(span, PlacedEvent) and any(a.antecedent for a in span.event.arguments)


def _site_words(item: Item[Site]) -> str:
    (start, end), offset = item.content.extent, item.content.offset
    return item.text[start - offset : end - offset]


def _shifted(spans: Version, by: int) -> Version:
    return tuple(_moved(span, by) for span in spans)


def _moved(span: Span, by: int) -> Span:
    if not isinstance(span, PlacedEvent):
        return Span(tuple((a + by, b + by) for a, b in span.ranges), span.label)
    event = span.event
    trigger = event.trigger and replace(event.trigger, span=_part(event.trigger.span, by))
    arguments = (
        replace(each, span=_part(each.span, by), antecedent=_part(each.antecedent, by))
        for each in event.arguments
    )
    return PlacedEvent.of(replace(event, trigger=trigger, arguments=tuple(arguments)))


def _part(span: Span | None, by: int) -> Span | None:
    return span and _moved(span, by)


def _reads_alike(model: Item[Site], span: Span, item: Item[Site], moved: Span) -> bool:
    """An edit can reach beyond its site, to where the two texts differ."""
    same_words = "" != words(model, span) == words(item, moved)
    return same_words and _cuts(model, span) == _cuts(item, moved)


def _cuts(item: Item[Site], span: Span) -> list[bool]:
    return [within_word(item.text, edge - item.content.offset) for edge in span.extent]
