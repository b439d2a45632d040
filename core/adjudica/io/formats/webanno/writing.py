"""Writing WebAnno TSV, afresh or over an annotator's own files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from adjudica.io.common.offsets import UTF_16, place_spans, utf_16_converter
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    LabelLayers,
    describe_span,
    diff_spans,
    encode_like,
    layer_for,
    output_ending,
    report_lost_links,
    tokenize_sentences,
    unwritable_error,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.layers import (
    is_selected,
    label_feature,
    label_source,
    layer_name,
    layers_in_use,
    relabel,
)
from adjudica.io.formats.webanno.editing import LinkEnd, TokenAddress, TsvEditor, escape_token
from adjudica.io.formats.webanno.reading import (
    CHAINS,
    NAME,
    RELATIONS,
    SPANS,
    TsvAnnotation,
    TsvLayer,
    TsvTable,
    escape_text,
    escape_value,
    layer_annotations,
    parse_table,
    to_raw_span,
)
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.span import Span

# Both tools have this layer built in, so it can be imported with no layer defined first.
_DEFAULT_LAYER = TsvLayer(
    SPANS, "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity", ("identifier", "value"), 0
)


def write(folder: Path, documents: Sequence[Document]) -> None:
    """Write each document as a new file, with its spans on the named entity layer."""
    for document in documents:
        blank = "\n".join(_unannotated_lines(document)) + "\n"
        editor = TsvEditor(parse_table(blank, File.at(folder, ReadOptions())), document.text)
        for span in sorted(document.spans):
            annotation = editor.add(_DEFAULT_LAYER)
            annotation.values[1] = escape_value(span.label) or "*"
            _place_span(editor, annotation, span, document)
        write_document(folder, document.id, ".tsv", editor.text())


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold into copies of the original files, and keep every other cell as it is."""
    label_layers = LabelLayers(context.versions)
    files = [original.file for original, _ in corpus if original.file]
    layers: dict[str, TsvLayer] = {}
    sources: dict[str, Counter[str | None]] = {}
    everyones = {v.path: v.file for v in context.versions if v.file and v.format_name == NAME}
    for table in (parse_table(file.text, file) for file in everyones.values()):
        for layer in (layer for layer in table.layers if _is_curated(layer, context)):
            layers.setdefault(layer_name(layer.type_name), layer)
            taken = (
                label_source(a.features, context) for a in layer_annotations(layer, table.rows)
            )
            sources.setdefault(layer.type_name, Counter()).update(filter(None, taken))
    for name, feature in layers_in_use(context).items():  # Those that only UIMA's files have.
        layers.setdefault(layer_name(name), TsvLayer(SPANS, name, (feature,), 0))
    label_features = {
        name: counts.most_common(1)[0][0] for name, counts in sources.items() if counts
    }
    for file, revised in zip(files, corpus, strict=True):
        text = _revise_file(file, revised, label_layers, layers, label_features, context)
        write_document(
            folder, revised.document.id, output_ending(file, ".tsv"), encode_like(file, text)
        )


def _revise_file(
    file: File,
    revised: RevisedDocument,
    label_layers: LabelLayers,
    layers: dict[str, TsvLayer],
    label_features: dict[str, str | None],
    context: SpanContext,
) -> str:
    original, document = revised
    editor = TsvEditor(parse_table(file.text, file), original.text)
    spans = [
        annotation for annotation in editor.annotations if _is_curated(annotation.layer, context)
    ]
    raw_spans = place_spans(
        original.text, [to_raw_span(annotation, context) for annotation in spans], file.path, UTF_16
    )
    changed, merged, removed, added = diff_spans(raw_spans, revised, label_layers)
    if not (changed or removed or added):
        return file.text
    types = [
        layers.get(layer_for(new, document, label_layers, layers) or "", _DEFAULT_LAYER)
        for new in added
    ]
    present = {layer.type_name: layer for layer in editor.table.layers}
    if missing := [layer for layer in types if layer.type_name not in present]:
        editor = TsvEditor(parse_table(_add_layers(editor.table, missing), file), original.text)
        spans = [
            annotation
            for annotation in editor.annotations
            if _is_curated(annotation.layer, context)
        ]
        present = {layer.type_name: layer for layer in editor.table.layers}
    names = {
        annotation: describe_span(raw_span, original.text)
        for annotation, raw_span in zip(spans, raw_spans, strict=True)
    }
    edits = [(spans[place], span) for place, span in changed.items()]
    edits += [(editor.add(present[t.type_name]), s) for t, s in zip(types, added, strict=True)]
    for annotation, span in edits:
        _place_span(editor, annotation, span, document)
        _set_label(annotation, span, document, label_features, context)

    def name(end: LinkEnd) -> str:
        if isinstance(end, TokenAddress):
            return repr(end.row.text)
        return names.get(end) or repr(" ".join(row.text for row in end.rows))

    successors: dict[TsvAnnotation, TsvAnnotation | None] = {
        spans[at]: None for at in sorted(removed)
    }
    successors |= {spans[place]: spans[successor] for place, successor in merged.items()}
    lost = [
        f"feature {feature} of {name(annotation)}"
        for annotation in successors
        for feature in annotation.features
        if feature not in (label_source(annotation.features, context), "referenceRelation")
    ]
    context.diagnostics += report_lost_links(document, editor.remove(successors, name) + lost)
    return editor.text()


