"""The match rules for triggers, arguments and templates, and the scores that they give.

A trigger needs its place and type, and an argument its place, role and event type. Templates have
no trigger: those of equal type are paired so that most fillers match, and the type counts as one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally
from adjudica.compare.matchers import FuzzyMatcher, SpanPair
from adjudica.compare.placing import (
    TRIGGER,
    AlignedEvent,
    AlignedEvents,
    EventValue,
    align_document,
    allowed_types,
    type_key,
)
from adjudica.compare.units import interval_unit
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import name_key
from adjudica.stats.prf import PRF
from adjudica.text.alignment import Ranges, ReferenceText, overlap
from adjudica.text.normalize import normalize_words

MainMeasure = Literal["trigger", "template"]
ARGUMENT = "argument"
Slot = tuple[str, str]
"""An event's type and a role."""
Accepts = Callable[[SpanPair], bool]
"""A matcher's decision on two spans that overlap."""
Links = list[list[int]]
"""For each predicted value of a document, the numbers of the gold values that it may match."""

_ANY_TYPE = ""
_BUCKET = 64
"""Characters. Spans are looked up by the stretches of this length that they touch."""


class Measures(Struct, frozen=True, kw_only=True):
    """The scores of triggers or of templates, and of arguments. The fields are the JSON's."""

    trigger: PRF | UnsetType = UNSET
    template: PRF | UnsetType = UNSET
    argument: PRF

    @property
    def main(self) -> PRF:
        scores = self.trigger or self.template
        assert isinstance(scores, PRF)
        return scores

    def of(self, measure: str) -> PRF:
        return self.argument if measure == ARGUMENT else self.main


class EventScores(Measures, frozen=True, kw_only=True):
    """One side's events against another's: overall, by type and by role."""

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
        for written in _commonest_first(event.type for event in side.events()):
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
    """Choose triggers or templates for all the systems, so that they can be compared."""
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


class _GoldIndex:
    """A document's gold values, numbered, and looked up by what a prediction can share."""

    def __init__(
        self,
        values: Sequence[tuple[Slot, EventValue]],
        reference: ReferenceText,
        accepts: Accepts | None,
    ) -> None:
        self._values, self._reference, self._accepts = [v for _, v in values], reference, accepts
        self._equal: defaultdict[tuple[Slot, Ranges | str], list[int]] = defaultdict(list)
        self._aliases: defaultdict[tuple[Slot, str], list[int]] = defaultdict(list)
        self._near: defaultdict[tuple[Slot, int], list[tuple[int, Ranges]]] = defaultdict(list)
        self._all_placed = all(value.ranges for value in self._values)
        for number, (slot, value) in enumerate(values):
            self._equal[slot, value.words].append(number)
            if value.mention:
                self._equal[slot, normalize_words(value.mention)].append(number)
            if value.ranges:
                self._equal[slot, value.ranges].append(number)
            for alias in value.aliases:
                self._aliases[slot, normalize_words(alias)].append(number)
            if accepts:
                elsewhere = (at for alias in value.aliases for at in reference.places(alias, None))
                for place in (*value.places(reference), *elsewhere):
                    for bucket in _buckets(place):
                        self._near[slot, bucket].append((number, place))

    def candidates(self, slot: Slot, value: EventValue) -> list[int]:
        """Return the gold values that a predicted one may match."""
        numbers = [*self._equal.get((slot, value.ranges), ())] if value.ranges else []
        if numbers and not self._reference.text:
            # With no text to check them by, equal offsets may count in different sentences.
            numbers = [number for number in numbers if _same_words(self._values[number], value)]
        if not (value.ranges and self._all_placed):
            numbers += self._by_words(slot, value)
        if self._aliases:
            numbers += (
                n for words in _wordings(value) for n in self._aliases.get((slot, words), ())
            )
        if self._accepts:
            numbers += list(self._by_matcher(slot, value, self._accepts, numbers))
        return numbers

    def _by_words(self, slot: Slot, value: EventValue) -> Iterator[int]:
        """Words decide where either value has no offsets."""
        for words in _wordings(value):
            for number in self._equal.get((slot, words), ()):
                gold = self._values[number]
                is_equal = not (gold.ranges and value.ranges) and _same_words(gold, value)
                if is_equal and overlap(gold.within, value.within):
                    yield number

    def _by_matcher(
        self, slot: Slot, value: EventValue, accepts: Accepts, known: Sequence[int]
    ) -> Iterator[int]:
        for place in value.places(self._reference):
            near = {entry for n in _buckets(place) for entry in self._near.get((slot, n), ())}
            for number, other in sorted(near):
                if number not in known and overlap(place, other) and accepts((other, place)):
                    yield number


