"""Marking labelled spans. It is the span editor as it is, but for saving every edit at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from textual import events

from adjudica.model.span import Span
from adjudica.session.judging.editor import Edge, EditedSpan, SpanEditor
from adjudica.tasks.coding.kind import Annotation, SpanCoding
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.coding.document import CodingScreen
from adjudica_tui.screens.dialogs import ListPicker
from adjudica_tui.screens.editing.editor import EDITING_HELP
from adjudica_tui.widgets.bars import Hint

_HINTS = [("a", "add"), ("tab", "select"), ("[ ]", "start"), ("← →", "end"), ("r", "relabel")]
_HINTS += [("x", "drop"), ("s", "split"), ("/", "find")]


class SpanScreen(CodingScreen):
    """The screen for coding labelled spans."""

    @property
    def selected(self) -> Annotation | None:
        return self.editor.current.span if self.editor.current else None

    def select(self, annotation: Annotation | None) -> None:
        editor = replace(
            self.editor, pieces=tuple(map(EditedSpan, self.answer.spans)), selected_index=None
        )
        self.show(editor.select(EditedSpan(annotation)) if isinstance(annotation, Span) else editor)

    def change(self, editor: SpanEditor, edge: Edge | None = None) -> None:
        selected = editor.current.span if editor.current else None
        if self.revise([piece.span for piece in editor.pieces], selected):
            self.show(self.editor, edge)
            self.status.say("Saved.")

    def hints(self) -> Sequence[Sequence[Hint]]:
        return (
            super().hints() if self.is_jumping else [_HINTS if self.item else [], self.task_keys()]
        )

    def marking_help(self) -> Sequence[Hint]:
        return [*EDITING_HELP, ("enter", "after a first word, take the phrase that is offered")]

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        return super().accepts_fast_key(key, burst) and (
            self.is_jumping or key.key not in ("j", "s")
        )

    def known_labels(self) -> list[str]:
        return list(cast(SpanCoding, self.kind).labels)

    def label_picker(self, title: str, then: Callable[[str], object]) -> ListPicker:
        """Offer only the scheme's labels, as a coder cannot make one up."""
        labels = self.known_labels()
        return ListPicker(title, labels, lambda index: then(labels[index]))
