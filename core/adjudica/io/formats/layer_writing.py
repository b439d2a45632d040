"""Putting the gold on the layers of WebAnno and UIMA, whose features hold all but the offsets.

There an event is a span with slots, and a chain's members are spans of a layer of their own.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from adjudica.io.common.links import map_spans
from adjudica.io.common.revision import Revision
from adjudica.io.common.spans import (
    LayerUse,
    RawLink,
    RawSpan,
    RevisedDocument,
    SlotType,
    SpanContext,
)
from adjudica.io.common.structure import (
    attribute_error,
    link_error,
    report_lost_notes,
    require_plain_relations,
)
from adjudica.io.common.writing import LabelLayers, layer_for, report_lost_links, unwritable_error
from adjudica.io.formats.layers import (
    NOTE,
    SLOTS,
    STEP,
    chain_label,
    is_selected,
    label_feature,
    label_source,
    layer_name,
    relation_label_source,
    split_features,
)
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.link import Annotation, Link
from adjudica.model.span import Attributes, Span

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
# Both tools have these layers built in, so they can be imported with no layer defined first.
_NAMED_ENTITY, _COREFERENCE = f"{DKPRO}.ner.type.NamedEntity", f"{DKPRO}.coref.type.Coreference"
_CUSTOM = "webanno.custom"
_LABEL, _MEMBER_LABEL = "label", "referenceType"
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_RESERVED = re.compile(
    rf"label|begin|end|sofa|self|type|first|next|Governor|Dependent|{SLOTS}|{STEP}|(ROLE|BT)_.*"
)
_UNKNOWN = "no annotator's files show where it goes"


class LayeredRevision(Revision):
    """A revision in which each new or changed annotation has its type and its features."""

    def __init__(
        self,
        spans: Sequence[RawSpan],
        links: Sequence[RawLink],
        revised: RevisedDocument,
        label_layers: LabelLayers,
        context: SpanContext,
    ) -> None:
        self._context, self._old_links = context, links
        self._layers = _curated_layers(context)
        self._types = {layer_name(name): name for name in self._layers}
        self._lost_notes = 0
        self._taken: set[str] = set()
        """The spans that have their one event or chain."""
        self.types: dict[str, str] = {}
        """The full type of each edited span, and of each edited relation of the gold."""
        self.features: dict[str, Attributes] = {}
        """All of their features that have a value."""
        document = _events_as_triggers(revised.document, context)
        super().__init__(spans, links, revised._replace(document=document), label_layers)
        for key, raw in self.spans.items():
            if key in self.edited:
                self._describe_span(raw)
        for key, raw_link in self.links.items():
            if key in self.edited and key in self.gold:
                self._describe_link(raw_link)
        context.diagnostics += report_lost_links(document, self.lost)
        context.diagnostics += report_lost_notes(
            document, self._lost_notes, "a layer has no feature for them"
        )

    def _add_links(self, links: Iterable[Link]) -> None:
        freed: set[str] = set()
        for raw in self._old_links:
            (freed if raw.key in self.removed else self._taken).update(_claimed(raw))
        # An event or a chain settles its spans' layer, which a relation then follows.
        super()._add_links(sorted(links, key=lambda link: link.kind == "relation"))
        in_use = {end.key for raw in self.links.values() for end in raw.ends}
        for key in sorted((freed & self.gold.keys()) - in_use):
            # A span that was there twice for the sake of two links is needed once.
            if len(twins := self._keys[self.gold[key]]) > 1:
                twins.remove(key)
                self._remove(key, twins[0])

    def _key_of_end(self, link: Link, place: int) -> str:
        span = link.ends[place].target
        assert isinstance(span, Span)
        is_claimed = link.kind == "chain" or (link.kind == "event" and place == 0)
        fitting = [
            layer_name(name)
            for name, use in self._layers.items()
            if (_can_head(link, name, use) if is_claimed else not use.chain_type)
        ]
        if not fitting:
            raise link_error(self.document, link, _UNKNOWN)
        free = (
            key
            for key in self._keys[span]
            if self.spans[key].layer in (*fitting, None) and not (is_claimed and key in self._taken)
        )
        key = next(free, None) or self._add_span(span)
        self._settle_layer(key, fitting)
        if is_claimed:
            self._taken.add(key)
        return key

    def _settle_layer(self, key: str, names: Collection[str]) -> str:
        """Put a new span on one of these layers, by its label and its attributes."""
        raw, span = self.spans[key], self.gold.get(key)
        if raw.layer is None and isinstance(span, Span):
            needed = {name for name, _ in span.attributes}
            able = [n for n in names if needed <= self._layers[self._types[n]].features] or names
            used = self._label_layers.by_label.get(span.label, ())
            if len(able) == 1 or self._label_layers.layer_of(span, self.document) not in (
                *able,
                None,
            ):
                layer: str | None = max(able, key=lambda name: name in used)
            else:
                layer = layer_for(span, self.document, self._label_layers, able)
            self.spans[key] = raw = raw._replace(layer=layer if layer in able else min(able))
        return raw.layer or ""

    def _describe_span(self, raw: RawSpan) -> None:
        span = Span(tuple(raw.ranges), raw.label, raw.attributes)
        if len(span.ranges) > 1:
            why = "WebAnno TSV and UIMA hold no span with a gap"
            raise unwritable_error(self.document, span, why, "Split the span", "brat or jsonl")
        # Without annotators to follow, only a chain's member goes on a layer of chains.
        names = [
            layer_name(name)
            for name, use in self._layers.items()
            if self._context.versions or not use.chain_type
        ]
        self.types[raw.key] = type_name = self._types[self._settle_layer(raw.key, names)]
        self.features[raw.key] = self._features(span, raw.notes, type_name, self._layers[type_name])

    def _describe_link(self, raw: RawLink) -> None:
        link = self.gold[raw.key]
        assert isinstance(link, Link)
        if link.kind != "relation":
            return
        base = self._types.get(self.spans[raw.ends[1].key].layer or "")
        on_base = self._layers[base].relations if base else {}
        layers = {n: u for use in self._layers.values() for n, u in use.relations.items()} | on_base
        if not layers:
            raise link_error(self.document, link, _UNKNOWN)
        needed = {name for name, _ in link.attributes}

        def fit(name: str) -> tuple[bool, ...]:
            use = layers[name]
            has_label = link.label in use.sources
            return name == raw.layer, has_label, needed <= use.features, name in on_base

        self.types[raw.key] = type_name = max(sorted(layers), key=fit)
        self.features[raw.key] = self._features(link, raw.notes, type_name, layers[type_name])

    def _features(
        self, annotation: Annotation, notes: Attributes, type_name: str, use: LayerUse
    ) -> Attributes:
        """Return the features from which this label and these attributes will be read again."""
        document, layer = self.document, layer_name(type_name)
        for name, size in Counter(name for name, _ in annotation.attributes).items():
            if name not in use.features or NOTE.search(name):
                why = f"the layer {layer} can have no such feature"
                raise attribute_error(document, annotation, name, why)
            if size > 1 and name not in use.several:
                raise attribute_error(document, annotation, name, "a feature has one value")
        find_source = label_source if isinstance(annotation, Span) else relation_label_source
        label, context = annotation.label or layer, self._context
        usual = [label_feature(names, context) for names in (use.taken, use.features)]
        seen = sorted(use.sources.get(label, ()))
        for feature in [
            *[None] * (label == layer),
            *seen,
            *filter(None, usual),
            *sorted(use.taken),
        ]:
            values = (*annotation.attributes, *([(feature, label)] if feature else []))
            source = find_source(dict(values), context)
            if source == feature and split_features(values, source)[0] == annotation.attributes:
                return *values, *self._note_features(notes, use)
        why = f"the layer {layer} has no feature that its label would be read from"
        if isinstance(annotation, Link):
            raise link_error(document, annotation, why)
        raise unwritable_error(document, annotation, why, "Name one with --feature")

    def _note_features(self, notes: Attributes, use: LayerUse) -> Attributes:
        """Return the features that hold some notes. Several annotators' notes share one."""
        names = sorted(filter(NOTE.search, use.features))
        self._lost_notes += 0 if names else len(notes)
        texts: dict[str, dict[str, None]] = {}
        for name, text in notes if names else ():
            texts.setdefault(name if name in names else names[0], {})[text] = None
        return tuple((name, " / ".join(parts)) for name, parts in texts.items())


