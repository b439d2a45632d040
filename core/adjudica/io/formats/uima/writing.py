"""Writing the gold as XMI or JSON, afresh or into an annotator's own files."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.common.revision import unannotated
from adjudica.io.common.spans import (
    LayerUse,
    RawEnd,
    RawLink,
    RevisedDocument,
    SlotType,
    SpanContext,
)
from adjudica.io.common.writing import LabelLayers, output_ending, write_document
from adjudica.io.files import File
from adjudica.io.formats.layer_writing import LayeredRevision, new_layers
from adjudica.io.formats.layers import SLOTS, STEP, full_layer_name, layer_name
from adjudica.io.formats.uima.blank import Types, declare_types, merge_type_systems, type_system
from adjudica.io.formats.uima.cas import (
    ARRAY,
    DEPENDENT,
    GOVERNOR,
    Cas,
    slots_of,
)
from adjudica.io.formats.uima.reading import read_annotations
from adjudica.io.formats.uima.stores import Store
from adjudica.model.document import Document

_TOKEN_FEATURES = {"POS": "pos", "Lemma": "lemma", "Stem": "stem", "MorphologicalFeatures": "morph"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TYPE_NAME = re.compile(r"[^\W\d]\w*(\.\w+)*")

StoreOpener = Callable[[File, Cas], Store]


class Serialization(NamedTuple):
    """One of the two ways to save a CAS."""

    ending: str
    parse: Callable[[File], Cas]
    opener: Callable[[Sequence[File]], StoreOpener]
    """Gives stores that know the types which some files declare."""
    blank: Callable[[Document, Types], bytes]

    @property
    def is_xml(self) -> bool:
        return self.ending == ".xmi"


class CasEditor:
    """An editor that carries out a revision on a CAS."""

    def __init__(
        self, cas: Cas, store: Store, revision: LayeredRevision, context: SpanContext
    ) -> None:
        self._cas, self._store, self._revision, self._layers = cas, store, revision, context.layers
        self._old = {structure.id: structure for structure in cas.structures if structure.id}
        self._ids = {key: key for key in self._old}
        self._types = {key: structure.type_name for key, structure in self._old.items()}
        self._offsets = {key: structure.offsets for key, structure in self._old.items()}
        self._deleted = revision.removed.keys() & self._old.keys()
        self._rewritten: set[tuple[str, str]] = set()
        """The features whose old values are gone, by their structures' ids."""

    def apply(self, old_links: Iterable[RawLink]) -> bytes:
        """Return the revised file."""
        revision, units = self._revision, utf_16_converter(self._cas.text)
        placed = [key for key in revision.spans if key in revision.edited]
        for key in placed:
            ranges = revision.spans[key].ranges
            self._put(key)
            self._move(key, (str(units(ranges[0][0])), str(units(ranges[-1][1]))))
        undone = [x for x in old_links if x.key in revision.removed or x.key in revision.edited]
        done = [link for key, link in revision.links.items() if key in revision.edited]
        hosts = {link.ends[0].key: () for link in undone if link.kind == "event"}
        for host, slots in (
            hosts | {x.ends[0].key: x.ends[1:] for x in done if x.kind == "event"}
        ).items():
            self._set_slots(host, slots)
        self._set_chains(*([x for x in links if x.kind == "chain"] for links in (undone, done)))
        for link in revision.links.values():
            if link.kind == "relation":
                self._set_relation(link)
        self._attach_to_tokens(placed)
        return self._store.data(self._deleted, self._deleted - self._still_referenced())

    def _use(self, key: str) -> LayerUse:
        return self._layers.get(full_layer_name(self._types[key]), LayerUse())

    def _add(self, type_name: str, has_sofa: bool = True) -> str:
        if not _TYPE_NAME.fullmatch(type_name):
            problem = (
                f"Document {self._revision.document.id}: {type_name!r} is no name of a UIMA type."
            )
            raise InputError(problem, remedy="Export with --format jsonl.")
        return self._store.add(type_name, has_sofa)

    def _put(self, key: str) -> None:
        """Add a span or a relation if it is new, and give it its features and no others."""
        if key not in self._ids:
            self._types[key] = self._revision.types[key]
            self._ids[key] = self._add(self._types[key])
        values, old = self._revision.features[key], self._old.get(key)
        several = {*self._use(key).several, *dict(old.lists if old else ())}
        for name in dict(
            [*values, *(pair for pair in (old.values if old else ()) if pair[0] != STEP)]
        ):
            held = [value for feature, value in values if feature == name]
            self._rewritten.add((key, name))
            if name in several:
                self._store.set_values(self._ids[key], name, held)
            else:
                self._store.set(self._ids[key], {name: "".join(held)})

    def _move(self, key: str, offsets: tuple[str, str] | None) -> None:
        if offsets and offsets != self._offsets.get(key):
            self._offsets[key] = offsets
            self._store.set(self._ids[key], {"begin": offsets[0], "end": offsets[1]})

    def _point(self, key: str, feature: str, target: str) -> None:
        self._rewritten.add((key, feature))
        self._store.point(self._ids.get(key, key), {feature: self._ids.get(target, target)})

    def _set_relation(self, link: RawLink) -> None:
        source, target = (end.key for end in link.ends)
        if link.key in self._revision.types:
            self._put(link.key)
        if link.key in self._revision.edited:
            self._point(link.key, GOVERNOR, source)
            self._point(link.key, DEPENDENT, target)
        if not self._revision.edited.isdisjoint([link.key, target]):
            self._move(link.key, self._offsets.get(target))  # It stands where its dependent does.

    def _set_slots(self, host: str, ends: Sequence[tuple[str, str, str]]) -> None:
        old = slots_of(self._old[host], self._old) if host in self._old else {}
        self._deleted |= {slot.id for slots in old.values() for slot in slots}
        slot_types = self._use(host).slots
        for name in dict.fromkeys([*old, *(feature or SLOTS for *_, feature in ends)]):
            slot_type = slot_types.get(name) or SlotType(old[name][0].type_name)
            slots = []
            for role, filler, feature in ends:
                if (feature or SLOTS) == name:
                    slots.append(slot := self._add(slot_type.link_type, has_sofa=False))
                    self._store.set(slot, {"role": role})
                    self._point(slot, "target", filler)
            self._rewritten.add((host, name))
            self._store.set_slots(self._ids[host], name, slots, slot_type.is_shared)

    def _set_chains(self, undone: Sequence[RawLink], done: Sequence[RawLink]) -> None:
        """Rebuild the chains that change. INCEpTION shows a member only in one, if of one only."""
        revision = self._revision
        chained = {end.key for link in done for end in link.ends}
        freed = [end.key for link in undone for end in link.ends]
        new = [key for key in revision.spans if key not in self._old and self._use(key).chain_type]
        touched = {*chained, *freed, *self._deleted}
        heads = {s.target("first"): s for s in self._cas.members if not s.offsets}
        self._deleted |= {head.id for first, head in heads.items() if first in touched}
        lone = [
            [RawEnd("", key)]
            for key in (*freed, *new)
            if key not in chained and key not in self._deleted
        ]
        for members in (*(link.ends for link in done), *lone):
            first = members[0].key
            chain_type = self._types[first].removesuffix("Link") + "Chain"
            self._point(self._add(self._use(first).chain_type or chain_type), "first", first)
            for member, following in zip(
                members, [*(end.key for end in members[1:]), ""], strict=True
            ):
                self._point(member.key, "next", following)
                self._store.set(self._ids[member.key], {STEP: member.role if following else ""})

    def _attach_to_tokens(self, placed: Sequence[str]) -> None:
        """Point each DKPro token to the part of speech or lemma that stands on it."""
        standing = {
            (self._offsets[key], _TOKEN_FEATURES[name]): key
            for key in placed
            if (name := layer_name(self._types[key])) in _TOKEN_FEATURES
            and ".dkpro." in self._types[key]
        }
        outdated = {*placed, *self._deleted}
        for token in self._cas.structures:
            if token.offsets and token.type_name.endswith(".Token"):
                for feature in _TOKEN_FEATURES.values():
                    key = standing.get((token.offsets, feature), "")
                    if key or token.target(feature) in outdated:
                        self._point(token.id, feature, key)

    def _still_referenced(self) -> set[str]:
        """Return the removed ids that a feature may still point to. They only leave the view."""
        referenced: set[str] = set()
        waiting = [
            s for s in self._old.values() if s.id not in self._deleted and s.type_name != ARRAY
        ]
        while waiting:
            structure = waiting.pop()
            ids = {name: value.split() for name, value in structure.features.items()}
            for name, keys in (ids | {**structure.pointers}).items():
                if (structure.id, name) not in self._rewritten:
                    found = self._deleted.intersection(keys) - referenced
                    referenced |= found
                    waiting += [self._old[key] for key in found]
        return referenced


