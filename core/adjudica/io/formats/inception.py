"""A project exported from INCEpTION or WebAnno: annotation/DOCUMENT/USER.tsv, or the like."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from adjudica.base.errors import InputError
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JsonObject
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import FOLDER, File, parse_json
from adjudica.io.formats import uima, webanno

CURATOR = "CURATION_USER"
"""What INCEpTION and WebAnno call the merged version."""
_SETTINGS = re.compile(r"exportedproject\d*\.json")
_ANNOTATION_FILE = re.compile(r"(?:^|/)(?:annotation|curation)/([^/]+)/(?:[^/]+\.zip/)?[^/]+$")
_FORMATS = (webanno.FORMAT, uima.XMI, uima.JSON)
_FINISHED, _IN_PROGRESS = "FINISHED", "INPROGRESS"
_NOBODY = ("INITIAL_CAS", "TypeSystem")


def count_projects(files: Sequence[File]) -> int:
    """Count the project exports among some files, by their settings files."""
    return sum(1 for file in files if _SETTINGS.fullmatch(file.name.name))


def read(folder: File, context: SpanContext) -> list[AnnotatedDocument]:
    states, owner = _read_states(folder, context), context.owner
    annotated_docs = list(_read_documents(folder, states, context))
    users = {annotated.annotator for annotated in annotated_docs}
    if not users:
        remedy = "Export it again with WebAnno TSV 3 or UIMA CAS XMI as the secondary format."
        raise folder.error("This project holds no annotations in a form that can be read.", remedy)
    # Or the one user who has finished something would be read under this name.
    is_user = owner == CURATOR or any(user == owner for _, user in states)
    if is_user and owner not in users and not context.options.legacy_rules:
        remedy = "Mark their documents finished, and export the project again."
        raise folder.error(f"{owner} has finished no document of this project.", remedy)
    takes_curation = owner == CURATOR or users == {CURATOR}
    if any(not a.is_done and (a.annotator == CURATOR) == takes_curation for a in annotated_docs):
        context.warn(
            "unfinished-work",
            f"{folder.path}: {'no curation' if takes_curation else 'nothing'} is marked finished, "
            "so work in progress is used, in which spans may be missing.",
        )
    return annotated_docs


def _read_states(folder: File, context: SpanContext) -> dict[tuple[object, ...], str]:
    """Return the state of each document and user. Versions write IN_PROGRESS or INPROGRESS."""
    states: dict[tuple[object, ...], str] = {}
    for file in folder.members:
        if _SETTINGS.fullmatch(file.name.name):
            settings = JsonObject.of(parse_json(file.text, file.path), file.path, None)
            for annotation in settings.children("annotation_documents"):
                state = (annotation.name("state") or "").replace("_", "")
                states[annotation.name("name"), annotation.name("user")] = state
            if context.options.legacy_rules:
                continue
            # The curator's own entry, where there is one, does not follow the curation.
            for source in settings.children("source_documents"):
                is_curated = source.name("state") == "CURATION_FINISHED"
                states[source.name("name"), CURATOR] = _FINISHED if is_curated else _IN_PROGRESS
    return states


def _read_documents(
    folder: File, states: Mapping[tuple[object, ...], str], context: SpanContext
) -> Iterator[AnnotatedDocument]:
    # In a document that is not finished, a missing span may only mean that someone stopped halfway.
    finishers = {user == CURATOR for (_, user), state in states.items() if state == _FINISHED}
    for file in folder.members:
        match, user = _ANNOTATION_FILE.search(str(file.name)), file.name.stem
        if not match or user in _NOBODY:
            continue
        usable = _FINISHED if (user == CURATOR) in finishers else _IN_PROGRESS
        span_format = next(
            (f for f in _FORMATS if file.ending == f.endings[0] and f.fits(file)), None
        )
        if states.get((match[1], user), usable) != usable:
            context.reject(file.path, None, "The annotator has not marked this document finished.")
            context.count_unread(
                file.path, None, "in unfinished documents", _count_spans(file, span_format, context)
            )
        elif span_format:
            [annotated] = span_format.read(file, context)
            yield annotated._replace(
                annotator=user,
                doc_id=match[1].removesuffix(".txt"),
                file=file,
                format_name=span_format.name,
                is_done=usable == _FINISHED,
            )
        else:
            context.reject(file.path, None, "This is neither WebAnno TSV 3 nor UIMA XMI or JSON.")


def _count_spans(file: File, span_format: SpanFormat | None, context: SpanContext) -> int:
    """Count a file's spans in a scratch context, as its layers and faults do not bear on the
    result.
    """
    scratch = SpanContext(
        dataclasses.replace(context.options, documents=None, feature=None), context.find_text
    )
    with suppress(InputError):
        return (
            sum(len(annotated.spans) for annotated in span_format.read(file, scratch))
            if span_format
            else 0
        )
    return 0


FORMAT = SpanFormat(
    "INCEpTION or WebAnno project", (FOLDER,), read, fits=lambda f: count_projects(f.members) > 0
)
