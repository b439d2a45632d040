"""The one form for every command: its fields, its run, and what it printed."""

import asyncio
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.content import Content

from adjudica.base.errors import AdjudicaError, listing
from adjudica.base.text import printable_lines
from adjudica_tui.screens.actions.draft import Action, Draft, Field
from adjudica_tui.screens.actions.process import Ending, run_command
from adjudica_tui.screens.dialogs import ListPicker, ReaderScreen
from adjudica_tui.screens.menus import FilePicker, Menu, MenuEntry, Question, TextPrompt
from adjudica_tui.widgets.bars import plain, progress_bar

_PAGE_WIDTH, _PAGE_FRAME = 100, 5
"""The widest that a page is, and what its border and scroll bar take of that."""
_UNSET = "(not set)"
_POLL_SECONDS = 0.05


class ActionForm(Menu):
    """Fills in an action, and runs its command. A subclass may `run` it in another way."""

    def __init__(self, action: Action, draft: Draft | None = None) -> None:
        super().__init__()
        self.action, self._is_loaded = action, asyncio.Event()
        self._given_draft = draft
        self._revealed: set[str] = set()
        """Fields that an error named, which are shown though they are empty."""
        self._folder = Path()
        self._is_running = False
        self._leave: Callable[[], None] | None = None

    def fill(self) -> None:
        self.offer(self.action.title, [])
        self.run_worker(self._load())

    async def laid_out(self) -> None:
        await self._is_loaded.wait()

    async def _load(self) -> None:
        try:
            self.draft = self._given_draft or await asyncio.to_thread(Draft, self.action)
            self.begin()
        except AdjudicaError as error:
            self.status.fail(str(error))
        finally:
            self._is_loaded.set()

    def begin(self) -> None:
        """Show what the screen opens with, once it has its draft."""
        if self.action.asked:
            self.show_form(self.draft.missing)
        else:
            self.run()

    def show_form(self, at: str | None = None) -> None:
        """Show the fields, with the cursor on the last row of one, or else on the row that runs."""
        draft, action = self.draft, self.action
        shown = [*action.asked] + [
            name
            for name, values in draft.values.items()
            if name in draft.fields.keys() - action.asked.keys()
            and (name in self._revealed or (values and not draft.has_default(name)))
        ]
        width = max((len(self._label(name)) for name in shown), default=0) + 2
        rows, places = list[MenuEntry](), {}
        for name in shown:
            rows += self._rows(draft.fields[name], width)
            places[name] = len(rows) - 1
        if draft.fields.keys() - shown:
            rows.append(MenuEntry("More options…", self._choose_option))
        rows.append(MenuEntry(plain(action.verb, "bold"), self._check_and_run, action.note))
        self.offer(self.heading(action.title), rows, places.get(at or "", len(rows) - 1))

    def heading(self, title: str) -> Content:
        """Return a title above the equal command."""
        return plain(title, "bold") + "\n" + plain(self.draft.command, "dim")

    def _label(self, name: str) -> str:
        return self.action.asked.get(name) or self.draft.fields[name].flag

    def _rows(self, entry: Field, width: int) -> Iterator[MenuEntry]:
        values = self.draft.values[entry.name]
        cells = [
            (plain(_shown(entry, value)), partial(self._edit, entry, index))
            for index, value in enumerate(values)
        ]
        if entry.is_repeated or not values:
            blank = "Add…" if entry.is_repeated else "Choose…" if entry.is_picked else entry.default
            blank = "no" if len(entry.switches) == 1 else blank or _UNSET
            cells.append((plain(blank, "italic"), partial(self._edit, entry)))
        about = f"{entry.flag}: {entry.option.help}".removeprefix(": ")
        for number, (cell, edit) in enumerate(cells):
            label = "" if number else self._label(entry.name)
            yield MenuEntry(plain(label.ljust(width)) + cell, edit, about)

    def _choose_option(self) -> None:
        entries = [e for e in self.draft.fields.values() if e.name not in self.action.asked]
        names = [f"{entry.flag}  {entry.option.help}" for entry in entries]
        self.app.push_screen(ListPicker("Which option?", names, lambda n: self._edit(entries[n])))

    def _edit(self, entry: Field, index: int | None = None) -> None:
        """Ask for one more value of a field, or for a change to the one at an index."""
        values, label = self.draft.values[entry.name], self._label(entry.name)
        index = 0 if values and not entry.is_repeated else index
        old = "" if index is None else values[index]
        name, equals, path = old.partition("=")

        def put(value: str) -> None:
            self.draft.put(entry.name, value.strip(), index)
            self._show_changed(entry)

        if entry.switches:
            states = ["", *entry.switches]
            put(states[(states.index(old) + 1) % len(states)])
        elif entry.choices:
            choices = [*entry.choices, *[""] * (bool(old) and not entry.is_required)]
            names = [choice or _UNSET for choice in choices]
            self.app.push_screen(ListPicker(label, names, lambda n: put(choices[n])))
        elif entry.is_picked and not old:
            self.app.push_screen(FilePicker(label, partial(self._take, entry), self._folder))
        elif entry.is_named and equals:
            title = "Its name in reports. No name removes it"
            self.app.push_screen(
                TextPrompt(title, name, lambda new: put(new.strip() and f"{new.strip()}={path}"))
            )
        else:
            title = f"{label}: {entry.option.metavar}" if entry.option.metavar else label
            self.app.push_screen(TextPrompt(title + ". Nothing removes it" * bool(old), old, put))

    def _take(self, entry: Field, path: Path) -> None:
        self._folder = path.parent
        self.draft.put_path(entry.name, path)
        self._show_changed(entry)

    def _show_changed(self, entry: Field) -> None:
        self.show_form(entry.name if entry.is_repeated else self.draft.missing)

    def _check_and_run(self) -> None:
        if missing := self.draft.missing:
            self.show_form(missing)
            self.status.refuse(f"Fill in “{self._label(missing)}” first.")
        elif there := [path for path in self.draft.outputs if os.path.isfile(path)]:  # noqa: PTH113
            question = f"{listing(there)}: this exists already. Replace it?"
            self.app.push_screen(Question(question, "No, keep it", "Yes, replace it", self.run))
        else:
            self.run()

    def run(self) -> None:
        """Start the command, and hold the app until it ends if it writes anything."""
        if self.draft.writes:
            self.base_app.holds.append(self._hold)
        self.start(self.draft.words(), self.finish)

    def start(self, words: list[str], then: Callable[[Ending], object]) -> None:
        """Run some words as a command, and pass on its ending if it succeeds."""
        self._is_running, heading = True, self.heading(self.action.title)

        def show_progress(stage: str, share: float | None) -> None:
            bar = Content() if share is None else progress_bar(round(100 * share), 100, 24)
            self.show_heading(heading + "\n\n" + plain(f"{stage}… ") + bar)

        async def work() -> None:
            ending = await run_command(
                words,
                is_blind="session" in self.action.fixed,
                width=min(self.app.size.width, _PAGE_WIDTH) - _PAGE_FRAME,
                progress=show_progress,
            )
            self._is_running = False
            if self._is_holding:
                self.base_app.holds.remove(self._hold)
            await self.uncovered()
            (self._fail if ending.has_failed else then)(ending)
            self._leave = None  # After an error no quit follows, so that the error is seen.

        self.offer(heading, [] if self._is_holding else [MenuEntry("Stop", self.action_back)])
        show_progress("Working", None)
        self.run_worker(work(), group="command")

    async def uncovered(self) -> None:
        """Wait until any question above this screen has been answered."""
        while not self.is_active:
            await asyncio.sleep(_POLL_SECONDS)

    def action_back(self) -> None:
        if self._is_holding:
            self.status.refuse("It is writing, so it cannot be stopped half-way.")
        elif self._is_running and self.action.asked:
            self.workers.cancel_group(self, "command")
            self._is_running = False
            self.show_form()
        else:
            super().action_back()

    @property
    def _is_holding(self) -> bool:
        return self._hold in self.base_app.holds

    def _hold(self, leave: Callable[[], None]) -> None:
        self._leave = leave
        self.status.warn("Adjudica will quit as soon as this has finished.")

    def finish(self, ending: Ending) -> None:
        """Show what the command printed. A form on files stays, to be changed and run again."""
        self.base_app.commands.append(self.draft.command)
        page = _page("Done", self.draft.command, ending)
        if self._leave:
            page.call_after_refresh(self._leave)
            # Nobody will have read the page, so its text is printed too, as comments.
            lines = Text.from_ansi(ending.output).plain.splitlines()
            self.base_app.commands += (f"# {line}".rstrip() for line in lines)
        if "session" in self.action.fixed:
            self.app.switch_screen(page)
        else:
            self.show_form()
            self.app.push_screen(page)

    def refuse(self, message: str) -> None:
        """Show an error that arose outside the command's process."""
        self._fail(Ending(printable_lines(message), has_failed=True))

    def _fail(self, ending: Ending) -> None:
        """Show why the command stopped, above the form with any options that would mend that."""
        page = _page("It did not work", self.draft.command, ending)
        if not self.action.asked:
            self.app.switch_screen(page)
            return
        named = self.draft.named_in(Text.from_ansi(ending.output).plain)
        self._revealed.update(entry.name for entry in named)
        self.show_form(named[0].name if len(named) == 1 else None)
        self.app.push_screen(page)


def _page(title: str, command: str, ending: Ending) -> ReaderScreen:
    output = Content.from_rich_text(Text.from_ansi(ending.output.rstrip()))
    return ReaderScreen(title, plain(f"$ {command}", "dim") + "\n\n" + output)


def _shown(entry: Field, value: str) -> str:
    if entry.switches:
        return "no" if entry.switches.index(value) else "yes"
    return value.replace("=", " = ", 1) if entry.is_named else value
