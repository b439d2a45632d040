"""Several annotators' events, from sessions and files, in one form in which they can be equal."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input
from adjudica.base.progress import Progress
from adjudica.io.loading import load
from adjudica.io.ontology import AUTO, stated_ontology
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources, describe
from adjudica.model.corpus import Corpus, DocumentRecord, FinishedDocuments, Rejected
from adjudica.model.event import Event
from adjudica.model.ontology import Ontology
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import EVERY_CODE, CodingContent, EventCoding
from adjudica.tasks.curation.build.event_texts import carried, common_texts
from adjudica.tasks.curation.build.event_types import found_ontology, respelled, usual_ontology


class EventSources(NamedTuple):
    annotators: NamedSources
    options: ReadOptions

    def inputs(self) -> list[Input]:
        """A folder is hashed by all that it holds, since brat keeps events beside the texts."""
        named = [describe(name, path) for name, paths in self.annotators.items() for path in paths]
        return named + self.options.inputs({})

    def load(self, progress: Progress) -> Corpus:
        return load(
            self.annotators, self.options, "events", gold=self.annotators, progress=progress
        )


class Compared(NamedTuple):
    corpus: FinishedDocuments
    """Every document that anybody finished, with no events."""
    coding: EventCoding
    events: Mapping[str, Mapping[str, Sequence[Event]]]
    """By annotator, then by each document that they finished."""
    rejected: Sequence[Rejected]
    diagnostics: Sequence[Diagnostic]

    def readings(self) -> dict[str, Item[CodingContent]]:
        """The documents as a coder has them."""
        items = {}
        for each in self.corpus.documents:
            cuts = tuple(each.parse.starts), tuple(each.parse.sentences)
            codes = self.corpus.targeted.get(each.id, ())
            content = CodingContent(*cuts, codes=codes, before="", after="")
            items[each.id] = Item(each.id, EVERY_CODE, each.id, (), each.id, each.text, content)
        return items


def align_events(corpus: Corpus, options: ReadOptions) -> Compared:
    """Carry every annotator's events onto one text for each document, in one spelling."""
    rejected = list(corpus.rejected)
    records = {
        name: [_without_blanks(record, rejected) for record in annotations.records()]
        for name, annotations in corpus.annotators.items()
    }
    _check_shared(records)
    everything, finished = [*chain(*records.values())], corpus.finished
    texts = common_texts(everything, corpus.documents)
    coding = EventCoding(_ontology(options, finished, everything))
    events: dict[str, dict[str, list[Event]]] = {name: {} for name in records}
    for name in records:
        for record in records[name]:
            placed = carried(record, texts[record.document.id])
            in_document = events[name].setdefault(record.document.id, [])
            in_document += (_respelled(event, record, coding) for event in placed)
    documents = replace(
        finished,
        documents=[text.document for text in texts.values()],
        ontology=coding.ontology,
        is_whole=finished.is_whole and len(finished.documents) == len(texts),
    )
    diagnostics = list(corpus.diagnostics)
    if any(a.nested for r in everything for event in r.document.events for a in event.arguments):
        message = "An event that fills a role is taken as the words of its trigger."
        diagnostics.append(Diagnostic("nested-events", message))
    return Compared(documents, coding, events, rejected, diagnostics)


def _without_blanks(record: DocumentRecord, rejected: list[Rejected]) -> DocumentRecord:
    """An empty template has no words to show a curator."""
    events = record.document.events
    blank = (f"an event of type {each.type} has no words" for each in events if not each.parts)
    rejected += (Rejected(record.path, record.line, reason) for reason in blank)
    kept = tuple(each for each in events if each.parts)
    return replace(record, document=replace(record.document, events=kept))


def _check_shared(records: Mapping[str, Sequence[DocumentRecord]]) -> None:
    if len(records) < 2:
        raise InputError(
            f"Comparing events takes two annotators. Found: {listing(records) or 'none'}.",
            remedy="Add another with --annotator NAME=PATH.",
        )
    finished = {who: dict.fromkeys(r.document.id for r in own) for who, own in records.items()}
    if sum(map(len, finished.values())) == len(set().union(*finished.values())):
        examples = (f"{who} has {listing(own, 3) or 'none'}" for who, own in finished.items())
        raise InputError(
            f"No two annotators share a document: {'; '.join(examples)}.",
            remedy="A document needs the same id for every annotator. In a coding session, "
            "`adjudica team double` gives documents a second coder.",
        )


def _ontology(
    options: ReadOptions, finished: FinishedDocuments, records: Sequence[DocumentRecord]
) -> Ontology:
    events = [event for record in records for event in record.document.events]
    if options.ontology == AUTO:
        return found_ontology(events)
    return stated_ontology(options) or finished.ontology or usual_ontology(events)


def _respelled(event: Event, record: DocumentRecord, coding: EventCoding) -> Event:
    try:
        return respelled(event, coding)
    except InputError as error:
        path, line = record.path, record.line
        raise InputError(error.problem, path=path, line=line, remedy=error.remedy) from None
