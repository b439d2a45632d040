"""The spans of a .ann file, and the text that they are on."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.io.common.offsets import BOM, placed
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.writing import neighbour
from adjudica.io.files import File, decode
from adjudica.model.span import Range

RANGES = r"\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*"
UNCUT = re.compile(rf"#\S*\tUncut (T\S*)\t({RANGES})\s*")
_ON_ONE_LINE = re.compile(r"\S(?:[^\n\v\f\r\x1c-\x1e\x85\u2028\u2029]*\S)?")


def ranges_of(offsets: str) -> list[Range]:
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def offsets_of(ranges: Iterable[Range]) -> str:
    return ";".join(f"{start} {end}" for start, end in ranges)


def cut(ranges: Iterable[Range], text: str) -> list[Range]:
    return [part.span() for each in ranges for part in _ON_ONE_LINE.finditer(text, *each)]


def uncut(marks: Sequence[RawSpan], lines: Sequence[str], text: str) -> list[RawSpan]:
    """A comment no longer counts once its span has been moved in brat."""
    comments = {m[1]: ranges_of(m[2]) for m in map(UNCUT.fullmatch, lines) if m}
    whole = (comments.get(lines[(mark.line or 1) - 1].partition("\t")[0]) for mark in marks)
    return [
        mark._replace(ranges=ranges) if ranges and cut(ranges, text) == mark.ranges else mark
        for mark, ranges in zip(marks, whole, strict=True)
    ]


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
    text, _ = decode(data, file.path, file.options)
    return BOM + text if data.startswith(codecs.BOM_UTF8) else text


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


def side_by_side(files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """None unless two have a text in common: doc_1 and doc_2 are one annotator's documents."""
    annotations = [file for file in files if file.ending == ".ann" and len(file.name.parts) == 1]
    names = [(file, _names(file, context)) for file in annotations]
    sheets = [_sheet(file, *both, context) for file, both in names if both]
    texts = Counter((s.doc_id, *s.text.removeprefix(BOM).split()) for s in sheets)
    if max(texts.values(), default=0) < 2:
        return []
    for file in (file for file, both in names if not both):
        context.skip(file.path, None, "This file is not named DOC_ANNOTATOR.ann.")
    return sheets


def _names(file: File, context: SpanContext) -> tuple[str, str] | None:
    """Either may hold an underscore. The name of a text decides, and else the last one."""
    stem = file.name.stem
    cuts = [(stem[:at], stem[at + 1 :]) for at in range(len(stem) - 2, 0, -1) if stem[at] == "_"]
    with_text = (cut for cut in cuts if neighbour(file, f"{cut[0]}.txt", context.files))
    return next(with_text, cuts[0] if cuts else None)


def _sheet(file: File, doc_id: str, annotator: str, context: SpanContext) -> AnnotatedDocument:
    text = beside(file, ".txt", context.files) or neighbour(file, f"{doc_id}.txt", context.files)
    return sheet_of(file, doc_id, text, context)._replace(annotator=annotator)
