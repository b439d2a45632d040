"""The matchers, which decide whether two partly overlapping spans match, and their parsers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.progress import Progress
from adjudica.compare.assignment import Bools
from adjudica.compare.corpus import MODEL
from adjudica.compare.pairs import HEADS, TOKENS, WORDS, overlap_sizes
from adjudica.io.files import File
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.text.alignment import Ranges
from adjudica.text.cache import model_parses, model_version

SpanPair = tuple[Ranges, Ranges]
TokenPair = tuple[Sequence[int], Sequence[int]]
Overlaps = dict[str, NDArray[np.int64]]
"""By basis, two rows: the tokens in both spans, and the sum of their sizes."""

EXACT, NO_PUNCTUATION, RANDOM = "exact", "no-punctuation", "random"
OFFSETS = "offsets"
"""It is EXACT, on tokens that end wherever a span does."""
DICE = {f"dice-{basis}": basis for basis in (TOKENS, *HEADS)}
"""The families of thresholds and their bases, the simplest first."""
THRESHOLDS = [Fraction(step, 20) for step in range(21)]

_THRESHOLD = re.compile(r"0?\.[0-9]{1,6}|0|1(\.0*)?")
_BASIS_WORDS = {
    "dice-tokens": "tokens",
    "dice-heads": "syntactic heads",
    "dice-core-heads": "syntactic heads other than prepositions and adverbs",
    "dice-top-heads": "syntactic heads in the top three levels of the sentence's tree",
}


class Matcher(Struct, frozen=True):
    """A rule for spans that overlap in part. Those of the Dice families have a threshold."""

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
    def basis(self) -> str:
        """Which of a span's tokens it compares."""
        return DICE.get(self.name) or (WORDS if self.name == NO_PUNCTUATION else TOKENS)

    @property
    def needs_heads(self) -> bool:
        return self.basis in HEADS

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
        return f"the Dice coefficient of their {_BASIS_WORDS[self.name]} is at least {least}"

    def decide(self, overlaps: Overlaps) -> Bools:
        """Say of each pair of partly overlapping spans whether it is a match."""
        shared, sizes = overlaps[self.basis]
        if self.threshold is None:
            return np.asarray(2 * shared == sizes)
        # In whole numbers, so that a Dice of exactly 0.15 reaches 0.15. Two empty sets score 0.
        least, scale = self.threshold.as_integer_ratio()
        return np.asarray(2 * shared * scale >= least * np.maximum(sizes, 1))

    def accepts(self, document: Document, pairs: Sequence[TokenPair]) -> list[bool]:
        """Decide on any pairs of a parsed document's spans, given as their sorted tokens.

        Spans on the same tokens always match, and those with none in common never do.
        """
        decisions = [bool(a) and a == b for a, b in pairs]
        partial = [n for n, (a, b) in enumerate(pairs) if a != b and not set(a).isdisjoint(b)]
        if partial:
            sizes = [overlap_sizes(document, *pairs[n], self.basis) for n in partial]
            overlaps = {self.basis: np.array(sizes, dtype=np.int64).T}
            for number, decision in zip(partial, self.decide(overlaps).tolist(), strict=True):
                decisions[number] = decision
        return decisions

    def accepted_spans(self, document: Document, pairs: Sequence[SpanPair]) -> set[SpanPair]:
        """Return those pairs of a parsed document's spans that match."""
        tokens = [(document.parse.tokens_in(a), document.parse.tokens_in(b)) for a, b in pairs]
        return set(compress(pairs, self.accepts(document, tokens)))


def paper_default(has_heads: bool) -> Matcher:
    """Return the matcher that did best in the published study."""
    return Matcher("dice-heads" if has_heads else "dice-tokens", Fraction(4, 5))


def as_arrays(overlaps: dict[str, tuple[list[int], list[int]]]) -> Overlaps:
    return {basis: np.array(rows, dtype=np.int64) for basis, rows in overlaps.items()}


@dataclass(frozen=True)
class FuzzyMatcher:
    """A matcher that takes the place of equality, with the source of the parses that it needs."""

    matcher: Matcher
    model: str | None
    """None where the parses are stored."""
    parses: File | None = None
    session: str | None = None
    """The span session that recommends the matcher."""
    diagnostics: tuple[Diagnostic, ...] = ()
    _by_text: dict[str, Parse] = field(default_factory=dict)

    @property
    def parser(self) -> str:
        return f"{self.model} ({model_version(self.model)})" if self.model else "stored parses"

    def parse(self, texts: Mapping[str, str], progress: Progress) -> list[Document]:
        """Return the texts as parsed documents. No text is parsed twice."""
        new = {doc_id: text for doc_id, text in texts.items() if text not in self._by_text}
        if self.parses:
            from adjudica.io.parses import read_parses

            parses = read_parses(self.parses, new, progress)
        else:
            parses = model_parses(self.model or MODEL, new, progress)
        if self.matcher.needs_heads and not all(parse.has_heads for parse in parses.values()):
            raise self.matcher.lacks_heads()
        self._by_text.update((new[doc_id], parse) for doc_id, parse in parses.items())
        return [Document(doc_id, text, self._by_text[text]) for doc_id, text in texts.items()]
