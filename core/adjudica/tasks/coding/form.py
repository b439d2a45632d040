"""The form in which a coder builds an event, whose role fillers are spans in the span editor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, Self

from msgspec import Struct, structs

from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import Role
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import EditedSpan, SpanEditor
from adjudica.tasks.coding.kind import EventCoding, with_words

TRIGGER = Role("(trigger)", "The words that report the event.")
_NO_EVENT = Event("")
ANTECEDENT = "antecedent"
_ANTECEDENT_PREFIX = "="
"""The prefix that turns a filler's owner into the owner of its antecedent."""


def pieces_of(event: Event) -> tuple[EditedSpan, ...]:
    """Return an event's trigger, arguments and antecedents as spans labelled with their roles."""
    pieces = []
    for number, part in enumerate(event.parts):
        role = _role_of(part)
        pieces += [EditedSpan(Span(part.span.ranges, role), str(number))] if part.span else []
        if isinstance(part, Argument) and part.antecedent:
            pieces.append(
                EditedSpan(
                    Span(part.antecedent.ranges, ANTECEDENT), f"{_ANTECEDENT_PREFIX}{number}"
                )
            )
    return tuple(sorted(pieces))


def _role_of(part: Trigger | Argument) -> str:
    return part.role if isinstance(part, Argument) else TRIGGER.name


def antecedent_of(filler: EditedSpan, editor: SpanEditor) -> EditedSpan | None:
    """Return the span that a filler refers to, if one is marked."""
    return next(
        (piece for piece in editor.pieces if piece.owner == _ANTECEDENT_PREFIX + filler.owner), None
    )


def fillers(role: Role, editor: SpanEditor) -> list[EditedSpan]:
    """Return the spans that fill a role."""
    return [
        p
        for p in editor.pieces
        if p.span.label == role.name and not p.owner.startswith(_ANTECEDENT_PREFIX)
    ]


