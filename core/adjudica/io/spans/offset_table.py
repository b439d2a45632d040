"""A table with a row of offsets for each span, and the separate texts that they point into."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.io.common.contract import TextFormat
from adjudica.io.common.labels import LABEL, NO_LABEL, choose_label_fields
from adjudica.io.common.offsets import best_placement
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.tables import (
    ANNOTATOR,
    TITLE_ROWS,
    Field,
    TableRequest,
    header_key,
    looks_like_header,
)
from adjudica.io.events.sides import marked_key
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import TAG, TOKEN
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.registry import detect_format
from adjudica.io.tables.rows import FieldRow, open_raw_table, read_rows, rows_with_values
from adjudica.model.corpus import Rejected

TABLE = "a table"
"""What stands for the name of its format."""
ID_HEADERS = ("document", "document_id", "doc", "file", "filename", "article_id", "pmcid", "pmid")
_TEXT_FIELDS = (
    Field("doc_id", (*ID_HEADERS, "id"), required=True),
    Field("text", ("content", "body", "document_text"), required=True, verbatim=True),
)

FIELDS = (
    Field("doc_id", ID_HEADERS, required=True),
    Field("start", ("begin", "start_offset", "start_char", "evidence_start"), required=True),
    Field("end", ("stop", "end_offset", "end_char", "evidence_end"), required=True),
    Field("label", ("type", "tag", "category")),
    ANNOTATOR,
    Field("span_id"),
    Field("quote", ("span_text", "span", "annotation", "annotations"), verbatim=True),
    Field("text", verbatim=True),
)
# Spreadsheets and pandas write whole numbers with a decimal point when a column has blanks.
_OFFSET = re.compile(r"(\d{1,12})(?:[.,]00?)?")
# They also group thousands. 1.000 alone is left out, since it may be one with three decimals.
_GROUPED = re.compile(r"(?!\d+[.,]000$)([1-9]\d{0,2}(?:[.,\s'’]\d{3}){1,3})")

OffsetRow = Mapping[str, str | None]


class TextLookup:
    """The texts of the option `documents`, read on first use as most formats bring their own."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options

    def find(self, name: str) -> tuple[str, str] | None:
        """Return the id and text of the document that a file calls `name`."""
        name = name.removesuffix(".txt")
        ids = [name] if name in self._texts else self._short_names.get(name, [])
        return (ids[0], self._texts[ids[0]]) if len(ids) == 1 else None

    @cached_property
    def _texts(self) -> dict[str, str]:
        if not (source := self._options.documents):
            return {}
        return _read_texts(
            File.at(source, self._options, DOCUMENTS), self._options.document_columns()
        )

    @cached_property
    def _short_names(self) -> dict[str, list[str]]:
        """The ids by short name, as tables often drop a folder or prefix: 32174 for PMC32174."""
        ids: dict[str, list[str]] = {}
        for doc_id in self._texts:
            name = doc_id.rpartition("/")[2]
            for short in {name, re.sub(r"^[A-Za-z_-]+(?=\d+$)", "", name)}:
                ids.setdefault(short, []).append(doc_id)
        return ids


