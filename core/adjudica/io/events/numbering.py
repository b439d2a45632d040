"""Whether a system counts sentences from 0 or from 1, where it has no sentence 0 to show it."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from shlex import quote

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AmbiguousInputError
from adjudica.base.text import plural
from adjudica.io.options import ReadOptions
from adjudica.model.corpus import DocumentRecord
from adjudica.model.document import Document
from adjudica.model.event import actor_parts
from adjudica.text.search import Searchable

SAMPLED_EVENTS = 500
NumberedEvent = tuple[Document, int, Sequence[str]]
"""An event's document, the number of its sentence as stated, and its trigger and arguments."""


def is_base_assumed(name: str, options: ReadOptions) -> bool:
    """Say whether nobody has stated the number of a system's first sentence."""
    return options.base_of(name) is None and name not in options.legacy_inputs


def counts_from_0(name: str) -> Diagnostic:
    """Return the notice for a system that has a sentence 0."""
    message = f"{name} has a sentence 0, so its sentences are taken to count from 0."
    return Diagnostic("sentence-base", message, "--sentence-base")


def sentence_text(document: Document, number: int) -> str:
    """Return a sentence by its number from 1, or "" if the document has none such."""
    numbers = document.parse.sentences
    return document.words(bisect_right(numbers, number - 1), bisect_right(numbers, number)).strip()


def numbered_events(
    records: Iterable[DocumentRecord], documents: Mapping[str, Document]
) -> Iterator[NumberedEvent]:
    """Yield the events whose sentences are known by number alone."""
    for record in records:
        document, number = record.document, record.sentence_number
        if number is not None and not document.text.strip() and document.id in documents:
            for event in document.events:
                yield documents[document.id], number, [part.text for part in event.parts]


def check_against_text(name: str, events: Iterable[NumberedEvent]) -> None:
    """Refuse to count from 1 if more of the events' words stand in the sentence after."""
    stated = following = 0
    for document, number, values in islice(events, SAMPLED_EVENTS):
        words = {part for value in values for part in actor_parts(value) if part.strip()}
        here, after = (_count_in(sentence_text(document, n), words) for n in (number, number + 1))
        stated, following = stated + (here > after), following + (after > here)
    if following > stated:
        raise _base_error(
            name,
            f"the words of {plural(following, 'event')} fit the next sentence better than the "
            "numbered one",
        )


def check_against_other(
    numbered: Mapping[str, Collection[tuple[Hashable, int]]], options: ReadOptions
) -> None:
    """Refuse a side whose events match another's far better one sentence later.

    Each event is given as what it claims of which document, and its sentence's number from 1.
    """
    for name, events in numbered.items():
        for other in numbered if is_base_assumed(name, options) else ():
            same, later = (
                sum((claim, number + shift) in numbered[other] for claim, number in events)
                for shift in (0, 1)
            )
            if later > 2 * same + 2:
                raise _base_error(
                    name, f"{later:,} of its events stand one sentence before those of {other}"
                )


def _count_in(sentence: str, words: Iterable[str]) -> int:
    text = Searchable(sentence)
    return sum(bool(text.places(word)) for word in words)


def _base_error(name: str, evidence: str) -> AmbiguousInputError:
    zero, one = (f"--sentence-base {quote(f'{name}:{base}')}" for base in (0, 1))
    return AmbiguousInputError(
        f"{name} seems to count sentences from 0: {evidence}.",
        remedy=f"If it does, give {zero}. If it counts from 1, give {one}.",
    )
