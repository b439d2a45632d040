"""`agree` on events: from the coders' files to a report, for a team or for a crowd."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from msgspec import to_builtins

from adjudica.analyses.agree.dispute_report import dispute_blocks, dispute_sentences
from adjudica.analyses.agree.disputes import DisputeCounter
from adjudica.analyses.agree.event_crowd import compare_crowd
from adjudica.analyses.agree.event_pairs import compare_pairs
from adjudica.analyses.agree.slips import find_label_slips
from adjudica.base.diagnostics import Diagnostic, merge_equal, messages
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.compare.agreement import MOST_IN_TEAM
from adjudica.compare.coders import (
    dyad_method,
)
from adjudica.compare.corpus import EventSources, unread_note
from adjudica.compare.matchers import EXACT, FuzzyMatcher
from adjudica.compare.placing import type_key
from adjudica.compare.report import (
    event_method,
)
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.io.ontology import AUTO, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import describe_input
from adjudica.model.corpus import Annotations, Corpus
from adjudica.model.ontology import Ontology
from adjudica.reports.blocks import (
    Block,
    Paragraph,
    Report,
    Section,
    signature,
)
from adjudica.reports.opening import open_with_summary
from adjudica.sampling.roles import are_free_text
from adjudica.tasks.curation.build.events import default_ontology

_ARGUMENTS_METHOD = "Arguments are compared within events that match."


def event_agreement(
    sources: EventSources, fuzzy: FuzzyMatcher | None, progress: Progress
) -> Report:
    """Return precision, recall and F1 for each two annotators, also by type and role."""
    corpus = sources.load(progress)
    ontology = _dyad_ontology(corpus, sources.options)
    sharing, counter = _pairs_sharing_documents(corpus), DisputeCounter(corpus.annotators)
    if len(corpus.annotators) > MOST_IN_TEAM:
        findings = compare_crowd(corpus.annotators, ontology, fuzzy, counter, progress)
    else:
        findings = compare_pairs(sharing, ontology, fuzzy, counter, progress)
    diagnostics = [
        *corpus.diagnostics,
        *(fuzzy.diagnostics if fuzzy else ()),
        *findings.diagnostics,
    ]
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
        "Agreement": [*findings.tables, *warnings],
        "Disputes": list(dispute_blocks(disputes, f"{findings.counting} {_ARGUMENTS_METHOD}")),
        "By type": findings.by_type if has_labels else [],
        "By role": findings.by_role,
        "Methods": [_methods(findings.measures, ontology, fuzzy), *signed.blocks],
    }
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    data = {"matcher": matcher, **findings.data, "disputes": disputes}
    data |= {"diagnostics": merge_equal(diagnostics)}
    summary = findings.summary._replace(
        sentences=[*findings.summary.sentences, *dispute_sentences(disputes)],
        caution=next(iter(messages(diagnostics)), ""),
    )
    return open_with_summary(
        summary, Report("Agreement between coders", {**data, **signed.data}, sections)
    )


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


def _methods(
    measures: Sequence[str], ontology: Ontology | None, fuzzy: FuzzyMatcher | None
) -> Paragraph:
    sentences = ["Each two coders were compared on the documents that both have."]
    if ontology:
        sentences += [dyad_method(ontology), "The other scores follow the next rule."]
    sentences += ["The first coder took the gold's place.", event_method(measures, fuzzy)]
    return Paragraph(" ".join([*sentences, INTERVAL_METHOD]))