def write(form: Serialization, folder: Path, documents: Sequence[Document]) -> list[Diagnostic]:
    """Write each document as a new CAS, on the layers that the corpus needs."""
    context = new_layers(documents)
    types = declare_types(context.layers)
    for document in documents:
        _check_characters(form, document, [document.text])
        name = PurePosixPath(f"blank{form.ending}")
        file = File(folder / name, name, context.options, data=form.blank(document, types))
        revised, open_store = unannotated(document), form.opener([file])
        content = _revise(form, file, open_store, revised, LabelLayers(()), context)
        write_document(folder, document.id, form.ending, content)
    if form.is_xml:
        write_document(folder, "TypeSystem", ".xml", type_system(types))
    return context.diagnostics


def rewrite(
    form: Serialization, folder: Path, corpus: Sequence[RevisedDocument], context: SpanContext
) -> None:
    """Write the gold into copies of the original files, and keep all other structures."""
    names = {original.format_name for original, _ in corpus}
    peers = [version for version in context.versions if version.format_name in names]
    open_store = form.opener([version.file for version in peers if version.file])
    label_layers = LabelLayers(context.versions)
    for revised in corpus:
        file = revised.original.file
        assert file
        content = _revise(form, file, open_store, revised, label_layers, context)
        write_document(folder, revised.document.id, output_ending(file, form.ending), content)
    if type_systems := [file for version in peers for file in version.beside]:
        name = type_systems[0].name
        write_document(folder, name.stem, name.suffix, merge_type_systems(type_systems))


def _revise(
    form: Serialization,
    file: File,
    open_store: StoreOpener,
    revised: RevisedDocument,
    label_layers: LabelLayers,
    context: SpanContext,
) -> bytes:
    cas = form.parse(file)
    spans, links = read_annotations(cas, file, context)
    revision = LayeredRevision(spans, links, revised, label_layers, context)
    if revision.is_unchanged:
        return file.read()
    values = [value for features in revision.features.values() for _, value in features]
    roles = [end.role for link in revision.links.values() for end in link.ends]
    _check_characters(form, revised.document, [*values, *roles])
    return CasEditor(cas, open_store(file, cas), revision, context).apply(links)


def _check_characters(form: Serialization, document: Document, values: Iterable[str]) -> None:
    for value in values if form.is_xml else ():
        if match := _NOT_XML.search(value):
            around = value[max(match.start() - 20, 0) : match.end() + 20]
            raise InputError(
                f"Document {document.id}: XMI cannot hold the control character in {around!r}.",
                remedy="Export with --format uima-json or jsonl.",
            )
