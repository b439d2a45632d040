"""A system's whole output as hashes, which say who has an event when the files are gone."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from adjudica.sampling.pool import Pool

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]
_STORED = np.dtype("<u8")
_COLUMNS = ("key", "fingerprint", "verbatim")


class Overlap(NamedTuple):
    """Which of a stratum's events another system has. The two differ only where that is unknown."""

    surely: Mask
    possibly: Mask


class StratumEvents(NamedTuple):
    """One stratum's events, by key and then by fingerprint. A hash that was not made is 0."""

    keys: Hashes
    fingerprints: Hashes
    verbatim: Hashes

    def drawn(self, size: int, multiplier: int) -> NDArray[np.intp]:
        """Return the indexes of the events that a draw of this size takes, in the order drawn.

        Of the events that share a key, the first takes its place and the others go by their
        fingerprints. As a block, they would not be drawn independently.
        """
        places = self.keys.copy()
        later = np.flatnonzero(places[1:] == places[:-1]) + 1
        places[later] = self.fingerprints[later]
        places *= np.uint64(multiplier)
        first = np.argpartition(places, size - 1)[:size]
        return first[np.argsort(places[first])]

    def found_in(self, other: "StratumEvents") -> Overlap:
        """Say of each event whether the other system has it.

        Without both fingerprints, an event is surely there if its sentence is written alike, and
        possibly if its key is: the sentence may be another, or only tokenised otherwise.
        """
        known, known_there = self.fingerprints != 0, other.fingerprints != 0
        surely = _among(self.fingerprints, other.fingerprints[known_there])
        if known.all() and known_there.all():
            return Overlap(surely, surely)
        written = (other.keys ^ other.verbatim)[other.verbatim != 0]
        surely |= _among(self.keys ^ self.verbatim, written)
        # An event with no fingerprint is alone under its key, so it can be only one of these.
        open_keys = np.setdiff1d(other.keys[~known_there], self.keys[surely])
        possibly = surely | _among(self.keys, open_keys) | (~known & _among(self.keys, other.keys))
        return Overlap(surely, possibly)


_NO_EVENTS = StratumEvents(*np.empty((len(_COLUMNS), 0), _STORED))


class Fingerprints:
    """The hashes of one system's events, which `sampling.identity` describes.

    Each is stored as 8 bytes, little-endian. The strata follow in the order of their names, and
    each has all its keys, then its fingerprints, then its verbatim hashes.
    """

    def __init__(self, data: bytes, populations: Mapping[str, int]) -> None:
        names = sorted(populations)
        ends = np.cumsum([len(_COLUMNS) * populations[name] for name in names])
        parts = np.split(np.frombuffer(data, _STORED), ends[:-1])
        self.data, self.populations = data, dict(populations)
        self.strata = {
            name: StratumEvents(*part.reshape(len(_COLUMNS), -1))
            for name, part in zip(names, parts, strict=True)
        }

    @classmethod
    def from_pool(cls, pool: Pool, system: str, populations: Mapping[str, int]) -> Self:
        """Collect the hashes of a system that has these populations in the pool."""
        columns = ", ".join(f"coalesce({name}, 0) AS {name}" for name in _COLUMNS)
        query = f"SELECT {columns} FROM {pool.population} WHERE system = ? AND stratum = ?"

        size = len(_COLUMNS) * _STORED.itemsize * sum(populations.values())
        # Filled where it lies: a copy into `bytes` would double its memory.
        output = cls(cast(bytes, bytearray(size)), populations)

        def fill(stratum: str) -> None:
            with pool.connection.cursor() as cursor:
                hashes = cursor.execute(query, [system, stratum]).fetchnumpy()
            arrays = [np.asarray(hashes[name], _STORED) for name in _COLUMNS]
            order = _order(*arrays[:2])
            for array, column in zip(arrays, output.strata[stratum], strict=True):
                column[:] = array[order]

        # Only two strata at a time, since sorting one takes twice its memory.
        with ThreadPoolExecutor(2) as workers:
            list(workers.map(fill, populations))
        return output

    @cached_property
    def is_complete(self) -> bool:
        """Whether every event has its fingerprint."""
        return all(events.fingerprints.all() for events in self.strata.values())

    @cached_property
    def file_name(self) -> str:
        return digest_of([self.data])

    @cached_property
    def digest(self) -> str:
        """A hash that only equal outputs share. Complete ones that are equal always do."""
        if not self.is_complete:
            return self.verbatim_digest
        return digest_of(events.fingerprints.data for events in self.strata.values())

    @cached_property
    def verbatim_digest(self) -> str:
        """The digest that it would have if it were not complete."""
        return digest_of((events.keys ^ events.verbatim).data for events in self.strata.values())

    def found_in(self, other: "Fingerprints") -> dict[str, Overlap]:
        """Say, by stratum, which of its events the other system has."""
        return {
            name: events.found_in(other.strata.get(name, _NO_EVENTS))
            for name, events in self.strata.items()
        }

    def may_share(self, other: "Fingerprints") -> bool:
        """Say whether the two systems may have an event in common."""
        return any(overlap.possibly.any() for overlap in self.found_in(other).values())


def digest_of(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]


def _order(keys: Hashes, fingerprints: Hashes) -> NDArray[np.intp]:
    """Sort by key and then by fingerprint. Few keys tie, and `lexsort` of all is far slower."""
    order = np.argsort(keys)
    ties = np.flatnonzero(np.diff(keys[order]) == 0)
    tied = np.union1d(ties, ties + 1)
    order[tied] = order[tied][np.lexsort((fingerprints[order[tied]], keys[order[tied]]))]
    return order


def _among(hashes: Hashes, others: Hashes) -> Mask:
    # NumPy 2.0's other method, a table, overflows on hashes of 64 bits.
    return np.isin(hashes, others, kind="sort")