def new_layers(documents: Sequence[Document]) -> SpanContext:
    """Return a context with the layers that these documents need, for files that are new."""
    context = SpanContext(ReadOptions(), lambda _: None)
    scratch = SpanContext(ReadOptions(), lambda _: None)
    documents = [_events_as_triggers(document, scratch) for document in documents]
    links = [link for document in documents for link in document.links]
    notes = [note for document in documents for note in document.notes]
    features = _feature_names(span for document in documents for span in document.spans)
    slots = {end.feature or SLOTS for x in links if x.kind == "event" for end in x.ends[1:]}
    if slots or features - {"identifier"}:
        name = f"{_CUSTOM}.Span"
        remarks = {_note_name(note.name) for note in notes if isinstance(note.target, Span)}
        use = LayerUse({_LABEL, *features - slots, *remarks}, taken={_LABEL})
        use.slots = {
            slot: SlotType(f"{name}{slot[0].upper()}{slot[1:]}Link", name)
            for slot in sorted(slots)
            if slot == SLOTS or _is_feature_name(slot)
        }
        context.layers[name] = use
    else:
        use = context.layers[_NAMED_ENTITY] = _named_entities()
    if relations := [link for link in links if link.kind == "relation"]:
        remarks = {_note_name(note.name) for note in notes if isinstance(note.target, Link)}
        features = {_LABEL, *_feature_names(relations), *remarks}
        use.relations[f"{_CUSTOM}.Relation"] = LayerUse(features, taken={_LABEL})
    for label in sorted({link.label for link in links if link.kind == "chain"}):
        if _NAME.fullmatch(label):
            name = _COREFERENCE if label == layer_name(_COREFERENCE) else f"{_CUSTOM}.{label}"
            context.layers[f"{name}Link"] = LayerUse(
                {STEP, _MEMBER_LABEL}, taken={_MEMBER_LABEL}, chain_type=f"{name}Chain"
            )
    return context


