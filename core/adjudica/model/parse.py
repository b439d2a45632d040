"""A document's tokens, sentences and heads, whichever parser found them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from adjudica.model.span import Range

HEAD, CORE, TOP = 1, 2, 4
"""The flags in `marks`: a head; one that is no preposition or adverb; one high in its tree."""

TOP_LEVELS = 3


def head_marks(is_core: bool, level: int) -> int:
    """Return the flags of a head that stands `level` phrases below its sentence's main verb."""
    return HEAD | (CORE if is_core else 0) | (TOP if level < TOP_LEVELS else 0)


class Word(NamedTuple):
    """A token of a parse that holds no offsets."""

    form: str
    marks: int
    phrase: int = 0
    """The length in words of the noun phrase that opens with it, if one does."""


class Token(NamedTuple):
    """A token's offsets in its text, and its head flags."""

    start: int
    end: int
    marks: int


class Parse(NamedTuple):
    """A document's tokens as parallel lists, each with a value for every token.

    Spans are compared on words, and white space is no token. Events need only sentences, so there a
    token is all up to the next place at which a sentence might end.
    """

    starts: list[int]
    ends: list[int]
    marks: list[int]
    sentences: list[int]
    has_heads: bool

    @classmethod
    def of(cls, sentences: Iterable[Sequence[Token]], has_heads: bool) -> Self:
        """Build a parse from the tokens of each sentence. Empty sentences are skipped."""
        parse = cls([], [], [], [], has_heads)
        for number, sentence in enumerate(filter(None, sentences)):
            for token in sentence:
                parse.starts.append(token.start)
                parse.ends.append(token.end)
                parse.marks.append(token.marks)
                parse.sentences.append(number)
        return parse

    @classmethod
    def of_sentences(cls, numbers: Mapping[int, int], length: int) -> Self:
        """Build a parse with one token for each sentence, given their numbers by start offset."""
        starts = sorted(numbers)
        marks, sentences = [0] * len(starts), [numbers[start] for start in starts]
        return cls(starts, [*starts[1:], length], marks, sentences, has_heads=False)

    def tokens_in(self, ranges: Iterable[Range]) -> tuple[int, ...]:
        """Return the positions of the tokens that have any character in these ranges."""
        tokens: set[int] = set()
        for start, end in ranges:
            if start < end:
                tokens.update(range(bisect_right(self.ends, start), bisect_left(self.starts, end)))
        return tuple(sorted(tokens))

    def ranges_of(self, tokens: Sequence[int]) -> list[Range]:
        """Return one range for each run of neighbouring tokens."""
        chosen = set(tokens)
        starts = [self.starts[token] for token in tokens if token - 1 not in chosen]
        ends = [self.ends[token] for token in tokens if token + 1 not in chosen]
        return list(zip(starts, ends, strict=True))

    def around(self, tokens: Sequence[int]) -> tuple[int, int]:
        """Return where the sentences that hold these tokens start and stop, in tokens."""
        first, last = self.sentences[min(tokens)], self.sentences[max(tokens)]
        return bisect_left(self.sentences, first), bisect_right(self.sentences, last)
