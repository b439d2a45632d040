"""The supervisor's dashboard: the report, a section at a time, kept up with the judges."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.style import Style

from adjudica.base.errors import AdjudicaError
from adjudica.reports.blocks import Report, Section
from adjudica.session.judging.review import Review, review_queue
from adjudica.session.oversight.progress import training_standings
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.session.unsaved import Edits
from adjudica_tui.base import BaseScreen
from adjudica_tui.bursts import Burst
from adjudica_tui.render.blocks import draw_body
from adjudica_tui.screens.dialogs import ListPicker, ReaderScreen
from adjudica_tui.screens.ruling import SearchPicker
from adjudica_tui.settings import bindings
from adjudica_tui.views.view import View
from adjudica_tui.widgets.bars import (
    KeyBar,
    Panel,
    StatusLine,
    TopBar,
    flow,
    key_table,
    plain,
    progress_bar,
)
from adjudica_tui.widgets.rows import RenderedScroll, render_strips

_POLL_SECONDS = 0.05
_PREVIEW_SECONDS = 0.3
"""The time that a preview has to be drawn, before the rest of its report competes with that."""


class DashboardPage(NamedTuple):
    """A tab, and the width that it is drawn at."""

    title: str
    width: int


class DashboardScreen(BaseScreen):
    """The live report. A thread scores a frozen study and posts the result, so no key waits."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["back"], "turn(-1)"),
        *bindings(["forward"], "turn(1)"),
        *bindings(["queue", "search", "sign_off", "half_credit", "help"]),
        *bindings(["quit", "switch_role"], "app.{}"),
        Binding("tab", "turn(1)", priority=True),
        Binding("enter", "queue", priority=True),
        Binding("m", "menu", priority=True),
    ]

    @dataclass(eq=False)
    class Scored(Message):
        """A new report, with the lines of the tab that was open."""

        study: Study
        with_rulings: bool
        report: Report
        page: DashboardPage
        lines: list[Strip]

    class Completed(Scored):
        """The whole of a report that came as a preview. No later verdict has waited for it."""

    def __init__(self, view: View, review: Review, can_switch_role: bool) -> None:
        super().__init__()
        self._view, self._review, self._can_switch_role = view, review, can_switch_role
        self._top, self._tabs, self._body = TopBar(), Panel(id="tabs"), RenderedScroll()
        self._standing, self._status = Panel(id="standing"), StatusLine()
        self._sections: Sequence[Section] = ()
        self._tab = ""
        self._with_rulings = True
        self._counted: Study | None = None
        self._scored: Study | None = None
        self._scoring = False

    def compose(self) -> ComposeResult:
        yield from (self._top, self._standing, self._tabs, self._body, self._status, KeyBar())

    def on_mount(self) -> None:
        hints = [
            ("back forward", "section"),
            ("queue", "rule"),
            ("search", "search"),
            ("m", "menu"),
        ]
        hints += [("switch_role", "judge")] if self._can_switch_role else []
        hints += [("help", "help"), ("quit", "quit")]
        self.query_one(KeyBar).show_keys(self.settings, hints)
        self._status.say(" ".join(self._review.notices))
        self._tabs.show(plain("Scoring…", "dim"))
        # Drawing yields to the scoring thread many times a key, each time for this long.
        sys.setswitchinterval(0.0005)
        self._poll()
        self.set_interval(_POLL_SECONDS, self._poll)

    def on_resize(self) -> None:
        self._counted = None
        self.call_after_refresh(self.action_turn, 0)

    def on_dashboard_screen_scored(self, scored: Scored) -> None:
        self._scoring = False
        self._take(scored)
        if scored.report.is_preview:
            self.set_timer(_PREVIEW_SECONDS, lambda: self._complete(scored.study))

    def _complete(self, study: Study) -> None:
        if study is self._scored and not self._scoring:
            self._start_scoring(study, self.Completed)

    def on_dashboard_screen_completed(self, completed: Completed) -> None:
        if completed.study is self._scored and completed.with_rulings == self._with_rulings:
            self._take(completed)

    def _take(self, scored: Scored) -> None:
        self._sections, self._tab = scored.report.sections, self._tab or scored.page.title
        self._standing.display = bool(scored.report.standing)
        self._standing.show(plain(scored.report.standing, "bold"))
        self._show(scored.lines if scored.page == self._page else None)
        self._poll()

    def action_turn(self, by: int) -> None:
        if titles := [section.title for section in self._sections]:
            here = titles.index(self._tab) if self._tab in titles else 0
            self._tab = titles[(here + by) % len(titles)]
            self._show()
            self._body.scroll_home(animate=False)

    def on_click(self, click: events.Click) -> None:
        if title := click.style.meta.get("tab"):
            self._tab = title
            self.action_turn(0)

    def action_half_credit(self) -> None:
        self._with_rulings, self._scored = not self._with_rulings, None
        self._status.say("" if self._with_rulings else "Scores leave the rulings out.")

    def restore_edits(self, edits: Edits) -> None:
        item = self._review.study.session.items.get(edits["item"])
        self.app.push_screen(self._view.ruling_screen(self._review, item))

    async def action_queue(self) -> None:
        await self.app.push_screen(self._view.ruling_screen(self._review, None))

    async def action_search(self) -> None:
        def open_item(item: Item) -> None:
            self.app.push_screen(self._view.ruling_screen(self._review, item))

        await self.app.push_screen(SearchPicker(self._review.study, self._view, open_item))

    async def action_menu(self) -> None:
        from adjudica_tui.screens.actions.session import SessionMenu

        await self.app.push_screen(SessionMenu(self._review.study.session))

    async def action_sign_off(self) -> None:
        if self._review.study.session.training:
            await self.app.push_screen(SignOffPicker(self._review))
        else:
            self._status.say("This session has no training. `adjudica team train` adds it.")

    async def action_help(self) -> None:
        keys = [
            ("back", "the section before"),
            ("forward", "the section after"),
            ("↑ ↓", "scroll"),
            ("queue", "rule on disagreements and flags"),
            ("search", "find, open and rule on any item"),
            ("m", "a report to a file, export, add a version, pack, merge, the team, serve"),
            ("sign_off", "sign a judge off from practice"),
            ("half_credit", "score with rulings, or by half credit alone"),
            *([("switch_role", "your own judging")] if self._can_switch_role else []),
            ("theme", "light or dark"),
            ("quit", "quit; everything is already saved"),
        ]
        await self.app.push_screen(ReaderScreen("Help", key_table(self.settings, keys)))

    @property
    def _page(self) -> DashboardPage:
        return DashboardPage(self._tab, self._body.room)

    def _poll(self) -> None:
        try:
            self._review.refresh(same_edition=not self.is_active)
        except AdjudicaError as error:
            self._status.fail(f"These estimates are no longer live. {error}")
            return
        study = self._review.study
        if self.is_active and study is not self._counted:
            self._counted = study
            self._top.show_ends(plain(study.session.path.name, "bold"), describe_progress(study))
        if self.is_active and study is not self._scored and not self._scoring:
            self._scored, self._scoring = study, True
            self._start_scoring(study, self.Scored)

    def _start_scoring(self, study: Study, message: type[Scored]) -> None:
        with_rulings = self._with_rulings
        # No `partial`: Textual describes a worker by its `repr`, which would spell out the study.
        self.run_worker(
            lambda: self._score(study, with_rulings, message), "score", "score", thread=True
        )

    def _score(self, study: Study, with_rulings: bool, message: type[Scored]) -> None:
        from adjudica.tasks.results import full_report

        report = full_report(study, with_rulings, blind=True, preview=message is self.Scored)
        page = self._page
        section = _section_by_title(report.sections, page.title)
        lines = render_strips(draw_body(section), page.width)
        page = page._replace(title=section.title)
        self.post_message(message(study, with_rulings, report, page, lines))

    def _show(self, lines: list[Strip] | None = None) -> None:
        shown = _section_by_title(self._sections, self._tab)
        tabs = (
            plain(f" {section.title} ", "bold reverse" if section is shown else "").stylize(
                Style.from_meta({"tab": section.title})
            )
            for section in self._sections
        )
        self._tabs.show(flow(tabs, self.size.width, ""))
        self._body.show(lines or render_strips(draw_body(shown), self._body.room))


