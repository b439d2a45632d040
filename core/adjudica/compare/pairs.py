"""Annotators' spans as sets of tokens, and every two annotators' paired, as a key can hold them.

Judging loads a key, so this module must not import NumPy.
"""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, combinations, product
from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from adjudica.base.limits import PAIRS_IN_PASSAGE
from adjudica.compare.units import sentence_finder
from adjudica.model.document import Document
from adjudica.model.parse import CORE, HEAD, TOP
from adjudica.model.span import Span

Tokens = Literal["files", "offsets"]
TOKENS, WORDS = "tokens", "words"
HEADS = {"heads": HEAD, "core-heads": CORE, "top-heads": TOP}
"""With TOKENS and WORDS, the bases on which two spans can be compared."""
NO_TOKENS = "covers no token"
REPEATED = "covers the same tokens as another span"
IDENTICAL = -1
"""Stands for the question of a pair that raises none."""


class SpanSettings(Struct, frozen=True):
    """How spans were read and paired, as a key or a signature keeps it."""

    model: str | None
    """With its version. None stands for stored parses, or for `tokens`."""
    labels: Sequence[str]
    same_label: bool
    columns: Mapping[str, str]
    encoding: str | UnsetType = UNSET
    sample_sentences: int | UnsetType | None = UNSET
    layer: str | UnsetType = UNSET
    feature: str | UnsetType = UNSET
    tokens: Tokens | UnsetType = UNSET
    """Where they came from, if from no parser."""
    sheets: Sequence[str] | UnsetType = UNSET
    missing: Sequence[str] | UnsetType = UNSET
    unmarked: str | UnsetType = UNSET
    duplicates: str | UnsetType = UNSET


class Mention(NamedTuple):
    """One annotator's span. Spans stacked on the same tokens are one, unless labels must agree."""

    tokens: tuple[int, ...]
    labels: tuple[str, ...]


class Unused(NamedTuple):
    """A span that is not compared, and why."""

    annotator: str
    span: Span
    reason: str


class DocumentMentions:
    """The mentions of each annotator who finished a document."""

    def __init__(self, document: Document, spans: Mapping[str, Sequence[Span]], by_label: bool):
        self.document = document
        self.unused: list[Unused] = []
        self.mentions = {who: self._stack(who, marked, by_label) for who, marked in spans.items()}

    def _stack(self, annotator: str, spans: Sequence[Span], by_label: bool) -> list[Mention]:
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
    def sentences(self) -> dict[str, list[int]]:
        """The sentence in which each mention starts, as units are cut and not as it is parsed."""
        sentence_at, starts = sentence_finder(self.document.text), self.document.parse.starts
        return {
            annotator: [sentence_at(starts[tokens[0]]) for tokens, _ in mentions]
            for annotator, mentions in self.mentions.items()
        }

    @cached_property
    def _passages(self) -> list[int]:
        sentences = self.document.parse.sentences
        joined: set[int] = set()
        for mentions in self.mentions.values():
            for tokens, _ in mentions:
                joined.update(range(sentences[tokens[0]] + 1, sentences[tokens[-1]] + 1))
        return list(accumulate(int(n not in joined) for n in range(sentences[-1] + 1)))


def tokens_on_basis(document: Document, tokens: Iterable[int], basis: str) -> list[int]:
    """Return those of the tokens that count on this basis."""
    if basis == TOKENS:
        return list(tokens)
    if basis == WORDS:
        return [n for n in tokens if not _is_punctuation(document.words(n, n + 1))]
    marks, wanted = document.parse.marks, HEADS[basis]
    return [token for token in tokens if marks[token] & wanted]


def words_on_basis(document: Document, tokens: Iterable[int], basis: str) -> str:
    return " ".join(document.words(n, n + 1) for n in tokens_on_basis(document, tokens, basis))


