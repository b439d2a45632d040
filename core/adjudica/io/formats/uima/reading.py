"""Telling a CAS's spans, links, tokens and sentences apart."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from adjudica.io.common.offsets import UTF_16, best_placement, place_spans
from adjudica.io.common.spans import (
    AnnotatedDocument,
    LayerUse,
    RawEnd,
    RawLink,
    RawSpan,
    SlotType,
    SpanContext,
)
from adjudica.io.common.writing import find_sibling, parse_from_tokens
from adjudica.io.files import File
from adjudica.io.formats.layers import (
    STEP,
    full_layer_name,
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
from adjudica.io.formats.uima.cas import (
    CUSTOM_PACKAGES,
    DEPENDENT,
    GOVERNOR,
    Cas,
    Structure,
    cas_from_json,
    child_object,
    parse_json_root,
    parse_xmi,
    slots_of,
)
from adjudica.model.span import Range

_NO_SPANS = re.compile(
    r"uima\.tcas\.DocumentAnnotation|org\.dkpro\.core\.api\.(xml|pdf)\..*"
    r"|de\.tudarmstadt\.ukp\.(clarin|inception)\..*"
    r"|.*\.api\.metadata\.type\..*"
    r"|.*\.api\.segmentation\.type\.(Token|TokenForm|Sentence|Paragraph|Heading|Div|Document)"
)
_TOKEN = re.compile("(Base|Word|Num|Punctuation|Symbol|Newline|Contraction)?Token(Annotation)?")
_SENTENCE = re.compile("Sentence(Annotation)?")


def _to_document(cas: Cas, file: File, context: SpanContext) -> AnnotatedDocument:
    text, members = cas.text, cas.members
    _count_unread(cas, file, context)
    spans, links = read_annotations(cas, file, context)
    tokens, sentences = (_segment_ranges(members, kind, text, file) for kind in (_TOKEN, _SENTENCE))
    parse = parse_from_tokens(text, tokens, [start for start, _ in sentences])
    return AnnotatedDocument(text, spans, file.path, doc_id=file.doc_id, parse=parse, links=links)


def read_annotations(
    cas: Cas, file: File, context: SpanContext
) -> tuple[list[RawSpan], list[RawLink]]:
    """Return the spans of the selected layers, in code points, and the links of all layers."""
    spans = [span for structure in cas.members for span in _raw_spans(structure, file, context)]
    labels = {span.key: span.label for span in reversed(spans)}
    by_id = {structure.id: structure for structure in cas.structures}
    links = []
    for structure in cas.members:
        if structure.is_relation:
            ends = structure.target(GOVERNOR), structure.target(DEPENDENT)
            base = _layer_use(by_id.get(ends[1]), context)
            name, values = structure.type_name, structure.values
            links.append(raw_relation(structure.id, name, ends, values, base, context))
        elif structure.offsets and (slots := [*_read_slots(structure, by_id, context)]):
            label = labels.get(structure.id, layer_name(structure.type_name))
            links.append(raw_event(structure.id, label, slots))
        elif members := _chain_members(structure, by_id):
            if use := _layer_use(members[0], context):
                use.chain_type = structure.type_name
            steps = [RawEnd(member.features.get(STEP, ""), member.id) for member in members]
            links += [raw_chain(members[0].type_name, steps)] if steps[1:] else []
    return place_spans(cas.text, spans, file.path, UTF_16), links


def _layer_use(structure: Structure | None, context: SpanContext) -> LayerUse | None:
    return context.layers.get(full_layer_name(structure.type_name)) if structure else None


def _read_slots(
    host: Structure, by_id: Mapping[str, Structure], context: SpanContext
) -> Iterator[RawEnd]:
    for feature, slots in slots_of(host, by_id).items():
        if use := _layer_use(host, context):
            is_shared = host.features.get(feature, "").split() != host.pointers[feature]
            use.slots.setdefault(
                feature,
                SlotType(slots[0].type_name, is_shared=is_shared and feature in host.features),
            )
        for slot in (slot for slot in slots if slot.target("target")):
            yield RawEnd(slot.features.get("role", ""), slot.target("target"), feature)


def _chain_members(head: Structure, by_id: Mapping[str, Structure]) -> list[Structure]:
    members: dict[str, Structure] = {}
    key = "" if head.offsets else head.target("first")
    while key and key in by_id and key not in members:
        members[key] = by_id[key]
        key = by_id[key].target("next")
    return [*members.values()]


def read_xmi(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Yield the document in an XMI file, with any type system beside it."""
    cas = parse_xmi(file)
    types = (
        find_sibling(file, name, context.files) for name in ("TypeSystem.xml", "typesystem.xml")
    )
    beside = [type_file for type_file in types if type_file][:1]
    yield _to_document(cas, file, context)._replace(beside=beside)


