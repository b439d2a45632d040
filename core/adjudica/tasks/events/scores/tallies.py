"""A study's verdicts as samples, for each system and stratum."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from adjudica.model.estimate import Estimate
from adjudica.session.arrival import arrivals_in, skipped_items
from adjudica.session.folder import Session
from adjudica.session.study import Study
from adjudica.stats.contrasts import Repeats
from adjudica.stats.intervals import Floats, Ints, Sample, WeightedSample, factorize
from adjudica.stats.stratified import LEAST_VERDICTS, StratifiedMean, StratumSample
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Claim, Verdict

_EXPECTED = 5
"""With so many verdicts to expect, a piece lacks any by chance under once in a hundred times."""


class DrawPart(NamedTuple):
    """Items of a draw that are estimated together, and how far their judging is."""

    size: int
    judged: Ints
    """The numbers of its judged items."""
    passed: int
    """How many of the others those cannot speak for."""
    waiting: Ints
    """The places of the others among all the items left to judge, in order."""
    is_alike: bool = False
    """Whether it is a top-up, and so like the rest of the draw."""


class DrawPartitioner:
    """Cuts an unfinished draw into parts whose judged items stand for the rest."""

    def __init__(self, study: Study, numbers: Mapping[str, int]) -> None:
        self._study, self._numbers = study, numbers
        self._key = study.session.key_as(EventKey)

    def pieces(self, system: str, stratum: str) -> list[DrawPart]:
        """Return a stratum's parts.

        Until a top-up's are all begun, the earlier draw speaks for it.
        """
        drawn = self._key.systems[system].draws[stratum]
        if self._key.settings.order == "document":
            piece = self._piece(drawn)
            return [piece._replace(passed=len(piece.waiting))]
        if carried := [item for item in drawn if item in self._study.from_elsewhere]:
            # They speak for themselves alone, and for the rest only once that is begun.
            rest = self._cut([item for item in drawn if item not in self._study.from_elsewhere])
            rest = [p if len(p.judged) else p._replace(passed=p.size) for p in rest]
            return [self._piece(carried), *rest]
        whole = self._cut(drawn)
        if all(len(piece.judged) for piece in whole):
            return whole
        for sizes in reversed(_earlier_sizes(self._study.session)):
            size = sizes.get(system, {}).get(stratum, 0)
            if size and all(len(piece.judged) for piece in self._cut(drawn[:size])):
                later = self._piece(drawn[size:])._replace(is_alike=True)
                return [*self._cut(drawn[:size]), later._replace(judged=later.judged[:0], passed=0)]
        return whole

    def _cut(self, drawn: Sequence[str]) -> list[DrawPart]:
        """Cut a draw by batch, and within a batch by who drew each item."""
        batches: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        batch_of, owners = arrivals_in(self._study.session).of_item, self._owners
        for item in drawn:
            batches[batch_of[item]][owners[item]].append(item)
        cells = (
            cell for by_owner in batches.values() for cell in self._merged(list(by_owner.values()))
        )
        return list(map(self._piece, cells))

    def _merged(self, cells: list[list[str]]) -> list[list[str]]:
        """A cell that chance could leave without a verdict joins the largest.

        That goes by the count to expect. Going by the count that it has would bias the estimate.
        """
        counts = [sum(item in self._numbers for item in cell) for cell in cells]
        done = sum(counts) / sum(map(len, cells))
        largest, apart = max(cells, key=len), []
        merged = list(largest)
        for cell, count in zip(cells, counts, strict=True):
            expected = done * len(cell)
            if cell is largest:
                continue
            if expected >= _EXPECTED or count > expected + 4 * sqrt(expected) + 2:
                apart.append(cell)
            else:
                merged += cell
        return [merged, *apart]

    def _piece(self, items: Sequence[str]) -> DrawPart:
        numbers, places = self._numbers, self._places
        left = [item for item in items if item not in numbers]
        return DrawPart(
            len(items),
            np.array([numbers[item] for item in items if item in numbers], np.intp),
            len(self._passed.intersection(left)),
            np.sort(np.array([places[item] for item in left], np.intp)),
        )

    @cached_property
    def _passed(self) -> set[str]:
        return skipped_items(self._study)

    @cached_property
    def _places(self) -> dict[str, int]:
        left = (item for item in self._study.session.items if item not in self._numbers)
        return {item: place for place, item in enumerate(left)}

    @cached_property
    def _owners(self) -> Mapping[str, int]:
        """Return for each item a mask, with a bit for each system that drew it."""
        owners: dict[str, int] = defaultdict(int)
        for place, system in enumerate(self._key.systems.values()):
            for item in system.items:
                owners[item] |= 1 << place
        return owners


@lru_cache(maxsize=1)
def _earlier_sizes(session: Session) -> list[dict[str, dict[str, int]]]:
    """Return the draw's sizes before each extension, by system and stratum."""
    keys = session.earlier_keys(EventKey)
    return [{name: system.sizes for name, system in key.systems.items()} for key in keys]