def _named_entities() -> LayerUse:
    return LayerUse({"identifier", "value"}, taken={"value"})


def _feature_names(annotations: Iterable[Annotation]) -> set[str]:
    names = {name for annotation in annotations for name, _ in annotation.attributes}
    return set(filter(_is_feature_name, names))


def _is_feature_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _RESERVED.fullmatch(name)


def _note_name(name: str) -> str:
    return name if NOTE.search(name) and _is_feature_name(name) else "note"


def _curated_layers(context: SpanContext) -> Mapping[str, LayerUse]:
    """Return the layers whose spans are read. Files that have none get named entities."""
    if not context.layers:
        context.layers[_NAMED_ENTITY] = _named_entities()
    return {
        name: use
        for name, use in context.layers.items()
        if is_selected(name, context)
        and (not context.options.feature or label_feature(use.features, context))
    }


def _claimed(link: RawLink) -> list[str]:
    """Return the spans that can be in no other link of this kind."""
    ends = {"chain": link.ends, "event": link.ends[:1], "relation": []}[link.kind]
    return [end.key for end in ends]


def _can_head(link: Link, type_name: str, use: LayerUse) -> bool:
    """Say whether a layer can have an event's trigger, or a chain's members."""
    if link.kind == "chain":
        return bool(use.chain_type) and chain_label(type_name) == link.label
    return {end.feature or SLOTS for end in link.ends[1:]} <= use.slots.keys()


def _events_as_triggers(document: Document, context: SpanContext) -> Document:
    """Return the document with what its events have, beside their slots, on their triggers.

    Refuse a link for which that would lose something.
    """
    require_plain_relations(document, "WebAnno TSV and UIMA")
    events = [link for link in document.links if link.kind == "event"]
    sharing = Counter(event.ends[0].target for event in events)
    nested = {end.target for event in events for end in event.ends[1:]}
    for link in document.links:
        if why := _misfit(link, sharing[link.ends[0].target] > 1, link in nested):
            raise link_error(document, link, f"in WebAnno TSV and UIMA {why}")
    moved = {e.ends[0].target: e for e in events if e.attributes or e in nested or not e.ends[1:]}
    if moved:
        message = (
            "In WebAnno TSV and UIMA an event is its trigger. So an event's attributes are on that "
            "span, a slot that held an event holds that span, and an event with no slot is that "
            "span alone."
        )
        context.warn("events-as-triggers", message)

    def as_span(annotation: Annotation) -> Annotation:
        is_held = isinstance(annotation, Link) and annotation.kind != "relation"
        return annotation.ends[0].target if isinstance(annotation, Link) and is_held else annotation

    def with_attributes(span: Span) -> Span:
        added = moved[span].attributes if span in moved else ()
        return replace(span, attributes=tuple(sorted({*span.attributes, *added})))

    links = (
        link.with_ends(end._replace(target=as_span(end.target)) for end in link.ends)._replace(
            attributes=() if link.kind == "event" else link.attributes
        )
        for link in document.links
        if link.ends[1:]
    )
    notes = tuple(note._replace(target=as_span(note.target)) for note in document.notes)
    flat = replace(document, links=tuple(links), notes=notes)
    return map_spans(flat, with_attributes) if moved else flat


def _misfit(link: Link, shares_trigger: bool, is_nested: bool) -> str | None:
    """Say what keeps an event or a chain off the layers, if anything does."""
    first, *others = (end.target for end in link.ends)
    if link.kind == "chain":
        if link.attributes or any(isinstance(member, Link) for member in (first, *others)):
            return "a chain is nothing but a row of spans"
    elif link.kind == "event":
        if not isinstance(first, Span) or first.label != link.label:
            return "an event has the label of its trigger"
        if any(isinstance(filler, Link) and filler.kind != "event" for filler in others):
            return "a slot holds no relation or chain"
        if shares_trigger and (link.attributes or is_nested or not others):
            return "an event is its trigger, which this one shares with another"
    return None
