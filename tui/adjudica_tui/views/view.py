"""What a task supplies to the screens: a view of its items, and the controls to decide them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple

from textual import events
from textual.content import Content
from textual.widget import Widget

from adjudica.base.text import printable_lines
from adjudica.session.judging.desk import Desk
from adjudica.session.kind import C
from adjudica.session.records import Answer, Item
from adjudica.session.unsaved import Edits
from adjudica.text.lookup import Lookup
from adjudica_tui.base import BaseScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.settings import DIGITS, VERDICT_ACTIONS
from adjudica_tui.widgets.bars import Hint, Panel, plain
from adjudica_tui.widgets.excerpt import ExcerptWindow, MarkedContent, MarkPosition
from adjudica_tui.widgets.panels import ClaimPanel, PassagePanel
from adjudica_tui.widgets.rows import ScrollingRows

if TYPE_CHECKING:
    from adjudica.session.judging.review import Review
    from adjudica_tui.screens.item import ItemScreen

# Each differs in more than colour, for judges who see none and terminals that show none.
PRIMARY_MARK = "bold underline $text-primary"
SECONDARY_MARK = "bold reverse $text-warning"
UNMARKED = "dim"


class VerdictChoice(NamedTuple):
    """What a verdict key means, in the key bar (`short`) and in the help (`long`)."""

    action: str
    short: str
    long: str


@dataclass(frozen=True)
class FollowUp:
    """A list to pick from before a verdict is complete.

    `then` gets the index that was picked and the state of the toggle.
    """

    title: str
    options: Lookup
    then: "Callable[[int, bool], Answer | FollowUp]"
    start: int = 0
    toggle: str = ""
    toggled: bool = False


class View(ABC, Generic[C]):
    """All that the app and the dashboard know of a task.

    A view imports its screens when they open, so that nobody waits for another's.
    """

    search_fields = "actors, code"
    """What the supervisor's search names as the parts of a claim."""

    @abstractmethod
    def judge_screen(self, desk: Desk, can_switch_role: bool, welcome: str) -> BaseScreen:
        """Return the screen on which a judge works."""

    @abstractmethod
    def ruling_screen(self, review: "Review", item: Item | None) -> BaseScreen:
        """Return the screen on which a supervisor rules, at an item or the head of the queue."""

    def summary(self, item: Item[C]) -> str | None:
        """Return the claim on one line, or None if the kind's columns read well enough."""
        return None


class ItemView(View[C]):
    """The view of a task whose items are shown one at a time and decided by a key."""

    choices: Sequence[VerdictChoice]
    rules: str
    text_noun = "sentence"

    @abstractmethod
    def claim(self, item: Item[C]) -> Content:
        """Return what the judge is asked about."""

    @abstractmethod
    def sentence(self, item: Item[C]) -> Content:
        """Return the item's text, with the words of the claim highlighted."""

    @abstractmethod
    def guideline(self, item: Item[C]) -> str:
        """Return the part of the guidelines that applies to an item."""

    @abstractmethod
    def respond(self, action: str, item: Item[C]) -> Answer | FollowUp:
        """Return the verdict that a key gives, or the question to ask first."""

    def passage(self, item: Item[C]) -> MarkedContent:
        """Return the sentence, with the words in it that must be seen before a verdict."""
        sentence = self.sentence(item)
        marks = sorted(span[:2] for span in sentence.spans if span.style != UNMARKED)
        return MarkedContent(
            sentence, [MarkPosition("marked words", a, b) for a, b in marks if a < b]
        )

    def in_document(self, item: Item[C]) -> Content:
        """Return the item's text, styled to stand out in its whole document."""
        return Content.styled(printable_lines(item.text).strip(), SECONDARY_MARK)

    def judge_controls(self, screen: "ItemScreen", desk: Desk) -> "Controls":
        """Return the widgets and keys with which a judge decides."""
        return SentenceControls(screen)

    def ruling_controls(self, screen: "ItemScreen", review: "Review") -> "Controls":
        """Return the widgets and keys with which a supervisor rules."""
        return SentenceControls(screen)

    def judge_screen(self, desk: Desk, can_switch_role: bool, welcome: str) -> BaseScreen:
        from adjudica_tui.screens.judge import JudgeScreen

        return JudgeScreen(self, desk, can_switch_role, welcome)

    def ruling_screen(self, review: "Review", item: Item | None) -> BaseScreen:
        from adjudica_tui.screens.ruling import RulingScreen

        return RulingScreen(self, review, item)


