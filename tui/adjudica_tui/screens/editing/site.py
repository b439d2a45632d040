"""The span editor on one site and the spans around it."""

from collections.abc import Callable, Sequence

from textual.content import Content

from adjudica.base.text import counted
from adjudica.model.span import Range, Span
from adjudica.session.author import Revision
from adjudica.session.items import Answer, Item
from adjudica.session.judging.editor import SpanEditor
from adjudica.tasks.curation.draft import CurationDraft, GoldState
from adjudica.tasks.curation.kind import Site, chosen
from adjudica_tui.screens.editing.editor import EditorScreen
from adjudica_tui.views.sites import DIGITS, SiteView
from adjudica_tui.widgets.bars import Hint, plain
from adjudica_tui.widgets.ruled import ASKED, OPEN, RuledSpan


class SiteEditor(EditorScreen):
    """Starts from the decision so far, or else from the first version that has a span."""

    def __init__(
        self,
        draft: CurationDraft,
        item: Item[Site],
        document: str | None,
        decide: Callable[[Answer, Sequence[Revision]], object],
    ) -> None:
        """A practice example comes without its document."""
        self._draft, self._item, self._decide = draft, item, decide
        site, self._is_practice = item.content, document is None
        if document is None:
            self._before, decided = GoldState((), {}), None
            editor = SpanEditor(" " * site.offset + item.text, first=site.offset)
        else:
            self._before, decided = draft.standing(item.doc_id), draft.decision(item)
            editor = SpanEditor(document, self._before.pieces)
        spans = chosen(item, decided) if decided else next(filter(None, site.versions))
        super().__init__(editor.taken(item.id, spans), draft.kind.scheme.labels)

    @property
    def home(self) -> Range:
        return self._item.content.extent

    def on_mount(self) -> None:
        self.redraw()
        self.canvas.reveal(self.home)

    def title_bar(self) -> tuple[Content, Content]:
        verdict = self._draft.verdict(self._item, self.editor.pieces)
        others = f"and {counted(len(also), 'other change')}" if (also := self._also()) else ""
        said = self._draft.kind.describe(self._item, verdict)
        return plain("Enter saves ", "bold") + plain(said), plain(others, "bold")

    def head(self, width: int) -> list[Content]:
        verdict = self._draft.verdict(self._item, self.editor.pieces)
        view = SiteView(self._draft.kind)
        return [*view.versions(self._item, width, self.settings, verdict, letters=False), Content()]

    def own_keys(self) -> Sequence[Hint]:
        return [("1 2 …", "take a version"), ("enter", "save"), ("escape", "cancel")]

    def other_marks(self) -> list[RuledSpan]:
        others = (at for name, at in self._before.open.items() if name != self._item.id)
        is_bare = all(piece.owner != self._item.id for piece in self.editor.pieces)
        site = [RuledSpan(Span((self.home,)), ASKED._replace(words="italic"))] if is_bare else []
        return [*site, *(RuledSpan(Span((at,)), OPEN) for at in others)]

    def owner_of(self, span: Span) -> str:
        item = self._item
        return item.id if self._is_practice else self._draft.owner_of(item.doc_id, span, item)

    def other_key(self, action: str) -> None:
        versions = dict(zip(DIGITS, self._item.content.versions, strict=False))
        if action in versions:
            self.change(self.editor.taken(self._item.id, versions[action]))

    def save(self) -> None:
        verdict = self._draft.verdict(self._item, self.editor.pieces)
        if not self.canvas.shows(self.home):
            self.canvas.reveal(self.home)
            self.status.refuse("Not yet: the site was off the screen. Enter again saves.")
        elif self.attempt(lambda: self._decide(verdict, self._also())):
            self.app.pop_screen()

    def cancel(self) -> None:
        self.app.pop_screen()

    def _also(self) -> list[Revision]:
        if self._is_practice:
            return []
        changes = self._draft.revisions(self._item.doc_id, self._before.pieces, self.editor.pieces)
        return [each for each in changes if each.part or each.item != self._item.id]
