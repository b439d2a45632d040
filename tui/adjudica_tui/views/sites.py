"""Curation: a site where annotators differ, and the keys and editors that decide it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.content import Content

from adjudica.base.text import plural, printable_lines
from adjudica.model.span import Span
from adjudica.session.author import Revision
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review
from adjudica.session.records import Answer, Item
from adjudica.session.unsaved import Edits
from adjudica.tasks.curation.draft import (
    CurationDraft,
    CuratorDraft,
    GoldEventDraft,
    SupervisorCurationDraft,
)
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import NONE, CurationAnswer, CurationKind, Site, span_text
from adjudica.text.lookup import Lookup
from adjudica_tui.base import BaseScreen
from adjudica_tui.settings import DIGITS, Settings
from adjudica_tui.views.site_versions import event_version_lines, version_lines
from adjudica_tui.views.view import SECONDARY_MARK, Controls, FollowUp, ItemView, VerdictChoice
from adjudica_tui.widgets.bars import Hint, button, plain
from adjudica_tui.widgets.canvas import OPEN, SETTLED, RuledSpan
from adjudica_tui.widgets.site import SitePage, SitePanel

if TYPE_CHECKING:
    from adjudica_tui.screens.item import ItemScreen

_READER_WIDTH = 72
_VERDICTS = {*DIGITS, "yes", "no", "none"}

Decide = Callable[[Answer, Sequence[Revision]], object]


class SiteView(ItemView[Site]):
    """Shows the versions of the spans at a site, without whose they are or how many hold them."""

    choices: Sequence[VerdictChoice] = (
        VerdictChoice("yes", "keep", "keep what only some marked"),
        VerdictChoice("no", "drop", "drop it"),
        VerdictChoice("pick", "pick", "pick a version from a list, where there are more than ten"),
    )
    rules = (
        "Annotators differ here. Each line is what one or more of them marked, in random order. "
        "Take the one that belongs in the gold, or none, or edit.\n\n"
        "[words]LABEL is a span, and ~ stands on both sides of a gap in one.\n\n"
        "A version with attributes, links or long spans has a line for each span or end. ≠ marks "
        "a line that not all versions have, and «words» are those that another leaves out.\n\n"
        "In the text, ^^^ is this site, or where the versions of a long one differ. └─┘ is "
        "a span that is in the gold so far, and ??? another open site."
    )

    def __init__(self, kind: CurationKind) -> None:
        self.kind, self.noun = kind, kind.noun
        self.rules = f"{kind.scheme.guidelines.rules}\n\n{self.rules}".lstrip()

    def verdicts(self, item: Item[Site]) -> Mapping[str, CurationAnswer]:
        """Return the possible verdicts, by the action that gives each."""
        versions = item.content.versions
        numbered = [CurationAnswer(str(number)) for number in range(1, len(versions) + 1)]
        verdicts = dict(zip(DIGITS, numbered, strict=False)) | {"none": CurationAnswer(NONE)}
        if len(versions) == 2 and () in versions:
            empty = versions.index(())
            verdicts |= {"yes": numbered[1 - empty], "no": numbered[empty]}
        return verdicts

    def versions(
        self,
        item: Item[Site],
        width: int,
        settings: Settings,
        saved: Answer | None = None,
        *,
        letters: bool = True,
    ) -> list[Content]:
        """Return the versions behind their keys, with a tick on the one that is saved."""
        verdicts, count = self.verdicts(item), len(item.content.versions)
        named = {verdicts[a].verdict: settings.label(a) for a in ("yes", "no") if a in verdicts}
        numbers = [str(number) for number in range(1, count + 1)]
        keys = [f"{n} {named[n]}" if named and letters else n for n in numbers]
        size, taken = max(map(len, keys)), saved and saved.verdict
        heads = [
            plain(f"{'✓' if number == taken else ' '} {key:<{size}}  ", "bold $text-accent")
            for number, key in zip(numbers, keys, strict=True)
        ]
        heads[: len(DIGITS)] = map(button, heads, DIGITS)
        return self.lines(item, heads, width)

    def lines(self, item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
        """Lay out the versions, each behind its head."""
        return version_lines(item, heads, width)

    def claim(self, item: Item[Site]) -> Content:
        return Content("\n").join(self.versions(item, _READER_WIDTH, Settings()))

    def sentence(self, item: Item[Site]) -> Content:
        start, end = (edge - item.content.offset for edge in item.content.extent)
        return plain(item.text).stylize(SECONDARY_MARK, start, end)

    def guideline(self, item: Item[Site]) -> str:
        labels = (member.label for version in item.content.versions for member in version)
        return self.kind.scheme.guidelines.describe(sorted(labels))

    def summary(self, item: Item[Site]) -> str:
        labels = sorted({span.label for version in item.content.versions for span in version})
        return f"{span_text(item, Span((item.content.extent,)))[:30]} · {'/'.join(labels)}"

    def respond(self, action: str, item: Item[Site]) -> Answer | FollowUp:
        if action != "pick":
            return self.verdicts(item)[action]
        answers = [CurationAnswer(str(n + 1)) for n in range(len(item.content.versions))]
        names = [f"{answer.verdict}  {self.kind.describe(item, answer)}" for answer in answers]
        return FollowUp("Which version?", Lookup(names), lambda index, _: answers[index])

    def judge_controls(self, screen: "ItemScreen", desk: Desk) -> Controls:
        return CuratorControls(screen, self, desk)

    def ruling_controls(self, screen: "ItemScreen", review: Review) -> Controls:
        return SiteControls(screen, self, SupervisorCurationDraft(review))

    def site_editor(
        self, draft: CurationDraft, site: Item[Site], document: str | None, decide: Decide
    ) -> BaseScreen:
        """Return the screen on which a site is edited and then decided."""
        from adjudica_tui.screens.editing.curation import SiteEditor

        return SiteEditor(draft, site, document, decide)

    def document_editor(
        self,
        draft: CurationDraft,
        documents: Mapping[str, str],
        doc_id: str,
        on_close: Callable[[str], object],
        site: Item[Site] | None,
    ) -> BaseScreen:
        """Return the screen on which a document's gold so far is read and changed."""
        from adjudica_tui.screens.editing.curation import DocumentEditor

        return DocumentEditor(draft, documents, doc_id, on_close, site)


