"""One system over several versions of the same documents, such as translations."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from adjudica.model.figure import Estimate
from adjudica.stats.contrasts import Contrast, difference, ratio
from adjudica.stats.estimate import StratifiedMean
from adjudica.stats.shift import Shifting
from adjudica.tasks.events.scores.comparisons import AlwaysValid, SystemPair, corrected
from adjudica.tasks.events.scores.tallies import NO_VERDICTS, SystemTallies


class ConditionPrecision(Struct, frozen=True):
    """The counts are of judged items. The precision is of all events, each counting alike."""

    correct: float
    total: int
    precision: Estimate


class Condition(ConditionPrecision, frozen=True, kw_only=True):
    loss: Estimate | UnsetType = UNSET
    """Of correct events, against the first condition."""
    loss_p: float | UnsetType | None = UNSET
    codes: Mapping[str, ConditionPrecision]


class ConditionTest(Struct, frozen=True):
    conditions: Sequence[str]
    difference: Estimate
    p: float | None
    p_holm: float | None
    reason: str | UnsetType | None = UNSET
    always_valid: AlwaysValid | UnsetType = UNSET


def conditions(systems: Mapping[str, SystemTallies], shifting: Shifting) -> dict[str, Condition]:
    baseline, found = next(iter(systems.values())), {}
    for name, system in systems.items():
        loss, p = (UNSET, UNSET) if system is baseline else _loss(system, baseline, shifting)
        codes = {code: ConditionPrecision(*_share(system.only([code]))) for code in system.strata}
        found[name] = Condition(*_share(system), loss=loss, loss_p=p, codes=codes)
    return found


def condition_tests(pairs: Iterable[SystemPair]) -> list[ConditionTest]:
    """Unlike a comparison of systems, these take in the codes that one side lacks."""
    tests = {}
    for pair in (pair for pair in pairs if pair.begun or not pair.is_provisional):
        first, second = _precision(pair.first), _precision(pair.second)
        if first.strata.keys().isdisjoint(second.strata) and pair.begun:
            first, second = pair.first.precision, pair.second.precision
        if first.parts and second.parts:
            gap = difference(first, second, pair.shifting)
            tests[tuple(pair.names)] = pair.read(gap, list(pair.first.strata))
    adjusted = corrected(tests)
    return [
        ConditionTest(names, figure, p, adjusted.get(names), reason, always_valid)
        for names, (figure, p, reason, always_valid) in tests.items()
    ]


def _precision(system: SystemTallies) -> StratifiedMean:
    """A plain share once every event is judged, and otherwise weighted to stand for that."""
    if system.judged < system.population:
        return system.precision
    return system.of_draw({code: tally.precision for code, tally in system.strata.items()})


def _share(system: SystemTallies) -> tuple[float, int, Estimate]:
    samples = [tally.precision for tally in system.strata.values()]
    correct, total = sum(each.total for each in samples), sum(map(len, samples))
    return correct, total, _precision(system).figure(NO_VERDICTS)


def _loss(condition: SystemTallies, baseline: SystemTallies, shifting: Shifting) -> Contrast:
    """Unlike the relative yield, this counts the codes that one side lost altogether."""
    pair = SystemPair((), condition, baseline)
    kept, first = condition.correct, baseline.correct
    reason = "the first condition has no correct events" if kept.parts else baseline.nothing_shared
    share, p = ratio(kept, first, reason, any_look=pair.is_provisional, shifting=shifting)
    value, low, high = (x if x is None else 1 - x for x in (share.value, share.high, share.low))
    lost = replace(share, value=value, low=low, high=high)
    return Contrast(lost, p if pair.is_random(list(baseline.strata)) else None)
