"""Label Studio's JSON, JSON-MIN and CSV exports, whose spans it calls regions."""

from dataclasses import replace

from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import json_span_format
from adjudica.io.formats.label_studio.reading import fits, fits_table, read, read_table
from adjudica.io.formats.label_studio.writing import NAME, rewrite, write

FORMAT = replace(
    json_span_format(NAME, read, fits),
    key="label-studio",
    write=write,
    rewrite=rewrite,
    holds=["attributes", "relations", "notes"],
)
TABLE = SpanFormat("Label Studio CSV", (".csv", ".tsv"), read_table, fits=fits_table)
