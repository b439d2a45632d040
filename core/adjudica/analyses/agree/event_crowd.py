"""`agree` on a crowd's events: all pairs pooled, and the coders who agree least."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from adjudica.analyses.agree.disputes import DisputeCounter
from adjudica.analyses.agree.event_pairs import Findings
from adjudica.base.parallel import parallel_map
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.compare.agreement import PooledF1, tally_f1
from adjudica.compare.coders import CRITERION_TITLES, coder_pair, count_dyads, on_shared_documents
from adjudica.compare.counts import Tally
from adjudica.compare.event_crowd import Coders, EventCrowd
from adjudica.compare.event_matching import ARGUMENT, WHOLE
from adjudica.compare.event_rules import Slot
from adjudica.compare.events import choose_measure, find_spellings
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.report import lowest_first
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import Ontology
from adjudica.reports.blocks import EstimateCell, Summary, Table
from adjudica.reports.opening import describe_estimate

_CODERS_SHOWN, _LABELS_SHOWN = 5, 20
_PARALLEL_PAIRS = 500
_COUNTING = "What each coder leaves unmatched with the one who differs least in that document."
_Tallies = Mapping[str, Tally[Any]]
"""By criterion, of which the first gives the F1."""


def compare_crowd(
    coders: Mapping[str, Annotations],
    ontology: Ontology | None,
    fuzzy: FuzzyMatcher | None,
    counter: DisputeCounter,
    progress: Progress,
) -> Findings:
    """Score all pairs by one measure, and add each coder's departures to the `counter`."""
    fullest, *others = sorted(coders.values(), key=lambda coder: -coder.count_types().total())
    measure, diagnostics = choose_measure(fullest, others, fullest.name)
    progress("Matching", None)
    crowd = EventCrowd(coders, measure, fuzzy, progress)
    for matching, cases in crowd.departures():
        counter.add_events(matching, cases)
    pairs: Mapping[Coders, _Tallies] = crowd.pairs()
    pooled = events = _pool(list(pairs.values()))
    if ontology:
        sides = {(a, b): on_shared_documents(coders[a], coders[b]) for a, b in pairs}
        pairs = {pair: count_dyads(*sides[pair], ontology) for pair in pairs}
        pooled = _pool(list(pairs.values()))
    main, spellings = next(iter(pooled)), find_spellings(coders.values())
    criteria = {name: PooledF1(tally_f1(tally)) for name, tally in pooled.items()}
    by_coder = _by_coder(pairs, main)
    types = _by_label(events[measure], 0, spellings.types)
    roles = _by_label(events[ARGUMENT], 1, spellings.roles)

    sentences = [
        f"Over all pairs of {len(by_coder):,} coders, on "
        f"{plural(len(pooled[main].doc_ids), 'document')}, F1 is "
        f"{describe_estimate(criteria[main].f1)}."
    ]
    if measure != WHOLE and ARGUMENT in criteria and criteria[ARGUMENT].f1.value is not None:
        sentences.append(f"For arguments it is {describe_estimate(criteria[ARGUMENT].f1)}.")
    data = {
        "interval_unit": pooled[main].unit,
        "f1": criteria[main].f1,
        "criteria": criteria,
        "coders": by_coder,
        "types": types,
        "roles": roles,
        "coder_pairs": parallel_map(lambda n: coder_pair(n, pairs[n]), [*pairs], _PARALLEL_PAIRS),
    }
    rows = [(CRITERION_TITLES[name], EstimateCell(score.f1)) for name, score in criteria.items()]
    return Findings(
        Summary(sentences),
        data,
        [
            *_lowest("Coder", by_coder, _CODERS_SHOWN),
            Table("All pairs of coders, pooled", ["Criterion", "F1"], rows),
        ],
        _lowest("Relation" if measure == WHOLE else "Type", types, _LABELS_SHOWN),
        _lowest("Role", roles, _LABELS_SHOWN),
        [measure],
        _COUNTING,
        [*diagnostics, *crowd.diagnostics],
    )


def _pool(pairs: Sequence[_Tallies]) -> _Tallies:
    return {name: Tally.sum([pair[name] for pair in pairs]).compact() for name in pairs[0]}


def _by_coder(pairs: Mapping[Coders, _Tallies], criterion: str) -> dict[str, PooledF1]:
    """Pool the pairs that each coder is in."""
    tallies = defaultdict(list)
    for coders, by_criterion in pairs.items():
        for name in coders:
            tallies[name].append(by_criterion[criterion])
    return {name: PooledF1(tally_f1(Tally.sum(tallies[name]))) for name in tallies}


def _by_label(tally: Tally[Slot], part: int, spellings: Mapping[str, str]) -> dict[str, PooledF1]:
    """Split a tally by one part of its slots: the type, or the role."""
    parts = tally.by_label(itemgetter(part))
    return {name: PooledF1(tally_f1(parts[key])) for key, name in spellings.items() if key in parts}


def _lowest(noun: str, scores: Mapping[str, PooledF1], most: int) -> list[Table]:
    order = sorted(scores, key=lambda name: lowest_first(scores[name].f1))
    rows = [(name, EstimateCell(scores[name].f1)) for name in order[:most]]
    note = f"JSON output has all {len(order):,}." if order[most:] else ""
    return [Table("All pairs, lowest F1 first", [noun, "F1"], rows, note)] if rows else []
