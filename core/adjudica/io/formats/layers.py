"""Reading a WebAnno or INCEpTION annotation's features as a label, attributes and notes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from adjudica.base.errors import InputError, listing
from adjudica.io.common.links import plain_relation
from adjudica.io.common.spans import AnnotatedDocument, LayerUse, RawEnd, RawLink, SpanContext
from adjudica.model.span import Attributes

SLOTS = "slots"
"""The feature for the slots of an event that names none, as one from brat does not."""
STEP = "referenceRelation"
"""The feature of a chain's member that labels the step to the next."""
NOTE = re.compile("note|comment|remark", re.IGNORECASE)
"""What the name of a feature that holds a note has in it."""

_LABEL_FEATURES = (
    "label",
    "value",
    "posvalue",
    "coarsevalue",
    "chunkvalue",
    "referencetype",
    "category",
)
_NO_LABELS = re.compile(f"{NOTE.pattern}|identifier|{STEP}", re.IGNORECASE)
# Without its type system, XMI does not tell a number from a link to another annotation.
_NUMBERS_OR_FLAG = re.compile(r"[-\d. ]*|true|false")


def full_layer_name(type_name: str) -> str:
    """Return a layer's type name.

    DKPro exports a part of speech under a subtype such as POS_NOUN.
    """
    package = type_name.rpartition(".")[0]
    return f"{package}.POS" if package.endswith(".lexmorph.type.pos") else type_name


def layer_name(type_name: str) -> str:
    """Return a layer's name without its package."""
    return full_layer_name(type_name).rpartition(".")[2]


def is_selected(type_name: str, context: SpanContext) -> bool:
    """Say whether --layer lets this layer be read."""
    names = full_layer_name(type_name).casefold(), layer_name(type_name).casefold()
    return not context.options.layer or context.options.layer.casefold() in names


def label_feature(names: Iterable[str], context: SpanContext) -> str | None:
    """Choose the label's feature: as asked, or by a usual name, or the first that is no note."""
    by_name = {name.casefold(): name for name in names}
    if context.options.feature:
        return next((by_name[name] for name in _asked_features(context) if name in by_name), None)
    return _usual_feature(by_name.values())


def label_source(features: Mapping[str, str], context: SpanContext) -> str | None:
    """Return the feature that one span's label is read from."""
    filled = [name for name, value in features.items() if value]
    return label_feature(
        filled if context.options.feature else _label_candidates(features), context
    )


def relation_label_source(features: Mapping[str, str], context: SpanContext) -> str | None:
    """Return the feature that a relation's label is read from. --feature need not name it."""
    return label_source(features, context) or _usual_feature(_label_candidates(features))


def label_of(type_name: str, features: Mapping[str, str], context: SpanContext) -> str:
    """Return a span's label, and record its feature.

    With no such feature, the layer's name serves.
    """
    use = record_layer(type_name, features, context)
    use.candidates.update(_label_candidates(features))
    return _take_label(use, type_name, features, label_source(features, context))


def split_features(
    values: Iterable[tuple[str, str]], source: str | None
) -> tuple[Attributes, Attributes]:
    """Return the attributes and the notes among the features beside the label's `source`."""
    filled = sorted({pair for pair in values if pair[1] and pair[0] not in (source, STEP)})
    notes = tuple(pair for pair in filled if NOTE.search(pair[0]))
    return tuple(pair for pair in filled if pair not in notes), notes


def raw_relation(
    key: str,
    type_name: str,
    ends: tuple[str, str],
    values: Sequence[tuple[str, str]],
    base: LayerUse | None,
    context: SpanContext,
) -> RawLink:
    """Return a relation with these feature `values`, and record it on the layer of its target."""
    use = base.relations.setdefault(type_name, LayerUse()) if base else LayerUse()
    use.features.update(features := dict(values))
    source = relation_label_source(features, context)
    label = _take_label(use, type_name, features, source)
    attributes, notes = split_features(values, source)
    return plain_relation(key, label, *ends)._replace(
        attributes=attributes, notes=notes, layer=type_name
    )


def raw_event(host: str, label: str, slots: Iterable[RawEnd]) -> RawLink:
    """Return the event of a span that has slots. The span is its trigger, and has its features."""
    ends = (end._replace(feature="") if end.feature == SLOTS else end for end in slots)
    return RawLink("event", label, [RawEnd("", host), *ends], key=f"event {host}")


def raw_chain(type_name: str, members: Sequence[RawEnd]) -> RawLink:
    """Return the chain of these spans of one layer."""
    ends = [*members[:-1], members[-1]._replace(role="")]
    return RawLink("chain", chain_label(type_name), ends, key=f"chain {members[0].key}")


