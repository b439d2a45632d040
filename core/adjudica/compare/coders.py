"""Two coders against each other, as a coding session's report and `agree` on events give them.

The first coder takes the gold's place, and only the documents that both have are compared.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.agreement import tally_f1
from adjudica.compare.counts import Tally
from adjudica.compare.criteria import DOCUMENT, PRIMARY, SENTENCE, Actor, collapse, count_groups
from adjudica.compare.event_matching import ARGUMENT, EventMatching
from adjudica.compare.events import (
    EventScores,
    Measures,
    choose_measure,
    compare_events,
    find_spellings,
    unshared_names,
)
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.spans import count_equal_spans
from adjudica.compare.units import IntervalUnit
from adjudica.model.corpus import Annotations, DocumentRecord
from adjudica.model.document import Document
from adjudica.model.estimate import Estimate
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.ontology import Ontology, name_key
from adjudica.model.span import Span
from adjudica.reports.blocks import Block, Cell, EstimateCell, Paragraph, Summary, Table
from adjudica.reports.opening import describe_estimate, proportions_plot
from adjudica.stats.prf import PRF
from adjudica.text.alignment import OffsetMap, ReferenceText, Shifted
from adjudica.text.normalize import letters, normalize_value
from adjudica.text.passages import locate_event
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_numbers

NO_DOCUMENT = "no document is finished by both"
_DYAD_CRITERIA = (PRIMARY, SENTENCE, DOCUMENT)
CRITERION_TITLES = {criterion.name: criterion.label for criterion in _DYAD_CRITERIA}
CRITERION_TITLES |= {
    name: f"{name.capitalize()}s" for name in ("trigger", "template", ARGUMENT, "span")
}
CRITERION_TITLES["whole"] = "Triples"


class CriterionAgreement(Struct, frozen=True):
    """F1 under one rule, with the matches and how many items each coder has."""

    f1: Estimate
    matched: int
    first: int
    second: int


class CoderPair(Struct, frozen=True):
    """The agreement of two coders. The fields are the JSON's."""

    coders: tuple[str, str]
    documents: int
    f1: Estimate
    """By the first of the criteria."""
    interval_unit: IntervalUnit
    """That of `f1`."""
    criteria: Mapping[str, CriterionAgreement]


class EventCoderPair(CoderPair, frozen=True, kw_only=True):
    """It adds what `score events` gives for the second coder against the first."""

    trigger: PRF | UnsetType = UNSET
    template: PRF | UnsetType = UNSET
    argument: PRF
    whole: PRF | UnsetType = UNSET
    trigger_identification: PRF | UnsetType = UNSET
    argument_identification: PRF | UnsetType = UNSET
    attached_argument: PRF | UnsetType = UNSET
    attached_argument_identification: PRF | UnsetType = UNSET
    modifier: PRF | UnsetType = UNSET
    ceaf_ree: PRF | UnsetType = UNSET
    types: Mapping[str, Measures]
    roles: Mapping[str, PRF]
    exact: EventScores | UnsetType = UNSET


def annotations_of(name: str, documents: Iterable[Document]) -> Annotations:
    """Return somebody's work in a session as `load` would."""
    records = {d.id: [DocumentRecord(d, n, Path(), None)] for n, d in enumerate(documents)}
    return Annotations(name, Path(), records)


def compare_span_coders(first: Annotations, second: Annotations) -> CoderPair:
    """Compare two coders' spans by their offsets and labels."""
    sides = on_shared_documents(first, second)
    spans = ({r.document.id: r.document.spans for r in side.records()} for side in sides)
    texts = {record.document.id: record.document.text for record in sides[0].records()}
    return coder_pair((first.name, second.name), {"span": count_equal_spans(texts, *spans)})


