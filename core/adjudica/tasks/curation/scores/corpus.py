"""The gold as it stands, and what is still open."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, cast

from adjudica.model.span import Span
from adjudica.session.items import Item
from adjudica.session.records import RULING, Change
from adjudica.session.study import Study
from adjudica.tasks.curation.gold import GoldSpan, amendments, gold_of
from adjudica.tasks.curation.kind import CurationAnswer, CurationKind, Site

CurationStudy = Study[Site, CurationAnswer]


class Clash(NamedTuple):
    """Two overlapping spans that curators added, each without seeing the other's."""

    doc_id: str
    spans: tuple[Span, Span]


class GoldCorpus(NamedTuple):
    gold: Mapping[str, Sequence[GoldSpan]]
    """Of every document. It has nothing from an open site or a clash."""
    removed: int
    """How many agreed spans were taken out."""
    decided: Mapping[str, CurationAnswer]
    undecided: Sequence[Item[Site]]
    disputed: Sequence[Item[Site]]
    """They await a ruling."""
    clashes: Sequence[Clash]

    @property
    def is_whole(self) -> bool:
        return not (self.undecided or self.disputed or self.clashes)


def kind_of(study: CurationStudy) -> CurationKind:
    return cast(CurationKind, study.session.kind)


def corpus_of(study: CurationStudy) -> GoldCorpus:
    decided: dict[str, CurationAnswer] = {}
    undecided, disputed = [], []
    sites: dict[str, list[tuple[Item[Site], CurationAnswer]]] = defaultdict(list)
    parts: dict[str, list[Change[CurationAnswer]]] = defaultdict(list)
    for item in study.items.values():
        outcome = study.outcome(item)
        for part in outcome.parts:
            parts[part.answer.document or ""].append(part)
        if outcome.awaits_ruling:
            disputed.append(item)
        elif outcome.deciding:
            decided[item.id] = outcome.deciding[0]
            sites[item.doc_id].append((item, decided[item.id]))
        else:
            undecided.append(item)
    gold, removed, clashes = {}, 0, []
    kind = kind_of(study)
    for name, agreed in kind.scheme.documents.items():
        settled = gold_of(agreed.spans, sites[name], parts[name])
        own = [Clash(name, pair) for pair in _clashing(settled, parts[name], kind)]
        gold[name] = [each for each in settled if not any(each.span in c.spans for c in own)]
        removed += len(amendments(parts[name])[1].keys() & agreed.spans)
        clashes += own
    return GoldCorpus(gold, removed, decided, undecided, disputed, clashes)


def _clashing(
    gold: Sequence[GoldSpan], parts: Sequence[Change[CurationAnswer]], kind: CurationKind
) -> Iterator[tuple[Span, Span]]:
    ruled = {span for part in parts if part.chain == RULING for span in part.answer.marked}
    added = [each for each in gold if each.basis == "added"]
    for one, other in combinations(added, 2):
        strangers = not {*one.by} & {*other.by} and not {one.span, other.span} <= ruled
        if strangers and len(kind.groups([one.span, other.span])) == 1:
            yield one.span, other.span
