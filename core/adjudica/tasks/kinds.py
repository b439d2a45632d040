"""The kinds of task. Judging needs no more of `tasks` than this."""

from pathlib import Path

from adjudica.session.folder import Session, session_path
from adjudica.session.kind import Kinds
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.coding.kind import EventCoding, SpanCoding
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind, RoleEventKind, TripleKind
from adjudica.tasks.spans.kind import SpanPairKind

KINDS: Kinds = {
    kind.name: kind
    for kind in (
        EventKind,
        RoleEventKind,
        TripleKind,
        SpanPairKind,
        ActorKind,
        CurationKind,
        EventCuration,
        EventCoding,
        SpanCoding,
    )
}


def open_session(name: str | Path) -> Session:
    """Open a session of any kind, by its name or path."""
    return Session(session_path(name), KINDS)
