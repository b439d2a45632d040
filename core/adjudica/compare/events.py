"""One side's events against another's: the measure to headline, the matching, and the scores.

A trigger needs its place and type, and an argument its place, role and event type. A template's
type counts as one filler. A triple matches only as a whole.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.compare.event_rules import (
    Links,
    Slot,
    link_values,
    slots_of,
    with_equal_slots,
)
from adjudica.compare.matchers import FuzzyMatcher, SpanPair
from adjudica.compare.measures import (
    count_by_place,
    count_events,
    count_modifiers,
    score_entities,
    trigger_pairs,
    value_edges,
    whole_pairs,
)
from adjudica.compare.placing import (
    TRIGGER,
    AlignedEvents,
    align_document,
    allowed_types,
    type_key,
)
from adjudica.compare.templates import EventPair, pair_templates
from adjudica.compare.units import interval_unit
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import name_key
from adjudica.stats.prf import PRF
from adjudica.text.normalize import normalize_words

MainMeasure = Literal["trigger", "template", "whole"]
ARGUMENT, WHOLE = "argument", "whole"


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
        for relation in _commonest_first(e.type for e in side.events() if e.is_triple):
            types.setdefault(normalize_words(relation), relation)
        for written in _commonest_first(e.type for e in side.events() if not e.is_triple):
            for name in allowed_types(written):
                types.setdefault(type_key(name), name)
        for name in _commonest_first(a.role for event in side.events() for a in event.arguments):
            roles.setdefault(name_key(name), name)
    return Spellings(types, roles)


def _commonest_first(names: Iterable[str]) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))


def choose_measure(
    gold: Annotations, systems: Sequence[Annotations], gold_name: str = "the gold"
) -> tuple[MainMeasure, list[Diagnostic]]:
    """Choose one main measure for all the systems, so that they can be compared."""
    is_triple = Counter(event.is_triple for event in gold.events())
    if is_triple[True] > is_triple[False]:
        return "whole", []
    triggered = {s.name: Counter(bool(e.trigger) for e in s.events()) for s in (gold, *systems)}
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


class EventMatching:
    """Which of one side's values may match which of the other's under one rule, and the counts."""

    def __init__(
        self,
        documents: Mapping[str, AlignedEvents],
        measure: MainMeasure,
        links: Mapping[str, Links],
    ) -> None:
        """Take the links by place alone, as `link_values` gives them."""
        self.documents, self.measure, self.loose_links = documents, measure, links
        self.links = (
            links
            if measure == "template"
            else {
                doc_id: with_equal_slots(documents[doc_id], links[doc_id]) for doc_id in documents
            }
        )
        self.template_pairs = pair_templates(documents, links) if measure == "template" else {}

    def tally(self, measure: str) -> Tally[Slot]:
        """Return the counts of the arguments, of whole events, or of triggers or templates."""
        if measure == WHOLE:
            return self._whole_events
        if measure == "template":
            return self._all_values
        return self._all_values.where(lambda slot: (slot[1] == TRIGGER) != (measure == ARGUMENT))

    def scores(self, spellings: Spellings) -> EventScores:
        """Return every measure that suits the kind of data."""
        main, arguments = self.tally(self.measure), self.tally(ARGUMENT)

        def measures(main: Tally[Slot], arguments: Tally[Slot]) -> Measures:
            return Measures(**{self.measure: main.prf()}, argument=arguments.prf())

        by_type, arguments_by_type = main.by_label(itemgetter(0)), arguments.by_label(itemgetter(0))
        by_role, nothing = arguments.by_label(itemgetter(1)), arguments.where(lambda _: False)
        types = {
            name: measures(by_type[key], arguments_by_type.get(key, nothing))
            for key, name in spellings.types.items()
            if key in by_type
        }
        roles = {
            name: by_role[key].prf() for key, name in spellings.roles.items() if key in by_role
        }
        further = dict(self._further_scores())
        scores = EventScores(**asdict(measures(main, arguments)), types=types, roles=roles)
        return replace(scores, **further)

    def _further_scores(self) -> Iterator[tuple[str, PRF]]:
        yield WHOLE, self._whole_events.prf()
        if self.measure == WHOLE:
            return
        yield "modifier", count_modifiers(self.documents, self.event_pairs, self._by_sentence).prf()
        if self.measure == "template":
            yield "ceaf_ree", score_entities(self.documents)
        else:
            tallies = count_by_place(self.documents, self.loose_links, self._items)
            yield from ((name, tally.prf()) for name, tally in tallies.items())

    def event_pairs(self, doc_id: str) -> list[EventPair]:
        """Return the events whose triggers match, the paired templates, or the equal triples."""
        if self.measure == "template":
            return [(pair.gold, pair.predicted) for pair in self.template_pairs[doc_id]]
        pairs = whole_pairs if self.measure == WHOLE else trigger_pairs
        return list(pairs(self.documents[doc_id], self.links[doc_id]))

    def with_false_positives(self) -> list[str]:
        """Return the documents in which some predicted value has no match."""
        tally = self._whole_events if self.measure == WHOLE else self._all_values
        return tally.with_false_positives()

    def with_unmatched_predictions(self) -> set[str]:
        """Return the documents in which a matcher could change some measure."""
        return {*self.with_false_positives(), *self._whole_events.with_false_positives()}

    def count_differing_modifiers(self) -> int:
        """Count the matches of events that would be lost if their modifiers had to be equal."""
        numbers: dict[tuple[str, bool, int], int] = {}
        is_alike: dict[tuple[int, int], bool] = {}
        for doc_id, document in self.documents.items():
            gold, predicted = document.gold, document.predicted
            if any(event.modifiers for event in (*gold, *predicted)):
                for first, second in self.event_pairs(doc_id):
                    edge = (
                        numbers.setdefault((doc_id, True, first), len(numbers)),
                        numbers.setdefault((doc_id, False, second), len(numbers)),
                    )
                    is_alike[edge] = gold[first].modifiers == predicted[second].modifiers
        alike = [edge for edge in is_alike if is_alike[edge]]
        return len(assign(Edges.of(is_alike)).gold) - len(assign(Edges.of(alike)).gold)

    def paired_links(self, doc_id: str) -> Links:
        """Return a document's links, of templates only those between paired ones."""
        if self.measure != "template":
            return self.links[doc_id]
        paired = {pair.predicted: pair.links for pair in self.template_pairs[doc_id]}
        return [
            candidates
            for number, template in enumerate(self.documents[doc_id].predicted)
            for candidates in paired.get(number) or [[] for _ in template.values]
        ]

    @property
    def _by_sentence(self) -> bool:
        """A template belongs to its whole document, and to no sentence of it."""
        return self.measure != "template" and interval_unit(len(self.documents)) == "sentence"

    @cached_property
    def _items(self) -> Items[Slot]:
        """Every value, numbered by document, with the gold's first."""
        items: Items[Slot] = Items(list(self.documents), self._by_sentence)
        for number, (doc_id, document) in enumerate(self.documents.items()):
            gold, predicted = document.gold, document.predicted
            gold_slots = slots_of(gold, self._gold_types(doc_id))
            items.add(number, True, gold_slots, document.sentences(gold))
            slots = slots_of(predicted, [event.type for event in predicted])
            items.add(number, False, slots, document.sentences(predicted))
        return items

    @cached_property
    def _all_values(self) -> Tally[Slot]:
        links = map(self.paired_links, self.documents)
        return self._items.count(value_edges(self.documents.values(), links))

    @cached_property
    def _whole_events(self) -> Tally[Slot]:
        templates = self.measure == "template"
        pairs = {
            doc_id: list(whole_pairs(document, self.links[doc_id], templates))
            for doc_id, document in self.documents.items()
        }
        return count_events(self.documents, pairs, self._by_sentence)

    def _gold_types(self, doc_id: str) -> list[str]:
        """A template that allows several types counts under its partner's, or else its first."""
        document = self.documents[doc_id]
        if self.measure != "template":
            return [event.type for event in document.gold]
        types = [allowed_types(template.type)[0] for template in document.gold]
        for pair in self.template_pairs[doc_id]:
            types[pair.gold] = document.predicted[pair.predicted].type
        return types


