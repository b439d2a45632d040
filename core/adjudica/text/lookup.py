"""Finding a name among tens of thousands while it is being typed."""

import heapq
import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")


def _fold(text: str) -> str:
    """Return a text without case or accents, which nobody wants to type."""
    bare = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return bare.casefold()


class Lookup:
    """A list of names that is searched by words, whatever their case and accents."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._keys = [_fold(name) for name in names]

    def find(self, query: str, limit: int = 200) -> Sequence[int]:
        """Return the indices of the names that hold every word of a query.

        An exact match comes first, and then the names that begin with the query.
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
        return list(dict.fromkeys([*best, *matches[:limit]]))[:limit]
