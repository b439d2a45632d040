"""Writing the gold into an annotator's XMI or JSON files."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    LabelLayers,
    describe_span,
    diff_spans,
    layer_for,
    output_ending,
    report_lost_links,
    unwritable_error,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.layers import (
    full_layer_name,
    label_feature,
    label_source,
    layer_name,
    layers_in_use,
    relabel,
)
from adjudica.io.formats.uima.reading import Cas, Store, Structure, read_spans
from adjudica.model.document import Document
from adjudica.model.span import Span

_RELATION_ENDS = ("Governor", "Dependent")
_CHAIN_FEATURES = ("first", "next")
_TOKEN_FEATURES = {"POS": "pos", "Lemma": "lemma", "Stem": "stem", "MorphologicalFeatures": "morph"}

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")

StoreOpener = Callable[[File, Cas], Store]


class CasLinks:
    """The edits that removing spans makes to relations, slots and chains.

    Without the type system, only the features named here are known to hold ids and not numbers.
    """

    def __init__(self, structures: Sequence[Structure], name: Callable[[str], str]) -> None:
        self._structures = {structure.id: structure for structure in structures if structure.id}
        self._name = name
        self.edits: dict[str, dict[str, str]] = {}
        self.deleted: set[str] = set()
        self.lost: list[str] = []

    def remove_spans(self, successors: Mapping[str, str | None]) -> None:
        """Remove these spans, and pass their links to their successors."""
        self.deleted |= successors.keys()
        for structure in self._structures.values():
            if structure.is_relation:
                self._update_relation(structure, successors)
            elif not structure.offsets and structure.features.get("target") in successors:
                if successor := successors[structure.features["target"]]:
                    self._set(structure, "target", successor)
                else:
                    self.deleted.add(structure.id)
            elif structure.type_name.endswith(".Token"):
                for key in (
                    key
                    for key in _TOKEN_FEATURES.values()
                    if structure.features.get(key) in successors
                ):
                    self._set(structure, key, "")
        for structure in self._structures.values():
            self._update_slots(structure)
            self._update_chain(structure, successors)

    def still_referenced(self) -> set[str]:
        """Return the removed ids that an unknown feature may point to. They only leave the view."""
        referenced: set[str] = set()
        waiting = [
            structure.features | self.edits.get(structure.id, {})
            for structure in self._structures.values()
            if structure.id not in self.deleted
        ]
        while waiting:
            ids = {key for value in waiting.pop().values() for key in _parse_ids(value)}
            for key in (ids & self.deleted) - referenced:
                referenced.add(key)
                waiting.append(self._structures[key].features)
        return referenced

    def _set(self, structure: Structure, feature: str, value: str) -> None:
        self.edits.setdefault(structure.id, {})[feature] = value

    def _update_relation(self, structure: Structure, successors: Mapping[str, str | None]) -> None:
        old = [structure.features.get(key, "") for key in _RELATION_ENDS]
        new = [successors.get(end, end) for end in old]
        if new == old:
            return
        if None in new or (new[0] == new[1] and old[0] != old[1]):
            self.deleted.add(structure.id)
            source, target = map(self._name, old)
            self.lost.append(
                f"relation {layer_name(structure.type_name)} from {source} to {target}"
            )
        else:
            for key, end in zip(_RELATION_ENDS, new, strict=True):
                self._set(structure, key, end or "")

    def _update_slots(self, host: Structure) -> None:
        for feature, value in host.features.items():
            slots = [self._structures.get(key) for key in _parse_ids(value)]
            links = [s for s in slots if s and not s.offsets and "target" in s.features]
            if not links or len(links) < len(slots):
                continue
            dead = [link for link in links if {link.id, host.id} & self.deleted]
            for link in dead:
                role, target = link.features.get("role", feature), link.features["target"]
                self.lost.append(f"slot {role} from {self._name(host.id)} to {self._name(target)}")
                self.deleted.add(link.id)
            if dead:
                self._set(host, feature, " ".join(link.id for link in links if link not in dead))

    def _update_chain(self, structure: Structure, successors: Mapping[str, str | None]) -> None:
        for feature in _CHAIN_FEATURES if structure.id not in self.deleted else ():
            following, passed = structure.features.get(feature, ""), set()
            while following in successors and following not in passed:
                self.lost.append(f"the chain's link at {self._name(following)}")
                passed.add(following)
                following = self._structures[following].features.get("next", "")
            if passed:
                self._set(structure, feature, following)
                if feature == "first" and not following:
                    self.deleted.add(structure.id)


class CasLayer(NamedTuple):
    """A span type, and how it holds its label."""

    type_name: str
    feature: str | None
    """The feature that holds the label."""
    takes_several: bool


class CasDraft:
    """A CAS whose spans are being changed to the gold's."""

    def __init__(self, cas: Cas, store: Store, document: Document, context: SpanContext) -> None:
        self._cas, self._store, self._document, self._context = cas, store, document, context
        self._units = utf_16_converter(cas.text)
        self._types = {structure.type_name for structure in cas.structures}
        self._lists = {structure.id: structure.lists for structure in cas.structures}
        self._placed: dict[str, tuple[CasLayer, tuple[str, str]]] = {}

    def drop_value(self, structure: Structure, label: str) -> None:
        """Remove one label from an annotation that has several."""
        feature = next(name for name, value in structure.lists if value == label)
        self._lists[structure.id] = left = [
            x for x in self._lists[structure.id] if x != (feature, label)
        ]
        self._store.set_values(
            structure.id, feature, [value for key, value in left if key == feature]
        )

    def change(self, structure: Structure, usual: CasLayer, span: Span) -> None:
        """Give an annotation a span's offsets and label."""
        layer = _layer_of(structure, self._context)
        self._write(structure.id, layer if layer.feature else usual, structure.features, span)

    def add(self, layer: CasLayer, span: Span) -> None:
        """Add an annotation for a span."""
        if not re.fullmatch(r"[^\W\d]\w*(\.\w+)*", layer.type_name):
            why = f"{layer.type_name!r} is no name of a UIMA type"
            raise unwritable_error(self._document, span, why, "Export the files again")
        self._store.add(key := self._store.new_id(), layer.type_name)
        self._write(key, layer, {}, span)
        # INCEpTION shows a link only as a part of a chain.
        if (chain := layer.type_name.removesuffix("Link") + "Chain") in self._types:
            self._store.add(head := self._store.new_id(), chain)
            self._store.point(head, {"first": key})

    def _write(self, key: str, layer: CasLayer, features: dict[str, str], span: Span) -> None:
        document, context = self._document, self._context
        if len(span.ranges) > 1:
            raise unwritable_error(
                document, span, "UIMA holds no span with a gap", "Split the span", "brat or jsonl"
            )
        if _CONTROL.search(span.label):
            raise unwritable_error(
                document, span, "its label has a control character", "Rename the label"
            )
        known = context.layers[layer.type_name].features if context.options.feature else ()
        feature = layer.feature or label_feature(known, context)
        label = relabel(layer.type_name, features, feature, span, document, context)
        begin, end = (str(self._units(point)) for point in span.extent)
        self._placed[key] = layer, (begin, end)
        self._store.set(key, {"begin": begin, "end": end})
        if layer.takes_several and feature:
            self._store.set_values(key, feature, list(filter(None, label.values())))
        else:
            self._store.set(key, label)

    def to_bytes(self, links: CasLinks) -> bytes:
        """Apply the edits of the links, and return the file."""
        offsets = {structure.id: structure.offsets for structure in self._cas.structures}
        offsets |= {key: extent for key, (_, extent) in self._placed.items()}
        self._attach_to_tokens(links)
        for structure in (
            structure for structure in self._cas.structures if structure.id not in links.deleted
        ):
            if edits := links.edits.get(structure.id, {}):
                self._store.point(structure.id, edits)
            # A relation stands where its dependent does.
            dependent = (structure.features | edits).get("Dependent", "")
            if (dependent in self._placed or "Dependent" in edits) and (
                at := offsets.get(dependent)
            ):
                self._store.set(structure.id, {"begin": at[0], "end": at[1]})
        return self._store.data(links.deleted, links.deleted - links.still_referenced())

    def _attach_to_tokens(self, links: CasLinks) -> None:
        """Point each DKPro token to the part of speech or lemma that stands on it."""
        standing = {
            (extent, _TOKEN_FEATURES[name]): key
            for key, (layer, extent) in self._placed.items()
            if (name := layer_name(layer.type_name)) in _TOKEN_FEATURES
            and ".dkpro." in layer.type_name
        }
        for token in self._cas.structures if standing else ():
            if token.offsets and token.type_name.endswith(".segmentation.type.Token"):
                for feature in _TOKEN_FEATURES.values():
                    key = standing.get((token.offsets, feature), "")
                    if key or token.features.get(feature) in self._placed:
                        links.edits.setdefault(token.id, {})[feature] = key


