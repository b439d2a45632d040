"""The span editor for a curator: on one site, or on a whole document with the gold so far."""

import time
from collections.abc import Callable, Mapping, Sequence

from msgspec import convert
from textual.content import Content

from adjudica.base.text import plural
from adjudica.model.link import Annotation, Link, links_among
from adjudica.model.span import Range, Span
from adjudica.session.author import Revision
from adjudica.session.records import Answer, Item
from adjudica.session.unsaved import Edits
from adjudica.tasks.curation.draft import CurationDraft, GoldEdit, GoldState
from adjudica.tasks.curation.editor import GoldEditor
from adjudica.tasks.curation.kind import Site, Version, chosen_version
from adjudica_tui.screens.dialogs import ListPicker
from adjudica_tui.screens.editing.links import LinkEditorScreen, at_most
from adjudica_tui.settings import DIGITS
from adjudica_tui.views.site_blocks import version_blocks
from adjudica_tui.views.sites import SiteView
from adjudica_tui.widgets.bars import Hint, plain
from adjudica_tui.widgets.canvas import ASKED, OPEN, RuledSpan


def document_picker(documents: Mapping[str, str], then: Callable[[str], object]) -> ListPicker:
    """Return a list of the documents, which passes on the id of the one chosen."""
    names = sorted(documents)
    rows = [f"{name} · {' '.join(documents[name][:80].split())}" for name in names]
    return ListPicker("Which document?", rows, lambda index: then(names[index]))


def _redo(screen: LinkEditorScreen, edits: Edits) -> None:
    """Make an earlier sitting's edit again, as one step that can be undone."""
    edit, editor = convert(edits["gold"], GoldEdit[Annotation]), screen.editor
    edited = editor.holding(edit.apply(editor.everything))
    screen.change(edited.select(next((p for p in edited.pieces if p in edit.added), None)))


class DocumentEditor(LinkEditorScreen):
    """An editor of a whole document, in which Enter saves and stays.

    `on_close` gets a message for the screen beneath, whose decisions may have changed.
    """

    def __init__(
        self,
        draft: CurationDraft,
        documents: Mapping[str, str],
        doc_id: str,
        on_close: Callable[[str], object],
        site: Item[Site] | None = None,
    ) -> None:
        self._draft, self._documents, self._doc_id = draft, documents, doc_id
        self._site, self._on_close = site, on_close
        self._saved, self._since = draft.standing(doc_id), time.monotonic()
        super().__init__(
            GoldEditor(documents[doc_id]).holding(self._saved.everything), draft.kind.scheme
        )

    @property
    def home(self) -> Range | None:
        return self._site.content.extent if self._site else None

    def on_mount(self) -> None:
        self.redraw()
        if self.home:
            self.canvas.reveal(self.home)

    def unsaved_edits(self) -> Edits:
        edit = GoldEdit.between(self._saved.everything, self.editor.everything)
        return {"document": self._doc_id, "gold": edit} if edit else {}

    def restore_edits(self, edits: Edits) -> None:
        _redo(self, edits)

    def title_bar(self) -> tuple[Content, Content]:
        editor = self.editor
        spans = plural(len({piece.span for piece in editor.pieces}), "span")
        counts = f" · {spans} · {plural(len(self._saved.open), 'open site')}"
        progress = f"{self.canvas.visible_range[1] * 100 // max(len(editor.text), 1)}%"
        state = plain(" NOT SAVED ", "bold reverse") + " " if self._is_changed else Content()
        return plain("The gold so far", "bold") + counts, state + progress

    def task_keys(self) -> Sequence[Hint]:
        leave = ("escape", "cancel" if self._is_changed else "close")
        return [("enter", "save"), leave, ("document", "documents")]

    def other_marks(self) -> list[RuledSpan]:
        return [RuledSpan(Span((at,)), OPEN) for at in self._draft.marks_of(self._saved.open)]

    def owner_of(self, span: Span) -> str:
        return self._draft.owner_of(self._doc_id, span, None)

    def other_key(self, action: str) -> None:
        if action == "undo":
            self.attempt(self._undo)
        elif action in ("quit", "document") and self._is_changed:
            self.status.refuse("Not yet. Enter saves your edits, and Esc cancels them.")
        elif action == "quit":
            self._close()
        elif action == "document":
            self.app.push_screen(document_picker(self._documents, self._open))

    def save(self) -> None:
        revisions = self._draft.revisions(
            self._doc_id, self._saved.everything, self.editor.everything
        )
        if not revisions:
            self.status.say("Nothing has changed.")
        elif self.attempt(lambda: self._draft.save(revisions, time.monotonic() - self._since)):
            self._reload()
            self.status.say("Saved.")

    def cancel(self) -> None:
        if self._is_changed:
            self._reload()
            self.status.say("Your edits are cancelled.")
        else:
            self._close()

    @property
    def _is_changed(self) -> bool:
        return {*self.editor.everything} != {*self._saved.everything}

    def _undo(self) -> None:
        before = self._saved
        if self._draft.undo() is None:
            self.status.say("There is nothing to undo.")
            return
        self._reload()
        changed = sorted({*before.everything} ^ {*self._saved.everything})
        if not changed:
            self._close("Undone.")
            return
        self.canvas.reveal(changed[0][0].extent)
        self.redraw()
        self.status.say("Undone.")

    def _reload(self) -> None:
        self._saved, self._since = self._draft.standing(self._doc_id), time.monotonic()
        selected = self.editor.current
        self.editor = self.editor.holding(self._saved.everything).select(selected)
        self.history.clear()
        self.redraw()

    def _open(self, doc_id: str) -> None:
        self.app.switch_screen(DocumentEditor(self._draft, self._documents, doc_id, self._on_close))

    def _close(self, message: str = "") -> None:
        self.app.pop_screen()
        self._on_close(message)


