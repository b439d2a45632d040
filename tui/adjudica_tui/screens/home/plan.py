"""A session that is being put together, as the command that would make it."""

import asyncio
import json
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from adjudica.api.options import Annotators, Documents, Judges, Systems, option_of
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.hashes import new_seed
from adjudica.base.text import plural
from adjudica.session.create import check_free
from adjudica.session.folder import Session, session_path, suggest_session_name
from adjudica.session.judging.desk import format_duration
from adjudica.store.disk import sync, writing
from adjudica.tasks.kinds import open_session


def _flag(alias: object, argument: str) -> str:
    return option_of(alias).flags(argument)[0]


class Task(NamedTuple):
    """A kind of session that the form can make."""

    command: str
    question: str
    option: str
    """The option that takes NAME=PATH, if any does."""
    whose: str
    seconds: float
    """The assumed time for a judgment, or for a word in coding."""


TASKS = (
    Task(
        "events",
        "Judge systems' events, to see which is right more often",
        _flag(Systems, "systems"),
        "a system's events",
        20,
    ),
    Task(
        "curation",
        "Settle annotators' disagreements into a gold corpus",
        _flag(Annotators, "annotators"),
        "an annotator's work, or the whole team's",
        10,
    ),
    Task(
        "spans",
        "Judge overlapping spans, to choose a matcher",
        _flag(Annotators, "annotators"),
        "an annotator's spans, or the whole team's",
        10,
    ),
    Task("coding", "Code events in documents from scratch", "", "", 1),
)


@dataclass
class Plan:
    """What the user has entered in the form for a new session."""

    task: Task
    name: str = field(default_factory=suggest_session_name)
    files: list[tuple[str, Path]] = field(default_factory=list)
    """The inputs, each with the name of its system or annotator."""
    documents: Path | None = None
    judges: str = "me"
    """Their names as typed, with commas between."""
    per_code: str = "100"
    options: str = ""
    """Any other options, as on a command line."""
    seed: int = field(default_factory=new_seed)

    def add(self, path: Path) -> None:
        """Add an input under an unused name made from its file's name."""
        stem = re.sub(r"\W+", "-", path.resolve().name.partition(".")[0])[:24].strip("-") or "mine"
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        self.files.append((next(n for n in names if n not in dict(self.files)), path))

    def arguments(self, session: str) -> list[str]:
        """Return the command's arguments. The typed options come last, and so override the rest."""
        try:
            typed = shlex.split(self.options)
        except ValueError as error:
            raise InputError(f"In the other options: {error}.") from None
        words = ["new", self.task.command, session]
        words += self._inputs()
        words += [_flag(Documents, "documents"), str(self.documents)] * bool(self.documents)
        words += [
            word
            for name in self.judges.split(",")
            if name.strip()
            for word in (_flag(Judges, "judges"), name.strip())
        ]
        typed_flags = {word.partition("=")[0] for word in typed}
        defaults = {"--seed": str(self.seed)}
        if self.task.command == "events" and "--conditions" not in typed_flags:
            defaults |= {"--order": "rounds"} | (
                {} if "--budget" in typed_flags else {"--per-code": self.per_code}
            )
        return [
            *words,
            *(word for pair in defaults.items() if pair[0] not in typed_flags for word in pair),
            *typed,
        ]

    @property
    def has_team_path(self) -> bool:
        """Whether a lone annotator's path is read as the whole team's, since one is too few."""
        option = self.task.option
        return option == "--annotator" and len(self.files) == 1 and option not in self.options

    def advice_on(self, error: str) -> list[str]:
        """Return the advice that a command's error lacks for someone who filled in the form."""
        alone = "A path on its own is read as the whole team's. If it is one person's, add another."
        advice = [alone] if self.has_team_path else []
        if " --" in error:
            advice.append("Options go under “Other options”.")
        return advice

    def _inputs(self) -> list[str]:
        option = self.task.option
        if self.has_team_path:
            return ["--annotations", str(self.files[0][1])]
        return [word for name, path in self.files for word in (option, f"{name}={path}")]

    @property
    def command(self) -> str:
        return shlex.join(["adjudica", *self.arguments(self.name)])


class Trial(NamedTuple):
    """A session made in a scratch folder, for the user to preview and then keep or discard."""

    plan: Plan
    session: Session

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.session.diagnostics

    @property
    def cost(self) -> str:
        """A sentence on the number of items and the hours of work."""
        session, seconds = self.session, self.plan.task.seconds
        by_word = self.plan.task.command == "coding"
        units = sum(
            len(judges) * (len(session.items[item].text.split()) if by_word else 1)
            for item, judges in session.assignments.items()
        )
        items = plural(len(session.items), "document" if by_word else "item")
        pace = f"{seconds:g} s a {'word' if by_word else 'judgment'}"
        hours = format_duration(units * seconds)
        return f"{items}, {session.doubled:,} for two judges: about {hours} of work, at {pace}."

    @property
    def remedies(self) -> dict[str, str]:
        """The options that the diagnostics advise and that need no value, each with its purpose."""
        matching = (d.option for d in self.diagnostics if d.code == "unshared-documents")
        why = "The systems share no document: make them match with"
        return dict.fromkeys(sorted(filter(None, matching)), why)

    def keep(self) -> Session:
        """Move the session to its real path, and open it there."""
        path = session_path(self.plan.name)
        check_free(path)
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                path.rmdir()
            shutil.move(self.session.path, path)
            sync(path.parent)
        return open_session(path)


async def run_trial(plan: Plan, path: Path) -> Trial:
    """Run the plan's command in its own process, so that the screen lives and Escape can end it."""
    check_free(session_path(plan.name))
    command = sys.executable, "-m", "adjudica_tui.screens.home.trial", *plan.arguments(str(path))
    process = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
    )
    try:
        output, stderr = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    if error := json.loads(output or "null"):
        raise InputError(**error)
    if process.returncode:
        remedy = stderr.decode(errors="replace").strip()
        raise InputError("The command stopped unexpectedly.", remedy=remedy)
    if not path.exists():
        raise InputError("These options make no session.")
    return Trial(plan, open_session(path))
