"""`agree` on events: each two annotators, compared as `score events` compares a system and gold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec import to_builtins

from adjudica.analyses.agree.dispute_report import dispute_blocks, dispute_sentences
from adjudica.analyses.agree.disputes import DisputeCounter
from adjudica.analyses.agree.slips import find_label_slips
from adjudica.base.diagnostics import Diagnostic, merge_equal, messages
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.compare.coders import (
    EventCoderPair,
    compare_event_coders,
    dyad_method,
    pair_table,
    summarize_pairs,
)
from adjudica.compare.corpus import EventSources, unread_note
from adjudica.compare.event_matching import ARGUMENT, WHOLE
from adjudica.compare.matchers import EXACT, FuzzyMatcher
from adjudica.compare.placing import type_key
from adjudica.compare.report import (
    METRICS,
    event_method,
    f1_by_label_tables,
    lowest_first,
    prf_cells,
)
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.io.ontology import AUTO, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import describe_input
from adjudica.model.corpus import Annotations, Corpus
from adjudica.model.ontology import Ontology
from adjudica.reports.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
    signature,
)
from adjudica.reports.opening import describe_estimate, open_with_summary
from adjudica.sampling.roles import are_free_text
from adjudica.tasks.curation.build.events import default_ontology

_MOST_PAIRS = 3
_DISPUTES_METHOD = (
    "What the scores leave unmatched, summed over the pairs of coders. Arguments are compared "
    "within events that match."
)


def event_agreement(
    sources: EventSources, fuzzy: FuzzyMatcher | None, progress: Progress
) -> Report:
    """Return precision, recall and F1 for each two annotators, also by type and role."""
    corpus = sources.load(progress)
    ontology = _dyad_ontology(corpus, sources.options)
    pairs, diagnostics = [], [*corpus.diagnostics, *(fuzzy.diagnostics if fuzzy else ())]
    counter = DisputeCounter(corpus.annotators)
    for first, second in _pairs_sharing_documents(corpus):
        progress(f"Matching {first.name} and {second.name}", None)
        pair, matching, doubts = compare_event_coders(first, second, ontology, fuzzy, progress)
        pairs.append(pair)
        counter.add_events(matching, pair.coders)
        diagnostics += doubts
    disputes = counter.most_common()
    # Relations in free text are no labels, so neither their slips nor their scores say anything.
    has_labels = not _has_free_relations(corpus)
    diagnostics += find_label_slips(_types_used(corpus)) if has_labels else ()
    if note := unread_note(corpus):
        diagnostics.append(Diagnostic("unreadable-records", note))
    matcher, inputs = str(fuzzy.matcher) if fuzzy else EXACT, sources.inputs()
    inputs += [describe_input("parses", fuzzy.parses.path)] if fuzzy and fuzzy.parses else []
    settings = {"matcher": matcher, "parser": fuzzy.parser} if fuzzy else {}
    signed = signature(settings | to_builtins(sources.options.settings()), inputs)
    warnings = [Paragraph(text, warning=True) for text in messages(diagnostics)]
    parts: dict[str, Sequence[Block]] = {
        "Agreement": [pair_table(pairs), *_measure_tables(pairs), *warnings],
        "Disputes": list(dispute_blocks(disputes, _DISPUTES_METHOD)),
        "By type": list(_type_tables(pairs)) if has_labels else [],
        "By role": list(
            f1_by_label_tables("Argument F1", "Role", {_name(p): p.roles for p in pairs})
        ),
        "Methods": [_methods(pairs, ontology, fuzzy), *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {"matcher": matcher, "coder_pairs": pairs, "disputes": disputes}
    data |= {"diagnostics": merge_equal(diagnostics)}
    summary = _summary(pairs)
    summary = summary._replace(
        sentences=[*summary.sentences, *dispute_sentences(disputes)],
        caution=next(iter(messages(diagnostics)), ""),
    )
    return open_with_summary(
        summary, Report("Agreement between coders", {**data, **signed.data}, sections)
    )


def _summary(pairs: Sequence[EventCoderPair]) -> Summary:
    """Give each pair's F1, or for a team the lowest and the highest."""
    known = sorted((p for p in pairs if p.f1.value is not None), key=lambda p: lowest_first(p.f1))
    if len(known) <= _MOST_PAIRS:
        return summarize_pairs(pairs)
    lowest, highest = (f"{describe_estimate(p.f1)} for {_name(p)}" for p in (known[0], known[-1]))
    return Summary([f"Among {len(known):,} pairs of coders, F1 runs from {lowest} to {highest}."])


def _has_free_relations(corpus: Corpus) -> bool:
    """Say whether the events are triples whose relations are free text."""
    uses = [
        (type_key(event.type), record.document.id, event.is_triple)
        for annotations in corpus.annotators.values()
        for record in annotations.records()
        for event in record.document.events
    ]
    documents = Counter(name for name, _, _ in set(uses))
    recurring = {name for name, count in documents.items() if count > 1}
    counts = Counter(name for name, _, _ in uses)
    return all(is_triple for _, _, is_triple in uses) and are_free_text(counts, recurring)


def _types_used(corpus: Corpus) -> dict[str, list[str]]:
    """Return each coder's types, in one spelling wherever the scores take two as the same."""
    spellings: dict[str, str] = {}
    return {
        name: [spellings.setdefault(type_key(e.type), e.type) for e in annotations.events()]
        for name, annotations in corpus.annotators.items()
    }


def _dyad_ontology(corpus: Corpus, options: ReadOptions) -> Ontology | None:
    """Return the events' ontology, if it is one of sources and targets, such as CAMEO."""
    if options.ontology == AUTO:
        return None
    events = [event for annotations in corpus.annotators.values() for event in annotations.events()]
    ontology = stated_ontology(options) or corpus.finished.ontology or default_ontology(events)
    return None if ontology.has_roles else ontology


def _pairs_sharing_documents(corpus: Corpus) -> list[tuple[Annotations, Annotations]]:
    everyone = corpus.annotators
    if len(everyone) < 2:
        raise InputError(
            f"Comparing events takes two annotators. Found: {listing(everyone) or 'none'}.",
            remedy="Add another with --annotator NAME=PATH.",
        )
    pairs = combinations(everyone.values(), 2)
    if sharing := [(a, b) for a, b in pairs if not a.documents.keys().isdisjoint(b.documents)]:
        return sharing
    examples = (f"{a.name} has {listing(a.documents, 3) or 'none'}" for a in everyone.values())
    raise InputError(
        f"No two annotators share a document: {'; '.join(examples)}.",
        remedy="A document needs the same id for every annotator. In a coding session, "
        "`adjudica team double` gives documents a second coder.",
    )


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


def _methods(
    pairs: Sequence[EventCoderPair], ontology: Ontology | None, fuzzy: FuzzyMatcher | None
) -> Paragraph:
    sentences = ["Each two coders were compared on the documents that both have."]
    if ontology:
        sentences += [dyad_method(ontology), "The other scores follow the next rule."]
    measures = [measure for measure in _by_measure(pairs) if measure != ARGUMENT]
    sentences += ["The first coder took the gold's place.", event_method(measures, fuzzy)]
    return Paragraph(" ".join([*sentences, INTERVAL_METHOD]))
