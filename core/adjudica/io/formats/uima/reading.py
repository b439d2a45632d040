"""Reading a UIMA CAS from XMI or JSON, and telling its spans, links, tokens and sentences apart.

XMI is read as plain XML because files often travel without their type system, and dkpro-cassis then
drops every custom layer.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from adjudica.io.common.objects import JsonObject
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
from adjudica.io.files import File, parse_json, parse_xml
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
from adjudica.model.span import Range

_NO_SPANS = re.compile(
    r"uima\.tcas\.DocumentAnnotation|org\.dkpro\.core\.api\.(xml|pdf)\..*"
    r"|de\.tudarmstadt\.ukp\.(clarin|inception)\..*"
    r"|.*\.api\.metadata\.type\..*"
    r"|.*\.api\.segmentation\.type\.(Token|TokenForm|Sentence|Paragraph|Heading|Div|Document)"
)
GOVERNOR, DEPENDENT, ARRAY = "Governor", "Dependent", "uima.cas.FSArray"
_POINTERS = (GOVERNOR, DEPENDENT, "first", "next")
_CUSTOM_PACKAGES = ("webanno.custom.", "custom.")
_TOKEN = re.compile("(Base|Word|Num|Punctuation|Symbol|Newline|Contraction)?Token(Annotation)?")
_SENTENCE = re.compile("Sentence(Annotation)?")

XMI = "http://www.omg.org/XMI"
_ID = f"{{{XMI}}}id"
_CAS = "{http:///uima/cas.ecore}"
_NO_FEATURES = {_ID, "sofa", "begin", "end"}

_OPENING = re.compile(rb'[^{\["]*\{\s*"(%(TYPES|FEATURE_STRUCTURES|HEADER|VIEWS)|_context|_views)"')
STRUCTURES, VIEW, STRINGS = "%FEATURE_STRUCTURES", "_InitialView", "uima.cas.StringArray"
_EXPORT_AGAIN = "Export it again as UIMA CAS JSON 0.4.0, or as XMI."


class Structure(NamedTuple):
    """A feature structure: an annotation or any other object of a CAS."""

    id: str
    type_name: str
    offsets: tuple[str, str] | None
    features: dict[str, str]
    lists: list[tuple[str, str]]
    """Each value of a feature that takes several."""
    is_relation: bool
    pointers: Mapping[str, Sequence[str]] = {}
    """The ids in each feature that points to others. An array stands for its elements."""

    def target(self, feature: str) -> str:
        """Return the id that a feature points to, or "" if it has none."""
        return next(iter(self.pointers.get(feature, ())), "")

    @property
    def values(self) -> list[tuple[str, str]]:
        """The name and value of each feature that points to nothing."""
        pairs = (*self.features.items(), *self.lists)
        return [(name, value) for name, value in pairs if name not in self.pointers]

    @property
    def is_slot(self) -> bool:
        return not self.offsets and "target" in self.features | {**self.pointers}


class Cas(NamedTuple):
    """A document's text and feature structures, however they were saved."""

    text: str
    sofa: str
    structures: list[Structure]
    members: list[Structure]
    """The structures in the text's view."""
    elsewhere: list[Structure]
    """The structures in other views, which have other texts."""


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


def slots_of(host: Structure, by_id: Mapping[str, Structure]) -> dict[str, list[Structure]]:
    """Return the structures that hold a span's slots, by feature."""
    targets = {
        name: [by_id[key] for key in keys if key in by_id] for name, keys in host.pointers.items()
    }
    return {name: slots for name, slots in targets.items() if slots and slots[0].is_slot}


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
        for slot in slots:
            yield RawEnd(slot.features.get("role", ""), slot.target("target"), feature)


def _chain_members(head: Structure, by_id: Mapping[str, Structure]) -> list[Structure]:
    members: dict[str, Structure] = {}
    key = "" if head.offsets else head.target("first")
    while key and key in by_id and key not in members:
        members[key] = by_id[key]
        key = by_id[key].target("next")
    return [*members.values()]


def is_xmi(file: File) -> bool:
    return file.ending == ".xmi" or parse_xml(file.read(), file.path).tag.endswith("XMI")


