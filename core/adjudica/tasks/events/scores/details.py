"""What judges say beside the verdict: subcodes, actor specificity and the reasons for errors."""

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
    system_subcode: str
    correct_subcode: str
    count: int
    system_goldstein: float | None
    correct_goldstein: float | None


class AgreementCoefficients(Struct, frozen=True):
    percent: Estimate
    cohen_kappa: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate


class SubcodeAgreement(AgreementCoefficients, frozen=True):
    codes: Mapping[str, AgreementCoefficients]


class Details:
    """Each judged item's credit for every detail: the mean over the answers that assess it."""

    def __init__(self, judged: JudgedItems, ontology: Ontology) -> None:
        self._judged, self._ontology = judged, ontology
        # Thousands of items have the same code and answers, so each such case is worked out once.
        cases: dict[tuple[str, tuple[Verdict, ...]], int] = {}
        said = ((each.item.content.code, tuple(each.deciding)) for each in judged.outcomes)
        self._case: Ints = np.array([cases.setdefault(s, len(cases)) for s in said], dtype=np.intp)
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
    """On whether the subcode is right, where two judges found an event correct and assessed it."""
    rated: dict[str, list[tuple[Mapping[str, bool], str]]] = {name: [] for name in judged.strata}
    for each in (each for each in judged.first_outcomes if len(each.answers) > 1):
        said = {who: a.subcode for who, a in each.answers.items() if a.verdict == CORRECT}
        ratings = {who: code == each.item.content.code for who, code in said.items() if code}
        if len(ratings) > 1:
            rated[each.item.group].append((ratings, each.item.doc_id))

    def figures(*strata: str) -> dict[str, Estimate]:
        pairs = [pair for name in strata for pair in rated[name]]
        return agreement([said for said, _ in pairs], (True, False), [doc for _, doc in pairs])

    codes = {name: AgreementCoefficients(**figures(name)) for name in rated}
    return SubcodeAgreement(**figures(*rated), codes=codes)


def _mean(assessments: Iterable[bool | None]) -> float:
    given = [assessment for assessment in assessments if assessment is not None]
    return sum(given) / len(given) if given else nan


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


NO_AGREEMENT = AgreementCoefficients(**dict.fromkeys(NAMES, NO_ROLES))

Rated = list[tuple[dict[str, bool], str]]
"""What each judge said of a unit, and its document."""


def event_agreement(judged: JudgedItems) -> AgreementCoefficients:
    """On whether the event is real."""
    rated: Rated = []
    for each in (each for each in judged.first_outcomes if len(each.answers) > 1):
        said = {who: is_real(a) for who, a in each.answers.items() if a.verdict != GARBLED}
        if len(said) > 1:
            rated.append((said, each.item.doc_id))
    return _figures(rated, "no item has two judges' verdicts")


def argument_agreement(judged: JudgedItems) -> AgreementCoefficients:
    """On whether each argument is right, where two judges found the event real."""
    rated: Rated = []
    for each in (each for each in judged.first_outcomes if len(each.answers) > 1):
        wrong = {who: a.wrong_arguments or () for who, a in each.answers.items() if is_real(a)}
        if len(wrong) > 1:
            rated += [
                ({who: place not in marked for who, marked in wrong.items()}, each.item.doc_id)
                for place, _ in enumerate(roles_of(each.item), 1)
            ]
    return _figures(rated, "no event with arguments was found real by two judges")


def _figures(rated: Rated, reason: str) -> AgreementCoefficients:
    if not rated:
        return AgreementCoefficients(**dict.fromkeys(NAMES, Estimate.undefined(reason)))
    ratings, documents = zip(*rated, strict=True)
    return AgreementCoefficients(**agreement(ratings, (True, False), documents))
