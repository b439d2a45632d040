"""Finding the files behind a path, whose they are, and the format of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from adjudica.base.errors import InputError, listing
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JSON
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import File
from adjudica.io.folders import below, check_exists, files_in, is_container, unwrapped
from adjudica.io.formats import doccano, hugging_face, json_spans, label_studio, prodigy, workbook
from adjudica.io.formats.brat.reading import side_by_side
from adjudica.io.formats.inception import count_projects
from adjudica.io.formats.tags import columns
from adjudica.io.formats.tags.columns import layout_of, saved_as_table
from adjudica.io.formats.tags.schemes import TAG
from adjudica.io.registry import by_ending, format_of, formats
from adjudica.io.sources import Source
from adjudica.io.spans.offset_table import is_table, read_table

CURATOR = "CURATION_USER"
"""What INCEpTION and WebAnno call the merged version."""


def of_one(name: str, sheets: list[AnnotatedDocument], path: Path) -> list[AnnotatedDocument]:
    """All of the sheets, or from an export of several annotators the named one's."""
    inside = sorted({sheet.annotator for sheet in sheets if sheet.annotator})
    people = [person for person in inside if person != CURATOR]
    if name in inside and len(inside) > 1:
        return [sheet for sheet in sheets if sheet.annotator == name]
    if len(people) > 1:
        raise InputError(
            f"This holds the work of several annotators: {listing(inside)}.",
            path=path,
            remedy="Read them all with --annotations PATH, or one by name with --annotator.",
        )
    return [s._replace(annotator=name) for s in sheets if not (people and s.annotator == CURATOR)]


def of_several(
    sheets: list[AnnotatedDocument], path: Path, context: SpanContext
) -> list[AnnotatedDocument]:
    inside = {sheet.annotator for sheet in sheets if sheet.annotator}
    if not inside:
        raise InputError(
            "This does not say whose spans it holds.",
            path=path,
            remedy="Give it as --annotator NAME=PATH.",
        )
    kept = []
    for sheet in sheets:
        if sheet.annotator is None:
            context.skip(sheet.path, sheet.line, "No annotator is named for this document.")
            context.leave(sheet.path, sheet.line, "with no annotator", len(sheet.marks))
        elif sheet.annotator == CURATOR and len(inside) > 1:
            context.skip(sheet.path, sheet.line, "Curation is no independent annotator's work.")
            context.leave(sheet.path, sheet.line, "in the curated version", len(sheet.marks))
        else:
            kept.append(sheet)
    # Or the order of a file's rows would decide whose share is precision and whose is recall.
    return sorted(kept, key=lambda sheet: sheet.annotator or "")


FORMS = (
    "Spans can be JSON Lines (Adjudica, Prodigy, doccano, Hugging Face), tag columns, a DocBin, "
    "Label Studio JSON or CSV, brat, WebAnno TSV 3, "
    "UIMA XMI or JSON, an INCEpTION or WebAnno project, or a table of doc_id, start and end."
)
_TABLES = (*JSON, ".csv", ".tsv", ".tab", *workbook.ENDINGS, ".parquet", ".gz")
_TEXT = ".txt"


def read_source(source: Source, several: bool, context: SpanContext) -> list[AnnotatedDocument]:
    """Read a file, folder or zip. If it holds `several` annotators, its layout may name them."""
    options = context.options
    check_exists(source)
    if not is_container(source):
        return _read_lone_file(File.at(source, options), context)
    files = [file for file in files_in(source, options) if file.path != options.documents]
    context.files = {file.path: file for file in files}
    if several and count_projects(files) != 1:
        return _read_team(source, files, context)
    return list(_read_folder(File.at(source, options, members=files), context))


def may_be_read(path: Path) -> bool:
    """Whether a file of this ending, found in a folder, can bear on what is read from it."""
    endings = (ending for form in formats(SpanFormat) for ending in form.endings)
    return path.suffix.lower() in {*endings, *_TABLES, *columns.SHARED_ENDINGS, ".zip", ".conf"}


