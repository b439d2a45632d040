"""`score spans`, from files to a report."""

from dataclasses import replace
from pathlib import Path

from adjudica.analyses.score.leniency import FuzzyMatcher, choose
from adjudica.analyses.score.spans.report import methods, span_report
from adjudica.analyses.score.spans.scores import scores
from adjudica.analyses.score.spans.sides import Sides, both_sides, read_sides
from adjudica.base.progress import Progress
from adjudica.compare.corpus import SpanSources, own_tokens, parses_of, unused_parser
from adjudica.io.sources import NamedSources
from adjudica.io.spans.alignment import with_sentences
from adjudica.model.document import Document
from adjudica.reports.blocks import Report, signature


def score_against_gold(
    gold: NamedSources,
    systems: NamedSources,
    reading: SpanSources,
    matcher: str | Path | None,
    seed: int,
    progress: Progress,
) -> Report:
    """`reading` says how to read both. `seed` is that of the tests' shuffles."""
    sources = both_sides(gold, systems, reading)
    leniency = choose(matcher, sources.model, sources.parses_folder)
    sides = read_sides(sources, list(gold), progress)
    documents, parser = _documents(sides, sources, leniency, progress)
    progress("Scoring", None)
    chosen = leniency.matcher if leniency else None
    notices = leniency.diagnostics if leniency else unused_parser(sources.model, sources.parses)
    sides = sides._replace(diagnostics=[*sides.diagnostics, *notices])
    found, options = scores(sides, documents, chosen, seed), sources.options
    settings = {
        "matcher": found.matcher,
        "parser": parser,
        "labels": list(options.labels),
        "columns": dict(options.columns),
        "layer": options.layer,
        "feature": options.feature,
        "encoding": options.encoding,
        **({"sheets": list(options.sheets)} if options.sheets else {}),
        **({} if options.missing is None else {"missing": list(options.missing)}),
    }
    signed = signature(settings, sources.inputs(), seed=seed)
    return span_report(found, sides.read, methods(found, chosen, parser), signed)


def _documents(
    sides: Sides, sources: SpanSources, leniency: FuzzyMatcher | None, progress: Progress
) -> tuple[list[Document], str | None]:
    """The gold's, with the parses that any matcher needs, and where those came from."""
    read, texts = sides.read, {name: sides.read.texts[name] for name in sides.gold}
    given = {n: with_sentences(own, texts[n]) for n, own in own_tokens(read, texts).items()}
    parses, parser = given, "the files themselves" if leniency else None
    if leniency and (sources.parser or leniency.matcher.needs_heads or len(given) < len(texts)):
        parses = parses_of(replace(sources, model=leniency.model), read, texts, progress)[0]
        parser = leniency.parser
        if leniency.matcher.needs_heads and not all(each.has_heads for each in parses.values()):
            raise leniency.matcher.lacks_heads()
    documents = [
        Document(name, text, parses[name]) if name in parses else Document(name, text)
        for name, text in texts.items()
    ]
    return documents, parser
