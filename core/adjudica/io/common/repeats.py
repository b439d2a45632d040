"""One text in several records that have no id: one document, or as many as there are records?"""

from collections.abc import Collection, Hashable, Sequence
from typing import Literal

Copies = Sequence[Collection[Hashable]]
"""The spans or events in each record that one annotator has of a text."""


def settle_repeats(annotators: Collection[Copies]) -> Literal["one", "several"] | None:
    """Say how many documents the records of one text are, or None if they do not tell.

    As several, each annotator's second record is the same document. That is safe if all have as
    many, or if the records are alike so that their order does not matter.
    """
    repeated = [copies for copies in annotators if len(copies) > 1]
    if all(map(_has_a_record_for_each, repeated)):
        return "one"
    are_alike = all(set(copy) == set(copies[0]) for copies in repeated for copy in copies)
    return "several" if are_alike or len({len(copies) for copies in annotators}) == 1 else None


def _has_a_record_for_each(copies: Copies) -> bool:
    return all(len(copy) == 1 for copy in copies) and len(set().union(*copies)) == len(copies)
