"""Comparing annotators' spans, with judges or without."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack, get_args

from adjudica.analyses.agree.events import event_agreement
from adjudica.analyses.agree.spans import span_agreement
from adjudica.analyses.score.matcher import choose_matcher
from adjudica.analyses.score.spans import score_spans_against_gold
from adjudica.api.annotators import annotators_of, annotators_sources, span_sources
from adjudica.api.arguments import check_choice, check_positive, checked
from adjudica.api.call import calling
from adjudica.api.overview import overview, team_of
from adjudica.api.people import resolve
from adjudica.api.values import Data, MarkReading, People, Result, SpanFiles, SpanReading
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.compare.corpus import unused_parser
from adjudica.session.folder import session_path
from adjudica.tasks.curation.build.create import create_curation_session, create_event_curation
from adjudica.tasks.curation.build.event_reading import EventSources
from adjudica.tasks.curation.key import Accept
from adjudica.tasks.spans.build import create_span_session


@checked
def new_spans(
    session: str | Path,
    *,
    judges: Iterable[str],
    sample_sentences: int | None = None,
    double: float = 0.1,
    seed: int | None = None,
    training: Data | None = None,
    group: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[SpanReading],
) -> Result:
    """Pair annotators' overlapping spans, to learn which matcher decides as a judge does.

    Give `annotators`, a mapping from each name to their work, or `annotations` that name theirs.
    """
    check_positive(sample_sentences=sample_sentences)
    with calling(reading) as call:
        people, exports = annotators_of(call, reading)
        made = create_span_session(
            session_path(session),
            span_sources(call, people.spans(), exports, reading),
            team_of(call, judges, double, group, training),
            sample_sentences=sample_sentences,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary))


@checked
def new_curation(
    session: str | Path,
    *,
    judges: Iterable[str],
    accept: Accept = "unanimous",
    double: float = 0,
    seed: int | None = None,
    training: Data | None = None,
    group: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[MarkReading],
) -> Result:
    """Accept the spans or events that annotators agree on, and make an item of every other site.

    Give `annotators`, a mapping from each name to their work, or `annotations` that name theirs.
    `events` takes those of files that hold spans too.
    """
    check_choice("accept", accept, get_args(Accept))
    if reading.get("same_label"):
        raise InputError("Curation always compares labels.", remedy="Leave out --same-label.")
    with calling(reading) as call:
        path, sources = session_path(session), annotators_sources(call, reading)
        team = team_of(call, judges, double, group, training)
        if isinstance(sources, EventSources):
            made = create_event_curation(path, sources, team, accept, seed, progress)
        else:
            made = create_curation_session(path, sources, team, accept, seed, progress)
        return call.result(overview(made.session, made.summary))


@checked
def agree(
    *, matcher: str | None = None, progress: Progress = silent, **reading: Unpack[MarkReading]
) -> Result:
    """Measure precision, recall and F1 between annotators' spans, or between their events.

    Give `annotators`, a mapping from each name to their work, or `annotations` that name theirs.
    `matcher` is a name such as "exact" or "dice-heads:0.8".
    """
    with calling(reading) as call:
        sources = annotators_sources(call, reading, parses_events=True)
        if not isinstance(sources, EventSources):
            return call.result(span_agreement(sources, matcher, progress))
        model, parses = reading.get("model"), reading.get("parses")
        fuzzy = choose_matcher(matcher, model, call.optional_file(parses, "parses"))
        report = event_agreement(sources, fuzzy, progress)
        return call.result(report, [] if fuzzy else unused_parser(model, parses))


@checked
def score_spans(
    *,
    gold: People,
    systems: People,
    matcher: str | Path | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **reading: Unpack[SpanFiles],
) -> Result:
    """Measure precision, recall and F1 of systems' spans against gold, also by label.

    `matcher` is a name such as "dice-tokens:0.8", or a span session, which stands for the matcher
    that it recommends. With none, offsets must be equal.
    """
    with calling(reading) as call:
        sides = resolve(call, gold, "gold").spans(), resolve(call, systems, "systems").spans()
        sources = span_sources(call, {}, [], reading)
        return call.result(score_spans_against_gold(*sides, sources, matcher, seed, progress))
