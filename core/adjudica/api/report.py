"""A session's report, and agreement on ratings from anywhere. Neither waits for a file format."""

import dataclasses
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from adjudica.api.options import (
    Columns,
    Documents,
    Each,
    Encoding,
    ExactIds,
    GateBaseline,
    HalfCredit,
    IgnoreUnread,
    LostZeros,
    MaxDrop,
    PoolFiles,
    Ratings,
    Roles,
    SentenceBases,
    SessionName,
    Sheets,
    TopLevelCodes,
    TrialSystems,
)
from adjudica.api.public import public
from adjudica.api.values import Data, Result
from adjudica.base.errors import InputError, listing
from adjudica.io.memory import frame_rows, is_frame, is_missing
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.reports.gate import Gate
from adjudica.session.folder import Session
from adjudica.session.oversight.judges import agreement_table
from adjudica.session.study import load_study
from adjudica.stats import agreement as measures
from adjudica.store.disk import writing
from adjudica.tasks.events.kind import EventKind
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report, gated_report

_OF_THE_REPORT = {"session", "half_credit", "baseline", "max_drop", "systems"}


@public
def report(
    session: SessionName,
    *,
    half_credit: HalfCredit = False,
    baseline: GateBaseline = None,
    max_drop: MaxDrop = None,
    systems: TrialSystems = None,
    each: Each = None,
    columns: Columns = None,
    roles: Roles = None,
    sentence_bases: SentenceBases = None,
    documents: Documents = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    ignore_unread: IgnoreUnread = False,
    top_level_codes: TopLevelCodes = False,
    lost_zeros: LostZeros = (),
) -> Result:
    """Return a session's scores, agreement and progress, which hold at any point of it.

    With `systems`, it is the report that would follow `extend`, which reads them in the same way.
    """
    reading = {name: value for name, value in locals().items() if name not in _OF_THE_REPORT}
    opened = open_session(session)
    opened.require_owner()
    gate, with_rulings = Gate.of(baseline, max_drop), not half_credit
    if systems:
        scores = _trial_report(opened, systems, reading, gate, with_rulings)
    elif any(
        value is not None and value is not False and value != () for value in reading.values()
    ):
        raise InputError("An option for reading goes with --system.", remedy="Leave it out.")
    else:
        scores = _report_of(opened, gate, with_rulings)
    return Result.of(scores, scores.data["diagnostics"])


def _report_of(session: Session, gate: Gate | None, with_rulings: bool) -> Report:
    study = load_study(session)
    return gated_report(study, gate, with_rulings) if gate else full_report(study, with_rulings)


def _trial_report(
    session: Session,
    systems: Mapping[str, Data],
    reading: Mapping[str, Any],
    gate: Gate | None,
    with_rulings: bool,
) -> Report:
    """Add the systems to a private copy of a session, and report on that."""
    from adjudica.api.extend import extend  # It imports every reader.

    if not isinstance(session.kind, EventKind):
        raise InputError("--system is for a session that judges systems' events.")
    with TemporaryDirectory(prefix="adjudica-") as folder:
        with writing(copy := Path(folder, session.path.absolute().name)):
            # No judge sees the copy, so a packet that is out does not stand in the way.
            shutil.copytree(session.path, copy, ignore=shutil.ignore_patterns(".*", "packets-out"))
        extend(copy, systems=systems, **reading)
        scores = _report_of(open_session(copy), gate, with_rulings)
    first, *rest = scores.sections
    note = (
        f"This is a trial with {listing(systems)}, and the session was not changed. "
        "`adjudica extend` puts the new items before the judges."
    )
    first = dataclasses.replace(first, blocks=[*first.blocks, Paragraph(note)])
    return dataclasses.replace(scores, sections=[first, *rest])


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