def read_xmi(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Yield the document in an XMI file, with any type system beside it."""
    cas = parse_xmi(file)
    types = (
        find_sibling(file, name, context.files) for name in ("TypeSystem.xml", "typesystem.xml")
    )
    beside = [type_file for type_file in types if type_file][:1]
    yield _to_document(cas, file, context)._replace(beside=beside)


def parse_xmi(file: File) -> Cas:
    """Parse a CAS from XMI."""
    root = parse_xml(file.read(), file.path)
    sofa = root.find(f"{_CAS}Sofa[@sofaID='_InitialView'][@sofaString]")
    if sofa is None:
        raise file.error("This is not UIMA XMI with a document's text in it.")
    # A deleted annotation stays in the file while another refers to it, but leaves the view.
    views = {
        member: view.get("sofa")
        for view in root.iterfind(f"{_CAS}View")
        for member in view.get("members", "").split()
    }
    structures = _with_pointers(list(map(_xmi_structure, root)))
    key, shown = sofa.get(_ID, ""), [structure for structure in structures if structure.id in views]
    members = [structure for structure in shown if views[structure.id] == key]
    elsewhere = [structure for structure in shown if views[structure.id] != key]
    return Cas(sofa.attrib["sofaString"], key, structures, members, elsewhere)


def is_json_cas(file: File) -> bool:
    """Detect a CAS by its first key, so that no JSON is parsed twice. UTF-16 has zeros between."""
    with file.open() as stream:
        return bool(_OPENING.match(stream.read(1000).replace(b"\0", b"")))


def read_json_cas(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Yield the document in a JSON file, and record the features that its types declare."""
    root = parse_json_root(file)
    cas = _cas_from_json(root, file)
    annotated = _to_document(cas, file, context)
    types = _child_object(root, "%TYPES")
    for name in filter(types.__contains__, list(context.layers)):
        record_layer(
            name,
            [key for key in _child_object(types, name).fields if not key.startswith("%")],
            context,
        )
    yield annotated


def parse_json_root(file: File) -> JsonObject:
    """Parse a CAS's JSON, and refuse the variants that are not read."""
    root = JsonObject.of(parse_json(file.text, file.path), file.path, None)
    if "_views" in root:
        raise file.error("This is UIMA's legacy JSON, which is not read.", _EXPORT_AGAIN)
    if re.search("UTF.?(8|32)", str(_child_object(root, "%HEADER").fields)):
        raise file.error(
            "Its offsets do not count UTF-16 units, as UIMA's usually do.", _EXPORT_AGAIN
        )
    return root


def parse_json_cas(file: File) -> Cas:
    """Parse a CAS from JSON."""
    return _cas_from_json(parse_json_root(file), file)


def is_array(fields: Mapping[str, object]) -> bool:
    """Say whether a JSON structure is an array of other structures."""
    return str(fields.get("%TYPE")).endswith(("FSArray", "[]"))


def structures_by_id(cas: JsonObject) -> dict[str, JsonObject]:
    """Return the structures by id. The file has them as a list, or as an object by their ids."""
    if isinstance(listed := cas.fields.get(STRUCTURES), dict):
        return {key: cas.child(value) for key, value in listed.items()}
    return {structure.name("%ID") or "": structure for structure in cas.children(STRUCTURES)}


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
    is_custom = structure.type_name.startswith(_CUSTOM_PACKAGES) or "label" in structure.features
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


def _xmi_structure(element: Element) -> Structure:
    return Structure(
        element.get(_ID, ""),
        element.tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", "."),
        (element.get("begin", "0"), element.attrib["end"]) if "end" in element.attrib else None,
        {name: value for name, value in element.items() if name not in _NO_FEATURES},
        [(child.tag, child.text or "") for child in element],
        "Governor" in element.attrib or "Dependent" in element.attrib,
    )


def _with_pointers(structures: list[Structure]) -> list[Structure]:
    """Find the features that hold ids, which XMI writes as it does numbers.

    In a layer that users made, only slots and chains do. Elsewhere, any feature whose values are
    all ids is taken to.
    """
    by_id = {s.id: s for s in structures if s.id and not s.type_name.endswith((".NULL", ".Sofa"))}

    def ids_in(value: str) -> list[str]:
        array = by_id.get(value)
        is_array = array and array.type_name == ARRAY
        return (array.features.get("elements", "") if array and is_array else value).split()

    held: dict[tuple[str, str], list[str]] = defaultdict(list)
    for structure in structures:
        for name, value in structure.features.items():
            held[structure.type_name, name] += ids_in(value)
    linking = {feature: ids for feature, ids in held.items() if all(map(by_id.__contains__, ids))}
    slots = {f: ids for f, ids in linking.items() if ids and all(by_id[key].is_slot for key in ids)}
    # A slot has one owner, so of two features that name it, one is a number.
    likeliest = sorted(
        slots,
        key=lambda f: (f[1].lower() in by_id[slots[f][0]].type_name.lower(), len({*slots[f]})),
    )
    owners = {key: feature for feature in likeliest for key in slots[feature]}
    pointing = {
        feature for feature, ids in slots.items() if all(owners[key] == feature for key in ids)
    }
    pointing |= {f for f, ids in linking.items() if ids and not f[0].startswith(_CUSTOM_PACKAGES)}

    def pointers(structure: Structure) -> dict[str, list[str]]:
        known = (*_POINTERS, "target") if structure.is_slot else _POINTERS
        return {
            name: ids_in(value)
            for name, value in structure.features.items()
            if (structure.type_name, name) in pointing or (name in known and value.isdecimal())
        }

    return [structure._replace(pointers=pointers(structure)) for structure in structures]


def _cas_from_json(root: JsonObject, file: File) -> Cas:
    objects = structures_by_id(root)
    sofa = next(
        (key for key, structure in objects.items() if structure.fields.get("sofaID") == VIEW), None
    )
    if sofa is None or "sofaString" not in objects[sofa]:
        raise file.error("This is not UIMA JSON with a document's text in it.", _EXPORT_AGAIN)
    views = _child_object(root, "%VIEWS")
    shown = set(map(str, _child_object(views, VIEW).values("%MEMBERS")))
    other_ids = {
        str(m) for view in views.fields for m in _child_object(views, view).values("%MEMBERS")
    } - shown
    structures = [_json_structure(key, structure, objects) for key, structure in objects.items()]
    members, elsewhere = ([s for s in structures if s.id in ids] for ids in (shown, other_ids))
    return Cas(objects[sofa].text("sofaString"), sofa, structures, members, elsewhere)


def _json_pointers(
    structure: JsonObject, objects: Mapping[str, JsonObject]
) -> dict[str, list[str]]:
    links = {}
    for name, value in structure.fields.items():
        if name.startswith("@") and name != "@sofa" and (target := objects.get(str(value))):
            ids = target.values("%ELEMENTS") if is_array(target.fields) else [value]
            if target.fields.get("%TYPE") != STRINGS:
                links[name[1:]] = list(map(str, ids))
    return links


def _child_object(parent: JsonObject, key: str) -> JsonObject:
    return parent.child(parent.fields.get(key) or {})


def _json_structure(
    key: str, structure: JsonObject, objects: Mapping[str, JsonObject]
) -> Structure:
    fields, features = structure.fields, {}
    lists: list[tuple[str, str]] = []
    for name, value in fields.items():
        if name.startswith("@"):
            array = objects.get(str(value))
            if array and array.fields.get("%TYPE") == STRINGS:
                values = (structure.child({name: element}) for element in array.values("%ELEMENTS"))
                lists += [(name[1:], element.text(name)) for element in values if name in element]
        elif (
            not name.startswith(("%", "#", "^"))
            and name not in ("begin", "end")
            and name in structure
        ):
            features[name] = structure.text(name) if isinstance(value, str) else str(value).lower()
    offsets = (str(fields.get("begin", 0)), str(fields["end"])) if "end" in structure else None
    is_relation = "@Governor" in structure or "@Dependent" in structure
    return Structure(
        key,
        structure.text("%TYPE"),
        offsets,
        features,
        lists,
        is_relation,
        _json_pointers(structure, objects),
    )
