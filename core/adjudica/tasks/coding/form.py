"""An event in the making, whose roles are pieces in the span editor."""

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
_OF = "="
"""Before a piece's owner, it makes that of its antecedent."""


def pieces_of(event: Event) -> tuple[EditedSpan, ...]:
    """Each is labelled with its role."""
    pieces = []
    for number, part in enumerate(event.parts):
        role = part.role if isinstance(part, Argument) else TRIGGER.name
        pieces += [EditedSpan(Span(part.span.ranges, role), str(number))] if part.span else []
        if isinstance(part, Argument) and part.antecedent:
            pieces.append(EditedSpan(Span(part.antecedent.ranges, ANTECEDENT), f"{_OF}{number}"))
    return tuple(sorted(pieces))


def antecedent_of(filler: EditedSpan, editor: SpanEditor) -> EditedSpan | None:
    return next((each for each in editor.pieces if each.owner == _OF + filler.owner), None)


def fillers(role: Role, editor: SpanEditor) -> list[EditedSpan]:
    return [p for p in editor.pieces if p.span.label == role.name and not p.owner.startswith(_OF)]


@dataclass(frozen=True)
class EventForm:
    kind: EventCoding
    code: str
    replaces: Event | None = None
    at: int = 0
    """The place of the role that is asked for, or one past the last."""
    wants: Literal["filler", "another", "antecedent"] = "filler"

    @property
    def roles(self) -> Sequence[Role]:
        return [*[TRIGGER] * self.kind.ontology.has_roles, *self.kind.roles(self.code)]

    @property
    def role(self) -> Role | None:
        return self.roles[self.at] if self.at < len(self.roles) else None

    def asking(self, at: int) -> Self:
        return replace(self, at=at % (len(self.roles) + 1), wants="filler")

    def filler(self, editor: SpanEditor) -> EditedSpan | None:
        """The one that is selected, or whose antecedent is."""
        owner = editor.current and editor.current.owner.removeprefix(_OF)
        return next((piece for piece in editor.pieces if piece.owner == owner), None)

    def place_of(self, filler: EditedSpan) -> int:
        return [role.name for role in self.roles].index(filler.span.label)

    def takes_several(self, role: str) -> bool:
        return role != TRIGGER.name and (self.kind.ontology.has_roles or role not in DYAD)

    def marked(self, editor: SpanEditor, words: Range) -> tuple[Self, SpanEditor]:
        """Give the words to what is asked for, and go on to the next role."""
        if self.wants == "antecedent" and (filler := self.filler(editor)):
            antecedent = Span((words,), ANTECEDENT)
            return self.asking(self.at), editor.taken(_OF + filler.owner, [antecedent])
        assert self.role
        editor = editor if self.wants == "another" else _without(editor, fillers(self.role, editor))
        owners = {piece.owner for piece in editor.pieces}
        owner = next(name for name in map(str, count()) if name not in owners)
        return self.asking(self.at + 1), editor.added(
            EditedSpan(Span((words,), self.role.name), owner)
        )

    def cleared(self, editor: SpanEditor) -> tuple[Self, SpanEditor]:
        """Without the selected words, or else the last. Their role is asked for again."""
        if not editor.current:
            filled = [None, *(each for role in self.roles for each in fillers(role, editor))]
            editor = editor.selecting(filled[-1])
        if not (editor.current and (filler := self.filler(editor))):
            return self, editor
        if editor.current != filler:
            return self, editor.dropped().selecting(filler)
        return self.asking(self.place_of(filler)), _without(editor, [filler])

    def retyped(self, editor: SpanEditor, code: str) -> tuple[Self, SpanEditor]:
        """Roles that the new type lacks are left out."""
        form = replace(self, code=code).asking(0)
        lost = [role for role in self.roles if role.name not in {r.name for r in form.roles}]
        editor = _without(editor, [each for role in lost for each in fillers(role, editor)])
        return form, editor

    def event(self, editor: SpanEditor) -> Event:
        trigger, arguments = None, []
        for role in self.roles:
            for piece in fillers(role, editor):
                words, span = piece.span.words(editor.text), Span(piece.span.ranges)
                if role is TRIGGER:
                    trigger = Trigger(words, span)
                    continue
                meant = antecedent_of(piece, editor)
                antecedent = Span(meant.span.ranges) if meant else None
                arguments.append(Argument(role.name, words, span, antecedent))
        return self.kind.event(self.code, arguments, trigger)


def _without(editor: SpanEditor, gone: Sequence[EditedSpan]) -> SpanEditor:
    owners = {piece.owner for piece in gone}
    kept = (piece for piece in editor.pieces if piece.owner.removeprefix(_OF) not in owners)
    return replace(editor, pieces=tuple(kept), at=None)
