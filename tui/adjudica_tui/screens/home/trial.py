"""A session made out of sight by the very command that is printed, to look at before it is kept."""

import asyncio
import re
import shutil
import sys
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from adjudica.base.errors import InputError
from adjudica.base.text import counted
from adjudica.formats.events.shared_ids import MATCH_WITH
from adjudica.session.create import check_free
from adjudica.session.folder import Session, session_path
from adjudica.session.judging.pace import duration
from adjudica.store.disk import sync, writing
from adjudica.tasks.events.build.cues import CODES, FORM
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.home.plan import Plan


class Trial(NamedTuple):
    plan: Plan
    session: Session
    warnings: str

    @property
    def cost(self) -> str:
        session, seconds = self.session, self.plan.task.seconds
        by_word = self.plan.task.command == "coding"
        units = sum(
            len(judges) * (len(session.items[item].text.split()) if by_word else 1)
            for item, judges in session.assignments.items()
        )
        items = counted(len(session.items), "document" if by_word else "item")
        pace = f"{seconds:g} s a {'word' if by_word else 'judgment'}"
        hours = duration(units * seconds)
        return f"{items}, {session.doubled:,} for two judges: about {hours} of work, at {pace}."

    @property
    def remedies(self) -> dict[str, str]:
        """Options that the warnings advise, each with what it is for."""
        hiding = " ".join(
            option
            for option, topic in (("--plain-text", FORM), ("--spell-actors", CODES))
            if topic.remedy in self.warnings and option not in self.plan.options
        )
        found = {hiding: "Judges can tell the systems apart: add"} if hiding else {}
        return found | dict.fromkeys(
            re.findall(f"{MATCH_WITH}(.+)", self.warnings),
            "The systems share no document: make them match with",
        )

    def keep(self) -> Session:
        path = session_path(self.plan.name)
        check_free(path)
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                path.rmdir()
            shutil.move(self.session.path, path)
            sync(path.parent)
        return open_session(path)


async def tried(plan: Plan, path: Path) -> Trial:
    """In a process of its own, so that the screen stays alive and Escape can end it."""
    check_free(session_path(plan.name))
    command = sys.executable, "-m", "adjudica_tui", *plan.arguments(str(path))
    process = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE
    )
    try:
        said = (await process.communicate())[1].decode(errors="replace").strip()
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode or not path.exists():
        raise InputError(said.removeprefix("Error: ") or "These options make no session.")
    return Trial(plan, open_session(path), said)
