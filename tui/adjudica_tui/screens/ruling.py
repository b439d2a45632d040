"""The supervisor's queue and search: one item with every verdict on it, blind to its system."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from adjudica.base.text import plural, printable
from adjudica.session.author import Revision
from adjudica.session.judging.review import Review, review_queue, review_reason, search_index
from adjudica.session.records import Answer, Item
from adjudica.session.study import Outcome, Study
from adjudica_tui.screens.dialogs import Picker
from adjudica_tui.screens.item import ItemScreen
from adjudica_tui.settings import bindings
from adjudica_tui.views.view import ItemView, View
from adjudica_tui.widgets.bars import Hint, StatusLine, plain

_FOLLOW_SECONDS = 0.5


class SearchPicker(Picker):
    """A search of all the session's items, which opens the one chosen."""

    ROWS: ClassVar[int] = 10

    def __init__(self, study: Study, view: View, open_item: Callable[[Item], object]) -> None:
        self._kind, self._open_item = study.session.kind, open_item
        self._view, fields = view, view.search_fields
        super().__init__(f"Find an item by its text, {fields}, id, judge, verdict or note")
        self._items = list(study.session.items.values())
        self._lookup = search_index(study)

    def on_mount(self) -> None:
        self.show_keys([("enter", "open")])
        self.restart()

    def find(self, query: str) -> Sequence[int]:
        matches = self._lookup.find(query, limit=len(self._items))
        self.query_one(StatusLine).say(plural(len(matches), "item"))
        return matches

    def label(self, index: int) -> str:
        item = self._items[index]
        columns = (str(value)[:20] for value in self._kind.columns(item).values() if value)
        claim = self._view.summary(item) or " · ".join(columns) or item.doc_id
        return f"{claim} │ {item.text[:400]}"

    def pick(self, index: int) -> None:
        self.app.pop_screen()
        self._open_item(self._items[index])


class RulingScreen(ItemScreen):
    """The screen on which a supervisor rules on disagreements and flags."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["search"]),
        *bindings(["quit", "queue"], "app.pop_screen"),
        Binding("escape", "app.pop_screen", priority=True),
    ]

    def __init__(self, view: ItemView, review: Review, item: Item | None) -> None:
        super().__init__(review.study.session, view)
        self.controls = view.ruling_controls(self, review)
        self._review = review
        self._study = review.study
        self._queue = review_queue(self._study)
        self._open_item = item or next(iter(self._queue), None)

    def on_mount(self) -> None:
        self.redraw()
        self.set_interval(_FOLLOW_SECONDS, self._follow)

    def redraw(self) -> None:
        self._catch_up()
        item = self._open_item
        ruling = self._study.outcome(item).ruling if item else None
        self.show_item(item, Content("Nothing is waiting for a ruling."), ruling)
        self.remarks.display = item is not None
        title = plain("Review", "bold")
        if item:
            outcome = self._study.outcome(item)
            self.remarks.update(self._side_by_side(outcome))
            state = review_reason(outcome) or ("ruled" if outcome.ruling else "needs no ruling")
            title = plain(self.kind.title(item.group), "bold") + f" · {state}"
        self.top.show_ends(title, Content(f"{len(self._queue):,} waiting"))
        moves = [("undo", "undo"), ("back forward", "move"), ("note", "say why")]
        moves += [("search", "search"), ("document", "document"), ("help", "help")]
        self.key_bar.show_keys(self.settings, self.controls.hints(), [*moves, ("escape", "back")])

    def decide(self, item: Item, answer: Answer, also: Sequence[Revision] = ()) -> None:
        self._review.rule(self._study.outcome(item), answer, self.seconds, also)
        self.status.say(f"Ruled: {self.kind.describe(item, answer)}.")
        self.action_step(1)

    async def press(self, key: events.Key) -> bool:
        """Treat the quit key as a move like any other, since here it only leaves the queue."""
        if self.controls.action_of(key) == "quit":
            return self.controls.blocks_leaving()
        return await super().press(key)

    def action_step(self, by: int) -> None:
        self._catch_up()
        orders = [item.order for item in self._queue]
        here = self._open_item.order if self._open_item else ()
        index = bisect_right(orders, here) if by > 0 else bisect_left(orders, here) - 1
        self._go_to(self._queue[index % len(orders)] if orders else None)

    def action_skip(self) -> None:
        self.action_step(1)

    def action_undo(self) -> None:
        def undo() -> None:
            item = self._review.undo()
            self.status.say("Undone." if item else "There is nothing to undo.")
            self._go_to(item or self._open_item)

        self.attempt(undo)

    def action_note(self) -> None:
        if (item := self._open_item) is None:
            return

        def save(note: str) -> None:
            self._review.annotate(item, note, self.seconds)
            self.redraw()

        title = "Why you rule so (an overruled judge will read this)"
        self.ask_note(title, self._review.ruling(item).note, save)

    async def action_search(self) -> None:
        await self.app.push_screen(SearchPicker(self._review.study, self.view, self._go_to))

    def other_keys(self) -> Sequence[Hint]:
        return [
            ("undo", "undo your last ruling or note, and go back to its item"),
            ("back", "the item before in the queue"),
            ("forward", "the item after"),
            ("note", "say why, before you rule; an overruled judge can read it"),
            ("search", "find and open any item"),
            ("escape", "back to the dashboard"),
        ]

    def _go_to(self, item: Item | None) -> None:
        self._open_item = item
        self.redraw()

    def _catch_up(self) -> None:
        if self._study is not self._review.study:
            self._study = self._review.study
            self.session = self._study.session
            self._queue = review_queue(self._study)

    def _follow(self) -> None:
        """Take up the study that the dashboard beneath keeps fresh, and stay on the open item."""
        if self.is_active and self._study is not self._review.study:
            self._catch_up()
            self._go_to(self._open_item or next(iter(self._queue), None))

    def _side_by_side(self, outcome: Outcome) -> Table:
        answers = [*outcome.answers.items(), *outcome.remarks.items()]
        answers += [(who, rival) for who, rivals in outcome.forks.items() for rival in rivals]
        answers += [("", outcome.ruling)] if outcome.ruling else []
        table = Table.grid(expand=True, padding=(0, 2))
        cells = []
        for who, answer in answers:
            table.add_column(ratio=1, overflow="fold")
            verdict = self.kind.describe(outcome.item, answer) + (" · flagged" * answer.flagged)
            cell = Text.assemble(
                (printable(who or "Ruling"), "dim"), ": ", (printable(verdict), "bold")
            )
            cells.append(cell.append(f"\n“{printable(answer.note)}”" * bool(answer.note), "italic"))
        table.add_row(*cells or [Text("Nobody has judged this item yet.")])
        return table
