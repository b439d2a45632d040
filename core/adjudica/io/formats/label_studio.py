"""Label Studio's JSON, JSON-MIN and CSV exports."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.objects import JsonObject, json_format, note_other_spans, other_fields
from adjudica.io.common.offsets import CODE_POINTS, MarkedText, best_placement, placed_by_edges
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.tables import TITLE_ROWS, Field, TableRequest, bare
from adjudica.io.files import File, parse_json
from adjudica.io.formats import delimited

TAXONOMY = "taxonomy"
_LEVELS = "/"


def is_region(value: JsonObject) -> bool:
    return "start" in value.fields and (TAXONOMY in value.fields or _has_labels(value))


def places(values: Iterable[JsonObject]) -> set[str]:
    """One for each region."""
    keys = ("start", "end", "startOffset", "endOffset")
    return {repr([*map(value.fields.get, keys)]) for value in values if "start" in value.fields}


def marks_of(regions: Sequence[JsonObject]) -> list[RawSpan]:
    """On a region that has labels, a taxonomy is a further detail and no second span."""
    labelled = places(r for r in regions if r.fields.get("labels"))
    classed = places(r for r in regions if r.fields.get(TAXONOMY)) - labelled
    marks = []
    for region in regions:
        if "startOffset" in region:
            raise region.error("These spans are in HTML or paragraphs. Only <Text> can be read.")
        if not places([region]) & (classed if _has_labels(region) else labelled):
            quote = region.text("text") if "text" in region else None
            labels = _labels(region) or [""]
            marks += [RawSpan([region.offsets()], label, region.line, quote) for label in labels]
    return marks


def _has_labels(value: JsonObject) -> bool:
    return any(key.endswith("labels") for key in value.fields)


def _labels(region: JsonObject) -> list[str]:
    paths = region.values("labels" if _has_labels(region) else TAXONOMY)
    return [
        _LEVELS.join(
            region.child({"label": step}).name("label") or ""
            for step in (path if isinstance(path, list) else [path])
        )
        for path in paths
    ]


_ADDRESS = re.compile(r"(?:https?://\S+|(?:(?:s3|gs|azure-blob|file)://|/data/|/tasks/\d+/).+)")
_UPLOADED = re.compile(r"^[0-9a-f]{8}-")
"""What Label Studio puts before the name of an upload."""


def shown_field(
    works: Sequence[tuple[JsonObject, Sequence[RawSpan]]], name: str, context: SpanContext
) -> str:
    """The export does not say, so take the field that the quotes fit, or else the tag's `name`."""
    scores: dict[str, tuple[float, bool, bool, float, int]] = {}
    for data, marks in works:
        is_quoted = any(mark.quote is not None for mark in marks)
        for key, value in data.fields.items():
            if isinstance(value, str):
                quoted, _, _, fitting, length = scores.get(key, (0, False, False, 0, 0))
                fits = _fitting(value, marks, context)
                quoted, fitting = quoted + fits * is_quoted, fitting + fits
                scores[key] = quoted, key == name, key == "text", fitting, length + len(value)
    return max(scores, key=scores.__getitem__, default="text")


def text_of(
    data: JsonObject, key: str, marks: Sequence[RawSpan], context: SpanContext
) -> tuple[str | None, str]:
    """The document's id, if it is one of --documents, and its text. Nothing is ever fetched."""
    value = data.text(key)
    if not _is_address(value, marks):
        return None, value
    if document := _document(value, context):
        return document
    remedy = (
        f"It is not among the texts in {context.options.documents}. "
        "Add it under the same file name."
        if context.options.documents
        else "Save the texts in a folder under their file names, and give it with --documents."
    )
    problem = f"This task holds only the address of its text, which is not fetched: {value:.200}"
    raise InputError(problem, path=data.path, line=data.line, remedy=remedy)


def _fitting(value: str, marks: Sequence[RawSpan], context: SpanContext) -> float:
    if _is_address(value, marks):
        if not (document := _document(value, context)):
            return len(marks) / 2  # Likelier than a field that few fit, such as a title.
        value = document[1]
    return len(best_placement(value, marks).marks)