def compare_event_coders(
    first: Annotations,
    second: Annotations,
    ontology: Ontology | None,
    fuzzy: FuzzyMatcher | None = None,
    progress: Progress = silent,
) -> tuple[EventCoderPair, EventMatching, list[Diagnostic]]:
    """Compare two coders' events as `score events` does.

    With an `ontology` of sources and targets, such as CAMEO, the criteria are those of recall.
    """
    sides = first, second = on_shared_documents(first, second)
    measure, diagnostics = choose_measure(first, [second], first.name)
    comparison = compare_events(*sides, measure, find_spellings(sides), fuzzy, progress)
    diagnostics += comparison.diagnostics
    tallies: Mapping[str, Tally[Any]]
    if ontology and not ontology.has_roles:
        tallies = count_dyads(first, second, ontology)
    else:
        tallies = comparison.counts.tallies
        diagnostics += unshared_names(second.name, comparison.scores, first.name)
    pair = coder_pair((first.name, second.name), tallies)
    scores = EventCoderPair(**asdict(pair), **asdict(comparison.scores))
    return scores, comparison.matching, diagnostics


def on_shared_documents(*sides: Annotations) -> tuple[Annotations, Annotations]:
    shared = sorted(sides[0].documents.keys() & sides[1].documents.keys())
    first, second = (
        Annotations(s.name, s.path, {n: s.documents[n] for n in shared}) for s in sides
    )
    return first, second


def coder_pair(coders: tuple[str, str], tallies: Mapping[str, Tally[Any]]) -> CoderPair:
    """Score two coders by each criterion. The first gives their F1."""
    criteria, main = {}, next(iter(tallies))
    for name, tally in tallies.items():
        matched, second, first = tally.counts.sum(axis=0).tolist()
        f1 = tally_f1(tally) if tally.doc_ids else Estimate.undefined(NO_DOCUMENT)
        criteria[name] = CriterionAgreement(f1, matched, first, second)
    documents, unit = len(tallies[main].doc_ids), tallies[main].unit
    return CoderPair(coders, documents, criteria[main].f1, unit, criteria)


class _Dyad(Struct, frozen=True):
    """An event as recall's criteria match it."""

    doc_id: str
    sentence: str
    family: str
    top: str
    fillers: tuple[Actor, ...]

    @property
    def content(self) -> tuple[object, ...]:
        return self.doc_id, self.sentence, self.family, self.top, self.fillers


def count_dyads(
    first: Annotations, second: Annotations, ontology: Ontology
) -> dict[str, Tally[str]]:
    """Count by each of recall's criteria, for two coders who have the same documents."""
    dyads: tuple[list[_Dyad], list[_Dyad]] = [], []
    for doc_id in first.documents:
        sides = first.documents[doc_id], second.documents[doc_id]
        text = _CommonText(*sides)
        for side, records in zip(dyads, sides, strict=True):
            side += (dyad for record in records for dyad in _dyads(record, text, ontology))
    return {
        c.name: count_groups(list(first.documents), collapse(dyads[0], c), collapse(dyads[1], c), c)
        for c in _DYAD_CRITERIA
    }


class _CommonText:
    """One document as two coders have it: by sentence number, or else as the fuller text."""

    def __init__(self, *sides: Sequence[DocumentRecord]) -> None:
        self._by_number = all(r.sentence_number is not None for side in sides for r in side)
        fuller = max(sides, key=lambda side: sum(map(len, {r.document.text for r in side})))
        self._reference = ReferenceText((r.document.text, r.sentence_number) for r in fuller)
        whole = (r.document for r in fuller if r.document.text == self._reference.text)
        numbers = sentence_numbers(next(whole, Document("", self._reference.text)))
        self._searchable = cache(Searchable)
        self._starts, self._numbers = list(numbers), list(numbers.values())

    def offset_map(self, record: DocumentRecord) -> OffsetMap:
        """Numbered sentences, and records with no text, keep the offsets that they state."""
        if self._by_number or not record.document.text:
            return Shifted(0, None)
        return self._reference.frame(record.document.text, record.sentence_number)

    def sentence(self, event: Event, record: DocumentRecord, offsets: OffsetMap) -> str:
        """An event belongs to the sentence of its trigger, or else of its first role."""
        text = record.document.text
        if self._by_number or not text:
            return f"#{record.sentence_number}"
        by_words = tuple(replace(a, text=a.mention or a.text) for a in event.arguments)
        quoted = replace(event, arguments=by_words)
        parts = locate_event(quoted, self._searchable(text), legacy_rules=False).parts
        places = (offsets.carried(part.span.ranges) for part in parts if part.span)
        if (place := next(filter(None, places), offsets.within)) == ():
            return letters(text)
        return f"#{self._numbers[bisect_right(self._starts, place[0][0] if place else 0) - 1]}"


