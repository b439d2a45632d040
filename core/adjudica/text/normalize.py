"""Forms of a text that case, spacing, punctuation and tokenising leave alone.

Fingerprints and document ids rest on `letters` and `squeezed`, so stored sessions do too.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from adjudica.model.span import Range

ONE_FORM = str.maketrans("‘’“”‐‑–", "''\"\"---")
_RUN = re.compile(r"[^ ]+")


class _Folding(dict[int, str]):
    """One character for one, with a space for all that is no letter or digit."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        parts = unicodedata.normalize("NFD", character)
        bare = parts[0] if all(map(_is_mark, parts[1:])) else character
        self[code] = bare.casefold()[0] if character.isalnum() else " "
        return self[code]


_FOLDING = _Folding()


class Letters:
    def __init__(self, text: str) -> None:
        self.text, self._folded = text, text.translate(_FOLDING)
        self.letters = self._folded.replace(" ", "")

    def before(self, offset: int) -> int:
        """How many letters stand before an offset of the text."""
        starts, counts = self._runs
        run = bisect_right(starts, offset) - 1
        return min(counts[run] + offset - starts[run], counts[run + 1]) if run >= 0 else 0

    def extent(self, first: int, stop: int) -> Range:
        """Where these letters stand in the text, with any accent on the last."""
        end = self._offset(stop - 1) + 1
        while end < len(self.text) and _is_mark(self.text[end]):
            end += 1
        return self._offset(first), end

    def marks_around(self, start: int, end: int) -> tuple[int, int]:
        """How much punctuation a range has before its first letter, and after its last."""
        first, last = self.extent(self.before(start), self.before(end))
        return _ink(self.text[start:first]), _ink(self.text[last:end])

    def widened(self, first: int, stop: int, marks: tuple[int, int]) -> Range:
        """The extent of some letters, with so much of the punctuation on either side."""
        start, end = self.extent(first, stop)
        floor = self.extent(first - 1, first)[1] if first else 0
        ceiling = self._offset(stop) if stop < len(self.letters) else len(self.text)
        before = [at for at in range(floor, start) if not self.text[at].isspace()][::-1]
        after = [at + 1 for at in range(end, ceiling) if not self.text[at].isspace()]
        return [start, *before[: marks[0]]][-1], [end, *after[: marks[1]]][-1]

    def _offset(self, letter: int) -> int:
        starts, counts = self._runs
        run = bisect_right(counts, letter) - 1
        return starts[run] + letter - counts[run]

    @cached_property
    def _runs(self) -> tuple[list[int], list[int]]:
        """Where each run of letters starts, and how many letters come before it."""
        starts = [run.start() for run in _RUN.finditer(self._folded)]
        return starts, list(accumulate(map(len, self._folded.split()), initial=0))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _ink(text: str) -> int:
    return len("".join(text.split()))


_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())


_NO_LETTER = re.compile(r"[\W_]+")


def letters(text: str, fold: Callable[[str], str] = str.casefold) -> str:
    """Return a text's letters and digits, after `fold` has removed their case."""
    if text.isascii():  # Bytes are several times quicker, and every pooled passage comes here.
        return fold(text).encode().translate(None, _NO_LETTERS).decode()
    return _NO_LETTER.sub("", fold(unicodedata.normalize("NFC", text)))


def squeezed(text: str) -> str:
    """A value keeps its punctuation, or 3.5 would be 35. Quotes and dashes have one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(ONE_FORM)
    return "".join(text.lower().split())
