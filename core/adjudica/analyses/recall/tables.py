"""The tables of a recall report, drawn from the same data that scripts get."""

from collections.abc import Iterator
from typing import NamedTuple

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.scores import CriterionScores, Recall, Recalls, RecallScores
from adjudica.matching.criteria import CRITERIA, DOCUMENT, PRIMARY, SENTENCE, Criterion
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Section,
    Table,
)

_RELATIVE = "Relative: divided by the other human's recall of the same gold. It can pass 100%."


class RecallTables(NamedTuple):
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
        blocks = {title: list(own) for title, own in parts.items()}
        return [Section(title, own) for title, own in blocks.items() if own]

    @property
    def _golds(self) -> list[str]:
        return list(self.coders.coverage)

    @property
    def _chosen(self) -> CriterionScores:
        return self.scores.criteria[self.criterion.name]

    def _overall(self) -> Iterator[Block]:
        criteria = [(CRITERIA[name].label, own) for name, own in self.scores.criteria.items()]
        for system in self.coders.systems:
            views = {
                f"{system} against {gold}": [own.recall[gold][system] for _, own in criteria]
                for gold in self._golds
            }
            if len(views) > 1:
                means = [own.mean_recall[system] for _, own in criteria]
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
            [CRITERIA[name].label, EstimateCell(own.human_recall), EstimateCell(own.human_f1)]
            for name, own in criteria.items()
        ]
        yield Table("", ["Criterion", "Mean recall", "F1"], rows)
        rows = [
            [gold, other, EstimateCell(recall.absolute)]
            for gold, own in self._chosen.recall.items()
            for other, recall in own.items()
            if other in self._golds
        ]
        yield Table(self.criterion.label, ["Gold", "Found by", "Recall"], rows)
        shown = (PRIMARY, SENTENCE, DOCUMENT)
        columns = [self._with_all(criteria[each.name]) for each in shown]
        rows = [
            [code, *(EstimateCell(own[code].human_recall) for own in columns)]
            for code in columns[0]
        ]
        yield Table("Mean recall by code", ["Code", *(each.label for each in shown)], rows)

    def _by_code(self) -> Iterator[Block]:
        codes = self._with_all(self._chosen)
        for system in self.coders.systems:
            events = self._chosen.system_events[system]
            counts = dict(zip(codes, (*events.codes.values(), events), strict=True))
            for gold in self._golds:
                rows = [
                    [code, counts[code].count, *self._recall(own.recall[gold][system])]
                    for code, own in codes.items()
                ]
                columns = ["Code", "System events", *self._recall_columns]
                yield Table(f"{system} against {gold}", columns, rows)
        if self.coders.systems:
            series = {
                system: {code: own.mean_recall[system].absolute for code, own in codes.items()}
                for system in self.coders.systems
            }
            yield IntervalPlot("Absolute recall, mean over the gold coders", series)

    def _found(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        for system, own in self.scores.found_by_humans.items():
            rows += ([system, gold, EstimateCell(share)] for gold, share in own.gold.items())
            if len(self._golds) > 1:
                rows.append([system, "any of them", EstimateCell(own.union)])
        note = "Actors match by code alone. An event that no human coded may still be right."
        if rows:
            yield Table("", ["System", "Found by", "Share"], rows, note)

    def _documents(self) -> Iterator[Block]:
        counts = [own.random for own in self.scores.documents.values()]
        rows: list[list[Cell]] = [
            [self._label(top), *(own[top].count if top in own else "n/a" for own in counts)]
            for top in self._chosen.codes
        ]
        rows.append(
            ["Covered", *(len(own.random.documents) for own in self.coders.coverage.values())]
        )
        yield Table("", ["Code", *self._golds], rows)

    def _targeted(self) -> Iterator[Block]:
        columns = ["Code", "Random", "Targeted"]
        for gold, codes in self._chosen.targeted.items():
            sets = self.scores.documents[gold].random, self.scores.documents[gold].targeted
            rows: list[list[Cell]] = [
                [
                    self._label(top),
                    *(EstimateCell(own[top].share) if top in own else "n/a" for own in sets),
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
        """The scores of each code by its label, then the overall ones."""
        return {self._label(top): own for top, own in scores.codes.items()} | {"All": scores}

    def _label(self, top: str) -> str:
        label = self.coders.ontology.codes[top].label
        return top if label == top else f"{top} {label}"
