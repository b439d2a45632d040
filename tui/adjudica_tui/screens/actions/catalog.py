"""What the screens offer to do, with a session of each task and with files alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from adjudica.session.folder import Session, session_name
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import EventKind
from adjudica_tui.screens.actions.draft import Action

_UNBLINDS = "The file may say whose each item is. If you judge too, read it once you have finished."
_WHOLE = {"full": "--full"}
_TO_FILE = {"output": "Report to a file"}

ON_FILES = (
    Action(
        "Measure agreement between annotators",
        "agree",
        {"annotators": "Annotators", "annotations": "Or the whole team", **_TO_FILE},
        _WHOLE,
        needs=("annotators", "annotations"),
        verb="Measure it",
    ),
    *(
        Action(
            f"Score systems' {what} against gold",
            f"score {what}",
            {"gold": "Gold", "systems": "Systems", **_TO_FILE},
            _WHOLE,
            verb="Score them",
        )
        for what in ("events", "spans")
    ),
    Action(
        "Open a session's archive",
        "unpack",
        {"archive": "Archive", "session": "Session name"},
        verb="Open it",
    ),
)


class Group(NamedTuple):
    """Actions that share a row of a menu."""

    title: str
    actions: Sequence[Action]


def session_actions(session: Session) -> list[Action | Group]:
    """Return what a session's owner can do with it. Nobody else can do any of it."""
    if not session.is_owned:
        return []
    on = partial(_action, session)
    return [
        on("Progress, by judge", "report", fixed={"sections": "Progress"}),
        on("Agreement between judges", "report", fixed={"sections": "Judges"}),
        on(
            "Write the report to a file",
            "report",
            asked={"output": "File", "half_credit": "Leave rulings out"},
            defaults={"output": f"{_stem(session)}-report.html"},
            needs=["output"],
            others=lambda: ["format", "force"],
            note=_UNBLINDS,
            verb="Write it",
        ),
        Group("Export", list(_exports(session))),
        *_extensions(session),
        on(
            "Pack a judge's items, for another machine",
            "pack",
            asked={"judge": "Judge", "output": "Folder"},
            choices={"judge": session.judges},
            changes_session=True,
            note="Packing onto a judge's packet brings it up to date, and keeps the work in it.",
            verb="Pack them",
        ),
        on(
            "Merge packets that came back",
            "merge",
            asked={"folders": "Packets"},
            changes_session=True,
            verb="Merge them",
        ),
        on(
            "Import decisions from a table",
            "import",
            asked={"file": "Table", "judge": "Judge"},
            choices={"judge": [*session.judges, *session.machines]},
            changes_session=True,
            verb="Import them",
        ),
        Group("Change the team", list(_team_changes(session))),
    ]


def serving(session: Session) -> Action:
    asked = {"port": "Port", "host": "Listen on", "cert": "Certificate", "key": "Its private key"}
    asked |= {"public_url": "Or a proxy's address"}
    title = "Serve it to judges' browsers"
    note = "To watch the dashboard while you serve, start from its own menu."
    return _action(session, title, "serve", asked=asked, note=note, verb="Start serving")


def revoking(session: Session, judge: str) -> Action:
    title = f"Revoke the link of {judge}"
    return _action(session, title, "team revoke", fixed={"name": judge}, changes_session=True)


def _action(session: Session, title: str, command: str, **settings: Any) -> Action:
    action = Action(title, command, **settings)
    return replace(action, fixed={"session": session_name(session.path), **action.fixed})


def _stem(session: Session) -> str:
    return session.path.resolve().name


def _exports(session: Session) -> Iterator[Action]:
    kind = session.kind

    def export(
        what: str, title: str, ending: str, others: Collection[str] = (), **asked: str
    ) -> Action:
        return _action(
            session,
            title,
            "export",
            asked={"output": "File", **asked},
            fixed={"what": what},
            defaults={"output": f"{_stem(session)}-{what}{ending}"},
            choices={"judge": [*session.judges, *session.machines]},
            others=lambda: [*others, "force"],
            note=_UNBLINDS if what in ("items", "corpus", "corrections", "archive") else "",
            verb="Export it",
        )

    one = {"judge": "Of one judge"}
    if isinstance(kind, CurationKind):
        from adjudica.io.spans.format_choice import PROVENANCE

        others, asked = ["without", "lone_documents"], {"unresolved": "Undecided sites"}
        ending = ".jsonl" if kind.noun == "event" else ""
        corpus = export("corpus", "The gold corpus", ending, others, format="Format", **asked)
        yield replace(corpus, also_writes=PROVENANCE)
        gold = export("gold", f"A row for each gold {kind.noun}", ".xlsx", ["lone_documents"])
        yield replace(gold, note=_UNBLINDS)
        yield export("corrections", "What each annotator got wrong", ".xlsx")
    elif isinstance(kind, CodingKind):
        yield export(f"{kind.noun}s", f"The coded {kind.noun}s", ".jsonl", (), **one)
    else:
        coder = {"coder": "Of one coder"} if isinstance(kind, ActorKind) else {}
        yield export("gold", "The settled items, as gold", ".xlsx", (), **coder)
    yield export("decisions", "Everyone's current decisions", ".xlsx", (), **one)
    yield export("items", "The items, which are blind if of one judge", ".xlsx", (), **one)
    yield export("history", "Every record, with changes and rulings", ".xlsx")
    if not isinstance(kind, CodingKind):
        yield export("training", "Examples to train judges on", ".jsonl")
    yield export("archive", "The whole session, as an archive", ".zip")


def _extensions(session: Session) -> Iterator[Action]:
    def applicable() -> Collection[str]:
        from adjudica.api.extend import applicable_options  # It imports every reader.

        return applicable_options(session)[0]

    extend = partial(_action, session, command="extend", others=applicable, changes_session=True)
    if isinstance(session.kind, CurationKind):
        asked = {"annotators": "Annotators", "annotations": "Or the whole team"}
        title = "Add an annotator, or corrected files"
        note = "Under the name of an annotator who is in the session, documents replace theirs."
        yield extend(title, asked=asked, needs=asked, note=note, verb="Add them")
    elif isinstance(session.kind, CodingKind):
        asked = {"documents": "Documents"}
        yield extend("Add or correct documents", asked=asked, needs=asked, verb="Add them")
    elif isinstance(session.kind, EventKind):
        key = session.key_as(EventKey)
        if key.settings.subset and not key.against_gold:
            return
        yield extend(
            "Add a version or another system",
            asked={"systems": "Systems", "documents": "Documents", "retire": "Retire"},
            needs=["systems", "retire"],
            choices={"retire": key.system_names},
            taken_names=[*key.system_names, *(key.retired or ())],
            note="Do not tell the judges what was added.",
            verb="Add it",
        )
        asked = {"per_code": "For each code", "budget": "Or for each system"}
        asked |= {"margin": "Or for a margin of"}
        yield extend("Draw more events", asked=asked, needs=asked, verb="Draw them")


def _team_changes(session: Session) -> Iterator[Action]:
    judges = dict.fromkeys(["giver", "taker"], session.judges)
    change = partial(_action, session, changes_session=True, verb="Change it")
    yield change("Add a judge", "team add", asked={"name": "Name"})
    asked = {"giver": "From", "taker": "To"}
    yield change("Hand undecided items over", "team hand-over", asked=asked, choices=judges)
    yield change(
        "Have more items judged twice", "team double", asked={"share": "Share, such as 0.2"}
    )
    asked, judges = {"name": "Judge"}, {"name": session.judges}
    yield change("Revoke a judge's link", "team revoke", asked=asked, choices=judges)
