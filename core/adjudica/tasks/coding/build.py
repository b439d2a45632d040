"""Making a session in which documents are dealt to coders."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from adjudica.base.database import connect
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import item_id, keyed, new_seed
from adjudica.base.progress import Progress, silent
from adjudica.base.text import counted
from adjudica.compare.corpus import MODEL
from adjudica.io.common.contract import TextFormat
from adjudica.io.common.tables import Field
from adjudica.io.documents import DocumentSummary, documents_file, load_documents, read_documents
from adjudica.io.events.fields import DOCUMENT_FIELDS
from adjudica.io.files import File
from adjudica.io.ontology import required_ontology
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.registry import format_of
from adjudica.io.tables.rows import read_rows
from adjudica.model.document import Document
from adjudica.model.ontology import Ontology
from adjudica.model.span import Range
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session.batches import Batch
from adjudica.session.create import CreatedSession, Team, check_new, create_session
from adjudica.session.folder import Key
from adjudica.session.records import Item
from adjudica.tasks.coding.key import CodingSettings
from adjudica.tasks.coding.kind import (
    EVERY_CODE,
    CodingContent,
    CodingKind,
    EventCoding,
    SpanCoding,
    SpanLabels,
)
from adjudica.text.cache import model_version

CODE = "code"


def read_texts(options: ReadOptions, progress: Progress) -> tuple[list[Document], DocumentSummary]:
    """Sentences are cut as for systems' events. Also says what the file was like."""
    with connect() as connection:
        columns = {key: at for key, at in options.columns.items() if key != f"{DOCUMENTS}:{CODE}"}
        loaded = load_documents(connection, dataclasses.replace(options, columns=columns), progress)
        return [each for _, each in sorted(read_documents(connection, None).items())], loaded


def sentences(document: Document, most: int | None) -> tuple[dict[int, int], int]:
    """The number of each sentence by its start, and where the last that is wanted ends."""
    pieces = zip(document.parse.starts, document.parse.sentences, strict=True)
    numbers = {next(own)[0]: number for number, own in groupby(pieces, lambda piece: piece[1])}
    unread = [start for start, number in numbers.items() if most and number > most]
    end = min(unread, default=len(document.text))
    return {start: number for start, number in numbers.items() if start < end}, end


def targets(file: File, ontology: Ontology) -> dict[str, tuple[str, ...]]:
    """By document. One that is also listed without a code is read for all."""
    if format_of(file, TextFormat):
        return {}
    found: dict[str, set[str | None]] = {}
    for line, row in read_rows(
        file, [*DOCUMENT_FIELDS, Field(CODE)], file.options.document_columns()
    ):
        written = row[CODE]
        tops = [code for code in ontology.restore(written or "") if code in ontology.tops]
        if written and not tops:
            raise InputError(
                f"a document is read for a top-level code, and {written[:40]!r} is none.",
                path=file.path,
                line=line,
                remedy=f"{ontology.name} has {listing(ontology.tops, 20)}. If the column holds "
                "something else, rename it.",
            )
        found.setdefault(row["doc_id"] or "", set()).add(tops[0] if tops else None)
    return {
        name: tuple(top for top in ontology.tops if top in own)
        for name, own in found.items()
        if None not in own
    }


_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def phrases_in(
    texts: Mapping[str, str], parser: str | File | None, progress: Progress
) -> dict[str, list[Range]]:
    """`parser` is a spaCy model or a folder of parses. Names are found without either."""
    found: dict[str, list[Range]] = {}
    if isinstance(parser, File):
        from adjudica.io.parses import stored_phrases

        found = stored_phrases(parser, texts, progress)
    elif parser:
        progress(f"Loading {parser}", None)
        from adjudica.text.pipeline import phrases

        for name, own in phrases(parser, texts):
            found[name] = own
            progress("Parsing", len(found) / len(texts))
    return {name: sorted(found.get(name) or _names(text)) for name, text in texts.items()}


def _names(text: str) -> list[Range]:
    """Runs of words with capitals, which only a space divides."""
    names: list[Range] = []
    for is_name, words in groupby(_WORD.finditer(text), lambda word: word[0][0].isupper()):
        for word in words if is_name else ():
            start, end = word.span()
            if names and text[names[-1][1] : start] == " ":
                start = names.pop()[0]
            names.append((start, end))
    return names


_NO_MODEL = Diagnostic(
    "no-model",
    f"{MODEL} is not installed, so coders are offered names only, and no other phrases. "
    f"For the next session: python -m spacy download {MODEL}",
)


