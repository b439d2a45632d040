"""Comparing annotators' spans or events, with judges or without."""

from pathlib import Path

from adjudica.analyses.agree.events import event_agreement
from adjudica.analyses.agree.spans import span_agreement
from adjudica.analyses.inspect.identify import holds_only_events
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.analyses.score.spans import score_spans_against_gold
from adjudica.api.call import Call, open_call, overview, path_of
from adjudica.api.options import (
    AcceptRule,
    AgreementMatcher,
    Annotators,
    AsEvents,
    Columns,
    Documents,
    Double,
    DuplicateDocuments,
    Each,
    Encoding,
    ErrorsFile,
    ExactIds,
    Feature,
    Force,
    GateBaseline,
    Gold,
    IgnoreUnread,
    Judges,
    KeepLabels,
    Layer,
    LoneDocuments,
    LostZeros,
    MaxDrop,
    Missing,
    Model,
    OnProgress,
    OntologyName,
    Parses,
    PoolFiles,
    RecordedSeed,
    Roles,
    SameLabel,
    SampleSentences,
    ScoredSystems,
    ScoringMatcher,
    Seed,
    SessionName,
    Sheets,
    TeamExports,
    TopLevelCodes,
    Training,
    UnixGroup,
    UnmarkedDocuments,
    option_of,
)
from adjudica.api.people import PeopleSources, resolve_people
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.compare.corpus import EventSources, SpanSources, check_one_parser, unused_parser
from adjudica.io.events.team import divide_events
from adjudica.io.folders import without_idle
from adjudica.io.ontology import may_describe_spans
from adjudica.io.options import ReadOptions
from adjudica.io.sources import EVERYONE, NamedSources, Source
from adjudica.reports.gate import Gate
from adjudica.session.folder import parse_session_reference, session_path
from adjudica.tasks.curation.build.create import create_curation_session, create_event_curation
from adjudica.tasks.spans.build import create_span_session

_OF_EVENTS = ("events", "each", "roles")
_OF_SPANS = {"labels": KeepLabels, "same_label": SameLabel, "layer": Layer, "feature": Feature}
_OF_SPANS |= {"unmarked": UnmarkedDocuments, "duplicates": DuplicateDocuments}
_OF_PARSERS = {"model": Model, "parses": Parses}


def annotators_of(call: Call) -> tuple[PeopleSources, list[Source]]:
    """Return the named annotators and those of sessions, and the exports that name their own."""
    given = call.sources(call.arguments.get("annotations"), "annotations")
    sessions = [path for path in given if isinstance(path, Path) and parse_session_reference(path)]
    sources = dict(resolve_people(call, call.arguments.get("annotators"), "annotators").sources)
    in_sessions = resolve_people(call, {EVERYONE: sessions} if sessions else {}, "annotations")
    for name, contributions in in_sessions.sources.items():
        sources[name] = [*sources.get(name, ()), *contributions]
    return PeopleSources(call, sources), [path for path in given if path not in sessions]


def annotators_sources(call: Call, *, parses_events: bool = False) -> SpanSources | EventSources:
    """Tell spans from events. With `parses_events`, events may come with a parser too."""
    people, exports = annotators_of(call)
    is_stated = any(map(call.arguments.get, _OF_EVENTS)) or (
        call.options.ontology and not may_describe_spans(call.options)
    )
    if not (is_stated or _has_events(people, exports, call.options)):
        return span_sources(call, people.spans(), exports)
    refused = {**_OF_SPANS, **({} if parses_events else _OF_PARSERS)}
    for name in filter(call.arguments.get, refused):
        problem = f"{option_of(refused[name]).flags(name)[0]} is for spans, and these are events."
        raise InputError(problem, remedy="Leave it out.")
    return event_sources(call, people, exports)


def event_sources(call: Call, people: PeopleSources, exports: list[Source]) -> EventSources:
    everyone = people.events()
    for export in exports:
        for name, sources in divide_events(export, call.options).items():
            everyone[name] = [*everyone.get(name, ()), *sources]
    working, idle = without_idle(everyone, call.options)
    call.log.diagnostics += idle
    return EventSources(working, call.options)


def span_sources(call: Call, annotators: NamedSources, exports: list[Source]) -> SpanSources:
    check_one_parser(model := call.arguments.get("model"), parses := call.arguments.get("parses"))
    same_label = bool(call.arguments.get("same_label"))
    return SpanSources(annotators, exports, call.options, model, path_of(parses), same_label)


def _has_events(people: PeopleSources, exports: list[Source], options: ReadOptions) -> bool:
    """Say whether the inputs hold events. A session knows; among files alone, the first decides."""
    if people.works:
        return people.works[0].noun == "event"
    firsts = [
        (name, contributions[0].source)
        for name, contributions in people.sources.items()
        if contributions
    ]
    firsts += [(EVERYONE, export) for export in exports]
    return any(holds_only_events(path, options, name) for name, path in firsts[:1])


