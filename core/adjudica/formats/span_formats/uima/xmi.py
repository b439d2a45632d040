"""UIMA CAS XMI.

It is read as plain XML because files often travel without their type system, and dkpro-cassis
then drops every custom layer.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from adjudica.formats.files import File
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.span_formats.uima.cas import Cas, Structure, sheet_of
from adjudica.formats.span_formats.writing.corpus_files import neighbour
from adjudica.formats.syntax import parse_xml

XMI = "http://www.omg.org/XMI"
_ID = f"{{{XMI}}}id"
_CAS = "{http:///uima/cas.ecore}"
_NO_FEATURES = {_ID, "sofa", "begin", "end"}


def fits(file: File) -> bool:
    return file.ending == ".xmi" or parse_xml(file.read(), file.path).tag.endswith("XMI")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    cas = cas_of(file)
    types = (neighbour(file, name, context.files) for name in ("TypeSystem.xml", "typesystem.xml"))
    beside = [each for each in types if each][:1]
    yield sheet_of(cas, file, context)._replace(beside=beside)


def cas_of(file: File) -> Cas:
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
    structures = list(map(_structure, root))
    key, shown = sofa.get(_ID, ""), [each for each in structures if each.id in views]
    members = [each for each in shown if views[each.id] == key]
    elsewhere = [each for each in shown if views[each.id] != key]
    return Cas(sofa.attrib["sofaString"], key, structures, members, elsewhere)


def _structure(element: Element) -> Structure:
    return Structure(
        element.get(_ID, ""),
        element.tag.removeprefix("{http:///").replace(".ecore}", ".").replace("/", "."),
        (element.get("begin", "0"), element.attrib["end"]) if "end" in element.attrib else None,
        {name: value for name, value in element.items() if name not in _NO_FEATURES},
        [(child.tag, child.text or "") for child in element],
        "Governor" in element.attrib or "Dependent" in element.attrib,
    )
