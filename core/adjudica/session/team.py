"""Changes to the team of a live session. They move open work only, never a decision."""

from collections.abc import Collection, Mapping, Sequence

from adjudica.base.errors import SessionError
from adjudica.io.files import File
from adjudica.session.author import Author
from adjudica.session.batches import Batch, append_batch
from adjudica.session.create import assign, check_share
from adjudica.session.examples import read_examples
from adjudica.session.folder import Roster, Session
from adjudica.session.ledger import Ledger, checked_judges, checked_name, journal_name
from adjudica.session.records import SignOff


def add_judge(session: Session, name: str) -> Session:
    """Add a judge, or take back one who handed everything over."""
    checked_judges([*session.machines, name])
    active = checked_judges([*session.active_judges, name])
    known = {judge.casefold(): judge for judge in [*active, *session.judges]}
    judge = known[active[-1].casefold()]
    judges = list(dict.fromkeys([*session.judges, judge]))
    return _change(session, judges, [*session.active_judges, judge], session.double)


def add_machine(session: Session, name: str) -> Session:
    """Add a model. It is given no items, and a release that took it for a judge is shut out."""
    machine = checked_judges([*session.judges, *session.machines, name])[-1]
    roster = Roster(session.judges, session.active_judges, session.double, {}, machines=[machine])
    return append_batch(session, Batch(), roster)


def raise_double(session: Session, share: float) -> Session:
    check_share(share)
    if share <= session.double:
        raise SessionError(
            f"The double-judged share is already {session.double:g}, and can only be raised.",
            remedy="Give a larger share, up to 1.",
        )
    if len(session.active_judges) < 2:
        raise SessionError(
            "Double judging needs two judges.", remedy="Add one with `adjudica team add`."
        )
    return _change(session, session.judges, session.active_judges, share)


def hand_over(session: Session, giver: str, taker: str, groups: Collection[str] = ()) -> Session:
    """Pass on items not begun. A judge who hands over all groups receives no new items."""
    giver, taker = session.judge_named(giver), session.judge_named(taker)
    if giver == taker:
        raise SessionError(f"{giver} already has these items.", remedy="Name another judge.")
    groups = {session.group_named(group) for group in groups}
    staying = [judge for judge in session.active_judges if groups or judge != giver]
    active = list(dict.fromkeys([*staying, taker]))
    begun = Ledger(session).begun_by(giver)
    moved = {
        item.id: _replaced(session.assignments[item.id], giver, [taker, *active])
        for item in session.items_of(giver)
        if item.id not in begun and (not groups or item.group in groups)
    }
    return _change(session, session.judges, active, session.double, moved)


def set_training(session: Session, file: File) -> Session:
    session.require_owner()
    examples = read_examples(file, session.kind, session.items.values())
    roster = Roster(session.judges, session.active_judges, session.double, {})
    return append_batch(session, Batch(training=examples), roster)


def sign_off(session: Session, supervisor: str, judge: str, groups: Collection[str]) -> list[str]:
    """Excuse a judge from the practice of some groups, or all. Returns their titles."""
    judge, supervisor = session.judge_named(judge), checked_name(supervisor)
    if not session.training:
        raise SessionError("This session has no training.", remedy="Nobody needs a sign-off.")
    groups = [session.group_named(group) for group in groups] or session.groups
    with Author(session, journal_name("supervisor", supervisor), supervisor) as author:
        author.store([SignOff(**author.stamp(), judge=judge, group=group) for group in groups])
    return [session.kind.title(group) for group in groups]


def _replaced(judges: Sequence[str], giver: str, candidates: Sequence[str]) -> list[str]:
    """Nobody judges an item twice: if the taker has it, a third judge steps in, or nobody does."""
    stand_in = next((judge for judge in candidates if judge not in judges), None)
    replaced = [stand_in if judge == giver else judge for judge in judges]
    return [judge for judge in replaced if judge]


def _change(
    session: Session,
    judges: list[str],
    active: list[str],
    double: float,
    moved: Mapping[str, list[str]] | None = None,
) -> Session:
    standing = {**session.assignments, **(moved or {})}
    assignments = assign(list(session.items.values()), standing, active, double, session.seed)
    changed = {
        item: team for item, team in assignments.items() if team != session.assignments[item]
    }
    return append_batch(session, Batch(), Roster(judges, active, double, changed))
