"""`score events`: from the gold's and the systems' files to a report, and perhaps a session."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import to_builtins

from adjudica.analyses.score.batches import match_systems
from adjudica.analyses.score.comparisons import compare_systems, with_gate
from adjudica.analyses.score.errors import Errors, event_errors, write_errors
from adjudica.analyses.score.event_account import (
    EventResults,
    check_shared,
    count_events,
    diagnose_side,
)
from adjudica.analyses.score.event_report import event_methods, event_report
from adjudica.analyses.score.false_positives import FalsePositive
from adjudica.analyses.score.judging import JudgingRequest, ScoredEvents, create_judging
from adjudica.base.diagnostics import merge_equal
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input
from adjudica.base.memory import without_gc
from adjudica.base.progress import Progress, silent
from adjudica.compare.counts import Tally
from adjudica.compare.event_matching import ARGUMENT
from adjudica.compare.event_rules import MainMeasure, Slot
from adjudica.compare.events import (
    check_modifiers,
    choose_measure,
    find_spellings,
    gold_documents,
    score_counts,
    unshared_names,
)
from adjudica.compare.matchers import EXACT, FuzzyMatcher
from adjudica.compare.placing import AlignedEvents
from adjudica.io.common.triples import RELATIONS
from adjudica.io.events.reading import detect_event_format
from adjudica.io.folders import open_source
from adjudica.io.loading import load
from adjudica.io.ontology import stated_ontology
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import NamedSources, Source, describe_input, source_path
from adjudica.model.corpus import Annotations, Corpus
from adjudica.reports.blocks import Report, signature
from adjudica.reports.gate import Gate
from adjudica.session.create import CreatedSession

_Tallies = dict[str, dict[str, Tally[Slot]]]
"""By measure and system."""


@without_gc()
def score_events_against_gold(
    gold: NamedSources,
    systems: NamedSources,
    options: ReadOptions,
    fuzzy: FuzzyMatcher | None = None,
    seed: int = 0,
    judging: JudgingRequest | None = None,
    progress: Progress = silent,
    errors_file: Path | None = None,
    gate: Gate | None = None,
) -> tuple[Report, CreatedSession | None]:
    """Score each system, and make any session for judging. `seed` only enters the signature."""
    if options.ontology and not (judging or options.exclude_codes):
        remedy = "Scores compare types by their names. Leave it out."
        raise InputError("--ontology is only for --session and --exclude-code.", remedy=remedy)
    if gate:
        gate.others(systems)
    ontology = stated_ontology(options)
    corpus, truth, outputs = _load_sides(gold, systems, options, progress)
    if options.documents and not (judging or any(s.lacked_text for s in (truth, *outputs))):
        raise InputError("--documents: every record has its own text.", remedy="Leave it out.")
    results, errors, unmatched, tallies = _score(
        corpus, truth, outputs, fuzzy, bool(judging), progress
    )
    inputs = _inputs({**gold, **systems}, options, fuzzy)
    settings = {"matcher": results.matcher, "parser": fuzzy and fuzzy.parser}
    signed = signature(settings | to_builtins(options.settings()), inputs, seed=seed)
    report = event_report(results, errors, event_methods(results, fuzzy, options), signed)
    if gate:
        predictions = {side.name: _predictions(side, truth) for side in outputs}
        report = with_gate(report, gate, _gated(results, tallies, gate.baseline), predictions)
    if errors_file:
        write_errors(errors_file, errors, "event")
    if not judging:
        return report, None
    model = fuzzy.model if fuzzy else None
    scored = ScoredEvents(results, truth, outputs, unmatched, corpus.documents, model)
    sources = chain(*gold.values(), *systems.values(), [options.documents])
    return report, create_judging(judging, scored, options, ontology, inputs, sources, progress)


def score_for_session(
    gold: NamedSources,
    systems: NamedSources,
    options: ReadOptions,
    fuzzy: FuzzyMatcher | None,
    measure: str,
    progress: Progress,
) -> ScoredEvents:
    """Score systems for a session that exists, by the `measure` that it has."""
    corpus, truth, outputs = _load_sides(gold, systems, options, progress)
    as_templates = measure == "template"
    results, _, unmatched, _ = _score(corpus, truth, outputs, fuzzy, True, progress, as_templates)
    if results.measure != measure:
        raise InputError(
            f"{listing(systems)} would be scored by another measure than the session's systems: "
            f"{results.measure}, and not {measure}.",
            remedy="Give events of the same form, or make a new session with `score events`.",
        )
    model = fuzzy.model if fuzzy else None
    return ScoredEvents(results, truth, outputs, unmatched, corpus.documents, model)


def _score(
    corpus: Corpus,
    gold: Annotations,
    systems: Sequence[Annotations],
    fuzzy: FuzzyMatcher | None,
    for_judging: bool,
    progress: Progress,
    as_templates: bool = False,
) -> tuple[EventResults, Errors, dict[str, list[FalsePositive]], _Tallies]:
    """Return the results, the errors, any false positives to judge, and the counts."""
    measure, diagnostics = choose_measure(gold, systems)
    if as_templates and measure == "trigger":
        measure = "template"
    spellings = find_spellings([gold, *systems])
    tallies: _Tallies = {measure: {}, ARGUMENT: {}}
    scores, errors, unmatched = {}, {}, {}
    outcomes = match_systems(gold, systems, measure, fuzzy, for_judging, progress)
    accounts = {gold.name: count_events(gold, gold, outcomes[0].scored_gold)}
    for system, outcome in zip(systems, outcomes, strict=True):
        name, counts = system.name, outcome.counts
        scores[name] = score_counts(counts, outcome.exact, spellings)
        diagnostics += [*outcome.diagnostics, *check_modifiers(gold, system, counts)]
        for kind, by_system in tallies.items():
            by_system[name] = counts.tallies[kind]
        accounts[name] = count_events(system, gold, outcome.scored)
        errors[name] = event_errors(outcome.errors, partial(_align, gold, system, measure))
        unmatched[name] = list(outcome.false_positives)
    diagnostics += corpus.diagnostics
    for side in (gold, *systems):
        diagnostics += diagnose_side(side, accounts[side.name], gold)
    for name in scores:
        diagnostics += unshared_names(name, scores[name])
    diagnostics += fuzzy.diagnostics if fuzzy else ()
    progress("Comparing", None)
    results = EventResults(
        measure,
        str(fuzzy.matcher) if fuzzy else EXACT,
        tallies[measure][systems[0].name].unit,
        scores,
        [test for kind in tallies for test in compare_systems(tallies[kind], kind)],
        accounts,
        merge_equal(diagnostics),
    )
    return results, errors, unmatched, tallies


def _align(
    gold: Annotations, system: Annotations, measure: MainMeasure, doc_id: str
) -> AlignedEvents:
    return gold_documents(gold, [doc_id], measure)[doc_id].align(system.documents.get(doc_id, ()))


def _gated(results: EventResults, tallies: _Tallies, baseline: str) -> _Tallies:
    """Return the counts that a gate is on. Only a trigger's score says nothing of the arguments."""
    gated = {"F1": tallies[results.measure]}
    if results.measure == "trigger":
        arguments = results.systems[baseline].of(ARGUMENT)
        if arguments.gold and arguments.predicted:
            return gated | {"argument F1": tallies[ARGUMENT]}
    return gated


