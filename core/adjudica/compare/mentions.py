"""A parsed document with every annotator's spans as sets of tokens."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from adjudica.model.document import Document
from adjudica.model.parse import CORE, HEAD, TOP
from adjudica.model.span import Span

TOKENS, WORDS = "tokens", "words"
HEADS = {"heads": HEAD, "core-heads": CORE, "top-heads": TOP}
"""With TOKENS and WORDS, the bases on which two spans can be compared."""

NO_TOKENS = "covers no token"
REPEATED = "covers the same tokens as another span"


class Mention(NamedTuple):
    """One annotator's span. Spans stacked on the same tokens are one, unless labels must agree."""

    tokens: tuple[int, ...]
    labels: tuple[str, ...]


class Unused(NamedTuple):
    annotator: str
    span: Span
    reason: str


class DocumentMentions:
    """The mentions of each annotator who finished a document."""

    def __init__(self, document: Document, spans: Mapping[str, Sequence[Span]], by_label: bool):
        self.document = document
        self.unused: list[Unused] = []
        self.mentions = {who: self._stacked(who, own, by_label) for who, own in spans.items()}

    def _stacked(self, annotator: str, spans: Sequence[Span], by_label: bool) -> list[Mention]:
        stacks: dict[tuple[tuple[int, ...], str], set[str]] = {}
        for span in spans:
            tokens = self.document.parse.tokens_in(span.ranges)
            key = (tokens, span.label if by_label else "")
            if not tokens or key in stacks:
                self.unused.append(Unused(annotator, span, REPEATED if tokens else NO_TOKENS))
            if tokens:
                stacks.setdefault(key, set()).add(span.label)
        return sorted(
            Mention(tokens, tuple(sorted(labels))) for (tokens, _), labels in stacks.items()
        )

    def passage_number(self, tokens: Sequence[int]) -> int:
        """Number a span's sentence, counting those that any span runs across as one.

        No pair reaches from one passage into another, so passages can be sampled and resampled.
        """
        return self._passages[self.document.parse.sentences[tokens[0]]]

    @cached_property
    def _passages(self) -> list[int]:
        sentences = self.document.parse.sentences
        joined: set[int] = set()
        for mentions in self.mentions.values():
            for tokens, _ in mentions:
                joined.update(range(sentences[tokens[0]] + 1, sentences[tokens[-1]] + 1))
        return list(accumulate(int(each not in joined) for each in range(sentences[-1] + 1)))

    def kept(self, tokens: Iterable[int], basis: str) -> list[int]:
        """Return those of the tokens that count on this basis."""
        if basis == TOKENS:
            return list(tokens)
        if basis == WORDS:
            return [n for n in tokens if not _is_punctuation(self.document.words(n, n + 1))]
        marks, wanted = self.document.parse.marks, HEADS[basis]
        return [token for token in tokens if marks[token] & wanted]

    def kept_words(self, tokens: Iterable[int], basis: str) -> str:
        return " ".join(self.document.words(n, n + 1) for n in self.kept(tokens, basis))


def _is_punctuation(word: str) -> bool:
    # Unicode files the backtick under symbols, but in a text it opens a quotation.
    return not word.isalnum() and all(c == "`" or unicodedata.category(c)[0] == "P" for c in word)
