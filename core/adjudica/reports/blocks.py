"""The parts of a report. Scoring code builds them once; every format and the dashboard draw them.

All strings here are plain text, which each format escapes in its own way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

from adjudica.model.figure import Estimate

Unit = Literal["percent", "decimal", "count"]
"""How a figure is written: 75.6%, 0.89, or 18,700 (an estimate, rounded to ten)."""


@dataclass(frozen=True)
class EstimateCell:
    """A figure in a table cell or a plot."""

    figure: Estimate
    unit: Unit = "percent"


Cell = str | int | EstimateCell


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class IntervalPlot:
    """Shares from 0 to 1 with their intervals: series name, then row label, then figure."""

    title: str
    series: Mapping[str, Mapping[str, Estimate]]


@dataclass(frozen=True)
class CurvePlot:
    """Curves over x and y from 0 to 1: curve name, then its points."""

    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, Sequence[tuple[float, float]]]


Block = Paragraph | Table | IntervalPlot | CurvePlot


class ReportPart(NamedTuple):
    """One piece of a report, for scripts and for readers."""

    data: Mapping[str, object]
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    unblinds: bool = False
    """Whether it says whose some items are, which a screen for ruling must not."""


class Summary(NamedTuple):
    """What a report has found, for somebody who reads no further."""

    sentences: Sequence[str]
    caution: str = ""
    """The one that matters most."""
    chart: IntervalPlot | CurvePlot | None = None


class Listing(NamedTuple):
    """Many rows, for a format in which a reader can search them."""

    table: Table
    filters: Sequence[str]
    """The columns that have few values."""


class LateListing:
    """Made only for a format that shows it, or for a report that is pickled."""

    def __init__(self, make: Callable[[], Listing]) -> None:
        self.make = make

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (partial(Listing, *self.make()),)


@dataclass(frozen=True)
class Report:
    """The same results twice: `data` for scripts (JSON values and structs), `sections` to read."""

    title: str
    data: Mapping[str, Any]
    sections: Sequence[Section]
    standing: str = ""
    """Whether the study has its answer yet, in a line that a dashboard keeps in view."""
    finding: Summary | None = None
    """For `opening.led_by` to put first, once a session has added its own cautions."""
    listing: LateListing | None = field(default=None, compare=False)