def overlap_sizes(
    document: Document, first: Iterable[int], second: Iterable[int], basis: str
) -> tuple[int, int]:
    """Count, on a basis, the tokens that are in both spans and the sum of their sizes."""
    a, b = tokens_on_basis(document, first, basis), tokens_on_basis(document, second, basis)
    return len(set(a).intersection(b)), len(a) + len(b)


def _is_punctuation(word: str) -> bool:
    # Unicode files the backtick under symbols, but in a text it opens a quotation.
    return not word.isalnum() and all(c == "`" or unicodedata.category(c)[0] == "P" for c in word)


class PartialOverlap(NamedTuple):
    """Two token sets that partly overlap, whichever annotators marked them."""

    passage: int
    spans: tuple[tuple[int, ...], tuple[int, ...]]
    label: str | None
    """The label of both, if labels must agree."""


class PairCounts(Struct, frozen=True):
    """How many pairs of spans have the same tokens, some in common, or none."""

    identical: int
    partial: int
    disjoint: int

    @property
    def total(self) -> int:
        return self.identical + self.partial + self.disjoint


@dataclass
class AnnotatorPair:
    """Two annotators, over the documents that both finished. Spans are numbered across both."""

    annotators: Sequence[str]
    documents: list[str] = field(default_factory=list)
    sides: list[int] = field(default_factory=list)
    """For each span, 0 if it is the first annotator's and 1 if the second's."""
    passages: list[int] = field(default_factory=list)
    labels: list[Sequence[str]] = field(default_factory=list)
    overlapping: list[int] = field(default_factory=list)
    """For each pair that shares a token, three numbers: its two spans and its question."""
    disjoint: list[int] = field(default_factory=list)
    """The passage of each pair that shares a sentence but no token."""
    sentences: list[int] = field(default_factory=list)
    """For each span, its sentence as units are cut. Early sessions have only the passages."""
    crowded: dict[int, int] | UnsetType = UNSET
    """How many disjoint pairs each passage has that has too many to list. No key has any."""

    def counts(self) -> PairCounts:
        identical, partial, disjoint = map(len, self.pairs())
        return PairCounts(identical, partial, disjoint + sum((self.crowded or {}).values()))

    def pairs(self) -> tuple[list[int], list[int], list[int]]:
        """Return the passage of every pair, by kind as in `PairCounts`."""
        identical: list[int] = []
        partial: list[int] = []
        for span, question in zip(self.overlapping[::3], self.overlapping[2::3], strict=True):
            (identical if question == IDENTICAL else partial).append(self.passages[span])
        return identical, partial, self.disjoint


@dataclass
class Pairing:
    """All that is needed to score every two annotators under any matcher."""

    comparisons: list[AnnotatorPair]
    documents: list[str]
    """The document of each passage."""
    passages: list[int]
    """The passage of each question."""
    overlaps: dict[str, tuple[list[int], list[int]]]
    """On each basis, for each question: the tokens in both spans, and the sum of their sizes."""

    @property
    def has_heads(self) -> bool:
        return HEADS.keys() <= self.overlaps.keys()


def pair_up(
    annotators: Sequence[str], markups: Mapping[str, DocumentMentions], same_label: bool
) -> tuple[Pairing, list[PartialOverlap]]:
    """Pair every two annotators' spans, and list the distinct pairs that overlap in part."""
    pairer = _Pairer(same_label)
    comparisons = [AnnotatorPair(names) for names in combinations(annotators, 2)]
    for markup, comparison in product(markups.values(), comparisons):
        if all(name in markup.mentions for name in comparison.annotators):
            pairer.add(markup, comparison)
    questions, homes = list(pairer.questions), [name for name, _ in pairer.passages]
    has_heads = all(markup.document.parse.has_heads for markup in markups.values())
    overlaps = {
        basis: _overlaps(questions, [markups[name] for name in homes], basis)
        for basis in (TOKENS, WORDS, *(HEADS if has_heads else ()))
    }
    return Pairing(
        comparisons, homes, [question.passage for question in questions], overlaps
    ), questions


