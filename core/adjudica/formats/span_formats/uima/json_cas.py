"""UIMA CAS JSON, in the form with %FEATURE_STRUCTURES."""

import re
from collections.abc import Iterator, Mapping

from adjudica.formats.files import File
from adjudica.formats.shared.objects import JsonObject
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.span_formats.layers import met
from adjudica.formats.span_formats.uima.cas import Cas, Structure, sheet_of
from adjudica.formats.syntax import parse_json

_OPENING = re.compile(rb'[^{\["]*\{\s*"(%(TYPES|FEATURE_STRUCTURES|HEADER|VIEWS)|_context|_views)"')
ALL, VIEW, STRINGS = "%FEATURE_STRUCTURES", "_InitialView", "uima.cas.StringArray"
_AGAIN = "Export it again as UIMA CAS JSON 0.4.0, or as XMI."


def fits(file: File) -> bool:
    """By its first key, so that other JSON is not parsed twice. UTF-16 has zeros in between."""
    with file.open() as stream:
        return bool(_OPENING.match(stream.read(1000).replace(b"\0", b"")))


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    root = root_of(file)
    cas = _cas(root, file)
    sheet = sheet_of(cas, file, context)
    types = _part(root, "%TYPES")
    for name in filter(types.__contains__, list(context.layers)):
        met(name, [key for key in _part(types, name).fields if not key.startswith("%")], context)
    yield sheet


def root_of(file: File) -> JsonObject:
    root = JsonObject.of(parse_json(file.text, file.path), file.path, None)
    if "_views" in root:
        raise file.error("This is UIMA's legacy JSON, which is not read.", _AGAIN)
    if re.search("UTF.?(8|32)", str(_part(root, "%HEADER").fields)):
        raise file.error("Its offsets do not count UTF-16 units, as UIMA's usually do.", _AGAIN)
    return root


def cas_of(file: File) -> Cas:
    return _cas(root_of(file), file)


def _cas(root: JsonObject, file: File) -> Cas:
    found = by_id(root)
    sofa = next((key for key, each in found.items() if each.fields.get("sofaID") == VIEW), None)
    if sofa is None or "sofaString" not in found[sofa]:
        raise file.error("This is not UIMA JSON with a document's text in it.", _AGAIN)
    views = _part(root, "%VIEWS")
    shown = set(map(str, _part(views, VIEW).values("%MEMBERS")))
    others = {
        str(m) for view in views.fields for m in _part(views, view).values("%MEMBERS")
    } - shown
    plain = [_structure(key, each, found) for key, each in found.items()]
    linked = [
        each._replace(features=each.features | _links(found[each.id], found)) for each in plain
    ]
    members, elsewhere = ([s for s in plain if s.id in ids] for ids in (shown, others))
    return Cas(found[sofa].text("sofaString"), sofa, linked, members, elsewhere)


def _links(each: JsonObject, found: Mapping[str, JsonObject]) -> dict[str, str]:
    """As XMI writes them: an array stands for its elements."""
    links = {}
    for name, value in each.fields.items():
        if name.startswith("@") and name != "@sofa" and (target := found.get(str(value))):
            ids = target.values("%ELEMENTS") if is_array(target.fields) else [value]
            if target.fields.get("%TYPE") != STRINGS:
                links[name[1:]] = " ".join(map(str, ids))
    return links


def is_array(fields: Mapping[str, object]) -> bool:
    return str(fields.get("%TYPE")).endswith(("FSArray", "[]"))


def _part(parent: JsonObject, key: str) -> JsonObject:
    return parent.child(parent.fields.get(key) or {})


def by_id(cas: JsonObject) -> dict[str, JsonObject]:
    """The structures are a list, or an object by their ids."""
    if isinstance(listed := cas.fields.get(ALL), dict):
        return {key: cas.child(value) for key, value in listed.items()}
    return {each.name("%ID") or "": each for each in cas.children(ALL)}


def _structure(key: str, each: JsonObject, found: Mapping[str, JsonObject]) -> Structure:
    fields, features = each.fields, {}
    lists: list[tuple[str, str]] = []
    for name, value in fields.items():
        if name.startswith("@"):
            array = found.get(str(value))
            if array and array.fields.get("%TYPE") == STRINGS:
                values = (each.child({name: one}) for one in array.values("%ELEMENTS"))
                lists += [(name[1:], one.text(name)) for one in values if name in one]
        elif not name.startswith(("%", "#", "^")) and name not in ("begin", "end") and name in each:
            features[name] = each.text(name) if isinstance(value, str) else str(value).lower()
    offsets = (str(fields.get("begin", 0)), str(fields["end"])) if "end" in each else None
    is_relation = "@Governor" in each or "@Dependent" in each
    return Structure(key, each.text("%TYPE"), offsets, features, lists, is_relation)
