"""The state of the span editor, and the word boundaries by which it moves.

Words are found with no tokenizer: they end at white space, and around punctuation. Chinese and
Japanese leave no space between words, so each of their characters counts as one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self
from unicodedata import category, name

from msgspec import structs

from adjudica.model.span import Range, Span

_JOINER = "\u200d"
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")
"""How the Unicode names of Chinese and Japanese characters begin."""

Edge = Literal["start", "end"]
StepUnit = Literal["word", "character"]


def within_word(text: str, at: int) -> bool:
    """Return whether the characters on both sides of an offset belong to one word."""
    if not 0 < at < len(text):
        return False
    left, right = text[at - 1], text[at]
    if left.isspace() or right.isspace():
        return False
    if _is_combining_mark(right) or _JOINER in (left, right):
        return True
    if _is_unspaced(left) or _is_unspaced(right):
        return False
    return right.isalnum() and (left.isalnum() or _is_combining_mark(left))


def starts_word(text: str, at: int) -> bool:
    return at < len(text) and not text[at].isspace() and not within_word(text, at)


def ends_word(text: str, at: int) -> bool:
    return at > 0 and not text[at - 1].isspace() and not within_word(text, at)


def words_in(text: str, start: int, end: int) -> Iterator[Range]:
    """Iterate over the words that begin between two offsets. A punctuation mark is a word."""
    return (word_at(text, at) for at in range(start, end) if starts_word(text, at))


def word_at(text: str, at: int) -> Range:
    """Return the range of the word that holds the character at an offset."""
    start, end = at, at + 1
    while within_word(text, start):
        start -= 1
    while within_word(text, end):
        end += 1
    return start, end


def _is_combining_mark(character: str) -> bool:
    return category(character).startswith("M")


def _is_unspaced(character: str) -> bool:
    return not character.isascii() and name(character, "").startswith(_UNSPACED)


class EditedSpan(NamedTuple):
    """A span in the editor, with what it belongs to."""

    span: Span
    owner: str = ""
    """What the span is part of, such as a site. Edits keep it, and only the caller reads it."""


@dataclass(frozen=True)
class SpanEditor:
    """A text with spans, of which one may be selected.

    It is immutable: an edit returns a new state, or the same one if the edit is impossible.
    """

    text: str
    pieces: tuple[EditedSpan, ...] = ()
    """The spans, in text order."""
    selected_index: int | None = None
    """The index of the span that edits apply to."""
    first: int = 0
    """No span may start before this offset."""

    @property
    def current(self) -> EditedSpan | None:
        return None if self.selected_index is None else self.pieces[self.selected_index]

    def select(self, piece: EditedSpan | None) -> Self:
        return replace(
            self, selected_index=self.pieces.index(piece) if piece in self.pieces else None
        )

    def select_next(self, by: Literal[-1, 1], origin: int = 0) -> Self:
        """Select the next span or the one before, counting from an offset if none is selected."""
        if not self.pieces:
            return self
        earlier = sum(piece.span.extent[0] < origin for piece in self.pieces)
        index = earlier - (by < 0) if self.selected_index is None else self.selected_index + by
        return replace(self, selected_index=index % len(self.pieces))

    def select_at(self, start: int, end: int) -> Self:
        """Select the span that best fits a range.

        A second call selects the next that overlaps it.
        """
        probe = Span(((start, end),))
        overlapping = [piece for piece in self.pieces if piece.span.overlaps(probe)]
        overlapping.sort(key=lambda p: abs(p.span.extent[0] - start) + abs(p.span.extent[1] - end))
        index = overlapping.index(self.current) + 1 if self.current in overlapping else 0
        return self.select(overlapping[index % len(overlapping)] if overlapping else None)

    def replace_owned(self, owner: str, spans: Iterable[Span]) -> Self:
        """Replace all of an owner's spans."""
        others = (piece for piece in self.pieces if piece.owner != owner)
        return self._with_pieces(others, [EditedSpan(span, owner) for span in spans])

    def add(self, piece: EditedSpan) -> Self:
        return self._with_pieces((other for other in self.pieces if other != piece), [piece])

    def drop(self) -> Self:
        return self._replace_selected()

    def relabel(self, label: str) -> Self:
        return (
            self._replace_selected(structs.replace(self.current.span, label=label))
            if self.current
            else self
        )

    def move_edge(self, edge: Edge, by: Literal[-1, 1], unit: StepUnit = "word") -> Self:
        """Move the selected span's start or end by one word or character.

        An edge that moves inwards over a gap leaves the words before the gap behind.
        """
        if self.current is None:
            return self
        span = self.current.span
        start, end = span.extent
        is_edge = starts_word if edge == "start" else ends_word
        stop = len(self.text) + 1 if by > 0 else self.first - 1
        ahead = range((start if edge == "start" else end) + by, stop, by)
        target = next((at for at in ahead if unit == "character" or is_edge(self.text, at)), None)
        if target is None:
            return self
        start, end = (target, end) if edge == "start" else (start, target)
        ranges = list(span.ranges)
        ranges[0] = min(start, ranges[0][0]), ranges[0][1]
        ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        clipped = _clip(ranges, start, end)
        return self._replace_selected(structs.replace(span, ranges=clipped)) if clipped else self

    def split(self, at: int) -> Self:
        """Make two spans, of which the second starts at an offset. White space goes to neither."""
        if self.current is None:
            return self
        span = self.current.span
        start, end = span.extent
        left = _clip(span.ranges, start, start + len(self.text[start:at].rstrip()))
        right = _clip(span.ranges, at, end)
        if not left or not right:
            return self
        return self._replace_selected(
            *(structs.replace(span, ranges=part) for part in (left, right))
        )

    def join_next(self) -> Self:
        """Join the selected span to the next. Any words between the two become a gap."""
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
        return self._with_pieces(
            others, [EditedSpan(structs.replace(span, ranges=left + right), owner)]
        )

    def _replace_selected(self, *spans: Span) -> Self:
        if self.selected_index is None:
            return self
        owner = self.pieces[self.selected_index].owner
        others = self.pieces[: self.selected_index] + self.pieces[self.selected_index + 1 :]
        return self._with_pieces(others, [EditedSpan(span, owner) for span in spans])

    def _with_pieces(self, others: Iterable[EditedSpan], new: list[EditedSpan]) -> Self:
        pieces = tuple(sorted([*others, *new]))
        return replace(self, pieces=pieces, selected_index=pieces.index(new[0]) if new else None)


def _clip(ranges: Iterable[Range], start: int, end: int) -> tuple[Range, ...]:
    inside = ((max(a, start), min(b, end)) for a, b in ranges)
    return tuple((a, b) for a, b in inside if a < b)
