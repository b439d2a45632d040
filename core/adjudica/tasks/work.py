"""What people have made in a session, to serve as the input of a next step."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from adjudica.base.errors import SessionError, listing
from adjudica.base.text import plural
from adjudica.model.corpus import FinishedDocuments
from adjudica.model.event import DYAD
from adjudica.session.folder import Session
from adjudica.session.results import ExportRow
from adjudica.session.study import Study
from adjudica.tasks.actors.key import ActorKey
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.actors.report import corrected_gold
from adjudica.tasks.coding.gold import corpus_of as coders_corpus
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.export import whole_gold
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.curation.report import lone_note, still_open
from adjudica.tasks.curation.scores import CurationStudy, corpus_of

GOLD = "gold"
"""The name of a curation session's one result."""


class Work(NamedTuple):
    """The events or spans that one person made in a session."""

    noun: str
    """What was marked: "event" or "span"."""
    corpus: FinishedDocuments | None
    """None for actor codes that were added to a table, which does not say what was read."""
    table: Sequence[ExportRow] | None = None
    """Events with their actor codes. The `corpus` then has none."""
    notice: str = ""


def annotator_names(session: Session) -> list[str]:
    """Return the names under which a session has events or spans."""
    session.require_owner()
    match session.kind:
        case CodingKind():
            return session.judges
        case CurationKind():
            return [GOLD]
        case ActorKind():
            return list(dict.fromkeys(str(row["coder"]) for row in session.key_as(ActorKey).events))
    raise SessionError(
        "this session holds verdicts, and no events or spans of its judges' own.",
        path=session.path,
        remedy="Give a coding, curation or actor session, or a file.",
    )


def find_annotator(session: Session, name: str, *, or_only: bool) -> str:
    """Return a name as the session spells it. With `or_only`, any name matches a sole result."""
    names = annotator_names(session)
    for candidate in (*names, *session.machines) if isinstance(session.kind, CodingKind) else names:
        if candidate.casefold() == name.casefold():
            return candidate
    if or_only and len(names) == 1:
        return names[0]
    raise SessionError(
        f"this session has no work by {name!r}.",
        path=session.path,
        remedy=f"It has that of {listing(names)}. NAME=SESSION:{names[0]} takes one under another "
        "name, and the session alone takes all.",
    )


def work_of(study: Study, who: str) -> Work:
    """Return one person's work in a coding, curation or actor session."""
    kind = study.session.kind
    if isinstance(kind, CodingKind):
        return _coding_work(study, kind, who)
    return (
        _curation_work(cast(CurationStudy, study), kind)
        if isinstance(kind, CurationKind)
        else _actor_work(study, who)
    )


def _coding_work(study: Study[Any, Any], kind: CodingKind, who: str) -> Work:
    corpus = coders_corpus(study, who)
    unfinished = {item.doc_id for item in study.session.items_of(who)} - {
        d.id for d in corpus.documents
    }
    notice = f"Left out as not finished by {who}: {plural(len(unfinished), 'document')}."
    return Work(kind.noun, corpus, notice=notice if unfinished else "")


def _curation_work(study: CurationStudy, kind: CurationKind) -> Work:
    if not (corpus := corpus_of(study)).is_whole:
        raise SessionError(
            f"its gold is not finished. Still open: {still_open(corpus)}.",
            path=study.session.path,
            remedy="Settle them, or give the file from `export corpus --unresolved drop`.",
        )
    gold, notices = whole_gold(study.session, corpus)
    return Work(kind.noun, gold, notice=" ".join(filter(None, [lone_note(corpus), *notices])))


def _actor_work(study: Study[Any, Any], who: str) -> Work:
    key = study.session.key_as(ActorKey)
    rows = [row for row in corrected_gold(study).rows if row["coder"] == who]
    if waiting := sum(row["coder"] == who for row in key.events) - len(rows):
        raise SessionError(
            f"{plural(waiting, 'event')} of {who} cannot count yet, for a participant not judged.",
            path=study.session.path,
            remedy="Finish the session, or give the file from `export gold`.",
        )
    # Blank proposals would say that a system failed to code every actor.
    blank = () if any(map(any, key.proposals.values())) else [f"{role}_proposed" for role in DYAD]
    rows = [{name: cell for name, cell in row.items() if name not in blank} for row in rows]
    return Work("event", key.read.get(who), rows)
