"""Agreement on ratings from anywhere."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from adjudica.api.values import Frame, Result
from adjudica.io.memory import frame_rows, is_frame, is_missing
from adjudica.reports.blocks import Report, Section
from adjudica.session.oversight.judges import agreement_table
from adjudica.stats import agreement as measures


def agreement(ratings: Iterable[Mapping[str, Any] | Sequence[Any]] | Frame) -> Result:
    """Give agreement figures from each item's ratings, by judge or in the judges' order.

    A frame has a column for each judge. None, NaN or "" is a missing rating. The keys
    are those of a report's "agreement".
    """
    items = frame_rows(ratings) if is_frame(ratings) else cast(Iterable[Any], ratings)
    rows = [row.items() if isinstance(row, Mapping) else enumerate(row) for row in items]
    given = [{str(judge): each for judge, each in row if _is_given(each)} for row in rows]
    figures = measures.agreement(given)
    return Result.of(Report("", figures, [Section("Agreement", [agreement_table(figures)])]))


def _is_given(rating: object) -> bool:
    return not is_missing(rating) and rating != ""
