"""The table of formats. Of those that share an ending, the first that fits a file reads it."""

from typing import TypeVar

from adjudica.io.common.contract import ANY_ENDING, Format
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
    omnievent,
    oneie,
    parquet,
    petrarch,
    plover,
    prodigy,
    rams,
    taggers,
    text_folder,
    uima,
    webanno,
    workbook,
)
from adjudica.io.formats.brat import events
from adjudica.io.formats.tags import columns, conllu

FORMATS: tuple[Format, ...] = (
    inception.FORMAT,
    brat.FORMAT,
    webanno.FORMAT,
    uima.XMI,
    uima.JSON,
    taggers.OUTPUT,
    taggers.TOKENS,
    doccano.FORMAT,
    prodigy.FORMAT,
    label_studio.FORMAT,
    json_spans.FORMAT,
    hugging_face.FORMAT,
    label_studio.TABLE,
    columns.FORMAT,
    conllu.FORMAT,
    docbin.FORMAT,
    events.FORMAT,
    gdelt.FORMAT,
    muc.FORMAT,
    rams.FORMAT,
    dygie.FORMAT,
    oneie.FORMAT,
    oneie.RESULTS,
    omnievent.FORMAT,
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
    """Return all formats of one kind, in the order in which they are tried."""
    return [candidate for candidate in FORMATS if isinstance(candidate, kind)]


def by_ending(file: File, kind: type[F]) -> list[F]:
    """Return the formats of one kind that take files with this one's ending."""
    matching = [candidate for candidate in formats(kind) if file.ending in candidate.endings]
    return matching or [candidate for candidate in formats(kind) if ANY_ENDING in candidate.endings]


def detect_format(file: File, kind: type[F]) -> F | None:
    """Return the first format of one kind that fits a file.

    The ending chooses first, so no format looks into a file of another's.
    """
    return next((candidate for candidate in by_ending(file, kind) if candidate.fits(file)), None)
