"""WebAnno TSV 3, which INCEpTION writes too: a row for each token, a column for each feature."""

from adjudica.io.common.contract import STRUCTURE, SpanFormat
from adjudica.io.formats.webanno.reading import NAME, fits, read
from adjudica.io.formats.webanno.writing import rewrite, write

FORMAT = SpanFormat(
    NAME,
    (".tsv",),
    read,
    fits=fits,
    one_document=True,
    key="webanno",
    write=write,
    rewrite=rewrite,
    holds=STRUCTURE,
)
