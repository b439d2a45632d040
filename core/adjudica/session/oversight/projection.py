"""The credits that a session would have if every item had two judges."""

from collections.abc import Mapping

import numpy as np

from adjudica.session.results import Credits, ExportRow
from adjudica.session.study import Outcome, Study
from adjudica.stats.intervals import Floats, clopper_pearson, numbered


class Projection:
    """An item with one verdict is disputed as often as those with two that are like it: that have
    the same owners, and the same verdict from their first judge.
    """

    def __init__(self, study: Study, whose: Mapping[str, ExportRow]) -> None:
        kind, outcomes = study.session.kind, list(study.outcomes.values())
        repeats = study.session.key.repeats

        def credit(each: Outcome) -> float | None:
            return kind.credit(each.item, each.answers.values()) if each.ruling else each.credit

        def first(each: Outcome) -> float | None:
            counting = [who for who, form in each.canonical.items() if form is not None]
            if len(counting) < 2 or each.item.id in repeats:
                return None
            judges = [*study.session.assignments[each.item.id], *counting]
            judge = next(judge for judge in judges if judge in counting)
            return kind.credit(each.item, [each.answers[judge]])

        self.credits = np.array(list(map(credit, outcomes)), dtype=float)
        """Without the rulings."""
        self._first = np.array(
            [first(each) if each.canonical else None for each in outcomes], float
        )
        self._twice = ~np.isnan(self._first)
        self._split = (self.credits > 0) & (self.credits < 1)
        self._owners = numbered(_owners(whose.get(each.item.id, {})) for each in outcomes)
        self.doubled = int(self._twice.sum())
        self.disputes = [outcomes[at] for at in np.flatnonzero(self._split & self._twice)]

    def counting(self, dispute: int) -> list[Credits]:
        """With disputes earning 0 or 1: at the rates seen, and at their low and high limits."""
        known = np.where(self._split, dispute, self.credits)
        at_risk = ~self._twice & (self.credits == 1 - dispute)
        rates = self._rates(self._first == 1 - dispute)[self._owners].T
        return [np.where(at_risk, known + (dispute - known) * rate, known) for rate in rates]

    def _rates(self, like: np.ndarray) -> Floats:
        def rate(items: np.ndarray) -> tuple[float, float, float]:
            if not (count := int(items.sum())):
                return rate(like) if like.any() else (0, 0, 1)
            share = int(self._split[items].sum()) / count
            return share, *clopper_pearson(share, count)

        owners = range(self._owners.max(initial=-1) + 1)
        return np.array([rate(like & (self._owners == each)) for each in owners]).reshape(-1, 3)


def _owners(row: ExportRow) -> tuple[object, ...]:
    return tuple(tuple(each) if isinstance(each, list) else each for each in row.values())
