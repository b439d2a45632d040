"""What a user is told of the spans that were read and set aside."""

from collections import Counter

from msgspec import Struct

from adjudica.base.text import counted
from adjudica.compare.corpus import PairedCorpus
from adjudica.model.corpus import Corpus
from adjudica.reports.blocks import Cell, Section, Table

_UNSHARED = "is in a document that nobody else has"


class SetAsideRow(Struct, frozen=True, kw_only=True):
    file: str | None = None
    line: int | None = None
    annotator: str | None = None
    doc_id: str | None = None
    offsets: str | None = None
    label: str | None = None
    reason: str


def unread_rows(read: Corpus) -> list[SetAsideRow]:
    return [SetAsideRow(file=str(path), line=line, reason=why) for path, line, why in read.rejected]


def unread_note(read: Corpus) -> str:
    if not read.rejected:
        return ""
    path, line, reason = read.rejected[0]
    place, count = (
        f"{path}, line {line}" if line else path,
        counted(len(read.rejected), "entry", "entries"),
    )
    return f"Reading left out {count}, first {place}: {reason.rstrip('.')}."


def set_aside_rows(corpus: PairedCorpus) -> list[SetAsideRow]:
    """What the readers left out, then every span that they read and that is not compared."""
    rows = unread_rows(corpus.annotations)
    unused = [(name, *each) for name, own in corpus.markups.items() for each in own.unused]
    for annotator, own in corpus.annotations.spans.items():
        lone = sorted(own.keys() - corpus.markups.keys())
        unused += [(name, annotator, span, _UNSHARED) for name in lone for span in own[name]]
    for name, who, span, why in unused:
        at = ";".join(f"{start} {end}" for start, end in span.ranges)
        row = SetAsideRow(annotator=who, doc_id=name, offsets=at, label=span.label, reason=why)
        rows.append(row)
    return rows


def read_section(corpus: PairedCorpus, note: str = "") -> Section:
    """`note` says where to find what was set aside, and shows only if anything was."""
    spans, aside = corpus.annotations.spans, set_aside_rows(corpus)
    reasons = Counter((row.reason, row.annotator) for row in aside if row.annotator)
    markups = corpus.markups.values()
    rows: list[list[Cell]] = [
        ["Documents", *map(len, spans.values())],
        ["Spans read", *(sum(map(len, own.values())) for own in spans.values())],
        ["Used", *(sum(len(each.mentions.get(who, ())) for each in markups) for who in spans)],
    ]
    for reason in dict.fromkeys(reason for reason, _ in reasons):
        rows.append([f"Set aside: {reason}", *(reasons[reason, who] for who in spans)])
    note = f"{unread_note(corpus.annotations)} {note if aside else ''}".strip()
    return Section("Read", [Table("", ["", *spans], rows, note)])