def rewrite(
    ending: str,
    parse_cas: Callable[[File], Cas],
    store_opener: Callable[[Sequence[File]], StoreOpener],
    folder: Path,
    corpus: Sequence[RevisedDocument],
    context: SpanContext,
) -> None:
    """Write the gold into copies of the original files, and keep all other structures."""
    files = [original.file for original, _ in corpus if original.file]
    names = {original.format_name for original, _ in corpus}
    peers = [version for version in context.versions if version.format_name in names]
    everyones = [version.file for version in peers if version.file]
    label_layers, layers = (
        LabelLayers(context.versions),
        _usual_layers(everyones, parse_cas, context),
    )
    open_store = store_opener(everyones)
    for file, revised in zip(files, corpus, strict=True):
        content = _revise_file(
            file, parse_cas(file), open_store, revised, label_layers, layers, context
        )
        write_document(folder, revised.document.id, output_ending(file, ending), content)
    if type_systems := {file.path: file for version in peers for file in version.beside}:
        # Annotators' projects may differ, and the gold can have a layer of any of them.
        types = max(type_systems.values(), key=lambda file: _count_declared(file, layers.values()))
        write_document(folder, types.name.stem, types.name.suffix, types.read())


def _revise_file(
    file: File,
    cas: Cas,
    open_store: StoreOpener,
    revised: RevisedDocument,
    label_layers: LabelLayers,
    layers: dict[str | None, CasLayer],
    context: SpanContext,
) -> bytes:
    document = revised.document
    pairs = read_spans(cas.members, cas.text, file, context)
    changed, merged, removed, added = diff_spans(
        [raw_span for _, raw_span in pairs], revised, label_layers
    )
    if not (changed or removed or added):
        return file.read()
    draft = CasDraft(cas, open_store(file, cas), document, context)
    # Where a feature takes several labels, one annotation is several spans.
    staying = Counter(structure.id for structure, _ in pairs)
    successors: dict[str, str | None] = {}
    for place in (*sorted(removed), *merged, *changed):
        structure, raw_span = pairs[place]
        staying[structure.id] -= 1
        if staying[structure.id]:
            draft.drop_value(structure, raw_span.label)
            added += [changed[place]] if place in changed else []
        elif place in changed:
            draft.change(structure, layers[raw_span.layer], changed[place])
        else:
            successor = pairs[merged[place]][0].id if place in merged else None
            successors[structure.id] = successor
    for span in added:
        if not (layer := layers.get(layer_for(span, document, label_layers, layers))):
            why = "no annotator's files show which type it has"
            raise unwritable_error(document, span, why, "Annotate one such span in the tool")
        draft.add(layer, span)
    names = {structure.id: describe_span(raw_span, cas.text) for structure, raw_span in pairs}
    kinds = {structure.id: f"a {layer_name(structure.type_name)}" for structure in cas.structures}
    links = CasLinks(cas.structures, lambda key: names.get(key) or kinds.get(key, key))
    links.remove_spans(successors)
    notes = _other_features(
        [structure for structure in cas.members if structure.id in successors], context
    )
    lost = links.lost + [f"feature {feature} of {names[key]}" for key, feature in notes]
    context.diagnostics += report_lost_links(document, lost)
    return draft.to_bytes(links)


