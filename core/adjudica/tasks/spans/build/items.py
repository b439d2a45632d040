"""Questions as a judge sees them: in their sentences, with no sign of whose span is which."""

from adjudica.base.keyed import item_id, keyed
from adjudica.matching.mentions import DocumentMentions
from adjudica.matching.pairs import PartialOverlap
from adjudica.model.document import Document
from adjudica.session.items import Item
from adjudica.tasks.spans.kind import SpanPairContent

GROUP = "pairs"


def sides(document: Document, question: PartialOverlap, seed: int) -> list[tuple[int, ...]]:
    """Return the two spans as A and B, in an order that chance alone decides."""
    return sorted(
        question.spans, key=lambda span: keyed(seed, "side", document.id, question.spans, span)
    )


def as_item(markup: DocumentMentions, question: PartialOverlap, seed: int) -> Item:
    document, parse = markup.document, markup.document.parse
    tokens = [token for span in question.spans for token in span]
    first, last = parse.sentences[min(tokens)], parse.sentences[max(tokens)]
    around = parse.around(tokens)
    start, passage = parse.starts[around[0]], document.passage(*around)
    # Whole tokens, since a habit of taking in a space would give an annotator away.
    a, b = (
        tuple((left - start, right - start) for left, right in parse.ranges_of(span))
        for span in sides(document, question, seed)
    )
    label = question.label or ""
    content = SpanPairContent(a, b, label, label, before=passage.before, after=passage.after)
    name = item_id(seed, document.id, question.spans, question.label)
    # Documents come in random order, so that their names and dates decide nothing.
    order = keyed(seed, "document", document.id), first, last, min(tokens), name
    block = keyed(seed, "block", document.id, markup.passage_number(tokens))
    return Item(name, GROUP, block, order, document.id, passage.text, content)
