"""The judge's screen. It is given a desk, which knows nothing that a judge may not see."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from adjudica.base.text import counted
from adjudica.session.author import Revision
from adjudica.session.judging.desk import Desk, duration
from adjudica.session.judging.practice import overruled
from adjudica.session.records import Answer, Example, Item
from adjudica.tasks.curation.draft import CuratorDraft
from adjudica_tui.screens.item import ItemScreen
from adjudica_tui.settings import bindings
from adjudica_tui.views import view
from adjudica_tui.widgets.bars import Hint, meter, plain

_OF_REAL_ITEMS = {"skip", "note", "flag"}


class JudgeScreen(ItemScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["flag", "overruled"]),
        *bindings(["quit", "switch_role"], "app.{}"),
        Binding("enter", "go_on", priority=True),
    ]

    def __init__(self, desk: Desk, can_switch_role: bool, welcome: str = "") -> None:
        super().__init__(desk.session)
        self._desk, self._can_switch_role = desk, can_switch_role
        self._welcome = " ".join(desk.notices) or welcome
        self._draft: CuratorDraft | None = None
        self._example: Example | None = None
        self._feedback: Content | None = None
        """While it shows, verdict keys do nothing, so practice cannot spill onto a real item."""

    @property
    def draft(self) -> CuratorDraft:
        # A hand-over can bring a packet new sites while its curator works.
        if self._draft is None or self._draft.session is not self._desk.session:
            self._draft = CuratorDraft(self._desk)
        return self._draft

    def on_mount(self) -> None:
        self.redraw()
        self.status.say(self._welcome)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._feedback and action in {"choose", "undo", "step"}:
            return False
        return action not in _OF_REAL_ITEMS or (self._desk.item is not None and not self._example)

    @property
    def takes_verdict(self) -> bool:
        return super().takes_verdict and not self._feedback

    def redraw(self) -> None:
        desk = self._desk
        if not self._feedback:
            waiting = desk.item and not desk.is_decided
            self._example = desk.practice.due(desk.item.group) if desk.item and waiting else None
        if self._example:
            self._show_practice(self._example)
            return
        finished = view.finished(len(desk.queue), self.settings)
        if self.curating and desk.queue:
            key = self.settings.label("document")
            finished += f"\n{key} reads a document with the gold so far, to change any of it."
        self.show_item(desk.item, finished, desk.answer if desk.item else None)
        self.show_remarks(view.own(self.kind, desk.item, desk.answer) if desk.item else Content())
        self._show_progress()
        moves = [("undo", "undo"), ("back forward", "move"), ("skip", "later"), ("note", "note")]
        moves += [("flag", "flag"), ("document", "document"), ("help", "help"), ("quit", "quit")]
        verdicts = self.verdict_hints()
        verdicts += [("repeat", "repeat the last")] if self.curating and desk.item else []
        self.key_bar.show_keys(self.settings, verdicts, moves)

    def decide(self, item: Item, answer: Answer, also: Sequence[Revision] = ()) -> None:
        desk = self._desk
        if self._example:
            agreed = desk.practice.answer(self._example, answer, self.seconds)
            standing = desk.practice.standing(item.group)
            self._feedback = view.practice(self.kind, self._example, answer, agreed, standing)
            if self.marking:
                self.status.say("")
        else:
            desk.decide(answer, self.seconds, also)
            message = f"Saved: {self.kind.describe(item, answer)}."
            if desk.item and desk.item.group != item.group:
                message += f" Now on to {self.kind.title(desk.item.group)}."
            self.status.say(self._with_repeats(message) if self.curating else message)
        self.redraw()

    async def press(self, key: events.Key) -> bool:
        if self.curating and self.settings.site_action(key.key, key.character) == "repeat":
            if self.takes_verdict and not self._example:
                self.attempt(self._repeat)
            return True
        return await super().press(key)

    def _repeat(self) -> None:
        desk = self._desk
        if not (repeats := self.draft.repeats()):
            alike = "No undecided site of yours has the same words and versions as the last."
            self.status.say(alike if desk.last_decided else "There is no decision to repeat yet.")
            return
        was_open = not desk.is_decided
        desk.save(repeats, "repeat", self.seconds)
        if was_open and desk.is_decided:
            desk.skip()
        undo = self.settings.label("undo")
        self._moved(f"Repeated at {counted(len(repeats), 'site')}. {undo} takes that back.")

    def _with_repeats(self, message: str) -> Content:
        """On one line, as a second would take a row from the next site."""
        count, key = len(self.draft.repeats()), self.settings.label("repeat")
        offer = plain(f" {key} repeats it at {counted(count, 'site')}." if count else "", "bold")
        room = self.app.size.width - 2 - offer.cell_length
        return plain(message).truncate(room, ellipsis=True) + offer

    def action_go_on(self) -> None:
        if self._feedback:
            self._feedback = self.item = None
            self._moved("")

    def action_undo(self) -> None:
        def undo() -> None:
            self._moved("Undone." if self._desk.undo() else "There is nothing to undo.")

        self.attempt(undo)

    def action_step(self, by: int) -> None:
        self._desk.step(by)
        self._moved("")

    def action_skip(self) -> None:
        was_open = not self._desk.is_decided
        self._desk.skip()
        self._moved("Left for later: it comes round again at the end." if was_open else "")

    def action_flag(self) -> None:
        if self.attempt(lambda: self._desk.toggle_flag(self.seconds)):
            self._moved("")

    async def action_note(self) -> None:
        def save(note: str) -> None:
            self._desk.annotate(note, self.seconds)
            self._moved("")

        await self.ask_note("Your note on this item", self._desk.answer.note, save)

    async def action_overruled(self) -> None:
        page: list[Content] = []
        desk = self._desk

        def load() -> None:
            found = overruled(desk.session.latest(), desk.judge)
            page.append(view.rulings(self.kind, self.view, found))
            if desk.session.packet_for:
                page[0] += "\n\nLater rulings come when your supervisor refreshes this packet."

        if self.attempt(load):
            await self.read("Where you were overruled", *page)

    def other_keys(self) -> Sequence[Hint]:
        switch = ("switch_role", "the supervisor's desk; reports will say that you saw the scores")
        repeat = ("repeat", "repeat your last decision on the same words and versions")
        return [
            *([repeat] if self.curating else []),
            ("undo", "undo your last change, and go back to its item"),
            ("back", "the item before; a verdict key there replaces your verdict"),
            ("forward", "the item after"),
            ("skip", "leave this item for later, and go to the next undecided one"),
            ("note", "write a note"),
            ("flag", "flag for the supervisor, or take the flag away"),
            ("overruled", f"see where you were overruled, once a {self.kind.group_noun} is done"),
            *([switch] if self._can_switch_role else []),
            ("quit", "quit; everything is already saved"),
        ]

    def _moved(self, message: str) -> None:
        self.status.say(message)
        self.redraw()

    def _show_progress(self) -> None:
        desk = self._desk
        total, left, pace = len(desk.queue), desk.left, desk.pace
        where = plain(desk.judge, "bold")
        if desk.item:
            done, size = desk.group_progress(desk.item.group)
            place, count = desk.place_in_sentence
            detail = f"  {done:,}/{size:,}" if size < total else ""
            detail += f"  {place} of {count} in this {self.view.text_noun}" if count > 1 else ""
            where = plain(self.kind.title(desk.item.group), "bold") + detail
        overall = f" {total - left:,}/{total:,}"
        if pace is not None and left:
            overall += f" · {pace:.1f} s · {duration(pace * left)} left"
        self.top.show_ends(where, meter(total - left, total, 8) + overall)

    def _show_practice(self, example: Example) -> None:
        practice, group = self._desk.practice, example.item.group
        now = practice.standing(group) if self._feedback else practice.round_under_way(group)
        self.show_item(example.item, saved=example.answer if self._feedback else None)
        self.show_remarks(self._feedback or Content())
        title = Content.assemble(
            (" PRACTICE ", "bold reverse"), plain(f" {self.kind.title(group)}")
        )
        tally = f"round {now.round} · {now.agreed} of {counted(now.answered, 'answer')} agreed"
        self.top.show_ends(title, Content(f"{tally} · {now.size - now.answered} to go"))
        keys = [("enter", "go on")] if self._feedback else self.verdict_hints()
        self.key_bar.show_keys(self.settings, keys, [("help", "help"), ("quit", "quit")])