def _predictions(system: Annotations, gold: Annotations) -> Counter[object]:
    """Return what a system predicts in the gold's documents, whatever its order and confidence."""
    return Counter(
        (
            doc_id,
            record.document.text,
            event.type,
            event.trigger,
            frozenset(event.arguments),
            frozenset(event.modifiers),
        )
        for doc_id in gold.documents
        for record in system.documents.get(doc_id, ())
        for event in record.document.events
    )


def _load_sides(
    gold: NamedSources, systems: NamedSources, options: ReadOptions, progress: Progress
) -> tuple[Corpus, Annotations, list[Annotations]]:
    """Load all inputs, and return their corpus, its gold as one, and its systems."""
    _check_names(gold, systems)
    corpus = load({**gold, **systems}, options, "events", gold=gold, progress=progress)
    if not options.earlier_systems:  # A session's options may be for those that are not read.
        _check_used({**gold, **systems}, options, list(corpus.annotators.values()))
    truth = _join_golds([corpus.annotators[name] for name in gold])
    if not any(True for _ in truth.events()):
        remedy = "Check that it is the right file, and that no option leaves all of them out."
        raise InputError("the gold has no events.", path=truth.path, remedy=remedy)
    for name in systems:
        check_shared(truth, corpus.annotators[name])
    return corpus, truth, [corpus.annotators[name] for name in systems]


