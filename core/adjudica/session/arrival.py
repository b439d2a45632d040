"""When each item reached the judges, and which of them a judge has passed over."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache

from adjudica.session.folder import Session
from adjudica.session.study import Study


class Arrivals:
    """Batches are given by their numbers."""

    def __init__(self, session: Session) -> None:
        self._rosters = session.rosters
        self.of_item: dict[str, int] = {}
        self.hand_overs: list[tuple[Mapping[str, Sequence[str]], Container[str]]] = []
        """For each, the giver's items before it, and the items that it dealt anew."""
        held: dict[str, list[str]] = {}
        for number, roster in enumerate(session.rosters):
            dealt = roster.assignments
            again = dealt.keys() & held.keys()
            if givers := {j for i in again for j in held[i] if j not in dealt[i]}:
                own = {item: [j for j in judges if j in givers] for item, judges in held.items()}
                self.hand_overs.append((own, dealt))
            held |= dealt
            self.of_item = dict.fromkeys(dealt, number) | self.of_item

    def at_judge(self, item: str, judge: str) -> int:
        rosters = enumerate(self._rosters)
        return next(number for number, each in rosters if judge in each.assignments.get(item, ()))


@lru_cache(maxsize=1)
def arrivals_in(session: Session) -> Arrivals:
    """Kept, because the dashboard scores one session again after every verdict."""
    return Arrivals(session)


def left_for_later(study: Study) -> set[str]:
    """The items without a verdict that a judge has met, so that the judged are no fair sample.

    A skip leaves no record. It shows as a gap before the judge's last verdict among the items of a
    group that reached them together, and so does an empty row of an imported sheet. A hand-over
    does not close the gap, since the item is as hard as it was.
    """
    if not study.is_provisional:
        return set()
    passed = {name for name, each in study.touched.items() if each.remarks or each.forks}
    passed.update(_gaps(study, study.session.assignments))
    for held, dealt in arrivals_in(study.session).hand_overs:
        passed.update(_gaps(study, held, since=dealt))
    return passed - study.outcomes.keys()


def _gaps(
    study: Study, held: Mapping[str, Sequence[str]], since: Container[str] = ()
) -> Iterator[str]:
    """The verdicts on the items in `since` came when the judge no longer `held` the others."""
    outcomes, items, batch = study.outcomes, study.items, arrivals_in(study.session).at_judge
    unfinished = {items[name].group for name in items.keys() - outcomes.keys()}
    begun = set()
    for name, item in reversed([each for each in items.items() if each[1].group in unfinished]):
        outcome = outcomes.get(name)
        for judge in held.get(name, ()):
            run = judge, item.group, batch(name, judge)
            if outcome and judge in outcome.answers and name not in since:
                begun.add(run)
            elif run in begun:
                yield name
