"""What a kind of task makes of a study. It is apart from the kind, so judging never imports it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Report
from adjudica.session.folder import Session
from adjudica.session.kind import A, C
from adjudica.session.study import Study

ExportRow = Mapping[str, object]
Credits = NDArray[np.float64]
"""One for each of a study's `outcomes`, and NaN for none."""


class ExportTable(NamedTuple):
    """A table to export."""

    columns: Sequence[str]
    rows: Sequence[ExportRow]
    notice: str = ""
    """What the user should know of it."""


@dataclass(frozen=True)
class Results(Generic[C, A]):
    report: Callable[[Study[C, A]], Report]
    """The kind's own figures and sections, of which the methods come last."""
    headlines: Callable[[Study[C, A], Iterable[Credits]], list[dict[str, Estimate]]] | None = None
    """The main figures under each of some other credits, where disagreements can earn a part."""
    rulings_note: str = ""
    """A published figure to set beside the share of disagreements that earn credit."""
    whose: Callable[[Session], Mapping[str, ExportRow]] | None = None
    """By item id, the columns that say whose it is."""
    gold: Callable[[Study[C, A]], ExportTable] | None = None
    """The gold set, if it is more than items with their verdicts."""
    tables: Mapping[str, Callable[[Study[C, A]], ExportTable]] = field(default_factory=dict)
    """More tables to export, by name."""
