"""What judges say beside the verdict: subcodes, actor specificity and the sources of errors.

Agreement on subcodes, events and arguments is here too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from math import nan

import numpy as np
from msgspec import Struct

from adjudica.model.estimate import Estimate
from adjudica.model.ontology import Ontology
from adjudica.session.oversight.report import is_closed, notes_of
from adjudica.session.records import Change
from adjudica.session.study import Outcome, Study
from adjudica.stats.agreement import NAMES, agreement
from adjudica.stats.intervals import Floats, Ints, Sample, weighted_mean
from adjudica.stats.stratified import StratifiedMean
from adjudica.tasks.events.kind import (
    CORRECT,
    GARBLED,
    INCORRECT,
    Claim,
    RoleEventKind,
    Verdict,
    is_real,
)
from adjudica.tasks.events.scores.roles import NO_ROLES, roles_of
from adjudica.tasks.events.scores.tallies import NO_VERDICTS, JudgedItems, SystemTallies

NO_SUBCODES = "no correct event's subcode was assessed"
NO_ACTORS = "no correct event's actors were assessed"
NO_REASONS = "no incorrect verdict has a reason"


class SubcodeConfusion(Struct, frozen=True):
    """How often judges corrected one subcode to another."""

    system_subcode: str
    correct_subcode: str
    count: int
    system_goldstein: float | None
    correct_goldstein: float | None


class AgreementCoefficients(Struct, frozen=True):
    """The agreement between judges, by each coefficient."""

    percent: Estimate
    cohen_kappa: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate


class SubcodeAgreement(AgreementCoefficients, frozen=True):
    """Agreement on subcodes, overall and by code."""

    codes: Mapping[str, AgreementCoefficients]


class Details:
    """Gives each judged item a credit for every detail: the mean of the answers that assess it."""

    def __init__(self, judged: JudgedItems, ontology: Ontology) -> None:
        self._judged, self._ontology = judged, ontology
        # Thousands of items have the same code and answers, so each such case is worked out once.
        cases: dict[tuple[str, tuple[Verdict, ...]], int] = {}
        item_cases = (
            (outcome.item.content.code, tuple(outcome.deciding)) for outcome in judged.outcomes
        )
        self._case: Ints = np.array(
            [cases.setdefault(s, len(cases)) for s in item_cases], dtype=np.intp
        )
        self._cases = list(cases)
        self._right = self._credits(CORRECT, lambda c, a: a.subcode == c if a.subcode else None)

    def subcodes(self, system: str) -> dict[str, Sample]:
        return self._judged.samples(self._right, system)

    def specificity(self, system: str) -> dict[str, Sample]:
        credits = self._credits(CORRECT, lambda _, answer: answer.specific)
        return self._judged.samples(credits, system)

    def blamed(self, reason: str, system: str) -> dict[str, Sample]:
        credits = self._credits(INCORRECT, lambda _, a: a.reason == reason if a.reason else None)
        return self._judged.samples(credits, system)

    def confusions(self, system: str) -> list[SubcodeConfusion]:
        drawn = np.concatenate([np.empty(0, np.intp), *self._judged.draws[system].values()])
        confusions: Counter[tuple[str, str]] = Counter()
        for case, count in Counter(self._case[drawn].tolist()).items():
            code, answers = self._cases[case]
            named = {a.subcode for a in answers if a.verdict == CORRECT and a.subcode}
            confusions.update({(code, right): count for right in named - {code}})
        codes = self._ontology.codes
        return [
            SubcodeConfusion(code, right, count, codes[code].goldstein, codes[right].goldstein)
            for (code, right), count in sorted(confusions.items(), key=lambda c: (-c[1], c[0]))
        ]

    def _credits(self, verdict: str, assess: Callable[[str, Verdict], bool | None]) -> Floats:
        means = [
            _mean(assess(code, answer) for answer in answers if answer.verdict == verdict)
            for code, answers in self._cases
        ]
        return np.array(means, dtype=float)[self._case]


def subcode_agreement(judged: JudgedItems) -> SubcodeAgreement:
    """Measure agreement on the subcode, where two judges assessed it in a correct event."""
    rated: dict[str, list[tuple[Mapping[str, bool], str]]] = {name: [] for name in judged.strata}
    for outcome in (outcome for outcome in judged.first_outcomes if len(outcome.answers) > 1):
        subcodes = {who: a.subcode for who, a in outcome.answers.items() if a.verdict == CORRECT}
        ratings = {who: code == outcome.item.content.code for who, code in subcodes.items() if code}
        if len(ratings) > 1:
            rated[outcome.item.group].append((ratings, outcome.item.doc_id))

    def coefficients(*strata: str) -> dict[str, Estimate]:
        pairs = [pair for name in strata for pair in rated[name]]
        return agreement([rating for rating, _ in pairs], (True, False), [doc for _, doc in pairs])

    codes = {name: AgreementCoefficients(**coefficients(name)) for name in rated}
    return SubcodeAgreement(**coefficients(*rated), codes=codes)


def _mean(assessments: Iterable[bool | None]) -> float:
    assessed = [assessment for assessment in assessments if assessment is not None]
    return sum(assessed) / len(assessed) if assessed else nan


LARGEST, EXAMPLES = 5, 2


class ErrorExample(Struct, frozen=True):
    """A judged item, as the report quotes it."""

    item: str
    text: str
    event: str
    verdict: str
    notes: Sequence[str]


class ErrorSource(Struct, frozen=True):
    """One fault in one stratum, and the estimated number of events that have it."""

    code: str
    fault: str
    events: Estimate
    """An event with two faults counts for each."""
    examples: Sequence[ErrorExample]


class ErrorAnalysis:
    """Finds each system's largest sources of error, with examples."""

    def __init__(self, study: Study[Claim, Verdict], judged: JudgedItems) -> None:
        self._study, self._judged = study, judged
        self._shares: dict[str, Floats] = defaultdict(lambda: np.zeros(len(judged.outcomes)))
        """By fault, the share of each item's verdicts that find it."""
        with_note = {r.item for r in study.records if isinstance(r, Change) and r.answer.note}
        self._noted = {n for n in judged.among(with_note).tolist() if notes_of(judged.outcomes[n])}
        kind, faults_of = study.session.kind, cache(_faults)
        unreal = kind.unreal if isinstance(kind, RoleEventKind) else ""
        for number in np.flatnonzero(judged.credits != 1).tolist():
            outcome = judged.outcomes[number]
            roles = tuple(roles_of(outcome.item)) if unreal else None
            for fault, share in faults_of(tuple(outcome.deciding), roles, unreal):
                self._shares[fault][number] += share

    def sources(self, name: str, system: SystemTallies) -> list[ErrorSource]:
        estimates = {
            (code, fault): StratifiedMean({code: tally.known(sample).with_weight(tally.population)})
            for fault, shares in self._shares.items()
            for code, tally in system.strata.items()
            if (sample := self._judged.sample(shares, tally.correct.items)).total
        }
        sizes = {
            at: mean.size * weighted_mean(mean.filled)
            for at, mean in estimates.items()
            if mean.parts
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
        """Return the system's items that a judge wrote a note on."""
        drawn = (n for items in self._judged.draws[name].values() for n in items.tolist())
        return list(
            quoted(self._study, (self._judged.outcomes[n] for n in drawn if n in self._noted))
        )

    def _examples(self, name: str, code: str, fault: str) -> list[ErrorExample]:
        """Return the clearest examples: found by every judge, and if possible with a note."""
        drawn, shares, outcomes = (
            self._judged.draws[name][code],
            self._shares[fault],
            self._judged.outcomes,
        )
        faulty = drawn[shares[drawn] > 0].tolist()
        faulty.sort(key=lambda n: (-shares[n], n not in self._noted))
        return list(islice(quoted(self._study, (outcomes[n] for n in faulty)), EXAMPLES))


def quoted(study: Study, outcomes: Iterator[Outcome]) -> Iterator[ErrorExample]:
    """Quote only closed items, since an example says whose an item is."""
    kind = study.session.kind
    for outcome in outcomes:
        if is_closed(study, outcome):
            item, answers = outcome.item, outcome.deciding
            verdict = "; ".join(dict.fromkeys(kind.describe(item, answer) for answer in answers))
            yield ErrorExample(
                item.id, item.text, kind.describe_item(item), verdict, notes_of(outcome)
            )


def _faults(
    answers: tuple[Verdict, ...], roles: tuple[str, ...] | None, unreal: str
) -> list[tuple[str, float]]:
    """Return each fault with its verdict's share of the item. `roles` is None for CAMEO."""

    def of(answer: Verdict) -> set[str]:
        if answer.verdict != INCORRECT:
            return set()
        if roles is None:
            return {f"wrong {answer.reason}" if answer.reason else "incorrect, no reason given"}
        return {f"wrong {roles[n - 1]}" for n in answer.wrong_arguments or ()} or {unreal}

    counting = [answer for answer in answers if answer.verdict != GARBLED]
    if not counting:
        return [("garbled text", 1)]
    return [(fault, 1 / len(counting)) for answer in counting for fault in sorted(of(answer))]


NO_AGREEMENT = AgreementCoefficients(**dict.fromkeys(NAMES, NO_ROLES))

Rated = list[tuple[dict[str, bool], str]]
"""What each judge said of a unit, and its document."""


def event_agreement(judged: JudgedItems) -> AgreementCoefficients:
    """Measure agreement on whether the event is real."""
    rated: Rated = []
    for outcome in (outcome for outcome in judged.first_outcomes if len(outcome.answers) > 1):
        ratings = {who: is_real(a) for who, a in outcome.answers.items() if a.verdict != GARBLED}
        if len(ratings) > 1:
            rated.append((ratings, outcome.item.doc_id))
    return _coefficients(rated, "no item has two judges' verdicts")


def argument_agreement(judged: JudgedItems) -> AgreementCoefficients:
    """Measure agreement on each argument, where two judges found the event real."""
    rated: Rated = []
    for outcome in (outcome for outcome in judged.first_outcomes if len(outcome.answers) > 1):
        wrong = {who: a.wrong_arguments or () for who, a in outcome.answers.items() if is_real(a)}
        if len(wrong) > 1:
            rated += [
                ({who: place not in marked for who, marked in wrong.items()}, outcome.item.doc_id)
                for place, _ in enumerate(roles_of(outcome.item), 1)
            ]
    return _coefficients(rated, "no event with arguments was found real by two judges")


def _coefficients(rated: Rated, reason: str) -> AgreementCoefficients:
    if not rated:
        return AgreementCoefficients(**dict.fromkeys(NAMES, Estimate.undefined(reason)))
    ratings, documents = zip(*rated, strict=True)
    return AgreementCoefficients(**agreement(ratings, (True, False), documents))
