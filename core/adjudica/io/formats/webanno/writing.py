"""Writing WebAnno TSV, afresh or over an annotator's own files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.common.revision import unannotated
from adjudica.io.common.spans import LayerUse, RawLink, RevisedDocument, SpanContext
from adjudica.io.common.structure import attribute_error
from adjudica.io.common.writing import (
    LabelLayers,
    encode_like,
    output_ending,
    tokenize_sentences,
    unwritable_error,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.layer_writing import LayeredRevision, new_layers
from adjudica.io.formats.layers import SLOTS, STEP
from adjudica.io.formats.webanno.editing import TsvEditor, escape_token, format_header
from adjudica.io.formats.webanno.reading import read_annotations
from adjudica.io.formats.webanno.table import (
    CHAINS,
    RELATIONS,
    SPANS,
    TsvLayer,
    escape_text,
    parse_table,
)
from adjudica.model.document import Document
from adjudica.model.span import Span


def write(folder: Path, documents: Sequence[Document]) -> list[Diagnostic]:
    """Write each document as a new file, on the layers that the corpus needs."""
    context = new_layers(documents)
    file, span_layer = (
        File.at(folder, context.options),
        _span_layer(*next(iter(context.layers.items()))),
    )
    for document in documents:
        blank = "\n".join(_unannotated_lines(document, span_layer)) + "\n"
        text = _revise(blank, file, unannotated(document), LabelLayers(()), context)
        write_document(folder, document.id, ".tsv", text)
    return context.diagnostics


def rewrite(folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold into copies of the original files, and keep every other cell as it is."""
    label_layers = LabelLayers(context.versions)
    for revised in corpus:
        file = revised.original.file
        assert file
        text = _revise(file.text, file, revised, label_layers, context)
        write_document(
            folder, revised.document.id, output_ending(file, ".tsv"), encode_like(file, text)
        )


def _revise(
    source: str,
    file: File,
    revised: RevisedDocument,
    label_layers: LabelLayers,
    context: SpanContext,
) -> str:
    text = revised.original.text
    editor = TsvEditor(parse_table(source, file), text)
    spans, links = read_annotations([*editor.annotations.values()], text, file, context)
    revision = LayeredRevision(spans, links, revised, label_layers, context)
    if revision.is_unchanged:
        return source
    for link in links:
        if link.key in revision.removed or link.key in revision.edited:
            _unlink(editor, link)
    for key in filter(revision.types.__contains__, revision.spans):
        _put_span(editor, key, revision, context.layers)
    for key in filter(revision.edited.__contains__, revision.links):
        _put_link(editor, revision.links[key], revision, context.layers)
    for key in revision.removed:
        editor.annotations.pop(key, None)
    return editor.text()


def _unlink(editor: TsvEditor, link: RawLink) -> None:
    if link.kind == "event":
        editor.set_slots(link.ends[0].key, [])
    elif link.kind == "chain":
        for end in link.ends:
            editor.set_chain([("", end.key)])


def _put_span(
    editor: TsvEditor, key: str, revision: LayeredRevision, layers: Mapping[str, LayerUse]
) -> None:
    document, raw = revision.document, revision.spans[key]
    span = Span(tuple(raw.ranges), raw.label)
    _put_annotation(
        editor, key, _span_layer(revision.types[key], layers[revision.types[key]]), revision
    )
    if not editor.place(key, span.extent):
        raise unwritable_error(document, span, "it has an edge outside the file's tokens")


def _put_link(
    editor: TsvEditor, link: RawLink, revision: LayeredRevision, layers: Mapping[str, LayerUse]
) -> None:
    first, *others = link.ends
    if link.kind == "chain":
        editor.set_chain((end.role, end.key) for end in link.ends)
    elif link.kind == "event":
        host = editor.annotations[first.key].layer.type_name
        editor.declare(_span_layer(host, layers.get(host, LayerUse())))
        editor.set_slots(first.key, [(end.role, end.key, end.feature or SLOTS) for end in others])
    else:
        if type_name := revision.types.get(link.key):
            uses = (use.relations.get(type_name, LayerUse()) for use in layers.values())
            base = editor.annotations[others[0].key].layer.type_name
            columns = (*sorted({name for use in uses for name in use.features}), f"BT_{base}")
            _put_annotation(editor, link.key, TsvLayer(RELATIONS, type_name, columns, 0), revision)
        editor.set_ends(link.key, first.key, others[0].key)


def _put_annotation(
    editor: TsvEditor, key: str, layer: TsvLayer, revision: LayeredRevision
) -> None:
    """Add a span or a relation if it is new, and give it its features."""
    features = dict(values := revision.features[key])
    if several := [name for name, value in values if features[name] != value]:
        why = "a feature in WebAnno TSV has one value"
        raise attribute_error(revision.document, revision.gold[key], several[0], why)
    if key in editor.annotations:  # A part of speech may be under a subtype of its layer.
        layer = layer._replace(type_name=editor.annotations[key].layer.type_name)
    editor.declare(layer)
    if key not in editor.annotations:
        editor.add(key, layer.type_name)
    editor.set_features(key, features)


def _span_layer(type_name: str, use: LayerUse) -> TsvLayer:
    """Return a layer of spans or chains with the columns that the annotators' files have."""
    if use.chain_type:
        return TsvLayer(CHAINS, type_name, tuple(sorted({STEP, *use.features})), 0)
    slots = [
        column
        for feature, slot in use.slots.items()
        for column in (f"ROLE_{type_name}:{feature}_{slot.link_type}", slot.target_type)
    ]
    return TsvLayer(SPANS, type_name, (*slots, *sorted(use.features - {*use.slots})) or ("",), 0)


def _unannotated_lines(document: Document, layer: TsvLayer) -> Iterator[str]:
    text, units, cells = document.text, utf_16_converter(document.text), "_\t" * len(layer.columns)
    yield from ("#FORMAT=WebAnno TSV 3.3", format_header(layer), "")
    for number, tokens in enumerate(tokenize_sentences(document), 1):
        yield ""
        for line in text[tokens[0][0] : tokens[-1][1]].split("\n"):
            yield f"#Text={escape_text(line)}"
        for place, (start, end) in enumerate(tokens, 1):
            word = escape_token(text[start:end])
            yield f"{number}-{place}\t{units(start)}-{units(end)}\t{word}\t{cells}"
