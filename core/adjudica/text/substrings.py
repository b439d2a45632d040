"""Finding strings in a text, without reading all of a long one for each."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_LONG = 50_000
"""Characters. A shorter text is scanned as fast as an index answers."""
_SCANS = 200
"""So many scans cost about what the index does."""
_GRAM = 4


class Substrings:
    """A text to search. A long one is indexed by its runs of four characters, when that pays."""

    def __init__(self, text: str) -> None:
        self.text, self._searches = text, 0

    def find_all(self, sought: str) -> Iterator[int]:
        """Yield in order each offset at which `sought` stands. An empty string stands nowhere."""
        text = self.text
        self._searches += 1
        if len(text) > _LONG and self._searches > _SCANS and len(sought) >= _GRAM:
            yield from (at for at in self._candidates(sought) if text.startswith(sought, at))
            return
        at = text.find(sought) if sought else -1
        while at >= 0:
            yield at
            at = text.find(sought, at + 1)

    def find(self, sought: str) -> int | None:
        """Return the first offset at which `sought` stands."""
        return next(self.find_all(sought), None)

    def _candidates(self, sought: str) -> list[int]:
        """Return the offsets that the rarest run of `sought` allows."""
        (grams, offsets), wanted = self._index, _grams(sought)
        firsts, stops = grams.searchsorted(wanted), grams.searchsorted(wanted, "right")
        rarest = (stops - firsts).argmin()
        starts = offsets[firsts[rarest] : stops[rarest]] - rarest
        candidates: list[int] = starts[starts >= 0].tolist()
        return candidates

    @cached_property
    def _index(self) -> "tuple[NDArray[np.uint32], NDArray[np.intp]]":
        grams = _grams(self.text)
        offsets = grams.argsort(kind="stable")
        return grams[offsets], offsets


def _grams(text: str) -> "NDArray[np.uint32]":
    """Return a hash of the run of characters that starts at each offset."""
    import numpy as np  # Judging searches texts too, and starts without NumPy.

    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    hashes = codes[: len(codes) - _GRAM + 1]
    for shift in range(1, _GRAM):
        hashes = hashes * np.uint32(1_000_003) + codes[shift : shift + len(hashes)]
    return hashes
