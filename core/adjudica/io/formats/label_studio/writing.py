"""Writing Label Studio's full JSON, afresh or over an annotator's own tasks."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.common.objects import JsonObject, record_of
from adjudica.io.common.offsets import CODE_POINTS, offset_counter
from adjudica.io.common.revision import Revision, unannotated
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, RevisedDocument, SpanContext
from adjudica.io.common.structure import (
    attribute_error,
    report_lost_notes,
    require_plain_annotations,
)
from adjudica.io.common.writing import report_lost_links
from adjudica.io.formats.label_studio.results import (
    BOTH_WAYS,
    META,
    TAXONOMY,
    Result,
    by_region,
    is_relation,
    labelling,
    parse_results,
)
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.link import Link

NAME = "Label Studio"
_Json = dict[str, object]


class Controls:
    """The controls of a project, as its annotators' results show them."""

    def __init__(self, versions: Iterable[AnnotatedDocument]) -> None:
        self._labels: dict[str, Result] = {}
        self._controls: dict[str, Result] = {}
        self._written: dict[tuple[str, str], object] = {}
        for version in versions:
            for results in _regions_of(version).values():
                regions = labelling(results)
                for result in results:
                    self._written |= {(result.control, k): v for k, v in result.choices.items()}
                    if result in regions:
                        self._labels = dict.fromkeys(result.choices, result) | self._labels
                    elif result.value_field and not result.has_labels:
                        self._controls.setdefault(result.control, result)

    def results(self, raw: RawSpan, region_id: str, value: _Json) -> Iterator[_Json]:
        """Yield the results of a region: its label, then one for each attribute's control."""
        usual = self._labels.get(raw.label) or next(iter(self._labels.values()), None)
        region = {"id": region_id, "to_name": (usual and usual.whole.word("to_name")) or "text"}
        remarks = [text for name, text in raw.notes if name not in self._controls]
        region_meta = {META: {"text": remarks}} if remarks else {}
        like = usual or _new_control("label", "labels")
        yield region | self._result(like, value, [raw.label] * bool(raw.label)) | region_meta
        values = defaultdict(list)
        for name, text in (*raw.attributes, *(n for n in raw.notes if n[0] in self._controls)):
            values[name].append(text)
        for name, texts in values.items():
            yield region | self._result(
                self._controls.get(name) or _new_control(name, "choices"), value, texts
            )

    def _result(self, like: Result, value: _Json, texts: Sequence[str]) -> _Json:
        field = like.value_field if texts else "labels"
        held = [self._written.get((like.control, text), _typed(field, text)) for text in texts]
        is_single = field in ("rating", "number", "datetime")
        return {
            "from_name": like.control,
            "type": "textarea" if field == "text" else field,
            "value": value | {field: held[0] if is_single else held},
        }


def write(path: Path, documents: Sequence[Document]) -> list[Diagnostic]:
    """Write a task for each document, with its gold as the one annotation."""
    context = SpanContext(ReadOptions(), lambda _: None)
    rewrite(path, list(map(unannotated, documents)), context)
    return context.diagnostics


def rewrite(path: Path, corpus: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the original tasks with the gold as their one annotation, and keep all else."""
    controls = Controls(v for v in context.versions if v.format_name.startswith(NAME))
    tasks = []
    for revised in corpus:
        original, document = revised
        _check_links(document, context)
        revision = Revision.of_record(revised)
        context.diagnostics += report_lost_links(document, revision.lost)
        task_id = (
            int(document.id) if re.fullmatch("0|[1-9][0-9]{0,14}", document.id) else document.id
        )
        task = original.record.fields or {"id": task_id, "data": {"text": document.text}}
        tasks.append(
            {**task, "annotations": [{"result": _revise_results(revised, revision, controls)}]}
        )
    content = json.dumps(tasks, ensure_ascii=False, indent=1, default=str) + "\n"
    path.write_bytes(content.encode(errors="backslashreplace"))


def _check_links(document: Document, context: SpanContext) -> None:
    require_plain_annotations(document, NAME)
    for link in document.links:
        if others := [name for name, value in link.attributes if (name, value) != BOTH_WAYS]:
            raise attribute_error(document, link, others[0], f"a relation in {NAME} has none")
    size = sum(isinstance(note.target, Link) for note in document.notes)
    context.diagnostics += report_lost_notes(document, size, f"a relation in {NAME} has none")


def _revise_results(
    revised: RevisedDocument, revision: Revision, controls: Controls
) -> list[Mapping[str, object]]:
    original, document = revised
    listed = [
        r for a in record_of(original).objects_in("annotations") for r in a.objects_in("result")
    ]
    old = _regions_of(original)
    taken = {result.word("id") for result in listed}
    free = (name for number in count(1) if (name := f"gold{number}") not in taken)
    ids = {key: key if key in taken else next(free) for key in revision.spans}
    offset = offset_counter(document.text, original.record, CODE_POINTS)
    results: list[Mapping[str, object]] = []
    for raw in revision.spans_in_order():
        if raw.key in revision.edited:
            start, end = raw.ranges[0]
            value: _Json = {
                "start": offset(start),
                "end": offset(end),
                "text": document.text[start:end],
            }
            results += controls.results(raw, ids[raw.key], value)
        else:
            results += [{**result.whole.fields, "id": ids[raw.key]} for result in old[raw.key]]
    replaced = {id(result.whole.fields) for group in old.values() for result in group}
    results += [r.fields for r in listed if id(r.fields) not in replaced and not is_relation(r)]
    return results + _relations(revision, ids)


def _relations(revision: Revision, ids: Mapping[str, str]) -> list[Mapping[str, object]]:
    """Return the arrows. Label Studio has one from a region to another, with all its labels."""
    arrows: dict[tuple[str, str, bool, bool], list[str]] = defaultdict(list)
    for link in revision.links.values():
        source, target = (ids.get(end.key, end.key) for end in link.ends)
        labels = arrows[source, target, BOTH_WAYS in link.attributes, bool(link.label)]
        labels += [link.label] * bool(link.label)
    return [
        {
            "from_id": source,
            "to_id": target,
            "type": "relation",
            "direction": BOTH_WAYS[1] if is_both_ways else "right",
            "labels": labels,
        }
        for (source, target, is_both_ways, _), labels in arrows.items()
    ]


def _regions_of(version: AnnotatedDocument) -> dict[str, list[Result]]:
    """Return the results of each region that was read. Others may be on the task's other texts."""
    results = [r for a in record_of(version).objects_in("annotations") for r in parse_results(a)]
    read = {raw.key for raw in version.record.spans}
    tags = {r.whole.word("to_name") for r in results if r.key in read and r.is_region}
    return by_region([result for result in results if result.whole.word("to_name") in tags])


def _new_control(name: str, field: str) -> Result:
    whole = JsonObject({"from_name": name}, Path(), None)
    return Result(whole, whole.child({field: []}))


def _typed(field: str, text: str) -> object:
    """Return a value that no annotator used, in the form that its control has."""
    if field == TAXONOMY:
        return text.split("/")
    is_number = field in ("rating", "number") and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text)
    return json.loads(text) if is_number else text
