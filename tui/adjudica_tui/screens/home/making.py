"""The home screen's menus, its file picker, and the form that makes a session."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os.path import normpath
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList

from adjudica.api.options import SessionName, option_of
from adjudica.base.diagnostics import messages
from adjudica.base.errors import AdjudicaError
from adjudica.base.text import plural, printable_lines
from adjudica_tui.base import BaseScreen
from adjudica_tui.screens.dialogs import NotePrompt, Picker, ReaderScreen
from adjudica_tui.screens.home.plan import Plan, Trial, run_trial
from adjudica_tui.settings import bindings
from adjudica_tui.widgets.bars import KeyBar, Panel, StatusLine, TopBar, plain

MenuEntry = tuple[str, Callable[[], object]]


_MAX_FILES_LISTED = 2000


class Menu(BaseScreen):
    """A screen with a heading and a list of actions."""

    def compose(self) -> ComposeResult:
        self.status = StatusLine()
        yield from (TopBar(), Panel(id="heading"), OptionList(), self.status, KeyBar())

    def on_mount(self) -> None:
        about = Content("blind human judgment of event extraction")
        self.query_one(TopBar).show_ends(plain("Adjudica", "bold"), about)

    def offer(self, heading: Content | str, choices: Iterable[MenuEntry], first: int = 0) -> None:
        """Show a heading and these choices, with choice `first` highlighted."""
        self._choices = list(choices)
        self.query_one("#heading", Panel).show(
            plain(heading, "bold") if isinstance(heading, str) else heading
        )
        self.status.say("")
        self.query_one(OptionList).set_options(
            plain(label) for label, _ in self._choices
        ).highlighted = first

    def show_keys(self, *more: tuple[str, str]) -> None:
        hints = [("↑ ↓", "choose"), ("enter", "open"), *more, ("escape", "back"), ("quit", "quit")]
        self.query_one(KeyBar).show_keys(self.settings, hints)

    async def press(self, key: events.Key) -> bool:
        """Handle keys here, not in the list, so that typing ahead reaches Enter's dialog."""
        options = self.query_one(OptionList)
        if key.key in ("up", "down"):
            await options.run_action(f"cursor_{key.key}")
        elif key.key == "enter":
            self._choose(options.highlighted)
        return key.key in ("up", "down", "enter")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def _choose(self, index: int | None) -> None:
        if index is not None:
            self._choices[index][1]()


class FilePicker(Picker):
    """A dialog for choosing a file or folder by typing part of its path."""

    ROWS = 10

    def __init__(self, title: str, accept: Callable[[Path], object], start: Path) -> None:
        super().__init__(title)
        self._accept, self._start = accept, "" if start == Path() else f"{start}/"
        self._entries: list[tuple[str, Path]] = []

    def on_mount(self) -> None:
        self.show_keys([("↑ ↓", "choose"), ("enter", "take a file, or open a folder")])
        self.field.placeholder = "type a path, or part of a name"
        self._open_folder(self._start)

    def find(self, query: str) -> Sequence[int]:
        # A path that was dropped onto the terminal comes in quotes.
        query = query.strip().strip("'\"")
        if self._start and (rest := query.removeprefix(self._start)).startswith(("/", "~")):
            query = rest
        head, slash, part = query.rpartition("/")
        try:
            folder = Path(head + slash).expanduser()
            paths = [path for path in folder.iterdir() if _name_matches(path.name, part)]
            paths.sort(key=lambda path: (path.name != part, path.name.casefold()))
            self._entries = [
                (path.name + "/" * path.is_dir(), path) for path in paths[:_MAX_FILES_LISTED]
            ]
        except (OSError, RuntimeError):
            self._entries = []
            return []
        if not part:
            self._entries[:0] = [("(this whole folder)", folder), ("../", folder / "..")]
        return range(len(self._entries))

    def label(self, place: int) -> str:
        return self._entries[place][0]

    def pick(self, place: int) -> None:
        label, path = self._entries[place]
        if label.endswith("/"):
            self._open_folder(f"{normpath(path)}/")
        else:
            self.app.pop_screen()
            self._accept(path)

    def _open_folder(self, folder: str) -> None:
        self.field.value = folder
        self.field.action_end()
        self.action_move(0)


class TrialAction(NamedTuple):
    """What to do with a trial, once the home screen has given up the terminal."""

    trial: Trial
    action: Literal["preview", "start", "keep"]


