"""A UIMA CAS, as XMI or as JSON."""

from functools import partial

from adjudica.io.common.contract import SpanFormat
from adjudica.io.formats.uima import reading
from adjudica.io.formats.uima.stores import JsonStore, XmiStore
from adjudica.io.formats.uima.writing import rewrite

XMI = SpanFormat(
    "UIMA XMI",
    (".xmi", ".xml"),
    reading.read_xmi,
    fits=reading.is_xmi,
    one_document=True,
    rewrite=partial(rewrite, ".xmi", reading.parse_xmi, lambda _: XmiStore),
)
JSON = SpanFormat(
    "UIMA JSON",
    (".json",),
    reading.read_json_cas,
    fits=reading.is_json_cas,
    one_document=True,
    rewrite=partial(rewrite, ".json", reading.parse_json_cas, JsonStore.opener),
)
