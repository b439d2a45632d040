"""Where each span of the gold came from, and what to hand back to each annotator."""

from collections.abc import Iterator

from adjudica.base.text import counted
from adjudica.session.folder import Session
from adjudica.session.results import ExportRow, ExportTable
from adjudica.tasks.curation.gold import GoldSpan
from adjudica.tasks.curation.key import key_of
from adjudica.tasks.curation.scores.annotators import corrections
from adjudica.tasks.curation.scores.corpus import CurationStudy, GoldCorpus, corpus_of, kind_of

_MARKED = {
    "span": ["start", "end", "label", "text", "ranges"],
    "event": ["type", "trigger", "arguments", "modifiers"],
}
_CORRECTION = ["annotator", "doc_id", "start", "end", "fault", "had", "gold", "context"]
_CONTEXT = 60


def whose(session: Session) -> dict[str, ExportRow]:
    owners = key_of(session).owners
    return {item: {"annotators": names} for item, names in owners.items()}


def provenance(study: CurationStudy) -> ExportTable:
    return origins(study, corpus_of(study))


def origins(study: CurationStudy, corpus: GoldCorpus) -> ExportTable:
    columns = ["doc_id", *_MARKED[kind_of(study).noun], "basis", "annotators", "decided_by", "item"]
    rows = [{name: row.get(name) for name in columns} for row in _origin_rows(study, corpus)]
    return ExportTable(columns, rows, _left_out(corpus))


def correction_list(study: CurationStudy) -> ExportTable:
    key, corpus = key_of(study.session), corpus_of(study)
    texts = {document.id: document.text for document in key.documents}
    kind, rows = kind_of(study), []
    for annotator, name, fault, had, gold in corrections(key, corpus, kind):
        text, edges = texts[name], [edge for span in (*had, *gold) for edge in span.extent]
        start, end = min(edges), max(edges)
        context = " ".join(text[max(start - _CONTEXT, 0) : end + _CONTEXT].split())
        said = ("; ".join(kind.said(span, text) for span in each) for each in (had, gold))
        cells = annotator, name, start, end, fault, *said, context
        rows.append(dict(zip(_CORRECTION, cells, strict=True)))
    return ExportTable(_CORRECTION, rows, _left_out(corpus))


def still_open(corpus: GoldCorpus) -> str:
    counts = {
        counted(len(corpus.undecided), "undecided site"): corpus.undecided,
        f"{counted(len(corpus.disputed), 'site')} without the ruling it needs": corpus.disputed,
        f"{counted(len(corpus.clashes), 'pair')} of overlapping additions": corpus.clashes,
    }
    return " and ".join(words for words, found in counts.items() if found)


def _left_out(corpus: GoldCorpus) -> str:
    return "" if corpus.is_whole else f"Left out: {still_open(corpus)}."


def _origin_rows(study: CurationStudy, corpus: GoldCorpus) -> Iterator[ExportRow]:
    key = key_of(study.session)
    rulers = {ruling.item: ruling.who for ruling in study.rulings}
    for document in key.documents:
        name = document.id
        marked = {who: set(own[name]) for who, own in key.marked.items() if name in own}
        for each in corpus.gold[name]:
            span, item = each.span, each.item and each.item.id
            holders = [who for who, own in marked.items() if span in own]
            curators = [*study.touched[item].answers] if item else [*each.by]
            ruled = item and study.touched[item].ruling
            yield kind_of(study).row(span, span.words(document.text)) | {
                "doc_id": name,
                "basis": _basis(each, len(holders), len(marked)),
                "annotators": holders,
                "decided_by": [rulers[item]] if item and ruled else curators,
                "item": item,
            }


def _basis(settled: GoldSpan, holders: int, annotators: int) -> str:
    if settled.basis == "site":
        return "chosen" if holders else "edited"
    if settled.basis == "added" or holders == annotators > 1:
        return settled.basis
    return "majority" if annotators > 1 else "only annotator"