def _unannotated_lines(document: Document) -> Iterator[str]:
    text, units = document.text, utf_16_converter(document.text)
    yield from ("#FORMAT=WebAnno TSV 3.3", _format_header(_DEFAULT_LAYER), "")
    for number, tokens in enumerate(tokenize_sentences(document), 1):
        yield ""
        for line in text[tokens[0][0] : tokens[-1][1]].split("\n"):
            yield f"#Text={escape_text(line)}"
        for place, (start, end) in enumerate(tokens, 1):
            word = escape_token(text[start:end])
            yield f"{number}-{place}\t{units(start)}-{units(end)}\t{word}\t_\t_\t"


def _format_header(layer: TsvLayer) -> str:
    return f"#T_{layer.kind}={layer.type_name}|{'|'.join(layer.columns)}"


def _place_span(
    editor: TsvEditor, annotation: TsvAnnotation, span: Span, document: Document
) -> None:
    if len(span.ranges) > 1:
        raise unwritable_error(
            document,
            span,
            "WebAnno TSV holds no span with a gap",
            "Split the span",
            "brat or jsonl",
        )
    if annotation.layer.kind == CHAINS and "referenceRelation" not in annotation.layer.features:
        why = "its layer of chains has no column referenceRelation"
        raise unwritable_error(document, span, why, "Export the files again")
    if not editor.place(annotation, span.extent):
        raise unwritable_error(document, span, "it has an edge outside the file's tokens")


def _is_curated(layer: TsvLayer, context: SpanContext) -> bool:
    has_feature = not context.options.feature or bool(label_feature(layer.features, context))
    return layer.kind != RELATIONS and is_selected(layer.type_name, context) and has_feature


def _set_label(
    annotation: TsvAnnotation,
    span: Span,
    document: Document,
    label_features: dict[str, str | None],
    context: SpanContext,
) -> None:
    layer = annotation.layer
    fallback = label_features.get(layer.type_name)
    if fallback not in layer.features:
        fallback = label_feature(layer.features, context)
    for feature, value in relabel(
        layer.type_name, annotation.features, fallback, span, document, context
    ).items():
        annotation.values[layer.features[feature]] = escape_value(value) or "*"


def _add_layers(table: TsvTable, layers: Sequence[TsvLayer]) -> str:
    """Return the file with empty columns for more layers.

    A file declares only the layers that it uses. Span layers come first in it.
    """
    lines, layers = list(table.lines), list({layer.type_name: layer for layer in layers}.values())
    ending = lines[0][len(lines[0].rstrip("\r\n")) :]
    headers = [_format_header(layer) for layer in table.layers]
    kinds, widths = [x.kind for x in table.layers], [len(x.columns) for x in table.layers]
    cells = {row: list(row.cells) for row in table.rows}
    for layer in layers:
        at = kinds.count(SPANS) + (kinds.count(layer.kind) if layer.kind != SPANS else 0)
        column = sum(widths[:at])
        for row_cells in cells.values():
            row_cells[column:column] = ["_"] * len(layer.columns)
        headers.insert(at, _format_header(layer))
        kinds.insert(at, layer.kind)
        widths.insert(at, len(layer.columns))
    for row, row_cells in cells.items():
        lines[row.line - 1] = (
            "\t".join([row.id, f"{row.start}-{row.end}", row.text, *row_cells]) + ending
        )
    body = [line for line in lines[1:] if not line.startswith("#T_")]
    return "".join([lines[0], *(header + ending for header in headers), *body])
