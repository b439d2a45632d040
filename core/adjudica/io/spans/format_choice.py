"""Telling what kind of spans one file holds, and reading it in that format."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from adjudica.base.errors import InputError
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JSON
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import File
from adjudica.io.formats import (
    doccano,
    hugging_face,
    json_spans,
    label_studio,
    predictions,
    prodigy,
    workbook,
)
from adjudica.io.formats.tags import columns
from adjudica.io.formats.tags.columns import detect_layout, spreadsheet_tags_error
from adjudica.io.formats.tags.schemes import TAG
from adjudica.io.registry import by_ending, detect_format, formats
from adjudica.io.spans.offset_table import is_offset_table, read_offset_table

SUPPORTED_FORMATS = (
    "Spans can be JSON Lines (Adjudica, Prodigy, doccano, Hugging Face, GLiNER), tag columns, "
    "CoNLL-U, a DocBin, "
    "Label Studio JSON or CSV, brat, WebAnno TSV 3, "
    "UIMA XMI or JSON, an INCEpTION or WebAnno project, or a table of doc_id, start and end."
)
_TABLE_ENDINGS = (*JSON, ".csv", ".tsv", ".tab", *workbook.ENDINGS, ".parquet", ".gz")
TEXT = ".txt"
PROVENANCE = ".provenance.csv"
"""The ending of the table that goes beside an exported corpus, and is no part of it."""


def may_be_read(path: Path) -> bool:
    """Say whether a file of this ending, found in a folder, can bear on what is read from it."""
    endings = (ending for span_format in formats(SpanFormat) for ending in span_format.endings)
    return path.suffix.lower() in {
        *endings,
        *_TABLE_ENDINGS,
        *columns.SHARED_ENDINGS,
        ".zip",
        ".conf",
    }


def is_document(file: File) -> bool:
    """Say whether a file is one document. Exports put settings and type systems beside, as .xml."""
    candidates = by_ending(file, SpanFormat) if file.ending != ".xml" else []
    return any(span_format.one_document and span_format.fits(file) for span_format in candidates)


def is_collection(file: File, context: SpanContext) -> bool:
    """Say whether a file may hold many documents, as a table or a tool's export does."""
    if file.name.name == hugging_face.INFO or file.name.name.endswith(PROVENANCE):
        return False
    if file.ending == TEXT:
        return _is_text_table(file, context)
    candidates = by_ending(file, SpanFormat)
    return file.name.suffix.lower() in _TABLE_ENDINGS or any(
        not span_format.one_document for span_format in candidates
    )


def _is_text_table(file: File, context: SpanContext) -> bool:
    """Detect a table in a .txt file, as Excel saves "Unicode text" and "Text (tab delimited)"."""
    if file.ending != TEXT or file.path.with_suffix(".ann") in context.files:
        return False
    return is_offset_table(file, context) or label_studio.TABLE.fits(file)


def is_export(file: File) -> bool:
    """Say whether some format takes a file, which may be damaged or no file of spans at all."""
    try:
        return detect_format(file, SpanFormat) is not None
    except InputError:
        return False


def is_stated_offset_table(file: File, context: SpanContext) -> bool:
    """Say whether --column makes a table of offsets of what looks like tag columns."""
    is_stated = bool({"start", "end"} & context.columns.keys()) and file.ending in (
        *_TABLE_ENDINGS,
        TEXT,
    )
    return is_stated and detect_format(file, SpanFormat) is columns.FORMAT


def _choose_format(file: File, context: SpanContext) -> SpanFormat | None:
    """Detect a file's format. --column decides between tags and offsets, and names the field."""
    span_format, tags = detect_format(file, SpanFormat), columns.FORMAT
    if (
        file.ending in JSON
        and (field := context.columns.get(TAG))
        and doccano.has_span_field(file, field)
    ):
        return _format_of_field(file, field)
    if (
        context.is_system
        and context.columns.keys().isdisjoint((TAG, "start", "label"))
        and (of_predictions := predictions.choose_format(file, span_format, context))
    ):
        return of_predictions
    if not span_format and file.ending == TEXT and label_studio.TABLE.fits(file):
        return label_studio.TABLE
    if not span_format and TAG in context.columns and file.ending in columns.SHARED_ENDINGS:
        span_format = (
            None if detect_layout(file).has_offsets or "start" in context.columns else tags
        )
    return None if is_stated_offset_table(file, context) else span_format


def _format_of_field(file: File, field: str) -> SpanFormat:
    """Return the format for spans in the field that the user named.

    doccano's reader takes a list of offsets under any name, where no other tool claims it.
    """
    rivals = [label_studio.FORMAT, *[prodigy.FORMAT, json_spans.FORMAT] * (field == "spans")]
    is_open = field == "spans" or not doccano.fits(file)
    return next(
        (span_format for span_format in rivals if is_open and span_format.fits(file)),
        doccano.FORMAT,
    )


def read_lone_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    """Read a file that was given by itself, and not found in a folder."""
    if (
        file.name.suffix.lower() not in _TABLE_ENDINGS
        and Path(file.name.stem).suffix.lower() in JSON
    ):
        file = replace(file, name=PurePosixPath(file.name.stem))  # As in spans.json.txt.
    annotated_docs = read_file(file, context)
    if (span_format := _choose_format(file, context)) and span_format.one_document:
        # Such a file is as often named after its annotator as after its document.
        return [
            annotated._replace(doc_id=None, serial=annotated.doc_id) for annotated in annotated_docs
        ]
    return annotated_docs


def read_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    """Read a file in its format, or else as a table of offsets."""
    try:
        return _parse_file(file, context)
    except InputError as error:
        raise (file.ending not in JSON and spreadsheet_tags_error(file)) or error from None


def _parse_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    if span_format := _choose_format(file, context):
        return [
            annotated._replace(file=file, format_name=span_format.name)
            for annotated in span_format.read(file, context)
        ]
    if file.ending in JSON:
        if not file.parsed:
            return []
        if not context.columns and not any("start" in key.lower() for key in file.parsed[0][1]):
            raise file.error("This JSON holds no spans.", SUPPORTED_FORMATS)
    elif file.name.suffix.lower() not in _TABLE_ENDINGS and not _is_text_table(file, context):
        raise file.error("This is no kind of file that holds spans.", SUPPORTED_FORMATS)
    if file.data is not None and not file.in_memory:
        raise file.error("A table cannot be read inside a zip.", "Unzip it.")
    return read_offset_table(file, context)
