"""Finished documents as an export in JSON Lines, and as tables for recall and actor coding."""

from bisect import bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from adjudica.base.errors import InputError
from adjudica.io.common.json_records import sample_records
from adjudica.io.events.fields import OFFSETS
from adjudica.io.events.marked import JsonFields, document_row, parse_document, span_row, triple_row
from adjudica.io.files import JSON_LINES, File
from adjudica.model.corpus import FinishedDocuments
from adjudica.model.document import Document
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.parse import Parse
from adjudica.model.span import Span
from adjudica.text.sentences import sentence_numbers, sentences_around

_EXPORT_KEYS = {"doc_id", "text", "events", "codes"}


def is_session_export(file: File) -> bool:
    """Say whether its lines state what each document was read for, as an export's do."""
    if file.name.suffix.lower() not in JSON_LINES or not (file.in_memory or file.path.is_file()):
        return False
    line = next(iter(file.first_lines), "")
    if line.endswith("}") and not all(key in line for key in _EXPORT_KEYS):
        return False  # Every input comes here, and its first records may be novels.
    first = [record.value for record in sample_records(file)[:1]]
    return any(isinstance(value, dict) and value.keys() >= _EXPORT_KEYS for value in first)


def read_session_export(file: File) -> FinishedDocuments:
    """Read a session's export strictly: any malformed line or misplaced event is an error."""
    documents: dict[str, Document] = {}
    targeted: dict[str, tuple[str, ...]] = {}
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        try:
            document, codes = parse_document(line)
            if document.id in documents:
                raise InputError(f"{document.id} is here twice.", remedy="Keep one line for it.")
            for event in document.events:
                _check_offsets(event, document.text)
        except InputError as error:
            raise file.error(error.problem, error.remedy, number) from None
        documents[document.id] = with_sentence_parse(document)
        targeted |= {document.id: codes} if codes else {}
    return FinishedDocuments(list(documents.values()), targeted)


def with_sentence_parse(document: Document) -> Document:
    """Give a document a parse with one numbered token for each sentence."""
    return replace(
        document, parse=Parse.of_sentences(sentence_numbers(document), len(document.text))
    )


def export_event_rows(corpus: FinishedDocuments) -> Iterator[JsonFields]:
    """Yield a row for each document, with its events.

    Sentences are stated only where a reader would cut or count them otherwise. A corpus of triples
    also lists them in plain words, for other programs.
    """
    kinds = {event.is_triple for document in corpus.documents for event in document.events}
    for document in corpus.documents:
        numbers = sentence_numbers(document)
        is_usual = numbers == sentence_numbers(Document(document.id, document.text))
        row = document_row(
            document, corpus.targeted.get(document.id, ()), {} if is_usual else numbers
        )
        yield row | ({"triples": [*map(triple_row, document.events)]} if kinds == {True} else {})


def export_span_rows(corpus: FinishedDocuments) -> Iterator[JsonFields]:
    """Yield a row for each document, with its spans."""
    for document in corpus.documents:
        spans = [span_row(span, document.text) for span in document.spans]
        yield {"doc_id": document.id, "text": document.text, "spans": spans}


def event_table(corpus: FinishedDocuments, *, words_as_actors: bool) -> Iterator[JsonFields]:
    """Yield a row for each event, with its sentences and its source and target.

    Offsets count from the start of a row's text, so an earlier antecedent's are negative.
    """
    for document in corpus.documents:
        numbers, text = sentence_numbers(document), document.text
        starts = list(numbers)
        for event in document.events:
            actors = [_sole_argument(event, role) for role in DYAD]
            spans = [part.span for part in (event.trigger, *actors) if part and part.span]
            spans = spans or [part.span for part in event.parts if part.span]
            edges = [edge for span in spans for edge in span.extent]
            start, end = sentences_around(starts, len(text), min(edges), max(edges))
            start += len(text[start:end]) - len(text[start:end].lstrip())
            row: JsonFields = {
                "doc_id": document.id,
                "code": event.type,
                "text": text[start:end].rstrip(),
            }
            row["sentence_number"] = numbers[starts[bisect_right(starts, start) - 1]]
            for role, actor in zip(DYAD, actors, strict=True):
                row |= _actor_cells(role, actor, start)
                is_code = actor.mention or not actor.span
                words = (actor.antecedent or actor.span or Span(())).words(text)
                row[role] = actor.text if is_code else words if words_as_actors else None
                row[f"{role}_mention"] = words or None
            yield row


def coverage_table(corpus: FinishedDocuments) -> Iterator[JsonFields]:
    """Yield a row for each code that a document was read for, or one with None for all codes."""
    for document in corpus.documents:
        for code in corpus.targeted.get(document.id) or [None]:
            yield {"doc_id": document.id, "code": code}


def document_table(corpus: FinishedDocuments) -> list[JsonFields]:
    """Return the documents as rows, split and numbered as they were for the coders.

    A system may know a sentence by its number alone.
    """
    documents, base = corpus.documents, corpus.sentence_base
    if base is None:
        return [{"doc_id": document.id, "text": document.text} for document in documents]
    return [
        {
            "doc_id": document.id,
            "sentence_number": number - 1 + base,
            "text": document.words(place, place + 1).removesuffix("\n"),
        }
        for document in documents
        for place, number in enumerate(document.parse.sentences)
    ]


def _sole_argument(event: Event, role: str) -> Argument:
    arguments = [argument for argument in event.arguments if argument.role.lower() == role]
    if arguments[1:] or (event.trigger and event.arguments and not _has_actor(event)):
        raise InputError(
            f"An event of type {event.type} has other roles than one source and one target.",
            remedy="Measure such events with `adjudica score events`.",
        )
    return arguments[0] if arguments else Argument(role, "")


def _has_actor(event: Event) -> bool:
    return any(argument.role.lower() in DYAD for argument in event.arguments)


def _actor_cells(role: str, actor: Argument, origin: int) -> JsonFields:
    spans = actor.span, actor.antecedent
    edges = (at for s in spans for at in ([at - origin for at in s.extent] if s else [None] * 2))
    cells: JsonFields = dict(zip((f"{role}_{name}" for name in OFFSETS), edges, strict=True))
    return cells | ({f"{role}_proposed": actor.proposed} if actor.proposed else {})


def _check_offsets(event: Event, text: str) -> None:
    remedy = "Count start and end from 0 at the document's start."
    if not (event.is_triple or any(part.span for part in event.parts)):
        raise InputError(f"an event of type {event.type} has no offsets.", remedy=remedy)
    for part in event.parts:
        words = (isinstance(part, Argument) and part.mention) or part.text
        actual = part.span.words(text) if part.span else words
        if words.replace("…", " ").split() != actual.replace("…", " ").split():
            problem = f"the text has {actual[:60]!r} where {words[:60]!r} is said to stand."
            raise InputError(problem, remedy=remedy)
