"""The spans of a .ann file, and the text that they are on."""

import codecs
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from adjudica.formats.files import File
from adjudica.formats.shared.offsets import BOM, placed
from adjudica.formats.shared.sheets import AnnotatedDocument, RawSpan, SpanContext
from adjudica.formats.span_formats.brat.breaks import RANGES, UNCUT, ranges_of, uncut
from adjudica.formats.span_formats.writing.corpus_files import neighbour
from adjudica.formats.text import decode

_SPAN = re.compile(rf"T\S*\t(\S+) ({RANGES})(?:\t(.*))?")
OTHER = re.compile(r"[REAMN#*]\S*\t")
KINDS = {"R": "relation", "*": "relation", "E": "event", "A": "attribute", "M": "attribute"}
KINDS |= {"N": "normalisation", "#": "note"}
NAME = "brat"
_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    yield sheet_of(file, file.doc_id, beside(file, ".txt", context.files), context)


def sheet_of(
    file: File, doc_id: str, text_file: File | None, context: SpanContext
) -> AnnotatedDocument:
    text = counted_text(text_file) if text_file else _given_text(file, doc_id, context)
    lines = file.text.split("\n")
    marks = uncut(placed(text, list(_marks(file)), file.path), lines, text)
    links = (line for line in lines if OTHER.match(line) and not UNCUT.fullmatch(line))
    context.uncurated |= {f"{KINDS[line[0]]}s" for line in links}
    settings = (neighbour(file, name, context.files) for name in _SETTINGS)
    others = list(filter(None, [text_file, *settings]))
    return AnnotatedDocument(
        text, marks, file.path, doc_id=doc_id, file=file, form=NAME, beside=others
    )


def beside(file: File, ending: str, files: Mapping[Path, File]) -> File | None:
    return neighbour(file, file.path.with_suffix(ending).name, files)


def counted_text(file: File) -> str:
    """brat counts a byte-order mark as a character."""
    data = file.read()
    return (BOM if data.startswith(codecs.BOM_UTF8) else "") + decode(data, file.path)


def _given_text(file: File, doc_id: str, context: SpanContext) -> str:
    if document := context.find_text(doc_id):
        return document[1]
    remedy = "Put it beside this file, or give its folder with --documents."
    raise file.error(f"Its text, {file.name.stem}.txt, is missing.", remedy)


def mark_of(line: str, number: int) -> RawSpan | None:
    if not (span := _SPAN.fullmatch(line.rstrip())):
        return None
    ranges, quote = ranges_of(span[2]), span[3]
    size = sum(end - start + 1 for start, end in ranges) - 1
    # brat takes as much as the offsets cover, and lets a remark follow.
    has_remark = quote and quote[size : size + 1] == "\t"
    return RawSpan(ranges, span[1], number, quote[:size] if has_remark else quote)


def _marks(file: File) -> Iterator[RawSpan]:
    # Not splitlines(), which also cuts at separators that a quote may hold.
    for number, line in enumerate(file.text.split("\n"), 1):
        if mark := mark_of(line, number):
            yield mark
        elif line.strip() and not OTHER.match(line):
            remedy = "A span reads T1, a tab, LABEL START END, a tab, and its text."
            raise file.error("This line is not a brat annotation.", remedy, number)
