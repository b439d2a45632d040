"""Label Studio's JSON, JSON-MIN and CSV exports."""

from adjudica.formats.shared.contract import SpanFormat
from adjudica.formats.shared.objects import json_format
from adjudica.formats.span_formats.label_studio import table, tasks

FORMAT = json_format("Label Studio", tasks.read, tasks.fits)
TABLE = SpanFormat("Label Studio CSV", (".csv", ".tsv"), table.read, fits=table.fits)
