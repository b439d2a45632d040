"""Seeded simulations of real sessions that are read before they are finished."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from adjudica.session.batches import Batch
from adjudica.session.create import Team, create_session
from adjudica.session.folder import Session
from adjudica.session.records import Item
from adjudica.session.study import Study
from adjudica.tasks.events.build.rounds import apply_order
from adjudica.tasks.events.key import EventKey, EventSettings, SystemDraw
from adjudica.tasks.events.kind import CodedClaim, EventKind, EventKindOptions
from adjudica.tasks.events.scores.comparisons import SystemPair, pair_of
from adjudica.tasks.events.scores.ranking import ranking
from adjudica.tasks.events.scores.tallies import JudgedItems, overall_precision
from tests.support.accent import SYSTEMS
from tests.support.sessions import CAMEO
from tests.support.worlds import CODES, World, outcomes, reshuffled, study_at

LOOKS, MOMENTS = 80, (0.1, 0.5, 0.9)
Stages = Callable[[World], list[Session]]
"""Makes a session, and returns it as it stood after each change."""


def plain(world: World) -> list[Session]:
    return [world.new("ab", per_code=100)]


def in_rounds(world: World) -> list[Session]:
    return [world.new("ab", per_code=100, order="rounds")]


def topped_up(world: World) -> list[Session]:
    first = world.new("ab", per_code=20, order="rounds")
    return [first, world.extended(per_code=50), world.extended(per_code=120)]


def extended(world: World) -> list[Session]:
    return [world.new("a", per_code=100, order="rounds"), world.extended("b")]


def extended_by_code(world: World) -> list[Session]:
    return [world.new("a", per_code=100), world.extended("b")]


def _runs(
    folder: Path, stages: Stages, shared: float, worlds: int, runs: int, codes=CODES
) -> Iterator:
    for seed in range(worlds):
        world = World(folder / f"{stages.__name__}-{shared}-{len(codes)}", seed, shared, codes)
        sessions, random = stages(world), np.random.default_rng(seed)
        for _ in range(runs // worlds):
            yield world, sessions, world.truths(sessions[-1], random), random


def _pair(study: Study) -> SystemPair:
    judged = JudgedItems(study)
    return pair_of(list(judged.draws), judged, judged.tallies(), judged.credits)


def _is_alarm(study: Study) -> bool:
    pair = _pair(study)
    test = pair.read(pair.overall, pair.comparable)
    return test.p is not None and (test.always_valid or test).p < 0.05


def alarms_at_any_look(
    folder, stages: Stages, worlds: int, runs: int, looks: int = LOOKS, codes=CODES
) -> float:
    """How often equal systems are ever called different. Only a top-up's end is a look too."""
    alarms = []
    for _, sessions, truths, _ in _runs(folder, stages, 0.5, worlds, runs, codes):
        judged = outcomes(sessions[-1], truths)
        steps = list(pairwise([None, *sessions]))[stages is extended :]
        looks_a_step = looks // len(steps)
        studies = (
            study_at(
                now,
                before.items if before else (),
                judged,
                (look + 1) / (looks_a_step + (not before)) - 1e-9 * (stages is extended),
            )
            for before, now in steps
            for look in range(looks_a_step)
        )
        alarms.append(any(map(_is_alarm, studies)))
    return np.mean(alarms)


def at_moments(folder, stages: Stages, worlds: int, runs: int) -> dict[float, dict[str, float]]:
    """Coverage is of the truth over all codes, and bias is against that over the codes begun."""
    seen = {done: {"precision": [], "difference": []} for done in MOMENTS}
    for world, sessions, truths, random in _runs(folder, stages, 0.7, worlds, runs):
        session = reshuffled(sessions[-1], random)
        judged, before = outcomes(sessions[-1], truths), sessions[-2].items if sessions[1:] else ()
        for done, by_name in seen.items():
            pair = _pair(study_at(session, before, judged, done))
            begun = world.precision("b", pair.second.precision.begun)
            by_name["precision"].append(
                (overall_precision(pair.second), world.precision("b"), begun)
            )
            by_name["difference"].append(
                (pair.read(pair.overall, pair.comparable).difference, 0, 0)
            )
    return {
        done: {name: _verdict(cases) for name, cases in by_name.items()}
        for done, by_name in seen.items()
    }


def _verdict(cases: Sequence) -> tuple[float, float, float]:
    """Coverage, bias, and how often there is a value."""
    errors = [estimate.value - begun for estimate, _, begun in cases if estimate.value is not None]
    covered = [estimate.low <= truth <= estimate.high for estimate, truth, _ in cases]
    return np.mean(covered), np.mean(errors or [0]), len(errors) / len(cases)


def alarms_with_a_stricter_judge(
    folder, shared: float, worlds: int, runs: int, points=0.1
) -> float:
    """A second judge does all that the extension adds, and fails so many more of every hundred."""
    alarms = []
    for world, (old, now), truths, random in _runs(folder, extended_by_code, shared, worlds, runs):
        failing = points / world.precision("b")
        late = {
            i: ok and random.random() > failing for i, ok in truths.items() if i not in old.items
        }
        judged = outcomes(now, truths) | outcomes(now, late, "bo")
        alarms.append(_is_alarm(study_at(now, (), judged, 1)))
    return np.mean(alarms)


def new_judgments(folder, worlds: int) -> list[float]:
    """For a version that changes a tenth of its events, as a share of its draw."""
    shares = []
    for seed in range(worlds):
        world = World(folder / "version", seed, 0.9)
        old, now = world.new("a", per_code=500), world.extended("b")
        shares.append(len(now.items) / len(old.items) - 1)
    return shares


def judgments_to_settle(folder: Path, runs: int, step: int = 10) -> list[int]:
    """With the ACCENT study's populations and precisions, and 500 a code drawn in rounds."""
    session, chances = _accent_in_rounds(folder)
    random, counts = np.random.default_rng(1), []
    for _ in range(runs):
        judged = outcomes(
            session, {i: random.random() < p for i, p in list(chances.items())[:3000]}
        )
        for count in range(step, len(judged), step):
            study = Study(session, dict(list(judged.items())[:count]), ())
            if ranking([_pair(study)], (), len(chances) - count).settled:
                break
        counts.append(count)
    return counts


def _accent_in_rounds(folder: Path) -> tuple[Session, dict[str, float]]:
    random, items, systems, chances = np.random.default_rng(0), [], {}, {}
    for name, strata in SYSTEMS.items():
        draws = {
            s: [f"{name}{s}-{n}" for n in range(min(500, strata[s].population))] for s in strata
        }
        systems[name] = SystemDraw({s: stratum.population for s, stratum in strata.items()}, draws)
        for stratum, drawn in draws.items():
            claim = CodedClaim(f"{stratum[:2]}0", "A", "B", marks=(), before="", after="")
            orders = ((stratum, f"{random.random()}") for _ in drawn)
            items += [
                Item(i, stratum, stratum, at, i, "Text.", claim)
                for i, at in zip(drawn, orders, strict=True)
            ]
            chances |= dict.fromkeys(drawn, strata[stratum].precision)
    key = EventKey(settings=EventSettings(order="rounds"), inputs=(), seed=1, systems=systems)
    batch = apply_order(Batch(items, key=key))
    session = create_session(
        folder / "accent", EventKind(CAMEO, EventKindOptions()), batch, Team(["ann"])
    )
    return session, {item: chances[item] for item in session.items}
