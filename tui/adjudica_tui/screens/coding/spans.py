"""Marking labelled spans. It is the span editor as it is, but for saving every edit at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from textual import events
from textual.content import Content

from adjudica.model.span import Span
from adjudica.session.judging.editor import Edge, EditedSpan, SpanEditor
from adjudica.tasks.coding.draft import CodingDraft
from adjudica.tasks.coding.kind import Annotation, SpanCoding
from adjudica_tui.bursts import Burst
from adjudica_tui.screens.coding.document import CodingScreen
from adjudica_tui.screens.editing.editor import EDITING_HELP
from adjudica_tui.widgets.bars import Hint, plain
from adjudica_tui.widgets.excerpt import wrap_truncated

_HINTS = [("a", "add"), ("tab", "select"), ("[ ]", "start"), ("← →", "end"), ("r", "relabel")]
_HINTS += [("x", "drop"), ("s", "split"), ("/", "find")]


class SpanScreen(CodingScreen):
    """The screen for coding labelled spans."""

    TAKES_NEW_LABELS = False

    def __init__(self, draft: CodingDraft, can_switch_role: bool, welcome: str) -> None:
        super().__init__(draft, can_switch_role, welcome)
        self.guidelines = cast(SpanCoding, draft.kind).guidelines

    def remarks(self) -> list[Content]:
        """Add the guideline of the selected span's label."""
        selected, (width, height) = self.editor.current, self.panel_size
        text = self.guidelines.describe([selected.span.label] if selected else [])
        lines = wrap_truncated(plain(text, "dim"), width, max(height // 3, 1)) if text else []
        return [*super().remarks(), *lines]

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
