"""CoNLL-style files: a token on each line, with its tag in some column."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.formats.files import File
from adjudica.formats.shared.columns import columns_of
from adjudica.formats.shared.contract import OTHER, SpanFormat
from adjudica.formats.shared.offsets import BOM
from adjudica.formats.shared.sheets import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.formats.span_formats.tags.layout import layout_of
from adjudica.formats.span_formats.tags.retagging import flat_runs, retagged
from adjudica.formats.span_formats.tags.rows import TagRows, rows_of, spans_in
from adjudica.formats.span_formats.tags.schemes import OUTSIDE, TagScheme, encoded
from adjudica.formats.span_formats.tags.tagged import note_strays
from adjudica.formats.span_formats.writing.corpus_files import encoded_like
from adjudica.formats.span_formats.writing.document_files import write_document
from adjudica.formats.span_formats.writing.token_spans import tokens_of
from adjudica.model.document import Document

_OWN_ENDINGS = (
    ".conll",
    ".conll03",
    ".bio",
    ".iob",
    ".iob1",
    ".iob2",
    ".bioes",
    ".iobes",
    ".bilou",
)
SHARED_ENDINGS = (".tsv", ".tab", ".txt", ".ner", ".train", ".dev", ".test", ".testa", ".testb")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def fits(file: File) -> bool:
    if file.ending in _OWN_ENDINGS:
        return True
    if file.ending not in SHARED_ENDINGS:
        return False
    try:
        layout = layout_of(file)
    except InputError:  # Whoever needs this file will say what is wrong with it.
        return False
    tags = [tag for row in layout.rows for n, tag in enumerate(row) if n in layout.tags]
    # Prose and tables have lone capitals too.
    is_plain = any(tag == OUTSIDE or tag[1:2] == "-" for tag in tags)
    is_pairs = bool(tags) and layout.tabbed and layout.width == 2
    return (is_pairs or (is_plain and (layout.tabbed or len(tags) > 1))) and not layout.has_offsets


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    rows = rows_of(file, context.columns)
    layout = rows.layout
    others = set(range(layout.width)) - {rows.token, rows.tag}
    context.uncurated |= {f"column {layout.name(column)}" for column in others}
    context.curated.add(f"column {layout.name(rows.tag)}")
    for column in {*layout.tags} - {rows.token}:
        count = 0 if column == rows.tag else spans_in(file, layout, column)
        context.leave(file.path, None, f"in column {layout.name(column)}", count)
    where = f"{file.path}, column {layout.name(rows.tag)}" if len(layout.tags) > 1 else file.path
    note_strays(rows.tagged.strays, where, context)
    yield rows.tagged.sheet(file.path, rows.line_of)._replace(doc_id=file.doc_id)


def write(folder: Path, documents: Sequence[Document]) -> None:
    for document in documents:
        parse = tokens_of(document)
        runs = flat_runs(document, document.spans, parse)
        tags = encoded(list(runs.values()), len(parse.starts), TagScheme.IOB2, ())
        lines = []
        for place, (start, end, tag) in enumerate(zip(parse.starts, parse.ends, tags, strict=True)):
            # A blank line would close the span, so sentences that share one are joined.
            if place and parse.sentences[place] != parse.sentences[place - 1] and tag[0] != "I":
                lines.append("\n")
            lines.append(f"{' '.join(document.text[start:end].split())}\t{tag}\n")
        write_document(folder, document.id, ".tsv", "".join(lines))


def rewrite(folder: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    given = [(sheet.file, sheet.annotator or "") for sheet, _ in revised if sheet.file]
    tables = [rows_of(file, columns_of(context.columns, ["", who])) for file, who in given]
    tags = retagged(revised, [rows.tagged for rows in tables])
    for (file, _), (_, document), rows, own in zip(given, revised, tables, tags, strict=True):
        content = encoded_like(file, _with_tags(file, rows, own))
        write_document(folder, document.id, file.ending, content)


def _with_tags(file: File, rows: TagRows, tags: Sequence[str]) -> str:
    lines = _LINE.findall(file.text.removeprefix(BOM))
    tabbed = re.compile(rf"(?:[^\t]*\t){{{rows.tag}}} *")
    spaced = re.compile(rf"[ \t]*(?:[^ \t]+[ \t]+){{{rows.tag}}}")
    for token, (old, new) in enumerate(zip(rows.tagged.tags, tags, strict=True)):
        if old != new:
            line = lines[place := rows.line_of(token) - 1]
            before = (tabbed if rows.layout.tabbed and "\t" in line else spaced).match(line)
            assert before
            lines[place] = before[0] + line[before.end() :].replace(old, new, 1)
    return "".join(lines)


FORMAT = SpanFormat(
    "Tag columns",
    (*_OWN_ENDINGS, ".tsv", OTHER),
    read,
    one_document=True,
    fits=fits,
    key="bio",
    write=write,
    rewrite=rewrite,
)
