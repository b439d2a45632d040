"""Reading the text, tokens, spans and links of a WebAnno TSV file."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from adjudica.io.common.offsets import UTF_16, place_spans
from adjudica.io.common.spans import (
    AnnotatedDocument,
    RawEnd,
    RawLink,
    RawSpan,
    SlotType,
    SpanContext,
)
from adjudica.io.common.writing import parse_from_tokens
from adjudica.io.files import File
from adjudica.io.formats.layers import (
    is_selected,
    label_of,
    label_source,
    layer_name,
    raw_chain,
    raw_event,
    raw_relation,
    record_layer,
    split_features,
)
from adjudica.io.formats.webanno.table import (
    CHAINS,
    RELATIONS,
    TokenRow,
    TsvAnnotation,
    TsvLayer,
    parse_annotations,
    parse_table,
    parse_value,
)

NAME = "WebAnno TSV"

_MAX_SPACE = 1_000_000
"""The limit on all white space between sentences, which takes memory but no room in the file."""


def fits(file: File) -> bool:
    return file.text.startswith("#FORMAT=WebAnno")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    table = parse_table(file.text, file)
    rows, annotations = table.rows, parse_annotations(table)
    text = _rebuild_text(rows, file)
    filled = [row for row in rows if row.text]
    units = list(
        zip(
            filled,
            place_spans(text, list(map(_token_span, filled)), file.path, UTF_16),
            strict=True,
        )
    )
    tokens = [unit.ranges[0] for row, unit in units if row.is_token]
    parse = parse_from_tokens(
        text, tokens, [unit.ranges[0][0] for row, unit in units if row.sentence]
    )
    sizes = Counter(annotation.layer for annotation in annotations)
    for layer in (layer for layer in table.layers if layer.kind != RELATIONS):
        _record_columns(layer, context)
        if not is_selected(layer.type_name, context):
            what = f"in the layer {layer_name(layer.type_name)}"
            context.count_unread(file.path, layer.type_name, what, sizes[layer])
    spans, links = read_annotations(annotations, text, file, context)
    yield AnnotatedDocument(
        text, spans, file.path, doc_id=file.doc_id, rebuilt=True, parse=parse, links=links
    )


def read_annotations(
    annotations: Sequence[TsvAnnotation], text: str, file: File, context: SpanContext
) -> tuple[list[RawSpan], list[RawLink]]:
    """Return the spans of the selected layers, in code points, and the links of all layers."""
    spans = [
        _raw_span(annotation, context)
        for annotation in annotations
        if annotation.layer.kind != RELATIONS and is_selected(annotation.layer.type_name, context)
    ]
    labels = {span.key: span.label for span in spans}
    links = []
    chains: dict[tuple[str, int], list[tuple[int, RawEnd]]] = defaultdict(list)
    for annotation in annotations:
        key, layer = annotation.key, annotation.layer
        if annotation.ends:
            source, target = annotation.ends
            values = [(name, annotation.features.get(name, "")) for name in layer.features]
            base = (
                record_layer(target.layer.type_name, (), context)
                if isinstance(target, TsvAnnotation)
                else None
            )
            links.append(
                raw_relation(key, layer.type_name, (source.key, target.key), values, base, context)
            )
        elif step := annotation.step:
            role, chain, place = step
            chains[layer.type_name, chain].append((place, RawEnd(role, key)))
        elif slots := [
            RawEnd(parse_value(role), filler.key, layer.slot_names(at)[0])
            for at, filled in annotation.slots.items()
            for role, filler in filled
        ]:
            links.append(raw_event(key, labels.get(key, layer_name(layer.type_name)), slots))
    links += [
        raw_chain(type_name, [end for _, end in sorted(members)])
        for (type_name, _), members in chains.items()
        if members[1:]
    ]
    return place_spans(text, spans, file.path, UTF_16), links


def _record_columns(layer: TsvLayer, context: SpanContext) -> None:
    use = record_layer(layer.type_name, layer.features, context)
    for at in layer.slots:
        feature, link_type = layer.slot_names(at)
        use.slots.setdefault(feature, SlotType(link_type, layer.columns[at + 1]))
    if layer.kind == CHAINS:
        use.chain_type = layer.type_name.removesuffix("Link") + "Chain"


def _raw_span(annotation: TsvAnnotation, context: SpanContext) -> RawSpan:
    """Return an annotation as a span, with offsets in UTF-16 units."""
    rows, type_name, features = annotation.rows, annotation.layer.type_name, annotation.features
    attributes, notes = split_features(features.items(), label_source(features, context))
    return RawSpan(
        [(min(row.start for row in rows), max(row.end for row in rows))],
        label_of(type_name, features, context),
        rows[0].line,
        layer=layer_name(type_name),
        attributes=attributes,
        notes=notes,
        key=annotation.key,
    )


def _token_span(row: TokenRow) -> RawSpan:
    """Return a row as a span that quotes its text.

    Some writers escape a token's text and some do not, so a backslash proves nothing.
    """
    return RawSpan([(row.start, row.end)], "", row.line, None if "\\" in row.text else row.text)


def _rebuild_text(rows: Sequence[TokenRow], file: File) -> str:
    """Put each sentence at its first token's offset. The file omits what stood between them."""
    pieces, length, spare = [], 0, _MAX_SPACE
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
