"""A session's report, and agreement on ratings from anywhere. Neither waits for a file format."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from adjudica.api.options import GateBaseline, HalfCredit, MaxDrop, Ratings, SessionName
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.io.memory import frame_rows, is_frame, is_missing
from adjudica.reports.blocks import Report, Section
from adjudica.reports.gate import Gate
from adjudica.session.oversight.judges import agreement_table
from adjudica.session.study import load_study
from adjudica.stats import agreement as measures
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report, gated_report


@public
def report(
    session: SessionName,
    *,
    half_credit: HalfCredit = False,
    baseline: GateBaseline = None,
    max_drop: MaxDrop = None,
) -> Result:
    """Return a session's scores, agreement and progress, which hold at any point of it."""
    opened = open_session(session)
    opened.require_owner()
    gate, study, with_rulings = Gate.of(baseline, max_drop), load_study(opened), not half_credit
    scores = gated_report(study, gate, with_rulings) if gate else full_report(study, with_rulings)
    return Result.of(scores, scores.data["diagnostics"])


@public
def agreement(ratings: Ratings) -> Result:
    """Return percent agreement, Cohen's and Fleiss' kappa, Krippendorff's alpha and Gwet's AC1.

    None, NaN or "" is a missing rating. The keys are those of a report's `agreement`.
    """
    items = frame_rows(ratings) if is_frame(ratings) else cast(Iterable[Any], ratings)
    rows = [row.items() if isinstance(row, Mapping) else enumerate(row) for row in items]
    by_judge = [{str(judge): rating for judge, rating in row if _is_given(rating)} for row in rows]
    estimates = measures.agreement(by_judge)
    return Result.of(Report("", estimates, [Section("Agreement", [agreement_table(estimates)])]))


def _is_given(rating: object) -> bool:
    return not is_missing(rating) and rating != ""
