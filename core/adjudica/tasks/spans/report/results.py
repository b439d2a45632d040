"""The report of a span session: which matcher decides as the judges do."""

from msgspec.structs import asdict

from adjudica.matching import prose
from adjudica.matching.agreement_tables import by_document, by_label, overall
from adjudica.reports.blocks import Report, Section
from adjudica.session.results import Results
from adjudica.session.study import Study
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.report import tables
from adjudica.tasks.spans.scores.figures import headline, scores

_DOCUMENTS_SHOWN = 5


def score(study: Study) -> Report:
    found, key = scores(study), study.session.key_as(SpanKey)
    agreement = found.corpus_agreement
    breakdown = [*by_label(agreement), *by_document(agreement, _DOCUMENTS_SHOWN)]
    pairing = prose.pairing(key.settings, key.pairing.has_heads)
    parts = [
        Section("Matchers", list(tables.matchers(found))),
        Section("Thresholds", [tables.thresholds(found)] if found.recommended else []),
        Section("Mistakes", [tables.mistakes(found)] if found.mistakes else []),
        Section("Annotators", [*overall(agreement), *breakdown]),
        Section("Methods", [pairing, prose.SCORING, prose.agreement(agreement.interval_unit)]),
    ]
    sections = [part for part in parts if part.blocks]
    return Report("Span matching", asdict(found), sections, finding=tables.finding(found))


RESULTS = Results(score, lambda study, variants: [headline(study, each) for each in variants])
