"""Writing the gold into an annotator's XMI or JSON files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from adjudica.formats.files import File
from adjudica.formats.shared.sheets import RevisedDocument, SpanContext
from adjudica.formats.span_formats.layers import layer_name
from adjudica.formats.span_formats.uima.cas import Cas, Store, Structure, spans_of
from adjudica.formats.span_formats.uima.draft import CasDraft, CasLayer, layer_of
from adjudica.formats.span_formats.uima.links import CasLinks
from adjudica.formats.span_formats.writing.corpus_files import own_ending
from adjudica.formats.span_formats.writing.document_files import write_document
from adjudica.formats.span_formats.writing.revision import (
    Homes,
    changes,
    homes_of,
    layer_for,
    losses,
    named,
    refusal,
)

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
    context.notices += losses(document, lost)
    return draft.finished(links)


def _other_features(spans: Sequence[Structure], context: SpanContext) -> Iterator[tuple[str, str]]:
    for each in spans:
        source = layer_of(each, context).feature
        for feature, value in each.features.items():
            if feature != source and not re.fullmatch(r"[\d ]*|false", value):
                yield each.id, feature
