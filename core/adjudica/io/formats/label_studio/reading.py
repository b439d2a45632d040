"""Reading the tasks of an export, and finding the text that their regions are on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.common.objects import (
    JsonObject,
    count_unread_fields,
    other_fields,
    prefer_doc_ids,
)
from adjudica.io.common.offsets import (
    CODE_POINTS,
    TextWithSpans,
    best_placement,
    count_word_cuts,
    place_by_word_edges,
    possible_units,
)
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SourceRecord, SpanContext
from adjudica.io.common.tables import TITLE_ROWS, Field, TableRequest, header_key
from adjudica.io.files import File, parse_json
from adjudica.io.formats import delimited
from adjudica.io.formats.label_studio.results import (
    TAXONOMY,
    Result,
    is_region,
    parse_results,
    places,
    read_relations,
    region_spans,
)

_ADDRESS = re.compile(r"(?:https?://\S+|(?:(?:s3|gs|azure-blob|file)://|/data/|/tasks/\d+/).+)")
_UPLOADED = re.compile(r"^[0-9a-f]{8}-")
"""What Label Studio puts before the name of an upload."""

_EXPORT_FIELDS = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time")

_HEADERS = {header_key(name): name for name in (*_EXPORT_FIELDS, "text")}
_REGIONS = re.compile(r'\s*\[\{.*"start"', re.DOTALL)
_LABELLED = re.compile('(labels|taxonomy)"')


class _TaskAnnotation(NamedTuple):
    """One annotator's results on one task."""

    task: JsonObject
    data: JsonObject
    annotator: str | None
    values: Mapping[str, Sequence[Result]]
    """The results, by the text's tag in the full JSON, and by the control in the others."""
    whole: JsonObject
    """The annotation, in the form of the full JSON."""

    def results(self, names: Iterable[str]) -> list[Result]:
        return [result for name in names for result in self.values.get(name, ())]

    def regions(self, names: Iterable[str]) -> list[Result]:
        return [result for result in self.results(names) if result.is_region]


def fits(record: JsonObject) -> bool:
    return (
        _is_full(record)
        or "annotation_id" in record
        or any(map(_has_regions, record.fields.values()))
    )


def read(records: Sequence[JsonObject], context: SpanContext) -> Iterator[AnnotatedDocument]:
    annotations = [
        task_annotation
        for task in records
        for task_annotation in (
            _read_full_task(task, context) if _is_full(task) else _read_flat_task(task)
        )
    ]
    key, names = _choose_text_field(annotations, context)
    controls = {
        name
        for task_annotation in annotations
        if task_annotation.data is task_annotation.task
        for name in task_annotation.values
    }
    context.uncurated |= other_fields(
        (task_annotation.data for task_annotation in annotations),
        key,
        *controls & names,
        *_EXPORT_FIELDS,
    )
    count_unread_fields(
        (task_annotation.data for task_annotation in annotations), context, *controls
    )
    ids, documents = [], []
    for task_annotation in annotations:
        spans = region_spans(task_annotation.results(sorted(names)))
        doc_id, text = _task_text(task_annotation.data, key, spans, context)
        ids.append(doc_id)
        documents.append(TextWithSpans(text, _renew_quotes(text, spans, task_annotation, context)))
        _count_unread(task_annotation, names, context)
    placed_spans = (
        place_by_word_edges(documents, CODE_POINTS, records[0].path, context) if documents else []
    )
    numbers, data = [a.task.name("id") for a in annotations], [a.data for a in annotations]
    serials = prefer_doc_ids(numbers, data, context.options.legacy_rules)
    for task_annotation, doc_id, serial, document, spans in zip(
        annotations, ids, serials, documents, placed_spans, strict=True
    ):
        task = task_annotation.task
        yield AnnotatedDocument(
            document.text,
            spans,
            task.path,
            task.line,
            task_annotation.annotator,
            doc_id,
            serial,
            links=[*read_relations(task_annotation.whole, spans)],
            record=SourceRecord(_own_task(task_annotation), spans, document.spans, key),
        )


def _own_task(task_annotation: _TaskAnnotation) -> dict[str, object]:
    """Return the task in the form of the full JSON, with this annotation's results alone."""
    task, annotations = task_annotation.task, [{"result": task_annotation.whole.values("result")}]
    if task_annotation.data is not task:
        others = ("completions", "drafts")
        return {k: v for k, v in task.fields.items() if k not in others} | {
            "annotations": annotations
        }
    data = {
        k: v for k, v in task.fields.items() if k not in (*_EXPORT_FIELDS, *task_annotation.values)
    }
    return {"id": task.fields.get("id"), "data": data, "annotations": annotations}


