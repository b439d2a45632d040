"""Matches, predictions and gold spans, counted by label and by document or sentence."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np

from adjudica.compare.spans import FEW_DOCUMENTS
from adjudica.model.document import Document
from adjudica.model.span import Span
from adjudica.stats.prf import Counts
from adjudica.text.sentences import sentence_starts

SpansByDocument = Mapping[str, Sequence[Span]]
"""By document."""
Partners = Mapping[Span, Span]
"""The gold span of each prediction that has one."""


def equal(predicted: Sequence[Span], gold: Sequence[Span]) -> Partners:
    return {span: span for span in set(predicted).intersection(gold)}


class Units:
    """What is resampled: documents, or their sentences where there are few."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.name = "sentence" if len(documents) < FEW_DOCUMENTS else "document"
        self.count = 0
        self._places: dict[str, tuple[int, Sequence[int]]] = {}
        for document in documents:
            starts = sentence_starts(document) if self.name == "sentence" else [0]
            self._places[document.id] = self.count, starts
            self.count += len(starts)

    def tally(
        self, predicted: SpansByDocument, gold: SpansByDocument, partners: Mapping[str, Partners]
    ) -> "SpanTally":
        """A prediction that matches counts where its gold span does."""
        cells: dict[str, list[int]] = {}
        for name, (first, starts) in self._places.items():
            own = partners[name]
            unmatched = (span for span in predicted.get(name, ()) if span not in own)
            for columns, spans in (((0, 1), own.values()), ((1,), unmatched), ((2,), gold[name])):
                for span in spans:
                    row = 3 * (first + bisect_right(starts, span.ranges[0][0]) - 1)
                    cells.setdefault(span.label, []).extend([row + each for each in columns])
        return SpanTally(self.count, cells)


class SpanTally:
    def __init__(self, units: int, cells: Mapping[str, Sequence[int]]) -> None:
        self._units, self._cells = units, cells
        self.labels = sorted(cells)

    def counts(self, *labels: str) -> Counts:
        cells = np.array([cell for label in labels for cell in self._cells[label]], dtype=np.intp)
        return np.bincount(cells, minlength=3 * self._units).reshape(-1, 3)
