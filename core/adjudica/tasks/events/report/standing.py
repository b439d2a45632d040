"""Where an event study stands: its ranking, how much is judged, and what the judges may add."""

from collections.abc import Iterator, Sequence

from adjudica.base.errors import listing
from adjudica.reports.opening import points
from adjudica.tasks.events.key import Order
from adjudica.tasks.events.report.layout import ScoresBySystem
from adjudica.tasks.events.scores.comparisons import OverallComparison
from adjudica.tasks.events.scores.confounds import Confound
from adjudica.tasks.events.scores.ranking import Ranking
from adjudica.tasks.events.scores.study import StudyScores

_OBSTACLES = {
    "no verdicts": "too few verdicts to tell how many more it needs",
    "too close": "at this gap, judging every event would not tell the systems apart",
    "not at random": "the judged items are no sample of the rest",
    "judges": "the systems' items went to different judges",
    "no order": "the systems cannot be put in one order",
}


def ranking_line(ranking: Ranking | None) -> str:
    if ranking is None:
        return ""
    if ranking.settled:
        return f"Ranking settled: {' > '.join(ranking.order)}."
    said = [_OBSTACLES[ranking.obstacle]] if ranking.obstacle in _OBSTACLES else []
    if more := ranking.more_judgments:
        said.append(
            f"about {_roughly(more):,} more {'judgment' if more == 1 else 'judgments'} needed"
        )
    if ranking.more_to_draw:
        said.append(f"`extend` must add {_roughly(ranking.more_to_draw):,}")
    return f"Ranking not settled: {'; '.join(said)}."


def _roughly(count: int) -> int:
    return int(float(f"{count:.2g}"))


def foremost(scores: StudyScores, noun: str) -> str:
    """The caution that matters most, if one of these does."""
    systems = scores.systems.values()
    for each in scores.judge_confounds:
        if not each.measured:
            return _confounded(each)
    if not any(system.provisional for system in systems):
        return ""
    judged, drawn = sum(s.judged for s in systems), sum(s.sampled for s in systems)
    said = [f"Provisional: {_at_least(judged / drawn)} of the draw is judged."]
    if not all(system.random_sample for system in systems):
        said.append("The rest may differ, and the intervals count it both ways.")
    elif any(system.precision.covered < 1 for system in systems):
        said.append(f"Values are of the {noun}s begun. Intervals allow any value for the rest.")
    return " ".join([*said, ranking_line(scores.ranking)]).strip()


def unfinished(systems: ScoresBySystem, noun: str, order: Order) -> Iterator[str]:
    for name, system in systems.items():
        lacking = [c for c, s in system.codes.items() if s.population and not s.precision.n]
        without = f" {noun.capitalize()}s without a precision: {listing(lacking, 6)}." * bool(
            lacking
        )
        covered = _at_least(system.population_covered)
        if system.provisional:
            yield (
                f"Provisional: {_at_least(system.draw_covered)} of {name}'s draw is judged, which "
                f"speaks for {covered} of its events.{without}"
            )
        if system.skewed:
            yield (
                f"{name} has no overall value yet. In some {noun}s only items of one kind are "
                "judged, such as those that it shares with another system."
            )
        elif lacking and not system.provisional:
            yield f"{name}'s overall figures cover {covered} of its events.{without}"
    if not all(system.random_sample for system in systems.values()):
        why = "Items come in document order" if order == "document" else "Items were left for later"
        yield f"{why}, so intervals count those without a verdict both ways, and there is no test."


def _at_least(share: float) -> str:
    """Rounded down, so that nearly all never reads as all."""
    return "all" if share > 1 - 1e-12 else f"{min(int(share * 1000 + 1e-9), 999) / 10:g}%"


def on_judges(scores: StudyScores) -> Iterator[str]:
    yield from map(_confounded, scores.judge_confounds)
    for test in scores.comparisons:
        if isinstance(test, OverallComparison) and abs(test.judging_shift or 0) >= 0.005:
            first, second = test.systems
            gainer = first if (test.judging_shift or 0) > 0 else second
            gained = points(abs(test.judging_shift or 0))
            yield (
                f"Repeated items were judged differently the second time, which gives {gainer} "
                f"{gained} points. The comparison of {first} and {second} takes them off. Each "
                "system's own precision is as it was judged."
            )


def _confounded(found: Confound) -> str:
    def went(name: str, judges: Sequence[str]) -> str:
        return f"{name}'s went more to {listing(judges)}"

    sides = " and ".join(
        went(*each) for each in zip(found.systems, found.judges, strict=True) if each[1]
    )
    rest = (
        "Repeated items measure that, and the comparison allows for it."
        if found.measured
        else "No repeated item measures that. `adjudica team double` has both judge the same items."
    )
    return (
        f"The items of {' and '.join(found.systems)} had different judges: {sides}. A difference "
        f"between the systems may be one between the judges. {rest}"
    )
