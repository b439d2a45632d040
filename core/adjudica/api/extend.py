"""Growing a session of events."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from adjudica.api.arguments import checked
from adjudica.api.call import calling
from adjudica.api.options import draw_size, event_options
from adjudica.api.overview import overview
from adjudica.api.values import Data, EventReading, Result
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.tasks.events.build.create import (
    Display,
)
from adjudica.tasks.events.build.extend import Margin, extend_event_session, extendable_key
from adjudica.tasks.kinds import open_session


@checked
def extend(
    session: str | Path,
    *,
    systems: Mapping[str, Data] | None = None,
    per_code: int | str | None = None,
    budget: int | None = None,
    min_per_code: int | None = None,
    margin: float | None = None,
    plain_text: bool = False,
    actor_names: Data | None = None,
    spell_actors: bool = False,
    progress: Progress = silent,
    **reading: Unpack[EventReading],
) -> Result:
    """Draw more events, or add systems. Items, assignments and decisions so far stay.

    `margin` draws enough for an overall interval of so much each way: 0.02, or 2 for two points.
    """
    # Each code already has the least that the session asked for.
    size = draw_size(per_code, budget, min_per_code or (budget and 1))
    if size and margin is not None:
        raise InputError("--margin sets the size of the draw, as --per-code and --budget do.")
    if not (size or systems or margin is not None):
        remedy = "Give --per-code, --budget, --margin or --system."
        raise InputError("There is nothing to add.", remedy=remedy)
    if margin is not None and not 0 < margin < 50:
        raise InputError(f"{margin:g} is no margin.", remedy="Give 0.02, or 2, for two points.")
    opened = open_session(session)
    key = extendable_key(opened)
    with calling(_as_before(key, reading, systems or {})) as call:
        call.tables.sheets_met.update(key.settings.sheets or ())  # Not all are read again.
        files, options = call.named(systems, "systems"), event_options(call, **reading)
        kept = list(call.held)
        names = call.file(actor_names, "actor_names", "actor", "display")
        made = extend_event_session(
            opened,
            # Nobody asks for half of the scale each way, so from there on a margin is in points.
            size=Margin(margin if margin < 0.5 else margin / 100) if margin else size,
            systems=files,
            options=options,
            display=Display(plain_text, names, spell_actors),
            kept=kept,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary), warnings=made.warnings)
