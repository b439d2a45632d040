"""What a session keeps of its systems' whole outputs, and what their overlaps add to its key."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import cast

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from adjudica.io.sources import MemorySource
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.draw import StratumCounts
from adjudica.sampling.fingerprints import Fingerprints, count_holders, digest_of
from adjudica.sampling.pool import Pool
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.store.disk import read_bytes
from adjudica.tasks.events.key import EventKey, Revision

Outputs = Mapping[str, Fingerprints]
"""The fingerprints of the systems whose whole outputs are known, by name."""
_LEAST_FOR_CONSENSUS = 3


def stored_outputs(session: Session) -> dict[str, Fingerprints]:
    """Return the fingerprints that a session has. Any that are lost or damaged are left out."""
    outputs = {}
    for name, system in session.key_as(EventKey).systems.items():
        paths = (folder / _file_name(system.digest) for folder in session.key_folders)
        for data in (read_bytes(path) for path in paths if system.digest and path.exists()):
            if digest_of(data) == system.digest:
                outputs[name] = Fingerprints(data, system.populations)
    return outputs


def with_outputs(batch: Batch, read: Outputs, stored: Outputs, versions: Collection[str]) -> Batch:
    """Keep the outputs that were `read` beside a batch's key, and enter all overlaps in it.

    Each of the `versions` is compared with the system that it follows.
    """
    key = cast(EventKey, batch.key)
    overlaps = _Overlaps(key, {**stored, **read})
    systems = {
        name: replace(
            system,
            digest=read[name].digest if name in read else system.digest,
            consensus=overlaps.consensus(name),
            revision=overlaps.revision(name) if name in versions else UNSET,
        )
        for name, system in key.systems.items()
    }
    new = {_file_name(output.digest): output.data for n, output in read.items() if n not in stored}
    files = {name: MemorySource(name, name, data) for name, data in new.items()}
    return dataclasses.replace(
        batch, key=replace(key, systems=systems), key_files={**batch.key_files, **files}
    )


def _file_name(digest: object) -> str:
    return f"fingerprints/{digest}"


class _Overlaps:
    """Says which of a key's systems have which events."""

    def __init__(self, key: EventKey, outputs: Outputs) -> None:
        self._key = key
        self._outputs = {name: outputs[name] for name in key.systems if name in outputs}
        self._count_shared = cache(lambda a, b: outputs[a].shared_with(outputs[b]))

    def consensus(self, name: str) -> ConfidenceScores | UnsetType:
        """Count the systems that have each of one system's events."""
        outputs, system = self._outputs, self._key.systems[name]
        if name not in outputs or len(outputs) < _LEAST_FOR_CONSENSUS:
            return UNSET
        totals = Counter(system.populations)
        for other in outputs.keys() - {name}:
            totals += self._shared(name, other)
        drawn = partial(outputs[name].drawn, seed=self._key.seed)
        return ConfidenceScores(
            {stratum: totals[stratum] / size for stratum, size in system.populations.items()},
            {s: count_holders(outputs.values(), s, drawn(s, n)) for s, n in system.sizes.items()},
        )

    def revision(self, name: str) -> Revision | UnsetType:
        """Compare a system with the latest earlier one that has half its events, or the nearest."""
        names = list(self._outputs)
        if name not in names[1:]:
            return UNSET
        half = sum(self._key.systems[name].populations.values()) / 2
        previous = max(
            reversed(names[: names.index(name)]),
            key=lambda other: min(half, self._shared(name, other).total()),
        )
        shared = dict(+self._shared(name, previous))
        return Revision(previous, shared, self._only(name, previous), self._only(previous, name))

    def _shared(self, first: str, second: str) -> Counter[str]:
        return self._count_shared(*sorted([first, second]))

    def _only(self, name: str, other: str) -> list[str]:
        """Return a system's drawn items that another's whole output lacks."""
        items = []
        for stratum, drawn in self._key.systems[name].draws.items():
            events = self._outputs[name].drawn(stratum, len(drawn), self._key.seed)
            shared = self._outputs[other].has(stratum, events)
            items += [item for item, is_shared in zip(drawn, shared, strict=True) if not is_shared]
        return items


def read_outputs(pool: Pool, populations: StratumCounts) -> dict[str, Fingerprints]:
    """Return the fingerprints of each system that has events in a pool."""
    return {
        n: Fingerprints.from_pool(pool, n, counts) for n, counts in populations.items() if counts
    }
