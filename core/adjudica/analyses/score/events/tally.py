"""One system's matches, counted by document for any choice of types and roles."""

from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from adjudica.analyses.score.events.pairing import Paired
from adjudica.analyses.score.events.values import TRIGGER, AlignedEvent, AlignedEvents
from adjudica.compare.matchers import Bools
from adjudica.stats.intervals import Ints
from adjudica.stats.prf import Counts

_GOLD = 3
_TO_COUNTS = np.array([[1, 1, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]])
"""From each state of a prediction, and from a gold value."""


class EventTally:
    """A row for each trigger, template type and argument of both sides."""

    def __init__(self, documents: Iterable[tuple[AlignedEvents, Paired]], templates: bool) -> None:
        types: dict[str, int] = {}
        roles, rows = {TRIGGER: 0}, array("q")
        self._count = 0
        for number, (sides, paired) in enumerate(documents):
            self._count += 1
            for event, name, states in _events(sides, paired):
                kind = types.setdefault(name, len(types))
                for value, state in zip(event.values, states, strict=True):
                    rows.extend((number, kind, roles.setdefault(value.role, len(roles)), state))
        self._documents, self._types, self._roles, self._states = np.array(rows).reshape(-1, 4).T
        self._type_names, self._role_names = list(types), list(roles)
        self.arguments: Bools = self._roles > 0
        self.heads: Bools = self.arguments | True if templates else ~self.arguments
        """What the first measure counts: triggers, or templates' types and fillers."""

    def counts(self, among: Bools) -> Counts:
        """With a row for every document of the gold."""
        return self._counts(self._documents[among], self._states[among], self._count)

    def by_type(self, among: Bools) -> dict[str, Counts]:
        return {self._type_names[n]: counts for n, counts in self._grouped(self._types, among)}

    def by_role(self) -> dict[str, Counts]:
        return {self._role_names[n]: own for n, own in self._grouped(self._roles, self.arguments)}

    def _grouped(self, labels: Ints, among: Bools) -> Iterator[tuple[int, Counts]]:
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(labels[rows], kind="stable")]
        found, starts = np.unique(labels[rows], return_index=True)
        for label, own in zip(found.tolist(), np.split(rows, starts[1:]), strict=False):
            distinct, numbers = np.unique(self._documents[own], return_inverse=True)
            yield label, self._counts(numbers, self._states[own], len(distinct))

    @staticmethod
    def _counts(documents: Ints, states: Ints, size: int) -> Counts:
        by_state = np.bincount(4 * documents + states, minlength=4 * size).reshape(-1, 4)
        return np.asarray(by_state @ _TO_COUNTS)


def _events(
    sides: AlignedEvents, paired: Paired
) -> Iterator[tuple[AlignedEvent, str, Sequence[int]]]:
    """Each with the type that it counts under, and the states of its values."""
    for event, name in zip(sides.gold, paired.gold_types, strict=True):
        yield event, name, [_GOLD] * len(event.values)
    for event, states in zip(sides.predicted, paired.states, strict=True):
        yield event, event.type, states
