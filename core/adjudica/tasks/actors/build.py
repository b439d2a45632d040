"""Making a session in which the participants of events are given their actor codes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.database import connect
from adjudica.base.errors import InputError
from adjudica.base.hashes import item_id, new_seed, seeded_key
from adjudica.base.progress import Progress, silent
from adjudica.io.common.tables import Field
from adjudica.io.events.fields import OFFSETS
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources
from adjudica.io.tables.rows import read_rows
from adjudica.model.corpus import FinishedDocuments
from adjudica.model.document import Passage
from adjudica.model.event import Argument, actor_and_agent
from adjudica.model.span import Range
from adjudica.reports.blocks import Report
from adjudica.sampling.dyads import DyadPool, all_events, pool_documents, pool_dyads
from adjudica.sampling.pool import (
    SET_ASIDE_COLUMNS,
    PooledEvent,
    error_at,
    read_section,
    set_aside_rows,
)
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.records import Item
from adjudica.tasks.actors.key import ActorCode, ActorKey, GoldRow
from adjudica.tasks.actors.kind import (
    PARTICIPANT,
    ActorDictionary,
    ActorKind,
    ActorOptions,
    Participant,
)
from adjudica.text.search import find_once, find_span, mention

GROUP = "participants"


@dataclass
class Participants:
    """The participants of some events as items, with their proposed codes and their events."""

    documents: dict[str, str]
    items: dict[str, Item[Participant]] = field(default_factory=dict)
    """The items by id, without their proposals."""
    proposals: dict[str, ActorCode] = field(default_factory=dict)
    events: list[GoldRow] = field(default_factory=list)


def create_actor_session(
    path: Path,
    events: NamedSources,
    team: Team,
    *,
    actors: File,
    agents: File | None,
    options: ReadOptions,
    covered: Mapping[str, FinishedDocuments] | None = None,
    hide_proposal: bool = False,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Make a session in which judges give actor codes to the participants of events.

    `events` are each coder's files, whose source and target columns hold the proposals.
    """
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    dictionary = ActorDictionary(
        read_names(actors, "actor"), read_names(agents, "agent") if agents else []
    )
    with connect() as connection:
        # Events that have no proposals yet look alike, though their participants differ.
        pool = pool_dyads(
            connection, events, options, progress, for_judging=True, keep_repeats=True
        )
        participants = find_participants(pool, seed)
        if not participants.items:
            raise InputError(
                "These events have no participants.",
                remedy="Give their words as source_mention and target_mention, or their offsets.",
            )
        key = ActorKey(
            settings=options.settings(),
            inputs=options.inputs(events),
            seed=seed,
            events=participants.events,
            proposals=participants.proposals,
            read=covered or {},
        )
        items = (
            list(participants.items.values())
            if hide_proposal
            else list(_with_proposals(participants))
        )
        rejected = SET_ASIDE_COLUMNS, set_aside_rows(connection, pool.files)
        batch = Batch(items, participants.documents, key, set_aside=rejected).with_log(
            options, *pool.diagnostics
        )
        session = create_session(
            path, ActorKind(dictionary, ActorOptions(hide_proposal)), batch, team
        )
    read = read_section(pool.accounts, session.batches[-1] / SET_ASIDE)
    return CreatedSession(session, Report("", {}, [read]))


def read_names(file: File, part: str) -> list[str]:
    """Read a .txt of one name a line, or a table with a column for `part`, actor or agent."""
    if file.name.suffix.lower() == ".txt":
        names = {line.strip() for line in file.lines()}
    else:
        field = Field(part, (f"{part}_name", f"{part}s", "name"), required=True, quoted=True)
        names = {row[part] or "" for _, row in read_rows(file, [field])}
    if not (names := names - {""}):
        raise file.error(f"there is no {part} here.", "Give one name a line.")
    return sorted(names, key=lambda name: (name.casefold(), name))


def find_participants(pool: DyadPool, seed: int) -> Participants:
    """Make an item of each distinct source and target, and a gold row of each event."""
    events = all_events(pool)
    documents = pool_documents(pool, (event.doc_id for event in events))
    participants = Participants({name: document.text for name, document in documents.items()})
    for event in events:
        passage = Passage(*(part.strip() for part in event.passage(documents)))
        row: dict[str, str | int | None] = {"coder": event.system, "text": passage.text}
        row |= {"doc_id": event.doc_id, "sentence_number": event.sentence_number}
        row["code"] = event.event.type
        for argument in event.event.arguments:
            spans = argument.span, argument.antecedent
            offsets = (at for span in spans for at in (span.extent if span else (None, None)))
            row |= zip((f"{argument.role}_{name}" for name in OFFSETS), offsets, strict=True)
            row[argument.role] = None
            if place := _locate_mention(pool, event, argument, passage.text):
                is_resolved = argument.antecedent and argument.mention != place[0]
                item = _participant_item(
                    event, passage, *place, argument.mention if is_resolved else None, seed
                )
                row[argument.role], participants.items[item.id] = item.id, item
                # A file without proposals must not hide the one that another file makes.
                code = actor_and_agent(argument.text)
                participants.proposals[item.id] = max(
                    participants.proposals.get(item.id, code), code
                )
        participants.events.append(row)
    return participants


def _locate_mention(
    pool: DyadPool, event: PooledEvent, argument: Argument, shown: str
) -> tuple[str, Range | None] | None:
    """Return a participant's words and range in the sentence, or None if the role is empty."""
    system_text, role = event.text or shown, argument.role
    if words := mention(system_text, argument.span):
        return words, find_span(argument.span, system_text, shown)
    if argument.mention:
        return argument.mention, find_once(argument.mention, shown)
    if not argument.span and not argument.text:
        return None
    raise error_at(
        pool.files[event.file],
        event.row,
        f"nothing says which words are this event's {role}.",
        f"Give {role}_start and {role}_end, counted in characters from the start of the "
        f"sentence, or the words themselves as {role}_mention.",
    )


def _participant_item(
    event: PooledEvent,
    passage: Passage,
    words: str,
    place: Range | None,
    refers_to: str | None,
    seed: int,
) -> Item[Participant]:
    doc_id, (before, text, after) = event.doc_id, passage
    name = item_id(seed, doc_id, event.sentence, words, place, *filter(None, [refers_to]))
    sentence = seeded_key(seed, "document", doc_id), event.sentence_number or 0, event.sentence
    order = *sentence, place[0] if place else -1, name
    marks = ((*place, PARTICIPANT),) if place else ()
    content = Participant(words, marks, refers_to=refers_to, before=before, after=after)
    return Item(name, GROUP, doc_id, order, doc_id, text, content)


def _with_proposals(participants: Participants) -> Iterator[Item]:
    for name, (actor, agent) in participants.proposals.items():
        item = participants.items[name]
        content = replace(item.content, proposed_actor=actor, proposed_agent=agent)
        yield replace(item, content=content)
