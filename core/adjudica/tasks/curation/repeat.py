"""Repeating a decision wherever the same words had the same versions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.items import Item
from adjudica.session.judging.words import within_word
from adjudica.tasks.curation.kind import (
    EDITED,
    NONE,
    CurationAnswer,
    PlacedEvent,
    Site,
    Version,
    chosen,
    words,
)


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
