"""The whole recall report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import asdict

from adjudica.analyses.recall import account
from adjudica.analyses.recall.account import diagnose_inputs
from adjudica.analyses.recall.coders import CoderEvents, RecallOptions
from adjudica.analyses.recall.scores import (
    CriterionScores,
    Recall,
    Recalls,
    RecallScores,
    recall_scores,
)
from adjudica.analyses.recall.searches import CriterionMatches
from adjudica.analyses.recall.unmatched import UnmatchedEvent, format_event
from adjudica.base.diagnostics import messages
from adjudica.base.hashes import Input
from adjudica.base.text import plural
from adjudica.compare.criteria import CRITERIA, DOCUMENT, PRIMARY, SENTENCE, Criterion
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    ResultsTable,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import describe_estimate, open_with_summary, proportions_plot
from adjudica.sampling.dyads import DyadPool

_RELATIVE = "Relative: divided by the other human's recall of the same gold. It can pass 100%."
_METHOD = (
    "Two events matched on document, sentence, top-level code or related group, source and target. "
    "An actor matched by its offsets, those of its antecedent, or its code. A coder's matching "
    "events counted as one, and were matched one to one. Only documents that a human covered "
    "counted: {covered}. Recall is the mean over the humans' gold, and relative recall divides it "
    f"by that of the other humans on the same gold. {INTERVAL_METHOD}"
)


class RecallTables(NamedTuple):
    """The sections of the report that hold scores."""

    scores: RecallScores
    coders: CoderEvents
    criterion: Criterion
    """The one that tables by code are shown for."""

    def sections(self) -> list[Section]:
        parts = {
            "Recall": self._overall(),
            "Agreement between the humans": self._agreement(),
            f"Recall by code: {self.criterion.label.lower()}": self._by_code(),
            "System events that humans found": self._found(),
            "Documents with an event of each code": self._documents(),
            "Random and targeted documents": self._targeted(),
        }
        blocks = {title: list(part) for title, part in parts.items()}
        return [Section(title, part) for title, part in blocks.items() if part]

    @property
    def _golds(self) -> list[str]:
        return list(self.coders.coverage)

    @property
    def _chosen(self) -> CriterionScores:
        return self.scores.criteria[self.criterion.name]

    def _overall(self) -> Iterator[Block]:
        criteria = [(CRITERIA[name].label, scores) for name, scores in self.scores.criteria.items()]
        for system in self.coders.systems:
            views = {
                f"{system} against {gold}": [scores.recall[gold][system] for _, scores in criteria]
                for gold in self._golds
            }
            if len(views) > 1:
                means = [scores.mean_recall[system] for _, scores in criteria]
                views = {f"{system}, mean over the gold coders": means} | views
            for title, recalls in views.items():
                pairs = zip(criteria, recalls, strict=True)
                rows = [[label, *self._recall(recall)] for (label, _), recall in pairs]
                yield Table(title, ["Criterion", *self._recall_columns], rows)
        if self.coders.systems and len(self._golds) > 1:
            yield Paragraph(_RELATIVE)

    @property
    def _recall_columns(self) -> list[str]:
        return ["Absolute", "Relative"] if len(self._golds) > 1 else ["Absolute"]

    def _recall(self, recall: Recall) -> list[Cell]:
        return [
            EstimateCell(recall.absolute),
            *([EstimateCell(recall.relative)] if len(self._golds) > 1 else []),
        ]

    def _agreement(self) -> Iterator[Block]:
        if len(self._golds) == 1:
            return
        criteria = self.scores.criteria
        rows: list[list[Cell]] = [
            [CRITERIA[name].label, EstimateCell(scores.human_recall), EstimateCell(scores.human_f1)]
            for name, scores in criteria.items()
        ]
        yield Table("", ["Criterion", "Mean recall", "F1"], rows)
        rows = [
            [gold, other, EstimateCell(recall.absolute)]
            for gold, recalls in self._chosen.recall.items()
            for other, recall in recalls.items()
            if other in self._golds
        ]
        yield Table(self.criterion.label, ["Gold", "Found by", "Recall"], rows)
        shown = (PRIMARY, SENTENCE, DOCUMENT)
        columns = [self._with_all(criteria[criterion.name]) for criterion in shown]
        rows = [
            [code, *(EstimateCell(column[code].human_recall) for column in columns)]
            for code in columns[0]
        ]
        yield Table(
            "Mean recall by code", ["Code", *(criterion.label for criterion in shown)], rows
        )

    def _by_code(self) -> Iterator[Block]:
        codes = self._with_all(self._chosen)
        for system in self.coders.systems:
            events = self._chosen.system_events[system]
            counts = dict(zip(codes, (*events.codes.values(), events), strict=True))
            for gold in self._golds:
                rows = [
                    [code, counts[code].count, *self._recall(scores.recall[gold][system])]
                    for code, scores in codes.items()
                ]
                columns = ["Code", "System events", *self._recall_columns]
                yield Table(f"{system} against {gold}", columns, rows)
        if self.coders.systems:
            series = {
                system: {
                    code: scores.mean_recall[system].absolute for code, scores in codes.items()
                }
                for system in self.coders.systems
            }
            yield IntervalPlot("Absolute recall, mean over the gold coders", series)

    def _found(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        for system, shares in self.scores.found_by_humans.items():
            rows += ([system, gold, EstimateCell(share)] for gold, share in shares.gold.items())
            if len(self._golds) > 1:
                rows.append([system, "any of them", EstimateCell(shares.union)])
        note = "Actors match by code alone. An event that no human coded may still be right."
        if rows:
            yield Table("", ["System", "Found by", "Share"], rows, note)

    def _documents(self) -> Iterator[Block]:
        counts = [frequencies.random for frequencies in self.scores.documents.values()]
        rows: list[list[Cell]] = [
            [
                self._label(top),
                *(column[top].count if top in column else "n/a" for column in counts),
            ]
            for top in self._chosen.codes
        ]
        rows.append(
            [
                "Covered",
                *(len(coverage.random.documents) for coverage in self.coders.coverage.values()),
            ]
        )
        yield Table("", ["Code", *self._golds], rows)

    def _targeted(self) -> Iterator[Block]:
        columns = ["Code", "Random", "Targeted"]
        for gold, codes in self._chosen.targeted.items():
            sets = self.scores.documents[gold].random, self.scores.documents[gold].targeted
            rows: list[list[Cell]] = [
                [
                    self._label(top),
                    *(
                        EstimateCell(frequencies[top].share) if top in frequencies else "n/a"
                        for frequencies in sets
                    ),
                ]
                for top in codes
            ]
            yield Table(f"Documents in which {gold} found the code", columns, rows)
            for system in self.coders.systems:
                rows = [
                    [
                        self._label(top),
                        EstimateCell(self._chosen.codes[top].recall[gold][system].absolute),
                        EstimateCell(recalls[system]),
                    ]
                    for top, recalls in codes.items()
                ]
                yield Table(f"Absolute recall of {system} against {gold}", columns, rows)

    def _with_all(self, scores: CriterionScores) -> dict[str, Recalls]:
        """Return the scores of each code by its label, and then the overall ones."""
        return {self._label(top): recalls for top, recalls in scores.codes.items()} | {
            "All": scores
        }

    def _label(self, top: str) -> str:
        label = self.coders.ontology.codes[top].label
        return top if label == top else f"{top} {label}"


def _summary(scores: RecallScores, doubts: Sequence[str]) -> Summary:
    ranked = sorted(scores.mean_recall.items(), key=lambda row: -(row[1].absolute.value or 0))
    sentences = [_describe_recall(name, recall) for name, recall in ranked]
    shares = {name: recall.absolute for name, recall in ranked}
    relative = {
        name: recall.relative for name, recall in ranked if recall.relative.value is not None
    }
    columns = {"Recall": dict(shares), "Relative to a human's": relative}
    results = ResultsTable({title: column for title, column in columns.items() if column})
    if scores.human_recall.value is not None:
        sentences.append(
            f"One human finds {describe_estimate(scores.human_recall)} of another's events."
        )
        shares["(a human)"] = scores.human_recall
    sentences = sentences or [f"There is no recall to give: {scores.human_recall.reason}."]
    chart = proportions_plot("Recall", shares) if shares else None
    return Summary(sentences, "\n".join(doubts), chart, results if ranked else None)


def _describe_recall(name: str, recall: Recall) -> str:
    if recall.absolute.value is None:
        return f"{name} has no recall: {recall.absolute.reason}."
    relative = f", or {describe_estimate(recall.relative)} of what a human finds" * (
        recall.relative.value is not None
    )
    return f"{name} finds {describe_estimate(recall.absolute)} of the gold events{relative}."


def _methods(coders: CoderEvents) -> Paragraph:
    covered = (
        f"{plural(len(coverage.random.documents), 'document')} for {name}"
        for name, coverage in coders.coverage.items()
    )
    return Paragraph(_METHOD.format(covered=f"{', '.join(covered)}, beside any targeted ones"))


def build_report(
    loaded: DyadPool,
    comparisons: Mapping[str, CriterionMatches],
    options: RecallOptions,
    inputs: Sequence[Input],
    unmatched: Sequence[UnmatchedEvent] | None,
) -> Report:
    coders, scores = comparisons[PRIMARY.name].coders, recall_scores(comparisons)
    parts = [
        account.coverage_part(coders),
        account.rows_part(loaded, coders),
        account.signature_part(loaded, options, inputs),
    ]
    assumed, diagnostics = (
        account.describe_assumptions(coders, options),
        diagnose_inputs(loaded, coders, options),
    )
    notices = messages(loaded.diagnostics)
    doubts = [*(text for text in messages(diagnostics) if text not in notices), *assumed]
    data = asdict(scores) | {"assumptions": assumed, "diagnostics": diagnostics}
    data |= {name: value for part in parts for name, value in part.data.items()}
    sections = RecallTables(scores, coders, CRITERIA[options.criterion]).sections()
    if notes := [Paragraph(text, warning=True) for text in notices]:
        sections.insert(1, Section("Cautions", notes))
    if unmatched is not None:
        data["unmatched"] = unmatched
        sections.append(Section("Unmatched events", _unmatched_tables(unmatched)))
    inputs_read = (block for part in parts for block in part.blocks)
    sections.append(Section("Methods", [_methods(coders), *map(Paragraph, doubts), *inputs_read]))
    return open_with_summary(_summary(scores, doubts), Report("Event recall", data, sections))


def _unmatched_tables(unmatched: Sequence[UnmatchedEvent]) -> list[Block]:
    tables: list[Block] = []
    for (coder, missed_by), events in groupby(unmatched, lambda row: (row.coder, row.missed_by)):
        rows: list[list[Cell]] = [[_claim(row), row.text, row.near_misses] for row in events]
        title = f"Coded by {coder}, missed by {missed_by}"
        tables.append(Table(title, ["Event", "Sentence", "Near misses"], rows))
    return tables or [Paragraph("Every event has a match.")]


def _claim(row: UnmatchedEvent) -> str:
    place = row.doc_id if row.sentence_number is None else f"{row.doc_id} #{row.sentence_number}"
    return f"{place}: {format_event(row.code, row.source, row.target)}"
