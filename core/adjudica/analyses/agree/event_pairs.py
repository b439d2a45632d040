"""`agree` on a team's events: each two coders, as `score events` compares a system and gold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from adjudica.analyses.agree.disputes import DisputeCounter
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.progress import Progress
from adjudica.compare.coders import (
    EventCoderPair,
    compare_event_coders,
    pair_table,
    summarize_pairs,
)
from adjudica.compare.event_crowd import Case
from adjudica.compare.event_matching import ARGUMENT, WHOLE
from adjudica.compare.matchers import FuzzyMatcher
from adjudica.compare.report import (
    METRICS,
    f1_by_label_tables,
    lowest_first,
    prf_cells,
)
from adjudica.model.corpus import Annotations
from adjudica.model.ontology import Ontology
from adjudica.reports.blocks import (
    Block,
    Cell,
    Summary,
    Table,
)
from adjudica.reports.opening import describe_estimate

_MOST_PAIRS = 3


class Findings(NamedTuple):
    """What a team or a crowd agrees on, as the parts of a report."""

    summary: Summary
    data: Mapping[str, object]
    tables: Sequence[Block]
    by_type: Sequence[Block]
    by_role: Sequence[Block]
    measures: Sequence[str]
    """The main measures that were used."""
    counting: str
    """How the disputes were counted."""
    diagnostics: Sequence[Diagnostic]


def compare_pairs(
    sharing: Sequence[tuple[Annotations, Annotations]],
    ontology: Ontology | None,
    fuzzy: FuzzyMatcher | None,
    counter: DisputeCounter,
    progress: Progress,
) -> Findings:
    """Score each two coders in full, and add their differences to the `counter`."""
    pairs, diagnostics = [], []
    for first, second in sharing:
        progress(f"Matching {first.name} and {second.name}", None)
        pair, matching, doubts = compare_event_coders(first, second, ontology, fuzzy, progress)
        pairs.append(pair)
        counter.add_events(matching, {n: Case(n, pair.coders) for n in matching.documents})
        diagnostics += doubts
    return Findings(
        _summary(pairs),
        {"coder_pairs": pairs},
        [pair_table(pairs), *_measure_tables(pairs)],
        list(_type_tables(pairs)),
        list(f1_by_label_tables("Argument F1", "Role", {_name(p): p.roles for p in pairs})),
        [measure for measure in _by_measure(pairs) if measure != ARGUMENT],
        "What the scores leave unmatched, summed over the pairs of coders.",
        diagnostics,
    )


def _summary(pairs: Sequence[EventCoderPair]) -> Summary:
    """Give each pair's F1, or for a team the lowest and the highest."""
    known = sorted((p for p in pairs if p.f1.value is not None), key=lambda p: lowest_first(p.f1))
    if len(known) <= _MOST_PAIRS:
        return summarize_pairs(pairs)
    lowest, highest = (f"{describe_estimate(p.f1)} for {_name(p)}" for p in (known[0], known[-1]))
    return Summary([f"Among {len(known):,} pairs of coders, F1 runs from {lowest} to {highest}."])


def _name(pair: EventCoderPair) -> str:
    return " and ".join(pair.coders)


def _noun(measure: str) -> str:
    return "Triple" if measure == WHOLE else measure.capitalize()


def _by_measure(pairs: Sequence[EventCoderPair]) -> dict[str, list[EventCoderPair]]:
    """Return the pairs that have each measure. Some may have triggers and others templates."""
    triples = [pair for pair in pairs if WHOLE in pair.criteria]
    measures = {
        "trigger": [pair for pair in pairs if pair.trigger],
        "template": [pair for pair in pairs if pair.template],
        WHOLE: triples,
        ARGUMENT: [p for p in pairs if p.argument.f1.value is not None and p not in triples],
    }
    return {measure: having for measure, having in measures.items() if having}


def _measure_tables(pairs: Sequence[EventCoderPair]) -> Iterator[Table]:
    note = (
        "Recall is the share of the first coder's that match, and precision that of the second's."
    )
    for measure, having in _by_measure(pairs).items():
        rows: list[list[Cell]] = []
        for pair in having:
            rows.append([_name(pair), *prf_cells(getattr(pair, measure))])
            if pair.exact:
                rows.append([f"{_name(pair)}, exact", *prf_cells(pair.exact.of(measure))])
        yield Table(f"{_noun(measure)}s", ["Coders", *METRICS], rows, note)


def _type_tables(pairs: Sequence[EventCoderPair]) -> Iterator[Table]:
    for measure, having in _by_measure(pairs).items():
        columns = {_name(p): {t: p.types[t].of(measure) for t in p.types} for p in having}
        yield from f1_by_label_tables(
            f"{_noun(measure)} F1", "Relation" if measure == WHOLE else "Type", columns
        )
