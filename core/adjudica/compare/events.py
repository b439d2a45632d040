"""One side's events against another's: the measure to headline, the comparison, and the scores.

A trigger needs its place and type, and an argument its place, role and event type. A template's
type counts as one filler. A triple matches only as a whole.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from adjudica.base import limits
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.counts import Tally
from adjudica.compare.event_matching import (
    ENTITIES,
    EventCounts,
    EventMatching,
)
from adjudica.compare.event_rules import (
    Links,
    MainMeasure,
    Slot,
    link_equal_values,
    link_values,
)
from adjudica.compare.matchers import FuzzyMatcher, SpanPair
from adjudica.compare.placing import (
    AlignedEvents,
    GoldDocument,
    allowed_types,
    type_key,
)
from adjudica.compare.units import IntervalUnit, interval_unit
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import name_key
from adjudica.stats.prf import PRF, prf, unpaired_prf
from adjudica.text.normalize import normalize_words

_FEW_VALUES = 100
"""So many predicted values cannot have too many links, which spares most documents a count."""


class Measures(Struct, frozen=True, kw_only=True):
    """The scores of triggers, templates or triples, and of arguments. The fields are the JSON's."""

    trigger: PRF | UnsetType = UNSET
    template: PRF | UnsetType = UNSET
    argument: PRF
    whole: PRF | UnsetType = UNSET

    @property
    def main(self) -> PRF:
        scores = self.trigger or self.template or self.whole
        assert isinstance(scores, PRF)
        return scores

    def of(self, measure: str) -> PRF:
        scores = getattr(self, measure)
        assert isinstance(scores, PRF)
        return scores


class EventScores(Measures, frozen=True, kw_only=True):
    """One side's events against another's: overall, by type and by role."""

    trigger_identification: PRF | UnsetType = UNSET
    argument_identification: PRF | UnsetType = UNSET
    attached_argument: PRF | UnsetType = UNSET
    attached_argument_identification: PRF | UnsetType = UNSET
    modifier: PRF | UnsetType = UNSET
    ceaf_ree: PRF | UnsetType = UNSET
    types: Mapping[str, Measures]
    roles: Mapping[str, PRF]
    exact: "EventScores | UnsetType" = UNSET
    """The same under equality, where the others are a matcher's."""


class Spellings(NamedTuple):
    """How each type and role is written, by its key. The first side's commonest come first."""

    types: Mapping[str, str]
    roles: Mapping[str, str]


def find_spellings(sides: Iterable[Annotations]) -> Spellings:
    types: dict[str, str] = {}
    roles: dict[str, str] = {}
    for side in sides:
        counts = side.count_events(attrgetter("type", "is_triple"))
        relations = Counter({name: n for (name, is_triple), n in counts.items() if is_triple})
        for relation in _commonest_first(relations):
            types.setdefault(normalize_words(relation), relation)
        for written in _commonest_first(side.count_types() - relations):
            for name in allowed_types(written):
                types.setdefault(type_key(name), name)
        for name in _commonest_first(side.count_roles()):
            roles.setdefault(name_key(name), name)
    return Spellings(types, roles)


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))


def choose_measure(
    gold: Annotations, systems: Sequence[Annotations], gold_name: str = "the gold"
) -> tuple[MainMeasure, list[Diagnostic]]:
    """Choose one main measure for all the systems, so that they can be compared."""
    is_triple = gold.count_events(attrgetter("is_triple"))
    if is_triple[True] > is_triple[False]:
        return "whole", []
    triggered = {s.name: s.count_events(attrgetter("has_trigger")) for s in (gold, *systems)}
    if triggered[gold.name][False] > triggered[gold.name][True]:
        has_any = any(counts[True] for counts in triggered.values())
        why = f"Most events of {gold_name} have no trigger, so all are scored as templates."
        return "template", [Diagnostic("scored-as-templates", why)] if has_any else []
    if without := [
        name for name, counts in triggered.items() if counts[False] and not counts[True]
    ]:
        why = f"No event of {listing(without)} has a trigger, so all are scored as templates."
        if len(without) < len(systems):
            why += " Score the other systems apart to get their trigger scores."
        return "template", [Diagnostic("scored-as-templates", why)]
    return "trigger", [
        Diagnostic(
            "no-trigger",
            f"{name} has {plural(counts[False], 'event')} with no trigger. For triggers, such "
            "an event matches only another of its type that has none.",
        )
        for name, counts in triggered.items()
        if counts[False]
    ]