def _is_address(value: str, marks: Sequence[RawSpan]) -> bool:
    """Unless the quotes show that the address itself was annotated."""
    if not _ADDRESS.fullmatch(value.strip()):
        return False
    quoted = [mark for mark in marks if mark.quote]
    return not quoted or bool(best_placement(value, quoted).faults)


def _document(address: str, context: SpanContext) -> tuple[str, str] | None:
    return next(filter(None, map(context.find_text, _names(address.strip()))), None)


def _names(address: str) -> Iterator[str]:
    """What a copy may be called, with the most folders first. An upload's spaces become _."""
    yield address
    path, _, query = address.partition("?")
    local = re.search(r"(?:^|&)d=([^&]+)", query)
    *folders, name = re.split(r"[/\\]", unquote(local[1] if local else path))
    yield from ("/".join([*folders[start:], name]) for start in range(len(folders) + 1))
    yield (name := _UPLOADED.sub("", name))
    yield name.replace("_", " ")


OWN = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time")


class _TaskAnnotation(NamedTuple):
    task: JsonObject
    data: JsonObject
    annotator: str | None
    values: Mapping[str, Sequence[JsonObject]]
    """By the text's tag in the full JSON, and by the control in the others."""

    def regions(self, names: Iterable[str]) -> list[JsonObject]:
        return [value for name in names for value in self.values.get(name, ()) if is_region(value)]


def fits(record: JsonObject) -> bool:
    values = (value for own in _flat_values(record).values() for value in own)
    return _is_full(record) or "annotation_id" in record or any(map(is_region, values))


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    found = [
        each
        for task in records
        for each in (_full(task, context) if _is_full(task) else _flat(task))
    ]
    key, names = _chosen(found, context)
    controls = {name for each in found if each.data is each.task for name in each.values}
    context.uncurated |= other_fields((each.data for each in found), key, *controls & names, *OWN)
    note_other_spans((each.data for each in found), context, *controls)
    ids, works = [], []
    for each in found:
        marks = marks_of(each.regions(sorted(names)))
        doc_id, text = text_of(each.data, key, marks, context)
        ids.append(doc_id)
        works.append(MarkedText(text, marks))
        _note_rest(each, names, context)
    placed = placed_by_edges(works, CODE_POINTS, records[0].path, context) if works else []
    for (task, _, annotator, _), doc_id, work, marks in zip(found, ids, works, placed, strict=True):
        yield AnnotatedDocument(
            work.text, marks, task.path, task.line, annotator, doc_id, task.name("id")
        )


def _chosen(found: Sequence[_TaskAnnotation], context: SpanContext) -> tuple[str, set[str]]:
    """The field whose spans are read, and the tags on it. A project may show several texts."""
    sizes = Counter(name for each in found for name in each.values for _ in each.regions([name]))
    fields = {
        name: shown_field([(e.data, marks_of(e.regions([name]))) for e in found], name, context)
        for name, _ in sizes.most_common()
    }
    shown = list(dict.fromkeys(fields.values()))
    if not (key := context.columns.get("text")):
        key = shown[0] if shown else shown_field([(each.data, ()) for each in found], "", context)
        if shown[1:]:
            context.warn(
                "several-texts",
                f"{found[0].task.path}: the spans are on {counted(len(shown), 'text')}, "
                f"{listing(shown)}. Those on {key} are read. --column text=FIELD chooses.",
                "--column",
            )
    return key, {name for name, field in fields.items() if field == key or not shown[1:]}


def _note_rest(each: _TaskAnnotation, names: set[str], context: SpanContext) -> None:
    taken = places(each.regions(names))
    for name, values in each.values.items():
        if name not in names and each.regions([name]):
            what, left = f"on {name}", places(values)
        else:
            what, left = "with neither a label nor a taxonomy", places(values) - taken
        context.leave(each.task.path, (each.task.line, each.annotator, name), what, len(left))


def _is_full(task: JsonObject) -> bool:
    annotated = "annotations" in task or "completions" in task
    return annotated and isinstance(task.fields.get("data"), dict)