def _dyads(record: DocumentRecord, text: _CommonText, ontology: Ontology) -> Iterator[_Dyad]:
    """Yield the events that recall would take as gold."""
    offsets = text.offset_map(record)
    for event in record.document.events:
        code = ontology.listed(event.type) or ontology.find([*ontology.restore(event.type), ""][0])
        names = (code.code, code.top) if code else (event.type, event.type)
        by_role = {name_key(argument.role): argument for argument in reversed(event.arguments)}
        actors = tuple(by_role[role] for role in DYAD if role in by_role and by_role[role].text)
        if len(actors) == len(DYAD) and set(names).isdisjoint(ontology.recall_excludes):
            top, sentence = (
                names[1],
                text.sentence(replace(event, arguments=actors), record, offsets),
            )
            fillers = tuple(_actor(actor, record.document.text, offsets) for actor in actors)
            yield _Dyad(record.document.id, sentence, ontology.related(top)[0], top, fillers)


def _actor(argument: Argument, text: str, offsets: OffsetMap) -> Actor:
    """An actor that has no code goes by its words, or by those of its antecedent."""

    def carry(span: Span | None) -> Span | None:
        ranges = offsets.carried(span.ranges) if span else None
        return Span(ranges) if ranges else None

    code, span, antecedent = argument.text, argument.span, argument.antecedent
    if (
        span
        and antecedent
        and not argument.mention
        and normalize_value(span.words(text)) == normalize_value(code)
    ):
        code = antecedent.words(text) if antecedent.extent[0] >= 0 else code
    return Actor.parse(code).placed(
        replace(argument, span=carry(span), antecedent=carry(antecedent))
    )


def summarize_pairs(pairs: Sequence[CoderPair]) -> Summary:
    """Open a report with each pair's F1."""
    known = {" and ".join(pair.coders): pair for pair in pairs if pair.f1.value is not None}
    if not known:
        return Summary(["No two coders have anything to compare yet."])
    sentences = [
        f"{names} agree with an F1 of {describe_estimate(pair.f1)}, "
        f"on {plural(pair.documents, 'document')}."
        for names, pair in known.items()
    ]
    return Summary(
        sentences, chart=proportions_plot("F1", {n: pair.f1 for n, pair in known.items()})
    )


def pair_table(pairs: Sequence[CoderPair]) -> Block:
    if not pairs:
        return Paragraph("No document has two coders. `adjudica team double` gives some a second.")
    rows: list[list[Cell]] = [
        [
            " and ".join(pair.coders),
            pair.documents,
            CRITERION_TITLES[name],
            EstimateCell(scores.f1),
            f"{scores.matched:,} of {scores.first:,} and {scores.second:,}",
        ]
        for pair in pairs
        for name, scores in pair.criteria.items()
    ]
    columns = ["Coders", "Documents", "Criterion", "F1", "Matched"]
    return Table("Coders against each other", columns, rows, "On the documents that both finished.")


def dyad_method(ontology: Ontology) -> str:
    """Say how recall's criteria were applied to two coders."""
    excluded = ", ".join(ontology.recall_excludes)
    return (
        "Events were matched one to one as in recall: on sentence, top-level code or related "
        "group, source and target. An actor matched by its offsets, those of its antecedent, or "
        "its code, and one with no code by its words. A coder's matching events counted as one. "
        "These criteria leave out events that lack a source or a target"
        f"{f', and the codes {excluded}' if excluded else ''}."
    )