NO_VERDICTS = "no verdicts yet"


@dataclass(frozen=True)
class StratumTally:
    """One system's events in one stratum."""

    population: int
    sampled: int
    precision: Sample
    """Credits, without the garbled items."""
    correct: Sample
    """Credits of every judged item. A garbled one earns none."""
    pieces: Sequence[DrawPart] = ()
    """Of the draw, while it is not all judged."""

    @property
    def is_finished(self) -> bool:
        return len(self.correct) == self.sampled

    @property
    def is_random(self) -> bool:
        """Whether the judged items are a sample of the others."""
        return not any(piece.passed for piece in self.pieces)

    def known(self, sample: Sample) -> StratumSample:
        """Weigh some judged items, such as the correct ones, by what they are of the draw."""
        if self.is_finished:
            return StratumSample([WeightedSample(len(sample), sample)] if sample else [])
        parts, unknown, unlike = [], 0.0, 0.0
        for piece in self.pieces:
            if not len(piece.judged):
                unknown += piece.size
                unlike += 0 if piece.is_alike else piece.size
                continue
            weight = piece.size / (len(piece.judged) + piece.passed)
            unknown += weight * piece.passed
            if in_piece := sample.among(piece.judged):
                parts.append(WeightedSample(weight * len(in_piece), in_piece))
        return StratumSample(parts, unknown, unlike) if parts else StratumSample([], self.sampled)

    @cached_property
    def known_precision(self) -> StratumSample:
        return self.known(self.precision).with_weight(self.population)

    @cached_property
    def known_correct(self) -> StratumSample:
        return self.known(self.correct).with_weight(self.population)


@dataclass(frozen=True)
class SystemTallies:
    """One system's tallies by stratum. Every system has the same strata, in the same order."""

    strata: Mapping[str, StratumTally]
    noun: str = "code"

    @property
    def nothing_shared(self) -> str:
        return f"no {self.noun} has verdicts for both systems"

    @property
    def population(self) -> int:
        return sum(tally.population for tally in self.strata.values())

    @property
    def sampled(self) -> int:
        return sum(tally.sampled for tally in self.strata.values())

    @property
    def judged(self) -> int:
        return sum(len(tally.correct) for tally in self.strata.values())

    @property
    def is_finished(self) -> bool:
        return self.judged == self.sampled

    @property
    def has_few_verdicts(self) -> bool:
        """Whether the verdicts so far are too few to forecast the rest from."""
        return self.judged < min(LEAST_VERDICTS, self.sampled)

    def only(self, strata: Iterable[str]) -> "SystemTallies":
        return SystemTallies({name: self.strata[name] for name in strata}, self.noun)

    @cached_property
    def precision(self) -> StratifiedMean:
        """Return the mean credit weighted by population, without garbled items."""
        return _estimate({name: tally.known_precision for name, tally in self.strata.items()})

    @cached_property
    def correct(self) -> StratifiedMean:
        """Return the mean credit weighted by population, with every judged item."""
        return _estimate({name: tally.known_correct for name, tally in self.strata.items()})

    def macro(self, samples: Mapping[str, Sample]) -> StratifiedMean:
        """Return the plain mean of strata."""
        return _estimate(
            {s: self.strata[s].known(sample).with_weight(1) for s, sample in samples.items()}
        )

    def of_draw(self, samples: Mapping[str, Sample]) -> StratifiedMean:
        """Return the mean in which every drawn item counts alike."""
        if not self.is_finished:
            return _estimate({s: self.strata[s].known(sample) for s, sample in samples.items()})
        pooled = Sample.pooled(list(samples.values()))
        return StratifiedMean.whole([WeightedSample(1, pooled)] if pooled else [])


def overall_precision(system: SystemTallies) -> Estimate:
    return system.precision.estimate(undefined_reason(system.population, system.judged))


def undefined_reason(population: int, judged: int) -> str:
    """Return the reason to give if an estimate is undefined."""
    if not population:
        return "the system has no events here"
    return "every judged item is garbled" if judged else NO_VERDICTS


