"""The table of formats. Of those that share an ending, the first that fits a file reads it."""

from typing import TypeVar

from adjudica.io.common.contract import OTHER, Format
from adjudica.io.files import File
from adjudica.io.formats import (
    alpino,
    brat,
    conll,
    delimited,
    docbin,
    doccano,
    dygie,
    gdelt,
    hugging_face,
    inception,
    json_events,
    json_rows,
    json_spans,
    label_studio,
    langextract,
    muc,
    oneie,
    parquet,
    petrarch,
    plover,
    prodigy,
    text_folder,
    uima,
    webanno,
    workbook,
)
from adjudica.io.formats.brat import events
from adjudica.io.formats.tags import columns

FORMATS: tuple[Format, ...] = (
    inception.FORMAT,
    brat.FORMAT,
    webanno.FORMAT,
    uima.XMI,
    uima.JSON,
    doccano.FORMAT,
    prodigy.FORMAT,
    label_studio.FORMAT,
    json_spans.FORMAT,
    hugging_face.FORMAT,
    label_studio.TABLE,
    columns.FORMAT,
    docbin.FORMAT,
    events.FORMAT,
    gdelt.FORMAT,
    muc.FORMAT,
    dygie.FORMAT,
    oneie.FORMAT,
    langextract.FORMAT,
    plover.FORMAT,
    json_events.FORMAT,
    conll.FORMAT,
    alpino.FORMAT,
    text_folder.FORMAT,
    petrarch.INPUT,
    json_rows.LINES,
    petrarch.OUTPUT,
    delimited.FORMAT,
    workbook.FORMAT,
    parquet.FORMAT,
    json_rows.WHOLE,
)

F = TypeVar("F", bound=Format)


def formats(kind: type[F]) -> list[F]:
    return [form for form in FORMATS if isinstance(form, kind)]


def by_ending(file: File, kind: type[F]) -> list[F]:
    named = [form for form in formats(kind) if file.ending in form.endings]
    return named or [form for form in formats(kind) if OTHER in form.endings]


def format_of(file: File, kind: type[F]) -> F | None:
    """The ending chooses first, so no format looks into a file of another's."""
    return next((form for form in by_ending(file, kind) if form.fits(file)), None)
