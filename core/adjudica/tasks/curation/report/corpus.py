"""Writing the gold as a corpus."""

from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from adjudica.base.errors import InputError, SessionError
from adjudica.base.outputs import replacing
from adjudica.base.progress import silent
from adjudica.formats.shared.objects import write_objects
from adjudica.formats.shared.table_reading import reading_tables
from adjudica.formats.spans.annotations import SpanOptions
from adjudica.formats.spans.reading import read_annotations
from adjudica.formats.spans.writing import write_corpus
from adjudica.formats.text import decoding
from adjudica.model.corpus import CodedCorpus
from adjudica.pool.coded import coded_lines
from adjudica.session.results import ExportTable
from adjudica.tasks.curation.event_kind import event_of
from adjudica.tasks.curation.key import CurationKey, EventCurationKey, key_of
from adjudica.tasks.curation.report.tables import origins, still_open
from adjudica.tasks.curation.scores.corpus import CurationStudy, GoldCorpus, corpus_of

Unresolved = Literal["refuse", "drop"]


def write_gold(
    study: CurationStudy, path: Path, form: str | None, unresolved: Unresolved
) -> tuple[ExportTable, list[str]]:
    """With no `form`, it goes into the session's own copies of the inputs.

    Returns where each span came from, and notices.
    """
    key, corpus = key_of(study.session), corpus_of(study)
    if not corpus.is_whole and unresolved == "refuse":
        raise SessionError(
            f"The gold is not finished. Still open: {still_open(corpus)}.",
            remedy="Settle them, or leave them out with --unresolved drop.",
        )
    gold = coded_gold(key, corpus)
    if isinstance(key, EventCurationKey):
        _write_events(path, form, gold)
        return origins(study, corpus), []
    folder, copies, settings = study.session.batches[0] / "key", key.copies, key.settings
    annotators = {who: [folder / each for each in own] for who, own in copies.annotators.items()}
    texts = folder / copies.documents if copies.documents else None
    options = SpanOptions(
        texts, settings.columns, settings.labels, settings.layer, settings.feature
    )
    with decoding(settings.encoding), reading_tables(settings.sheets, settings.missing):
        read = read_annotations(annotators, [folder / e for e in copies.exports], options, silent)
        notices = write_corpus(path, gold.documents, form, read, options)
    return origins(study, corpus), notices


def coded_gold(key: CurationKey, corpus: GoldCorpus) -> CodedCorpus:
    own = [(each, [settled.span for settled in corpus.gold[each.id]]) for each in key.documents]
    if not isinstance(key, EventCurationKey):
        return CodedCorpus([replace(each, spans=tuple(gold)) for each, gold in own])
    documents = [replace(each, events=tuple(map(event_of, gold))) for each, gold in own]
    return replace(key.corpus, documents=documents)


def _write_events(path: Path, form: str | None, gold: CodedCorpus) -> None:
    if form not in (None, "jsonl") or path.suffix.lower() != ".jsonl":
        remedy = "Name the output as in gold.jsonl, and leave out --format."
        raise InputError("events are written as Adjudica's JSON Lines.", path=path, remedy=remedy)
    with replacing(path) as draft:
        write_objects(draft, coded_lines(gold))