def _estimate(strata: Mapping[str, StratumSample]) -> StratifiedMean:
    return StratifiedMean({name: stratum for name, stratum in strata.items() if stratum.weight})


class JudgedItems:
    """The judged items of a study, numbered once so that all samples line up."""

    def __init__(self, study: Study[Claim, Verdict]) -> None:
        self.outcomes = list(study.outcomes.values())
        self.first_outcomes = study.first_outcomes
        self.key = key = study.session.key_as(EventKey)
        self.credits = np.array([outcome.credit for outcome in self.outcomes], dtype=float)
        self.numbers = {item: number for number, item in enumerate(study.outcomes)}
        self._documents = factorize(outcome.item.doc_id for outcome in self.outcomes)
        self._study = study
        self._noun = study.session.kind.group_noun
        present = {s for system in key.systems.values() for s, n in system.populations.items() if n}
        self.strata = [s for s in study.session.groups if s in present]
        self.draws = {
            name: {stratum: self.among(system.draws.get(stratum, ())) for stratum in self.strata}
            for name, system in key.systems.items()
        }
        """By system and stratum, the numbers of the judged items in that system's own draw."""
        cutter = DrawPartitioner(study, self.numbers)
        self._pieces = {
            (name, stratum): cutter.pieces(name, stratum)
            for name, system in key.systems.items()
            for stratum, drawn in system.draws.items()
            if len(self.draws[name].get(stratum, ())) < len(drawn)
        }

    def sample(self, credits: Floats, items: Ints) -> Sample:
        """Take some items' credits, leaving out those that have none (NaN)."""
        items = items[~np.isnan(credits[items])]
        return Sample(credits[items], items, self._documents[items])

    def samples(self, credits: Floats, system: str) -> dict[str, Sample]:
        return {s: self.sample(credits, items) for s, items in self.draws[system].items()}

    def tallies(self, credits: Floats | None = None) -> dict[str, SystemTallies]:
        """Tally the items' own credits or any others from 0 to 1, which are NaN if garbled."""
        credits = self.credits if credits is None else credits
        measures = credits, np.nan_to_num(credits)

        def tally(name: str, stratum: str, items: Ints) -> StratumTally:
            system = self.key.systems[name]
            precision, correct = (self.sample(measure, items) for measure in measures)
            sizes = system.populations.get(stratum, 0), len(system.draws.get(stratum, ()))
            return StratumTally(*sizes, precision, correct, self._pieces.get((name, stratum), ()))

        return {
            name: SystemTallies(
                {s: tally(name, s, items) for s, items in draws.items()}, self._noun
            )
            for name, draws in self.draws.items()
        }

    @cached_property
    def model_credits(self) -> dict[str, dict[str, float]]:
        """Return the credit that each model gave each item, also where no person has judged it."""
        kind, touched = self._study.session.kind, self._study.touched
        return {
            model: {
                item: kind.credit(outcome.item, [outcome.machines[model]]) or 0
                for item, outcome in touched.items()
                if model in outcome.machines
            }
            for model in self._study.session.machines
        }

    @cached_property
    def document_of(self) -> dict[str, int]:
        """Number the document of every item that has a verdict from anyone, as the samples do."""
        outcomes = {**self._study.outcomes, **self._study.touched}
        numbers = factorize(outcome.item.doc_id for outcome in outcomes.values())
        return dict(zip(outcomes, numbers.tolist(), strict=True))

    @cached_property
    def teams(self) -> list[tuple[str, ...]]:
        """Return who judged each item."""
        return [tuple(outcome.answers) for outcome in self.outcomes]

    @cached_property
    def repeats(self) -> Repeats:
        earlier, numbers = self.key.judged_before, self.numbers
        eras = np.full(len(numbers), len(earlier))
        for era, items in enumerate(earlier):
            eras[self.among(items)] = era
        pairs = [
            (numbers[first], numbers[again])
            for again, first in self.key.repeats.items()
            if again in numbers and first in numbers
        ]
        first, again = np.array(pairs, np.intp).reshape(-1, 2).T
        strata = factorize(outcome.item.group for outcome in self.outcomes if pairs)
        return Repeats(eras, strata, first, again)

    def among(self, items: Iterable[str]) -> Ints:
        """Return the numbers of those of these items that are judged, in order."""
        numbers = self.numbers
        return np.sort(np.array([numbers[item] for item in items if item in numbers], np.intp))


@lru_cache(maxsize=1)
def judged_in(study: Study[Claim, Verdict]) -> JudgedItems:
    """Return a study's judged items, cached because one report asks twice."""
    return JudgedItems(study)
