"""brat standoff: a .ann file beside each .txt."""

from adjudica.io.common.contract import STRUCTURE, SpanFormat
from adjudica.io.formats.brat.reading import NAME, read
from adjudica.io.formats.brat.rewriting import rewrite
from adjudica.io.formats.brat.writing import write

FORMAT = SpanFormat(
    NAME,
    (".ann",),
    read,
    one_document=True,
    key="brat",
    write=write,
    rewrite=rewrite,
    holds=STRUCTURE,
)