def _layer_of(structure: Structure, context: SpanContext) -> CasLayer:
    source = label_source(structure.features | dict(structure.lists), context)
    return CasLayer(full_layer_name(structure.type_name), source, source in dict(structure.lists))


def _parse_ids(value: str) -> list[str]:
    return value.split() if value.replace(" ", "").isdecimal() else []


def _usual_layers(
    files: Sequence[File], parse_cas: Callable[[File], Cas], context: SpanContext
) -> dict[str | None, CasLayer]:
    """Return how each layer most often holds its label."""
    seen: Counter[CasLayer] = Counter()
    for file in files:
        cas = parse_cas(file)
        for structure, _ in read_spans(cas.members, cas.text, file, context):
            seen[_layer_of(structure, context)] += 1
    ranked = sorted(seen, key=lambda layer: (bool(layer.feature), seen[layer]))
    # A layer that only files of another format have is known by its name and feature alone.
    named = [CasLayer(name, at or None, False) for name, at in layers_in_use(context).items()]
    return {layer_name(layer.type_name): layer for layer in (*named, *ranked)}


def _count_declared(type_system: File, layers: Iterable[CasLayer]) -> int:
    data = type_system.read()
    return sum(f">{layer.type_name}<".encode() in data for layer in layers)


def _other_features(spans: Sequence[Structure], context: SpanContext) -> Iterator[tuple[str, str]]:
    for structure in spans:
        source = _layer_of(structure, context).feature
        for feature, value in structure.features.items():
            if feature != source and not re.fullmatch(r"[\d ]*|false", value):
                yield structure.id, feature
