"""Scoring against gold."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from adjudica.analyses.score.events import score_events_against_gold
from adjudica.analyses.score.judging import JudgingRequest
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.api.arguments import checked
from adjudica.api.call import calling
from adjudica.api.options import draw_size
from adjudica.api.overview import overview, team_of
from adjudica.api.people import resolve
from adjudica.api.values import EventReading, FilePath, People, Result
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.compare.corpus import unused_parser
from adjudica.sampling.sizes import DrawSize
from adjudica.session.create import Team, check_new
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import Design


@checked
def score_events(
    *,
    gold: People,
    systems: People,
    matcher: str | Path | None = None,
    model: str | None = None,
    parses: FilePath | None = None,
    session: str | Path | None = None,
    judges: Iterable[str] = (),
    per_code: int | str | None = None,
    budget: int | None = None,
    min_per_code: int | None = None,
    double: float | None = None,
    seed: int | None = None,
    progress: Progress = silent,
    **reading: Unpack[EventReading],
) -> Result:
    """Measure precision, recall and F1 of triggers or templates, and of arguments.

    `matcher` is a name such as "dice-heads:0.8", or a span session, which stands for the matcher
    that it recommends. With a `session`, the `judges` get the predictions that the gold does not
    match, and its report corrects precision by their verdicts.
    """
    with calling(reading) as call:
        team = team_of(call, judges, Team.double if double is None else double, None, None)
        size, judging = draw_size(per_code, budget, min_per_code), None
        if session:
            judging = JudgingRequest(session_path(session), team, Design(size or DrawSize()), seed)
            check_new(judging.path, team)
        elif team.judges or size or double is not None:
            raise InputError("--judge, --per-code, --budget and --double go with --session.")
        fuzzy = choose_matcher(matcher, model, call.optional_file(parses, "parses"))
        report, made = score_events_against_gold(
            resolve(call, gold, "gold").untargeted().events(),
            resolve(call, systems, "systems").untargeted().events(),
            call.options,
            fuzzy,
            seed or 0,
            judging,
            progress,
        )
        unused = [] if fuzzy else unused_parser(model, parses)
        if not made:
            return call.result(report, unused)
        return call.result(report, unused, **overview(made.session).data)