def _join_golds(golds: Sequence[Annotations]) -> Annotations:
    """Several names are parts of one gold. Two opinions of a document would count twice."""
    if not golds[1:]:
        return golds[0]
    whole = Annotations(" + ".join(side.name for side in golds), golds[0].path)
    for number, side in enumerate(golds):
        for other in golds[:number]:
            if shared := sorted(side.documents.keys() & other.documents.keys()):
                raise InputError(
                    f"The golds {other.name} and {side.name} both have {listing(shared, 3)}.",
                    remedy="Score against one at a time. Files that are one person's work go "
                    "under one name.",
                )
        whole.documents |= side.documents
        whole.rejected += side.rejected
        whole.answers.add(side.answers)
        whole.excluded += side.excluded
        whole.lacked_text |= side.lacked_text
    return whole


def _check_names(gold: NamedSources, systems: NamedSources) -> None:
    for sources, what in ((gold, "gold"), (systems, "system")):
        if not sources or not all(sources.values()):
            raise InputError(f"There is no {what} to score.", remedy=f"Give --{what} NAME=PATH.")
    if both := [name for name in systems if name in gold]:
        raise InputError(
            f"{both[0]!r} names both the gold and a system.",
            remedy="Give each a name of its own. They may be the same file.",
        )


def _check_used(files: NamedSources, options: ReadOptions, sides: Sequence[Annotations]) -> None:
    """Refuse an option that changed nothing."""
    numbered = (record.sentence_number is not None for s in sides for record in s.records())
    if options.sentence_bases and not any(numbered):
        raise InputError("--sentence-base: no input numbers its sentences.", remedy="Leave it out.")
    if options.document_columns() and not options.documents:
        raise InputError(f"--column {DOCUMENTS}:FIELD goes with --documents.")
    columns = (key for key in options.columns if not key.startswith(f"{DOCUMENTS}:"))
    layout_options = [("--each", owner) for owner in options.each]
    layout_options += [("--role", key.rpartition(":")[0]) for key in options.roles]
    layout_options += [
        ("--column", key.rpartition(":")[0]) for key in columns if not key.endswith("doc_id")
    ]
    for option, owner in dict.fromkeys(layout_options):
        paths = [(n, path) for n, sources in files.items() for path in sources if owner in ("", n)]
        forms = [
            detect_event_format(open_source(path, options), options.layout(name))
            for name, path in paths
        ]
        chooses = option == "--each" and options.each[owner] == RELATIONS
        if all(forms) and forms[0] and not (chooses and forms[0].has_relations):
            raise InputError(
                f"{option} finds nothing in this file, which reads as {forms[0].name}.",
                path=source_path(paths[0][1]),
                remedy=f"Leave it out, or see the paths with: adjudica inspect {paths[0][1]}",
            )


def _inputs(
    files: NamedSources, options: ReadOptions, fuzzy: FuzzyMatcher | None
) -> Sequence[Input]:
    """A folder is hashed by all that it holds, since brat keeps its events beside the texts."""
    named: list[tuple[str, object]] = [
        (n, path) for n, sources in files.items() for path in sources
    ]
    named += [("documents", options.documents), ("ontology", options.ontology)]
    named.append(("parses", fuzzy and fuzzy.parses and fuzzy.parses.path))
    return [describe_input(name, path) for name, path in named if isinstance(path, Source)]
