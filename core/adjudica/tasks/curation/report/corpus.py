"""Writing the gold as a corpus."""

from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from adjudica.base.errors import SessionError
from adjudica.base.progress import silent
from adjudica.formats.shared.table_reading import reading_tables
from adjudica.formats.spans.annotations import SpanOptions
from adjudica.formats.spans.reading import read_annotations
from adjudica.formats.spans.writing import write_corpus
from adjudica.formats.text import decoding
from adjudica.session.results import Sheet
from adjudica.tasks.curation.key import CurationKey
from adjudica.tasks.curation.report.tables import origins, still_open
from adjudica.tasks.curation.scores.corpus import Curating, corpus_of

Unresolved = Literal["refuse", "drop"]


def write_gold(
    study: Curating, path: Path, form: str | None, unresolved: Unresolved
) -> tuple[Sheet, list[str]]:
    """With no `form`, it goes into the session's own copies of the inputs.

    Returns where each span came from, and notices.
    """
    key, corpus = study.session.key_as(CurationKey), corpus_of(study)
    if not corpus.is_whole and unresolved == "refuse":
        raise SessionError(
            f"The gold is not finished. Still open: {still_open(corpus)}.",
            remedy="Settle them, or leave their spans out with --unresolved drop.",
        )
    documents = [
        replace(each, spans=tuple(settled.span for settled in corpus.gold[each.id]))
        for each in key.documents
    ]
    folder, copies, settings = study.session.batches[0] / "key", key.copies, key.settings
    annotators = {who: [folder / each for each in own] for who, own in copies.annotators.items()}
    texts = folder / copies.documents if copies.documents else None
    options = SpanOptions(
        texts, settings.columns, settings.labels, settings.layer, settings.feature
    )
    with decoding(settings.encoding), reading_tables(settings.sheets, settings.missing):
        read = read_annotations(annotators, [folder / e for e in copies.exports], options, silent)
        notices = write_corpus(path, documents, form, read, options)
    return origins(study, corpus), notices