class EventComparison(NamedTuple):
    """The scores of one side against another, with the matching behind them."""

    scores: EventScores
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
    """Score events on the gold's documents, under equality and under any `fuzzy` matcher."""
    templates = measure == "template"
    documents = {
        doc_id: align_document(records, predicted.documents.get(doc_id, ()), templates)
        for doc_id, records in sorted(gold.documents.items())
    }
    links = {doc_id: link_values(d, templates, None) for doc_id, d in documents.items()}
    exact = EventMatching(documents, measure, links)
    if not fuzzy:
        return EventComparison(
            exact.scores(spellings), exact, _check_modifiers(gold, predicted, exact)
        )
    diagnostics = list(_check_texts(predicted.name, documents.values()))
    matching = EventMatching(documents, measure, links | _fuzzy_links(exact, fuzzy, progress))
    scores = replace(matching.scores(spellings), exact=exact.scores(spellings))
    return EventComparison(
        scores, matching, diagnostics + _check_modifiers(gold, predicted, matching)
    )


def _check_modifiers(
    gold: Annotations, predicted: Annotations, matching: EventMatching
) -> list[Diagnostic]:
    if not (count := matching.count_differing_modifiers()):
        return []
    message = (
        f"The modifiers, such as negation, differ on {plural(count, 'event')} that "
        f"{predicted.name} and {gold.name} both have. Only the scores of whole events and of "
        "modifiers count that."
    )
    return [Diagnostic("different-modifiers", message)]


def _fuzzy_links(exact: EventMatching, fuzzy: FuzzyMatcher, progress: Progress) -> dict[str, Links]:
    """Link again the documents that the matcher can change. Only those are parsed."""
    documents, templates = exact.documents, exact.measure == "template"
    open_documents = exact.with_unmatched_predictions()
    questions = {
        doc_id: pairs
        for doc_id in documents
        if doc_id in open_documents and (pairs := _partial_overlaps(documents[doc_id], templates))
    }
    texts = {doc_id: documents[doc_id].reference.text for doc_id in questions}
    return {
        parsed.id: link_values(documents[parsed.id], templates, accepted.__contains__)
        for parsed in fuzzy.parse(texts, progress)
        if (accepted := fuzzy.matcher.accepted_spans(parsed, questions[parsed.id]))
    }


def _partial_overlaps(document: AlignedEvents, templates: bool) -> list[SpanPair]:
    """Return the pairs of spans about which the rule would ask a matcher."""
    asked: set[SpanPair] = set()

    def note(spans: SpanPair) -> bool:
        asked.add(spans)
        return False

    if document.reference.text:
        link_values(document, templates, note)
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
