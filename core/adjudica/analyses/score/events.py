"""Loading the gold and the systems, and refusing names and options that cannot be meant."""

from collections.abc import Sequence

from msgspec import to_builtins

from adjudica.analyses.score.event_report import event_methods, event_report
from adjudica.analyses.score.event_scores import measure
from adjudica.analyses.score.judging import JudgingRequest, create_judging
from adjudica.analyses.score.matcher import FuzzyMatcher
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress, silent
from adjudica.io.events.reading import event_format
from adjudica.io.folders import open_source
from adjudica.io.loading import load
from adjudica.io.ontology import stated_ontology
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import NamedSources, Source, describe, source_path
from adjudica.model.corpus import Annotations, Corpus
from adjudica.reports.blocks import Report, signature
from adjudica.session.create import CreatedSession


def load_sides(
    gold: NamedSources, systems: NamedSources, options: ReadOptions, progress: Progress
) -> tuple[Corpus, Annotations, list[Annotations]]:
    """Load all inputs, and return their corpus, its gold as one, and its systems."""
    _check_names(gold, systems)
    corpus = load({**gold, **systems}, options, "events", gold=gold, progress=progress)
    _check_used({**gold, **systems}, options, list(corpus.annotators.values()))
    truth = _joined([corpus.annotators[name] for name in gold])
    return corpus, truth, [corpus.annotators[name] for name in systems]


def _joined(golds: Sequence[Annotations]) -> Annotations:
    """Several names are parts of one gold. Two opinions of a document would count twice."""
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
        whole.excluded += side.excluded
        whole.lacked_text |= side.lacked_text
    return whole


def _check_names(gold: NamedSources, systems: NamedSources) -> None:
    for given, what in ((gold, "gold"), (systems, "system")):
        if not given or not all(given.values()):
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
    given = [("--each", owner) for owner in options.each]
    given += [("--role", key.rpartition(":")[0]) for key in options.roles]
    given += [("--column", key.rpartition(":")[0]) for key in columns if not key.endswith("doc_id")]
    for option, owner in dict.fromkeys(given):
        paths = [(n, path) for n, own in files.items() for path in own if owner in ("", n)]
        forms = [
            event_format(open_source(path, options), options.layout(name)) for name, path in paths
        ]
        if all(forms) and forms[0]:
            raise InputError(
                f"{option} finds nothing in this file, which reads as {forms[0].name}.",
                path=source_path(paths[0][1]),
                remedy=f"Leave it out, or see the paths with: adjudica inspect {paths[0][1]}",
            )


def score_events_against_gold(
    gold: NamedSources,
    systems: NamedSources,
    options: ReadOptions,
    leniency: FuzzyMatcher | None = None,
    seed: int = 0,
    judging: JudgingRequest | None = None,
    progress: Progress = silent,
) -> tuple[Report, CreatedSession | None]:
    """`seed` is that of the tests' shuffles."""
    if options.ontology and not (judging or options.exclude_codes):
        remedy = "Scores compare types by their names. Leave it out."
        raise InputError("--ontology is only for --session and --exclude-code.", remedy=remedy)
    ontology = stated_ontology(options)
    corpus, truth, others = load_sides(gold, systems, options, progress)
    if options.documents and not (judging or any(s.lacked_text for s in (truth, *others))):
        raise InputError("--documents: every record has its own text.", remedy="Leave it out.")
    measured = measure(truth, others, leniency, seed, progress, corpus.diagnostics)
    inputs = _inputs({**gold, **systems}, options, leniency)
    settings = {"matcher": measured.scores.matcher, "parser": leniency and leniency.parser}
    signed = signature(settings | to_builtins(options.settings()), inputs, seed=seed)
    report = event_report(
        measured.scores, event_methods(measured.scores, leniency, options), signed
    )
    if not judging:
        return report, None
    made = create_judging(judging, measured, options, ontology, corpus.documents, inputs, progress)
    return report, made


def _inputs(
    files: NamedSources, options: ReadOptions, leniency: FuzzyMatcher | None
) -> Sequence[Input]:
    """A folder is hashed by all that it holds, since brat keeps its events beside the texts."""
    named: list[tuple[str, object]] = [(n, path) for n, own in files.items() for path in own]
    named += [("documents", options.documents), ("ontology", options.ontology)]
    named.append(("parses", leniency and leniency.parses and leniency.parses.path))
    return [describe(name, path) for name, path in named if isinstance(path, Source)]
