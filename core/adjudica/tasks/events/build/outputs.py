"""What a session keeps of its systems' whole outputs, and what their overlaps add to its key."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from typing import cast

import numpy as np
from msgspec import UNSET, UnsetType
from msgspec.structs import replace
from numpy.typing import NDArray

from adjudica.base.hashes import item_id
from adjudica.io.sources import MemorySource
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.draw import draw_multiplier
from adjudica.sampling.fingerprints import Fingerprints, digest_of
from adjudica.session.batches import Batch
from adjudica.session.folder import Session
from adjudica.store.disk import read_bytes
from adjudica.tasks.events.key import EventKey, Revision, SystemDraw

Outputs = Mapping[str, Fingerprints]
"""The fingerprints of the systems whose whole outputs are known, by name."""
_LEAST_FOR_CONSENSUS = 3


def stored_outputs(session: Session) -> dict[str, Fingerprints]:
    """Return the fingerprints that a session has. Any that are lost or damaged are left out."""
    outputs = {}
    for name, system in session.key_as(EventKey).systems.items():
        paths = (folder / _file_name(system.fingerprints) for folder in session.key_folders)
        for data in (read_bytes(path) for path in paths if system.fingerprints and path.exists()):
            if digest_of([data]) == system.fingerprints:
                outputs[name] = Fingerprints(data, system.populations)
    return outputs


def has_same_digest(system: SystemDraw, output: Fingerprints) -> bool:
    """Say whether an output is the one that a system was drawn from, if its digest was kept."""
    return system.digest in (UNSET, output.digest, output.verbatim_digest)


def with_outputs(batch: Batch, read: Outputs, stored: Outputs, versions: Collection[str]) -> Batch:
    """Keep the outputs that were `read` beside a batch's key, and enter all overlaps in it.

    Each of the `versions` is compared with the system that it follows.
    """
    key = cast(EventKey, batch.key)
    # An output that lacks fingerprints takes those of any other that is written just as it is.
    equals = {output.verbatim_digest: output for output in read.values()}
    outputs = {
        name: output if output.is_complete else equals.get(output.digest, output)
        for name, output in stored.items()
    } | dict(read)
    overlaps = _Overlaps(key, outputs)
    systems = {
        name: replace(
            system,
            digest=outputs[name].digest if name in outputs else system.digest,
            fingerprints=outputs[name].file_name if name in outputs else system.fingerprints,
            consensus=overlaps.consensus(name),
            revision=overlaps.revision(name) if name in versions else UNSET,
        )
        for name, system in key.systems.items()
    }
    kept = {output.file_name for output in stored.values()}
    new = {_file_name(o.file_name): o.data for o in read.values() if o.file_name not in kept}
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
        self._count_shared = cache(self._count)
        self._drawn_items = cache(self._items_by_index)

    def consensus(self, name: str) -> ConfidenceScores | UnsetType:
        """Count the systems that have each of one system's events.

        Where a fingerprint is lacking, an equal key counts. A score needs only to be counted alike
        for the drawn events and for all.
        """
        outputs, system = self._outputs, self._key.systems[name]
        if name not in outputs or len(outputs) < _LEAST_FOR_CONSENSUS:
            return UNSET
        holders = {s: np.ones(size, np.int32) for s, size in system.populations.items()}
        for other in outputs.keys() - {name}:
            for stratum, overlap in outputs[name].found_in(outputs[other]).items():
                holders[stratum] += overlap.possibly
        return ConfidenceScores(
            {stratum: float(counts.mean()) for stratum, counts in holders.items()},
            {s: holders[s][self._drawn(name, s)].tolist() for s in system.draws},
        )

    def revision(self, name: str) -> Revision | UnsetType:
        """Compare a system with the latest earlier one that has half its events, or the nearest."""
        names = list(self._outputs)
        if name not in names[1:]:
            return UNSET
        half = sum(self._key.systems[name].populations.values()) / 2
        previous = max(
            reversed(names[: names.index(name)]),
            key=lambda other: min(half, self._count_shared(other, name)[1]),
        )
        shared, at_most = self._count_shared(previous, name)
        added, dropped = self._only(name, previous), self._only(previous, name)
        return Revision(previous, dict(+shared), added, dropped, at_most - shared.total())

    def _count(self, earlier: str, later: str) -> tuple[Counter[str], int]:
        """Return the events that two systems surely share, by stratum, and the most in all."""
        overlaps = self._outputs[earlier].found_in(self._outputs[later])
        shared = Counter({stratum: int(o.surely.sum()) for stratum, o in overlaps.items()})
        return shared, sum(int(overlap.possibly.sum()) for overlap in overlaps.values())

    def _drawn(self, name: str, stratum: str) -> NDArray[np.intp]:
        size = len(self._key.systems[name].draws[stratum])
        return self._outputs[name].strata[stratum].drawn(size, draw_multiplier(self._key.seed))

    def _items_by_index(self, name: str, stratum: str) -> dict[int, str]:
        drawn = self._key.systems[name].draws.get(stratum)
        return dict(zip(self._drawn(name, stratum).tolist(), drawn, strict=True)) if drawn else {}

    def _only(self, name: str, other: str) -> list[str]:
        """Return a system's drawn items that another's whole output surely lacks."""
        output, items = self._outputs[name], list[str]()
        overlaps = output.found_in(self._outputs[other])
        for stratum in self._key.systems[name].draws:
            (surely, possibly), keys = overlaps[stratum], output.strata[stratum].keys
            items += (
                item
                for at, item in self._drawn_items(name, stratum).items()
                if not possibly[at]
                or (not surely[at] and self._lacks(other, stratum, keys[at], item))
            )
        return items

    def _lacks(self, name: str, stratum: str, key: np.uint64, item: str) -> bool:
        """Say whether a system's events with this key are all known to be other items.

        An event that was drawn has an id, even where its fingerprint was not kept.
        """
        events, drawn = self._outputs[name].strata[stratum], self._drawn_items(name, stratum)
        ids = {
            item_id(self._key.seed, int(own)) if (own := events.fingerprints[at]) else drawn.get(at)
            for at in range(events.keys.searchsorted(key), events.keys.searchsorted(key, "right"))
        }
        return ids.isdisjoint({item, None})