def fits_table(file: File) -> bool:
    """Detect the CSV export. A table of offsets may have its ids too, but no regions in a cell."""
    with suppress(InputError):
        lines = list(islice(file.lines(), 200))
        for header in (re.sub(r"[\W_]", "", line.lower()) for line in lines[:TITLE_ROWS]):
            if "annotationid" in header:
                is_bare = "leadtime" in header and "start" not in header
                return is_bare or any(map(_LABELLED.search, lines))
    return False


def read_table(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    """Read the CSV export, whose rows are those of JSON-MIN with the regions as JSON in a cell."""
    table = delimited.read(file, TableRequest(file, [Field("annotation_id")], {}))
    rows = list(table.records())
    # By column, so that a damaged cell is an error and not an annotator who marked nothing.
    regions = {n for _, cells in rows for n, cell in enumerate(cells) if _REGIONS.match(cell)}
    keys = [_HEADERS.get(header_key(header), header.strip()) for header in table.headers]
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


def _is_full(task: JsonObject) -> bool:
    annotated = "annotations" in task or "completions" in task
    return annotated and isinstance(task.fields.get("data"), dict)


def _read_full_task(task: JsonObject, context: SpanContext) -> Iterator[_TaskAnnotation]:
    unused = {f"in {key}": task.objects_in(key) for key in ("predictions", "drafts")}
    for annotation in task.children("annotations" if "annotations" in task else "completions"):
        if annotation.fields.get("was_cancelled") or annotation.fields.get("skipped"):
            context.reject(task.path, task.line, f"An annotator skipped task {task.name('id')}.")
            unused.setdefault("in skipped tasks", []).append(annotation)
            continue
        values: dict[str, list[Result]] = {}
        for result in parse_results(annotation):
            values.setdefault(result.whole.name("to_name") or "", []).append(result)
            if not result.place:
                context.uncurated.add(f"results of type {result.whole.fields.get('type')}")
        data = task.child(task.fields["data"])
        yield _TaskAnnotation(task, data, _user(annotation, "completed_by"), values, annotation)
    for what, results in unused.items():
        context.count_unread(task.path, task.line, what, sum(map(_count_regions, results)))


def _read_flat_task(task: JsonObject) -> Iterator[_TaskAnnotation]:
    values = _flat_values(task)
    whole = task.child({"result": [r.whole.fields for results in values.values() for r in results]})
    task_annotation = _TaskAnnotation(task, task, _user(task, "annotator"), values, whole)
    if (
        task_annotation.regions(task_annotation.values)
        or "annotator" in task
        or "annotation_id" in task
    ):
        yield task_annotation


def _flat_values(task: JsonObject) -> dict[str, list[Result]]:
    """Find the regions among a task's data, under whatever name the project gave its control."""

    def as_result(control: str, value: JsonObject) -> Result:
        kind = TAXONOMY if TAXONOMY in value else "labels"
        whole = {"from_name": control, "to_name": "text", "type": kind, "value": value.fields}
        return Result(task.child(whole), value)

    controls = (key for key, values in task.fields.items() if _has_regions(values))
    return {key: [as_result(key, value) for value in task.objects_in(key)] for key in controls}


def _has_regions(values: object) -> bool:
    """Check each set of field names once, as other formats' many spans come here too."""
    objects = values if isinstance(values, list) else ()
    return any(map(is_region, {tuple(value) for value in objects if isinstance(value, dict)}))


def _choose_text_field(
    annotations: Sequence[_TaskAnnotation], context: SpanContext
) -> tuple[str, set[str]]:
    """Return the field whose spans are read, and the tags on it.

    A project may show several texts.
    """
    sizes = Counter(
        name
        for task_annotation in annotations
        for name in task_annotation.values
        for _ in task_annotation.regions([name])
    )
    fields = {
        name: _guess_text_field(
            [(e.data, region_spans(e.regions([name]))) for e in annotations], name, context
        )
        for name, _ in sizes.most_common()
    }
    shown = list(dict.fromkeys(fields.values()))
    if not (key := context.columns.get("text")):
        key = (
            shown[0]
            if shown
            else _guess_text_field(
                [(task_annotation.data, ()) for task_annotation in annotations], "", context
            )
        )
        if shown[1:]:
            context.ask(
                "several-texts",
                f"{annotations[0].task.path}: the spans are on {plural(len(shown), 'text')}, "
                f"{listing(shown)}.",
                f"Say which to read, as in --column text={key}.",
                "--column",
            )
    return key, {name for name, field in fields.items() if field == key or not shown[1:]}


def _guess_text_field(
    tasks: Sequence[tuple[JsonObject, Sequence[RawSpan]]], name: str, context: SpanContext
) -> str:
    """Return the data field that holds the annotated text.

    The export does not say, so take the field that the quotes fit, or else the tag's `name`.
    """
    scores: dict[str, tuple[float, bool, bool, float, int]] = {}
    for data, spans in tasks:
        is_quoted = any(span.quote is not None for span in spans)
        for key, value in data.fields.items():
            if isinstance(value, str):
                quoted, _, _, fitting, length = scores.get(key, (0, False, False, 0, 0))
                fits = _count_fitting(value, spans, context)
                quoted, fitting = quoted + fits * is_quoted, fitting + fits
                scores[key] = quoted, key == name, key == "text", fitting, length + len(value)
    return max(scores, key=scores.__getitem__, default="text")


def _task_text(
    data: JsonObject, key: str, spans: Sequence[RawSpan], context: SpanContext
) -> tuple[str | None, str]:
    """Return the document's id, if it is one of --documents, and its text.

    Nothing is ever fetched.
    """
    value = data.text(key)
    if not _is_address(value, spans):
        return None, value
    if document := _find_document(value, context):
        return document
    remedy = (
        f"It is not among the texts in {context.options.documents}. "
        "Add it under the same file name."
        if context.options.documents
        else "Save the texts in a folder under their file names, and give it with --documents."
    )
    problem = f"This task holds only the address of its text, which is not fetched: {value:.200}"
    raise InputError(problem, path=data.path, line=data.line, remedy=remedy)


def _renew_quotes(
    text: str, spans: Sequence[RawSpan], task_annotation: _TaskAnnotation, context: SpanContext
) -> list[RawSpan]:
    """Mend each quote that is only a part of the whole words at its offsets.

    Label Studio widens a selection to words or sentences, and may keep what was first selected.
    """

    def renewed(span: RawSpan) -> RawSpan:
        for units in possible_units(text):
            for placed in best_placement(text, [span._replace(quote=None)], units).spans:
                words, quote = text[slice(*placed.ranges[0])], (span.quote or "").strip()
                if quote in words and not count_word_cuts(text, placed):
                    context.warn(
                        "stale-quotes",
                        f"{task_annotation.task.path}: some quotes are only a part of the words at "
                        "their offsets, as Label Studio widened them. The offsets are used.",
                    )
                    return span._replace(quote=words)
        return span

    misfits = [span for span, _ in best_placement(text, spans).faults]
    return [renewed(span) if span in misfits else span for span in spans]


def _count_fitting(value: str, spans: Sequence[RawSpan], context: SpanContext) -> float:
    if _is_address(value, spans):
        if not (document := _find_document(value, context)):
            return len(spans) / 2  # Likelier than a field that few fit, such as a title.
        value = document[1]
    return len(best_placement(value, spans).spans)


def _is_address(value: str, spans: Sequence[RawSpan]) -> bool:
    """Say whether a value is a text's address, and not itself the text that was quoted."""
    if not _ADDRESS.fullmatch(value.strip()):
        return False
    quoted = [span for span in spans if span.quote]
    return not quoted or bool(best_placement(value, quoted).faults)


def _find_document(address: str, context: SpanContext) -> tuple[str, str] | None:
    return next(filter(None, map(context.find_text, _possible_names(address.strip()))), None)


def _possible_names(address: str) -> Iterator[str]:
    """Yield what a copy may be called, with the most folders first. An upload's spaces become _."""
    yield address
    path, _, query = address.partition("?")
    local = re.search(r"(?:^|&)d=([^&]+)", query)
    *folders, name = re.split(r"[/\\]", unquote(local[1] if local else path))
    yield from ("/".join([*folders[start:], name]) for start in range(len(folders) + 1))
    yield (name := _UPLOADED.sub("", name))
    yield name.replace("_", " ")


def _count_unread(task_annotation: _TaskAnnotation, names: set[str], context: SpanContext) -> None:
    taken = places(task_annotation.regions(names))
    for name, values in task_annotation.values.items():
        if name not in names and task_annotation.regions([name]):
            what, left = f"on {name}", places(values)
        else:
            what, left = "with neither a label nor a taxonomy", places(values) - taken
        context.count_unread(
            task_annotation.task.path,
            (task_annotation.task.line, task_annotation.annotator, name),
            what,
            len(left),
        )


def _count_regions(annotation: JsonObject) -> int:
    results = annotation.objects_in("result")
    with_values = ((result, result.fields.get("value")) for result in results)
    return len(
        places(Result(r, r.child(value)) for r, value in with_values if isinstance(value, dict))
    )


def _user(record: JsonObject, key: str) -> str | None:
    user = record.fields.get(key)
    return record.child(user).name("email", "id") if isinstance(user, dict) else record.name(key)
