"""Each annotation of a task, from the full JSON or from the flat rows of JSON-MIN."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from adjudica.base.errors import listing
from adjudica.base.text import counted
from adjudica.formats.shared.objects import JsonObject, other_fields
from adjudica.formats.shared.offsets import CODE_POINTS
from adjudica.formats.shared.sheets import AnnotatedDocument, SpanContext
from adjudica.formats.shared.unread import note_other_spans
from adjudica.formats.shared.word_edges import MarkedText, placed_by_edges
from adjudica.formats.span_formats.label_studio.regions import TAXONOMY, is_region, marks_of, places
from adjudica.formats.span_formats.label_studio.texts import shown_field, text_of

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
            context.notices.append(
                f"{found[0].task.path}: the spans are on {counted(len(shown), 'text')}, "
                f"{listing(shown)}. Those on {key} are read. --column text=FIELD chooses."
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
