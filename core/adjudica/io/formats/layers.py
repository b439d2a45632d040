"""The label of a WebAnno or INCEpTION span, which has a layer and any number of features."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from adjudica.base.errors import InputError, listing
from adjudica.io.common.spans import AnnotatedDocument, LayerUse, SpanContext
from adjudica.io.common.writing import refusal
from adjudica.model.document import Document
from adjudica.model.span import Span

_LABELS = ("label", "value", "posvalue", "coarsevalue", "chunkvalue", "referencetype", "category")
_NO_LABELS = re.compile("note|comment|remark|identifier|referencerelation", re.IGNORECASE)
# Without its type system, XMI does not tell a number from a link to another annotation.
_NUMBERS_OR_FLAG = re.compile(r"[-\d. ]*|true|false")


def full_name(type_name: str) -> str:
    """DKPro exports a part of speech under a subtype such as POS_NOUN."""
    package = type_name.rpartition(".")[0]
    return f"{package}.POS" if package.endswith(".lexmorph.type.pos") else type_name


def layer_name(type_name: str) -> str:
    return full_name(type_name).rpartition(".")[2]


def is_read(type_name: str, context: SpanContext) -> bool:
    names = full_name(type_name).casefold(), layer_name(type_name).casefold()
    return not context.options.layer or context.options.layer.casefold() in names


def label_feature(names: Iterable[str], context: SpanContext) -> str | None:
    """The one asked for, else one with a label's usual name, else the first that is no note."""
    by_name = {name.casefold(): name for name in names}
    if context.options.feature:
        return by_name.get(context.options.feature.rpartition(":")[2].casefold())
    others = (name for name in sorted(by_name) if not _NO_LABELS.search(name))
    return next((by_name[name] for name in (*_LABELS, *others) if name in by_name), None)


def label_source(features: Mapping[str, str], context: SpanContext) -> str | None:
    """The feature that one span's label is read from."""
    filled = [name for name, value in features.items() if value]
    return label_feature(filled if context.options.feature else _candidates(features), context)


def label_of(type_name: str, features: Mapping[str, str], context: SpanContext) -> str:
    """A span with no such feature is labelled by its layer."""
    use = met(type_name, features, context)
    use.candidates.update(_candidates(features))
    if source := label_source(features, context):
        use.taken.add(source)
    return features[source] if source else layer_name(type_name)


def relabelled(
    type_name: str,
    features: Mapping[str, str],
    usual: str | None,
    span: Span,
    document: Document,
    context: SpanContext,
) -> dict[str, str]:
    """The feature to set for an annotation to be read with the span's label. Empty clears it."""
    feature = label_source(features, context) or usual
    label = span.label or layer_name(type_name)
    for change in [{}, {feature: ""}, {feature: label}] if feature else [{}]:
        if label_of(type_name, {**features, **change}, context) == label:
            return change
    why = f"the layer {layer_name(type_name)} has no feature that its label would be read from"
    raise refusal(document, span, why, "Name one with --feature")


def met(type_name: str, features: Iterable[str], context: SpanContext) -> LayerUse:
    use = context.layers.setdefault(full_name(type_name), LayerUse())
    use.features.update(features)
    return use


def _candidates(features: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, value in features.items()
        if (value and name.lower() in _LABELS)
        or not (_NO_LABELS.search(name) or _NUMBERS_OR_FLAG.fullmatch(value))
    ]


def settled(sheets: list[AnnotatedDocument], context: SpanContext) -> list[AnnotatedDocument]:
    """Check --layer and --feature once all is read, as a file names only what it uses."""
    if not context.layers and any(sheet.file and sheet.file.ending == ".spacy" for sheet in sheets):
        return sheets  # A DocBin has layers of its own kind, and its reader checks them.
    read = _chosen(context)
    kept = set(map(layer_name, read))
    left_out = set(map(layer_name, context.layers)) - kept
    context.uncurated |= {f"layer {name}" for name in left_out}
    for name, use in sorted(read.items()):
        if use.taken:
            others = use.features - use.taken
            context.uncurated |= {f"feature {other} of {layer_name(name)}" for other in others}
        if not context.options.feature and len(use.candidates) > 1:
            context.warn(
                "several-features",
                f"Layer {layer_name(name)} has the features {listing(sorted(use.candidates))}. "
                f"Labels are taken from {' or '.join(sorted(use.taken))}. --feature NAME chooses.",
                "--feature",
            )
    if not left_out:
        return sheets
    unread = Counter((s.path, m.layer) for s in sheets for m in s.marks if m.layer in left_out)
    for (path, layer), count in unread.items():
        context.leave(path, None, f"in the layer {layer}", count)
    return [s._replace(marks=[m for m in s.marks if m.layer not in left_out]) for s in sheets]


def _chosen(context: SpanContext) -> dict[str, LayerUse]:
    read = {name: use for name, use in context.layers.items() if is_read(name, context)}
    nothing = "These files hold no layer of WebAnno TSV or UIMA. Leave the option out."
    if context.options.layer and not read:
        names = sorted(set(map(layer_name, context.layers)))
        remedy = f"The span layers are {listing(names, 40)}." if names else nothing
        raise InputError(f"--layer: there is no layer {context.options.layer!r}.", remedy=remedy)
    if not context.options.feature:
        return read
    if having := {name: use for name, use in read.items() if label_feature(use.features, context)}:
        return having
    offers = [
        f"{layer_name(name)} has {listing(sorted(use.features), 40) or 'none'}."
        for name, use in sorted(read.items())
    ]
    problem = f"--feature: there is no feature {context.options.feature!r}."
    raise InputError(problem, remedy=" ".join(offers) or nothing)
