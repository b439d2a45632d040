"""The table of formats. Of those that share an ending, the first that fits a file reads it."""

from typing import TypeVar

from adjudica.formats.event_formats import (
    brat_events,
    dygie,
    gdelt,
    langextract,
    muc,
    oneie,
    own_events,
    plover,
)
from adjudica.formats.files import File
from adjudica.formats.parse_formats import alpino, conll
from adjudica.formats.shared.contract import OTHER, Format
from adjudica.formats.span_formats import (
    brat,
    docbin,
    doccano,
    hugging_face,
    inception,
    label_studio,
    own_spans,
    prodigy,
    tag_columns,
    uima,
    webanno,
)
from adjudica.formats.table_formats import delimited, json_rows, parquet, petrarch_output, workbook
from adjudica.formats.text_formats import petrarch_xml, text_folder

FORMATS: tuple[Format, ...] = (
    inception.FORMAT,
    brat.FORMAT,
    webanno.FORMAT,
    uima.XMI,
    uima.JSON,
    doccano.FORMAT,
    prodigy.FORMAT,
    label_studio.FORMAT,
    own_spans.FORMAT,
    hugging_face.FORMAT,
    label_studio.TABLE,
    tag_columns.FORMAT,
    docbin.FORMAT,
    brat_events.FORMAT,
    gdelt.FORMAT,
    muc.FORMAT,
    dygie.FORMAT,
    oneie.FORMAT,
    langextract.FORMAT,
    plover.FORMAT,
    own_events.FORMAT,
    conll.FORMAT,
    alpino.FORMAT,
    text_folder.FORMAT,
    petrarch_xml.FORMAT,
    json_rows.LINES,
    petrarch_output.FORMAT,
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
