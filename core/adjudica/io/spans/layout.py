"""Finding the files behind a path, whose they are, and the format of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JSON
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import File
from adjudica.io.folders import (
    check_exists,
    is_blank,
    is_container,
    list_files,
    strip_shared_folder,
    strip_top_folder,
)
from adjudica.io.formats import (
    doccano,
    hugging_face,
    json_spans,
    label_studio,
    predictions,
    prodigy,
    workbook,
)
from adjudica.io.formats.brat.reading import read_side_by_side
from adjudica.io.formats.inception import CURATOR, count_projects
from adjudica.io.formats.tags import columns
from adjudica.io.formats.tags.columns import detect_layout, spreadsheet_tags_error
from adjudica.io.formats.tags.schemes import TAG
from adjudica.io.registry import by_ending, detect_format, formats
from adjudica.io.sources import Source
from adjudica.io.spans.offset_table import is_offset_table, read_offset_table
from adjudica.io.teams import names_documents, split_file_names

SUPPORTED_FORMATS = (
    "Spans can be JSON Lines (Adjudica, Prodigy, doccano, Hugging Face, GLiNER), tag columns, "
    "CoNLL-U, a DocBin, "
    "Label Studio JSON or CSV, brat, WebAnno TSV 3, "
    "UIMA XMI or JSON, an INCEpTION or WebAnno project, or a table of doc_id, start and end."
)
_TABLE_ENDINGS = (*JSON, ".csv", ".tsv", ".tab", *workbook.ENDINGS, ".parquet", ".gz")
_TEXT = ".txt"
PROVENANCE = ".provenance.csv"
"""The ending of the table that goes beside an exported corpus, and is no part of it."""
_IN_NO_FOLDER = "This file is in no annotator's sub-folder."
_OTHER_FORMAT = "The files beside this one are of another format."


def read_source(source: Source, several: bool, context: SpanContext) -> list[AnnotatedDocument]:
    """Read a file, folder or zip. If it holds `several` annotators, its layout may name them."""
    options = context.options
    check_exists(source)
    if not is_container(source):
        return _read_lone_file(File.at(source, options), context)
    files = [file for file in list_files(source, options) if file.path != options.documents]
    context.files = {file.path: file for file in files}
    if several and count_projects(files) != 1:
        return _read_team(source, files, context)
    return list(_read_folder(File.at(source, options, members=files), context))


def select_annotator(
    name: str, annotated_docs: list[AnnotatedDocument], path: Path
) -> list[AnnotatedDocument]:
    """Return all the documents, or from an export of several annotators the named one's."""
    annotators = sorted(
        {annotated.annotator for annotated in annotated_docs if annotated.annotator}
    )
    people = [person for person in annotators if person != CURATOR]
    if name in annotators and len(annotators) > 1:
        return [annotated for annotated in annotated_docs if annotated.annotator == name]
    if len(people) > 1:
        raise InputError(
            f"This holds the work of several annotators: {listing(annotators)}.",
            path=path,
            remedy="Read them all with --annotations PATH, or one by name with --annotator.",
        )
    return [
        s._replace(annotator=name)
        for s in annotated_docs
        if not (people and s.annotator == CURATOR)
    ]


def select_named_annotators(
    annotated_docs: list[AnnotatedDocument], path: Path, context: SpanContext
) -> list[AnnotatedDocument]:
    """Return the documents that name their annotator, without a tool's curated version."""
    annotators = {annotated.annotator for annotated in annotated_docs if annotated.annotator}
    if not annotators:
        raise InputError(
            "This does not say whose spans it holds.",
            path=path,
            remedy="Give it as --annotator NAME=PATH.",
        )
    named_docs = []
    for annotated in annotated_docs:
        if annotated.annotator is None:
            context.reject(
                annotated.path, annotated.line, "No annotator is named for this document."
            )
            context.count_unread(
                annotated.path, annotated.line, "with no annotator", len(annotated.spans)
            )
        elif annotated.annotator == CURATOR and len(annotators) > 1:
            context.reject(
                annotated.path, annotated.line, "Curation is no independent annotator's work."
            )
            context.count_unread(
                annotated.path, annotated.line, "in the curated version", len(annotated.spans)
            )
        else:
            named_docs.append(annotated)
    # Or the order of a file's rows would decide whose share is precision and whose is recall.
    return sorted(named_docs, key=lambda annotated: annotated.annotator or "")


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


