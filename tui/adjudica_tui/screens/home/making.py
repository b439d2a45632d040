"""The form that makes a session: on trial first, to be previewed and then kept or discarded."""

import secrets
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from textual.content import Content

from adjudica.base.diagnostics import blinded, messages
from adjudica.base.errors import AdjudicaError
from adjudica.base.text import plural, printable_lines
from adjudica.session.create import check_free
from adjudica.session.folder import session_path
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.actions.form import ActionForm
from adjudica_tui.screens.actions.process import Ending
from adjudica_tui.screens.dialogs import ReaderScreen
from adjudica_tui.screens.home.plan import Task, Trial
from adjudica_tui.screens.menus import MenuEntry


class TrialAction(NamedTuple):
    """What to do with a trial, once the home screen has given up the terminal."""

    trial: Trial
    action: Literal["preview", "start", "keep"]


class NewSessionScreen(ActionForm):
    """The form for a new session, and then the size and cost of its trial."""

    def __init__(self, task: Task, scratch: Path, trial: Trial | None = None) -> None:
        super().__init__(
            trial.draft.action if trial else task.action(), trial.draft if trial else None
        )
        self._kind, self._scratch, self._trial = task, scratch, trial

    def begin(self) -> None:
        if self._trial:
            self._show_trial(self._trial, first=1)
        else:
            super().begin()

    def action_back(self) -> None:
        if self._trial:
            self._trial = None
            self.show_form()
        else:
            super().action_back()

    def run(self) -> None:
        self._trial, [name] = None, self.draft.values["session"]
        try:
            check_free(session_path(name))
        except AdjudicaError as error:
            self.refuse(str(error))
            return
        path = self._scratch / secrets.token_hex(4) / Path(name).name
        self.start(self.draft.words(session=str(path)), partial(self._open_trial, path))

    def _open_trial(self, path: Path, ending: Ending) -> None:
        if path.exists():
            self._show_trial(Trial(self._kind, self.draft, open_session(path)))
        else:  # It was a dry run.
            self.finish(ending)

    def _show_trial(self, trial: Trial, first: int = 0) -> None:
        self._trial, leave = trial, self.base_app.leave
        entries = [
            MenuEntry(label, partial(leave, action))
            for label, action in (
                ("See the first items as a judge will", TrialAction(trial, "preview")),
                (f"Start, judging as {trial.session.judges[0]}", TrialAction(trial, "start")),
                ("Make the session, to be judged later", TrialAction(trial, "keep")),
            )
        ]
        if warnings := messages(map(blinded, trial.diagnostics)):
            page = partial(
                ReaderScreen, "Warnings", Content(printable_lines("\n\n".join(warnings)))
            )
            label = f"Read {plural(len(warnings), 'warning')}"
            entries.append(MenuEntry(label, lambda: self.app.push_screen(page())))
        entries += [
            MenuEntry(f"{why} {option}", partial(self._add_option, option))
            for option, why in trial.remedies.items()
        ]
        entries.append(MenuEntry("Change something", self.action_back))
        self.offer(self.heading(trial.cost), entries, first)

    def _add_option(self, option: str) -> None:
        self.draft.put_options(option)
        self.run()
