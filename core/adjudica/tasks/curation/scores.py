"""The gold as it stands, what is still open, and each annotator's scores against it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple, cast

from msgspec.structs import replace

from adjudica.compare.coders import annotations_of
from adjudica.compare.events import EventScores, choose_measure, compare_events, find_spellings
from adjudica.compare.spans import count_equal_spans
from adjudica.compare.units import interval_unit, sentence_finder
from adjudica.model.corpus import Annotations
from adjudica.model.estimate import Estimate
from adjudica.model.link import Annotation, Link, links_among, spans_among
from adjudica.model.span import Span
from adjudica.session.folder import Session
from adjudica.session.records import RULING, Change, Item
from adjudica.session.study import Study
from adjudica.stats import jackknife
from adjudica.stats.prf import PRF
from adjudica.tasks.curation.event_kind import event_of
from adjudica.tasks.curation.gold import GoldEntry, amendments, gold_of
from adjudica.tasks.curation.key import curation_key, lone_documents
from adjudica.tasks.curation.kind import (
    CurationAnswer,
    CurationKind,
    Site,
    Version,
    chosen_version,
    span_identity,
)
from adjudica.tasks.curation.structure import has_structure, reattach, without_attributes

CurationStudy = Study[Site, CurationAnswer]
Scored = Callable[[Version], Sequence[Span]]
"""Picks what is scored from the annotations of a document."""


class Clash(NamedTuple):
    """Two overlapping spans that curators added, each without seeing the other's."""

    doc_id: str
    spans: tuple[Span, Span]


class GoldCorpus(NamedTuple):
    """The gold so far, with the sites that are decided and those that are not."""

    gold: Mapping[str, Sequence[GoldEntry]]
    """By document. It has nothing from an open site or a clash."""
    removed: int
    """How many agreed spans were taken out."""
    chosen: Sequence[tuple[Item[Site], Version]]
    """The decided sites, each with what the gold has there."""
    undecided: Sequence[Item[Site]]
    disputed: Sequence[Item[Site]]
    """They await a ruling."""
    clashes: Sequence[Clash]
    lone: Set[str]
    """The documents that only one annotator finished. In the gold or not, they score nobody."""
    cut: Mapping[str, Sequence[Link]]
    """By document, the links that were taken but lost an end, as the gold has no span for it."""

    def annotations(self, doc_id: str) -> Version:
        return tuple(entry.annotation for entry in self.gold[doc_id])

    @property
    def is_whole(self) -> bool:
        return not (self.undecided or self.disputed or self.clashes)


def kind_of(study: CurationStudy) -> CurationKind:
    return cast(CurationKind, study.session.kind)


def corpus_of(study: CurationStudy, with_lone: bool = False) -> GoldCorpus:
    """Return the gold so far.

    It has a document that only one annotator finished if the session or `with_lone` asks for
    those, or if a curator changed it, as one could in any session before format 3.
    """
    chosen, undecided, disputed = [], [], []
    sites: dict[str, list[tuple[Item[Site], CurationAnswer]]] = defaultdict(list)
    parts: dict[str, list[Change[CurationAnswer]]] = defaultdict(list)
    # An amendment is only stored with a site, and outlasts it.
    for outcome in (*study.touched.values(), *study.withdrawn.values()):
        for part in outcome.parts:
            parts[part.answer.document or ""].append(part)
    for item in study.items.values():
        outcome = study.outcome(item)
        if outcome.awaits_ruling:
            disputed.append(item)
        elif outcome.deciding:
            chosen.append((item, chosen_version(item, outcome.deciding[0])))
            sites[item.doc_id].append((item, outcome.deciding[0]))
        else:
            undecided.append(item)
    gold, cut, removed, clashes = {}, {}, 0, []
    kind, key = kind_of(study), curation_key(study.session)
    lone, with_lone = lone_documents(key.marked), with_lone or key.settings.lone_documents
    for name in (document.id for document in key.documents):
        if name not in lone:
            accepted = kind.scheme.documents[name].spans
        elif with_lone or any(amendments(parts[name])):
            accepted = next(marked[name] for marked in key.marked.values() if name in marked)
        else:
            continue
        settled = gold_of(accepted, sites[name], parts[name])
        overlaps = [Clash(name, pair) for pair in _find_clashes(settled, parts[name], kind)]
        standing = [s for s in settled if not any(s.annotation in c.spans for c in overlaps)]
        unanimous = {*accepted} if key.settings.accept == "unanimous" else set()
        gold[name], cut[name] = attach_links(standing, unanimous)
        removed += len(spans_among(amendments(parts[name])[1].keys() & accepted))
        clashes += overlaps
    return GoldCorpus(gold, removed, chosen, undecided, disputed, clashes, lone, cut)


