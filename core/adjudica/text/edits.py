"""Following spans from a text into a corrected version of it."""

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from operator import itemgetter
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.span import Range, Span

Run = tuple[int, int, int]
"""A stretch that two texts share: its start in the old, its start in the new, and its length."""

_SENTENCE = re.compile(r"[^\n.!?\u3002]*[\n.!?\u3002]+|.+")
# In the scripts that are written without spaces, each character counts as a word.
_WORD = re.compile(r"[^\W\u0e00-\u0eff\u2e80-\u9fff]+|\s+|.")


class WordsChanged(Exception):
    """The words of a span are not in the corrected text as they were."""


class TextEdit(Struct, frozen=True, array_like=True):
    """How a text was corrected, as the stretches that stayed. Sessions store it."""

    runs: Sequence[Run]

    @classmethod
    def between(cls, old: str, new: str) -> Self:
        """Compare two texts sentence by sentence, and word by word where those differ."""
        runs: list[Run] = []
        for start, moved, size in _shared_runs(old, new, [_SENTENCE, _WORD]):
            if runs and (start, moved) == (runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]):
                start, moved, before = runs.pop()
                size += before
            runs.append((start, moved, size))
        return cls(runs)

    def span(self, span: Span) -> Span:
        """Return a span on the same words of the new text, or raise WordsChanged."""
        return replace(span, ranges=tuple(map(self._range, span.ranges)))

    def around(self, old: Range) -> Range:
        """Return a range in the new text, widened over any change that it reaches into."""
        start, moved, size = self._run_at(old[0])
        first = moved + min(old[0] - start, size)
        start, moved, size = self._run_at(old[1] - 1)
        if old[1] <= start + size:
            return first, moved + old[1] - start
        following = (run[1] for run in self.runs if run[0] >= old[1])
        return first, next(following, sys.maxsize)

    def _range(self, old: Range) -> Range:
        start, moved, size = self._run_at(old[0])
        if old[1] > start + size:
            raise WordsChanged
        return old[0] + moved - start, old[1] + moved - start

    def _run_at(self, offset: int) -> Run:
        """Return the last run that starts at an offset or before it."""
        index = bisect_right(self.runs, offset, key=itemgetter(0))
        return self.runs[index - 1] if index else (0, 0, 0)


def _shared_runs(old: str, new: str, units: Sequence[re.Pattern[str]]) -> Iterator[Run]:
    pieces = [units[0].findall(text) for text in (old, new)]
    a, b = ([0, *accumulate(map(len, side))] for side in pieces)
    for tag, i, i_end, j, j_end in SequenceMatcher(None, pieces[0], pieces[1]).get_opcodes():
        if tag == "equal":
            yield a[i], b[j], a[i_end] - a[i]
        elif tag == "replace" and units[1:]:
            inner = _shared_runs(old[a[i] : a[i_end]], new[b[j] : b[j_end]], units[1:])
            yield from ((a[i] + start, b[j] + moved, size) for start, moved, size in inner)
