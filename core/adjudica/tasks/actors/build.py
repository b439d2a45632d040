"""Making a session in which the participants of events are given their actor codes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.database import connect
from adjudica.base.errors import InputError
from adjudica.base.hashes import item_id, keyed, new_seed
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
from adjudica.sampling.dyads import LoadedEvents, documents_of, every_event, pool_dyads
from adjudica.sampling.pool import SET_ASIDE_COLUMNS, PooledEvent, error_at, read_section, set_aside
from adjudica.session.batches import SET_ASIDE, Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.records import Item
from adjudica.tasks.actors.key import ActorCode, ActorKey, GoldRow
from adjudica.tasks.actors.kind import PARTICIPANT, ActorKind, ActorOptions, Dictionary, Participant
from adjudica.text.search import find_once, mention, place_of


def read_names(file: File, part: str) -> list[str]:
    """Read a .txt of one name a line, or a table with a column for `part`, actor or agent."""
    if file.name.suffix.lower() == ".txt":
        names = {line.strip() for line in file.lines()}
    else:
        field = Field(part, (f"{part}_name", f"{part}s", "name"), required=True)
        names = {row[part] or "" for _, row in read_rows(file, [field])}
    if not (names := names - {""}):
        raise file.error(f"there is no {part} here.", "Give one name a line.")
    return sorted(names, key=lambda name: (name.casefold(), name))


GROUP = "participants"


@dataclass
class Participants:
    documents: dict[str, str]
    items: dict[str, Item[Participant]] = field(default_factory=dict)
    """Without their proposals."""
    proposals: dict[str, ActorCode] = field(default_factory=dict)
    events: list[GoldRow] = field(default_factory=list)


def find_participants(loaded: LoadedEvents, seed: int) -> Participants:
    events = every_event(loaded)
    documents = documents_of(loaded, (each.doc_id for each in events))
    found = Participants({name: each.text for name, each in documents.items()})
    for each in events:
        passage = Passage(*(part.strip() for part in each.passage(documents)))
        row: dict[str, str | int | None] = {"coder": each.system, "text": passage.text}
        row |= {"doc_id": each.doc_id, "sentence_number": each.sentence_number}
        row["code"] = each.event.type
        for argument in each.event.arguments:
            spans = argument.span, argument.antecedent
            offsets = (at for span in spans for at in (span.extent if span else (None, None)))
            row |= zip((f"{argument.role}_{name}" for name in OFFSETS), offsets, strict=True)
            row[argument.role] = None
            if place := _mention(loaded, each, argument, passage.text):
                is_resolved = argument.antecedent and argument.mention != place[0]
                item = _item(each, passage, *place, argument.mention if is_resolved else None, seed)
                row[argument.role], found.items[item.id] = item.id, item
                # A file without proposals must not hide the one that another file makes.
                code = actor_and_agent(argument.text)
                found.proposals[item.id] = max(found.proposals.get(item.id, code), code)
        found.events.append(row)
    return found


def _mention(
    loaded: LoadedEvents, each: PooledEvent, argument: Argument, shown: str
) -> tuple[str, Range | None] | None:
    """A participant's words and their place in the sentence. None if the event lacks this role."""
    own, role = each.text or shown, argument.role
    if words := mention(own, argument.span):
        return words, place_of(argument.span, own, shown)
    if argument.mention:
        return argument.mention, find_once(argument.mention, shown)
    if not argument.span and not argument.text:
        return None
    raise error_at(
        loaded.files[each.file],
        each.row,
        f"nothing says which words are this event's {role}.",
        f"Give {role}_start and {role}_end, counted in characters from the start of the "
        f"sentence, or the words themselves as {role}_mention.",
    )


def _item(
    each: PooledEvent,
    passage: Passage,
    words: str,
    place: Range | None,
    meant: str | None,
    seed: int,
) -> Item[Participant]:
    doc_id, (before, text, after) = each.doc_id, passage
    name = item_id(seed, doc_id, each.sentence, words, place, *filter(None, [meant]))
    sentence = keyed(seed, "document", doc_id), each.sentence_number or 0, each.sentence
    order = *sentence, place[0] if place else -1, name
    marks = ((*place, PARTICIPANT),) if place else ()
    content = Participant(words, marks, refers_to=meant, before=before, after=after)
    return Item(name, GROUP, doc_id, order, doc_id, text, content)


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
    """`events` are each coder's files, whose source and target columns hold the proposals."""
    check_new(path, team)
    seed = new_seed() if seed is None else seed
    dictionary = Dictionary(
        read_names(actors, "actor"), read_names(agents, "agent") if agents else []
    )
    with connect() as connection:
        # Events that have no proposals yet look alike, though their participants differ.
        loaded = pool_dyads(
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
        batch = Batch(items, found.documents, key, set_aside=unused).with_log(
            options, *loaded.diagnostics
        )
        session = create_session(
            path, ActorKind(dictionary, ActorOptions(hide_proposal)), batch, team
        )
    read = read_section(loaded.accounts, session.batches[-1] / SET_ASIDE)
    return CreatedSession(session, Report("", {}, [read]))


def _with_proposals(found: Participants) -> Iterator[Item]:
    for name, (actor, agent) in found.proposals.items():
        item = found.items[name]
        content = replace(item.content, proposed_actor=actor, proposed_agent=agent)
        yield replace(item, content=content)
