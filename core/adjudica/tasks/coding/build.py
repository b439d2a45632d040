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
from typing import cast

from adjudica.base.database import connect
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import item_id, new_seed, seeded_key
from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.corpus import MODEL
from adjudica.io.common.contract import TextFormat
from adjudica.io.common.tables import DOCUMENT_FIELDS, Field
from adjudica.io.documents import DocumentSummary, documents_file, fetch_documents, load_documents
from adjudica.io.files import File
from adjudica.io.ontology import label_guidelines, required_ontology
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.tables.rows import read_rows
from adjudica.model.document import Document
from adjudica.model.ontology import LabelGuidelines, Ontology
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
_ALL_LABELS = "*"


_WORD = re.compile(r"\w+(?:[-.]\w+)*")


_NO_MODEL = Diagnostic(
    "no-model",
    f"{MODEL} is not installed, so coders are offered names only, and no other phrases. "
    f"For the next session: python -m spacy download {MODEL}",
)


@dataclass(frozen=True)
class CodingRequest:
    """What coders read, and what they mark."""

    options: ReadOptions
    """Its `documents` are coded with its `labels`, or else with the events of its `ontology`."""
    model: str | None = None
    parses: Path | None = None
    sample: int | None = None
    """How many of the documents to draw at random. The default is all."""


def create_coding_session(
    path: Path,
    request: CodingRequest,
    team: Team,
    *,
    seed: int | None = None,
    progress: Progress = silent,
) -> CreatedSession:
    """Make a session in which coders mark events or spans in documents."""
    check_new(path, team)
    kind = _choose_kind(request)
    batch = read_batch(request, kind, new_seed() if seed is None else seed, {}, progress)
    items = cast(Sequence[Item[CodingContent]], batch.items)
    return CreatedSession(create_session(path, kind, batch, team), _summary(items, kind))


def read_batch(
    request: CodingRequest,
    kind: CodingKind,
    seed: int,
    known: Mapping[str, Item[CodingContent]],
    progress: Progress,
) -> Batch:
    """Read the documents as items. A sample is drawn from those that are not `known`."""
    model = None if request.parses else request.model or (MODEL if find_spec(MODEL) else None)
    version = model and f"{model} {model_version(model)}"
    documents, (base, blank) = read_texts(request.options, progress)
    if request.sample:
        further = (document for document in documents if document.id not in known)
        drawn = nsmallest(request.sample, further, lambda d: seeded_key(seed, "sample", d.id))
        documents = [*(document for document in documents if document.id in known), *drawn]
    parser = File.at(request.parses, request.options) if request.parses else model
    items = _build_items(documents, request, kind, parser, seed, known, progress)
    key = Key(
        settings=CodingSettings(
            request.options.first_sentences, version, request.options.document_columns(), base
        ),
        inputs=request.options.inputs({}),
        seed=seed,
    )
    diagnostics = [] if model or request.parses else [_NO_MODEL]
    if blank:
        message = f"Left out for having no id or no text: {plural(blank, 'row')}."
        diagnostics.append(Diagnostic("blank-documents", message))
    if late := len(documents) - len(items):
        message = f"Left out for lacking their first sentences: {plural(late, 'document')}."
        diagnostics.append(Diagnostic("late-documents", message, "--first-sentences"))
    return Batch(items, key=key).with_log(request.options, *diagnostics)


def read_texts(options: ReadOptions, progress: Progress) -> tuple[list[Document], DocumentSummary]:
    """Return the documents, split into sentences as for systems' events, and a summary."""
    with connect() as connection:
        columns = {key: at for key, at in options.columns.items() if key != f"{DOCUMENTS}:{CODE}"}
        summary = load_documents(
            connection, dataclasses.replace(options, columns=columns), progress
        )
        return [
            document for _, document in sorted(fetch_documents(connection, None).items())
        ], summary


def number_sentences(document: Document, first_sentences: int | None) -> tuple[dict[int, int], int]:
    """Return each wanted sentence's number by its start, and the offset at which the last ends."""
    pieces = zip(document.parse.starts, document.parse.sentences, strict=True)
    numbers = {next(group)[0]: number for number, group in groupby(pieces, lambda piece: piece[1])}
    unread = [
        start for start, number in numbers.items() if first_sentences and number > first_sentences
    ]
    end = min(unread, default=len(document.text))
    return {start: number for start, number in numbers.items() if start < end}, end


def read_target_codes(file: File, ontology: Ontology) -> dict[str, tuple[str, ...]]:
    """Return the top-level codes that each document is to be read for.

    A document that is also listed without a code is read for all, and so is left out.
    """
    if detect_format(file, TextFormat):
        return {}
    listed: dict[str, set[str | None]] = {}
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
        listed.setdefault(row["doc_id"] or "", set()).add(tops[0] if tops else None)
    return {
        name: tuple(top for top in ontology.tops if top in codes)
        for name, codes in listed.items()
        if None not in codes
    }


