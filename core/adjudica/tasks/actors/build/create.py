"""Making a session in which the participants of events are given their actor codes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.database import connect
from adjudica.base.errors import InputError
from adjudica.base.keyed import new_seed
from adjudica.base.progress import Progress, silent
from adjudica.model.corpus import CodedCorpus
from adjudica.pool.account import SET_ASIDE_COLUMNS, read_section, set_aside
from adjudica.pool.options import EventOptions, Systems
from adjudica.pool.reading import load_events
from adjudica.reports.blocks import Report
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.items import Item
from adjudica.tasks.actors.build.dictionary import read_names
from adjudica.tasks.actors.build.participants import Participants, find_participants
from adjudica.tasks.actors.key import ActorKey
from adjudica.tasks.actors.kind import ActorKind, ActorOptions, Dictionary


def create_actor_session(
    path: Path,
    events: Systems,
    team: Team,
    *,
    actors: Path,
    agents: Path | None,
    options: EventOptions,
    covered: Mapping[str, CodedCorpus] | None = None,
    hide_proposal: bool = False,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """`events` are each coder's files, whose source and target columns hold the proposals."""
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    dictionary = Dictionary(
        read_names(actors, "actor"), read_names(agents, "agent") if agents else []
    )
    with connect() as connection:
        # Events that have no proposals yet look alike, though their participants differ.
        loaded = load_events(
            connection, events, options, progress, for_judging=True, keep_repeats=True
        )
        found = find_participants(loaded, seed)
        if not found.items:
            raise InputError(
                "These events have no participants.",
                remedy="Give their words as source_mention and target_mention, or their offsets.",
            )
        key = ActorKey(
            settings=options.settings(),
            inputs=options.inputs(events),
            seed=seed,
            events=found.events,
            proposals=found.proposals,
            read=covered or {},
        )
        items = list(found.items.values()) if hide_proposal else list(_with_proposals(found))
        unused = SET_ASIDE_COLUMNS, set_aside(connection, loaded.files)
        batch = Batch(items, found.documents, key, set_aside=unused)
        session = create_session(
            path, ActorKind(dictionary, ActorOptions(hide_proposal)), batch, team
        )
    read = read_section(loaded.accounts, session.batches[-1] / SET_ASIDE)
    return CreatedSession(session, Report("", {}, [read]), loaded.notices)


def _with_proposals(found: Participants) -> Iterator[Item]:
    for name, (actor, agent) in found.proposals.items():
        item = found.items[name]
        content = replace(item.content, proposed_actor=actor, proposed_agent=agent)
        yield replace(item, content=content)