@public
def new_spans(
    session: SessionName,
    *,
    judges: Judges,
    annotators: Annotators = None,
    annotations: TeamExports = None,
    sample_sentences: SampleSentences = None,
    same_label: SameLabel = False,
    double: Double = 0.1,
    seed: Seed = None,
    training: Training = None,
    group: UnixGroup = None,
    documents: Documents = None,
    columns: Columns = None,
    labels: KeepLabels = (),
    layer: Layer = None,
    feature: Feature = None,
    unmarked: UnmarkedDocuments = None,
    duplicates: DuplicateDocuments = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    progress: OnProgress = silent,
) -> Result:
    """Pair annotators' overlapping spans, to learn which matcher decides as a judge does.

    Give `annotators` or `annotations`. Return what `new_events` does.
    """
    with open_call(locals()) as call:
        people, exports = annotators_of(call)
        made = create_span_session(
            session_path(session),
            span_sources(call, people.spans(), exports),
            call.team(),
            sample_sentences=sample_sentences,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))


@public
def new_curation(
    session: SessionName,
    *,
    judges: Judges,
    annotators: Annotators = None,
    annotations: TeamExports = None,
    accept: AcceptRule = "unanimous",
    lone_documents: LoneDocuments = False,
    double: Double = 0,
    seed: Seed = None,
    training: Training = None,
    group: UnixGroup = None,
    documents: Documents = None,
    columns: Columns = None,
    labels: KeepLabels = (),
    layer: Layer = None,
    feature: Feature = None,
    unmarked: UnmarkedDocuments = None,
    duplicates: DuplicateDocuments = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    ignore_unread: IgnoreUnread = False,
    top_level_codes: TopLevelCodes = False,
    lost_zeros: LostZeros = (),
    events: AsEvents = False,
    each: Each = None,
    roles: Roles = None,
    ontology: OntologyName = None,
    progress: OnProgress = silent,
) -> Result:
    """Accept the spans or events that annotators agree on, and make an item of every other site.

    Give `annotators` or `annotations`. Return what `new_events` does.
    """
    with open_call(locals()) as call:
        path, sources = session_path(session), annotators_sources(call)
        team = call.team()
        if isinstance(sources, EventSources):
            made = create_event_curation(
                path, sources, team, accept, seed, progress, lone_documents
            )
        else:
            made = create_curation_session(
                path, sources, team, accept, seed, progress, lone_documents
            )
        return call.result(overview(made.session, made.summary))


@public
def agree(
    *,
    annotators: Annotators = None,
    annotations: TeamExports = None,
    matcher: AgreementMatcher = None,
    same_label: SameLabel = False,
    documents: Documents = None,
    columns: Columns = None,
    labels: KeepLabels = (),
    layer: Layer = None,
    feature: Feature = None,
    unmarked: UnmarkedDocuments = None,
    duplicates: DuplicateDocuments = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    ignore_unread: IgnoreUnread = False,
    top_level_codes: TopLevelCodes = False,
    lost_zeros: LostZeros = (),
    events: AsEvents = False,
    each: Each = None,
    roles: Roles = None,
    ontology: OntologyName = None,
    progress: OnProgress = silent,
) -> Result:
    """Measure precision, recall and F1 between annotators' spans, or between their events.

    Give `annotators` or `annotations`. Return the report.
    """
    with open_call(locals()) as call:
        sources = annotators_sources(call, parses_events=True)
        if not isinstance(sources, EventSources):
            return call.result(span_agreement(sources, matcher, progress))
        fuzzy = choose_matcher(matcher, model, call.optional_file(parses, "parses"))
        report = event_agreement(sources, fuzzy, progress)
        return call.result(report, [] if fuzzy else unused_parser(model, parses))


@public
def score_spans(
    *,
    gold: Gold,
    systems: ScoredSystems,
    matcher: ScoringMatcher = None,
    baseline: GateBaseline = None,
    max_drop: MaxDrop = None,
    errors: ErrorsFile = None,
    force: Force = False,
    seed: RecordedSeed = None,
    documents: Documents = None,
    columns: Columns = None,
    labels: KeepLabels = (),
    layer: Layer = None,
    feature: Feature = None,
    unmarked: UnmarkedDocuments = None,
    duplicates: DuplicateDocuments = None,
    model: Model = None,
    parses: Parses = None,
    encoding: Encoding = None,
    sheets: Sheets = (),
    missing: Missing = None,
    exact_ids: ExactIds = False,
    pool_files: PoolFiles = False,
    progress: OnProgress = silent,
) -> Result:
    """Measure precision, recall and F1 of systems' spans against gold, also by label.

    Return the report.
    """
    with open_call(locals()) as call:
        sides = (
            resolve_people(call, gold, "gold").spans(),
            resolve_people(call, systems, "systems").spans(),
        )
        sources = span_sources(call, {}, [])
        errors_file = call.table_output(errors)
        report = score_spans_against_gold(
            *sides, sources, matcher, seed or 0, progress, errors_file, Gate.of(baseline, max_drop)
        )
        return call.result(report)