class NewSessionScreen(Menu):
    """The form for a new session, and then the size and cost of its trial."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings(["quit"], "app.{}"),
        Binding("escape", "back"),
    ]

    def __init__(self, plan: Plan, scratch: Path, trial: Trial | None = None) -> None:
        super().__init__()
        self._plan, self._scratch, self._trial = plan, scratch, trial
        self._is_making = False

    def on_mount(self) -> None:
        self.show_keys()
        if self._trial:
            self._show_trial(self._trial, first=1)
        else:
            self._show_form()

    def action_back(self) -> None:
        if self._trial or self._is_making:
            self.workers.cancel_group(self, "draw")
            self._show_form()
        else:
            self.app.pop_screen()

    def _show_form(self, first: int | None = None) -> None:
        self._trial, self._is_making = None, False
        plan, rows = self._plan, list(self._rows())
        self.offer(
            plan.task.question, rows, len(plan.files) if first is None else first % len(rows)
        )

    def _rows(self) -> Iterator[MenuEntry]:
        plan, task = self._plan, self._plan.task
        for index, (name, path) in enumerate(plan.files):
            yield f"{name} = {path}", partial(self._rename, index)
        if task.option:
            yield f"Add {task.whose}…", partial(self._choose_file, task.whose, plan.add)
        texts = plan.documents or ("in the files above" if task.option else "choose…")
        yield (
            f"Documents: {texts}",
            partial(self._choose_file, "the documents", partial(setattr, plan, "documents")),
        )
        if plan.documents and task.option:
            yield "Do without those documents", self._drop_documents
        yield self._text_entry("Judges", "judges", "Their names, with commas between")
        if task.command == "events":
            yield self._text_entry(
                "Events for each code and system", "per_code", "A number, or all"
            )
        yield self._text_entry("Session name", "name", option_of(SessionName).help)
        yield self._text_entry(
            "Other options", "options", f"As in `adjudica new {task.command} --help`"
        )
        yield "Go on, to see the items and the hours", self._start_trial

    def _text_entry(self, label: str, field: str, hint: str) -> MenuEntry:
        def save(text: str) -> None:
            setattr(self._plan, field, text.strip())
            self._show_form(-1)

        value = getattr(self._plan, field)
        return f"{label}: {value or 'none'}", lambda: self.app.push_screen(
            NotePrompt(hint, value, save)
        )

    def _choose_file(self, what: str, accept: Callable[[Path], object]) -> None:
        def chosen(path: Path) -> None:
            accept(path)
            self._show_form()

        files = self._plan.files
        self.app.push_screen(
            FilePicker(f"Choose {what}", chosen, files[-1][1].parent if files else Path())
        )

    def _drop_documents(self) -> None:
        self._plan.documents = None
        self._show_form()

    def _rename(self, index: int) -> None:
        files = self._plan.files

        def save(name: str) -> None:
            files[index : index + 1] = [(name.strip(), files[index][1])] * bool(name.strip())
            self._show_form()

        self.app.push_screen(
            NotePrompt("Its name in reports. No name removes it", files[index][0], save)
        )

    def _start_trial(self) -> None:
        plan = self._plan
        if not (plan.files if plan.task.option else plan.documents) or not plan.name:
            self.status.refuse("Choose a file first." if plan.name else "Name the session first.")
            return
        self._trial, self._is_making = None, True
        self.offer("Reading the files…", [("Stop", self.action_back)])
        self.run_worker(self._run_trial(), group="draw", exclusive=True)

    async def _run_trial(self) -> None:
        try:
            self._show_trial(
                await run_trial(
                    self._plan, self._scratch / secrets.token_hex(4) / Path(self._plan.name).name
                )
            )
        except AdjudicaError as error:
            self._show_form(-1)
            message = "\n\n".join([str(error), *self._plan.advice_on(str(error))])
            self.app.push_screen(
                ReaderScreen("No session was made", Content(printable_lines(message)))
            )

    def _show_trial(self, trial: Trial, first: int = 0) -> None:
        self._trial, self._is_making = trial, False
        choices: list[MenuEntry] = [
            (
                "See the first items as a judge will",
                partial(self.app.exit, TrialAction(trial, "preview")),
            ),
            (
                f"Start, judging as {trial.session.judges[0]}",
                partial(self.app.exit, TrialAction(trial, "start")),
            ),
            (
                "Make the session, to be judged later",
                partial(self.app.exit, TrialAction(trial, "keep")),
            ),
        ]
        if warnings := messages(trial.diagnostics):
            page = Content(printable_lines("\n\n".join(warnings)))
            choices.append(
                (
                    f"Read {plural(len(warnings), 'warning')}",
                    lambda: self.app.push_screen(ReaderScreen("Warnings", page)),
                )
            )
        choices += [
            (f"{why} {option}", partial(self._add_option, option))
            for option, why in trial.remedies.items()
        ]
        heading = plain(trial.cost, "bold") + "\n\n" + plain(trial.plan.command, "dim")
        self.offer(heading, [*choices, ("Change something", self._show_form)], first)

    def _add_option(self, option: str) -> None:
        self._plan.options = f"{self._plan.options} {option}".strip()
        self._start_trial()


def _name_matches(name: str, part: str) -> bool:
    return part.casefold() in name.casefold() and (part.startswith(".") or not name.startswith("."))