def read_json_cas(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Yield the document in a JSON file, and record the features that its types declare."""
    root = parse_json_root(file)
    cas = cas_from_json(root, file)
    annotated = _to_document(cas, file, context)
    types = child_object(root, "%TYPES")
    for name in filter(types.__contains__, list(context.layers)):
        record_layer(
            name,
            [key for key in child_object(types, name).fields if not key.startswith("%")],
            context,
        )
    yield annotated


def _count_unread(cas: Cas, file: File, context: SpanContext) -> None:
    unread = (
        structure for structure in cas.members if not is_selected(structure.type_name, context)
    )
    for name, count in Counter(layer_name(e.type_name) for e in unread if _is_span(e)).items():
        context.count_unread(file.path, None, f"in the layer {name}", count)
    context.count_unread(file.path, None, "in other views", sum(map(_is_span, cas.elsewhere)))


def _is_span(structure: Structure) -> bool:
    if not structure.offsets or structure.is_relation or _NO_SPANS.fullmatch(structure.type_name):
        return False
    return not (_is_segment(structure, _TOKEN) or _is_segment(structure, _SENTENCE))


def _is_segment(structure: Structure, kind: re.Pattern[str]) -> bool:
    """Say whether a structure is a token or a sentence, as `kind` asks.

    A layer that users made, or gave labels, is their annotation whatever it is called.
    """
    is_custom = structure.type_name.startswith(CUSTOM_PACKAGES) or "label" in structure.features
    return (
        bool(structure.offsets and kind.fullmatch(layer_name(structure.type_name)))
        and not is_custom
    )


def _segment_ranges(
    members: Sequence[Structure], kind: re.Pattern[str], text: str, file: File
) -> list[Range]:
    spans = [
        RawSpan([_extent(structure, file)], "")
        for structure in members
        if _is_segment(structure, kind)
    ]
    return [span.ranges[0] for span in best_placement(text, spans, UTF_16).spans]


def _extent(structure: Structure, file: File) -> Range:
    if not structure.offsets or not all(
        re.fullmatch(r"\d{1,12}", offset) for offset in structure.offsets
    ):
        raise file.error(
            f"Annotation {structure.id} has offsets that are no numbers.", "Export it again."
        )
    return int(structure.offsets[0]), int(structure.offsets[1])


def _raw_spans(structure: Structure, file: File, context: SpanContext) -> Iterator[RawSpan]:
    """Yield a structure's span, once for each label where the feature takes several values."""
    name, features = structure.type_name, structure.features
    if not structure.offsets or structure.is_relation or _NO_SPANS.fullmatch(name):
        return
    is_asked_for = context.options.layer and is_selected(name, context)
    if not is_asked_for and (_is_segment(structure, _TOKEN) or _is_segment(structure, _SENTENCE)):
        return
    use = record_layer(name, [*features, *dict(structure.lists)], context)
    use.several.update(dict(structure.lists))
    if not is_selected(name, context):
        return
    plain, *listed = (features | dict(pair) for pair in ([], *([pair] for pair in structure.lists)))
    sources = {label_of(name, one, context): label_source(one, context) for one in listed}
    usual = label_of(name, plain, context)
    for label in sorted(sources.keys() - {usual} or {usual}):
        source = sources.get(label) or label_source(plain, context)
        attributes, notes = split_features(structure.values, source)
        extent, layer = _extent(structure, file), layer_name(name)
        yield RawSpan([extent], label, None, None, layer, attributes, notes, structure.id)
