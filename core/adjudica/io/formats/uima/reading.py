"""Which structures of a CAS are spans, tokens and sentences, however it was saved."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol
from xml.etree.ElementTree import Element

from adjudica.io.common.objects import JsonObject
from adjudica.io.common.offsets import UTF_16, best_placement, placed
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.writing import neighbour, parse_of
from adjudica.io.files import File, parse_json, parse_xml
from adjudica.io.formats.layers import is_read, label_of, layer_name, met
from adjudica.model.span import Range

_NO_SPANS = re.compile(
    r"uima\.tcas\.DocumentAnnotation|org\.dkpro\.core\.api\.(xml|pdf)\..*"
    r"|de\.tudarmstadt\.ukp\.(clarin|inception)\..*"
    r"|.*\.api\.metadata\.type\..*"
    r"|.*\.api\.segmentation\.type\.(Token|TokenForm|Sentence|Paragraph|Heading|Div|Document)"
)
_USERS_OWN = ("webanno.custom.", "custom.")
_TOKEN = re.compile("(Base|Word|Num|Punctuation|Symbol|Newline|Contraction)?Token(Annotation)?")
_SENTENCE = re.compile("Sentence(Annotation)?")


class Structure(NamedTuple):
    id: str
    type_name: str
    offsets: tuple[str, str] | None
    features: dict[str, str]
    lists: list[tuple[str, str]]
    """Each value of a feature that takes several."""
    is_relation: bool


class Cas(NamedTuple):
    text: str
    sofa: str
    structures: list[Structure]
    """All of them. A feature that points to others holds their ids."""
    members: list[Structure]
    """Those in the text's view."""
    elsewhere: list[Structure]
    """Those in other views, which have other texts."""


class Store(Protocol):
    """A saved CAS whose structures can be changed, by their ids."""

    def add(self, key: str, type_name: str) -> None: ...

    def set(self, key: str, features: Mapping[str, str]) -> None:
        """An empty value takes the feature away."""

    def point(self, key: str, features: Mapping[str, str]) -> None:
        """Likewise, where the values are ids."""

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None: ...

    def new_id(self) -> str: ...

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        """With what was added in the view, and what is `hidden` out of it."""


def sheet_of(cas: Cas, file: File, context: SpanContext) -> AnnotatedDocument:
    text, members = cas.text, cas.members
    _note_unread(cas, file, context)
    marks = [mark for _, mark in spans_of(members, text, file, context)]
    tokens, sentences = (_segments(members, kind, text, file) for kind in (_TOKEN, _SENTENCE))
    parse = parse_of(text, tokens, [start for start, _ in sentences])
    return AnnotatedDocument(text, marks, file.path, doc_id=file.doc_id, parse=parse)


def spans_of(
    members: Sequence[Structure], text: str, file: File, context: SpanContext
) -> list[tuple[Structure, RawSpan]]:
    found = [(each, mark) for each in members for mark in _marks(each, file, context)]
    marks = placed(text, [mark for _, mark in found], file.path, UTF_16)
    return [(each, mark) for (each, _), mark in zip(found, marks, strict=True)]


def _note_unread(cas: Cas, file: File, context: SpanContext) -> None:
    others = (each for each in cas.members if not is_read(each.type_name, context))
    for name, count in Counter(layer_name(e.type_name) for e in others if _is_span(e)).items():
        context.leave(file.path, None, f"in the layer {name}", count)
    context.leave(file.path, None, "in other views", sum(map(_is_span, cas.elsewhere)))


def _is_span(each: Structure) -> bool:
    if not each.offsets or each.is_relation or _NO_SPANS.fullmatch(each.type_name):
        return False
    return not (_is_segment(each, _TOKEN) or _is_segment(each, _SENTENCE))


def _is_segment(each: Structure, kind: re.Pattern[str]) -> bool:
    """A layer that users made, or gave labels, is their annotation whatever it is called."""
    is_own = each.type_name.startswith(_USERS_OWN) or "label" in each.features
    return bool(each.offsets and kind.fullmatch(layer_name(each.type_name))) and not is_own


