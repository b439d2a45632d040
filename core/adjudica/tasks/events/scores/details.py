"""What judges say beside the verdict: subcodes, actor specificity and the reasons for errors."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import nan

import numpy as np
from msgspec import Struct

from adjudica.model.figure import Estimate
from adjudica.model.ontology import Ontology
from adjudica.stats.agreement import agreement
from adjudica.stats.intervals import Floats, Ints, Sample
from adjudica.tasks.events.kind import CORRECT, INCORRECT, Verdict
from adjudica.tasks.events.scores.tallies import JudgedItems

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
