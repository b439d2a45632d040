"""One text for a document, onto which spans are carried from any window or spelling of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from adjudica.model.document import Document
from adjudica.model.span import Range
from adjudica.text.normalize import Letters
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts
from adjudica.text.substrings import Substrings

Ranges = tuple[Range, ...]
Excerpt = tuple[str, int | None]
"""A text, with its sentence number if the file gives one."""

ALIKE = 30
"""So many letters in a row are taken to be the same stretch of a document."""
_MOST_WINDOWS = 2_000
"""Looking for overlaps among more would take long, and so many are sentences."""
_GAP = "\n\n"


class _Stretch(NamedTuple):
    folded: Letters
    number: int | None
    start: int
    """In the reference."""

    def extent(self, first: int, stop: int) -> Range:
        start, end = self.folded.extent(max(first, 0), min(stop, len(self.folded.letters)))
        return self.start + start, self.start + end


class ReferenceText:
    """A document's excerpts in the order given, with windows that overlap joined."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self._excerpts = list(dict.fromkeys(excerpt for excerpt in excerpts if excerpt[0].strip()))
        texts = [text for text, _ in self._excerpts]
        self.text = _GAP.join(p.folded.text for p in self._pieces) if texts[1:] else "".join(texts)

    def frame(self, text: str, number: int | None) -> "OffsetMap":
        """Return the map from an excerpt's offsets to the reference's."""
        if text == self.text:
            return Shifted(0, None)
        excerpt = Letters(text)
        same = self._by_letters.get(excerpt.letters, [])
        same = [piece for piece in same if piece.number == number] or same
        hits = [(piece, 0) for piece in same] or list(self._find(excerpt.letters))
        within = tuple(piece.extent(at, at + len(excerpt.letters)) for piece, at in hits)
        if len(hits) > 1:
            return OffsetMap(within)
        if not hits:
            return _Partial(self, excerpt, tuple(self._shared(excerpt.letters)))
        piece, at = hits[0]
        if piece.folded.text == text:
            return Shifted(piece.start, ((piece.start, piece.start + len(text)),))
        return _Respelled(excerpt, piece, at, within)

    def places(self, words: str, within: Ranges | None) -> list[Ranges]:
        """Return every place at which some words stand."""
        places = self._searchable.places(words)
        if within is None:
            return [(place,) for place in places]
        inside: set[Range] = set()
        for start, end in within:
            first = bisect_right(places, start, key=itemgetter(1))
            inside.update(places[first : bisect_left(places, end, first, key=itemgetter(0))])
        return [(place,) for place in sorted(inside)]

    def closest(self, letters: str, first: int, stop: int) -> tuple[_Stretch, int] | None:
        """Find the stretch, and the shift, at which some letters have the same neighbours."""
        best, most = None, 0
        for piece, at in self._find(letters[first:stop]):
            stretch = piece.folded.letters
            before = _common_run(reversed(range(first)), letters, stretch, at - first)
            after = _common_run(range(stop, len(letters)), letters, stretch, at - first)
            to_the_ends = before == min(first, at) and after == min(
                len(letters) - stop, len(stretch) - at - (stop - first)
            )
            run, shorter = before + after + stop - first, min(len(letters), len(stretch))
            is_enough = before + after >= ALIKE or 3 * run >= 2 * shorter
            if (is_enough or (to_the_ends and 2 * run >= ALIKE)) and 2 * run + to_the_ends > most:
                best, most = (piece, at - first), 2 * run + to_the_ends
        return best

    def _shared(self, letters: str) -> Iterator[Range]:
        """Yield roughly the stretches that a text has in common with the reference."""
        size = min(ALIKE, 2 * len(letters) // 3)
        for first in {*range(0, len(letters) - size, size or 1), len(letters) - size}:
            for piece, at in self._find(letters[first : first + size]):
                rest = len(letters) - first
                yield piece.extent(at - min(first, 2 * size), at + min(rest, 3 * size))
        for piece in self._pieces:
            if 0 < len(stretch := piece.folded.letters) < 2 * ALIKE and stretch in letters:
                yield piece.extent(0, len(stretch))

    def _find(self, letters: str) -> Iterator[tuple[_Stretch, int]]:
        pieces, starts, joined = self._index
        for at in joined.find_all(letters):
            number = bisect_right(starts, at) - 1
            yield pieces[number], at - starts[number]

    @cached_property
    def _pieces(self) -> list[_Stretch]:
        windows = _join_windows([(Letters(text), number) for text, number in self._excerpts])
        starts = accumulate((len(window.text) + len(_GAP) for window, _ in windows), initial=0)
        return [_Stretch(*window, start) for window, start in zip(windows, starts, strict=False)]

    @cached_property
    def _by_letters(self) -> dict[str, list[_Stretch]]:
        pieces: dict[str, list[_Stretch]] = {}
        for piece in self._pieces:
            if piece.folded.letters:
                pieces.setdefault(piece.folded.letters, []).append(piece)
        return pieces

    @cached_property
    def _index(self) -> tuple[list[_Stretch], list[int], Substrings]:
        """Sorted, so that a tie falls the same way whatever the order of the file."""
        pieces = sorted(self._pieces, key=lambda piece: (piece.folded.letters, piece.number or 0))
        texts = [piece.folded.letters for piece in pieces]
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        return pieces, starts, Substrings(" ".join(texts))

    @cached_property
    def _searchable(self) -> Searchable:
        return Searchable(self.text)


class OffsetMap:
    """Carries an excerpt's offsets to the reference text.

    This base class carries none, as when the document has the excerpt twice.
    """

    is_foreign = False
    """Whether a span that cannot be carried stands in text that the reference lacks."""

    def __init__(self, within: Ranges | None) -> None:
        self.within = within
        """The parts of the reference that the excerpt covers. None is all of it."""

    def carried(self, ranges: Ranges) -> Ranges | None:
        """Return the ranges in the reference, or None if they cannot be placed."""
        return None


class Shifted(OffsetMap):
    """An excerpt that is spelled as the reference is."""

    def __init__(self, shift: int, within: Ranges | None) -> None:
        self.within, self._shift = within, shift

    def carried(self, ranges: Ranges) -> Ranges:
        shift = self._shift
        return tuple([(start + shift, end + shift) for start, end in ranges]) if shift else ranges


class _ByLetters(OffsetMap):
    _excerpt: Letters

    def carried(self, ranges: Ranges) -> Ranges | None:
        excerpt, moved = self._excerpt, []
        for start, end in ranges:
            first, stop = excerpt.before(start), excerpt.before(end)
            if first == stop or not (place := self._place(first, stop)):
                return None
            piece, shift = place
            a, b = piece.folded.widened(
                first + shift, stop + shift, excerpt.marks_around(start, end)
            )
            moved.append((piece.start + a, piece.start + b))
        return tuple(moved)

    def _place(self, first: int, stop: int) -> tuple[_Stretch, int] | None:
        raise NotImplementedError


class _Respelled(_ByLetters):
    """An excerpt whose letters stand in one place of the reference."""

    def __init__(self, excerpt: Letters, piece: _Stretch, shift: int, within: Ranges) -> None:
        self.within, self._excerpt, self._found = within, excerpt, (piece, shift)

    def _place(self, first: int, stop: int) -> tuple[_Stretch, int]:
        return self._found


class _Partial(_ByLetters):
    """An excerpt that runs across the reference's windows, or beyond them."""

    is_foreign = True

    def __init__(self, reference: ReferenceText, excerpt: Letters, within: Ranges) -> None:
        self.within, self._excerpt, self._reference = within, excerpt, reference

    def _place(self, first: int, stop: int) -> tuple[_Stretch, int] | None:
        return self._reference.closest(self._excerpt.letters, first, stop)


def overlap(a: Ranges | None, b: Ranges | None) -> bool:
    """Say whether two places share a character. None is the whole document."""
    if a is None or b is None:
        return a != () and b != ()
    return any(start < last and first < end for start, end in a for first, last in b)


def _common_run(places: Iterable[int], letters: str, other: str, shift: int) -> int:
    """Count for how many of these places the two texts go on alike.

    Some hundreds settle any tie.
    """
    count = 0
    for at in places:
        if count > 10 * ALIKE or not 0 <= at + shift < len(other):
            break
        if letters[at] != other[at + shift]:
            break
        count += 1
    return count


def _join_windows(excerpts: list[tuple[Letters, int | None]]) -> list[tuple[Letters, int | None]]:
    """Merge each excerpt that begins inside another into that one."""
    order = sorted(
        range(len(excerpts)), key=lambda n: (excerpts[n][0].letters, excerpts[n][0].text)
    )
    firsts = {(excerpts[n][0].letters, excerpts[n][1]): n for n in reversed(order)}
    windows = {n: excerpts[n][0] for n in reversed(firsts.values())}
    everything = " ".join(window.letters for window in windows.values())
    for number in list(windows) if 1 < len(windows) <= _MOST_WINDOWS else ():
        head = windows[number].letters[:ALIKE]
        if len(head) < ALIKE or everything.count(head) < 2:
            continue
        for other in windows:
            if other != number and (whole := _extend_window(windows[other], windows[number])):
                windows[other] = whole
                del windows[number]
                break
    return [(windows[n], excerpts[n][1]) for n in sorted(windows)]


def _extend_window(first: Letters, second: Letters) -> Letters | None:
    a, b = first.letters, second.letters
    if b in a:
        # A headline may stand in the lead sentence too, and is another place.
        return first if len(sentence_starts(Document("", first.text))) > 1 else None
    at = a.find(b[:ALIKE], 1)
    while at >= 0 and not b.startswith(a[at:]):
        at = a.find(b[:ALIKE], at + 1)
    if at < 0:
        return None
    end, start = first.extent(0, len(a))[1], second.extent(0, len(a) - at)[1]
    return Letters(first.text[:end] + second.text[start:])
