"""The state of the span editor. An edit gives a new state, or the same one if it is impossible."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self
from unicodedata import category, name

from adjudica.model.span import Range, Span

# Where words begin and end, with no tokenizer: at white space, and around punctuation.
# Chinese and Japanese leave no space between words, so each of their characters counts as one.
_JOINER = "\u200d"
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")
"""How the Unicode names of those characters begin."""


def within_word(text: str, at: int) -> bool:
    """Whether the characters on both sides of an offset belong to one word."""
    if not 0 < at < len(text):
        return False
    left, right = text[at - 1], text[at]
    if left.isspace() or right.isspace():
        return False
    if _is_mark(right) or _JOINER in (left, right):
        return True
    if _stands_alone(left) or _stands_alone(right):
        return False
    return right.isalnum() and (left.isalnum() or _is_mark(left))


def starts_word(text: str, at: int) -> bool:
    return at < len(text) and not text[at].isspace() and not within_word(text, at)


def ends_word(text: str, at: int) -> bool:
    return at > 0 and not text[at - 1].isspace() and not within_word(text, at)


def words_in(text: str, start: int, end: int) -> Iterator[Range]:
    """Those that begin in a stretch of the text. A punctuation mark is a word."""
    return (word_at(text, at) for at in range(start, end) if starts_word(text, at))


def word_at(text: str, at: int) -> Range:
    start, end = at, at + 1
    while within_word(text, start):
        start -= 1
    while within_word(text, end):
        end += 1
    return start, end


def _is_mark(character: str) -> bool:
    return category(character).startswith("M")


def _stands_alone(character: str) -> bool:
    return not character.isascii() and name(character, "").startswith(_UNSPACED)


Edge = Literal["start", "end"]
StepUnit = Literal["word", "character"]


class EditedSpan(NamedTuple):
    span: Span
    owner: str = ""
    """What the span is part of, such as a site. Edits keep it, and only the caller reads it."""


@dataclass(frozen=True)
class SpanEditor:
    text: str
    pieces: tuple[EditedSpan, ...] = ()
    """In text order."""
    at: int | None = None
    """The place of the piece that edits apply to."""
    first: int = 0
    """No span may start before this offset."""

    @property
    def current(self) -> EditedSpan | None:
        return None if self.at is None else self.pieces[self.at]

    def selecting(self, piece: EditedSpan | None) -> Self:
        return replace(self, at=self.pieces.index(piece) if piece in self.pieces else None)

    def stepped(self, by: Literal[-1, 1], origin: int = 0) -> Self:
        """Select the next piece or the one before, counting from an offset if none is selected."""
        if not self.pieces:
            return self
        earlier = sum(piece.span.extent[0] < origin for piece in self.pieces)
        place = earlier - (by < 0) if self.at is None else self.at + by
        return replace(self, at=place % len(self.pieces))

    def picked(self, start: int, end: int) -> Self:
        """Select the piece that best fits some characters. Again, the next one that is on them."""
        probe = Span(((start, end),))
        found = [piece for piece in self.pieces if piece.span.overlaps(probe)]
        found.sort(key=lambda p: abs(p.span.extent[0] - start) + abs(p.span.extent[1] - end))
        place = found.index(self.current) + 1 if self.current in found else 0
        return self.selecting(found[place % len(found)] if found else None)

    def taken(self, owner: str, spans: Iterable[Span]) -> Self:
        """Put some spans in place of all that an owner has."""
        others = (piece for piece in self.pieces if piece.owner != owner)
        return self._with(others, [EditedSpan(span, owner) for span in spans])

    def added(self, piece: EditedSpan) -> Self:
        return self._with((each for each in self.pieces if each != piece), [piece])

    def dropped(self) -> Self:
        return self._replaced()

    def relabelled(self, label: str) -> Self:
        return self._replaced(Span(self.current.span.ranges, label)) if self.current else self

    def moved(self, edge: Edge, by: Literal[-1, 1], unit: StepUnit = "word") -> Self:
        """An edge that moves inwards over a gap leaves the words before the gap behind."""
        if self.current is None:
            return self
        span = self.current.span
        start, end = span.extent
        is_edge = starts_word if edge == "start" else ends_word
        stop = len(self.text) + 1 if by > 0 else self.first - 1
        ahead = range((start if edge == "start" else end) + by, stop, by)
        to = next((at for at in ahead if unit == "character" or is_edge(self.text, at)), None)
        if to is None:
            return self
        start, end = (to, end) if edge == "start" else (start, to)
        ranges = list(span.ranges)
        ranges[0] = min(start, ranges[0][0]), ranges[0][1]
        ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        kept = _clipped(ranges, start, end)
        return self._replaced(Span(kept, span.label)) if kept else self

    def split(self, at: int) -> Self:
        """Make two spans, of which the second starts at an offset. White space goes to neither."""
        if self.current is None:
            return self
        span = self.current.span
        start, end = span.extent
        left = _clipped(span.ranges, start, start + len(self.text[start:at].rstrip()))
        right = _clipped(span.ranges, at, end)
        if not left or not right:
            return self
        return self._replaced(Span(left, span.label), Span(right, span.label))

    def joined(self) -> Self:
        """Take in the next span. Any words between the two become a gap."""
        if self.current is None:
            return self
        span, owner = self.current
        end = span.extent[1]
        other = next((piece for piece in self.pieces if piece.span.extent[0] >= end), None)
        if other is None:
            return self
        left, right = span.ranges, other.span.ranges
        if not self.text[end : right[0][0]].strip():
            left, right = left[:-1], ((left[-1][0], right[0][1]), *right[1:])
        others = (piece for piece in self.pieces if piece not in (self.current, other))
        return self._with(others, [EditedSpan(Span(left + right, span.label), owner)])

    def _replaced(self, *spans: Span) -> Self:
        if self.at is None:
            return self
        owner = self.pieces[self.at].owner
        others = self.pieces[: self.at] + self.pieces[self.at + 1 :]
        return self._with(others, [EditedSpan(span, owner) for span in spans])

    def _with(self, others: Iterable[EditedSpan], new: list[EditedSpan]) -> Self:
        pieces = tuple(sorted([*others, *new]))
        return replace(self, pieces=pieces, at=pieces.index(new[0]) if new else None)


def _clipped(ranges: Iterable[Range], start: int, end: int) -> tuple[Range, ...]:
    inside = ((max(a, start), min(b, end)) for a, b in ranges)
    return tuple((a, b) for a, b in inside if a < b)
