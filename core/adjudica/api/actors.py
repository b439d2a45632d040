"""Making a session of actor codes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from adjudica.api.arguments import checked
from adjudica.api.call import calling
from adjudica.api.overview import overview, team_of
from adjudica.api.people import resolve
from adjudica.api.values import Data, EventReading, People, Result
from adjudica.base.progress import Progress, silent
from adjudica.session.folder import session_path
from adjudica.tasks.actors.build import create_actor_session


@checked
def new_actors(
    session: str | Path,
    *,
    events: People,
    actors: Data,
    judges: Iterable[str],
    agents: Data | None = None,
    hide_proposal: bool = False,
    double: float = 0.1,
    seed: int | None = None,
    training: Data | None = None,
    group: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[EventReading],
) -> Result:
    """Have judges accept or correct the actor code of each participant in some coders' events.

    The dictionaries `actors` and `agents` may be lists of names.
    """
    with calling(reading) as call:
        coders = resolve(call, events, "events")
        made = create_actor_session(
            session_path(session),
            coders.tables(words_as_actors=False),
            team_of(call, judges, double, group, training),
            actors=call.file(actors, "actors", "actor"),
            agents=call.optional_file(agents, "agents", "agent"),
            options=coders.completed(call.options),
            covered=coders.read,
            hide_proposal=hide_proposal,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))
