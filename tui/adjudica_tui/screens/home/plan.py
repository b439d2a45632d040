"""The sessions that the home screen can make, and one that is made on trial."""

import shutil
from collections.abc import Mapping
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.hashes import new_seed
from adjudica.base.text import plural
from adjudica.session.create import check_free
from adjudica.session.folder import Session, session_path, suggest_session_name
from adjudica.session.judging.desk import format_duration
from adjudica.store.disk import sync, writing
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.actions.draft import Action, Draft

OWN_NAME = "me"
"""The judge of a new session, unless its maker names others."""
_TEXTS = {"documents": "Documents"}
_ANNOTATORS = {"annotators": "Annotators", "annotations": "Or the whole team"}


class Task(NamedTuple):
    """A kind of session that the form can make."""

    command: str
    question: str
    inputs: Mapping[str, str]
    """The labels of the arguments of which one must be given."""
    more: Mapping[str, str]
    seconds: float
    """The assumed time for a judgment, or for a word in coding."""

    def action(self) -> Action:
        """Return the action for one new session, which has a name and a seed of its own."""
        defaults = {"session": suggest_session_name(), "judges": OWN_NAME, "seed": str(new_seed())}
        is_drawn = self.command == "events"
        return Action(
            self.question,
            f"new {self.command}",
            {**self.inputs, **self.more, "judges": "Judges", "session": "Session name"},
            defaults=defaults | ({"per_code": "100", "order": "rounds"} if is_drawn else {}),
            rivals={"per_code": ["budget", "margin", "conditions"], "order": ["conditions"]}
            if is_drawn
            else {},
            needs=self.inputs,
            verb="Go on, to see the items and the hours",
        )


TASKS = (
    Task(
        "events",
        "Judge systems' events, to see which is right more often",
        {"systems": "Systems"},
        _TEXTS | {"per_code": "Events for each code"},
        20,
    ),
    Task(
        "curation", "Settle annotators' disagreements into a gold corpus", _ANNOTATORS, _TEXTS, 10
    ),
    Task("spans", "Judge overlapping spans, to choose a matcher", _ANNOTATORS, _TEXTS, 10),
    Task("coding", "Code events in documents from scratch", _TEXTS, {"ontology": "Ontology"}, 1),
    Task(
        "actors",
        "Accept or correct the actor codes of some events",
        {"events": "Coded events"},
        {"actors": "Actor dictionary", "agents": "Agent dictionary"} | _TEXTS,
        10,
    ),
)


class Trial(NamedTuple):
    """A session made in a scratch folder, for the user to preview and then keep or discard."""

    task: Task
    draft: Draft
    session: Session

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.session.diagnostics

    @property
    def cost(self) -> str:
        """A sentence on the number of items and the hours of work."""
        session, seconds = self.session, self.task.seconds
        by_word = self.task.command == "coding"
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
        path = session_path(self.draft.values["session"][0])
        check_free(path)
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                path.rmdir()
            shutil.move(self.session.path, path)
            sync(path.parent)
        return open_session(path)
