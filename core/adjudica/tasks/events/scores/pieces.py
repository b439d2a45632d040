"""An unfinished draw, cut into the pieces within which every item was as likely to be judged."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from adjudica.session.arrival import arrivals_in, left_for_later
from adjudica.session.folder import Session
from adjudica.session.study import Study
from adjudica.stats.intervals import Ints
from adjudica.tasks.events.key import EventKey

_EXPECTED = 5
"""With so many verdicts to expect, a piece lacks any by chance under once in a hundred times."""


class DrawPart(NamedTuple):
    size: int
    judged: Ints
    """The numbers of its judged items."""
    passed: int
    """How many of the others those cannot speak for."""
    waiting: Ints
    """The places of the others among all the items left to judge, in order."""
    is_alike: bool = False
    """Whether it is a top-up, and so like the rest of the draw."""


class DrawPartitioner:
    def __init__(self, study: Study, numbers: Mapping[str, int]) -> None:
        self._study, self._numbers = study, numbers
        self._key = study.session.key_as(EventKey)

    def pieces(self, system: str, stratum: str) -> list[DrawPart]:
        """Until a top-up's pieces all have verdicts, the draw before it speaks for the stratum."""
        drawn = self._key.systems[system].draws[stratum]
        if self._key.settings.order == "document":
            piece = self._piece(drawn)
            return [piece._replace(passed=len(piece.waiting))]
        whole = self._cut(drawn)
        if all(len(piece.judged) for piece in whole):
            return whole
        for sizes in reversed(_earlier_sizes(self._study.session)):
            size = sizes.get(system, {}).get(stratum, 0)
            if size and all(len(piece.judged) for piece in self._cut(drawn[:size])):
                later = self._piece(drawn[size:])._replace(is_alike=True)
                return [*self._cut(drawn[:size]), later._replace(judged=later.judged[:0], passed=0)]
        return whole

    def _cut(self, drawn: Sequence[str]) -> list[DrawPart]:
        """By batch, and within one by who drew an item."""
        batches: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        batch_of, owners = arrivals_in(self._study.session).of_item, self._owners
        for item in drawn:
            batches[batch_of[item]][owners[item]].append(item)
        cells = (cell for own in batches.values() for cell in self._merged(list(own.values())))
        return list(map(self._piece, cells))

    def _merged(self, cells: list[list[str]]) -> list[list[str]]:
        """A cell that chance could leave without a verdict joins the largest.

        That goes by the count to expect. Going by the count that it has would bias the estimate.
        """
        counts = [sum(item in self._numbers for item in cell) for cell in cells]
        done = sum(counts) / sum(map(len, cells))
        largest, apart = max(cells, key=len), []
        merged = list(largest)
        for cell, count in zip(cells, counts, strict=True):
            expected = done * len(cell)
            if cell is largest:
                continue
            if expected >= _EXPECTED or count > expected + 4 * sqrt(expected) + 2:
                apart.append(cell)
            else:
                merged += cell
        return [merged, *apart]

    def _piece(self, items: Sequence[str]) -> DrawPart:
        numbers, places = self._numbers, self._places
        left = [item for item in items if item not in numbers]
        return DrawPart(
            len(items),
            np.array([numbers[item] for item in items if item in numbers], np.intp),
            len(self._passed.intersection(left)),
            np.sort(np.array([places[item] for item in left], np.intp)),
        )

    @cached_property
    def _passed(self) -> set[str]:
        return left_for_later(self._study)

    @cached_property
    def _places(self) -> dict[str, int]:
        left = (item for item in self._study.session.items if item not in self._numbers)
        return {item: place for place, item in enumerate(left)}

    @cached_property
    def _owners(self) -> Mapping[str, int]:
        """A bit for each system that drew an item."""
        owners: dict[str, int] = defaultdict(int)
        for place, system in enumerate(self._key.systems.values()):
            for item in system.items:
                owners[item] |= 1 << place
        return owners


@lru_cache(maxsize=1)
def _earlier_sizes(session: Session) -> list[dict[str, dict[str, int]]]:
    """Before each extension, by system and stratum."""
    keys = session.earlier_keys(EventKey)
    return [{name: own.sizes for name, own in key.systems.items()} for key in keys]
