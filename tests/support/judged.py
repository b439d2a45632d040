"""Seeded studies on the public human verdicts in `judged/`, through real sessions."""

import csv
from collections.abc import Callable
from copy import copy
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

import adjudica
from adjudica.session.study import Outcome, Study, load_study
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.events.scores.assistance import assist
from adjudica.tasks.events.scores.comparisons import pair_of
from adjudica.tasks.events.scores.ranking import ranking
from adjudica.tasks.events.scores.tallies import JudgedItems, overall_precision
from adjudica.tasks.kinds import open_session

VERDICTS = Verdict("incorrect"), Verdict("correct")
SCORES = ("scores", "consensus")
Model = Callable[[np.random.Generator, np.ndarray, np.ndarray], np.ndarray]
"""From the people's verdicts and GPT-4's to a model's."""
MODELS: dict[str, Model] = {
    "GPT-4": lambda random, people, model: model,
    "useless": lambda random, people, model: random.random(len(model)) < 0.5,
    "reversed": lambda random, people, model: ~model,
    "flattering": lambda random, people, model: model | (random.random(len(model)) < 0.7),
}


class Saving(NamedTuple):
    saved: float
    """The share of judgments, from how the two estimates really varied."""
    claimed: float
    """The same, from what the report says was saved."""
    bias: float
    coverage: float


def nq301(
    shared: Path, folder: Path, judgments: int, runs: int, models=MODELS
) -> dict[str, Saving]:
    """People judge a draw of the answers, and a model all. The truth is the people's on all."""
    with (shared / "judged" / "nq301.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    events = [
        {
            "doc_id": row["question"],
            "code": "010",
            "source": f"a{n}",
            "target": "b",
            "text": row["answer"] + ".",
        }
        for n, row in enumerate(rows)
    ]
    path, options = folder / f"nq{judgments}", {"judges": ["ann"], "per_code": "all", "seed": 1}
    adjudica.new_events(path, systems={"qa": events}, **options)
    adjudica.team_add(path, "model", machine=True)
    session, random = open_session(path), np.random.default_rng(1)
    items = list(session.items.values())
    people, gpt4 = (
        np.array([rows[int(item.content.source[1:])][who] == "yes" for item in items])
        for who in ("people", "model")
    )
    key, plain, results = session.key_as(EventKey), [], {name: [] for name in models}
    for _ in range(runs):
        order = random.permutation(len(items))
        draw = [items[n].id for n in order]
        system = replace(
            key.systems["qa"], draws={"01": draw[:judgments]}, model_draws={"model": {"01": draw}}
        )
        drawn = _with_key(session, replace(key, systems={"qa": system}))
        for name in models:
            said = MODELS[name](random, people, gpt4)
            touched = {
                items[n].id: _outcome(items[n], people[n] if place < judgments else None, said[n])
                for place, n in enumerate(order)
            }
            judged = JudgedItems(Study(drawn, touched, ()))
            tallies = judged.tallies()["qa"]
            results[name].append(assist(judged, "qa", tallies))
        plain.append(overall_precision(tallies).value)
    return {name: saving(assisted, plain, people.mean()) for name, assisted in results.items()}


def _with_key(session, key):
    other = copy(session)
    other.key_as = lambda _: key
    return other


class Clausie:
    """The five systems in one judged session, from which smaller draws are made."""

    def __init__(self, shared: Path, folder: Path) -> None:
        source, path = shared / "judged" / "clausie", folder / "clausie"
        systems = {file.stem: file for file in sorted(source.glob("*.jsonl"))}
        adjudica.new_events(
            path, systems=systems, judges=["study"], per_code="all", double=0, seed=1
        )
        adjudica.import_decisions(path, source / "verdicts.csv", judge="study")
        self.truth = {
            n: s["precision"]["value"] for n, s in adjudica.report(path)["systems"].items()
        }
        self._study = load_study(open_session(path))
        self._key = self._study.session.key_as(EventKey)

    def places(self, random) -> dict[str, float]:
        """Return a place in the draw for each item, which all systems that have it share."""
        return dict(zip(self._study.items, random.random(len(self._study.items)), strict=True))

    def judged(self, places, size: int, scores=SCORES, names=None) -> JudgedItems:
        """Return each system's first `size` items, with some of its scores."""
        systems = {}
        for name in names or self.truth:
            whole = self._key.systems[name]
            [(stratum, items)] = whole.draws.items()
            drawn = sorted(range(len(items)), key=lambda n, items=items: places[items[n]])[:size]
            given = {
                field: replace(score, draws={stratum: [score.draws[stratum][n] for n in drawn]})
                if field in scores and (score := getattr(whole, field))
                else None
                for field in SCORES
            }
            systems[name] = replace(whole, draws={stratum: [items[n] for n in drawn]}, **given)
        key = replace(self._key, systems=systems, settings=replace(self._key.settings, top_ups=1))
        outcomes = {i: self._study.outcomes[i] for system in systems.values() for i in system.items}
        return JudgedItems(Study(_with_key(self._study.session, key), outcomes, ()))

    def judgments_to_settle(self, places, names, scores, step: int = 50) -> int | None:
        """Top the draw up in steps, and return the items judged when the ranking is settled."""
        for size in range(step, 3000 + step, step):
            judged = self.judged(places, size, scores, names)
            tallies = judged.tallies()
            helped = {name: assist(judged, name, system) for name, system in tallies.items()}
            pairs = [
                pair_of(p, judged, tallies, judged.credits, helped) for p in combinations(names, 2)
            ]
            if ranking(pairs, (), 0).settled:
                return len(judged.outcomes)
        return None


def _outcome(item, person, model) -> Outcome:
    answers = {} if person is None else {"ann": VERDICTS[int(person)]}
    credit = None if person is None else float(person)
    return Outcome(item, answers, credit, machines={"model": VERDICTS[int(model)]})


def saving(runs, plain, truth: float) -> Saving:
    """Sum up assisted estimates, beside the plain values of the same draws."""
    values = np.array([run.precision.value for run in runs])
    return Saving(
        1 - np.mean((values - truth) ** 2) / np.mean((np.array(plain) - truth) ** 2),
        np.mean([run.saved / (run.saved + run.precision.n) for run in runs]),
        np.mean(values) - truth,
        np.mean([run.precision.low <= truth <= run.precision.high for run in runs]),
    )
