"""The whole recall report."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec.structs import asdict

from adjudica.analyses.recall import account, prose
from adjudica.analyses.recall.cautions import cautions
from adjudica.analyses.recall.comparison import CriterionMatches
from adjudica.analyses.recall.options import RecallOptions
from adjudica.analyses.recall.scores import recall_scores
from adjudica.analyses.recall.tables import RecallTables
from adjudica.analyses.recall.unmatched import UnmatchedEvent, written
from adjudica.base.inputs import Input
from adjudica.matching.criteria import CRITERIA, PRIMARY
from adjudica.pool.reading import LoadedEvents
from adjudica.reports.blocks import Block, Cell, Paragraph, Report, Section, Table
from adjudica.reports.opening import led_by


def build_report(
    loaded: LoadedEvents,
    comparisons: Mapping[str, CriterionMatches],
    options: RecallOptions,
    inputs: Sequence[Input],
    unmatched: Sequence[UnmatchedEvent] | None,
) -> Report:
    coders, scores = comparisons[PRIMARY.name].coders, recall_scores(comparisons)
    parts = [
        account.coverage(coders),
        account.rows_read(loaded, coders),
        account.signed(loaded, options, inputs),
    ]
    assumed, warnings = account.assumptions(coders, options), cautions(loaded, coders, options)
    data = asdict(scores) | {"assumptions": assumed, "warnings": warnings}
    data |= {name: value for part in parts for name, value in part.data.items()}
    sections = RecallTables(scores, coders, CRITERIA[options.criterion]).sections()
    if notes := [Paragraph(text, warning=True) for text in (*warnings, *assumed)]:
        sections.insert(1, Section("Cautions", notes))
    if unmatched is not None:
        data["unmatched"] = unmatched
        sections.append(Section("Unmatched events", _unmatched_tables(unmatched)))
    inputs_read = (block for part in parts for block in part.blocks)
    sections.append(Section("Methods", [prose.method(coders), *inputs_read]))
    return led_by(
        prose.finding(scores, [*warnings, *assumed]), Report("Event recall", data, sections)
    )


def _unmatched_tables(unmatched: Sequence[UnmatchedEvent]) -> list[Block]:
    tables: list[Block] = []
    for (coder, missed_by), own in groupby(unmatched, lambda row: (row.coder, row.missed_by)):
        rows: list[list[Cell]] = [[_claim(row), row.text, row.near_misses] for row in own]
        title = f"Coded by {coder}, missed by {missed_by}"
        tables.append(Table(title, ["Event", "Sentence", "Near misses"], rows))
    return tables or [Paragraph("Every event has a match.")]


def _claim(row: UnmatchedEvent) -> str:
    place = row.doc_id if row.sentence_number is None else f"{row.doc_id} #{row.sentence_number}"
    return f"{place}: {written(row.code, row.source, row.target)}"
