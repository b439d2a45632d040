"""What to fix: where a system's wrong events come from, by their estimated number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np
from msgspec import Struct

from adjudica.model.figure import Estimate
from adjudica.session.oversight.listing import is_closed, notes_of
from adjudica.session.records import Change
from adjudica.session.study import Outcome, Study
from adjudica.stats.estimate import StratifiedMean
from adjudica.stats.intervals import Floats, weighted_mean
from adjudica.tasks.events.kind import GARBLED, INCORRECT, Claim, RoleEventKind, Verdict
from adjudica.tasks.events.scores.arguments import roles_of
from adjudica.tasks.events.scores.tallies import NO_VERDICTS, JudgedItems, SystemTallies

LARGEST, EXAMPLES = 5, 2


class ErrorExample(Struct, frozen=True):
    item: str
    text: str
    event: str
    verdict: str
    notes: Sequence[str]


class ErrorSource(Struct, frozen=True):
    code: str
    fault: str
    events: Estimate
    """An event with two faults counts for each."""
    examples: Sequence[ErrorExample]


class ErrorAnalysis:
    def __init__(self, study: Study[Claim, Verdict], judged: JudgedItems) -> None:
        self._study, self._judged = study, judged
        self._shares: dict[str, Floats] = defaultdict(lambda: np.zeros(len(judged.outcomes)))
        """By fault, the share of each item's verdicts that find it."""
        with_note = {r.item for r in study.records if isinstance(r, Change) and r.answer.note}
        self._noted = {n for n in judged.among(with_note).tolist() if notes_of(judged.outcomes[n])}
        has_roles, found = isinstance(study.session.kind, RoleEventKind), cache(_faults)
        for number in np.flatnonzero(judged.credits != 1).tolist():
            each = judged.outcomes[number]
            roles = tuple(roles_of(each.item)) if has_roles else None
            for fault, share in found(tuple(each.deciding), roles):
                self._shares[fault][number] += share

    def sources(self, name: str, system: SystemTallies) -> list[ErrorSource]:
        estimates = {
            (code, fault): StratifiedMean({code: tally.known(sample).weighing(tally.population)})
            for fault, shares in self._shares.items()
            for code, tally in system.strata.items()
            if (sample := self._judged.sample(shares, tally.correct.items)).total
        }
        sizes = {
            at: own.size * weighted_mean(own.filled) for at, own in estimates.items() if own.parts
        }
        largest = sorted(sizes, key=lambda at: (-sizes[at], at))[:LARGEST]
        return [
            ErrorSource(
                code,
                fault,
                estimates[code, fault].total(NO_VERDICTS),
                self._examples(name, code, fault),
            )
            for code, fault in largest
        ]

    def noted(self, name: str) -> list[ErrorExample]:
        """The system's items that a judge wrote a note on."""
        drawn = (n for own in self._judged.draws[name].values() for n in own.tolist())
        return list(self._shown(self._judged.outcomes[n] for n in drawn if n in self._noted))

    def _examples(self, name: str, code: str, fault: str) -> list[ErrorExample]:
        """The clearest first: those that every judge found, and of them those with a note."""
        drawn, shares, outcomes = (
            self._judged.draws[name][code],
            self._shares[fault],
            self._judged.outcomes,
        )
        faulty = drawn[shares[drawn] > 0].tolist()
        faulty.sort(key=lambda n: (-shares[n], n not in self._noted))
        return list(islice(self._shown(outcomes[n] for n in faulty), EXAMPLES))

    def _shown(self, outcomes: Iterator[Outcome]) -> Iterator[ErrorExample]:
        """An example says whose an item is, so none is of one that is still to be decided."""
        kind = self._study.session.kind
        for each in outcomes:
            if is_closed(self._study, each):
                item, said = each.item, each.deciding
                verdict = "; ".join(dict.fromkeys(kind.describe(item, answer) for answer in said))
                yield ErrorExample(item.id, item.text, kind.asked(item), verdict, notes_of(each))


def _faults(said: tuple[Verdict, ...], roles: tuple[str, ...] | None) -> list[tuple[str, float]]:
    """Each fault that a verdict finds, with that verdict's share. `roles` is None for CAMEO."""

    def of(answer: Verdict) -> set[str]:
        if answer.verdict != INCORRECT:
            return set()
        if roles is None:
            return {f"wrong {answer.reason}" if answer.reason else "incorrect, no reason given"}
        return {f"wrong {roles[n - 1]}" for n in answer.wrong_arguments or ()} or {"no such event"}

    counting = [answer for answer in said if answer.verdict != GARBLED]
    if not counting:
        return [("garbled text", 1)]
    return [(fault, 1 / len(counting)) for answer in counting for fault in sorted(of(answer))]
