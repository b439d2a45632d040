"""Seeded runs of the gate on two versions of a system, read at every look."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import adjudica
from adjudica.reports.gate import Gate
from adjudica.tasks.events.scores.gate import standings
from adjudica.tasks.kinds import open_session
from tests.support.worlds import outcomes, reshuffled, study_at

_PRECISION = 0.7


class Rates(NamedTuple):
    """The share of runs in which some look gave each verdict."""

    passed: float
    failed: float


def gate_rates(
    folder: Path,
    events: int,
    changed: float,
    drop: float,
    max_drop: float,
    runs: int,
    looks: int = 10,
) -> Rates:
    """The new version replaces a share of the events, with ones that lose it `drop` in all."""

    def rows(name: str) -> list[dict]:
        texts = (
            f"Sentence {n} of {name if n < changed * events else 'both'}." for n in range(events)
        )
        actors = {"source": "Peru", "target": "Chile", "code": "010"}
        return [{"doc_id": f"d{n // 2}", "text": text, **actors} for n, text in enumerate(texts)]

    path, systems = (
        folder / f"{events}-{changed}-{drop}-{max_drop}",
        {n: rows(n) for n in ("old", "new")},
    )
    adjudica.new_events(path, systems=systems, judges=["ann"], per_code="all", seed=1)
    session, gate, random = open_session(path), Gate("old", max_drop), np.random.default_rng(1)
    chances = {
        name: _PRECISION - (drop / changed if item.text.endswith("new.") else 0)
        for name, item in session.items.items()
    }
    seen = []
    for _ in range(runs):
        judged = outcomes(session, {name: random.random() < p for name, p in chances.items()})
        order = reshuffled(session, random)
        studies = (study_at(order, (), judged, look / looks) for look in range(1, looks + 1))
        seen.append({gate.verdict(standings(study, gate)["new"]) for study in studies})
    return Rates(*(np.mean([verdict in run for run in seen]) for verdict in ("pass", "fail")))