def _read_team(path: Path, files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """Each sub-folder is an annotator. Without any, so is each file that does not name its own."""
    folders: dict[str, list[File]] = {}
    for file in files:
        if len(file.name.parts) > 1:
            folders.setdefault(file.name.parts[0], []).append(below(file))
    sheets = []
    for top, members in folders.items():
        name = top.removesuffix(".zip")
        members = members if name == top else unwrapped(members)
        folder = File.at(path / top, context.options, members=members)
        sheets += of_one(name, list(_read_folder(folder, context)), folder.path)
    has_folders = bool(sheets)
    if not has_folders and (sheets := side_by_side(files, context)):
        return sheets
    for file in (file for file in files if len(file.name.parts) == 1):
        if (_is_document(file) and not _is_told_table(file, context)) or (
            has_folders and _is_collection(file, context)
        ):
            context.skip(file.path, None, "This file is in no annotator's sub-folder.")
        elif _is_collection(file, context):
            if not (own := _read_file(file, context)):
                context.skip(file.path, None, "This file holds no documents.")
            named = any(sheet.annotator for sheet in own)
            sheets += own if named else of_one(file.name.stem, own, file.path)
    return sheets


def _is_document(file: File) -> bool:
    """Exports put settings and type systems beside their documents, as .xml."""
    forms = by_ending(file, SpanFormat) if file.ending != ".xml" else []
    return any(form.one_document and form.fits(file) for form in forms)


def _is_collection(file: File, context: SpanContext) -> bool:
    if file.name.name == hugging_face.INFO:
        return False
    if file.ending == _TEXT:
        return _is_text_table(file, context)
    forms = by_ending(file, SpanFormat)
    return file.name.suffix.lower() in _TABLES or any(not form.one_document for form in forms)


def _is_text_table(file: File, context: SpanContext) -> bool:
    """Excel saves "Unicode text" and "Text (tab delimited)" as .txt."""
    if file.ending != _TEXT or file.path.with_suffix(".ann") in context.files:
        return False
    return is_table(file, context) or label_studio.TABLE.fits(file)


def _read_folder(folder: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    if form := format_of(folder, SpanFormat):
        yield from form.read(folder, context)
        return
    documents = {file.name for file in _documents(folder, context)}
    for file in folder.members:
        if file.name in documents or (not documents and _is_collection(file, context)):
            yield from _read_file(file, context)
        elif _is_collection(file, context):
            context.skip(file.path, None, "The files beside this one are of another format.")


def _documents(folder: File, context: SpanContext) -> list[File]:
    """Tag files beside another tool's were made from them, and give way."""
    found = list(filter(_is_document, folder.members))
    others = (file for file in found if file.ending != ".txt")
    if files := [f for f in others if format_of(f, SpanFormat) is not columns.FORMAT]:
        return files
    files = [file for file in found if not _is_told_table(file, context)]
    exports = (f for f in folder.members if f.ending in JSON and _is_collection(f, context))
    return [] if files and any(map(_is_export, exports)) else files


def _is_export(file: File) -> bool:
    try:
        return format_of(file, SpanFormat) is not None
    except InputError:
        return False


def _is_told_table(file: File, context: SpanContext) -> bool:
    is_told = bool({"start", "end"} & context.columns.keys()) and file.ending in (*_TABLES, _TEXT)
    return is_told and format_of(file, SpanFormat) is columns.FORMAT


def _format(file: File, context: SpanContext) -> SpanFormat | None:
    """--column settles whether a file has tags or offsets, and which field holds them."""
    form, tags = format_of(file, SpanFormat), columns.FORMAT
    if file.ending in JSON and (field := context.columns.get(TAG)) and doccano.holds(file, field):
        return _format_of_field(file, field)
    if not form and file.ending == _TEXT and label_studio.TABLE.fits(file):
        return label_studio.TABLE
    if not form and TAG in context.columns and file.ending in columns.SHARED_ENDINGS:
        form = None if layout_of(file).has_offsets or "start" in context.columns else tags
    return None if _is_told_table(file, context) else form


def _format_of_field(file: File, field: str) -> SpanFormat:
    """doccano's reader takes a list of offsets under any name, where no other tool claims it."""
    others = [label_studio.FORMAT, *[prodigy.FORMAT, json_spans.FORMAT] * (field == "spans")]
    is_open = field == "spans" or not doccano.fits(file)
    return next((form for form in others if is_open and form.fits(file)), doccano.FORMAT)


def _read_lone_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    if file.name.suffix.lower() not in _TABLES and Path(file.name.stem).suffix.lower() in JSON:
        file = replace(file, name=PurePosixPath(file.name.stem))  # As in spans.json.txt.
    sheets = _read_file(file, context)
    if (form := _format(file, context)) and form.one_document:
        # Such a file is as often named after its annotator as after its document.
        return [sheet._replace(doc_id=None, serial=sheet.doc_id) for sheet in sheets]
    return sheets


def _read_file(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    try:
        return _sheets_in(file, context)
    except InputError as error:
        raise (file.ending not in JSON and saved_as_table(file)) or error from None


def _sheets_in(file: File, context: SpanContext) -> list[AnnotatedDocument]:
    if form := _format(file, context):
        return [sheet._replace(file=file, form=form.name) for sheet in form.read(file, context)]
    if file.ending in JSON:
        if not file.parsed:
            return []
        if not context.columns and not any("start" in key.lower() for key in file.parsed[0][1]):
            raise file.error("This JSON holds no spans.", FORMS)
    elif file.name.suffix.lower() not in _TABLES and not _is_text_table(file, context):
        raise file.error("This is no kind of file that holds spans.", FORMS)
    if file.data is not None and not file.in_memory:
        raise file.error("A table cannot be read inside a zip.", "Unzip it.")
    return read_table(file, context)
