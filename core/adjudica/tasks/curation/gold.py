"""A document's gold, from agreed spans, decided sites and amendments; and repeating a decision."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from adjudica.model.link import Annotation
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
    amendment_name,
    chosen_version,
    move_version,
    span_text,
)

Basis = Literal["agreed", "site", "added"]


class GoldEntry(NamedTuple):
    """A span or a link in the gold, with how it came to be there."""

    annotation: Annotation
    basis: Basis
    item: Item[Site] | None = None
    """The site that it was decided at."""
    by: tuple[str, ...] = ()
    """Who added it."""


def gold_of(
    agreed: Iterable[Annotation],
    decided: Iterable[tuple[Item[Site], CurationAnswer]],
    parts: Sequence[Change[CurationAnswer]],
) -> list[GoldEntry]:
    """Return the gold's spans in text order, and then its links.

    No amendment takes a span from a site: its decision does that.
    """
    added, removed = amendments(parts)
    gold = {span: GoldEntry(span, "added", by=by) for span, by in added.items()}
    gold |= {span: GoldEntry(span, "agreed") for span in agreed if span not in removed}
    for item, answer in decided:
        gold |= {span: GoldEntry(span, "site", item) for span in chosen_version(item, answer)}
    return [gold[span] for span in sorted(gold)]


def amendments(
    parts: Sequence[Change[CurationAnswer]],
) -> tuple[Mapping[Annotation, tuple[str, ...]], Mapping[Annotation, tuple[str, ...]]]:
    """Return the spans added and those removed, each with who did. A ruling overrides curators."""
    marked = [(part, span) for part in parts for span in part.answer.marked]
    ruled = {span for part, span in marked if part.chain == RULING}
    by_verdict: dict[str | None, dict[Annotation, tuple[str, ...]]] = {ADDED: {}, REMOVED: {}}
    for part, span in sorted(marked, key=lambda pair: pair[0].who):
        if part.chain == RULING or span not in ruled:
            authors = by_verdict[part.answer.verdict]
            authors[span] = tuple(dict.fromkeys((*authors.get(span, ()), part.who)))
    return {
        s: by for s, by in by_verdict[ADDED].items() if s not in by_verdict[REMOVED]
    }, by_verdict[REMOVED]


def amendment_revisions(
    host_item: str,
    doc_id: str,
    earlier: Sequence[Change[CurationAnswer]],
    agreed: Container[Annotation],
    remove: Iterable[Annotation],
    add: Iterable[Annotation],
) -> Iterator[Revision]:
    """Yield the parts that change spans and links outside the sites.

    `earlier` are the author's parts in that document. A new part is stored with `host_item`, and
    stays there, so that a later one supersedes it. A curator who takes an amendment back withdraws
    it, which leaves other curators' standing.
    """
    verdicts = {part.part: part.answer.verdict for part in earlier if part.chain != RULING}
    hosts = {part.part: part.item for part in earlier}
    for span, verdict in (dict.fromkeys(remove, REMOVED) | dict.fromkeys(add, ADDED)).items():
        name = amendment_name(doc_id, span)
        # The annotators may have made the same change since, and then withdrawing it does nothing.
        is_back = verdicts.get(name) not in (None, verdict) and (span in agreed) == (
            verdict == ADDED
        )
        answer = CurationAnswer() if is_back else CurationAnswer.of(verdict, (span,))
        yield Revision(hosts.get(name, host_item), replace(answer, document=doc_id), name)


class IdenticalSites:
    """An index of sites by their words, to repeat a decision wherever it fits."""

    def __init__(self, items: Iterable[Item[Site]]) -> None:
        self._by_words: dict[str, list[Item[Site]]] = defaultdict(list)
        for item in items:
            self._by_words[_site_words(item)].append(item)

    def repeating(
        self, decided: Item[Site], answer: CurationAnswer, is_open: Callable[[str], bool]
    ) -> Iterator[Revision]:
        """Yield the same decision at the other open sites, whose versions are in another order."""
        start, spans = decided.content.extent[0], chosen_version(decided, answer)
        if any(map(_has_antecedent, spans)):
            return
        for item in self._by_words.get(_site_words(decided), ()):
            if item.id == decided.id or not is_open(item.id):
                continue
            versions, by = item.content.versions, item.content.extent[0] - start
            if {_shift_version(version, by) for version in decided.content.versions} != {*versions}:
                continue
            moved = _shift_version(spans, by)
            if moved in versions:
                yield Revision(item.id, CurationAnswer(str(versions.index(moved) + 1)))
            elif all(
                _covers_same_words(decided, a, item, b) for a, b in zip(spans, moved, strict=True)
            ):
                yield Revision(
                    item.id, CurationAnswer.of(EDITED, moved) if moved else CurationAnswer(NONE)
                )


def _has_antecedent(span: Annotation) -> bool:
    """Return whether an event has an antecedent, which would be somebody else in another place."""
    return isinstance(span, PlacedEvent) and any(a.antecedent for a in span.event.arguments)


def _site_words(item: Item[Site]) -> str:
    (start, end), offset = item.content.extent, item.content.offset
    return item.text[start - offset : end - offset]


def _shift_version(spans: Version, by: int) -> Version:
    return move_version(
        spans, lambda span: replace(span, ranges=tuple((a + by, b + by) for a, b in span.ranges))
    )


def _covers_same_words(
    decided: Item[Site], span: Annotation, item: Item[Site], moved: Annotation
) -> bool:
    """Return whether an edit covers the same words at both sites, as it can reach beyond them."""
    same_words = "" != span_text(decided, span) == span_text(item, moved)
    return same_words and _edges_inside_words(decided, span) == _edges_inside_words(item, moved)


def _edges_inside_words(item: Item[Site], span: Annotation) -> list[bool]:
    return [within_word(item.text, edge - item.content.offset) for edge in span.extent]
