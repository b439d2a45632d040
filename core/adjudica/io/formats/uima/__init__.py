"""A UIMA CAS, as XMI or as JSON."""

from functools import partial

from adjudica.io.common.contract import STRUCTURE, SpanFormat
from adjudica.io.formats.uima import cas, reading
from adjudica.io.formats.uima.blank import blank_json, blank_xmi
from adjudica.io.formats.uima.stores import JsonStore, XmiStore
from adjudica.io.formats.uima.writing import Serialization, rewrite, write

_XMI = Serialization(".xmi", cas.parse_xmi, lambda _: XmiStore, blank_xmi)
_JSON = Serialization(".json", cas.parse_json_cas, JsonStore.opener, blank_json)

XMI = SpanFormat(
    "UIMA XMI",
    (".xmi", ".xml"),
    reading.read_xmi,
    fits=cas.is_xmi,
    one_document=True,
    key="xmi",
    write=partial(write, _XMI),
    rewrite=partial(rewrite, _XMI),
    holds=STRUCTURE,
)
JSON = SpanFormat(
    "UIMA JSON",
    (".json",),
    reading.read_json_cas,
    fits=cas.is_json_cas,
    one_document=True,
    key="uima-json",
    write=partial(write, _JSON),
    rewrite=partial(rewrite, _JSON),
    holds=STRUCTURE,
)
