"""A CAS with only a text, its sentences and its tokens, and the types that a corpus needs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.common.spans import LayerUse
from adjudica.io.common.writing import tokenize_sentences
from adjudica.io.files import File, parse_xml
from adjudica.io.formats.layer_writing import DKPRO
from adjudica.io.formats.uima.cas import DEPENDENT, GOVERNOR, STRUCTURES, VIEW, XMI
from adjudica.io.formats.uima.stores import STRING, namespace_of
from adjudica.model.document import Document

Types = dict[str, tuple[str, dict[str, str]]]
"""Each type's supertype, and the range of each of its features. An array's range ends in []."""
_ANNOTATION = "uima.tcas.Annotation"
_SEGMENTS = f"{DKPRO}.segmentation.type"
_SPECIFIER = "http://uima.apache.org/resourceSpecifier"
_SOFA = {"sofaID": VIEW, "mimeType": "text"}


def declare_types(layers: Mapping[str, LayerUse]) -> Types:
    """Return the types of these layers, as INCEpTION declares them."""
    types: Types = {f"{_SEGMENTS}.{name}": (_ANNOTATION, {}) for name in ("Sentence", "Token")}
    for name, use in layers.items():
        features = dict.fromkeys(sorted(use.features), STRING)
        types[name] = _ANNOTATION, features
        for feature, slot in use.slots.items():
            features[feature] = f"{slot.link_type}[]"
            types[slot.link_type] = "uima.cas.TOP", {"role": STRING, "target": slot.target_type}
        for relation, values in use.relations.items():
            ends = {DEPENDENT: name, GOVERNOR: name}
            types[relation] = _ANNOTATION, ends | dict.fromkeys(sorted(values.features), STRING)
        if use.chain_type:
            features["next"] = name
            types[use.chain_type] = "uima.cas.AnnotationBase", {"first": name}
    return types


def blank_json(document: Document, types: Types) -> bytes:
    """Return the document, without its annotations, as UIMA JSON."""
    segments = [
        {"%ID": key, "%TYPE": f"{_SEGMENTS}.{name}", "@sofa": 1, "begin": begin, "end": end}
        for key, (name, begin, end) in enumerate(_segments(document), 2)
    ]
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, **_SOFA, "sofaString": document.text}
    declared = {
        name: {"%NAME": name, "%SUPER_TYPE": parent}
        | {feature: {"%NAME": feature, "%RANGE": held} for feature, held in features.items()}
        for name, (parent, features) in types.items()
    }
    view = {"%SOFA": 1, "%MEMBERS": [segment["%ID"] for segment in segments]}
    cas = {"%TYPES": declared, STRUCTURES: [sofa, *segments], "%VIEWS": {VIEW: view}}
    return json.dumps(cas).encode()


def blank_xmi(document: Document, types: Types) -> bytes:
    """Return the document, without its annotations, as XMI."""
    packages = dict.fromkeys([_SEGMENTS, *(name.rpartition(".")[0] for name in types)])
    spaces = {f"xmlns:type{at}": namespace_of(package) for at, package in enumerate(packages)}
    spaces |= {"xmlns:xmi": XMI, "xmlns:cas": namespace_of("uima.cas")}
    root = Element("xmi:XMI", {**spaces, "xmi:version": "2.0"})
    SubElement(root, "cas:NULL", {"xmi:id": "0"})
    keys = []
    for key, (name, begin, end) in enumerate(_segments(document), 2):
        keys.append(str(key))
        offsets = {"begin": str(begin), "end": str(end)}
        SubElement(root, f"type0:{name}", {"xmi:id": str(key), "sofa": "1", **offsets})
    SubElement(
        root, "cas:Sofa", {"xmi:id": "1", "sofaNum": "1", **_SOFA, "sofaString": document.text}
    )
    SubElement(root, "cas:View", sofa="1", members=" ".join(keys))
    return _serialize(root)


def type_system(types: Types) -> bytes:
    """Return the TypeSystem.xml that goes with XMI files."""
    root = Element("typeSystemDescription", xmlns=_SPECIFIER)
    listed = SubElement(root, "types")
    for name, (parent, features) in types.items():
        described = _describe(listed, "typeDescription", name=name, supertypeName=parent)
        holder = SubElement(described, "features")
        for feature, held in features.items():
            ranges = {"rangeTypeName": held}
            if held.endswith("[]"):
                ranges = {"rangeTypeName": "uima.cas.FSArray", "elementType": held[:-2]}
            _describe(holder, "featureDescription", name=feature, **ranges)
    return _serialize(root)


def merge_type_systems(files: Sequence[File]) -> bytes:
    """Return the first type system with every type and feature of the others.

    Annotators' projects may differ, and the gold can have a layer of any of them.
    """
    first, *others = {file.read(): file for file in files}.values()
    if not others:
        return first.read()
    root, *trees = (parse_xml(file.read(), file.path) for file in (first, *others))
    for element in chain(root.iter(), *(tree.iter() for tree in trees)):
        element.tag = element.tag.removeprefix(f"{{{_SPECIFIER}}}")
    for tree in trees:
        for own, other in _add_missing(root, tree, "types"):
            _add_missing(own, other, "features")
    root.set("xmlns", _SPECIFIER)
    return _serialize(root)


def _add_missing(own: Element, other: Element, tag: str) -> list[tuple[Element, Element]]:
    """Add what only `other` lists under a tag, and return the pairs that have the same name."""
    holder = own.find(tag)
    holder = SubElement(own, tag) if holder is None else holder
    known = {element.findtext("name"): element for element in holder}
    listed = {element.findtext("name"): element for element in other.iterfind(f"{tag}/*")}
    holder.extend([element for name, element in listed.items() if name not in known])
    return [(known[name], element) for name, element in listed.items() if name in known]


def _describe(parent: Element, tag: str, **fields: str) -> Element:
    element = SubElement(parent, tag)
    for name, value in fields.items():
        SubElement(element, name).text = value
    return element


def _segments(document: Document) -> Iterator[tuple[str, int, int]]:
    units = utf_16_converter(document.text)
    for tokens in tokenize_sentences(document):
        yield "Sentence", units(tokens[0][0]), units(tokens[-1][1])
        yield from (("Token", units(start), units(end)) for start, end in tokens)


def _serialize(root: Element) -> bytes:
    ElementTree.indent(root)
    data: bytes = ElementTree.tostring(root, "UTF-8", xml_declaration=True)
    return data
