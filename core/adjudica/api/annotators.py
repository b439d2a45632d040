"""From keyword arguments to the annotators' spans, or their events, that are to be compared."""

from pathlib import Path

from adjudica.analyses.inspect.identify import holds_only_events
from adjudica.api.call import Call, path_of
from adjudica.api.people import Resolved, resolve
from adjudica.api.values import MarkReading, SpanFiles, SpanReading
from adjudica.base.errors import InputError
from adjudica.compare.corpus import SpanSources, check_one_parser
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE, NamedSources, Source, source_path
from adjudica.session.folder import named_session
from adjudica.tasks.curation.build.event_reading import EventSources

_OF_EVENTS = ("events", "each", "roles", "ontology")
_OF_SPANS = {"labels": "label", "same_label": "same-label"}
_OF_SPANS |= {name: name for name in ("layer", "feature")}
_OF_PARSERS = {name: name for name in ("model", "parses")}


def annotators_of(call: Call, reading: SpanReading) -> tuple[Resolved, list[Source]]:
    """Also the files that name their own annotators. A session does so too."""
    given = call.sources(reading.get("annotations"), "annotations")
    sessions = [path for path in given if isinstance(path, Path) and named_session(path)]
    sources = dict(resolve(call, reading.get("annotators"), "annotators").sources)
    for name, own in resolve(
        call, {EVERYONE: sessions} if sessions else {}, "annotations"
    ).sources.items():
        sources[name] = [*sources.get(name, ()), *own]
    return Resolved(call, sources), [path for path in given if path not in sessions]


def annotators_sources(
    call: Call, reading: MarkReading, *, parses_events: bool = False
) -> SpanSources | EventSources:
    """Tell spans from events. With `parses_events`, events may come with a parser too."""
    people, exports = annotators_of(call, reading)
    if not (any(map(reading.get, _OF_EVENTS)) or _has_events(people, call.options)):
        return span_sources(call, people.spans(), exports, reading)
    refused = _OF_SPANS if parses_events else _OF_SPANS | _OF_PARSERS
    for name in filter(reading.get, refused):
        problem = f"--{refused[name]} is for spans, and these are events."
        raise InputError(problem, remedy="Leave it out.")
    if exports:
        remedy = "Give each one's events with --annotator NAME=PATH."
        raise InputError(
            "a file of events names no annotators.", path=source_path(exports[0]), remedy=remedy
        )
    return EventSources(people.events(), call.options)


def span_sources(
    call: Call, annotators: NamedSources, exports: list[Source], reading: SpanFiles
) -> SpanSources:
    check_one_parser(model := reading.get("model"), parses := reading.get("parses"))
    same_label = bool(reading.get("same_label"))
    return SpanSources(annotators, exports, call.options, model, path_of(parses), same_label)


def _has_events(people: Resolved, options: ReadOptions) -> bool:
    """A session says which it holds. Among files alone, the first does."""
    if people.works:
        return people.works[0].noun == "event"
    firsts = [(name, own[0].source) for name, own in people.sources.items() if own][:1]
    return any(holds_only_events(path, options, name) for name, path in firsts)
