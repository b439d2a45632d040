"""The judge's screen. It is given a desk, which knows nothing that a judge may not see."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from adjudica.base.text import plural
from adjudica.session.author import Revision
from adjudica.session.judging.desk import Desk, format_duration
from adjudica.session.judging.practice import PASS_MARK, Overruled, PracticeProgress, find_overruled
from adjudica.session.kind import Kind
from adjudica.session.records import Answer, Example, Item
from adjudica.session.unsaved import Edits
from adjudica_tui.screens.item import ItemScreen
from adjudica_tui.settings import Settings, bindings
from adjudica_tui.views.view import ItemView, labelled_rows
from adjudica_tui.widgets.bars import Hint, plain, progress_bar

_OF_REAL_ITEMS = {"skip", "note", "flag"}


class JudgeScreen(ItemScreen):
    """The screen on which a judge practises, and then decides their queue."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["flag", "overruled"]),
        *bindings(["quit", "switch_role"], "app.{}"),
        Binding("enter", "go_on", priority=True),
    ]

    def __init__(self, view: ItemView, desk: Desk, can_switch_role: bool, welcome: str) -> None:
        super().__init__(desk.session, view)
        self.controls = view.judge_controls(self, desk)
        self._desk, self._can_switch_role = desk, can_switch_role
        self._welcome = welcome
        self._example: Example | None = None
        self._feedback: Content | None = None
        """The last practice result. It blocks verdict keys, so none spills onto a real item."""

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

    @property
    def is_practice(self) -> bool:
        return self._example is not None

    def redraw(self) -> None:
        desk = self._desk
        self.session, self.kind = desk.session, desk.session.kind
        if not self._feedback:
            waiting = desk.item and not desk.is_decided
            self._example = desk.practice.due(desk.item.group) if desk.item and waiting else None
        if self._example:
            self._show_practice(self._example)
            return
        finished = _finished_message(len(desk.queue), self.settings)
        if desk.queue:
            finished = self.controls.finished_message(finished)
        self.show_item(desk.item, finished, desk.answer if desk.item else None)
        self.show_remarks(
            _current_answer(self.kind, desk.item, desk.answer) if desk.item else Content()
        )
        self._show_progress()
        moves = [("undo", "undo"), ("back forward", "move"), ("skip", "later"), ("note", "note")]
        moves += [("flag", "flag"), ("document", "document"), ("help", "help"), ("quit", "quit")]
        self.key_bar.show_keys(self.settings, self.controls.hints(), moves)

    def decide(self, item: Item, answer: Answer, also: Sequence[Revision] = ()) -> None:
        desk = self._desk
        if self._example:
            agreed = desk.practice.answer(self._example, answer, self.seconds)
            standing = desk.practice.standing(item.group)
            self._feedback = _practice_feedback(self.kind, self._example, answer, agreed, standing)
            self.status.say("")
        else:
            desk.decide(answer, self.seconds, also)
            message = f"Saved: {self.kind.describe(item, answer)}."
            if item.id in desk.session.withdrawn:
                message = "Saved, but that item has just been changed or withdrawn."
            elif desk.item and desk.item.group != item.group:
                message += f" Now on to {self.kind.title(desk.item.group)}."
            self.status.say(self.controls.saved_message(message))
        self.redraw()

    def restore_edits(self, edits: Edits) -> None:
        self._desk.open(edits["item"])
        self.redraw()
        super().restore_edits(edits)

    def action_go_on(self) -> None:
        if self._feedback:
            self._feedback = self.item = None
            self.announce("")

    def action_undo(self) -> None:
        def undo() -> None:
            self.announce("Undone." if self._desk.undo() else "There is nothing to undo.")

        self.attempt(undo)

    def action_step(self, by: int) -> None:
        self._desk.step(by)
        self.announce("")

    def action_skip(self) -> None:
        was_open = not self._desk.is_decided
        self._desk.skip()
        self.announce("Left for later: it comes round again at the end." if was_open else "")

    def action_flag(self) -> None:
        if self.attempt(lambda: self._desk.toggle_flag(self.seconds)):
            self.announce("")

    def action_note(self) -> None:
        def save(note: str) -> None:
            self._desk.annotate(note, self.seconds)
            self.announce("")

        self.ask_note("Your note on this item", self._desk.answer.note, save)

    async def action_overruled(self) -> None:
        page: list[Content] = []
        desk = self._desk

        def load() -> None:
            overrulings = find_overruled(desk.session.latest(), desk.judge)
            page.append(_overruled_page(self.kind, self.view, overrulings))
            if desk.session.packet_for:
                page[0] += "\n\nLater rulings come when your supervisor refreshes this packet."

        if self.attempt(load):
            await self.show_page("Where you were overruled", *page)

    def other_keys(self) -> Sequence[Hint]:
        switch = ("switch_role", "the supervisor's desk; reports will say that you saw the scores")
        return [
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

    def _show_progress(self) -> None:
        desk = self._desk
        total, left, pace = len(desk.queue), desk.left, desk.pace
        title = plain(desk.judge, "bold")
        if desk.item:
            decided, size = desk.group_progress(desk.item.group)
            rank, count = desk.rank_in_sentence
            detail = f"  {decided:,}/{size:,}" if size < total else ""
            detail += f"  {rank} of {count} in this {self.view.text_noun}" if count > 1 else ""
            title = plain(self.kind.title(desk.item.group), "bold") + detail
        overall = f" {total - left:,}/{total:,}"
        if pace is not None and left:
            overall += f" · {pace:.1f} s · {format_duration(pace * left)} left"
        self.top.show_ends(title, progress_bar(total - left, total, 8) + overall)

    def _show_practice(self, example: Example) -> None:
        practice, group = self._desk.practice, example.item.group
        progress = practice.standing(group) if self._feedback else practice.current_round(group)
        self.show_item(example.item, saved=example.answer if self._feedback else None)
        self.show_remarks(self._feedback or Content())
        title = Content.assemble(
            (" PRACTICE ", "bold reverse"), plain(f" {self.kind.title(group)}")
        )
        answers = plural(progress.answered, "answer")
        tally = f"round {progress.round} · {progress.agreed} of {answers} agreed"
        self.top.show_ends(title, Content(f"{tally} · {progress.size - progress.answered} to go"))
        keys = [("enter", "go on")] if self._feedback else self.controls.hints()
        self.key_bar.show_keys(self.settings, keys, [("help", "help"), ("quit", "quit")])


def _describe_answer(kind: Kind, item: Item, answer: Answer) -> Content:
    parts = [
        plain(kind.describe(item, answer) if answer.verdict else "", "bold"),
        plain("flagged" if answer.flagged else "", "bold $text-warning"),
        plain(f"“{answer.note}”" if answer.note else "", "italic"),
    ]
    return Content(" · ").join(part for part in parts if part)


def _current_answer(kind: Kind, item: Item, answer: Answer) -> Content:
    text = _describe_answer(kind, item, answer)
    return labelled_rows({"You": text}) if text else text


def _finished_message(items: int, settings: Settings) -> Content:
    back, rulings, leave = map(settings.label, ("back", "overruled", "quit"))
    if not items:
        return Content(f"No item is assigned to you yet. {leave} quits.")
    return Content.assemble(
        (f"All done: {plural(items, 'item')} decided and saved.\n", "bold"),
        f"{back} goes back over them, {rulings} shows where you were overruled, and {leave} quits.",
    )


def _practice_feedback(
    kind: Kind, example: Example, answer: Answer, agreed: bool, progress: PracticeProgress
) -> Content:
    description = kind.describe(example.item, answer)
    lines = [
        plain("✓ Agreed.", "bold $text-success")
        if agreed
        else plain(f"✗ You said {description}.", "bold $text-error"),
        labelled_rows({"Adjudicated": _describe_answer(kind, example.item, example.answer)}),
    ]
    if progress.passed:
        lines.append(plain("You have passed. The items after this one count.", "bold"))
    elif progress.answered >= progress.size:
        lines.append(plain(f"That round was under {float(PASS_MARK):.0%}, so another follows."))
    return Content("\n").join(lines)


def _overruled_page(kind: Kind, view: ItemView, overrulings: Sequence[Overruled]) -> Content:
    entries = [
        Content("\n").join(
            [
                view.sentence(item),
                view.claim(item),
                labelled_rows(
                    {
                        "You": _describe_answer(kind, item, answer),
                        "Ruling": _describe_answer(kind, item, ruling),
                    }
                ),
            ]
        )
        for item, answer, ruling in overrulings
    ]
    nowhere = f"Nowhere so far. Rulings show here once you have finished their {kind.group_noun}."
    return Content("\n\n").join(entries or [Content(nowhere)])
