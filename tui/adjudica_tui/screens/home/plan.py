"""A session that is being put together, as the command that would make it."""

import re
import shlex
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError
from adjudica.base.keyed import new_seed
from adjudica.session.folder import free_name


class Task(NamedTuple):
    command: str
    question: str
    option: str
    """The one that takes NAME=PATH, if any does."""
    whose: str
    seconds: float
    """What a judgment is taken to last. Coding goes by the word instead."""


TASKS = (
    Task(
        "events",
        "Judge systems' events, to see which is right more often",
        "--system",
        "a system's events",
        20,
    ),
    Task(
        "curation",
        "Settle annotators' disagreements into a gold corpus",
        "--annotator",
        "an annotator's work, or the whole team's",
        10,
    ),
    Task(
        "spans",
        "Judge overlapping spans, to choose a matcher",
        "--annotator",
        "an annotator's spans, or the whole team's",
        10,
    ),
    Task("coding", "Code events in documents from scratch", "", "", 1),
)


@dataclass
class Plan:
    task: Task
    name: str = field(default_factory=free_name)
    files: list[tuple[str, Path]] = field(default_factory=list)
    """Each with whose it is."""
    documents: Path | None = None
    judges: str = "me"
    """As typed, with commas between."""
    per_code: str = "100"
    options: str = ""
    """Any others, as on a command line."""
    seed: int = field(default_factory=new_seed)

    def add(self, path: Path) -> None:
        stem = re.sub(r"\W+", "-", path.resolve().name.partition(".")[0])[:24].strip("-") or "mine"
        names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
        self.files.append((next(n for n in names if n not in dict(self.files)), path))

    def arguments(self, session: str) -> list[str]:
        """What the user has typed comes last, and so overrides the rest."""
        try:
            typed = shlex.split(self.options)
        except ValueError as error:
            raise InputError(f"In the other options: {error}.") from None
        words = ["new", self.task.command, session]
        words += self._inputs()
        words += ["--documents", str(self.documents)] * bool(self.documents)
        words += [
            word
            for name in self.judges.split(",")
            if name.strip()
            for word in ("--judge", name.strip())
        ]
        given = {word.partition("=")[0] for word in typed}
        usual = {"--seed": str(self.seed)}
        if self.task.command == "events" and "--conditions" not in given:
            usual |= {"--order": "rounds"} | (
                {} if "--budget" in given else {"--per-code": self.per_code}
            )
        return [
            *words,
            *(word for pair in usual.items() if pair[0] not in given for word in pair),
            *typed,
        ]

    @property
    def has_team_path(self) -> bool:
        """One annotator cannot be compared, so a path on its own is the whole team's."""
        option = self.task.option
        return option == "--annotator" and len(self.files) == 1 and option not in self.options

    def advice_on(self, error: str) -> list[str]:
        """What a command's error leaves unsaid to someone who filled in the form."""
        alone = "A path on its own is read as the whole team's. If it is one person's, add another."
        return [alone] * self.has_team_path + ["Options go under “Other options”."] * (
            " --" in error
        )

    def _inputs(self) -> list[str]:
        option = self.task.option
        if self.has_team_path:
            return ["--annotations", str(self.files[0][1])]
        return [word for name, path in self.files for word in (option, f"{name}={path}")]

    @property
    def command(self) -> str:
        return shlex.join(["adjudica", *self.arguments(self.name)])
