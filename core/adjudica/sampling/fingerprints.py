"""A system's whole output as fingerprints, which say who has an event when the files are gone."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from adjudica.sampling.draw import draw_multiplier
from adjudica.sampling.pool import Pool

Hashes = NDArray[np.uint64]
_STORED = np.dtype("<u8")


class Fingerprints:
    """The fingerprints of one system's events, in ascending order within each stratum.

    They are stored as 8 bytes each, little-endian, with the strata in the order of their names.
    """

    def __init__(self, data: bytes, populations: Mapping[str, int]) -> None:
        names = sorted(populations)
        ends = np.cumsum([populations[name] for name in names])
        self.data = data
        self.strata: dict[str, Hashes] = dict(
            zip(names, np.split(np.frombuffer(data, _STORED), ends[:-1]), strict=True)
        )

    @classmethod
    def from_pool(cls, pool: Pool, system: str, populations: Mapping[str, int]) -> Self:
        """Collect the fingerprints of a system that has these populations in the pool."""
        names = sorted(populations)
        columns = pool.connection.execute(
            f"""SELECT fingerprint, list_position(?, stratum)::USMALLINT - 1 AS place
            FROM {pool.population} WHERE system = ?""",
            [names, system],
        ).fetchnumpy()
        hashes, places = np.asarray(columns["fingerprint"], _STORED), columns["place"]
        parts = (np.sort(hashes[places == place]).tobytes() for place in range(len(names)))
        return cls(b"".join(parts), populations)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.data)

    def has(self, stratum: str, events: Hashes) -> NDArray[np.bool_]:
        """Say of each event of a stratum whether this system has it."""
        if (known := self.strata.get(stratum)) is None:
            return np.zeros(len(events), bool)
        return np.equal(known.take(np.searchsorted(known, events), mode="clip"), events)

    def shared_with(self, other: "Fingerprints") -> Counter[str]:
        """Count, by stratum, the events that both systems have."""
        return Counter({s: int(other.has(s, events).sum()) for s, events in self.strata.items()})

    def drawn(self, stratum: str, size: int, seed: int) -> Hashes:
        """Return the events that a draw of this size takes from a stratum, in the order drawn."""
        events = self.strata[stratum]
        keys = events * np.uint64(draw_multiplier(seed))
        first = np.argpartition(keys, size - 1)[:size]
        return events[first[np.argsort(keys[first])]]


def digest_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def count_holders(systems: Iterable[Fingerprints], stratum: str, events: Hashes) -> list[int]:
    """Return how many of the systems have each event."""
    return list(np.sum([system.has(stratum, events) for system in systems], axis=0).tolist())