def _full(task: JsonObject, context: SpanContext) -> Iterator[_TaskAnnotation]:
    unused = {f"in {key}": _listed(task, key) for key in ("predictions", "drafts")}
    for annotation in task.children("annotations" if "annotations" in task else "completions"):
        if annotation.fields.get("was_cancelled") or annotation.fields.get("skipped"):
            context.skip(task.path, task.line, f"An annotator skipped task {task.name('id')}.")
            unused.setdefault("in skipped tasks", []).append(annotation)
            continue
        values: dict[str, list[JsonObject]] = {}
        for result in annotation.children("result"):
            if (kind := str(result.fields.get("type", "labels"))) not in ("labels", TAXONOMY):
                context.uncurated.add(f"results of type {kind}")
            if "value" in result:
                own = values.setdefault(result.name("to_name") or "", [])
                own.append(result.child(result.fields["value"]))
        data = task.child(task.fields["data"])
        yield _TaskAnnotation(task, data, _user(annotation, "completed_by"), values)
    for what, works in unused.items():
        context.leave(task.path, task.line, what, sum(map(_count, works)))


def _count(work: JsonObject) -> int:
    values = (result.fields.get("value") for result in _listed(work, "result"))
    return len(places(work.child(value) for value in values if isinstance(value, dict)))


def _flat(task: JsonObject) -> Iterator[_TaskAnnotation]:
    each = _TaskAnnotation(task, task, _user(task, "annotator"), _flat_values(task))
    if each.regions(each.values) or "annotator" in task or "annotation_id" in task:
        yield each


def _flat_values(task: JsonObject) -> dict[str, list[JsonObject]]:
    """Regions stand among the task's data, under whatever name the project gave its control."""
    lists = {key: _listed(task, key) for key in task.fields}
    return {key: values for key, values in lists.items() if any(map(is_region, values))}


def _listed(record: JsonObject, key: str) -> list[JsonObject]:
    """An export may give predictions and drafts as their ids alone."""
    values = record.fields.get(key)
    return (
        [record.child(v) for v in values if isinstance(v, dict)] if isinstance(values, list) else []
    )


def _user(record: JsonObject, key: str) -> str | None:
    user = record.fields.get(key)
    return record.child(user).name("email", "id") if isinstance(user, dict) else record.name(key)


_HEADERS = {bare(name): name for name in (*OWN, "text")}
_REGIONS = re.compile(r'\s*\[\{.*"start"', re.DOTALL)
_LABELLED = re.compile('(labels|taxonomy)"')


def _fits_table(file: File) -> bool:
    """A table of offsets may have these ids too, but has no regions in a cell."""
    with suppress(InputError):
        lines = list(islice(file.lines(), 200))
        for header in (re.sub(r"[\W_]", "", line.lower()) for line in lines[:TITLE_ROWS]):
            if "annotationid" in header:
                is_bare = "leadtime" in header and "start" not in header
                return is_bare or any(map(_LABELLED.search, lines))
    return False


def _read_table(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Its rows are those of JSON-MIN, with the regions as JSON in a cell."""
    grid = delimited.read(file, TableRequest(file, [Field("annotation_id")], {}))
    rows = list(grid.records())
    # By column, so that a damaged cell is an error and not an annotator who marked nothing.
    regions = {n for _, cells in rows for n, cell in enumerate(cells) if _REGIONS.match(cell)}
    keys = [_HEADERS.get(bare(header), header.strip()) for header in grid.headers]
    records = []
    for line, cells in rows:
        fields: dict[str, object] = dict(zip(keys, cells, strict=False))
        if str(fields.get("annotation_id")).strip()[:1].isdecimal():
            for key, cell in (
                (keys[n], cells[n]) for n in regions if n < min(len(keys), len(cells))
            ):
                fields[key] = parse_json(cell, file.path, line) if cell.strip() else []
            records.append(JsonObject(fields, file.path, line))
    return read(records, context)


FORMAT = json_format("Label Studio", read, fits)
TABLE = SpanFormat("Label Studio CSV", (".csv", ".tsv"), _read_table, fits=_fits_table)
