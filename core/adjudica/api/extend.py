"""Growing a session of events."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from msgspec import UNSET

from adjudica.api.arguments import checked
from adjudica.api.call import calling, listed
from adjudica.api.options import draw_size
from adjudica.api.overview import overview
from adjudica.api.values import Data, EventReading, FileReading, Result
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.tasks.events.build.create import (
    Display,
)
from adjudica.tasks.events.build.extend import Margin, extend_event_session, extendable_key
from adjudica.tasks.events.key import EventKey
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
    with calling(reading, **_as_before(key, reading, systems or {})) as call:
        call.log.used_sheets.update(key.settings.sheets or ())  # Not all are read again.
        files, options = call.named(systems, "systems"), call.options
        names = call.optional_file(actor_names, "actor_names", "actor", "display")
        made = extend_event_session(
            opened,
            # Nobody asks for half of the scale each way, so from there on a margin is in points.
            size=Margin(margin if margin < 0.5 else margin / 100) if margin else size,
            systems=files,
            options=options,
            display=Display(plain_text, names, spell_actors),
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))


def _as_before(key: EventKey, given: FileReading, systems: Iterable[str]) -> FileReading:
    """A session reads its inputs as it did. With new systems, a bare sheet is theirs alone."""
    stored, added = key.settings, [f"{name}:" for name in systems if name not in key.systems]
    sheets = [
        owner + sheet
        for sheet in listed(given.get("sheets") or ())
        for owner in (added if added and ":" not in sheet else [""])
    ]
    missing = given.get("missing")
    return {
        "encoding": given.get("encoding") or stored.encoding or None,
        "sheets": list(dict.fromkeys([*(stored.sheets or ()), *sheets])),
        "missing": stored.missing if missing is None and stored.missing is not UNSET else missing,
    }
