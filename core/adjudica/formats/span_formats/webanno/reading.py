"""The text, tokens and spans of a WebAnno TSV file."""

from collections.abc import Iterator, Sequence

from adjudica.formats.files import File
from adjudica.formats.shared.offsets import UTF_16, placed
from adjudica.formats.shared.sheets import AnnotatedDocument, RawSpan, SpanContext
from adjudica.formats.span_formats.layers import is_read, label_of, layer_name, met
from adjudica.formats.span_formats.webanno.table import (
    RELATIONS,
    TokenRow,
    TsvAnnotation,
    annotations_of,
    table_of,
)
from adjudica.formats.span_formats.writing.segments import parse_of

_MOST_SPACE = 1_000_000
"""White space between sentences, all told. It takes memory, but no room in the file."""


def fits(file: File) -> bool:
    return file.text.startswith("#FORMAT=WebAnno")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    _, layers, rows = table_of(file.text, file)
    text = _text(rows, file)
    filled = [row for row in rows if row.text]
    units = list(
        zip(filled, placed(text, list(map(_unit, filled)), file.path, UTF_16), strict=True)
    )
    tokens = [unit.ranges[0] for row, unit in units if row.is_token]
    parse = parse_of(text, tokens, [unit.ranges[0][0] for row, unit in units if row.sentence])
    marks = []
    for layer in layers:
        if layer.kind == RELATIONS:
            context.uncurated.add(f"relations {layer_name(layer.type_name)}")
            continue
        met(layer.type_name, layer.features, context)
        if layer.slots:
            context.uncurated.add(f"slots of {layer_name(layer.type_name)}")
        if is_read(layer.type_name, context):
            marks += [mark_of(each, context) for each in annotations_of(layer, rows)]
        else:
            what = f"in the layer {layer_name(layer.type_name)}"
            context.leave(file.path, layer.type_name, what, len(annotations_of(layer, rows)))
    marks = placed(text, marks, file.path, UTF_16)
    yield AnnotatedDocument(text, marks, file.path, doc_id=file.doc_id, rebuilt=True, parse=parse)


def mark_of(each: TsvAnnotation, context: SpanContext) -> RawSpan:
    extent = min(row.start for row in each.rows), max(row.end for row in each.rows)
    label = label_of(each.layer.type_name, each.features, context)
    return RawSpan([extent], label, each.rows[0].line, layer=layer_name(each.layer.type_name))


def _unit(row: TokenRow) -> RawSpan:
    """Some writers escape a token's text and some do not, so a backslash proves nothing."""
    return RawSpan([(row.start, row.end)], "", row.line, None if "\\" in row.text else row.text)


def _text(rows: Sequence[TokenRow], file: File) -> str:
    """Put each sentence at its first token's offset. The file omits what stood between them."""
    pieces, length, spare = [], 0, _MOST_SPACE
    for row in rows:
        if row.sentence is None:
            continue
        gap = row.start - length
        if not 0 <= gap <= spare:
            problem = "This sentence's offsets do not follow from those of the one before."
            raise file.error(problem, line=row.line)
        pieces += ["\n" * gap, row.sentence]
        length += gap + len(row.sentence.encode("utf-16-le", "surrogatepass")) // 2
        spare -= gap
    # A span of no width may stand just past the last token.
    return "".join(pieces) + "\n"
