"""Real sessions on made-up systems, whose every event has a known chance of being right."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import NamedTuple

import numpy as np

import adjudica
from adjudica.session.arrival import arrivals_in
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.folder import Session
from adjudica.session.study import Outcome, Study
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session

CODES = {"01": (1600, 0.55), "04": (800, 0.75), "14": (400, 0.45), "17": (200, 0.7)}
"""Each one's events a system, and the precision of those that it alone has."""
_SHARED_BONUS, _BY_DOCUMENT = 0.15, 0.08
_VERDICTS = Verdict("incorrect"), Verdict("correct")


class Event(NamedTuple):
    doc_id: str
    code: str
    text: str
    chance: float


class World:
    """Two equal systems, a and b. What they share is right more often, as are some documents."""

    def __init__(self, folder: Path, seed: int, shared: float, codes: Mapping = CODES) -> None:
        self.path, self.seed = folder / f"session-{seed}", seed
        self.events: dict[str, list[Event]] = {"a": [], "b": []}
        for code, (count, precision) in codes.items():
            for number in range(count):
                is_shared, document = number < shared * count, number % (count // 2)
                chance = precision + _SHARED_BONUS * is_shared + _BY_DOCUMENT * (-1) ** document
                for name, events in self.events.items():
                    text = f"Sentence {code} {number} of {'both' if is_shared else name}."
                    events.append(Event(f"d{code}-{document}", f"{code}0", text, chance))
        self._chances = {
            event.text: event.chance for events in self.events.values() for event in events
        }

    def new(self, systems: str, **options) -> Session:
        rows = self.rows(systems)
        adjudica.new_events(self.path, systems=rows, judges=["ann"], seed=self.seed, **options)
        return open_session(self.path)

    def extended(self, systems: str = "", **options) -> Session:
        """After all so far is judged. Those verdicts only mark it so: each run makes its own."""
        session = open_session(self.path)
        store_decisions(session, [(item, "ann", _VERDICTS[1]) for item in session.items])
        adjudica.extend(self.path, systems=self.rows(systems), **options)
        return open_session(self.path)

    def precision(self, system: str, strata: Iterable[str] = CODES) -> float:
        return np.mean([event.chance for event in self.events[system] if event.code[:2] in strata])

    def truths(self, session: Session, random) -> dict[str, bool]:
        """By item. A repeat is as right as the item that it repeats."""
        texts = dict.fromkeys(item.text for item in session.items.values())
        right = {text: random.random() < self._chances[text] for text in texts}
        return {name: right[item.text] for name, item in session.items.items()}

    def rows(self, systems: str) -> dict[str, list[dict]]:
        actors = {"source": "Peru", "target": "Chile"}
        return {
            name: [
                {"doc_id": d, "code": c, "text": t, **actors} for d, c, t, _ in self.events[name]
            ]
            for name in systems
        }


def outcomes(
    session: Session, truths: Mapping[str, bool], judge: str = "ann"
) -> dict[str, Outcome]:
    return {
        name: Outcome(session.items[name], {judge: _VERDICTS[int(right)]}, float(right))
        for name, right in truths.items()
    }


def study_at(
    session: Session, before: Iterable[str], judged: Mapping[str, Outcome], done: float
) -> Study:
    """With the items from `before` judged, and this share of the others in their order."""
    before = set(before)
    queue = [item for item in session.items if item not in before]
    reached = [*before, *queue[: int(done * len(queue))]]
    return Study(session, {item: judged[item] for item in reached}, ())


def reshuffled(session: Session, random) -> Session:
    """As another seed would order the same draw: the items of a code and batch swap places."""
    batches, alike = arrivals_in(session).of_item, defaultdict(list)
    for name, item in session.items.items():
        alike[item.group, batches[name]].append(name)
    for names in alike.values():
        random.shuffle(names)
    order = [alike[item.group, batches[name]].pop() for name, item in session.items.items()]
    other = copy(session)
    other.items = {name: session.items[name] for name in order}
    return other
