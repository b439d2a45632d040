"""The gate for a regression: whether each system is no worse than a baseline, by a margin."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, EstimateCell, Paragraph, Report, Table
from adjudica.reports.opening import format_points

GateVerdict = Literal["pass", "fail", "undecided"]
MAX_DROP = 0.02
_VERBS = {"pass": "passes", "fail": "fails", "undecided": "is undecided"}


class Standing(NamedTuple):
    """One system against the baseline."""

    differences: Mapping[str, Estimate]
    """By measure, the system less the baseline."""
    is_equal: bool
    """Whether the two outputs are the same."""
    advice: str
    """A sentence that says what would decide it."""


@dataclass(frozen=True)
class Gate:
    """A baseline, and the drop from it that is tolerated."""

    baseline: str
    max_drop: float = MAX_DROP

    @classmethod
    def of(cls, baseline: str | None, max_drop: float | None) -> "Gate | None":
        """Return the gate that the options ask for, if any."""
        if baseline is None:
            if max_drop is not None:
                raise InputError("--max-drop goes with --baseline NAME.")
            return None
        if max_drop is not None and not 0 <= max_drop < 1:
            raise InputError(
                f"--max-drop {max_drop:g} is no share.", remedy="For two points, give 0.02."
            )
        return cls(baseline, MAX_DROP if max_drop is None else max_drop)

    def others(self, systems: Collection[str]) -> list[str]:
        """Return the systems to hold against the baseline. A gate with none would always pass."""
        if self.baseline not in systems:
            remedy = f"The systems are {listing(systems)}."
            raise InputError(f"--baseline: there is no system {self.baseline!r}.", remedy=remedy)
        if len(systems) < 2:
            raise InputError(
                f"There is no system but {self.baseline}.", remedy="Add one with --system."
            )
        return [name for name in systems if name != self.baseline]

    def verdict(self, standing: Standing) -> GateVerdict:
        differences = standing.differences.values()
        if standing.is_equal or all(map(self._is_within, differences)):
            return "pass"
        return "fail" if any(map(self._has_dropped, differences)) else "undecided"

    def added_to(self, report: Report, standings: Mapping[str, Standing]) -> Report:
        """Return a report whose answer opens with the gate's verdicts."""
        verdicts = {name: self.verdict(standing) for name, standing in standings.items()}
        sentences = [self._describe(name, standing) for name, standing in standings.items()]
        gate = {
            "baseline": self.baseline,
            "systems": verdicts,
            "max_drop": self.max_drop,
            "differences": {name: standing.differences for name, standing in standings.items()},
        }
        data = {**report.data, "gate": gate, "answer": [*sentences, *report.data["answer"]]}
        answer, *rest = report.sections
        blocks = [Paragraph("\n".join(sentences)), self._table(standings), *answer.blocks]
        sections = [replace(answer, blocks=blocks), *rest]
        return replace(report, data=data, sections=sections, open_sections=1)

    def _is_within(self, difference: Estimate) -> bool:
        return difference.low is not None and difference.low > -self.max_drop

    def _has_dropped(self, difference: Estimate) -> bool:
        """Without a point value, the upper bound stands for it."""
        high, value = difference.high, difference.value
        return high is not None and high < 0 and (high if value is None else value) < -self.max_drop

    def _describe(self, name: str, standing: Standing) -> str:
        verdict, points = self.verdict(standing), f"{format_points(self.max_drop)} points"
        opening, differences = (
            f"{name} {_VERBS[verdict]} against {self.baseline}",
            standing.differences,
        )
        if standing.is_equal:
            return f"{opening}: their outputs are equal."
        if verdict == "pass":
            return f"{opening}: it has dropped by less than {points}, if at all."
        if verdict == "fail":
            dropped = [
                measure for measure in differences if self._has_dropped(differences[measure])
            ]
            return f"{opening}: it has dropped in {' and '.join(dropped)}."
        unsure = [measure for measure in differences if not self._is_within(differences[measure])]
        return (
            f"{opening}: {' or '.join(unsure)} may have dropped by over {points}. {standing.advice}"
        )

    def _table(self, standings: Mapping[str, Standing]) -> Table:
        measures = list(next(iter(standings.values())).differences)
        rows: list[Sequence[Cell]] = [
            [name, self.verdict(standing), *map(EstimateCell, standing.differences.values())]
            for name, standing in standings.items()
        ]
        columns = ["System", "Gate", *(measure[0].upper() + measure[1:] for measure in measures)]
        note = (
            f"Each system less {self.baseline}. It passes if every interval stays above "
            f"-{format_points(self.max_drop)}, and fails if one lies below zero with its estimate "
            "below that."
        )
        return Table("", columns, rows, note)


def growth_needed(differences: Collection[Estimate], max_drop: float) -> float | None:
    """Return about how many times the evidence would decide a gate, if the estimates hold."""
    passing, failing = [], []
    for difference in differences:
        value, low, high = difference.value, difference.low, difference.high
        if value is None or low is None or high is None or value == -max_drop:
            return None
        if value > -max_drop:
            passing.append(((value - low) / (value + max_drop)) ** 2)
        else:
            failing.append(((high - value) / value) ** 2)
    return min(failing) if failing else max(passing)


def exit_code(verdicts: Collection[str]) -> int:
    """Return 3 if any system fails, else 4 if any is undecided, else 0."""
    return 3 if "fail" in verdicts else 4 if "undecided" in verdicts else 0
