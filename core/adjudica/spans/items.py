"""Questions as a judge sees them: in their sentences, with no sign of whose span is which."""

from adjudica.session.items import Item, item_id, keyed
from adjudica.spans.documents import Document
from adjudica.spans.pairs import Question

GROUP = "pairs"


def sides(document: Document, question: Question, seed: int) -> list[tuple[int, ...]]:
    """Return the two spans as A and B, in an order that chance alone decides."""
    return sorted(
        question.spans, key=lambda span: keyed(seed, "side", document.id, question.spans, span)
    )


def as_item(document: Document, question: Question, seed: int) -> Item:
    parse, text = document.parse, document.text
    tokens = [token for span in question.spans for token in span]
    first, last = parse.sentences[min(tokens)], parse.sentences[max(tokens)]
    start, end = parse.extent(first, last)
    content: dict[str, object] = {
        "before": text[slice(*parse.extent(first - 1, first - 1))],
        "after": text[slice(*parse.extent(last + 1, last + 1))],
    }
    for side, span in zip("ab", sides(document, question, seed), strict=True):
        # Whole tokens, since a habit of taking in a space would give an annotator away.
        content[side] = [[left - start, right - start] for left, right in parse.ranges_of(span)]
        if question.label:
            content[f"{side}_label"] = question.label
    name = item_id(seed, document.id, question.spans, question.label)
    # Documents come in random order, so that a half-finished session is a fair part of the whole.
    order = [keyed(seed, "document", document.id), first, last, min(tokens), name]
    block = keyed(seed, "block", document.id, document.passage(tokens))
    return Item(name, GROUP, block, order, document.id, text[start:end], content)