def _wordings(value: EventValue) -> tuple[str, ...]:
    return (value.words, normalize_words(value.mention)) if value.mention else (value.words,)


def _same_words(a: EventValue, b: EventValue) -> bool:
    """Two coded actors need the same code. Plain words may equal a code or its mention."""
    if a.words == b.words:
        return True
    return not (a.mention and b.mention) and (a.words in _wordings(b) or b.words in _wordings(a))


def _buckets(place: Ranges) -> range:
    return range(place[0][0] // _BUCKET, place[-1][1] // _BUCKET + 1)


def _slots(events: Sequence[AlignedEvent], types: Sequence[str]) -> list[Slot]:
    pairs = zip(events, types, strict=True)
    return [(kind, value.role) for event, kind in pairs for value in event.values]


def _link_values(document: AlignedEvents, templates: bool, accepts: Accepts | None) -> Links:
    """Apply the rule to one document. Templates' types are left to `_pair_templates`."""

    def slots(events: Sequence[AlignedEvent]) -> list[tuple[Slot, EventValue]]:
        return [((_ANY_TYPE if templates else e.type, v.role), v) for e in events for v in e.values]

    index = _GoldIndex(slots(document.gold), document.reference, accepts)
    return [
        [] if templates and value.role == TRIGGER else index.candidates(slot, value)
        for slot, value in slots(document.predicted)
    ]


def value_numbers(events: Sequence[AlignedEvent]) -> list[range]:
    """Return the numbers that each event's values have among those of its side of a document."""
    numbers, start = [], 0
    for event in events:
        numbers.append(range(start, start := start + len(event.values)))
    return numbers


class TemplatePair(NamedTuple):
    """A gold template and a predicted one of a type that it allows, by their numbers."""

    gold: int
    predicted: int
    links: Links
    """For each value of the predicted one, those of this gold one that it may match."""


def template_pairs(document: AlignedEvents, links: Links) -> Iterator[TemplatePair]:
    """Yield the pairs of a document's templates that may be made."""
    allowed = [allowed_types(template.type) for template in document.gold]
    gold_values = value_numbers(document.gold)
    for predicted, values in enumerate(value_numbers(document.predicted)):
        for gold, numbers in enumerate(gold_values):
            if document.predicted[predicted].type in allowed[gold]:
                fillers = ([n for n in links[value] if n in numbers] for value in values[1:])
                yield TemplatePair(gold, predicted, [[numbers[0]], *fillers])


def _pair_templates(
    documents: Mapping[str, AlignedEvents], links: Mapping[str, Links]
) -> dict[str, list[TemplatePair]]:
    """Pair each document's templates one to one, so that most values match."""
    options = [(n, pair) for n in documents for pair in template_pairs(documents[n], links[n])]
    # Every option gets values of its own, so that one assignment counts the matches of them all.
    values: dict[tuple[int, bool, int], int] = {}
    value_edges = Edges.of(
        (
            values.setdefault((option, True, gold), len(values)),
            values.setdefault((option, False, predicted), len(values)),
        )
        for option, (_, pair) in enumerate(options)
        for predicted, candidates in enumerate(pair.links)
        for gold in candidates
    )
    option_of = np.array([option for option, _, _ in values], dtype=np.intp)
    fillers = np.bincount(option_of[assign(value_edges).gold], minlength=len(options)) - 1
    templates: dict[tuple[str, bool, int], int] = {}
    by_edge = {
        (
            templates.setdefault((doc_id, True, pair.gold), len(templates)),
            templates.setdefault((doc_id, False, pair.predicted), len(templates)),
        ): (doc_id, pair)
        for doc_id, pair in options
    }
    # Of two pairings with as many matches, take the one with more of them in the roles.
    chosen = assign(Edges.of(by_edge), 1 + fillers * (1 + 1e-6))
    pairs: dict[str, list[TemplatePair]] = {doc_id: [] for doc_id in documents}
    for doc_id, pair in map(by_edge.__getitem__, chosen.pairs()):
        pairs[doc_id].append(pair)
    return pairs


class EventMatching:
    """Which of one side's values may match which of the other's under one rule, and the counts."""

    def __init__(
        self,
        documents: Mapping[str, AlignedEvents],
        measure: MainMeasure,
        links: Mapping[str, Links],
    ) -> None:
        self.documents, self.measure, self.links = documents, measure, links
        self.template_pairs = _pair_templates(documents, links) if measure == "template" else {}

    def tally(self, measure: str) -> Tally[Slot]:
        """Return the counts of the arguments, or else of the triggers or templates."""
        if measure == "template":
            return self._all_values
        return self._all_values.where(lambda slot: (slot[1] == TRIGGER) != (measure == ARGUMENT))

    def scores(self, spellings: Spellings) -> EventScores:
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
        return EventScores(**asdict(measures(main, arguments)), types=types, roles=roles)

    def with_false_positives(self) -> list[str]:
        """Return the documents in which some predicted value has no match."""
        matched, predicted, _ = self._all_values.counts.T
        numbers = np.unique(self._all_values.places[predicted > matched, 0])
        return [self._all_values.doc_ids[number] for number in numbers.tolist()]

    def count_differing_modifiers(self) -> int:
        """Count the matches of events that would be lost if their modifiers had to be equal."""
        numbers: dict[tuple[str, bool, int], int] = {}
        is_alike: dict[tuple[int, int], bool] = {}
        for doc_id, document in self.documents.items():
            gold, predicted = document.gold, document.predicted
            if any(event.modifiers for event in (*gold, *predicted)):
                links = self.paired_links(doc_id)
                by_head = {at[0]: e for at, e in zip(value_numbers(gold), gold, strict=True)}
                for (head, *_), event in zip(value_numbers(predicted), predicted, strict=True):
                    number = numbers.setdefault((doc_id, False, head), len(numbers))
                    for match in links[head]:
                        edge = numbers.setdefault((doc_id, True, match), len(numbers)), number
                        is_alike[edge] = by_head[match].modifiers == event.modifiers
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

    @cached_property
    def _all_values(self) -> Tally[Slot]:
        # A template belongs to its whole document, and to no sentence of it.
        by_sentence = self.measure == "trigger" and interval_unit(len(self.documents)) == "sentence"
        items: Items[Slot] = Items(list(self.documents), by_sentence)
        edges: list[tuple[int, int]] = []
        for number, (doc_id, document) in enumerate(self.documents.items()):
            gold, predicted = document.gold, document.predicted
            gold_slots = _slots(gold, self._gold_types(doc_id))
            first_gold = items.add(number, True, gold_slots, document.sentences(gold))
            slots = _slots(predicted, [event.type for event in predicted])
            first = items.add(number, False, slots, document.sentences(predicted))
            links = enumerate(self.paired_links(doc_id), first)
            edges += [(first_gold + n, value) for value, candidates in links for n in candidates]
        return items.count(Edges.of(edges))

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
    links = {doc_id: _link_values(d, templates, None) for doc_id, d in documents.items()}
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
        f"{predicted.name} and {gold.name} both have. The scores count such events as matching."
    )
    return [Diagnostic("different-modifiers", message)]


def _fuzzy_links(exact: EventMatching, fuzzy: FuzzyMatcher, progress: Progress) -> dict[str, Links]:
    """Link again the documents that the matcher can change. Only those are parsed."""
    documents, templates = exact.documents, exact.measure == "template"
    questions = {
        doc_id: pairs
        for doc_id in exact.with_false_positives()
        if (pairs := _partial_overlaps(documents[doc_id], templates))
    }
    texts = {doc_id: documents[doc_id].reference.text for doc_id in questions}
    return {
        parsed.id: _link_values(documents[parsed.id], templates, accepted.__contains__)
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
        _link_values(document, templates, note)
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
