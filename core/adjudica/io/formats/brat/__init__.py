"""brat standoff: a .ann file beside each .txt."""

from adjudica.io.common.contract import SpanFormat
from adjudica.io.formats.brat.reading import NAME, OTHER, beside, counted_text, mark_of, read
from adjudica.io.formats.brat.writing import rewrite, write

__all__ = ["FORMAT", "OTHER", "beside", "counted_text", "mark_of"]

FORMAT = SpanFormat(
    NAME, (".ann",), read, one_document=True, key="brat", write=write, rewrite=rewrite
)
