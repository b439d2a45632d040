"""The documents that coders have finished, with what they marked."""

from typing import NamedTuple

from adjudica.model.corpus import FinishedDocuments
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.session.folder import Key
from adjudica.session.records import Item
from adjudica.session.study import Outcome, Study
from adjudica.tasks.coding.key import CodingSettings
from adjudica.tasks.coding.kind import CodingAnswer, CodingContent, EventCoding

CodingStudy = Study[CodingContent, CodingAnswer]


class FinishedDocument(NamedTuple):
    """A document with what was marked in it, and the codes that it was read for."""

    document: Document
    """The text that was read, with offsets from its start. Its parse has a token a sentence."""
    codes: tuple[str, ...]
    """The top-level codes that it is covered for. With none, it is covered for all."""


def finished_documents(study: CodingStudy, coder: str | None) -> list[FinishedDocument]:
    """Return one coder's documents by id, those finished empty among them, whatever was ruled.

    With no `coder`, return those that are settled: by a ruling, or by all who have finished them.
    """
    who = coder and study.session.judge_named(coder, or_machine=True)
    outcomes = sorted(study.touched.values(), key=lambda outcome: outcome.item.doc_id)
    answers = (
        (outcome.item, answers_of(outcome).get(who) if who else _settled_answer(outcome))
        for outcome in outcomes
    )
    return [
        FinishedDocument(_document(item, answer), item.content.codes)
        for item, answer in answers
        if answer
    ]


def corpus_of(study: CodingStudy, coder: str | None) -> FinishedDocuments:
    """Return the finished documents, for a next step to read."""
    finished, kind = finished_documents(study, coder), study.session.kind
    return FinishedDocuments(
        [entry.document for entry in finished],
        {document.id: codes for document, codes in finished if codes},
        kind.ontology if isinstance(kind, EventCoding) else None,
        is_whole=True,
        sentence_base=study.session.key_as(Key[CodingSettings]).settings.sentence_base,
    )


def answers_of(outcome: Outcome[CodingContent, CodingAnswer]) -> dict[str, CodingAnswer]:
    """Return the answers of all who have finished a document, models too."""
    return {**outcome.answers, **outcome.machines}


def _settled_answer(outcome: Outcome[CodingContent, CodingAnswer]) -> CodingAnswer | None:
    return None if outcome.awaits_ruling else next(iter(outcome.deciding), None)


def _document(item: Item[CodingContent], answer: CodingAnswer) -> Document:
    starts, numbers = list(item.content.starts), list(item.content.numbers)
    parse = Parse(starts, [*starts[1:], len(item.text)], [0] * len(starts), numbers, False)
    return Document(item.doc_id, item.text, parse, answer.spans, answer.events)
