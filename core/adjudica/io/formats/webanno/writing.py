"""Writing WebAnno TSV, afresh or over an annotator's own files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from adjudica.io.common.offsets import UTF_16, placed, utf_16
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    Homes,
    changes,
    encoded_like,
    homes_of,
    layer_for,
    losses,
    named,
    own_ending,
    refusal,
    sentences_of,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.layers import is_read, label_feature, label_source, layer_name, relabelled
from adjudica.io.formats.webanno.editing import End, TokenAddress, TsvEditor, row_text
from adjudica.io.formats.webanno.reading import (
    CHAINS,
    RELATIONS,
    SPANS,
    TsvAnnotation,
    TsvLayer,
    TsvTable,
    annotations_of,
    escaped_text,
    escaped_value,
    mark_of,
    table_of,
)
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.span import Span

# Both tools have this layer built in, so it can be imported with no layer defined first.
_USUAL = TsvLayer(
    SPANS, "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity", ("identifier", "value"), 0
)


def write(folder: Path, documents: Sequence[Document]) -> None:
    for document in documents:
        blank = "\n".join(_blank(document)) + "\n"
        editor = TsvEditor(table_of(blank, File.at(folder, ReadOptions())), document.text)
        for span in sorted(document.spans):
            each = editor.add(_USUAL)
            each.values[1] = escaped_value(span.label) or "*"
            _place(editor, each, span, document)
        write_document(folder, document.id, ".tsv", editor.text())


def _blank(document: Document) -> Iterator[str]:
    text, units = document.text, utf_16(document.text)
    yield from ("#FORMAT=WebAnno TSV 3.3", _header(_USUAL), "")
    for number, tokens in enumerate(sentences_of(document), 1):
        yield ""
        for line in text[tokens[0][0] : tokens[-1][1]].split("\n"):
            yield f"#Text={escaped_text(line)}"
        for place, (start, end) in enumerate(tokens, 1):
            word = row_text(text[start:end])
            yield f"{number}-{place}\t{units(start)}-{units(end)}\t{word}\t_\t_\t"


def _header(layer: TsvLayer) -> str:
    return f"#T_{layer.kind}={layer.type_name}|{'|'.join(layer.columns)}"


def _place(editor: TsvEditor, each: TsvAnnotation, span: Span, document: Document) -> None:
    if len(span.ranges) > 1:
        raise refusal(
            document,
            span,
            "WebAnno TSV holds no span with a gap",
            "Split the span",
            "brat or jsonl",
        )
    if each.layer.kind == CHAINS and "referenceRelation" not in each.layer.features:
        why = "its layer of chains has no column referenceRelation"
        raise refusal(document, span, why, "Export the files again")
    if not editor.place(each, span.extent):
        raise refusal(document, span, "it has an edge outside the file's tokens")


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    homes = homes_of(corpus)
    files = [sheet.file for sheet, _ in corpus if sheet.file]
    layers: dict[str, TsvLayer] = {}
    sources: dict[str, Counter[str | None]] = {}
    for table in (table_of(file.text, file) for file in files):
        for layer in (layer for layer in table.layers if _is_curated(layer, context)):
            layers.setdefault(layer_name(layer.type_name), layer)
            taken = (label_source(a.features, context) for a in annotations_of(layer, table.rows))
            sources.setdefault(layer.type_name, Counter()).update(filter(None, taken))
    usual = {name: found.most_common(1)[0][0] for name, found in sources.items() if found}
    for file, revised in zip(files, corpus, strict=True):
        text = _revised(file, revised, homes, layers, usual, context)
        write_document(
            folder, revised.document.id, own_ending(file, ".tsv"), encoded_like(file, text)
        )


def _is_curated(layer: TsvLayer, context: SpanContext) -> bool:
    has_feature = not context.options.feature or bool(label_feature(layer.features, context))
    return layer.kind != RELATIONS and is_read(layer.type_name, context) and has_feature


def _revised(
    file: File,
    revised: RevisedDocument,
    homes: Homes,
    layers: dict[str, TsvLayer],
    usual: dict[str, str | None],
    context: SpanContext,
) -> str:
    sheet, document = revised
    editor = TsvEditor(table_of(file.text, file), sheet.text)
    spans = [each for each in editor.annotations if _is_curated(each.layer, context)]
    marks = placed(sheet.text, [mark_of(each, context) for each in spans], file.path, UTF_16)
    changed, merged, removed, added = changes(marks, revised, homes)
    if not (changed or removed or added):
        return file.text
    wanted = [layers.get(layer_for(new, document, homes, layers) or "") for new in added]
    types = [layer or _new_layer(context) for layer in wanted]
    present = {layer.type_name: layer for layer in editor.table.layers}
    if missing := [layer for layer in types if layer.type_name not in present]:
        editor = TsvEditor(table_of(_widened(editor.table, missing), file), sheet.text)
        spans = [each for each in editor.annotations if _is_curated(each.layer, context)]
        present = {layer.type_name: layer for layer in editor.table.layers}
    names = {each: named(mark, sheet.text) for each, mark in zip(spans, marks, strict=True)}
    edits = [(spans[place], span) for place, span in changed.items()]
    edits += [(editor.add(present[t.type_name]), s) for t, s in zip(types, added, strict=True)]
    for each, span in edits:
        _place(editor, each, span, document)
        _label(each, span, document, usual, context)

    def name(end: End) -> str:
        if isinstance(end, TokenAddress):
            return repr(end.row.text)
        return names.get(end) or repr(" ".join(row.text for row in end.rows))

    heirs: dict[TsvAnnotation, TsvAnnotation | None] = {spans[at]: None for at in sorted(removed)}
    heirs |= {spans[place]: spans[heir] for place, heir in merged.items()}
    lost = [
        f"feature {feature} of {name(each)}"
        for each in heirs
        for feature in each.features
        if feature not in (label_source(each.features, context), "referenceRelation")
    ]
    context.diagnostics += losses(document, editor.remove(heirs, name) + lost)
    return editor.text()


def _label(
    each: TsvAnnotation,
    span: Span,
    document: Document,
    usual: dict[str, str | None],
    context: SpanContext,
) -> None:
    layer = each.layer
    fallback = usual.get(layer.type_name)
    if fallback not in layer.features:
        fallback = label_feature(layer.features, context)
    for feature, value in relabelled(
        layer.type_name, each.features, fallback, span, document, context
    ).items():
        each.values[layer.features[feature]] = escaped_value(value) or "*"


def _new_layer(context: SpanContext) -> TsvLayer:
    """For a layer that only other annotators used, of which just the name is known."""
    name = context.options.layer or _USUAL.type_name
    if is_read(_USUAL.type_name, context) and label_feature(_USUAL.columns, context):
        return _USUAL
    feature = (context.options.feature or "value").rpartition(":")[2]
    return TsvLayer(SPANS, name if "." in name else f"webanno.custom.{name}", (feature,), 0)


def _widened(table: TsvTable, layers: Sequence[TsvLayer]) -> str:
    """A file declares only the layers that it uses. Span layers come first in it."""
    lines, layers = list(table.lines), list({each.type_name: each for each in layers}.values())
    ending = lines[0][len(lines[0].rstrip("\r\n")) :]
    headers = [_header(layer) for layer in table.layers]
    kinds, widths = [x.kind for x in table.layers], [len(x.columns) for x in table.layers]
    cells = {row: list(row.cells) for row in table.rows}
    for layer in layers:
        at = kinds.count(SPANS) + (kinds.count(layer.kind) if layer.kind != SPANS else 0)
        column = sum(widths[:at])
        for own in cells.values():
            own[column:column] = ["_"] * len(layer.columns)
        headers.insert(at, _header(layer))
        kinds.insert(at, layer.kind)
        widths.insert(at, len(layer.columns))
    for row, own in cells.items():
        lines[row.line - 1] = "\t".join([row.id, f"{row.start}-{row.end}", row.text, *own]) + ending
    body = [line for line in lines[1:] if not line.startswith("#T_")]
    return "".join([lines[0], *(header + ending for header in headers), *body])