def chain_label(type_name: str) -> str:
    """Return the label of a layer's chains: the members of Coreference are a CoreferenceLink."""
    return layer_name(type_name).removesuffix("Link")


def _take_label(
    use: LayerUse, type_name: str, features: Mapping[str, str], source: str | None
) -> str:
    label = features[source] if source else layer_name(type_name)
    sources = use.sources.setdefault(label, set())
    if source:
        use.taken.add(source)
        sources.add(source)
    return label


def _usual_feature(names: Iterable[str]) -> str | None:
    by_name = {name.casefold(): name for name in names}
    fallbacks = (name for name in sorted(by_name) if not _NO_LABELS.search(name))
    return next((by_name[name] for name in (*_LABEL_FEATURES, *fallbacks) if name in by_name), None)


def record_layer(type_name: str, features: Iterable[str], context: SpanContext) -> LayerUse:
    """Record that the files have this layer with these features, and return its record."""
    use = context.layers.setdefault(full_layer_name(type_name), LayerUse())
    use.features.update(features)
    return use


def apply_layer_options(
    annotated_docs: list[AnnotatedDocument], context: SpanContext
) -> list[AnnotatedDocument]:
    """Check and apply --layer and --feature once all is read, as a file names only what it uses."""
    if not context.layers and any(
        annotated.file and annotated.file.ending == ".spacy" for annotated in annotated_docs
    ):
        return annotated_docs  # A DocBin has layers of its own kind, and its reader checks them.
    selected = _selected_layers(context)
    selected_names = set(map(layer_name, selected))
    left_out = set(map(layer_name, context.layers)) - selected_names
    context.uncurated |= {f"layer {name}" for name in left_out}
    for name, use in sorted(selected.items()):
        if not context.options.feature and len(use.candidates) > 1:
            _report_features(name, use, context)
    if not left_out:
        return annotated_docs
    unread = Counter(
        (annotated.path, span.layer)
        for annotated in annotated_docs
        for span in annotated.spans
        if span.layer in left_out
    )
    for (path, layer), count in unread.items():
        context.count_unread(path, None, f"in the layer {layer}", count)
    return [
        annotated._replace(spans=[span for span in annotated.spans if span.layer not in left_out])
        for annotated in annotated_docs
    ]


def _asked_features(context: SpanContext) -> list[str]:
    names = (context.options.feature or "").casefold().split(",")
    return [name.rpartition(":")[2].strip() for name in names]


def _report_features(name: str, use: LayerUse, context: SpanContext) -> None:
    """Say that a feature with a usual name holds the label, or else ask which does."""
    problem = f"Layer {layer_name(name)} has the features {listing(sorted(use.candidates))}."
    taken = sorted(use.taken)
    if all(feature.casefold() in _LABEL_FEATURES for feature in taken):
        message = f"{problem} Labels are taken from {' or '.join(taken)}. --feature NAME chooses."
        context.warn("several-features", message, "--feature")
    else:
        layers = (use for name, use in context.layers.items() if is_selected(name, context))
        features = ",".join(dict.fromkeys(f for use in layers for f in sorted(use.taken)))
        remedy = f"Say which holds the label, for each layer to read, as in --feature {features}."
        context.ask("several-features", problem, remedy, "--feature")


def _label_candidates(features: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, value in features.items()
        if (value and name.lower() in _LABEL_FEATURES)
        or not (_NO_LABELS.search(name) or _NUMBERS_OR_FLAG.fullmatch(value))
    ]


def _selected_layers(context: SpanContext) -> dict[str, LayerUse]:
    selected = {name: use for name, use in context.layers.items() if is_selected(name, context)}
    nothing = "These files hold no layer of WebAnno TSV or UIMA. Leave the option out."
    if context.options.layer and not selected:
        names = sorted(set(map(layer_name, context.layers)))
        remedy = f"The span layers are {listing(names, 40)}." if names else nothing
        raise InputError(f"--layer: there is no layer {context.options.layer!r}.", remedy=remedy)
    if not context.options.feature:
        return selected
    known = {feature.casefold() for use in selected.values() for feature in use.features}
    if known.issuperset(_asked_features(context)):
        return {name: use for name, use in selected.items() if label_feature(use.features, context)}
    offers = [
        f"{layer_name(name)} has {listing(sorted(use.features), 40) or 'none'}."
        for name, use in sorted(selected.items())
    ]
    problem = f"--feature: there is no feature {context.options.feature!r}."
    raise InputError(problem, remedy=" ".join(offers) or nothing)