def attach_links(
    entries: Sequence[GoldEntry], unanimous: Set[Annotation]
) -> tuple[list[GoldEntry], list[Link]]:
    """Return the gold with every link on its spans, and the links that lost an end on the way.

    A link can be decided apart from one of its spans, which the gold may then have in another form.
    What is `unanimous` stood beside that span, and so never takes its place.
    """
    annotations = [entry.annotation for entry in entries]
    if not links_among(annotations):
        return list(entries), []
    links = reattach(annotations, [member for member in annotations if member not in unanimous])
    gold: dict[Annotation, GoldEntry] = {}
    for entry in entries:
        old = entry.annotation
        if new := links[old] if isinstance(old, Link) else old:
            gold.setdefault(new, entry._replace(annotation=new))
    cut = [old for old, new in links.items() if not new or len(new.ends) < len(old.ends)]
    return list(gold.values()), cut


def _find_clashes(
    gold: Sequence[GoldEntry], parts: Sequence[Change[CurationAnswer]], kind: CurationKind
) -> Iterator[tuple[Span, Span]]:
    ruled = {span for part in parts if part.chain == RULING for span in part.answer.marked}
    added = {entry.annotation: {*entry.by} for entry in gold if entry.basis == "added"}
    for one, other in combinations(spans_among(added), 2):
        strangers = not added[one] & added[other] and not {one, other} <= ruled
        if strangers and len(kind.groups([one, other])) == 1:
            yield one, other


UNFINISHED = "the gold is not finished"


class AnnotatorCorrection(NamedTuple):
    """A place at which an annotator differs from the gold."""

    annotator: str
    doc_id: str
    fault: str
    had: Version
    gold: Version


@lru_cache(maxsize=1)
def _compared(session: Session) -> dict[str, dict[str, Version]]:
    """Return each annotator's work on the documents that somebody else finished too."""
    work = curation_key(session).marked
    lone = lone_documents(work)
    return {
        who: {doc_id: spans for doc_id, spans in marked.items() if doc_id not in lone}
        for who, marked in work.items()
    }


def against_gold(session: Session, corpus: GoldCorpus, scored: Scored) -> dict[str, PRF]:
    """Score what `scored` picks from each annotator's work, on the documents that they share.

    That is undefined until the end: agreed spans come first, and would put everyone near 100%.
    """
    gold = {doc_id: scored(corpus.annotations(doc_id)) for doc_id in corpus.gold}
    work, documents = _scored_work(session, scored), curation_key(session).documents
    if corpus.is_whole:
        return {
            name: count_equal_spans(
                {d.id: d.text for d in documents if d.id in given}, gold, given
            ).prf()
            for name, given in work.items()
        }
    unknown, so_far = Estimate.undefined(UNFINISHED), {name: {*gold[name]} for name in gold}
    return {
        name: PRF(
            *(unknown, unknown, unknown),
            matched=sum(len(so_far[doc_id].intersection(given[doc_id])) for doc_id in given),
            predicted=sum(map(len, given.values())),
            gold=sum(len(gold[doc_id]) for doc_id in given),
        )
        for name, given in work.items()
    }


@lru_cache(maxsize=2)
def _scored_work(session: Session, scored: Scored) -> dict[str, dict[str, Sequence[Span]]]:
    return {
        name: {doc_id: scored(annotations) for doc_id, annotations in marked.items()}
        for name, marked in _compared(session).items()
    }


def bare_spans(annotations: Version) -> list[Span]:
    """Return the distinct spans without their attributes, or the whole events."""
    return [*dict.fromkeys(span.bare for span in spans_among(annotations))]


def links_as_spans(annotations: Version) -> list[Span]:
    """Return a span for each link, equal to another's if the label and every end are."""
    links = {*map(without_attributes, links_among(annotations))}
    return sorted(Span(link.ranges, span_identity(link)) for link in links)


class EventScoring:
    """Each annotator's triggers or templates and arguments against one finished gold."""

    def __init__(self, session: Session, gold: Mapping[str, Version]) -> None:
        self._session, self._gold = session, gold
        self.is_done = False

    @cached_property
    def scores(self) -> dict[str, EventScores]:
        """The scores, as `score events` gives them. A large corpus takes over a second."""
        scores = {}
        for name, marked in _compared(self._session).items():
            sides = self._events("", self._gold, marked), self._events(name, marked, marked)
            measure, _ = choose_measure(sides[0], sides[1:])
            scores[name] = compare_events(*sides, measure, find_spellings(sides)).scores
        self.is_done = True
        return scores

    def _events(
        self, name: str, spans: Mapping[str, Version], doc_ids: Container[str]
    ) -> Annotations:
        documents = (d for d in curation_key(self._session).documents if d.id in doc_ids)
        return annotations_of(
            name, (replace(d, events=tuple(map(event_of, spans[d.id]))) for d in documents)
        )


