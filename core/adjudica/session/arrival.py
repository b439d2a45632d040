"""When each item reached the judges, and which items a judge has skipped."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache

from adjudica.session.folder import Session
from adjudica.session.study import Study


class Arrivals:
    """The number of the batch in which each item was first assigned, and every hand-over since."""

    def __init__(self, session: Session) -> None:
        self._rosters = session.rosters
        self.of_item: dict[str, int] = {}
        self.hand_overs: list[tuple[Mapping[str, Sequence[str]], Container[str]]] = []
        """For each hand-over, the giver's items before it, and the items that it reassigned."""
        holders: dict[str, list[str]] = {}
        for number, roster in enumerate(session.rosters):
            assigned = roster.assignments
            reassigned = assigned.keys() & holders.keys()
            if givers := {j for i in reassigned for j in holders[i] if j not in assigned[i]}:
                givers_before = {
                    item: [j for j in judges if j in givers] for item, judges in holders.items()
                }
                self.hand_overs.append((givers_before, assigned))
            holders |= assigned
            self.of_item = dict.fromkeys(assigned, number) | self.of_item

    def batch_for_judge(self, item: str, judge: str) -> int:
        """Return the number of the batch that first assigned an item to a judge."""
        rosters = enumerate(self._rosters)
        return next(
            number for number, roster in rosters if judge in roster.assignments.get(item, ())
        )


@lru_cache(maxsize=1)
def arrivals_in(session: Session) -> Arrivals:
    """Return a session's arrivals. They are cached, as the dashboard scores after every verdict."""
    return Arrivals(session)


def skipped_items(study: Study) -> set[str]:
    """Return the items that a judge has met and left without a verdict.

    With any of those, the judged items are no random sample. A skip leaves no record. It shows as a
    gap before the judge's last verdict among the items of a group that reached them together, and
    so does an empty row of an imported sheet. A hand-over does not close the gap, since the item is
    as hard as it was.
    """
    if not study.is_provisional:
        return set()
    skipped = {name for name, outcome in study.touched.items() if outcome.remarks or outcome.forks}
    skipped.update(_skipped_items(study, study.session.assignments))
    for assignments, reassigned in arrivals_in(study.session).hand_overs:
        skipped.update(_skipped_items(study, assignments, reassigned=reassigned))
    return skipped - study.outcomes.keys()


def _skipped_items(
    study: Study, assignments: Mapping[str, Sequence[str]], reassigned: Container[str] = ()
) -> Iterator[str]:
    """Yield the items that precede a verdict by their judge, and lack that judge's own.

    Verdicts on `reassigned` items do not count, as the judge no longer had the others by then.
    """
    outcomes, items, batch = study.outcomes, study.items, arrivals_in(study.session).batch_for_judge
    unfinished = {items[name].group for name in items.keys() - outcomes.keys()}
    begun = set()
    for name, item in reversed([entry for entry in items.items() if entry[1].group in unfinished]):
        outcome = outcomes.get(name)
        for judge in () if name in study.from_elsewhere else assignments.get(name, ()):
            run = judge, item.group, batch(name, judge)
            if outcome and judge in outcome.answers and name not in reassigned:
                begun.add(run)
            elif run in begun:
                yield name
