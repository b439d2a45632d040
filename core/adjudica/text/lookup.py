"""Finding a name among tens of thousands while it is being typed."""

import heapq
import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")


def _folded(text: str) -> str:
    """Without case or accents, which nobody wants to type."""
    bare = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return bare.casefold()


class Lookup:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._keys = [_folded(name) for name in names]

    def find(self, query: str, most: int = 200) -> Sequence[int]:
        """The places of the names that hold every word: the name itself, then those it begins."""
        words = _folded(query).split()
        keys, whole = self._keys, " ".join(words)
        found: Sequence[int] = range(len(keys))
        if not words:
            return found
        for word in words:
            found = [place for place in found if word in keys[place]]
        begun = [place for place in found if keys[place].startswith(whole)]
        best = heapq.nsmallest(most, begun, key=lambda place: keys[place] != whole)
        return list(dict.fromkeys([*best, *found[:most]]))[:most]
