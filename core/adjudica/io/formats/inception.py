"""A project exported from INCEpTION or WebAnno: annotation/DOCUMENT/USER.tsv, or the like."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from adjudica.base.errors import InputError
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JsonObject
from adjudica.io.common.spans import AnnotatedDocument, SpanContext
from adjudica.io.files import FOLDER, File, parse_json
from adjudica.io.formats import uima, webanno

_SETTINGS = re.compile(r"exportedproject\d*\.json")
_WORK = re.compile(r"(?:^|/)(?:annotation|curation)/([^/]+)/(?:[^/]+\.zip/)?[^/]+$")
_FORMS = (webanno.FORMAT, uima.XMI, uima.JSON)
_FINISHED, _IN_PROGRESS = "FINISHED", "INPROGRESS"
_NOBODY = ("INITIAL_CAS", "TypeSystem")


def count_projects(files: Sequence[File]) -> int:
    return sum(1 for file in files if _SETTINGS.fullmatch(file.name.name))


def read(folder: File, context: SpanContext) -> list[AnnotatedDocument]:
    if sheets := list(_sheets(folder, context)):
        return sheets
    remedy = "Export it again with WebAnno TSV 3 or UIMA CAS XMI as the secondary format."
    raise folder.error("This project holds no annotations in a form that can be read.", remedy)


def _states(folder: File) -> dict[tuple[object, ...], str]:
    """By document and user. Versions write IN_PROGRESS or INPROGRESS."""
    states: dict[tuple[object, ...], str] = {}
    for file in folder.members:
        if _SETTINGS.fullmatch(file.name.name):
            settings = JsonObject.of(parse_json(file.text, file.path), file.path, None)
            for work in settings.children("annotation_documents"):
                state = (work.name("state") or "").replace("_", "")
                states[work.name("name"), work.name("user")] = state
    return states


def _sheets(folder: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    states = _states(folder)
    # In a document that is not finished, a missing span may only mean that someone stopped halfway.
    usable = _FINISHED if _FINISHED in states.values() else _IN_PROGRESS
    if usable != _FINISHED:
        notice = f"{folder.path}: nothing is marked finished, so work in progress is used."
        context.warn("unfinished-work", notice)
    for file in folder.members:
        work, user = _WORK.search(str(file.name)), file.name.stem
        if not work or user in _NOBODY:
            continue
        form = next((f for f in _FORMS if file.ending == f.endings[0] and f.fits(file)), None)
        if states.get((work[1], user), usable) != usable:
            context.skip(file.path, None, "The annotator has not marked this document finished.")
            context.leave(file.path, None, "in unfinished documents", _count(file, form, context))
        elif form:
            [sheet] = form.read(file, context)
            yield sheet._replace(
                annotator=user,
                doc_id=work[1].removesuffix(".txt"),
                file=file,
                form=form.name,
                is_done=usable == _FINISHED,
            )
        else:
            context.skip(file.path, None, "This is neither WebAnno TSV 3 nor UIMA XMI or JSON.")


def _count(file: File, form: SpanFormat | None, context: SpanContext) -> int:
    """Read apart, as neither its layers nor its faults bear on the result."""
    apart = SpanContext(
        dataclasses.replace(context.options, documents=None, feature=None), context.find_text
    )
    with suppress(InputError):
        return sum(len(sheet.marks) for sheet in form.read(file, apart)) if form else 0
    return 0


FORMAT = SpanFormat(
    "INCEpTION or WebAnno project", (FOLDER,), read, fits=lambda f: count_projects(f.members) > 0
)