def find_phrases(
    texts: Mapping[str, str], parser: str | File | None, progress: Progress
) -> dict[str, list[Range]]:
    """Return the phrases to offer in each text.

    `parser` is a spaCy model or a folder of parses. Without either, only names are found.
    """
    by_document: dict[str, list[Range]] = {}
    if isinstance(parser, File):
        from adjudica.io.parses import read_noun_phrases

        by_document = read_noun_phrases(parser, texts, progress)
    elif parser:
        progress(f"Loading {parser}", None)
        from adjudica.text.pipeline import find_noun_phrases

        for name, ranges in find_noun_phrases(parser, texts):
            by_document[name] = ranges
            progress("Parsing", len(by_document) / len(texts))
    return {
        name: sorted(by_document.get(name) or _find_names(text)) for name, text in texts.items()
    }


def _find_names(text: str) -> list[Range]:
    """Return the runs of capitalised words that only a space divides."""
    names: list[Range] = []
    for is_name, words in groupby(_WORD.finditer(text), lambda word: word[0][0].isupper()):
        for word in words if is_name else ():
            start, end = word.span()
            if names and text[names[-1][1] : start] == " ":
                start = names.pop()[0]
            names.append((start, end))
    return names


def _choose_kind(request: CodingRequest) -> CodingKind:
    options = request.options
    if not options.labels:
        return EventCoding(required_ontology(options))
    if not all(labels := tuple(dict.fromkeys(label.strip() for label in options.labels))):
        raise InputError("A label cannot be empty.", remedy="Name it, as in --label PER.")
    if not options.ontology:
        return SpanCoding(SpanLabels(labels))
    ontology = required_ontology(options)
    labels = tuple(ontology.codes) if labels == (_ALL_LABELS,) else labels
    if unknown := [label for label in labels if not ontology.listed(label)]:
        raise InputError(
            f"{ontology.name} has no label {listing(unknown)}.",
            remedy=f"Choose from {listing(ontology.codes, 20)}, or take all with --label '*'.",
        )
    stated = label_guidelines(options, labels)
    by_label = {label: stated.by_label[label] for label in labels}
    return SpanCoding(SpanLabels(labels, LabelGuidelines(stated.rules, by_label)))


def _build_items(
    documents: Sequence[Document],
    request: CodingRequest,
    kind: CodingKind,
    parser: str | File | None,
    seed: int,
    known: Mapping[str, Item[CodingContent]],
    progress: Progress,
) -> list[Item[CodingContent]]:
    """Make an item of each document, in an order that is random within each group.

    The documents finished at any moment are then a sample of their group.
    """
    ontology = kind.ontology if isinstance(kind, EventCoding) else None
    codes = read_target_codes(documents_file(request.options), ontology) if ontology else {}
    cuts = {doc.id: number_sentences(doc, request.options.first_sentences) for doc in documents}
    texts = {doc.id: doc.text[: cuts[doc.id][1]] for doc in documents if cuts[doc.id][0]}
    if not texts:
        raise documents_file(request.options).error("no document has its first sentences.")
    # A stored parse is of the whole document.
    whole = {doc.id: doc.text for doc in documents if doc.id in texts}
    parsed = {name: i.content.phrases for name, i in known.items() if i.text == texts.get(name)}
    wanted = {n: t for n, t in (whole if request.parses else texts).items() if n not in parsed}
    phrases = {**parsed, **(find_phrases(wanted, parser, progress) if wanted else {})}
    items = []
    for doc_id, text in texts.items():
        numbers, tops = cuts[doc_id][0], codes.get(doc_id, ())
        offered = tuple(phrase for phrase in phrases[doc_id] if phrase[1] <= len(text))
        content = CodingContent(
            tuple(numbers), (*numbers.values(),), offered, tops, before="", after=""
        )
        name, order = (
            item_id(seed, doc_id),
            ("".join(tops[:1]), seeded_key(seed, "document", doc_id)),
        )
        items.append(
            Item(name, tops[0] if tops else EVERY_CODE, name, order, doc_id, text, content)
        )
    return items


def _summary(items: Sequence[Item[CodingContent]], kind: CodingKind) -> Report:
    codes = Counter(code for item in items for code in item.content.codes)
    size = sum(len(item.content.starts) for item in items)
    text = f"{plural(len(items), 'document')} with {plural(size, 'sentence')}, to be read for "
    if isinstance(kind, EventCoding):
        text += f"{kind.ontology.name} events."
    else:
        text += "labelled spans."
    if targeted := sum(bool(item.content.codes) for item in items):
        text += f" Of those, {targeted:,} are read only for the codes that they are listed with."
    data = {"documents": len(items), "sentences": size, "targeted": dict(sorted(codes.items()))}
    return Report("", data, [Section("Read", [Paragraph(text)])])
