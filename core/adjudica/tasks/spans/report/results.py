"""The report of a span session: which matcher decides as the judges do."""

from msgspec.structs import asdict

from adjudica.matching import prose
from adjudica.matching.agreement_tables import by_document, by_label, overall
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session.oversight.cautions import in_document_order
from adjudica.session.results import Results
from adjudica.session.study import Study
from adjudica.tasks.spans.key import SpanKey
from adjudica.tasks.spans.report import tables
from adjudica.tasks.spans.scores.figures import headline, scores

_DOCUMENTS_SHOWN = 5
_UNTESTED = Paragraph(
    "Until a pair is judged, the matcher is a default from a study of Dutch news.", warning=True
)


def score(study: Study) -> Report:
    found, key = scores(study), study.session.key_as(SpanKey)
    agreement, caution = found.corpus_agreement, [] if found.recommended else [_UNTESTED]
    breakdown = [*by_label(agreement), *by_document(agreement, _DOCUMENTS_SHOWN)]
    pairing = prose.pairing(key.settings, key.pairing.has_heads)
    parts = [
        Section("Matchers", [*in_document_order(study), *tables.matchers(found)]),
        Section("Thresholds", [tables.thresholds(found)] if found.recommended else []),
        Section("Mistakes", [tables.mistakes(found)] if found.mistakes else []),
        Section("Annotators", [*caution, *overall(agreement), *breakdown]),
        Section("Methods", [pairing, prose.SCORING, prose.agreement(agreement.interval_unit)]),
    ]
    return Report("Span matching", asdict(found), [part for part in parts if part.blocks])


RESULTS = Results(score, lambda study, variants: [headline(study, each) for each in variants])
