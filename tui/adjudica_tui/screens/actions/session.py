"""The menu of what can be done with one session."""

from collections.abc import Iterable, Iterator
from functools import partial

from textual.content import Content

from adjudica.base.errors import AdjudicaError
from adjudica.session.folder import Session
from adjudica_tui.screens.actions import catalog
from adjudica_tui.screens.actions.draft import Action
from adjudica_tui.screens.actions.form import ActionForm
from adjudica_tui.screens.actions.serving import LinksScreen, ServingForm, service_of
from adjudica_tui.screens.menus import Menu, MenuEntry


class SessionMenu(Menu):
    """A session's actions. They are listed anew on each return, as one may have changed it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def heading(self) -> Content | str:
        return self.session.path.name

    def first_entries(self) -> Iterable[MenuEntry]:
        """Return what a subclass lists above the actions."""
        return ()

    def fill(self) -> None:
        problem, actions = "", []
        try:
            self.session = self.session.latest()
            actions = [
                *action_entries(self, catalog.session_actions(self.session)),
                *self._serving(),
            ]
        except AdjudicaError as error:
            problem = str(error)
        self.offer(self.heading(), [*self.first_entries(), *actions], self.cursor)
        if problem:
            self.status.fail(problem)

    def on_screen_resume(self) -> None:
        self.fill()

    def _serving(self) -> Iterator[MenuEntry]:
        push, action = self.app.push_screen, catalog.serving(self.session)
        if service := service_of(self.base_app, self.session):
            yield MenuEntry(
                "Now serving: see the links, or stop…", lambda: push(LinksScreen(service))
            )
        elif self.session.is_owned:
            yield MenuEntry(f"{action.title}…", lambda: push(ServingForm(action, self.session)))


def action_entries(menu: Menu, actions: Iterable[Action | catalog.Group]) -> list[MenuEntry]:
    """Return the rows that open some actions. One that asks for more ends in an ellipsis."""

    def open_(entry: Action | catalog.Group) -> None:
        if isinstance(entry, Action):
            menu.app.push_screen(ActionForm(entry))
        else:
            menu.app.push_screen(Menu(entry.title, action_entries(menu, entry.actions)))

    return [
        MenuEntry(
            entry.title + "…" * bool(isinstance(entry, catalog.Group) or entry.asked),
            partial(open_, entry),
        )
        for entry in actions
    ]
