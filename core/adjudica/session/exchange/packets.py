"""Blind copies for judges on their own machines, and taking their work back in."""

import dataclasses
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from adjudica.base.errors import SessionError
from adjudica.session.author import Author
from adjudica.session.batches import Batch, append_batch, set_access, write_session
from adjudica.session.create import check_free
from adjudica.session.exchange.check import copy_conflicts
from adjudica.session.folder import MANIFEST, Roster, Session
from adjudica.session.judging.practice import find_overruled
from adjudica.session.ledger import ALL_JOURNALS, MERGES, Ledger, journal_name
from adjudica.session.records import Change, Decision, PracticeAnswer, Record, SignOff
from adjudica.session.study import Study
from adjudica.store.disk import atomic_folder, writing


def pack(session: Session, judge: str, path: Path) -> Session:
    """Write a judge's packet, or bring one up to date without touching the work in it."""
    session.require_owner()
    judge = session.judge_named(judge)
    ledger = Ledger(session)
    # Items that were handed over stay if the judge has said anything of them.
    items = [
        item
        for item in session.items.values()
        if judge in session.assignments[item.id] or ledger.heads_of(item.id, judge)
    ]
    assigned = {item.id: _only(judge, session.assignments[item.id]) for item in items}
    records = [record for record in ledger.records.values() if _concerns(record, judge)]
    # Not the records, which name the supervisor and quote the other judges.
    rulings = {
        overruling.item.id: overruling.ruling for overruling in find_overruled(session, judge)
    }
    # A packet must know every item that its records name.
    gone = [was.item for name, was in session.withdrawn.items() if ledger.heads_of(name, judge)]
    batch = Batch(
        [*items, *gone],
        withdrawn=[item.id for item in gone],
        editions=session.editions,
        reference=session.kind.reference,
        documents=session.documents,
        training=session.training or None,
        to_read=session.documents.keys() - {item.doc_id for item in session.items.values()},
        rulings=rulings or None,
    )
    if (path / MANIFEST).exists():
        packet = _update_packet(Session(path, session.kinds), session, judge, batch, assigned)
        _store_new_records(packet, records)
        _mark_out(session, judge)
        return packet
    check_free(path)
    manifest = replace(session.manifest, packet_for=judge)
    with atomic_folder(path) as draft:
        write_session(
            draft, manifest, session.kind.reference, batch, Roster([judge], [judge], 0, assigned)
        )
        set_access(draft, None)
        _store_new_records(Session(draft, session.kinds), records)
    _mark_out(session, judge)
    return Session(path, session.kinds)


def merge(session: Session, paths: Sequence[Path]) -> int:
    """Add the records of packets or copies that the session lacks, and return how many."""
    if not session.packet_for:
        session.require_owner()
    sources = [_require_same_session(Session(path, session.kinds), session) for path in paths]
    records = [record for source in sources for record in _records_to_merge(source, session)]
    count = _store_new_records(session, records)
    for judge in filter(None, (source.packet_for for source in sources)):
        with writing(session.path):
            _out_marker(session, judge).unlink(missing_ok=True)
    return count


def count_late_verdicts(session: Session, known: Container[str]) -> int:
    """Count the verdicts on withdrawn items, apart from those of the records that were `known`."""
    ledger = Ledger(session)
    chains = (heads for name in session.withdrawn for heads in ledger.heads.get(name, {}).values())
    return sum(
        any(head.answer.verdict and not head.part and head.id not in known for head in heads)
        for heads in chains
    )


def judges_with_packets(study: Study) -> list[str]:
    """Return the judges with open items whose packet has not been merged since it was packed."""
    session = study.session
    return [
        judge
        for judge in session.judges
        if _out_marker(session, judge).exists()
        and any(judge not in study.outcome(item).answers for item in session.items_of(judge))
    ]


def _out_marker(session: Session, judge: str) -> Path:
    return session.path / "packets-out" / Path(journal_name("judge", judge)).stem