def score_counts(
    counts: EventCounts, exact: EventCounts | None, spellings: Spellings
) -> EventScores:
    """Return every measure, also by type and role. `exact` is beside the counts of a matcher."""
    (measure, main), (_, arguments) = counts.tallies.items()

    def measures(main: Tally[Slot], arguments: Tally[Slot]) -> Measures:
        return Measures(**{measure: main.prf()}, argument=arguments.prf())

    by_type, arguments_by_type = main.by_label(itemgetter(0)), arguments.by_label(itemgetter(0))
    by_role, nothing = arguments.by_label(itemgetter(1)), arguments.where(lambda _: False)
    scores = EventScores(
        **asdict(measures(main, arguments)),
        types={
            name: measures(by_type[key], arguments_by_type.get(key, nothing))
            for key, name in spellings.types.items()
            if key in by_type
        },
        roles={name: by_role[key].prf() for key, name in spellings.roles.items() if key in by_role},
        exact=score_counts(exact, None, spellings) if exact else UNSET,
    )
    further = {
        name: unpaired_prf(rows) if name == ENTITIES else prf(rows)
        for name, rows in counts.further.items()
    }
    return replace(scores, **further)


class EventMatches(NamedTuple):
    """A side's events, matched with the gold's on some documents."""

    matching: EventMatching
    """Under the matcher, if there is one."""
    exact: EventCounts | None
    """The counts under equality, if there is a matcher."""
    diagnostics: Sequence[Diagnostic]


def gold_documents(
    gold: Annotations, doc_ids: Iterable[str], measure: MainMeasure
) -> dict[str, GoldDocument]:
    """Return some of the gold's documents, with which any number of sides can be matched."""
    return {n: GoldDocument(gold.documents[n], measure == "template") for n in doc_ids}


def match_events(
    gold: Mapping[str, GoldDocument],
    predicted: Annotations,
    measure: MainMeasure,
    unit: IntervalUnit,
    fuzzy: FuzzyMatcher | None,
    progress: Progress,
) -> EventMatches:
    """Match events on the gold's documents, under equality and under any `fuzzy` matcher."""
    documents = {n: document.align(predicted.documents.get(n, ())) for n, document in gold.items()}
    equal = link_equal_values(documents.values(), measure)
    links = dict(zip(documents, equal, strict=True))
    _check_sizes(documents, links)
    exact = EventMatching(documents, measure, links, unit)
    if not fuzzy:
        return EventMatches(exact, None, ())
    diagnostics = list(_check_texts(predicted.name, documents.values()))
    matching = EventMatching(documents, measure, links | _fuzzy_links(exact, fuzzy, progress), unit)
    return EventMatches(matching, exact.counts(), diagnostics)


class EventComparison(NamedTuple):
    """The scores of one side against another, with the matching behind them."""

    scores: EventScores
    counts: EventCounts
    matching: EventMatching
    """Under the matcher, if there is one."""
    diagnostics: Sequence[Diagnostic]


def compare_events(
    gold: Annotations,
    predicted: Annotations,
    measure: MainMeasure,
    spellings: Spellings,
    fuzzy: FuzzyMatcher | None = None,
    progress: Progress = silent,
) -> EventComparison:
    """Score events on all the gold's documents at once."""
    documents = gold_documents(gold, sorted(gold.documents), measure)
    matching, exact, diagnostics = match_events(
        documents, predicted, measure, interval_unit(len(documents)), fuzzy, progress
    )
    counts = matching.counts()
    diagnostics = [*diagnostics, *check_modifiers(gold, predicted, counts)]
    return EventComparison(score_counts(counts, exact, spellings), counts, matching, diagnostics)