def _segments(
    members: Sequence[Structure], kind: re.Pattern[str], text: str, file: File
) -> list[Range]:
    marks = [RawSpan([_extent(each, file)], "") for each in members if _is_segment(each, kind)]
    return [mark.ranges[0] for mark in best_placement(text, marks, UTF_16).marks]


def _extent(each: Structure, file: File) -> Range:
    if not each.offsets or not all(re.fullmatch(r"\d{1,12}", offset) for offset in each.offsets):
        raise file.error(
            f"Annotation {each.id} has offsets that are no numbers.", "Export it again."
        )
    return int(each.offsets[0]), int(each.offsets[1])


def _marks(each: Structure, file: File, context: SpanContext) -> Iterator[RawSpan]:
    """One for each value, where the label is a feature that takes several."""
    name, features = each.type_name, each.features
    if not each.offsets or _NO_SPANS.fullmatch(name):
        return
    if each.is_relation:
        context.uncurated.add(f"relations {layer_name(name)}")
        return
    is_asked_for = context.options.layer and is_read(name, context)
    if not is_asked_for and (_is_segment(each, _TOKEN) or _is_segment(each, _SENTENCE)):
        return
    met(name, [*features, *dict(each.lists)], context)
    if is_read(name, context):
        plain = label_of(name, features, context)
        labels = {label_of(name, features | {key: value}, context) for key, value in each.lists}
        for label in sorted(labels - {plain} or {plain}):
            yield RawSpan([_extent(each, file)], label, layer=layer_name(name))


XMI = "http://www.omg.org/XMI"
_ID = f"{{{XMI}}}id"
_CAS = "{http:///uima/cas.ecore}"
_NO_FEATURES = {_ID, "sofa", "begin", "end"}


def is_xmi(file: File) -> bool:
    return file.ending == ".xmi" or parse_xml(file.read(), file.path).tag.endswith("XMI")


def read_xmi(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    cas = cas_of_xmi(file)
    types = (neighbour(file, name, context.files) for name in ("TypeSystem.xml", "typesystem.xml"))
    beside = [each for each in types if each][:1]
    yield sheet_of(cas, file, context)._replace(beside=beside)


def cas_of_xmi(file: File) -> Cas:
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
    structures = list(map(_xmi_structure, root))
    key, shown = sofa.get(_ID, ""), [each for each in structures if each.id in views]
    members = [each for each in shown if views[each.id] == key]
    elsewhere = [each for each in shown if views[each.id] != key]
    return Cas(sofa.attrib["sofaString"], key, structures, members, elsewhere)


def _xmi_structure(element: Element) -> Structure:
    return Structure(
        element.get(_ID, ""),
        element.tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", "."),
        (element.get("begin", "0"), element.attrib["end"]) if "end" in element.attrib else None,
        {name: value for name, value in element.items() if name not in _NO_FEATURES},
        [(child.tag, child.text or "") for child in element],
        "Governor" in element.attrib or "Dependent" in element.attrib,
    )


_OPENING = re.compile(rb'[^{\["]*\{\s*"(%(TYPES|FEATURE_STRUCTURES|HEADER|VIEWS)|_context|_views)"')
ALL, VIEW, STRINGS = "%FEATURE_STRUCTURES", "_InitialView", "uima.cas.StringArray"
_AGAIN = "Export it again as UIMA CAS JSON 0.4.0, or as XMI."


def is_json_cas(file: File) -> bool:
    """By its first key, so that other JSON is not parsed twice. UTF-16 has zeros in between."""
    with file.open() as stream:
        return bool(_OPENING.match(stream.read(1000).replace(b"\0", b"")))


def read_json_cas(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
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


def cas_of_json(file: File) -> Cas:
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
    plain = [_json_structure(key, each, found) for key, each in found.items()]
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


def _json_structure(key: str, each: JsonObject, found: Mapping[str, JsonObject]) -> Structure:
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