class EventSiteView(SiteView):
    """Shows a site of events, which is edited on the coder's screen."""

    choices = (
        VerdictChoice("yes", "keep", "keep an event that only some coded"),
        *SiteView.choices[1:],
    )
    rules = (
        "Coders differ here. Each number is what one or more of them coded, in random order. "
        "Take the one that belongs in the gold, or none, or edit.\n\n"
        "What not every version has is underlined, and = leads to an antecedent or an actor's "
        "code.\n\n"
        "In the text, ^^^ is this site, └─┘ an event that is in the gold so far, and ??? another "
        "open site."
    )
    kind: EventCuration

    def __init__(self, kind: EventCuration) -> None:
        worded = kind.coding.worded
        self.rules = worded(self.rules)
        self.choices = tuple(c._replace(long=worded(c.long)) for c in self.choices)
        super().__init__(kind)
        self.noun = worded(kind.noun)

    def guideline(self, item: Item[Site]) -> str:
        ontology = self.kind.scheme.ontology
        codes = (ontology.codes[s.label] for version in item.content.versions for s in version)
        guidelines = {c.top: c.guideline or ontology.strata[c.stratum].guideline for c in codes}
        named = self.kind.coding.named
        return "\n\n".join(
            f"{named(top)}: {guidelines[top]}" for top in sorted(guidelines) if guidelines[top]
        )

    def lines(self, item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
        return event_version_lines(self.kind, item, heads, width)

    def site_editor(
        self, draft: CurationDraft, site: Item[Site], document: str | None, decide: Decide
    ) -> BaseScreen:
        from adjudica_tui.screens.coding.gold import GoldEventScreen

        return GoldEventScreen(GoldEventDraft(draft, site.doc_id, site), decide)

    def document_editor(
        self,
        draft: CurationDraft,
        documents: Mapping[str, str],
        doc_id: str,
        on_close: Callable[[str], object],
        site: Item[Site] | None,
    ) -> BaseScreen:
        from adjudica_tui.screens.coding.gold import GoldEventScreen

        return GoldEventScreen(GoldEventDraft(draft, doc_id, None), None, on_close)


class SiteControls(Controls):
    """Shows a site, turns keys into decisions on it, and opens the editors."""

    saving_actions = Controls.saving_actions | {"none", "repeat"}
    document_help = "read the whole document with the gold so far, and change any of it"
    css_classes = "slim-side"
    panel: SitePanel

    def __init__(self, screen: "ItemScreen", view: SiteView, draft: CurationDraft) -> None:
        super().__init__(screen)
        self._view, self._draft, self.panel = view, draft, SitePanel()
        self._item: Item[Site] | None = None

    def show(self, item: Item[Any] | None, saved: Answer | None, placeholder: Content) -> None:
        self._item, page = item, None
        self._view.kind = self._draft.kind  # A correction can bring new types and labels.
        guideline = self._view.guideline(item) if item else ""
        self.screen.side_guideline.show(Content(printable_lines(guideline)))
        if item:
            versions = partial(
                self._view.versions, item, settings=self.screen.settings, saved=saved
            )
            page = SitePage(item, versions, self._nearby_spans(item), guideline)
        self.panel.open(page, placeholder)

    def require_read(self) -> bool:
        if not self.panel.is_read:
            key = self.screen.settings.label("next_mark")
            self.screen.status.refuse(
                f"Not yet: some of this site is off the screen. {key} or ↓ shows it."
            )
        return self.panel.is_read

    def action_of(self, key: events.Key) -> str:
        return self.screen.settings.editing_action(key.key, key.character)

    async def press(self, action: str, key: events.Key) -> bool:
        item = self._item
        if action == "document" or (action == "edit" and item is None):
            self._edit_document()
        elif item is None or not self.screen.takes_verdict:
            return False
        elif action == "edit":
            if self.require_read():
                self._edit_site(item)
        elif action == "next_mark":
            self.panel.jump()
        elif action in _VERDICTS:
            self._decide(action, item)
        else:
            return False
        return True

    def hints(self) -> list[Hint]:
        if self._item is None:
            return []
        return [*self._version_hints(self._item), ("none", "none"), ("edit", "edit")]

    def help(self) -> list[Hint]:
        return [
            ("1 2 …", "take that version; 0 is the tenth"),
            *self.screen.settings.remapped_digits(),
            ("none", f"take none: the gold has no {self._view.noun} here"),
            ("edit", f"edit this site's {self._view.noun}s, or those around it"),
            ("next_mark", "page through a site that is taller than the screen"),
            *super().help(),
        ]

    def _version_hints(self, item: Item[Site]) -> list[Hint]:
        if "yes" in self._view.verdicts(item):
            return [("yes", "keep"), ("no", "drop")]
        count = len(item.content.versions)
        keys = [self.screen.settings.label(action) for action in DIGITS[:count]]
        are_digits = "1234567890".startswith("".join(keys))
        hints = [(f"1-{min(count, 9)}" if are_digits else "/".join(keys[:9]), "take")]
        return hints + [(DIGITS[9], "take 10")] * (count > 9) + [("pick", "any")] * (count > 10)

    def _decide(self, action: str, item: Item[Site]) -> None:
        verdicts, label = self._view.verdicts(item), self.screen.settings.label
        if action not in verdicts:
            keys = ", ".join(label(key) for key, _ in self._version_hints(item))
            self.screen.status.refuse(f"The verdicts here are {keys} and {label('none')}.")
        elif self.require_read():
            self.save(item, verdicts[action])

    def restore_edits(self, edits: Edits) -> None:
        if "document" in edits:
            self._edit_document(edits["document"])
        elif self._item and ("gold" in edits or "event" in edits):
            self._edit_site(self._item)

    def _edit_site(self, item: Item[Site]) -> None:
        screen = self.screen
        if (documents := screen.load_documents()) is not None:
            document, decide = documents.get(item.doc_id), partial(screen.decide, item)
            screen.app.push_screen(self._view.site_editor(self._draft, item, document, decide))

    def _edit_document(self, doc_id: str | None = None) -> None:
        """Open a document's gold so far: by default the site's, or else one that is picked."""
        from adjudica_tui.screens.editing.curation import document_picker

        screen, item = self.screen, self._item
        if (documents := screen.load_documents()) is None:
            return

        def edit(doc_id: str) -> None:
            site = item if item and item.doc_id == doc_id else None
            screen.app.push_screen(
                self._view.document_editor(self._draft, documents, doc_id, screen.announce, site)
            )

        doc_id = doc_id or (item.doc_id if item else None)
        if doc_id is None and documents and self._draft.session.items:
            screen.app.push_screen(document_picker(documents, edit))
        elif doc_id is not None and doc_id in documents:
            edit(doc_id)
        else:
            screen.status.say("There is no document to read here.")

    def _nearby_spans(self, item: Item[Site]) -> list[RuledSpan]:
        if not item.doc_id:
            return []
        draft, offset = self._draft, item.content.offset
        pieces, sites, _ = draft.standing(item.doc_id, (offset, offset + len(item.text)))
        others = (RuledSpan(Span((at,)), OPEN) for at in draft.marks_of(sites.keys() - {item.id}))
        return [*others, *(RuledSpan(piece.span, SETTLED) for piece in pieces)]


class CuratorControls(SiteControls):
    """Adds the key that repeats a decision at identical sites, which a supervisor lacks."""

    _draft: CuratorDraft

    def __init__(self, screen: "ItemScreen", view: SiteView, desk: Desk) -> None:
        super().__init__(screen, view, CuratorDraft(desk))
        self._desk = desk

    def show(self, item: Item[Any] | None, saved: Answer | None, placeholder: Content) -> None:
        self._refresh_draft()
        super().show(item, saved, placeholder)

    async def press(self, action: str, key: events.Key) -> bool:
        if action != "repeat":
            return await super().press(action, key)
        if self._can_repeat:
            self.screen.attempt(self._repeat)
        return True

    def hints(self) -> list[Hint]:
        return super().hints() + [("repeat", "repeat the last")] * self._can_repeat

    def help(self) -> list[Hint]:
        repeat = ("repeat", "repeat your last decision on the same words and versions")
        return [*super().help(), repeat]

    def saved_message(self, message: str) -> Content:
        """Offer the repeat on the same line, as a second would take a row from the next site."""
        self._refresh_draft()
        count, key = len(self._draft.repeats()), self.screen.settings.label("repeat")
        offer = plain(f" {key} repeats it at {plural(count, 'site')}." if count else "", "bold")
        room = self.screen.app.size.width - 2 - offer.cell_length
        return plain(message).truncate(room, ellipsis=True) + offer

    def finished_message(self, message: Content) -> Content:
        key = self.screen.settings.label("document")
        return message + f"\n{key} reads a document with the gold so far, to change any of it."

    @property
    def _can_repeat(self) -> bool:
        return self.screen.takes_verdict and not self.screen.is_practice

    def _refresh_draft(self) -> None:
        """Follow a hand-over, which can bring a packet new sites while its curator works."""
        if self._draft.session is not self._desk.session:
            self._draft = CuratorDraft(self._desk)

    def _repeat(self) -> None:
        desk, screen = self._desk, self.screen
        if not (repeats := self._draft.repeats()):
            no_twin = "No undecided site of yours has the same words and versions as the last."
            screen.status.say(
                no_twin if desk.last_decided else "There is no decision to repeat yet."
            )
            return
        was_open = not desk.is_decided
        desk.save(repeats, "repeat", screen.seconds)
        if was_open and desk.is_decided:
            desk.skip()
        undo = screen.settings.label("undo")
        screen.announce(f"Repeated at {plural(len(repeats), 'site')}. {undo} takes that back.")
