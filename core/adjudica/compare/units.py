"""The unit that intervals and tests treat as independent.

It is the document, or the sentence where under ten documents are compared. Sentences are cut by
rule from the text alone, so that no parser, matcher or file format changes them.
"""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from typing import Literal

from adjudica.model.document import Document
from adjudica.text.sentences import sentence_starts

IntervalUnit = Literal["document", "sentence"]

FEW_DOCUMENTS = 10
"""Fewer say too little about how documents vary."""
INTERVAL_METHOD = (
    "Intervals are 95% Clopper-Pearson on an effective count from a jackknife over documents, or "
    "over sentences under ten documents. The n of F1 counts a matched pair once."
)


def interval_unit(documents: int) -> IntervalUnit:
    """Choose the unit for a comparison of so many documents."""
    return "sentence" if documents < FEW_DOCUMENTS else "document"


def sentence_finder(text: str) -> Callable[[int], int]:
    """Return a function from an offset of the text to the number of its sentence."""
    return partial(bisect_right, sentence_starts(Document("", text)))