def read_offset_table(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    """Read the spans of a table, by annotator and document.

    People edit tables, so a bad row is set aside. Mostly bad rows mean a wrong column.
    """
    groups: dict[tuple[str | None, str, str], list[tuple[int, OffsetRow]]] = defaultdict(list)
    faults: list[Rejected] = []
    columns = {name: at for name, at in context.columns.items() if name not in (TAG, TOKEN)}
    file = replace(file, owner=context.owner)
    predicted = _predicted_columns(file, columns) if context.is_system else {}
    path, rows = file.path, _read_labelled_rows(file, predicted | columns, context)
    if LABEL in predicted:
        no_span = {"start": None, "end": None}
        rows = [(n, row | no_span if row[LABEL] in (None, "", "O") else row) for n, row in rows]
    for line, row in rows:
        if document := _find_document(row, path, context):
            groups[row["annotator"], *document].append((line, row))
        else:
            faults.append(Rejected(path, line, f"There is no document {row['doc_id'] or ''!r}."))
    annotated_docs = []
    for (annotator, doc_id, text), group in groups.items():
        spans = _read_spans(text, group, path, faults)
        # Someone whose every row is bad did not leave the document empty.
        if spans or any(_is_blank(row) for _, row in group):
            annotated_docs.append(
                AnnotatedDocument(
                    text, spans, path, group[0][0], annotator, doc_id, format_name=TABLE
                )
            )
    faults.sort(key=lambda fault: fault.line or 0)
    if 2 * len(faults) > len(rows):
        raise InputError(
            f"{faults[0].reason} In all, {len(faults):,} of {len(rows):,} rows cannot be used.",
            path=path,
            line=faults[0].line,
            remedy="Offsets count characters from 0, and the end is the first one after the span. "
            "Check --documents, and name columns with --column FIELD=HEADER.",
        )
    if faults:
        context.rejected += faults
        context.warn(
            "unusable-rows",
            f"{path}: {len(faults):,} of {len(rows):,} rows cannot be used and are left out, first "
            f"line {faults[0].line}: {faults[0].reason}",
        )
    return annotated_docs


def is_offset_table(file: File, context: SpanContext) -> bool:
    """Say whether a line near a file's top is a header with a start and an end."""
    fields = [field for field in FIELDS if field.name in ("start", "end")]
    stated = {f.name: context.columns[f.name] for f in fields if f.name in context.columns}
    request = TableRequest(file, fields, stated)
    with suppress(InputError):
        rows = [re.split("[\t,;|]", line[:2000]) for line in islice(file.lines(), TITLE_ROWS)]
        return any(
            len(cells) > 2 and request.fit(cells)[0] and looks_like_header(cells) for cells in rows
        )
    return False


def _predicted_columns(file: File, stated: Mapping[str, str]) -> dict[str, str]:
    """Return headers such as `pred_label` by field, as the plain ones beside them are the gold."""
    fields = {
        header_key(name): field.name
        for field in FIELDS
        if field.name in ("start", "end", LABEL, "quote") and field.name not in stated
        for name in (field.name, *field.aliases)
    } | ({} if LABEL in stated else {"events": LABEL})  # The name of a mark alone, as `pred`.
    marked = (
        (header, marked_key(header)) for header in open_raw_table(file, FIELDS, stated).headers
    )
    return {
        fields[header_key(key.name)]: header
        for header, key in marked
        if key and key.side == "system" and header_key(key.name) in fields
    }


def _read_labelled_rows(
    file: File, columns: Mapping[str, str], context: SpanContext
) -> list[FieldRow]:
    """Read a table's rows, with the label from another column if none has a usual header."""
    others = {name: header for name, header in columns.items() if name != LABEL}
    if columns.get(LABEL) == NO_LABEL:
        return [(line, row | {LABEL: None}) for line, row in read_rows(file, FIELDS, others)]
    rows = list(read_rows(file, FIELDS, columns))
    if LABEL in columns or any(row[LABEL] for _, row in rows):
        return rows
    table = open_raw_table(file, FIELDS, columns)
    records = [values for _, values in rows_with_values(table)]
    unread = {n: name for n, name in enumerate(table.headers) if n not in table.places.values()}
    spans = (({unread[n]: c for n, c in enumerate(cells) if n in unread}, "") for cells in records)
    if headers := choose_label_fields(spans, file.path, context)[1:]:
        return list(read_rows(file, FIELDS, {**columns, LABEL: headers[0]}))
    return rows


def _read_texts(file: File, columns: Mapping[str, str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    if (text_format := detect_format(file, TextFormat)) and not text_format.by_sentence:
        texts = {document.id: document.text for document in text_format.read(file)}
    else:
        for line, row in read_rows(file, _TEXT_FIELDS, columns):
            doc_id, text = (row["doc_id"] or "").removesuffix(".txt"), row["text"] or ""
            if doc_id and texts.setdefault(doc_id, text) != text:
                problem = f"Document {doc_id} is here more than once, with different texts."
                remedy = "Offsets count from the start of a document, so give each one whole."
                raise file.error(problem, remedy, line)
    if not texts:
        remedy = "Give a folder of .txt files, or a table of doc_id and text."
        raise file.error("There are no documents here.", remedy)
    return texts


def _find_document(row: OffsetRow, path: Path, context: SpanContext) -> tuple[str, str] | None:
    if not row["doc_id"]:
        return None
    if context.options.documents:
        return context.find_text(row["doc_id"])
    if not row["text"] or _is_only_quote(row):
        raise InputError(
            "This table has offsets, but not the texts that they point into.",
            path=path,
            remedy="Add --documents with a folder of .txt files, or a table of doc_id and text.",
        )
    return row["doc_id"], row["text"]


def _is_only_quote(row: OffsetRow) -> bool:
    start, end = _parse_offset(row["start"]), _parse_offset(row["end"])
    return bool(start and end and end - start == len(row["text"] or ""))


def _is_blank(row: OffsetRow) -> bool:
    """Detect a row with no offsets, which says that the annotator had the document but no span."""
    return not (row["start"] or row["end"])


def _parse_offset(cell: str | None) -> int | None:
    match = _OFFSET.fullmatch(cell or "") or _GROUPED.fullmatch(cell or "")
    return int(re.sub(r"\D", "", match[1])) if match else None


def _read_spans(
    text: str, rows: list[tuple[int, OffsetRow]], path: Path, faults: list[Rejected]
) -> list[RawSpan]:
    """Return the spans of the rows that fit the text.

    Rows that share a span_id stand or fall together.
    """
    placement = best_placement(text, list(_row_spans(text, rows)))
    fitting = {span.line: span for span in placement.spans}
    reasons = {span.line: reason for span, reason in placement.faults}
    span_lines: dict[object, list[int]] = defaultdict(list)
    for line, row in rows:
        if not _is_blank(row):
            span_lines[(row["span_id"], row["label"]) if row["span_id"] else line].append(line)
    spans = []
    for lines in span_lines.values():
        if bad := [line for line in lines if line not in fitting]:
            reason = reasons.get(bad[0], "The start and end should be plain whole numbers from 0.")
            faults += [Rejected(path, line, reason) for line in lines]
        else:
            ranges = [part for line in lines for part in fitting[line].ranges]
            spans.append(fitting[lines[0]]._replace(ranges=ranges))
    return spans


def _row_spans(text: str, rows: list[tuple[int, OffsetRow]]) -> Iterator[RawSpan]:
    for line, row in rows:
        start, end = _parse_offset(row["start"]), _parse_offset(row["end"])
        # A column called text holds the document in some tables, and the span in others.
        quote = row["quote"] or (row["text"] if row["text"] != text else None)
        if start is not None and end is not None:
            yield RawSpan([(start, end)], row["label"] or "", line, quote or None)
