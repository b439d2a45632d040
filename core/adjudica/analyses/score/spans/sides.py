"""The gold's documents, and what each system marked in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.base.text import counted
from adjudica.compare.corpus import SpanSources, read_sources
from adjudica.compare.tally import SpansByDocument
from adjudica.io.sources import NamedSources
from adjudica.model.corpus import Corpus
from adjudica.model.span import Span


class Sides(NamedTuple):
    read: Corpus
    gold: SpansByDocument
    systems: Mapping[str, SpansByDocument]
    """Of the gold's documents alone."""
    diagnostics: Sequence[Diagnostic]


def both_sides(gold: NamedSources, systems: NamedSources, sources: SpanSources) -> SpanSources:
    if not gold or not systems:
        remedy = "Give --gold NAME=PATH and at least one --system NAME=PATH."
        raise InputError("Scoring takes a gold and a system.", remedy=remedy)
    if twice := gold.keys() & systems.keys():
        problem = f"{listing(sorted(twice))} names both a gold and a system."
        raise InputError(problem, remedy="Give each its own name.")
    return replace(sources, annotators={**gold, **systems})


def read_sides(sources: SpanSources, golds: Sequence[str], progress: Progress) -> Sides:
    """Several golds are parts of one."""
    read = read_sources(sources, progress)
    gold: dict[str, Sequence[Span]] = {}
    for name in golds:
        if twice := gold.keys() & read.spans[name].keys():
            remedy = (
                "Several golds are parts of one. Make one of them with `adjudica new curation`."
            )
            raise InputError(f"Two golds have {listing(sorted(twice), 3)}.", remedy=remedy)
        gold |= read.spans[name]
    systems, warnings = {}, []
    for name, own in read.spans.items():
        if name not in golds:
            systems[name] = {doc_id: own[doc_id] for doc_id in gold if doc_id in own}
            warnings += _doubts(name, own, gold)
    return Sides(read, dict(sorted(gold.items())), systems, [*warnings, *read.diagnostics])


def _doubts(name: str, own: SpansByDocument, gold: SpansByDocument) -> list[Diagnostic]:
    lacks, extra = sorted(gold.keys() - own.keys()), sorted(own.keys() - gold.keys())
    if len(lacks) == len(gold):
        raise InputError(
            f"{name} has none of the gold's documents: it has {listing(own, 3) or 'none'}, and the "
            f"gold {listing(gold, 3)}.",
            remedy="A document needs the same id, or the same file name, on both sides.",
        )
    doubts = []
    if lacks:
        message = (
            f"{name} lacks {counted(len(lacks), 'document')} of the gold, whose spans count as "
            f"missed: {listing(lacks, 3)}."
        )
        doubts.append(Diagnostic("missing-documents", message))
    if extra:
        message = (
            f"{name} has {counted(len(extra), 'document')} that the gold lacks, left out of its "
            f"scores: {listing(extra, 3)}."
        )
        doubts.append(Diagnostic("extra-documents", message))
    return doubts