def _mark_out(session: Session, judge: str) -> None:
    # A session that cannot be written to can still be packed from, and cannot be extended.
    with suppress(OSError):
        _out_marker(session, judge).parent.mkdir(0o700, exist_ok=True)
        _out_marker(session, judge).touch()


def _update_packet(
    packet: Session, session: Session, judge: str, whole: Batch, assigned: dict[str, list[str]]
) -> Session:
    """Add to a packet what it lacks of the `whole` batch of a new one."""
    if _require_same_session(packet, session).packet_for != judge:
        raise SessionError(
            f"this is not {judge}'s packet.", path=packet.path, remedy="Choose another folder."
        )
    if not session.has_edition(packet.edition):
        raise SessionError(
            f"this packet has corrections that {session.path} lacks.",
            path=packet.path,
            remedy="Pack from the owner's newest session. Nothing was changed.",
        )
    # What was handed over follows too, since the packet may hold work on it that is not merged.
    held = [session.all_items[name] for name in packet.all_items if name in session.all_items]
    items = {item.id: item for item in (*held, *whole.items)}
    assignments = {name: assigned.get(name, []) for name in items.keys() - session.withdrawn.keys()}
    changed = {
        name: who for name, who in assignments.items() if who != packet.assignments.get(name)
    }
    rulings = whole.rulings or {}
    batch = dataclasses.replace(
        whole,
        items=[item for item in items.values() if item != packet.all_items.get(item.id)],
        withdrawn=(items.keys() & session.withdrawn.keys()) - packet.withdrawn.keys(),
        editions=session.editions[len(packet.editions) :],
        to_read=[
            name
            for name in {*whole.to_read, *packet.documents}
            if packet.documents.get(name) != session.documents.get(name)
        ],
        training=session.training if session.training != packet.training else None,
        rulings=rulings if rulings != packet.rulings else None,
    )
    is_new = changed or batch.items or batch.withdrawn or batch.editions
    if not is_new and batch.training is None and batch.rulings is None:
        return packet
    return append_batch(packet, batch, Roster([judge], [judge], 0, changed))


def _require_same_session(other: Session, session: Session) -> Session:
    if other.id != session.id:
        raise SessionError(
            f"this comes from another session than {session.path}.",
            path=other.path,
            remedy="Use it with the session that it was packed from. Nothing was changed.",
        )
    return other


def _records_to_merge(source: Session, session: Session) -> list[Record]:
    """Return a copy's records. A packet speaks for its judge alone, and only on known items."""
    for unread in copy_conflicts(source, source.journals):
        raise unread
    judge = source.packet_for or session.packet_for
    records = Ledger(source).records.values()
    taken = [record for record in records if not judge or _is_work_of(record, judge)]
    team = {*session.judges, *session.machines}
    for record in taken:
        stranger = _is_work_of(record, record.who) and record.who not in team
        is_unknown = isinstance(record, Change) and not (
            record.item in session.all_items and session.has_edition(record.edition)
        )
        if stranger or is_unknown:
            raise SessionError(
                f"this copy has items or judges that {session.path} lacks.",
                path=source.path,
                remedy="Merge it into the owner's newest session. Nothing was changed.",
            )
    return taken


def _store_new_records(session: Session, records: Iterable[Record]) -> int:
    with Author(session, MERGES, "A merge", [ALL_JOURNALS]) as author:
        stored = author.ledger.records
        new = {record.id: record for record in records if record.id not in stored}
        author.store(list(new.values()))
    return len(new)


def _is_work_of(record: Record, judge: str) -> bool:
    return isinstance(record, Decision | PracticeAnswer) and record.who == judge


def _concerns(record: Record, judge: str) -> bool:
    return _is_work_of(record, judge) or (isinstance(record, SignOff) and record.judge == judge)


def _only(judge: str, judges: list[str]) -> list[str]:
    return [judge] if judge in judges else []
