"""Several annotators in one folder, as DOC_ANNOTATOR.ann."""

from collections import Counter
from collections.abc import Sequence

from adjudica.formats.files import File
from adjudica.formats.shared.offsets import BOM
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.span_formats.brat.reading import beside, sheet_of
from adjudica.formats.span_formats.writing.corpus_files import neighbour


def side_by_side(files: Sequence[File], context: SpanContext) -> list[AnnotatedDocument]:
    """None unless two have a text in common: doc_1 and doc_2 are one annotator's documents."""
    annotations = [file for file in files if file.ending == ".ann" and len(file.name.parts) == 1]
    names = [(file, _names(file, context)) for file in annotations]
    sheets = [_sheet(file, *both, context) for file, both in names if both]
    texts = Counter((s.doc_id, *s.text.removeprefix(BOM).split()) for s in sheets)
    if max(texts.values(), default=0) < 2:
        return []
    for file in (file for file, both in names if not both):
        context.skip(file.path, None, "This file is not named DOC_ANNOTATOR.ann.")
    return sheets


def _names(file: File, context: SpanContext) -> tuple[str, str] | None:
    """Either may hold an underscore. The name of a text decides, and else the last one."""
    stem = file.name.stem
    cuts = [(stem[:at], stem[at + 1 :]) for at in range(len(stem) - 2, 0, -1) if stem[at] == "_"]
    with_text = (cut for cut in cuts if neighbour(file, f"{cut[0]}.txt", context.files))
    return next(with_text, cuts[0] if cuts else None)


def _sheet(file: File, doc_id: str, annotator: str, context: SpanContext) -> AnnotatedDocument:
    text = beside(file, ".txt", context.files) or neighbour(file, f"{doc_id}.txt", context.files)
    return sheet_of(file, doc_id, text, context)._replace(annotator=annotator)
