"""Changing who judges what in a live session. No decision is ever moved or lost."""

from collections.abc import Iterable
from pathlib import Path

from adjudica.api.arguments import plain
from adjudica.api.call import calling, counts, listed
from adjudica.api.overview import overview
from adjudica.api.values import Data, Result
from adjudica.base.diagnostics import Diagnostic
from adjudica.session import team
from adjudica.session.folder import Session
from adjudica.session.judging.practice import examples_by_group
from adjudica.tasks.kinds import open_session


def team_add(session: str | Path, name: str, *, machine: bool = False) -> Result:
    """Add a judge, who gets work through `team_hand_over`, `team_double` and `extend`.

    A `machine` is a model. Its verdicts are imported, and are only scored against the judges'.
    """
    add = team.add_machine if plain("machine", machine, bool) else team.add_judge
    return Result.of(overview(add(_owned(session), name)))


def team_hand_over(
    session: str | Path, *, giver: str, taker: str, codes: Iterable[str] = ()
) -> Result:
    """Give one judge's undecided items, of some codes or all, to another."""
    before = _owned(session)
    after = team.hand_over(before, giver, taker, listed(codes))
    lost = before.doubled - after.doubled if len(after.active_judges) < 2 else 0
    alone = f"With one judge left, {lost:,} fewer items have two. See `adjudica team add`."
    with calling() as call:
        return call.result(overview(after), [Diagnostic("one-judge-left", alone)] if lost else [])


def team_double(session: str | Path, share: float) -> Result:
    """Raise the share of items that a second judge also sees."""
    return Result.of(overview(team.raise_double(_owned(session), plain("share", share, float))))


def team_train(session: str | Path, file: Data, *, encoding: str | None = None) -> Result:
    """Have each judge practise on exported examples first. The result counts them by group."""
    with calling({"encoding": encoding}) as call:
        trained = team.set_training(_owned(session), call.file(file, "file"))
        examples, title = examples_by_group(trained), trained.kind.title
        sizes = {title(group): len(examples.get(group, ())) for group in trained.groups}
        return call.counts("Examples", sizes)


def team_sign_off(
    session: str | Path, *, judge: str, supervisor: str, codes: Iterable[str] = ()
) -> Result:
    """Let a judge go on to real items without the pass mark. The result names the groups."""
    titles = team.sign_off(_owned(session), supervisor, judge, listed(codes))
    return Result.of(counts("Signed off", dict.fromkeys(titles, judge)))


def _owned(name: str | Path) -> Session:
    session = open_session(name)
    session.require_owner()
    return session
