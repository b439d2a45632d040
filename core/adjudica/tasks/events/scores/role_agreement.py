"""Agreement between judges on the parts of a verdict. Rulings stay out of it."""

from adjudica.model.figure import Estimate
from adjudica.stats.agreement import NAMES, agreement
from adjudica.tasks.events.kind import GARBLED, is_real
from adjudica.tasks.events.scores.arguments import roles_of
from adjudica.tasks.events.scores.details import AgreementCoefficients
from adjudica.tasks.events.scores.roles import NO_ROLES
from adjudica.tasks.events.scores.tallies import JudgedItems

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
