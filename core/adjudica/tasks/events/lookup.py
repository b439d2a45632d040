"""Finding an item by its document and its event, for a verdict that was given somewhere else."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import cast

from msgspec import DecodeError, Struct
from msgspec.json import decode

from adjudica.base.errors import InputError
from adjudica.io.common.tables import DOC_ID, Field
from adjudica.model.event import DYAD, TRIPLE_ROLES, Argument, Event, Trigger
from adjudica.model.ontology import name_key
from adjudica.session.exchange.importing import Candidates
from adjudica.session.folder import Session
from adjudica.session.kind import ImportRow
from adjudica.session.records import Item
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, EventKind, numbered_arguments, parse_argument_numbers
from adjudica.text.normalize import letters, normalize_value, normalize_words

_NORMALIZERS: Sequence[Callable[[str], str]] = (str.strip, normalize_value, normalize_words)
"""Ever looser: as written, without case and spaces, and without punctuation and articles too."""


class _Filler(Struct):
    role: str
    text: str


class EventLookup:
    """Finds the items of a session of events that a row of a table describes."""

    fields = (
        DOC_ID._replace(required=False),
        Field("text", ("sentence", "sentence_text", "passage"), verbatim=True),
        Field("code", ("type", "event_type", "event_code", "cameo_code", "relation", "rel")),
        Field("trigger", verbatim=True),
        Field("arguments"),
        Field("modifiers"),
        Field("repeat_of"),
        *(Field(role, (f"{role}_name", f"{role}_actor"), verbatim=True) for role in DYAD),
        Field("subject", ("sub", "head"), verbatim=True),
        Field("object", ("obj", "tail"), verbatim=True),
    )

    def __init__(self, session: Session, kind: EventKind) -> None:
        self._session, self._kind = session, kind

    def find(self, cells: ImportRow) -> Candidates | None:
        """Return the items that fit a row best, or None if it describes no event."""
        if not (cells["doc_id"] and cells["code"]):
            return None
        items, events = self._by_document.get(cells["doc_id"], ()), self._readings(cells)
        for looseness, normalize in enumerate(_NORMALIZERS):
            wanted = {_identity(event, normalize) for event in events}
            if alike := [
                item.id
                for item in items
                if _identity(item.content.event, normalize) in wanted and _fits(item, cells)
            ]:
                return Candidates(alike, looseness)
        return Candidates([], 0)

    def restate(self, cells: ImportRow, item: str) -> ImportRow:
        """Return a row whose `wrong_arguments` count in its item's order, and not in its own."""
        if not (cells["arguments"] and (wrong := parse_argument_numbers(cells))):
            return cells
        shown = cast(Item[Claim], self._session.all_items[item]).content.event
        normalize, stated = next(
            (normalize, event)
            for normalize in _NORMALIZERS
            for event in self._readings(cells)
            if _identity(event, normalize) == _identity(shown, normalize)
        )
        theirs = [_filler(argument, normalize) for argument in stated.arguments]
        ours = [_filler(argument, normalize) for argument in numbered_arguments(shown)]
        if theirs == ours:
            return cells
        marked = {theirs[n - 1] if 0 < n <= len(theirs) else None for n in wrong}
        if not marked <= {*ours}:
            remedy = "Count this row's arguments from 1."
            raise InputError("wrong_arguments names no argument of this event.", remedy=remedy)
        numbers = (str(n) for n, filler in enumerate(ours, 1) if filler in marked)
        return {**cells, "wrong_arguments": " ".join(numbers)}

    def _readings(self, cells: ImportRow) -> list[Event]:
        """Return the row's event as it is written, and as the session would show its actors."""
        trigger = Trigger(words) if (words := cells["trigger"]) else None
        arguments, written = _arguments(cells), cells["code"] or ""
        shown = tuple(Argument(a.role, self._actor_names(a.text)) for a in arguments)
        [code, *_] = self._kind.ontology.restore(written) or [written]
        return [Event(code, tuple(some), trigger) for some in (arguments, shown)]

    @cached_property
    def _actor_names(self) -> Callable[[str], str]:
        from adjudica.sampling.actors import ActorNames

        key = self._session.key_as(EventKey)
        return ActorNames(key.actor_names, key.settings.spell_actors).display

    @cached_property
    def _by_document(self) -> dict[str, list[Item[Claim]]]:
        items: dict[str, list[Item[Claim]]] = defaultdict(list)
        for name, item in self._session.all_items.items():
            if name not in self._session.key.repeats:
                items[item.doc_id].append(cast(Item[Claim], item))
        return items


def _arguments(cells: ImportRow) -> list[Argument]:
    if not cells["arguments"]:
        return [Argument(role, text) for role in (*DYAD, *TRIPLE_ROLES) if (text := cells[role])]
    try:
        return [Argument(a.role, a.text) for a in decode(cells["arguments"], type=list[_Filler])]
    except DecodeError as error:
        remedy = 'Write them as [{"role": "Attacker", "text": "rebels"}].'
        raise InputError(f"these arguments cannot be read ({error}).", remedy=remedy) from None


def _filler(argument: Argument, normalize: Callable[[str], str]) -> tuple[str, str]:
    return name_key(argument.role), normalize(argument.text)


def _identity(event: Event, normalize: Callable[[str], str]) -> Hashable:
    arguments = {_filler(a, normalize) for a in numbered_arguments(event) if a.text.strip()}
    kind = normalize(event.type) if normalize is str.strip else name_key(event.type)
    return kind, normalize(event.trigger.text if event.trigger else ""), frozenset(arguments)


def _fits(item: Item[Claim], cells: ImportRow) -> bool:
    """Say whether an item has a row's modifiers, and its passage if the row gives one."""
    stated, shown = (letters(text, str.lower) for text in (cells["text"] or "", item.text))
    marks = (cells["modifiers"] or "", " ".join(item.content.event.modifiers))
    first, second = ({*re.findall(r"\w+", side.casefold())} for side in marks)
    return (stated in shown or shown in stated) and first == second
