"""When each item reached the judges, and which of them a judge has passed over."""

from functools import lru_cache

from adjudica.session.folder import Session
from adjudica.session.study import Study


class Arrivals:
    """Batches are given by their numbers."""

    def __init__(self, session: Session) -> None:
        self.of_item: dict[str, int] = {}
        self.at_judge: dict[str, dict[str, int]] = {}
        """By item, and by everyone who has ever had it."""
        for number, roster in enumerate(session.rosters):
            for item, judges in roster.assignments.items():
                self.of_item.setdefault(item, number)
                for judge in judges:
                    self.at_judge.setdefault(item, {}).setdefault(judge, number)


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
    session, outcomes = study.session, study.outcomes
    batches = arrivals_in(session).at_judge
    passed = {name for name, each in study.touched.items() if each.remarks or each.forks}
    begun = set()
    for name, item in reversed(session.items.items()):
        outcome = outcomes.get(name)
        for judge, batch in batches[name].items():
            run = judge, item.group, batch
            if outcome and judge in outcome.answers:
                begun.add(run)
            elif run in begun:
                passed.add(name)
    return passed - outcomes.keys()