def event_scoring(session: Session, corpus: GoldCorpus) -> EventScoring:
    """Return the scoring against a gold. It is kept, as a second curator seldom changes that."""
    return _event_scoring(session, tuple((name, corpus.annotations(name)) for name in corpus.gold))


@lru_cache(maxsize=1)
def _event_scoring(session: Session, gold: tuple[tuple[str, Version], ...]) -> EventScoring:
    return EventScoring(session, dict(gold))


def upheld_shares(session: Session, corpus: GoldCorpus) -> dict[str, Estimate]:
    """Estimate the share of each annotator's decided sites at which the gold is their version.

    Sites come in document order, so the interval counts the open ones both ways.
    """
    key = curation_key(session)
    sites = Counter(who for site in key.owners.values() for owners in site for who in owners)
    texts = {document.id: document.text for document in key.documents}
    sentence_finders = cache(lambda doc_id: sentence_finder(texts[doc_id]))
    by_sentence = {
        who: interval_unit(len(documents)) == "sentence"
        for who, documents in _compared(session).items()
    }
    outcomes: dict[str, dict[object, list[bool]]] = {who: defaultdict(list) for who in key.marked}
    for item, chosen in corpus.chosen:
        start = item.content.extent[0]
        for version, owners in zip(item.content.versions, key.owners[item.id], strict=True):
            for who in owners:
                unit = item.doc_id, by_sentence[who] and sentence_finders(item.doc_id)(start)
                outcomes[who][unit].append(version == chosen)
    shares = {}
    for who, units in outcomes.items():
        stands, decided = [*map(sum, units.values())], [*map(len, units.values())]
        estimate = jackknife.share(stands, decided, "no site is decided")
        shares[who] = estimate.widened_for_unjudged(sum(decided) / max(sites[who], 1))
    return shares


def faults(session: Session) -> list[str]:
    """Return the faults that the annotators of a session can have."""
    label, edges = cast(CurationKind, session.kind).faults
    of_spans = ["missed", "spurious", label, edges, f"{edges} and {label}"]
    return of_spans + ["attribute", "link"] * is_structured(session)


@lru_cache(maxsize=1)
def is_structured(session: Session) -> bool:
    """Return whether any annotator's attributes or links were compared."""
    work = curation_key(session).marked.values()
    return any(has_structure(own) for marked in work for own in marked.values())


def corrections(session: Session, corpus: GoldCorpus) -> Iterator[AnnotatorCorrection]:
    """Yield every place at which an annotator differs from the gold, but for those still open."""
    pending: dict[str, set[Annotation]] = {name: set() for name in corpus.gold}
    for item in (*corpus.undecided, *corpus.disputed):
        pending[item.doc_id].update(*item.content.versions)
    for name, spans in corpus.clashes:
        pending[name].update(spans)
    correct = _corrector(session)
    by_document = {
        name: correct(name, frozenset(corpus.annotations(name)), frozenset(pending[name]))
        for name in corpus.gold
    }
    for annotator, marked in curation_key(session).marked.items():
        for name in filter(by_document.__contains__, marked):
            yield from by_document[name].get(annotator, ())


@lru_cache(maxsize=1)
def _corrector(session: Session) -> Callable[..., Mapping[str, Sequence[AnnotatorCorrection]]]:
    """Return what finds a document's corrections. It is cached, as a verdict changes only one."""
    key, kind = curation_key(session), cast(CurationKind, session.kind)

    @lru_cache(maxsize=2 * len(key.documents))
    def correct(
        name: str, gold: frozenset[Annotation], pending: frozenset[Annotation]
    ) -> Mapping[str, Sequence[AnnotatorCorrection]]:
        found = defaultdict(list)
        for annotator, marked in key.marked.items():
            if (
                name not in marked
                or (differing := gold.symmetric_difference(marked[name])) <= pending
            ):
                continue
            for group in kind.groups(differing | pending, [gold, {*marked[name]}]):
                if pending.isdisjoint(group):
                    had = tuple(span for span in group if span not in gold)
                    right = tuple(span for span in group if span in gold)
                    fault = _fault(had, right, kind)
                    found[annotator].append(AnnotatorCorrection(annotator, name, fault, had, right))
        return found

    return correct


def _fault(had: Version, gold: Version, kind: CurationKind) -> str:
    """Name what is wrong with the spans, or else with their links, or else with attributes."""
    label, edges = kind.faults
    had_spans, gold_spans = ({*bare_spans(side)} for side in (had, gold))
    if had_spans == gold_spans:
        is_alike = {*map(without_attributes, had)} == {*map(without_attributes, gold)}
        return "attribute" if is_alike else "link"
    if not (had_spans and gold_spans):
        return "missed" if gold_spans else "spurious"
    if {*map(kind.unlabelled, had_spans)} == {*map(kind.unlabelled, gold_spans)}:
        return label
    same = {span.label for span in had_spans} == {span.label for span in gold_spans}
    return edges if same else f"{edges} and {label}"
