"""Made-up events, in memory and in files."""

import csv

from adjudica.analyses.recall.coders import CoderEvent, RecallOptions
from adjudica.analyses.recall.measurement import measuring
from adjudica.base.diagnostics import messages
from adjudica.base.progress import silent
from adjudica.compare.criteria import Actor
from adjudica.io.options import ReadOptions
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.span import Span
from adjudica.reports.formats import to_json
from adjudica.sampling.pool import PooledEvent
from tests.support.reading import file_at


def event(source="Iraq", target="Iran", top="05", at=(), target_at=(), doc_id="d"):
    spans = ([Span((each,)) for each in own] for own in (at, target_at))
    given = zip(DYAD, (source, target), spans, strict=True)
    made = Event(top, tuple(Argument(role, text, *own) for role, text, own in given))
    fields = {"event": made, "top": top, "doc_id": doc_id, "sentence": "#1"}
    pooled = PooledEvent(**dict.fromkeys(PooledEvent.__struct_fields__) | fields)
    return CoderEvent.of(pooled, "05", lambda written: Actor.parse(written or ""))


def row(doc_id="d1", code="042", source="Iraq", target="Iran", sentence=1, **more):
    fields = {"doc_id": doc_id, "sentence_number": sentence, "code": code}
    return fields | {"source": source, "target": target} | more


def write(path, rows):
    columns = list(dict.fromkeys(name for each in rows for name in each))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    return path


def files(folder, coders):
    return {name: [write(folder / f"{name}.csv", rows)] for name, rows in coders.items()}


def scored(folder, gold, systems=None, reading=None, **options):
    """The report's JSON. `covered` maps a coder to rows of doc_id and code."""
    covered = {
        name: [file_at(write(folder / f"covered-{name}.csv", rows))]
        for name, rows in options.pop("covered", {}).items()
    }
    stated = RecallOptions(covered=covered, **options)
    inputs = files(folder, gold), files(folder, systems or {})
    with measuring(*inputs, stated, reading or ReadOptions(), silent) as measurement:
        report = measurement.report()
    return to_json(report) | {"warnings": messages(report.data["diagnostics"])}


def listed(*doc_ids, code=""):
    return [{"doc_id": doc_id, "code": code} for doc_id in doc_ids]


def counts(figure):
    """A share as (found, sought)."""
    return round(figure["value"] * figure["n"]), figure["n"]
