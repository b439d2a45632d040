"""A matcher's decision on any two spans of a parsed document."""

from collections.abc import Sequence

from adjudica.compare.matchers import DICE, NO_PUNCTUATION, Matcher, as_arrays
from adjudica.compare.mentions import TOKENS, WORDS, DocumentMentions
from adjudica.model.document import Document
from adjudica.text.alignment import Ranges

SpanPair = tuple[Ranges, Ranges]


def accepted(matcher: Matcher, document: Document, pairs: Sequence[SpanPair]) -> set[SpanPair]:
    """Spans on the same tokens always match, and those with none in common never do."""
    basis = DICE.get(matcher.name) or (WORDS if matcher.name == NO_PUNCTUATION else TOKENS)
    markup = DocumentMentions(document, {}, by_label=False)
    tokens = {span: set(document.parse.tokens_in(span)) for pair in pairs for span in pair}
    kept = {span: set(markup.kept(own, basis)) for span, own in tokens.items()}
    shared = [len(kept[a] & kept[b]) for a, b in pairs]
    sizes = [len(kept[a]) + len(kept[b]) for a, b in pairs]
    decisions = matcher.decide(as_arrays({basis: (shared, sizes)})).tolist()
    return {
        (a, b)
        for (a, b), decision in zip(pairs, decisions, strict=True)
        if tokens[a] & tokens[b] and (decision or tokens[a] == tokens[b])
    }
