"""Finding the label of a WebAnno or INCEpTION span, which has a layer and many features."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from adjudica.base.errors import InputError, listing
from adjudica.io.common.spans import AnnotatedDocument, LayerUse, SpanContext
from adjudica.io.common.writing import unwritable_error
from adjudica.model.document import Document
from adjudica.model.span import Span

_LABEL_FEATURES = (
    "label",
    "value",
    "posvalue",
    "coarsevalue",
    "chunkvalue",
    "referencetype",
    "category",
)
_NO_LABELS = re.compile("note|comment|remark|identifier|referencerelation", re.IGNORECASE)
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
    fallbacks = (name for name in sorted(by_name) if not _NO_LABELS.search(name))
    return next((by_name[name] for name in (*_LABEL_FEATURES, *fallbacks) if name in by_name), None)


def label_source(features: Mapping[str, str], context: SpanContext) -> str | None:
    """Return the feature that one span's label is read from."""
    filled = [name for name, value in features.items() if value]
    return label_feature(
        filled if context.options.feature else _label_candidates(features), context
    )


def label_of(type_name: str, features: Mapping[str, str], context: SpanContext) -> str:
    """Return a span's label, and record its feature.

    With no such feature, the layer's name serves.
    """
    use = record_layer(type_name, features, context)
    use.candidates.update(_label_candidates(features))
    if source := label_source(features, context):
        use.taken.add(source)
    return features[source] if source else layer_name(type_name)


def relabel(
    type_name: str,
    features: Mapping[str, str],
    usual: str | None,
    span: Span,
    document: Document,
    context: SpanContext,
) -> dict[str, str]:
    """Return the feature to set so that an annotation has the span's label. Empty clears it."""
    feature = label_source(features, context) or usual
    label = span.label or layer_name(type_name)
    for change in [{}, {feature: ""}, {feature: label}] if feature else [{}]:
        if label_of(type_name, {**features, **change}, context) == label:
            return change
    why = f"the layer {layer_name(type_name)} has no feature that its label would be read from"
    raise unwritable_error(document, span, why, "Name one with --feature")


def record_layer(type_name: str, features: Iterable[str], context: SpanContext) -> LayerUse:
    """Record that the files have this layer with these features, and return its record."""
    use = context.layers.setdefault(full_layer_name(type_name), LayerUse())
    use.features.update(features)
    return use


def layers_in_use(context: SpanContext) -> dict[str, str]:
    """Return the full name of each layer that labels were read from, with their feature."""
    return {
        name: label_feature(use.taken, context) or ""
        for name, use in context.layers.items()
        if is_selected(name, context) and (use.taken or not context.options.feature)
    }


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
        if use.taken:
            unused = use.features - use.taken
            context.uncurated |= {f"feature {other} of {layer_name(name)}" for other in unused}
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
