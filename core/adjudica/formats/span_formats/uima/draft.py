"""A CAS while its spans are moved, relabelled and added."""

import re
from typing import NamedTuple

from adjudica.formats.shared.offsets import utf_16
from adjudica.formats.shared.sheets import SpanContext
from adjudica.formats.span_formats.layers import (
    full_name,
    label_feature,
    label_source,
    layer_name,
    relabelled,
)
from adjudica.formats.span_formats.uima.cas import Cas, Store, Structure
from adjudica.formats.span_formats.uima.links import OF_A_TOKEN, CasLinks
from adjudica.formats.span_formats.writing.revision import refusal
from adjudica.model.document import Document
from adjudica.model.span import Span

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


class CasLayer(NamedTuple):
    type_name: str
    feature: str | None
    """The one that holds the label."""
    takes_several: bool


def layer_of(each: Structure, context: SpanContext) -> CasLayer:
    source = label_source(each.features | dict(each.lists), context)
    return CasLayer(full_name(each.type_name), source, source in dict(each.lists))


class CasDraft:
    def __init__(self, cas: Cas, store: Store, document: Document, context: SpanContext) -> None:
        self._cas, self._store, self._document, self._context = cas, store, document, context
        self._units = utf_16(cas.text)
        self._types = {each.type_name for each in cas.structures}
        self._lists = {each.id: each.lists for each in cas.structures}
        self._placed: dict[str, tuple[CasLayer, tuple[str, str]]] = {}

    def drop_value(self, each: Structure, label: str) -> None:
        feature = next(name for name, value in each.lists if value == label)
        self._lists[each.id] = left = [x for x in self._lists[each.id] if x != (feature, label)]
        self._store.set_values(each.id, feature, [value for key, value in left if key == feature])

    def change(self, each: Structure, usual: CasLayer, span: Span) -> None:
        own = layer_of(each, self._context)
        self._write(each.id, own if own.feature else usual, each.features, span)

    def add(self, layer: CasLayer, span: Span) -> None:
        if not re.fullmatch(r"[^\W\d]\w*(\.\w+)*", layer.type_name):
            why = f"{layer.type_name!r} is no name of a UIMA type"
            raise refusal(self._document, span, why, "Export the files again")
        self._store.add(key := self._store.new_id(), layer.type_name)
        self._write(key, layer, {}, span)
        # INCEpTION shows a link only as a part of a chain.
        if (chain := layer.type_name.removesuffix("Link") + "Chain") in self._types:
            self._store.add(head := self._store.new_id(), chain)
            self._store.point(head, {"first": key})

    def _write(self, key: str, layer: CasLayer, features: dict[str, str], span: Span) -> None:
        document, context = self._document, self._context
        if len(span.ranges) > 1:
            raise refusal(
                document, span, "UIMA holds no span with a gap", "Split the span", "brat or jsonl"
            )
        if _CONTROL.search(span.label):
            raise refusal(document, span, "its label has a control character", "Rename the label")
        known = context.layers[layer.type_name].features if context.feature else ()
        feature = layer.feature or label_feature(known, context)
        label = relabelled(layer.type_name, features, feature, span, document, context)
        begin, end = (str(self._units(point)) for point in span.extent)
        self._placed[key] = layer, (begin, end)
        self._store.set(key, {"begin": begin, "end": end})
        if layer.takes_several and feature:
            self._store.set_values(key, feature, list(filter(None, label.values())))
        else:
            self._store.set(key, label)

    def finished(self, links: CasLinks) -> bytes:
        offsets = {each.id: each.offsets for each in self._cas.structures}
        offsets |= {key: extent for key, (_, extent) in self._placed.items()}
        self._attach(links)
        for each in (each for each in self._cas.structures if each.id not in links.gone):
            if edits := links.edits.get(each.id, {}):
                self._store.point(each.id, edits)
            # A relation stands where its dependent does.
            dependent = (each.features | edits).get("Dependent", "")
            if (dependent in self._placed or "Dependent" in edits) and (
                at := offsets.get(dependent)
            ):
                self._store.set(each.id, {"begin": at[0], "end": at[1]})
        return self._store.data(links.gone, links.gone - links.still_named())

    def _attach(self, links: CasLinks) -> None:
        """DKPro's token points to the part of speech or lemma that stands on it."""
        standing = {
            (extent, OF_A_TOKEN[name]): key
            for key, (layer, extent) in self._placed.items()
            if (name := layer_name(layer.type_name)) in OF_A_TOKEN and ".dkpro." in layer.type_name
        }
        for token in self._cas.structures if standing else ():
            if token.offsets and token.type_name.endswith(".segmentation.type.Token"):
                for feature in OF_A_TOKEN.values():
                    key = standing.get((token.offsets, feature), "")
                    if key or token.features.get(feature) in self._placed:
                        links.edits.setdefault(token.id, {})[feature] = key
