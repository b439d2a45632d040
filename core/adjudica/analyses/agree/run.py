"""Agreement between annotators under one matcher, with no session and no judge."""

from collections.abc import Iterable

from msgspec import to_builtins
from msgspec.structs import asdict

from adjudica.analyses.agree import tables
from adjudica.analyses.agree.team import TeamAgreement, team_figures
from adjudica.base.progress import Progress, silent
from adjudica.compare import prose
from adjudica.compare.account import read_section, set_aside_rows
from adjudica.compare.agreement import OverlapGraphs, SpanAgreement
from adjudica.compare.agreement_tables import by_document, by_label, by_pair, has_labels, matching
from adjudica.compare.corpus import SpanSources, read_and_pair, unused_parser
from adjudica.compare.matchers import OFFSETS, Matcher, paper_default
from adjudica.reports.blocks import Block, Report, Section, signature
from adjudica.reports.opening import led_by


def corpus_agreement(
    sources: SpanSources, matcher: str | None = None, progress: Progress = silent
) -> Report:
    """Return precision, recall and F1 for each two annotators, also by label and document.

    `matcher` is a name such as "dice-heads:0.8", which is the default where there are heads.
    Doubts about the input are in the report's data, as "diagnostics".
    """
    asked = None if matcher is None else Matcher.named(matcher)
    by_offsets = asked == Matcher(OFFSETS)
    corpus = read_and_pair(sources, progress, by_offsets)
    has_heads, settings = corpus.pairing.has_heads, corpus.settings
    chosen = asked or paper_default(has_heads)
    if chosen.needs_heads and not has_heads:
        raise chosen.lacks_heads()
    graphs = OverlapGraphs(corpus.pairing)
    found, team = graphs.under(chosen), team_figures(graphs, chosen)
    signed = signature(to_builtins(settings), sources.inputs(), unlisted=settings.__struct_fields__)
    described = [prose.pairing(settings, has_heads), prose.agreement(found.interval_unit)]
    two_ways = has_labels(found) and not sources.same_label
    parts = _details(found, team, two_ways)
    opening = [tables.matrix(found, team, two_ways)] if len(team.annotators) > 2 else []
    sections = [
        Section("Agreement", [*opening, matching(found)]),
        *(Section(title, list(blocks)) for title, blocks in parts.items()),
        read_section(corpus, 'JSON output lists all, as "set_aside".'),
        Section("Methods", [*described, *signed.blocks]),
    ]
    unused = unused_parser(sources.model, sources.parses) if by_offsets else []
    data = asdict(found) | asdict(team)
    data |= {"set_aside": set_aside_rows(corpus), "diagnostics": [*corpus.diagnostics, *unused]}
    sections = [section for section in sections if section.blocks]
    finding = tables.finding(found, team, two_ways, "" if asked else _UNTESTED)
    return led_by(
        finding, Report("Agreement between annotators", {**data, **signed.data}, sections)
    )


def _details(
    found: SpanAgreement, team: TeamAgreement, two_ways: bool
) -> dict[str, Iterable[Block]]:
    """A team's are pooled, as each pair's own would run to many pages."""
    if len(team.annotators) == 2:
        labels = [*by_label(found), *tables.confusions(team)]
        return {"Figures": by_pair(found), "Labels": labels, "Documents": by_document(found)}
    return {
        "Figures": tables.pairs_and_means(found, team, two_ways),
        "Labels": [*tables.pooled("label", team.labels), *tables.confusions(team)],
        "Documents": tables.pooled("document", team.documents),
    }


_UNTESTED = (
    "No matcher was chosen, so this is a default from a study of Dutch news. "
    "`adjudica new spans` finds the one that suits these spans."
)
