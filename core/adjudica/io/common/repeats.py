"""One text in several records that have no id: one document, or as many as there are records?"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.text import plural
from adjudica.io.common.events import TEXT_ID
from adjudica.model.corpus import Annotations, DocumentRecord

Copies = Sequence[Collection[Hashable]]
"""The spans or events in each record that one annotator has of a text."""


def settle_repeats(annotators: Collection[Copies]) -> Literal["one", "several"] | None:
    """Say how many documents the records of one text are, or None if they do not tell.

    As several, each annotator's second record is the same document. That is safe if all have as
    many, or if the records are alike so that their order does not matter.
    """
    repeated = [copies for copies in annotators if len(copies) > 1]
    if not any(map(any, repeated)) or all(map(_has_a_record_for_each, repeated)):
        return "one"
    are_alike = all(set(copy) == set(copies[0]) for copies in repeated for copy in copies)
    return "several" if are_alike or len({len(copies) for copies in annotators}) == 1 else None


def _has_a_record_for_each(copies: Copies) -> bool:
    return all(len(copy) == 1 for copy in copies) and len(set().union(*copies)) > 1


def separate_repeated_texts(annotators: Collection[Annotations]) -> list[Diagnostic]:
    """Make a document of each record of events, where records with no id repeat a text."""
    holders: dict[str, list[Annotations]] = defaultdict(list)
    for annotations in annotators:
        for doc_id in annotations.documents:
            if doc_id.startswith(TEXT_ID):
                holders[doc_id].append(annotations)
    separated = 0
    for doc_id, having in holders.items():
        repeating = [a for a in having if _are_whole_documents(a.documents[doc_id])]
        if not repeating:
            continue
        copies = [list(_events_by_record(a.documents[doc_id])) for a in repeating]
        verdict = settle_repeats(copies + [[()]] * (len(having) - len(repeating)))
        if not verdict:
            raise _unequal_repeats_error(repeating[0].documents[doc_id])
        if verdict == "several":
            separated += 1
            for annotations in repeating:
                _number_copies(annotations, doc_id)
    message = (
        f"Records with no id repeat {plural(separated, 'text')}. Each record is a document, "
        "matched in the order of the files. --column doc_id=text makes one of each text."
    )
    return [Diagnostic("repeated-texts", message, "--column doc_id=text")] if separated else []


def _are_whole_documents(records: Sequence[DocumentRecord]) -> bool:
    """Say whether there are several records, in one file, that each list a text's events."""
    return len(records) > 1 and all(
        r.path == records[0].path and not r.is_row and r.sentence_number is None for r in records
    )


def _events_by_record(records: Sequence[DocumentRecord]) -> Iterator[set[Hashable]]:
    for record in records:
        yield {(e.type, *(part.text for part in e.parts)) for e in record.document.events}


def _number_copies(annotations: Annotations, doc_id: str) -> None:
    for number, record in enumerate(annotations.documents[doc_id], 1):
        name = f"{doc_id}-{number}" if number > 1 else doc_id
        annotations.documents[name] = [replace(record, document=replace(record.document, id=name))]


def _unequal_repeats_error(records: Sequence[DocumentRecord]) -> InputError:
    return InputError(
        f"this text is in {len(records):,} records with no id and different events, and another "
        "input has it a different number of times.",
        path=records[1].path,
        line=records[1].line,
        remedy="Give each record a doc_id, or make one document of each text with "
        "--column doc_id=text.",
    )
