"""Each annotator against the gold."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.formats.spans.given_tokens import with_sentences
from adjudica.matching.agreement import FEW_DOCUMENTS
from adjudica.matching.tally import Units, equal
from adjudica.model.figure import Estimate
from adjudica.model.span import Span
from adjudica.session.items import Item
from adjudica.stats.intervals import proportion
from adjudica.stats.prf import PRF, prf
from adjudica.tasks.curation.key import CurationKey
from adjudica.tasks.curation.kind import CurationKind, Site, Version, chosen
from adjudica.tasks.curation.scores.corpus import GoldCorpus

UNFINISHED = "the gold is not finished"


class AnnotatorCorrection(NamedTuple):
    annotator: str
    doc_id: str
    fault: str
    had: Version
    gold: Version


def against_gold(key: CurationKey, corpus: GoldCorpus) -> dict[str, PRF]:
    """Undefined until the end: the agreed spans come first, and would put everyone near 100%."""
    gold = {name: [each.span for each in own] for name, own in corpus.gold.items()}
    documents = [replace(d, parse=with_sentences(d.parse, d.text)) for d in key.documents]
    scores = {}
    for name, own in key.marked.items():
        units = Units([each for each in documents if each.id in own])
        tally = units.tally(own, gold, {doc: equal(own[doc], gold[doc]) for doc in own})
        scores[name] = prf(tally.counts(*tally.labels))
    if corpus.is_whole:
        return scores
    unknown = Estimate.undefined(UNFINISHED)
    return {n: replace(s, precision=unknown, recall=unknown, f1=unknown) for n, s in scores.items()}


def upheld(
    key: CurationKey, corpus: GoldCorpus, items: Mapping[str, Item[Site]]
) -> dict[str, Estimate]:
    """The share of an annotator's decided sites at which the gold is their version.

    Sites come in document order, so the interval counts the open ones both ways.
    """
    sites = Counter(who for site in key.owners.values() for owners in site for who in owners)
    cases: dict[str, list[tuple[float, object]]] = {name: [] for name in key.marked}
    by_sentence = len(key.documents) < FEW_DOCUMENTS
    for name, answer in corpus.decided.items():
        item = items[name]
        unit = item.doc_id, by_sentence and item.content.offset
        for version, owners in zip(item.content.versions, key.owners[name], strict=True):
            for owner in owners:
                cases[owner].append((float(version == chosen(item, answer)), unit))
    return {
        name: proportion([c[0] for c in own], [c[1] for c in own], "no site is decided").of_part(
            len(own) / max(sites[name], 1)
        )
        for name, own in cases.items()
    }


def faults(kind: CurationKind) -> list[str]:
    label, edges = kind.faults
    return ["missed", "spurious", label, edges, f"{edges} and {label}"]


def corrections(
    key: CurationKey, corpus: GoldCorpus, kind: CurationKind
) -> Iterator[AnnotatorCorrection]:
    """Wherever an annotator differs from the gold, but for the places that are still open."""
    pending: dict[str, set[Span]] = {name: set() for name in corpus.gold}
    for item in (*corpus.undecided, *corpus.disputed):
        pending[item.doc_id].update(*item.content.versions)
    for name, spans in corpus.clashes:
        pending[name].update(spans)
    for annotator, own in key.marked.items():
        for name, marked in own.items():
            gold = {each.span for each in corpus.gold[name]}
            differing = gold.symmetric_difference(marked) | pending[name]
            for group in kind.groups(differing, [gold, {*marked}]):
                if pending[name].isdisjoint(group):
                    had = tuple(span for span in group if span not in gold)
                    right = tuple(span for span in group if span in gold)
                    yield AnnotatorCorrection(annotator, name, _fault(had, right, kind), had, right)


def _fault(had: Sequence[Span], gold: Sequence[Span], kind: CurationKind) -> str:
    missed, spurious, label, edges, both = faults(kind)
    if not (had and gold):
        return missed if gold else spurious
    if {*map(kind.unlabelled, had)} == {*map(kind.unlabelled, gold)}:
        return label
    same = {span.label for span in had} == {span.label for span in gold}
    return edges if same else both
