"""The parts of a report. Scoring code builds them once; every format and the dashboard draw them.

All strings here are plain text, which each format escapes in its own way.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from adjudica.base.errors import listing
from adjudica.base.hashes import Input
from adjudica.base.version import __version__
from adjudica.model.estimate import Estimate

Unit = Literal["percent", "decimal", "count"]
"""How an estimate is written: 75.6%, 0.89, or 18,700 (a count, rounded to ten)."""


@dataclass(frozen=True)
class EstimateCell:
    """An estimate in a table cell or a plot, with the unit to write it in."""

    estimate: Estimate
    unit: Unit = "percent"


Cell = str | int | EstimateCell


@dataclass(frozen=True)
class Paragraph:
    """Running text, which a format sets off if it is a warning."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Table:
    """Rows of cells under a title, with a note below them."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class IntervalPlot:
    """Proportions with their intervals, by series name and then by row label."""

    title: str
    series: Mapping[str, Mapping[str, Estimate]]


@dataclass(frozen=True)
class CurvePlot:
    """Curves over x and y from 0 to 1, each as a name and its points."""

    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, Sequence[tuple[float, float]]]


Block = Paragraph | Table | IntervalPlot | CurvePlot


class ReportPart(NamedTuple):
    """One piece of a report: its JSON data for scripts, and its blocks for readers."""

    data: Mapping[str, object]
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    """Blocks under a heading, which the dashboard shows as one tab."""

    title: str
    blocks: Sequence[Block]
    unblinds: bool = False
    """Whether it says whose some items are, which a screen for ruling must not."""


class ResultsTable(NamedTuple):
    """The few proportions that a paper would print, by measure and then by row."""

    measures: Mapping[str, Mapping[str, Estimate]]
    ranks: bool = True
    """Whether the rows are rival systems, so that a measure has a best value."""


class Summary(NamedTuple):
    """A report's main result, for somebody who reads no further."""

    sentences: Sequence[str]
    caution: str = ""
    """The caution that matters most."""
    chart: IntervalPlot | CurvePlot | None = None
    results: ResultsTable | None = None
    """By default, the estimates of the chart."""


class Listing(NamedTuple):
    """Many rows, for a format in which a reader can search them."""

    table: Table
    filters: Sequence[str]
    """The columns that have few values."""


class LateListing:
    """A listing that is built only when a format shows it, or its report is pickled."""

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
    """A line for the dashboard that says whether the study has its answer yet."""
    finding: Summary | None = None
    """The summary to open with, once a session has added its own cautions."""
    listing: LateListing | None = field(default=None, compare=False)
    results: ResultsTable | None = None
    open_sections: int | None = None
    """How many sections a reader of a pull request sees before unfolding the rest, if not all."""
    is_preview: bool = False
    """Whether a slow part is missing, which the dashboard then goes on to compute."""


def signature(
    settings: Mapping[str, object],
    inputs: Sequence[Input],
    unlisted: Collection[str] = (),
    **identity: str | int,
) -> ReportPart:
    """Return the version, settings and input hashes that identify a result.

    The JSON has all the settings, and the table those that are set and not `unlisted`.
    """
    head = {"version": __version__, **identity}
    rows: list[list[Cell]] = [[name.capitalize(), str(value)] for name, value in head.items()]
    listed = {k: v for k, v in settings.items() if k not in unlisted and v not in (None, [], {})}
    if listed:
        rows.append(["Settings", ", ".join(f"{k}={json.dumps(v)}" for k, v in listed.items())])
    files = [{"name": i.name, "file": PurePath(i.path).name, "sha256": i.sha256} for i in inputs]
    for name in dict.fromkeys(source.name for source in inputs):
        hashes = (f"{file['file']} {file['sha256'][:12]}" for file in files if file["name"] == name)
        rows.append([f"Input {name}", listing(hashes, 6)])
    table = Table("Signature", ["", "Value"], rows, "Each file is followed by its SHA-256's start.")
    return ReportPart({"signature": {**head, "settings": settings, "inputs": files}}, [table])