class SiteEditor(LinkEditorScreen):
    """An editor of one site.

    It starts from the decision so far, or the first version that is not empty.
    """

    def __init__(
        self,
        draft: CurationDraft,
        item: Item[Site],
        document: str | None,
        decide: Callable[[Answer, Sequence[Revision]], object],
    ) -> None:
        """Open a site, whose `document` is None in a practice example."""
        self._draft, self._item, self._decide = draft, item, decide
        site, self._is_practice = item.content, document is None
        if document is None:
            self._before, decided = GoldState((), {}), None
            editor = GoldEditor(" " * site.offset + item.text, first=site.offset)
        else:
            self._before, decided = draft.standing(item.doc_id), draft.decision(item)
            editor = GoldEditor(document).holding(self._before.everything)
        spans = chosen_version(item, decided) if decided else next(filter(None, site.versions))
        super().__init__(editor.take(item.id, spans), draft.kind.scheme)
        self._first_pieces = self.editor.everything

    @property
    def home(self) -> Range:
        return self._item.content.extent

    def on_mount(self) -> None:
        self.redraw()
        self.canvas.reveal(self.home)

    def unsaved_edits(self) -> Edits:
        edit = GoldEdit.between(self._first_pieces, self.editor.everything)
        return {"gold": edit} if edit else {}

    def restore_edits(self, edits: Edits) -> None:
        _redo(self, edits)

    def title_bar(self) -> tuple[Content, Content]:
        verdict = self._draft.verdict(self._item, self.editor.everything)
        others = (
            f"and {plural(len(also), 'other change')}" if (also := self._other_revisions()) else ""
        )
        description = self._draft.kind.describe(self._item, verdict)
        return plain("Enter saves ", "bold") + plain(description), plain(others, "bold")

    def head(self, width: int) -> list[Content]:
        """Show the versions if each takes a line, or else the site as it stands in the editor."""
        verdict, versions = (
            self._draft.verdict(self._item, self.editor.everything),
            self._item.content.versions,
        )
        view = SiteView(self._draft.kind)
        lines = view.versions(self._item, width, self.settings, verdict, letters=False)
        if len(lines) > len(versions) or links_among(self._at_site):
            name = plain(f"{verdict.verdict}  ", "bold $text-accent")
            rivals = [version for version in versions if version != self._at_site]
            block = version_blocks([self._at_site, *rivals], [name], self.editor.text, 0, width)
            lines = at_most(block, self.app.size.height // 3)
        return [*lines, Content()]

    def links_above(self) -> list[Link]:
        return [*links_among(self._at_site)]

    @property
    def _at_site(self) -> Version:
        return tuple(member for member, owner in self.editor.everything if owner == self._item.id)

    def task_keys(self) -> Sequence[Hint]:
        return [("1 2 …", "version"), ("enter", "save"), ("escape", "cancel")]

    def other_marks(self) -> list[RuledSpan]:
        others = self._draft.marks_of(self._before.open.keys() - {self._item.id})
        is_bare = not self._at_site
        site = (
            [RuledSpan(Span(tuple(self._item.content.marks)), ASKED._replace(words="italic"))]
            if is_bare
            else []
        )
        return [*site, *(RuledSpan(Span((at,)), OPEN) for at in others)]

    def owner_of(self, span: Span) -> str:
        item = self._item
        return item.id if self._is_practice else self._draft.owner_of(item.doc_id, span, item)

    def other_key(self, action: str) -> None:
        versions = dict(zip(DIGITS, self._item.content.versions, strict=False))
        if action in versions:
            self.change(self.editor.take(self._item.id, versions[action]))

    def save(self) -> None:
        verdict = self._draft.verdict(self._item, self.editor.everything)
        if not self.canvas.shows(self.home):
            self.canvas.reveal(self.home)
            self.status.refuse("Not yet: the site was off the screen. Enter again saves.")
        elif self.attempt(lambda: self._decide(verdict, self._other_revisions())):
            self.app.pop_screen()

    def cancel(self) -> None:
        self.app.pop_screen()

    def _other_revisions(self) -> list[Revision]:
        if self._is_practice:
            return []
        changes = self._draft.revisions(
            self._item.doc_id, self._before.everything, self.editor.everything
        )
        return [revision for revision in changes if revision.part or revision.item != self._item.id]
