"""Comparing annotators' spans, with judges or without."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack, get_args

from adjudica.analyses.agree.run import corpus_agreement
from adjudica.analyses.score.spans.run import score_against_gold
from adjudica.api.arguments import check_choice, check_positive, checked
from adjudica.api.call import Call, calling, listed, path_of
from adjudica.api.overview import overview, team_of
from adjudica.api.values import Data, File, FileReading, Result, SpanFiles, SpanReading
from adjudica.base.errors import InputError
from adjudica.base.progress import Progress, silent
from adjudica.formats.spans.annotations import SpanOptions
from adjudica.matching.corpus import Sources, check_one_parser
from adjudica.session.folder import session_path
from adjudica.tasks.curation.build.create import create_curation_session
from adjudica.tasks.curation.key import Accept
from adjudica.tasks.spans.build.create import create_span_session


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
        made = create_span_session(
            session_path(session),
            _sources(call, **reading),
            team_of(call, judges, double, group, training),
            sample_sentences=sample_sentences,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary), warnings=made.warnings)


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
    **reading: Unpack[SpanReading],
) -> Result:
    """Accept the spans that annotators agree on, and make an item of every other site.

    Give `annotators`, a mapping from each name to their work, or `annotations` that name theirs.
    """
    check_choice("accept", accept, get_args(Accept))
    if reading.get("same_label"):
        raise InputError("Curation always compares labels.", remedy="Leave out --same-label.")
    with calling(reading) as call:
        made = create_curation_session(
            session_path(session),
            _sources(call, **reading),
            team_of(call, judges, double, group, training),
            accept=accept,
            seed=seed,
            progress=progress,
        )
        return call.result(overview(made.session, made.summary), made.warnings)


@checked
def agree(
    *, matcher: str | None = None, progress: Progress = silent, **reading: Unpack[SpanReading]
) -> Result:
    """Measure precision, recall and F1 between annotators' spans.

    Give `annotators`, a mapping from each name to their work, or `annotations` that name theirs.
    `matcher` is a name such as "exact" or "dice-heads:0.8".
    """
    with calling(reading) as call:
        return call.result(corpus_agreement(_sources(call, **reading), matcher, progress))


@checked
def score_spans(
    *,
    gold: Mapping[str, Data],
    systems: Mapping[str, Data],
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
        sides = call.named(gold, "gold"), call.named(systems, "systems")
        sources = _sources(call, **reading)
        return call.result(score_against_gold(*sides, sources, matcher, seed, progress))


def _sources(
    call: Call,
    *,
    annotators: Mapping[str, Data] | None = None,
    annotations: Data | None = None,
    documents: Data | None = None,
    columns: Mapping[str, str] | None = None,
    labels: Iterable[str] = (),
    layer: str | None = None,
    feature: str | None = None,
    same_label: bool = False,
    model: str | None = None,
    parses: File | None = None,
    **files: Unpack[FileReading],
) -> Sources:
    check_one_parser(model, parses)
    texts = call.file(documents, "documents", "doc_id", "text")
    return Sources(
        call.named(annotators, "annotators"),
        call.files(annotations, "annotations"),
        SpanOptions(texts, columns or {}, listed(labels), layer, feature),
        model,
        path_of(parses),
        same_label,
        files.get("encoding"),
        call.tables.sheets,
        call.tables.missing,
    )
