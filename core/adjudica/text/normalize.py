"""Normal forms of a text, which ignore case, spacing, punctuation or tokenisation.

Fingerprints and document ids rest on these forms, so stored sessions do too.
"""

import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate

from adjudica.model.span import Range

ONE_FORM = str.maketrans("‘’“”‐‑–", "''\"\"---")
_ARTICLES = frozenset(("a", "an", "the"))
_RUN = re.compile(r"[^ ]+")

_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())


_NO_LETTER = re.compile(r"[\W_]+")
_ONE_DASH = str.maketrans("‐‑–−", "----")
_NUMBER_MARK = re.compile(
    r"""( (?<=\d) \ ? [-.:/] \ ? (?=\d)  # A tokeniser may have put spaces around it.
        | (?<=\d) , (?=\d) | (?<=\d) \ ? ,\  (?=\d{3}\b)
        | (?<![\w.-]) [-+] (?=[$€£]?\.?\d) | (?<![\w.]) \. (?=\d) )""",
    re.VERBOSE,
)


class _Folding(dict[int, str]):
    """A translation table that folds case and accents, and blanks all but letters and digits."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        parts = unicodedata.normalize("NFD", character)
        bare = parts[0] if all(map(_is_combining, parts[1:])) else character
        self[code] = bare.casefold()[0] if character.isalnum() else " "
        return self[code]


_FOLDING = _Folding()


class Letters:
    """A text reduced to its letters and digits, with a map back to the text's offsets."""

    def __init__(self, text: str) -> None:
        self.text, self._folded = text, text.translate(_FOLDING)
        self.letters = self._folded.replace(" ", "")

    def before(self, offset: int) -> int:
        """Count the letters that stand before an offset of the text."""
        starts, counts = self._runs
        run = bisect_right(starts, offset) - 1
        return min(counts[run] + offset - starts[run], counts[run + 1]) if run >= 0 else 0

    def extent(self, first: int, stop: int) -> Range:
        """Return where these letters stand in the text, with any accent on the last."""
        end = self._offset(stop - 1) + 1
        while end < len(self.text) and _is_combining(self.text[end]):
            end += 1
        return self._offset(first), end

    def marks_around(self, start: int, end: int) -> tuple[int, int]:
        """Count the punctuation in a range before its first letter, and after its last."""
        first, last = self.extent(self.before(start), self.before(end))
        return _count_non_space(self.text[start:first]), _count_non_space(self.text[last:end])

    def widened(self, first: int, stop: int, punctuation: tuple[int, int]) -> Range:
        """Return the range of some letters, with so many punctuation marks on either side."""
        start, end = self.extent(first, stop)
        floor = self.extent(first - 1, first)[1] if first else 0
        ceiling = self._offset(stop) if stop < len(self.letters) else len(self.text)
        before = [at for at in range(floor, start) if not self.text[at].isspace()][::-1]
        after = [at + 1 for at in range(end, ceiling) if not self.text[at].isspace()]
        return [start, *before[: punctuation[0]]][-1], [end, *after[: punctuation[1]]][-1]

    def _offset(self, letter: int) -> int:
        starts, counts = self._runs
        run = bisect_right(counts, letter) - 1
        return starts[run] + letter - counts[run]

    @cached_property
    def _runs(self) -> tuple[list[int], list[int]]:
        """Where each run of letters starts, and how many letters come before it."""
        starts = [run.start() for run in _RUN.finditer(self._folded)]
        return starts, list(accumulate(map(len, self._folded.split()), initial=0))


def letters(text: str, fold: Callable[[str], str] = str.casefold) -> str:
    """Return a text's letters and digits, after `fold` has removed their case."""
    if text.isascii():  # Bytes are several times quicker, and every pooled passage comes here.
        return fold(text).encode().translate(None, _NO_LETTERS).decode()
    return _NO_LETTER.sub("", fold(unicodedata.normalize("NFC", text)))


def normalize_value(text: str) -> str:
    """Remove case and spaces, and unify quotes and dashes. Punctuation stays: 3.5 is not 35."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(ONE_FORM)
    return "".join(text.lower().split())


class _NoPunctuation(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        is_mark = chr(code) in string.punctuation or unicodedata.category(chr(code))[0] == "P"
        self[code] = None if is_mark else code
        return self[code]


_NO_PUNCTUATION = _NoPunctuation()


@lru_cache(maxsize=2**16)
def normalize_words(text: str) -> str:
    """Remove case, spaces, punctuation and articles, unless the text has nothing else.

    A number keeps its sign and the marks between its digits, since 1.5 is not 15.
    """
    lower = unicodedata.normalize("NFC", text).casefold().replace("_", " ")
    pieces = _NUMBER_MARK.split(lower.translate(_ONE_DASH))
    pieces[::2] = [piece.translate(_NO_PUNCTUATION) for piece in pieces[::2]]
    words = "".join(pieces).split()
    return "".join([word for word in words if word not in _ARTICLES] or words or lower.split())


def normalize_tokens(text: str) -> str:
    """Remove case, punctuation and articles but keep the spaces, as GTT's scorer does."""
    words = text.lower().translate(_NO_PUNCTUATION).split()
    return " ".join(word for word in words if word not in _ARTICLES)


def _is_combining(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _count_non_space(text: str) -> int:
    return len("".join(text.split()))
