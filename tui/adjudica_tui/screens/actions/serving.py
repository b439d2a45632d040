"""Serving a session from a screen, in the app's own loop, while its other screens go on."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from typer import TyperException

from adjudica.base.errors import AdjudicaError, listing
from adjudica.base.text import printable_lines
from adjudica.session.folder import Session
from adjudica_tui.base import BaseApp
from adjudica_tui.commands.serve import ADVICE
from adjudica_tui.screens.actions import catalog
from adjudica_tui.screens.actions.draft import Action
from adjudica_tui.screens.actions.form import ActionForm
from adjudica_tui.screens.menus import Menu, MenuEntry, Question
from adjudica_tui.widgets.bars import plain

if TYPE_CHECKING:
    from adjudica_tui.serving.server import JudgeServer

_POLL_SECONDS = 0.25
_PROBLEM_SECONDS = 60


@dataclass(eq=False)
class Service:
    """A running server. It is one of its app's `holds`, and so is asked before the app is left."""

    app: BaseApp[Any]
    session: Session
    server: "JudgeServer"
    command: str
    _question: Question | None = None
    _stopping: asyncio.Task[None] | None = None

    def __call__(self, then: Callable[[], object]) -> None:
        """Ask whether to stop, and if so go on once every judge's process has ended."""
        if self._stopping:
            self._stopping.add_done_callback(lambda _: then())
        elif self._question not in self.app.screen_stack:
            connected = listing(self.server.connected)
            cost = f"This cuts off {connected}." if connected else "Nobody is connected."
            text = f"Stop serving {self.session.path.name}? {cost} Every decision is saved, and "
            text += "the links will work again next time."
            stop = partial(self._stop, then)
            self._question = Question(text, "No, go on serving", "Yes, stop", stop)
            self.app.push_screen(self._question)

    def _stop(self, then: Callable[[], object]) -> None:
        self._stopping = asyncio.create_task(self.server.stop())
        self._stopping.add_done_callback(lambda _: self.app.holds.remove(self))
        self(then)


def service_of(app: BaseApp[Any], session: Session) -> Service | None:
    """Return the server that an app runs for a session, if it does."""
    services = (hold for hold in app.holds if isinstance(hold, Service))
    return next((service for service in services if service.session.path == session.path), None)


def _announce(app: BaseApp[Any], problem: str) -> None:
    """Show a judge's trouble above whichever screen is open."""
    app.notify(printable_lines(problem), severity="error", timeout=_PROBLEM_SECONDS, markup=False)


class ServingForm(ActionForm):
    """The options of `serve`, which starts here and not in a process of its own."""

    def __init__(self, action: Action, session: Session) -> None:
        super().__init__(action)
        self._session = session

    def run(self) -> None:
        self.offer(self.heading("Starting…"), [])
        self.run_worker(self._serve(), group="command")

    async def _serve(self) -> None:
        await asyncio.to_thread(import_module, "adjudica_tui.serving.server")
        from adjudica_tui.serving.address import Address
        from adjudica_tui.serving.server import JudgeServer

        try:
            options = self.draft.parsed()
            del options["session"]
            server = JudgeServer(
                self._session, Address(**options), on_problem=partial(_announce, self.base_app)
            )
            await server.start()
        except (AdjudicaError, TyperException) as error:
            self.refuse(error.format_message() if isinstance(error, TyperException) else str(error))
            return
        service = Service(self.base_app, self._session, server, self.draft.command)
        self.base_app.holds.append(service)
        self.base_app.commands.append(service.command)
        await self.uncovered()
        self.app.switch_screen(LinksScreen(service))


class LinksScreen(Menu):
    """Each judge's link, and whether they have it open."""

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._shown: tuple[Mapping[str, str], list[str]] | None = None

    def fill(self) -> None:
        self._poll()
        self.set_interval(_POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        service = self._service
        if service not in self.base_app.holds:
            if self.is_active:
                self.app.pop_screen()
            return
        try:
            state = links, connected = service.server.links(), service.server.connected
        except AdjudicaError as error:
            self.status.fail(str(error))
            return
        if state == self._shown:
            return
        self._shown = state
        rows = [
            MenuEntry(
                plain(judge + " · connected" * (judge in connected), "bold") + "\n" + plain(link),
                partial(self._open, judge, link),
                ADVICE,
            )
            for judge, link in links.items()
        ]
        rows += [
            MenuEntry("Go back, and go on serving", self.action_back),
            MenuEntry("Stop serving…", partial(service, lambda: None)),
        ]
        heading = plain(f"Serving {service.session.path.name}", "bold")
        self.offer(heading + "\n" + plain(service.command, "dim"), rows, self.cursor)

    def _open(self, judge: str, link: str) -> None:
        def copy() -> None:
            self.app.copy_to_clipboard(link)
            menu.status.say(
                "Sent to your terminal's clipboard. If it has none, hold Shift and select the link."
            )

        def revoke() -> None:
            self.app.switch_screen(ActionForm(catalog.revoking(self._service.session, judge)))

        question = f"Revoke the link of {judge}? It stops working at once, and their work is kept."
        ask = partial(Question, question, "No, keep it", "Yes, and issue a new one", revoke)
        entries = [
            MenuEntry("Copy it", copy),
            MenuEntry("Revoke it…", lambda: self.app.push_screen(ask())),
        ]
        menu = Menu(plain(f"The link of {judge}", "bold") + "\n" + plain(link), entries)
        self.app.push_screen(menu.add_class("flush"))