class Controls(ABC):
    """The middle of an item screen: a task's widgets, and the keys that only it has."""

    saving_actions = frozenset({*VERDICT_ACTIONS, *DIGITS, "undo", "flag"})
    """The actions that a held or pasted key must never run."""
    document_help = "read the whole document"
    css_classes = ""
    panel: ScrollingRows
    """The widget that shows the item's text."""

    def __init__(self, screen: "ItemScreen") -> None:
        self.screen = screen

    @abstractmethod
    def show(self, item: Item | None, saved: Answer | None, placeholder: Content) -> None:
        """Show an item with its saved answer, or the placeholder if there is no item."""

    @abstractmethod
    def require_read(self) -> bool:
        """Return whether the marked text has been on the screen, and if not, tell the user."""

    @abstractmethod
    async def press(self, action: str, key: events.Key) -> bool:
        """Handle a key ahead of the screen's bindings, and return whether it is used up."""

    def widgets(self) -> Sequence[Widget]:
        return [self.panel]

    def action_of(self, key: events.Key) -> str:
        return self.screen.settings.judging_action(key.key, key.character)

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Return whether a key acts although it came within the key gap."""
        return self.action_of(key) not in self.saving_actions and not burst.is_typing(key)

    def blocks_leaving(self) -> bool:
        """Return whether unsaved work keeps the user on this item, and if so, tell them."""
        return False

    def unsaved_edits(self) -> Edits:
        """Return what has been begun on the item and not saved."""
        return {}

    def restore_edits(self, edits: Edits) -> None:  # noqa: B027
        """Take up what an earlier sitting had begun on the item."""

    def save(self, item: Item, answer: Answer) -> bool:
        """Save a verdict, and return whether that worked."""
        return self.screen.attempt(lambda: self.screen.decide(item, answer))

    def hints(self) -> list[Hint]:
        """Return the key bar's entries for deciding the current item."""
        return [(choice.action, choice.short) for choice in self.screen.view.choices]

    def help(self) -> list[Hint]:
        """Return the help page's entries for deciding an item."""
        return [(choice.action, choice.long) for choice in self.screen.view.choices]

    def saved_message(self, message: str) -> Content:
        """Return the status line that follows a judge's verdict."""
        return plain(message)

    def finished_message(self, message: Content) -> Content:
        """Return what a judge reads once every item is decided."""
        return message


class PassageControls(Controls):
    """Controls over a passage with marked words, between which one key jumps."""

    panel: ExcerptWindow

    def require_read(self) -> bool:
        if refusal := self.panel.reveal_unread():
            self.screen.status.refuse(refusal)
        return not refusal

    async def press(self, action: str, key: events.Key) -> bool:
        if self.screen.item is None or action != "next_mark":
            return False
        if not self.panel.jump():
            self.screen.status.say("No marked words are off the screen.")
        return True


class SentenceControls(PassageControls):
    """The default: a claim, its sentence and its guideline, with no keys but the verdicts."""

    panel: PassagePanel

    def __init__(self, screen: "ItemScreen") -> None:
        super().__init__(screen)
        self._claim, self.panel = ClaimPanel(id="claim"), PassagePanel()
        self._guideline = Panel(id="guideline")
        self._item: Item | None = None

    def widgets(self) -> Sequence[Widget]:
        return [self._claim, self.panel, self._guideline]

    def show(self, item: Item | None, saved: Answer | None, placeholder: Content) -> None:
        view, is_same = self.screen.view, item is self._item
        self._item = item
        self._claim.show_rows(view.claim(item) if item else Content())
        guideline = Content(printable_lines(view.guideline(item) if item else ""))
        self._guideline.show(guideline)
        self.screen.side_guideline.show(guideline)
        before, after = (item.content.before, item.content.after) if item else ("", "")
        passage = view.passage(item) if item else MarkedContent(placeholder, ())
        jump_key = self.screen.settings.label("next_mark")
        self.panel.open(before, passage, after, jump_key, keep_place=is_same)


def highlight(
    text: str, marks: Iterable[tuple[int, int, str]], styles: Mapping[str, str]
) -> Content:
    """Return a text with each of its marked ranges in the style of its role."""
    sentence = plain(text)
    for start, end, role in marks:
        sentence = sentence.stylize(styles[role], start, end)
    return sentence


def labelled_rows(rows: Mapping[str, Content]) -> Content:
    """Return rows of text behind a column of dim labels."""
    width = max(map(len, rows)) + 2
    lines = (Content.assemble((label.ljust(width), "dim"), text) for label, text in rows.items())
    return Content("\n").join(lines)
