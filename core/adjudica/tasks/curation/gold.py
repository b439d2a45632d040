"""The gold of one document: its agreed spans, the decisions at its sites, and any amendments."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.items import Item
from adjudica.session.records import RULING, Change
from adjudica.tasks.curation.kind import ADDED, REMOVED, CurationAnswer, Site, chosen, identity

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
