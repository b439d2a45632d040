"""The form in which a coder builds an event, whose role fillers are spans in the span editor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, Self

from adjudica.model.event import DYAD, Argument, Event, Trigger
from adjudica.model.ontology import Role
from adjudica.model.span import Range, Span
from adjudica.session.judging.editor import EditedSpan, SpanEditor
from adjudica.tasks.coding.kind import EventCoding

TRIGGER = Role("(trigger)", "The words that report the event.")
ANTECEDENT = "antecedent"
_ANTECEDENT_PREFIX = "="
"""The prefix that turns a filler's owner into the owner of its antecedent."""


def pieces_of(event: Event) -> tuple[EditedSpan, ...]:
    """Return an event's trigger, arguments and antecedents as spans labelled with their roles."""
    pieces = []
    for number, part in enumerate(event.parts):
        role = part.role if isinstance(part, Argument) else TRIGGER.name
        pieces += [EditedSpan(Span(part.span.ranges, role), str(number))] if part.span else []
        if isinstance(part, Argument) and part.antecedent:
            pieces.append(
                EditedSpan(
                    Span(part.antecedent.ranges, ANTECEDENT), f"{_ANTECEDENT_PREFIX}{number}"
                )
            )
    return tuple(sorted(pieces))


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
    replaces: Event | None = None
    at: int = 0
    """The index of the role that is asked for, or one past the last."""
    wants: Literal["filler", "another", "antecedent"] = "filler"

    @property
    def roles(self) -> Sequence[Role]:
        return [*[TRIGGER] * self.kind.ontology.has_roles, *self.kind.roles(self.code)]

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
        return role != TRIGGER.name and (self.kind.ontology.has_roles or role not in DYAD)

    def fill(self, editor: SpanEditor, words: Range) -> tuple[Self, SpanEditor]:
        """Give the words to what is asked for, and go on to the next role."""
        if self.wants == "antecedent" and (filler := self.filler(editor)):
            antecedent = Span((words,), ANTECEDENT)
            return self.ask_for(self.at), editor.replace_owned(
                _ANTECEDENT_PREFIX + filler.owner, [antecedent]
            )
        assert self.role
        editor = (
            editor
            if self.wants == "another"
            else _remove_fillers(editor, fillers(self.role, editor))
        )
        owners = {piece.owner for piece in editor.pieces}
        owner = next(name for name in map(str, count()) if name not in owners)
        return self.ask_for(self.at + 1), editor.add(
            EditedSpan(Span((words,), self.role.name), owner)
        )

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
        trigger, arguments = None, []
        for role in self.roles:
            for piece in fillers(role, editor):
                words, span = piece.span.words(editor.text), Span(piece.span.ranges)
                if role is TRIGGER:
                    trigger = Trigger(words, span)
                    continue
                referent = antecedent_of(piece, editor)
                antecedent = Span(referent.span.ranges) if referent else None
                arguments.append(Argument(role.name, words, span, antecedent))
        return self.kind.event(self.code, arguments, trigger)


def _remove_fillers(editor: SpanEditor, removed: Sequence[EditedSpan]) -> SpanEditor:
    owners = {piece.owner for piece in removed}
    remaining = (
        piece
        for piece in editor.pieces
        if piece.owner.removeprefix(_ANTECEDENT_PREFIX) not in owners
    )
    return replace(editor, pieces=tuple(remaining), selected_index=None)
