"""What a kind of task makes of a study. It is apart from the kind, so judging never imports it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Report
from adjudica.session.folder import Session
from adjudica.session.kind import A, C
from adjudica.session.study import Study

ExportRow = Mapping[str, object]
Credits = NDArray[np.float64]
"""The credit of each of a study's `outcomes`, and NaN where there is none."""


class ExportTable(NamedTuple):
    """A table to export."""

    columns: Sequence[str]
    rows: Sequence[ExportRow]
    notice: str = ""
    """What the user should know of it."""


class Prompts(NamedTuple):
    """A task's prompts for a model. Each function takes the session's kind."""

    template: Callable[[Any], str]
    """Gives what is the same for every item."""
    of_item: Callable[[Any, Any], str]


@dataclass(frozen=True)
class Results(Generic[C, A]):
    """How a task's study is scored and exported."""

    report: Callable[[Study[C, A]], Report]
    """Builds the task's own estimates and sections, of which the methods come last."""
    headlines: Callable[[Study[C, A], Iterable[Credits]], list[dict[str, Estimate]]] | None = None
    """Gives the main estimates under each of some other credits, for a sensitivity analysis."""
    rulings_note: str = ""
    """A published result to set beside the share of disagreements that earn credit."""
    whose: Callable[[Session], Mapping[str, ExportRow]] | None = None
    """Gives the columns that say which system or annotator an item is from, by item id."""
    gold: Callable[[Study[C, A]], ExportTable] | None = None
    """Builds the gold set, if it is more than items with their verdicts."""
    tables: Mapping[str, Callable[[Study[C, A]], ExportTable]] = field(default_factory=dict)
    """More tables to export, by name."""
    prompts: Prompts | None = None
    """How a model is asked about an item, if it can be."""
    preview: Callable[[Study[C, A]], Report] | None = None
    """Builds the report without any part that would keep a dashboard waiting."""
