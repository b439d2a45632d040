"""Writing the gold into an annotator's XMI or JSON files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.io.common.offsets import utf_16
from adjudica.io.common.spans import RevisedDocument, SpanContext
from adjudica.io.common.writing import (
    Homes,
    changes,
    homes_of,
    layer_for,
    losses,
    named,
    own_ending,
    refusal,
    write_document,
)
from adjudica.io.files import File
from adjudica.io.formats.layers import (
    full_name,
    label_feature,
    label_source,
    layer_name,
    relabelled,
)
from adjudica.io.formats.uima.reading import Cas, Store, Structure, spans_of
from adjudica.model.document import Document
from adjudica.model.span import Span

_ENDS = ("Governor", "Dependent")
_CHAIN = ("first", "next")
OF_A_TOKEN = {"POS": "pos", "Lemma": "lemma", "Stem": "stem", "MorphologicalFeatures": "morph"}


class CasLinks:
    """Without the type system only these names are known to hold ids, and not numbers."""

    def __init__(self, structures: Sequence[Structure], name: Callable[[str], str]) -> None:
        self._all = {each.id: each for each in structures if each.id}
        self._name = name
        self.edits: dict[str, dict[str, str]] = {}
        self.gone: set[str] = set()
        self.lost: list[str] = []

    def follow(self, heirs: Mapping[str, str | None]) -> None:
        """Take these spans out, and give their links to their heirs."""
        self.gone |= heirs.keys()
        for each in self._all.values():
            if each.is_relation:
                self._relation(each, heirs)
            elif not each.offsets and each.features.get("target") in heirs:
                if heir := heirs[each.features["target"]]:
                    self._set(each, "target", heir)
                else:
                    self.gone.add(each.id)
            elif each.type_name.endswith(".Token"):
                for key in (key for key in OF_A_TOKEN.values() if each.features.get(key) in heirs):
                    self._set(each, key, "")
        for each in self._all.values():
            self._slots(each)
            self._chain(each, heirs)

    def still_named(self) -> set[str]:
        """Those that an unknown feature may point to. They leave the view, but not the file."""
        named: set[str] = set()
        waiting = [
            each.features | self.edits.get(each.id, {})
            for each in self._all.values()
            if each.id not in self.gone
        ]
        while waiting:
            ids = {key for value in waiting.pop().values() for key in _ids(value)}
            for key in (ids & self.gone) - named:
                named.add(key)
                waiting.append(self._all[key].features)
        return named

    def _set(self, each: Structure, feature: str, value: str) -> None:
        self.edits.setdefault(each.id, {})[feature] = value

    def _relation(self, each: Structure, heirs: Mapping[str, str | None]) -> None:
        old = [each.features.get(key, "") for key in _ENDS]
        new = [heirs.get(end, end) for end in old]
        if new == old:
            return
        if None in new or (new[0] == new[1] and old[0] != old[1]):
            self.gone.add(each.id)
            source, target = map(self._name, old)
            self.lost.append(f"relation {layer_name(each.type_name)} from {source} to {target}")
        else:
            for key, end in zip(_ENDS, new, strict=True):
                self._set(each, key, end or "")

    def _slots(self, host: Structure) -> None:
        for feature, value in host.features.items():
            slots = [self._all.get(key) for key in _ids(value)]
            links = [s for s in slots if s and not s.offsets and "target" in s.features]
            if not links or len(links) < len(slots):
                continue
            dead = [link for link in links if {link.id, host.id} & self.gone]
            for link in dead:
                role, target = link.features.get("role", feature), link.features["target"]
                self.lost.append(f"slot {role} from {self._name(host.id)} to {self._name(target)}")
                self.gone.add(link.id)
            if dead:
                self._set(host, feature, " ".join(link.id for link in links if link not in dead))

    def _chain(self, each: Structure, heirs: Mapping[str, str | None]) -> None:
        for feature in _CHAIN if each.id not in self.gone else ():
            following, passed = each.features.get(feature, ""), set()
            while following in heirs and following not in passed:
                self.lost.append(f"the chain's link at {self._name(following)}")
                passed.add(following)
                following = self._all[following].features.get("next", "")
            if passed:
                self._set(each, feature, following)
                if feature == "first" and not following:
                    self.gone.add(each.id)


def _ids(value: str) -> list[str]:
    return value.split() if value.replace(" ", "").isdecimal() else []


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
        known = context.layers[layer.type_name].features if context.options.feature else ()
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


Opener = Callable[[File, Cas], Store]


def rewrite(
    ending: str,
    cas_of: Callable[[File], Cas],
    opened: Opener,
    folder: Path,
    corpus: Sequence[RevisedDocument],
    context: SpanContext,
) -> None:
    files, homes = [sheet.file for sheet, _ in corpus if sheet.file], homes_of(corpus)
    layers = _layers(files, cas_of, context)
    for file, revised in zip(files, corpus, strict=True):
        content = _revised(file, cas_of(file), opened, revised, homes, layers, context)
        write_document(folder, revised.document.id, own_ending(file, ending), content)
    for types in [file for sheet, _ in corpus for file in sheet.beside][:1]:
        write_document(folder, types.name.stem, types.name.suffix, types.read())


def _layers(
    files: Sequence[File], cas_of: Callable[[File], Cas], context: SpanContext
) -> dict[str | None, CasLayer]:
    """How each layer most often holds its label."""
    seen: Counter[CasLayer] = Counter()
    for file in files:
        cas = cas_of(file)
        for each, _ in spans_of(cas.members, cas.text, file, context):
            seen[layer_of(each, context)] += 1
    ranked = sorted(seen, key=lambda layer: (bool(layer.feature), seen[layer]))
    return {layer_name(layer.type_name): layer for layer in ranked}


def _revised(
    file: File,
    cas: Cas,
    opened: Opener,
    revised: RevisedDocument,
    homes: Homes,
    layers: dict[str | None, CasLayer],
    context: SpanContext,
) -> bytes:
    document = revised.document
    found = spans_of(cas.members, cas.text, file, context)
    changed, merged, removed, added = changes([mark for _, mark in found], revised, homes)
    if not (changed or removed or added):
        return file.read()
    draft = CasDraft(cas, opened(file, cas), document, context)
    # Where a feature takes several labels, one annotation is several spans.
    staying = Counter(each.id for each, _ in found)
    heirs: dict[str, str | None] = {}
    for place in (*sorted(removed), *merged, *changed):
        each, mark = found[place]
        staying[each.id] -= 1
        if staying[each.id]:
            draft.drop_value(each, mark.label)
            added += [changed[place]] if place in changed else []
        elif place in changed:
            draft.change(each, layers[mark.layer], changed[place])
        else:
            heir = found[merged[place]][0].id if place in merged else None
            heirs[each.id] = heir
    for span in added:
        if not (layer := layers.get(layer_for(span, document, homes, layers))):
            why = "the first annotator's files do not show which type it has"
            raise refusal(document, span, why, "Put another annotator first")
        draft.add(layer, span)
    names = {each.id: named(mark, cas.text) for each, mark in found}
    kinds = {each.id: f"a {layer_name(each.type_name)}" for each in cas.structures}
    links = CasLinks(cas.structures, lambda key: names.get(key) or kinds.get(key, key))
    links.follow(heirs)
    notes = _other_features([each for each in cas.members if each.id in heirs], context)
    lost = links.lost + [f"feature {feature} of {names[key]}" for key, feature in notes]
    context.diagnostics += losses(document, lost)
    return draft.finished(links)


def _other_features(spans: Sequence[Structure], context: SpanContext) -> Iterator[tuple[str, str]]:
    for each in spans:
        source = layer_of(each, context).feature
        for feature, value in each.features.items():
            if feature != source and not re.fullmatch(r"[\d ]*|false", value):
                yield each.id, feature
