"""Several annotators' events, from sessions and files, in one form in which they can be equal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input, describe
from adjudica.base.progress import Progress
from adjudica.io.common.events import EventContext, EventRecord, Rejected
from adjudica.io.events.reading import read_events
from adjudica.io.ontology import AUTO, read_ontology
from adjudica.model.corpus import CodedCorpus, coverage_of
from adjudica.model.event import Event
from adjudica.model.ontology import Ontology
from adjudica.sampling.coded import is_coded, read_coded
from adjudica.sampling.options import EventOptions, Systems
from adjudica.sampling.roles.scan import given_documents
from adjudica.session.records import Item
from adjudica.tasks.coding.kind import EVERY_CODE, CodingContent, EventCoding
from adjudica.tasks.curation.build.event_texts import carried, common_texts
from adjudica.tasks.curation.build.event_types import found_ontology, respelled, usual_ontology


class EventSources(NamedTuple):
    annotators: Systems
    corpora: Mapping[Path, CodedCorpus]
    """What those of the files stand for that are a session's work."""
    options: EventOptions

    def inputs(self) -> list[Input]:
        """A folder is hashed by all that it holds, since brat keeps events beside the texts."""
        named = [describe(name, path) for name, paths in self.annotators.items() for path in paths]
        return named + self.options.inputs({})


class Compared(NamedTuple):
    corpus: CodedCorpus
    """Every document that anybody finished, with no events."""
    coding: EventCoding
    events: Mapping[str, Mapping[str, Sequence[Event]]]
    """By annotator, then by each document that they finished."""
    rejected: Sequence[Rejected]
    notices: Sequence[str]

    def readings(self) -> dict[str, Item[CodingContent]]:
        """The documents as a coder has them."""
        items = {}
        for each in self.corpus.documents:
            cuts = tuple(each.parse.starts), tuple(each.parse.sentences)
            codes = self.corpus.targeted.get(each.id, ())
            content = CodingContent(*cuts, codes=codes, before="", after="")
            items[each.id] = Item(each.id, EVERY_CODE, each.id, (), each.id, each.text, content)
        return items


def read_annotators(sources: EventSources, progress: Progress) -> Compared:
    annotators, options = sources.annotators, sources.options
    options.check(annotators)
    corpora = {
        path: sources.corpora.get(path) or read_coded(path)
        for paths in annotators.values()
        for path in paths
        if path in sources.corpora or is_coded(path)
    }
    contexts = {name: EventContext(options.layout(name, "gold")) for name in annotators}
    records = {
        name: [record for path in paths for record in _records(path, corpora, contexts[name])]
        for name, paths in annotators.items()
    }
    _check_shared(records)
    everything = [record for own in records.values() for record in own]
    read = coverage_of(corpora.values())
    given = given_documents(options, progress) | {each.id: each for each in read.documents}
    texts = common_texts(everything, given)
    coding = EventCoding(_ontology(options.ontology or read.ontology, everything))
    events: dict[str, dict[str, list[Event]]] = {name: {} for name in annotators}
    for name, own in records.items():
        for record in own:
            found = (
                _respelled(e, record, coding) for e in carried(record, texts[record.document.id])
            )
            events[name].setdefault(record.document.id, []).extend(found)
    corpus = replace(
        read,
        documents=[each.document for each in texts.values()],
        ontology=coding.ontology,
        is_whole=read.is_whole and len(read.documents) == len(texts),
    )
    notices = [notice for each in contexts.values() for notice in each.notices]
    if any(a.nested for r in everything for event in r.document.events for a in event.arguments):
        notices.append("An event that fills a role is taken as the words of its trigger.")
    rejected = [entry for each in contexts.values() for entry in each.rejected]
    return Compared(corpus, coding, events, rejected, notices)


def _records(
    path: Path, corpora: Mapping[Path, CodedCorpus], context: EventContext
) -> list[EventRecord]:
    """Sentence numbers count from 1."""
    if path in corpora:
        return [EventRecord(each, 0, path, None) for each in corpora[path].documents]
    records = [_without_blanks(each, context) for each in read_events(path, context)]
    if all(each.sentence_number != 0 for each in records):
        return records
    numbers = (None if (n := each.sentence_number) is None else n + 1 for each in records)
    return [replace(each, sentence_number=n) for each, n in zip(records, numbers, strict=True)]


def _without_blanks(record: EventRecord, context: EventContext) -> EventRecord:
    """An empty template has no words to show a curator."""
    events = record.document.events
    blank = (f"an event of type {each.type} has no words" for each in events if not each.parts)
    context.rejected += (Rejected(record.path, record.line, reason) for reason in blank)
    kept = tuple(each for each in events if each.parts)
    return replace(record, document=replace(record.document, events=kept))


def _check_shared(records: Mapping[str, Sequence[EventRecord]]) -> None:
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


def _ontology(stated: Path | str | Ontology | None, records: Sequence[EventRecord]) -> Ontology:
    events = [event for record in records for event in record.document.events]
    if stated is None:
        return usual_ontology(events)
    return found_ontology(events) if stated == AUTO else read_ontology(stated)


def _respelled(event: Event, record: EventRecord, coding: EventCoding) -> Event:
    try:
        return respelled(event, coding)
    except InputError as error:
        path, line = record.path, record.line
        raise InputError(error.problem, path=path, line=line, remedy=error.remedy) from None
