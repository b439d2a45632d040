"""Finding the files behind a path, and whose they are."""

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
from adjudica.io.formats.brat.reading import read_side_by_side
from adjudica.io.formats.inception import CURATOR, count_projects
from adjudica.io.formats.tags import columns
from adjudica.io.formats.tags.schemes import TAG
from adjudica.io.registry import detect_format
from adjudica.io.sources import Source
from adjudica.io.spans.format_choice import (
    TEXT,
    is_collection,
    is_document,
    is_export,
    is_stated_offset_table,
    may_be_read,
    read_file,
    read_lone_file,
)
from adjudica.io.teams import names_documents, split_file_names

_IN_NO_FOLDER = "This file is in no annotator's sub-folder."
_OTHER_FORMAT = "The files beside this one are of another format."


def read_source(source: Source, several: bool, context: SpanContext) -> list[AnnotatedDocument]:
    """Read a file, folder or zip. If it holds `several` annotators, its layout may name them."""
    options = context.options
    check_exists(source)
    if not is_container(source):
        return read_lone_file(File.at(source, options), context)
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
        if is_document(file) or is_collection(file, context):
            context.reject(file.path, None, _IN_NO_FOLDER)
    return annotated_docs


def _read_loose_files(files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """Read a team's files that lie side by side."""
    files = _without_blank(files, context)
    documents = [f for f in files if is_document(f) and not is_stated_offset_table(f, context)]
    if annotated_docs := _read_documents_side_by_side(documents, context):
        for file in (f for f in files if is_collection(f, context) and f not in documents):
            context.reject(file.path, None, _OTHER_FORMAT)
        return annotated_docs
    read: list[tuple[File, list[AnnotatedDocument]]] = []
    for file in files:
        if file in documents:
            context.reject(file.path, None, _IN_NO_FOLDER)
        elif is_collection(file, context):
            if file_docs := read_file(file, context):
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
    read = [(file, read_file(file, context)) for file in named]
    if not (names := _split_names(read, context)):
        return []
    for file in (file for file in files if _stem(file) not in names or file.ending == ".ann"):
        context.reject(file.path, None, f"This file is not named DOC_ANNOTATOR{named[0].ending}.")
    return [
        annotated._replace(doc_id=name[0].removesuffix(TEXT), annotator=name[1])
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
    return PurePosixPath(file.name.name.removesuffix(".gz")).stem.removesuffix(TEXT)


def _without_blank(files: Sequence[File], context: SpanContext) -> list[File]:
    """Leave out the files that are empty. With no text, they cannot say that it has no spans."""
    blank = {
        file.path: file
        for file in files
        if file.ending not in (TEXT, ".ann", ".conf") and may_be_read(file.path) and is_blank(file)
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
        if file.name in own or (not names and is_collection(file, context)):
            yield from read_file(file, context)
        elif file.name not in names and is_collection(file, context):
            context.reject(file.path, None, _OTHER_FORMAT)


def _document_files(folder: File, context: SpanContext) -> list[File]:
    """Return a folder's documents.

    Tag files beside another tool's were made from them, and yield.
    """
    not_text = [file for file in folder.members if file.ending != TEXT and is_document(file)]
    if files := [f for f in not_text if detect_format(f, SpanFormat) is not columns.FORMAT]:
        return files
    candidates = filter(is_document, folder.members)
    files = [file for file in candidates if not is_stated_offset_table(file, context)]
    exports = (f for f in folder.members if f.ending in JSON and is_collection(f, context))
    return [] if files and any(map(is_export, exports)) else files