@dataclass(frozen=True)
class CodingRequest:
    """What coders read, and what they mark."""

    options: ReadOptions
    """Its `documents` are read for its `ontology`, or else for its `labels`."""
    model: str | None = None
    parses: Path | None = None
    sample: int | None = None
    """How many of the documents to draw at random. The default is all."""


def create_coding_session(
    path: Path,
    brief: CodingRequest,
    team: Team,
    *,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    check_new(path, team)
    seed, kind = new_seed() if seed is None else seed, _kind(brief)
    model = None if brief.parses else brief.model or (MODEL if find_spec(MODEL) else None)
    version = model and f"{model} {model_version(model)}"
    documents, (base, blank) = read_texts(brief.options, progress)
    if brief.sample:
        documents = nsmallest(brief.sample, documents, lambda each: keyed(seed, "sample", each.id))
    parser = File.at(brief.parses, brief.options) if brief.parses else model
    items = _items(documents, brief, kind, parser, seed, progress)
    key = Key(
        settings=CodingSettings(
            brief.options.first_sentences, version, brief.options.document_columns(), base
        ),
        inputs=brief.options.inputs({}),
        seed=seed,
    )
    doubts = [] if model or brief.parses else [_NO_MODEL]
    if blank:
        message = f"Left out for having no id or no text: {counted(blank, 'row')}."
        doubts.append(Diagnostic("blank-documents", message))
    if late := len(documents) - len(items):
        message = f"Left out for lacking their first sentences: {counted(late, 'document')}."
        doubts.append(Diagnostic("late-documents", message, "--first-sentences"))
    batch = Batch(items, key=key).with_log(brief.options, *doubts)
    return CreatedSession(create_session(path, kind, batch, team), _summary(items, kind))


def _kind(brief: CodingRequest) -> CodingKind:
    if not brief.options.labels:
        return EventCoding(required_ontology(brief.options))
    if brief.options.ontology:
        raise InputError("--ontology is for events, and --label for spans.", remedy="Give one.")
    if not all(labels := tuple(dict.fromkeys(label.strip() for label in brief.options.labels))):
        raise InputError("A label cannot be empty.", remedy="Name it, as in --label PER.")
    return SpanCoding(SpanLabels(labels))


def _items(
    documents: Sequence[Document],
    brief: CodingRequest,
    kind: CodingKind,
    parser: str | File | None,
    seed: int,
    progress: Progress,
) -> list[Item[CodingContent]]:
    """In random order, so that those finished at any moment are a sample of their group."""
    ontology = kind.ontology if isinstance(kind, EventCoding) else None
    codes = targets(documents_file(brief.options), ontology) if ontology else {}
    cuts = {each.id: sentences(each, brief.options.first_sentences) for each in documents}
    texts = {each.id: each.text[: cuts[each.id][1]] for each in documents if cuts[each.id][0]}
    if not texts:
        raise documents_file(brief.options).error("no document has its first sentences.")
    # A stored parse is of the whole document.
    whole = {each.id: each.text for each in documents if each.id in texts}
    phrases = phrases_in(whole if brief.parses else texts, parser, progress)
    items = []
    for doc_id, text in texts.items():
        numbers, own = cuts[doc_id][0], codes.get(doc_id, ())
        offered = tuple(each for each in phrases[doc_id] if each[1] <= len(text))
        content = CodingContent(
            tuple(numbers), (*numbers.values(),), offered, own, before="", after=""
        )
        name, order = item_id(seed, doc_id), ("".join(own[:1]), keyed(seed, "document", doc_id))
        items.append(Item(name, own[0] if own else EVERY_CODE, name, order, doc_id, text, content))
    return items


def _summary(items: Sequence[Item[CodingContent]], kind: CodingKind) -> Report:
    codes = Counter(code for item in items for code in item.content.codes)
    size = sum(len(item.content.starts) for item in items)
    text = f"{counted(len(items), 'document')} with {counted(size, 'sentence')}, to be read for "
    if isinstance(kind, EventCoding):
        text += f"{kind.ontology.name} events."
    else:
        text += "labelled spans."
    if targeted := sum(bool(item.content.codes) for item in items):
        text += f" Of those, {targeted:,} are read only for the codes that they are listed with."
    data = {"documents": len(items), "sentences": size, "targeted": dict(sorted(codes.items()))}
    return Report("", data, [Section("Read", [Paragraph(text)])])