@dataclass(frozen=True)
class EventForm:
    """An event's type and the role that is asked for next. An edit returns a new form."""

    kind: EventCoding
    code: str
    original: Event = _NO_EVENT
    """The event that is edited or copied. All of it that the form does not change is kept."""
    is_edit: bool = False
    """Whether the result takes the original's place."""
    refilled: tuple[str, ...] = ()
    """The roles that were given other words, in place of any that have no place in the text."""
    at: int = 0
    """The index of the role that is asked for, or one past the last."""
    wants: Literal["filler", "another", "antecedent"] = "filler"

    @property
    def replaces(self) -> Event | None:
        return self.original if self.is_edit else None

    @property
    def roles(self) -> Sequence[Role]:
        """The roles in order. A trigger that the ontology does not ask for comes last."""
        roles = self.kind.roles(self.code)
        if self.kind.ontology.has_roles and not self.kind.ontology.codes[self.code].is_relation:
            return [TRIGGER, *roles]
        return [*roles, TRIGGER] if self.original.trigger else roles

    def unplaced(self, role: Role) -> list[Trigger | Argument]:
        """Return the original's fillers of a role that have no place in the text, and are kept."""
        parts = () if role.name in self.refilled else self.original.parts
        return [
            part for part in parts if part.text and not part.span and _role_of(part) == role.name
        ]

    @property
    def role(self) -> Role | None:
        return self.roles[self.at] if self.at < len(self.roles) else None

    def ask_for(self, at: int) -> Self:
        """Return the form as it asks for the filler of the role with this index."""
        return replace(self, at=at % (len(self.roles) + 1), wants="filler")

    def filler(self, editor: SpanEditor) -> EditedSpan | None:
        """Return the filler that is selected, or whose antecedent is."""
        owner = editor.current and editor.current.owner.removeprefix(_ANTECEDENT_PREFIX)
        return next((piece for piece in editor.pieces if piece.owner == owner), None)

    def role_index(self, filler: EditedSpan) -> int:
        return [role.name for role in self.roles].index(filler.span.label)

    def takes_several(self, role: str) -> bool:
        return role != TRIGGER.name and role not in self.kind.single_roles(self.code)

    def fill(self, editor: SpanEditor, words: Range) -> tuple[Self, SpanEditor]:
        """Give the words to what is asked for, and go on to the next role."""
        if self.wants == "antecedent" and (filler := self.filler(editor)):
            antecedent = Span((words,), ANTECEDENT)
            return self.ask_for(self.at), editor.replace_owned(
                _ANTECEDENT_PREFIX + filler.owner, [antecedent]
            )
        assert self.role
        form = self.ask_for(self.at + 1)
        if self.wants != "another":
            form = replace(form, refilled=(*self.refilled, self.role.name))
            editor = _remove_fillers(editor, fillers(self.role, editor))
        # The first numbers stand for the original's parts, whose codes go with their owners.
        owners = {piece.owner for piece in editor.pieces}
        owner = next(n for n in map(str, count(len(self.original.parts))) if n not in owners)
        return form, editor.add(EditedSpan(Span((words,), self.role.name), owner))

    def clear_filler(self, editor: SpanEditor) -> tuple[Self, SpanEditor]:
        """Remove the selected filler, or else the last, and ask for its role again."""
        if not editor.current:
            filled = [None, *(piece for role in self.roles for piece in fillers(role, editor))]
            editor = editor.select(filled[-1])
        if not (editor.current and (filler := self.filler(editor))):
            return self, editor
        if editor.current != filler:
            return self, editor.drop().select(filler)
        return self.ask_for(self.role_index(filler)), _remove_fillers(editor, [filler])

    def change_type(self, editor: SpanEditor, code: str) -> tuple[Self, SpanEditor]:
        """Change the event's type, and drop the fillers of roles that the new type lacks."""
        form = replace(self, code=code).ask_for(0)
        lost = [role for role in self.roles if role.name not in {r.name for r in form.roles}]
        editor = _remove_fillers(
            editor, [piece for role in lost for piece in fillers(role, editor)]
        )
        return form, editor

    def event(self, editor: SpanEditor) -> Event:
        """Return the event as it is filled in so far."""
        parts = [
            part
            for role in self.roles
            for part in (
                *self.unplaced(role),
                *(self._part(piece, editor) for piece in fillers(role, editor)),
            )
        ]
        trigger = next((part for part in parts if isinstance(part, Trigger)), None)
        arguments = [part for part in parts if isinstance(part, Argument)]
        event = self.kind.event(self.code, arguments, trigger)
        return structs.replace(
            self.original, type=self.code, arguments=event.arguments, trigger=trigger
        )

    def _part(self, filler: EditedSpan, editor: SpanEditor) -> Trigger | Argument:
        """Return a filler as a part of the event, with all else that the original has for it."""
        role, span = filler.span.label, Span(filler.span.ranges)
        if role == TRIGGER.name:
            return Trigger(span.words(editor.text), span)
        same_words = (a for a in self.original.arguments if (a.role, a.span) == (role, span))
        by_owner = {str(number): part for number, part in enumerate(self.original.parts)}
        argument = by_owner.get(filler.owner) or next(same_words, Argument(role, ""))
        assert isinstance(argument, Argument)
        referent = antecedent_of(filler, editor)
        return structs.replace(
            with_words(argument, span, editor.text),
            antecedent=Span(referent.span.ranges) if referent else None,
        )


class UnsavedEvent(Struct, frozen=True):
    """A form and its words as they are kept between two sittings."""

    code: str
    original: Event
    is_edit: bool
    refilled: tuple[str, ...]
    at: int
    pieces: tuple[EditedSpan, ...]

    @classmethod
    def of(cls, form: EventForm, editor: SpanEditor) -> Self:
        return cls(form.code, form.original, form.is_edit, form.refilled, form.at, editor.pieces)

    def reopen(self, kind: EventCoding, text: str) -> tuple[EventForm, SpanEditor]:
        form = EventForm(kind, self.code, self.original, self.is_edit, self.refilled, self.at)
        return form, SpanEditor(text, self.pieces)


def _remove_fillers(editor: SpanEditor, removed: Sequence[EditedSpan]) -> SpanEditor:
    owners = {piece.owner for piece in removed}
    remaining = (
        piece
        for piece in editor.pieces
        if piece.owner.removeprefix(_ANTECEDENT_PREFIX) not in owners
    )
    return replace(editor, pieces=tuple(remaining), selected_index=None)
