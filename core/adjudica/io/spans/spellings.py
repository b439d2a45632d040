"""One spelling for a label that sources write differently, as `per` and `PER`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from adjudica.base.errors import listing
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.model.ontology import name_key

Spellings = Mapping[str, Counter[str]]
"""How often each source uses each spelling of one label."""


def unify_spellings(
    documents: Sequence[AnnotatedDocument], gold: Collection[str], context: SpanContext
) -> list[AnnotatedDocument]:
    """Respell the labels that differ between sources only in letter case and separators."""
    labels: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    uses = Counter((doc.annotator or "", span.label) for doc in documents for span in doc.spans)
    for (source, label), count in uses.items():
        labels[name_key(label)][source][label] = count
    respelled: dict[str | None, dict[str, str]] = defaultdict(dict)
    for spellings in labels.values():
        for source, (written, common) in _respell(spellings, gold, context).items():
            respelled[source][written] = common
    if notes := [
        f"{source}'s {written!r} as {common!r}"
        for source, own in respelled.items()
        for written, common in own.items()
    ]:
        message = "Labels that differ only in letter case or separators count as one"
        context.warn("respelled-labels", f"{message}: {listing(notes, 6)}.")
    return [
        doc._replace(spans=[s._replace(label=own.get(s.label, s.label)) for s in doc.spans])
        if (own := respelled.get(doc.annotator))
        else doc
        for doc in documents
    ]


def _respell(
    spellings: Spellings, gold: Collection[str], context: SpanContext
) -> dict[str, tuple[str, str]]:
    """Return each source's spelling with its replacement. A source that has two means two.

    Where there is a gold, it alone decides, so that no system's score depends on another's labels.
    """
    deciding = [own for source, own in spellings.items() if source in gold or not gold]
    if not deciding or any(len(own) > 1 for own in deciding):
        return {}
    single = {source: next(iter(own)) for source, own in spellings.items() if len(own) == 1}
    [(common, _)] = sum(deciding, Counter[str]()).most_common(1)
    if not gold:  # The spelling that --label asks for is as good as any.
        common = next((name for name in context.options.labels if name in single.values()), common)
    for source in (source for source in spellings if source not in single):
        message = f"{source} uses {listing(map(repr, spellings[source]))}, which stay apart."
        context.warn("label-slip", f"{message} Only {common!r} matches the gold's label.")
    return {source: (label, common) for source, label in single.items() if label != common}
