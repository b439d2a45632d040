"""Making a session of events."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, Unpack

from adjudica.api.arguments import checked
from adjudica.api.call import calling
from adjudica.api.options import draw_size
from adjudica.api.overview import overview, team_of
from adjudica.api.values import Data, EventReading, Result
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.sampling.sizes import DrawSize
from adjudica.session.folder import session_path
from adjudica.tasks.events.build.create import (
    Design,
    Display,
    compare_event_designs,
    create_event_session,
)


@checked
def new_events(
    session: str | Path,
    *,
    systems: Mapping[str, Data],
    judges: Iterable[str] = (),
    per_code: int | str | None = None,
    budget: int | None = None,
    min_per_code: int | None = None,
    dry_run: bool = False,
    double: float = 0.1,
    seed: int | None = None,
    order: Literal["shuffled", "document", "rounds"] | None = None,
    conditions: bool = False,
    ask_subcode: bool = False,
    training: Data | None = None,
    group: str | None = None,
    plain_text: bool = False,
    actor_names: Data | None = None,
    spell_actors: bool = False,
    progress: Progress = silent,
    **reading: Unpack[EventReading],
) -> Result:
    """Draw events from each system's output, to be judged blind.

    `per_code` is a number or "all", and `budget` takes its place. The same inputs and `seed` give
    the same session. With `dry_run` nothing is made, and the result compares the designs.
    """
    if order not in (None, "shuffled", "document", "rounds"):
        raise InputError(f"The order is shuffled, document or rounds, not {order!r}.")
    size = draw_size(per_code, budget, min_per_code) or (
        DrawSize(None) if conditions else DrawSize()
    )
    design = Design(
        size, order or ("document" if conditions else "shuffled"), conditions, ask_subcode
    )
    with calling(reading) as call:
        files, options = call.named(systems, "systems"), call.options
        if dry_run:
            report, doubts = compare_event_designs(files, options, design, double, progress)
            return call.result(report, doubts)
        names = call.optional_file(actor_names, "actor_names", "actor", "display")
        made = create_event_session(
            session_path(session),
            files,
            team_of(call, judges, double, group, training),
            options=options,
            design=design,
            display=Display(plain_text, names, spell_actors),
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))
