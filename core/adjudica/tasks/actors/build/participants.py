"""The participants of events as items: one for each mention, however many events share it."""

from dataclasses import dataclass, field

from adjudica.base.keyed import item_id, keyed
from adjudica.formats.events.fields import OFFSETS
from adjudica.language.marks import find_once, mention, place_of
from adjudica.model.actor import actor_and_agent
from adjudica.model.document import Passage
from adjudica.model.event import Argument
from adjudica.model.span import Range
from adjudica.pool.account import error_at
from adjudica.pool.fetch import documents_of, every_event
from adjudica.pool.pooled import PooledEvent
from adjudica.pool.reading import LoadedEvents
from adjudica.session.items import Item
from adjudica.tasks.actors.key import ActorCode, GoldRow
from adjudica.tasks.actors.kind import PARTICIPANT, Participant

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