def _read_team(path: Path, files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """Read a folder of several annotators' work.

    Each sub-folder is an annotator. Without any, a file that does not name its own is named after
    its annotator, or DOC_ANNOTATOR.
    """
    folders: dict[str, list[File]] = {}
    for file in files:
        if len(file.name.parts) > 1:
            folders.setdefault(file.name.parts[0], []).append(strip_top_folder(file))
    annotated_docs = []
    for top, members in folders.items():
        name = top.removesuffix(".zip")
        members = members if name == top else strip_shared_folder(members)
        folder = File.at(path / top, context.options, members=members)
        annotated_docs += select_annotator(name, list(_read_folder(folder, context)), folder.path)
    loose = [file for file in files if len(file.name.parts) == 1]
    if not annotated_docs:
        return read_side_by_side(files, context) or _read_loose_files(loose, context)
    for file in loose:
        if _is_document(file) or _is_collection(file, context):
            context.reject(file.path, None, _IN_NO_FOLDER)
    return annotated_docs


def _read_loose_files(files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """Read a team's files that lie side by side."""
    files = _without_blank(files, context)
    documents = [f for f in files if _is_document(f) and not _is_stated_offset_table(f, context)]
    if annotated_docs := _read_documents_side_by_side(documents, context):
        for file in (f for f in files if _is_collection(f, context) and f not in documents):
            context.reject(file.path, None, _OTHER_FORMAT)
        return annotated_docs
    read: list[tuple[File, list[AnnotatedDocument]]] = []
    for file in files:
        if file in documents:
            context.reject(file.path, None, _IN_NO_FOLDER)
        elif _is_collection(file, context):
            if file_docs := _read_file(file, context):
                read.append((file, file_docs))
            else:
                context.reject(file.path, None, "This file holds no documents.")
    return list(_name_collections(read, context))


def _name_collections(
    read: Sequence[tuple[File, list[AnnotatedDocument]]], context: SpanContext
) -> Iterator[AnnotatedDocument]:
    """Take from each file's name whatever its records do not say of annotator and document."""
    names = {} if context.options.legacy_rules else _split_names(read, context)
    names = names if names_documents(names, context.options.known) else {}
    # Where everyone runs a tool of their own, each is its user 1.
    is_one_user = len({doc.annotator for _, docs in read for doc in docs}) == 1
    for file, file_docs in read:
        doc_id, annotator = names.get(_stem(file), ("", file.name.stem))
        if doc_id and len(file_docs) == 1 and not file_docs[0].doc_id:
            file_docs[0] = file_docs[0]._replace(doc_id=doc_id)
        if (doc_id and is_one_user) or not any(doc.annotator for doc in file_docs):
            yield from (doc._replace(annotator=annotator) for doc in file_docs)
        else:
            yield from file_docs


def _read_documents_side_by_side(
    files: Sequence[File], context: SpanContext
) -> list[AnnotatedDocument]:
    """Read files of one document each, if they are named DOC_ANNOTATOR. Otherwise return none."""
    named = [file for file in files if "_" in _stem(file) and file.ending != ".ann"]
    if len(named) < 2 and not any(context.options.known.split(_stem(file)) for file in named):
        return []
    read = [(file, _read_file(file, context)) for file in named]
    if not (names := _split_names(read, context)):
        return []
    for file in (file for file in files if _stem(file) not in names or file.ending == ".ann"):
        context.reject(file.path, None, f"This file is not named DOC_ANNOTATOR{named[0].ending}.")
    return [
        annotated._replace(doc_id=name[0].removesuffix(_TEXT), annotator=name[1])
        for file, file_docs in read
        if (name := names.get(_stem(file)))
        for annotated in file_docs
    ]


def _split_names(
    read: Sequence[tuple[File, Sequence[AnnotatedDocument]]], context: SpanContext
) -> dict[str, tuple[str, str]]:
    return split_file_names(
        {_stem(file): {"".join(doc.text.split()) for doc in docs} for file, docs in read},
        context.options.known,
    )


def _stem(file: File) -> str:
    return PurePosixPath(file.name.name.removesuffix(".gz")).stem.removesuffix(_TEXT)


def _without_blank(files: Sequence[File], context: SpanContext) -> list[File]:
    """Leave out the files that are empty. With no text, they cannot say that it has no spans."""
    blank = {
        file.path: file
        for file in files
        if file.ending not in (_TEXT, ".ann", ".conf") and may_be_read(file.path) and is_blank(file)
    }
    if blank:
        message = f"Left out as never annotated, since empty: {listing(blank, 3)}."
        context.warn("empty-files", message)
    return [file for file in files if file.path not in blank]


def _with_own_column(files: list[File], context: SpanContext) -> list[File]:
    """Leave out the files that lack the tag column of the annotator who is being read."""
    where = context.options.columns.get(f"{context.owner}:{TAG}")
    lacking = [
        file.path
        for file in files
        if where and detect_format(file, SpanFormat) is columns.FORMAT
        if columns.lacks_column(file, where)
    ]
    if len(lacking) in (0, len(files)):
        return files
    context.warn(
        "missing-columns",
        f"{context.owner} has no tags in column {where} of {plural(len(lacking), 'file')}, left "
        f"out as never annotated: {listing((path.name for path in lacking), 3)}.",
    )
    return [file for file in files if file.path not in lacking]


def _is_document(file: File) -> bool:
    """Say whether a file is one document. Exports put settings and type systems beside, as .xml."""
    candidates = by_ending(file, SpanFormat) if file.ending != ".xml" else []
    return any(span_format.one_document and span_format.fits(file) for span_format in candidates)


def _is_collection(file: File, context: SpanContext) -> bool:
    if file.name.name == hugging_face.INFO or file.name.name.endswith(PROVENANCE):
        return False
    if file.ending == _TEXT:
        return _is_text_table(file, context)
    candidates = by_ending(file, SpanFormat)
    return file.name.suffix.lower() in _TABLE_ENDINGS or any(
        not span_format.one_document for span_format in candidates
    )


def _is_text_table(file: File, context: SpanContext) -> bool:
    """Detect a table in a .txt file, as Excel saves "Unicode text" and "Text (tab delimited)"."""
    if file.ending != _TEXT or file.path.with_suffix(".ann") in context.files:
        return False
    return is_offset_table(file, context) or label_studio.TABLE.fits(file)


def _read_folder(folder: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    if span_format := detect_format(folder, SpanFormat):
        yield from span_format.read(folder, context)
        return
    folder = replace(folder, members=_without_blank(folder.members, context))
    documents = _document_files(folder, context)
    names, own = (
        {f.name for f in some} for some in (documents, _with_own_column(documents, context))
    )
    for file in folder.members:
        if file.name in own or (not names and _is_collection(file, context)):
            yield from _read_file(file, context)
        elif file.name not in names and _is_collection(file, context):
            context.reject(file.path, None, _OTHER_FORMAT)


def _document_files(folder: File, context: SpanContext) -> list[File]:
    """Return a folder's documents.

    Tag files beside another tool's were made from them, and yield.
    """
    not_text = [file for file in folder.members if file.ending != _TEXT and _is_document(file)]
    if files := [f for f in not_text if detect_format(f, SpanFormat) is not columns.FORMAT]:
        return files
    candidates = filter(_is_document, folder.members)
    files = [file for file in candidates if not _is_stated_offset_table(file, context)]
    exports = (f for f in folder.members if f.ending in JSON and _is_collection(f, context))
    return [] if files and any(map(_is_export, exports)) else files


def _is_export(file: File) -> bool:
    try:
        return detect_format(file, SpanFormat) is not None
    except InputError:
        return False


def _is_stated_offset_table(file: File, context: SpanContext) -> bool:
    is_stated = bool({"start", "end"} & context.columns.keys()) and file.ending in (
        *_TABLE_ENDINGS,
        _TEXT,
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
    if not span_format and file.ending == _TEXT and label_studio.TABLE.fits(file):
        return label_studio.TABLE
    if not span_format and TAG in context.columns and file.ending in columns.SHARED_ENDINGS:
        span_format = (
            None if detect_layout(file).has_offsets or "start" in context.columns else tags
        )
    return None if _is_stated_offset_table(file, context) else span_format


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


def _read_lone_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    if (
        file.name.suffix.lower() not in _TABLE_ENDINGS
        and Path(file.name.stem).suffix.lower() in JSON
    ):
        file = replace(file, name=PurePosixPath(file.name.stem))  # As in spans.json.txt.
    annotated_docs = _read_file(file, context)
    if (span_format := _choose_format(file, context)) and span_format.one_document:
        # Such a file is as often named after its annotator as after its document.
        return [
            annotated._replace(doc_id=None, serial=annotated.doc_id) for annotated in annotated_docs
        ]
    return annotated_docs


def _read_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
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
