"""Making a session of events or of their actors, and growing one."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, Unpack

from msgspec import UNSET

from adjudica.api.arguments import checked
from adjudica.api.call import calling, listed
from adjudica.api.options import draw_size, event_options
from adjudica.api.overview import overview, team_of
from adjudica.api.people import resolve
from adjudica.api.values import Data, EventReading, FileReading, People, Result
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.pool.sizes import Size
from adjudica.session.folder import session_path
from adjudica.tasks.actors.build.create import create_actor_session
from adjudica.tasks.events.build.create import (
    Design,
    Display,
    compare_event_designs,
    create_event_session,
)
from adjudica.tasks.events.build.extend import Margin, extend_event_session, extendable_key
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session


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
    size = draw_size(per_code, budget, min_per_code) or (Size(None) if conditions else Size())
    design = Design(
        size, order or ("document" if conditions else "shuffled"), conditions, ask_subcode
    )
    with calling(reading) as call:
        files, options = call.named(systems, "systems"), event_options(call, **reading)
        if dry_run:
            report, doubts = compare_event_designs(files, options, design, double, progress)
            return call.result(report, warnings=doubts)
        kept = list(call.held)
        names = call.file(actor_names, "actor_names", "actor", "display")
        made = create_event_session(
            session_path(session),
            files,
            team_of(call, judges, double, group, training),
            options=options,
            design=design,
            display=Display(plain_text, names, spell_actors),
            seed=seed,
            kept=kept,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary), warnings=made.warnings)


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
            actors=call.one(actors, "actors", "actor"),
            agents=call.file(agents, "agents", "agent"),
            options=coders.completed(event_options(call, **reading)),
            covered=coders.read,
            hide_proposal=hide_proposal,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary), warnings=made.warnings)