def describe_progress(study: Study, bar_width: int = 12) -> Content:
    """Return how many items have a verdict, and for the owner how many await a ruling."""
    judged, total = len(study.outcomes), len(study.session.items)
    queue = f" · {len(review_queue(study)):,} to rule on" if study.session.is_owned else ""
    return progress_bar(judged, total, bar_width) + f" {judged:,}/{total:,} judged{queue}"


def _section_by_title(sections: Sequence[Section], title: str) -> Section:
    return next((section for section in sections if section.title == title), sections[0])


class SignOffPicker(ListPicker):
    """A list of the judges who are still in practice, of whom one is let through."""

    VERB = "sign off"

    def __init__(self, review: Review) -> None:
        standings = training_standings(review.study)
        waiting = {
            place: progress for place, progress in standings.items() if not progress.may_judge
        }
        title = review.study.session.kind.title
        super().__init__(
            "Sign a judge off, to go on without having reached the pass mark",
            [
                f"{judge} · {title(group)} · "
                f"{progress.agreed} of {progress.answered} in round {progress.round}"
                for (judge, group), progress in waiting.items()
            ],
            lambda place: review.sign_off(*list(waiting)[place]),
        )

    def accepts_fast_key(self, key: events.Key, burst: Burst) -> bool:
        """Refuse the Enter of a paste that opened this, which would sign off whoever is first."""
        searched = bool(self.field.value.strip()) and self in burst.screens[:2]
        return key.key != "enter" or burst.screens[0] is self or searched

    def pick(self, place: int) -> None:
        self.finish(lambda: self._then(place))
