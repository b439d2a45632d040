"""Rules that decide whether two partly overlapping spans match."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from adjudica.base.errors import InputError, listing
from adjudica.compare.pairs import HEADS, TOKENS, WORDS, DocumentMentions
from adjudica.model.document import Document
from adjudica.text.alignment import Ranges

Bools = NDArray[np.bool_]
Overlaps = dict[str, NDArray[np.int64]]
"""By basis, two rows: the tokens in both spans, and the sum of their sizes."""

EXACT, NO_PUNCTUATION, RANDOM = "exact", "no-punctuation", "random"
OFFSETS = "offsets"
"""It is EXACT, on tokens that end wherever a span does."""
DICE = {f"dice-{basis}": basis for basis in (TOKENS, *HEADS)}
"""The families of thresholds and their bases, the simplest first."""
THRESHOLDS = [Fraction(step, 20) for step in range(21)]

_THRESHOLD = re.compile(r"0?\.[0-9]{1,6}|0|1(\.0*)?")
_WHAT = {
    "dice-tokens": "tokens",
    "dice-heads": "syntactic heads",
    "dice-core-heads": "syntactic heads other than prepositions and adverbs",
    "dice-top-heads": "syntactic heads in the top three levels of the sentence's tree",
}


class Matcher(Struct, frozen=True):
    name: str
    threshold: Fraction | None = None

    @classmethod
    def named(cls, text: str) -> Self:
        """Read a name such as `dice-heads:0.8`."""
        name, colon, threshold = text.strip().lower().partition(":")
        if name in (EXACT, NO_PUNCTUATION, OFFSETS) and not colon:
            return cls(name)
        if name in DICE and _THRESHOLD.fullmatch(threshold):
            return cls(name, Fraction(threshold))
        choices = listing([*(f"{name}:T" for name in DICE), NO_PUNCTUATION, EXACT, OFFSETS])
        raise InputError(
            f"There is no matcher {text!r}.",
            remedy=f"Choose from {choices}, where T is a threshold from 0 to 1, such as 0.8.",
        )

    def __str__(self) -> str:
        return self.name if self.threshold is None else f"{self.name}:{float(self.threshold):g}"

    @property
    def needs_heads(self) -> bool:
        return DICE.get(self.name) in HEADS

    def lacks_heads(self) -> InputError:
        return InputError(
            f"The matcher {self} needs syntactic heads, and these parses have none.",
            remedy="Use --matcher dice-tokens:0.8, or a --model or --parses with dependency trees.",
        )

    @property
    def rule(self) -> str:
        """When two overlapping spans match, in words."""
        if self.name == OFFSETS:
            return "their offsets are the same"
        if self.threshold is None:
            aside = ", punctuation aside" if self.name == NO_PUNCTUATION else ""
            return f"their tokens are the same{aside}"
        least = f"{float(self.threshold):g}"
        return f"the Dice coefficient of their {_WHAT[self.name]} is at least {least}"

    def decide(self, overlaps: Overlaps) -> Bools:
        """Say of each question whether it is a match."""
        if self.threshold is None:
            shared, sizes = overlaps[WORDS if self.name == NO_PUNCTUATION else TOKENS]
            return np.asarray(2 * shared == sizes)
        shared, sizes = overlaps[DICE[self.name]]
        # In whole numbers, so that a Dice of exactly 0.15 reaches 0.15. Two empty sets score 0.
        least, scale = self.threshold.as_integer_ratio()
        return np.asarray(2 * shared * scale >= least * np.maximum(sizes, 1))


def paper_default(has_heads: bool) -> Matcher:
    """The threshold that did best in the published study."""
    return Matcher("dice-heads" if has_heads else "dice-tokens", Fraction(4, 5))


def as_arrays(overlaps: dict[str, tuple[list[int], list[int]]]) -> Overlaps:
    return {basis: np.array(rows, dtype=np.int64) for basis, rows in overlaps.items()}


SpanPair = tuple[Ranges, Ranges]


def accepted_pairs(
    matcher: Matcher, document: Document, pairs: Sequence[SpanPair]
) -> set[SpanPair]:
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
