"""`score events`, from files to a report and perhaps a session."""

from collections.abc import Sequence

from msgspec import to_builtins

from adjudica.analyses.score.events.judging import JudgingRequest, create_judging
from adjudica.analyses.score.events.measurement import measure
from adjudica.analyses.score.events.prose import methods
from adjudica.analyses.score.events.reading import load_sides
from adjudica.analyses.score.events.report import score_report
from adjudica.analyses.score.leniency import FuzzyMatcher
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress, silent
from adjudica.io.ontology import stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, Source, describe
from adjudica.reports.blocks import Report, signature
from adjudica.session.create import CreatedSession


def score_against_gold(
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
    report = score_report(measured.scores, methods(measured.scores, leniency, options), signed)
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