class _Pairer:
    """Numbers passages and questions as it meets them, so that a recurring one is one."""

    def __init__(self, same_label: bool) -> None:
        self.same_label = same_label
        self.passages: dict[tuple[str, int], int] = {}
        self.questions: dict[PartialOverlap, int] = {}

    def add(self, markup: DocumentMentions, comparison: AnnotatorPair) -> None:
        first, second = (markup.mentions[name] for name in comparison.annotators)
        document, start = markup.document, len(comparison.sides)
        comparison.documents.append(document.id)
        comparison.sides += [0] * len(first) + [1] * len(second)
        comparison.sentences += (n for who in comparison.annotators for n in markup.sentences[who])
        for mention in first + second:
            place = (document.id, markup.passage_number(mention.tokens))
            comparison.passages.append(self.passages.setdefault(place, len(self.passages)))
            comparison.labels.append(mention.labels)
        # Disjoint pairs are only counted, as a text without stops has millions.
        disjoint: Counter[int] = Counter()
        for i, count in enumerate(self._count_neighbours(document, first, second)):
            disjoint[comparison.passages[start + i]] += count
        for i, j in sorted(overlapping_extents(first, second)):
            a, b, passage = first[i], second[j], comparison.passages[start + i]
            if self._label(a) == self._label(b) and not set(a.tokens).isdisjoint(b.tokens):
                disjoint[passage] -= 1
                question = self._question(passage, a, b)
                comparison.overlapping += [start + i, start + len(first) + j, question]
        for passage, count in disjoint.items():
            if count > PAIRS_IN_PASSAGE:
                comparison.crowded = (comparison.crowded or {}) | {passage: count}
            else:
                comparison.disjoint += [passage] * count

    def _label(self, mention: Mention) -> str | None:
        return mention.labels[0] if self.same_label else None

    def _count_neighbours(
        self, document: Document, first: Sequence[Mention], second: Sequence[Mention]
    ) -> Iterator[int]:
        """Yield, for each of `first`, how many of `second` it pairs with in a common sentence."""

        def places(mention: Mention) -> set[tuple[int, str | None]]:
            return {(document.parse.sentences[n], self._label(mention)) for n in mention.tokens}

        touching: dict[tuple[int, str | None], set[int]] = defaultdict(set)
        for index, mention in enumerate(second):
            for place in places(mention):
                touching[place].add(index)
        for mention in first:
            near = [touching[place] for place in places(mention)]
            yield len(set().union(*near) if near[1:] else near[0])

    def _question(self, passage: int, a: Mention, b: Mention) -> int:
        if a.tokens == b.tokens:
            return IDENTICAL
        spans = (min(a.tokens, b.tokens), max(a.tokens, b.tokens))
        question = PartialOverlap(passage, spans, self._label(a))
        return self.questions.setdefault(question, len(self.questions))


def overlapping_extents(
    first: Sequence[Mention], second: Sequence[Mention]
) -> Iterable[tuple[int, int]]:
    """Yield the pairs of sorted mentions in which one starts within the other."""
    starts = [[mention.tokens[0] for mention in side] for side in (first, second)]
    for i, (tokens, _) in enumerate(first):
        for j in range(bisect_left(starts[1], tokens[0]), bisect_left(starts[1], tokens[-1] + 1)):
            yield i, j
    for j, (tokens, _) in enumerate(second):
        low, high = bisect_left(starts[0], tokens[0] + 1), bisect_left(starts[0], tokens[-1] + 1)
        for i in range(low, high):
            yield i, j


def _overlaps(
    questions: Sequence[PartialOverlap], homes: Sequence[DocumentMentions], basis: str
) -> tuple[list[int], list[int]]:
    sizes = [overlap_sizes(homes[q.passage].document, *q.spans, basis) for q in questions]
    return [shared for shared, _ in sizes], [total for _, total in sizes]
