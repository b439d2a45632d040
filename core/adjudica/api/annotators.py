"""From keyword arguments to the annotators' spans, or their events, that are to be compared."""

from pathlib import Path

from adjudica.analyses.inspect.identify import holds_only_events
from adjudica.api.call import Call, listed, path_of
from adjudica.api.options import event_options
from adjudica.api.people import EVERYONE, Files, Resolved, resolve
from adjudica.api.values import MarkReading, SpanFiles, SpanReading
from adjudica.base.errors import InputError
from adjudica.compare.corpus import SpanSources, check_one_parser
from adjudica.io.spans.reading import SpanOptions
from adjudica.sampling.options import EventOptions
from adjudica.session.folder import named_session
from adjudica.tasks.curation.build.event_reading import EventSources

_OF_EVENTS = ("events", "each", "roles", "ontology")
_OF_SPANS = {"labels": "label", "same_label": "same-label"}
_OF_SPANS |= {name: name for name in ("layer", "feature", "model", "parses")}


def annotators_of(call: Call, reading: SpanReading) -> tuple[Resolved, list[Path]]:
    """Also the files that name their own annotators. A session does so too."""
    given = call.files(reading.get("annotations"), "annotations")
    sessions = [path for path in given if named_session(path)]
    sources = dict(resolve(call, reading.get("annotators"), "annotators").sources)
    for name, own in resolve(
        call, {EVERYONE: sessions} if sessions else {}, "annotations"
    ).sources.items():
        sources[name] = [*sources.get(name, ()), *own]
    return Resolved(call, sources), [path for path in given if path not in sessions]


def annotators_sources(call: Call, reading: MarkReading) -> SpanSources | EventSources:
    people, exports = annotators_of(call, reading)
    if not (any(map(reading.get, _OF_EVENTS)) or _has_events(people, reading)):
        return span_sources(call, people.spans(), exports, reading)
    for name in filter(reading.get, _OF_SPANS):
        problem = f"--{_OF_SPANS[name]} is for spans, and these are events."
        raise InputError(problem, remedy="Leave it out.")
    if exports:
        remedy = "Give each one's events with --annotator NAME=PATH."
        raise InputError("a file of events names no annotators.", path=exports[0], remedy=remedy)
    options = event_options(
        call,
        documents=reading.get("documents"),
        each=reading.get("each"),
        columns=reading.get("columns"),
        roles=reading.get("roles"),
        ontology=reading.get("ontology"),
        encoding=reading.get("encoding"),
    )
    return EventSources(*people.events_with_corpora(), options)


def span_sources(
    call: Call, annotators: Files, exports: list[Path], reading: SpanFiles
) -> SpanSources:
    check_one_parser(model := reading.get("model"), parses := reading.get("parses"))
    options = SpanOptions(
        call.file(reading.get("documents"), "documents", "doc_id", "text"),
        reading.get("columns") or {},
        listed(reading.get("labels", ())),
        reading.get("layer"),
        reading.get("feature"),
    )
    return SpanSources(
        annotators,
        exports,
        options,
        model,
        path_of(parses),
        bool(reading.get("same_label")),
        reading.get("encoding"),
        call.tables.sheets,
        call.tables.missing,
    )


def _has_events(people: Resolved, reading: MarkReading) -> bool:
    """A session says which it holds. Among files alone, the first does."""
    if people.works:
        return people.works[0].noun == "event"
    options = EventOptions(columns=reading.get("columns") or {})
    firsts = [(name, own[0].path) for name, own in people.sources.items() if own][:1]
    return any(holds_only_events(path, options.layout(name)) for name, path in firsts)