def check_modifiers(
    gold: Annotations, predicted: Annotations, counts: EventCounts
) -> list[Diagnostic]:
    """Warn of events that match though their modifiers differ."""
    if not (count := counts.differing_modifiers):
        return []
    message = (
        f"The modifiers, such as negation, differ on {plural(count, 'event')} that "
        f"{predicted.name} and {gold.name} both have. Only the scores of whole events and of "
        "modifiers count that."
    )
    return [Diagnostic("different-modifiers", message)]


def _check_sizes(documents: Mapping[str, AlignedEvents], links: Mapping[str, Links]) -> None:
    """Refuse a document whose links would fill the memory, at about 100 bytes each."""
    for name, document in documents.items():
        if len(links[name]) > _FEW_VALUES and sum(map(len, links[name])) > limits.LINKS_IN_DOCUMENT:
            record = document.predicted[0].record
            raise InputError(
                f"the events of {record.document.id} repeat the same words so often that over "
                f"{limits.LINKS_IN_DOCUMENT:,} pairs of them could match.",
                path=record.path,
                line=record.line,
                remedy="Give their offsets, or give each sentence or passage as a record with its "
                "own text, under the same doc_id.",
            )


def _fuzzy_links(exact: EventMatching, fuzzy: FuzzyMatcher, progress: Progress) -> dict[str, Links]:
    """Link again the documents that the matcher can change. Only those are parsed."""
    documents, measure = exact.documents, exact.measure
    open_documents = exact.with_unmatched_predictions()
    questions = {
        doc_id: pairs
        for doc_id in documents
        if doc_id in open_documents and (pairs := _partial_overlaps(documents[doc_id], measure))
    }
    texts = {doc_id: documents[doc_id].reference.text for doc_id in questions}
    return {
        parsed.id: link_values(documents[parsed.id], measure, accepted.__contains__)
        for parsed in fuzzy.parse(texts, progress)
        if (accepted := fuzzy.matcher.accepted_spans(parsed, questions[parsed.id]))
    }


def _partial_overlaps(document: AlignedEvents, measure: MainMeasure) -> list[SpanPair]:
    """Return the pairs of spans about which the rule would ask a matcher."""
    asked: set[SpanPair] = set()

    def note(spans: SpanPair) -> bool:
        asked.add(spans)
        return False

    if document.reference.text:
        link_values(document, measure, note)
    return sorted(asked)


def _check_texts(name: str, documents: Iterable[AlignedEvents]) -> Iterator[Diagnostic]:
    has_text = Counter(bool(d.reference.text) for d in documents if d.gold and d.predicted)
    if has_text[False] and not has_text[True]:
        remedy = "Give it with --documents: a folder of .txt files, or a table of doc_id and text."
        raise InputError(f"--matcher needs the text, which {name}'s events lack.", remedy=remedy)
    if has_text[False]:
        yield Diagnostic(
            "no-text",
            f"{name} is matched exactly in {plural(has_text[False], 'document')} with no text.",
            "--documents",
        )


def unshared_names(
    name: str, scores: EventScores, gold_name: str = "the gold"
) -> Iterator[Diagnostic]:
    """Warn of another scheme of names, which would pass for a side that is always wrong."""
    types = {label: measures.main for label, measures in scores.types.items()}
    for noun, by_label in {"type": types, "role": scores.roles}.items():
        predicted = [label for label in by_label if by_label[label].predicted]
        gold = [label for label in by_label if by_label[label].gold]
        if predicted and gold and set(predicted).isdisjoint(gold):
            yield Diagnostic(
                "unshared-names",
                f"{name} has no {noun} that {gold_name} has: {listing(predicted, 3)} against "
                f"{listing(gold, 3)}. Names must be equal, case aside.",
            )
    numeric = {t.lstrip("0"): t for t in types if types[t].gold and t.isdecimal()}
    strays = (t for t in types if not types[t].gold and t.lstrip("0") in numeric)
    if pairs := [f"{t} against {numeric[t.lstrip('0')]}" for t in strays]:
        yield Diagnostic(
            "lost-zeros",
            f"{name} has types that differ from {gold_name}'s only in leading zeros, and so match "
            f"nothing: {listing(pairs, 3)}. If a spreadsheet dropped the zeros, put them back.",
        )
