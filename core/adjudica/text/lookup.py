"""Finding a name among tens of thousands while it is being typed."""

import heapq
import re
import unicodedata
from collections.abc import Sequence

_MOST_RANKED = 1000
"""With more matches, the query says too little for ranking to be worth its time."""
_ALTERNATIVES = re.compile(r"[,;]| or ")
_ACCENTS = re.compile("[\u0300-\u036f]")


def _fold(text: str) -> str:
    """Return a text without case or accents, which nobody wants to type."""
    bare = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return bare.casefold()


class Lookup:
    """A list of names that is searched by words, whatever their case and accents."""

    def __init__(self, names: Sequence[str], *, ranks: bool = True) -> None:
        """Take the names. Unless it `ranks`, matches keep this order, as suits longer texts."""
        self.names, self._ranks = names, ranks
        self._keys = [_fold(name) for name in names]

    def find(self, query: str, limit: int = 200) -> Sequence[int]:
        """Return the indices of the names that hold every word of a query.

        An exact match comes first, then the names that begin with the query, then the best fits.
        """
        words = _fold(query).split()
        keys, whole = self._keys, " ".join(words)
        matches: Sequence[int] = range(len(keys))
        if not words:
            return matches
        for word in words:
            matches = [index for index in matches if word in keys[index]]
        prefixed = [index for index in matches if keys[index].startswith(whole)]
        best = heapq.nsmallest(limit, prefixed, key=lambda index: keys[index] != whole)
        if self._ranks and len(matches) <= _MOST_RANKED:
            matches = sorted(matches, key=lambda index: _misfit(keys[index], words))
        return list(dict.fromkeys([*best, *matches[:limit]]))[:limit]


def _misfit(name: str, words: Sequence[str]) -> tuple[int, int, int]:
    """Say how ill a name fits a query, by the best of its alternatives, as in "ban, or boycott".

    Words that only lie inside the name's count most, then words to spare, then its length.
    """
    spare = []
    for alternative in _ALTERNATIVES.split(name):
        # The code in front of a name is no word of it.
        own = [word for word in re.findall(r"\w+", alternative) if not word.isdecimal()]
        if all(word in alternative for word in words):
            spare.append(sum(not any(word in other for word in words) for other in own))
    inner = sum(not re.search(rf"(?<![^\W_]){re.escape(word)}", name) for word in words)
    return inner, min(spare, default=len(name)), len(name)
