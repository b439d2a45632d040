"""Parsing a UIMA CAS from XMI or JSON.

XMI is read as plain XML because files often travel without their type system, and dkpro-cassis then
drops every custom layer.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from adjudica.io.common.objects import JsonObject
from adjudica.io.files import File, parse_json, parse_xml

GOVERNOR, DEPENDENT, ARRAY = "Governor", "Dependent", "uima.cas.FSArray"
_POINTERS = (GOVERNOR, DEPENDENT, "first", "next")
CUSTOM_PACKAGES = ("webanno.custom.", "custom.")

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
        """Whether it holds a slot, which an annotator may have left without a role or a target."""
        names = {*self.features, *self.pointers}
        return not self.offsets and bool(
            names & {"role", "target"} or self.type_name.endswith("Link")
        )


class Cas(NamedTuple):
    """A document's text and feature structures, however they were saved."""

    text: str
    sofa: str
    structures: list[Structure]
    members: list[Structure]
    """The structures in the text's view."""
    elsewhere: list[Structure]
    """The structures in other views, which have other texts."""


def slots_of(host: Structure, by_id: Mapping[str, Structure]) -> dict[str, list[Structure]]:
    """Return the structures that hold a span's slots, by feature."""
    targets = {
        name: [by_id[key] for key in keys if key in by_id] for name, keys in host.pointers.items()
    }
    return {name: slots for name, slots in targets.items() if slots and slots[0].is_slot}


def is_xmi(file: File) -> bool:
    return file.ending == ".xmi" or parse_xml(file.read(), file.path).tag.endswith("XMI")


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


def parse_json_root(file: File) -> JsonObject:
    """Parse a CAS's JSON, and refuse the variants that are not read."""
    root = JsonObject.of(parse_json(file.text, file.path), file.path, None)
    if "_views" in root:
        raise file.error("This is UIMA's legacy JSON, which is not read.", _EXPORT_AGAIN)
    if re.search("UTF.?(8|32)", str(child_object(root, "%HEADER").fields)):
        raise file.error(
            "Its offsets do not count UTF-16 units, as UIMA's usually do.", _EXPORT_AGAIN
        )
    return root


def parse_json_cas(file: File) -> Cas:
    """Parse a CAS from JSON."""
    return cas_from_json(parse_json_root(file), file)


def is_array(fields: Mapping[str, object]) -> bool:
    """Say whether a JSON structure is an array of other structures."""
    return str(fields.get("%TYPE")).endswith(("FSArray", "[]"))


def structures_by_id(cas: JsonObject) -> dict[str, JsonObject]:
    """Return the structures by id. The file has them as a list, or as an object by their ids."""
    if isinstance(listed := cas.fields.get(STRUCTURES), dict):
        return {key: cas.child(value) for key, value in listed.items()}
    return {structure.name("%ID") or "": structure for structure in cas.children(STRUCTURES)}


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
    pointing |= {f for f, ids in linking.items() if ids and not f[0].startswith(CUSTOM_PACKAGES)}

    def pointers(structure: Structure) -> dict[str, list[str]]:
        known = (*_POINTERS, "target") if structure.is_slot else _POINTERS
        return {
            name: ids_in(value)
            for name, value in structure.features.items()
            if (structure.type_name, name) in pointing or (name in known and value.isdecimal())
        }

    return [structure._replace(pointers=pointers(structure)) for structure in structures]


def cas_from_json(root: JsonObject, file: File) -> Cas:
    objects = structures_by_id(root)
    sofa = next(
        (key for key, structure in objects.items() if structure.fields.get("sofaID") == VIEW), None
    )
    if sofa is None or "sofaString" not in objects[sofa]:
        raise file.error("This is not UIMA JSON with a document's text in it.", _EXPORT_AGAIN)
    views = child_object(root, "%VIEWS")
    shown = set(map(str, child_object(views, VIEW).values("%MEMBERS")))
    other_ids = {
        str(m) for view in views.fields for m in child_object(views, view).values("%MEMBERS")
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


def child_object(parent: JsonObject, key: str) -> JsonObject:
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
