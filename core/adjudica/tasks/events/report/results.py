"""The precision report of an event session."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from msgspec.structs import asdict

from adjudica.base.text import plural
from adjudica.reports.blocks import Block, Cell, Paragraph, Report, Section, Table
from adjudica.session.folder import Session
from adjudica.session.results import ExportRow, Prompts, Results
from adjudica.session.study import Study
from adjudica.tasks.events.blinding import remaining_cues
from adjudica.tasks.events.key import EventKey, EventSettings
from adjudica.tasks.events.kind import Claim, EventKind, RoleEventKind, TripleKind, Verdict
from adjudica.tasks.events.prompt import prompt, prompt_template
from adjudica.tasks.events.report import roles, tables, triples
from adjudica.tasks.events.report.summary import (
    corrected_section,
    coverage_warnings,
    describe_cues,
    judge_cautions,
    ranking_line,
    summarize,
)
from adjudica.tasks.events.report.tables import ScoresBySystem, conditions
from adjudica.tasks.events.report.versions import (
    describe_latest,
    version_blocks,
    version_examples,
    versions,
)
from adjudica.tasks.events.scores.corrected import corrected_scores
from adjudica.tasks.events.scores.study import StudyScores, headlines, scores

_SCORING = (
    "An item's credit is the mean of its verdicts. A {0}'s precision is its credit over its "
    "judged items, garbled ones aside. Overall precision weights {0}s by the system's number of "
    "{1}s in them; macro precision is their plain mean. Estimated correct {1}s are that number "
    "times credit over judged items, garbled ones included. Intervals are 95% Clopper-Pearson, or "
    "Korn-Graubard for weighted means, on an effective count that allows for {1}s from one "
    "document, with no finite-population correction."
)
_TESTING = (
    "Systems' whole outputs are compared by a two-sided t test with a continuity correction, which "
    "takes in the covariance from shared items and documents."
)
_TESTING_STRATA = (
    "Where their {0}s differ, a second test is of those that both have. Holm's correction runs "
    "over each pair's {0}s."
)
_UNFINISHED = (
    "Not every drawn item was judged. Within a {0}, items that arrived together and were drawn by "
    "the same systems are estimated on their own, and intervals allow any value where no verdict "
    "speaks."
)
_ASSISTED = (
    "Assisted precision takes {} as control variates within strata, with slopes fitted on the "
    "people's other verdicts (prediction-powered inference). Where a model judged a sample, the "
    "error of its mean enters the interval. The assisted estimates decide the overall comparisons."
)
_LOOKING = (
    "As results could be read before the end, the deciding tests are confidence sequences with a "
    "normal mixture boundary, which hold at every look."
)
_ROLE_JUDGING = (
    "A judge read each event's type, any trigger and its numbered arguments beside the text, and "
    "said that all was right, that the text reports no such event, or which arguments were wrong. "
    "An event was correct as a whole only if all was right. Arguments that a system left out were "
    "not judged."
)
_ROLE_SCORING = (
    "Event precision is scored alike, but also credits a real event with wrong arguments. Argument "
    "precision is the weighted number of right arguments over that of all arguments, both in real "
    "events. Its Korn-Graubard interval takes a linearised variance by document, which allows for "
    "the arguments of one event. Arguments an event are counted in every drawn event, judged or "
    "not. They and estimated correct arguments have gamma intervals."
)


def methods(
    systems: ScoresBySystem, settings: EventSettings, kind: EventKind, unblinding: Sequence[str]
) -> Iterator[Block]:
    """Describe the draw, the judging and the scoring, as a paper would."""
    yield Paragraph(" ".join(_drawing(systems, settings, kind)))
    yield Paragraph(" ".join([*_judging(settings, kind), *unblinding]))
    yield Paragraph(" ".join(_scoring(kind, systems, settings)).format(kind.group_noun, kind.noun))


def _scoring(kind: EventKind, systems: ScoresBySystem, settings: EventSettings) -> Iterator[str]:
    compared, provisional = len(systems) > 1, any(system.provisional for system in systems.values())
    yield _SCORING if kind.ontology.code_list else triples.SCORING
    if provisional:
        yield _UNFINISHED
    if sources := dict.fromkeys(s for system in systems.values() for s in system.assisted_by):
        yield _ASSISTED.format(" and ".join(sources))
    if has_roles := type(kind) is RoleEventKind:
        yield _ROLE_SCORING
    if compared:
        yield f"{_TESTING} {_TESTING_STRATA}" if kind.ontology.code_list else _TESTING
    if compared and (provisional or settings.top_ups):
        yield _LOOKING
    if compared and has_roles:
        yield "It runs apart for each of the three precisions, and again over the pair's roles."


def _drawing(systems: ScoresBySystem, settings: EventSettings, kind: EventKind) -> Iterator[str]:
    stratum = kind.group_noun
    noun = "condition" if settings.conditions else "system"
    if subset := settings.subset:
        yield f"The study covers only {subset}."
    if first := settings.first_sentences:
        yield f"Only the first {plural(first, 'sentence')} of each document counted."
    if excluded := settings.exclude_codes:
        yield f"These {stratum}s were left out: {', '.join(excluded)}."
    yield _design(systems, noun, kind)
    drawn = (f"{s.sampled:,} of {s.population:,} for {name}" for name, s in systems.items())
    yield f"That gave {'; '.join(drawn)}."
    if len(systems) > 1:
        yield (
            f"{kind.a_noun.capitalize()} drawn for several {noun}s was judged once, and counts "
            "only for those whose own draw holds it."
        )


def _design(systems: ScoresBySystem, noun: str, kind: EventKind) -> str:
    """Describe the draws as they are, since top-ups may have passed the first settings."""
    codes = [code for system in systems.values() for code in system.codes.values()]
    partial = {code.sampled for code in codes if code.sampled < code.population}
    if not partial:
        return f"Every distinct {kind.noun} of each {noun} was taken."
    start, stratum = f"Each {noun}'s distinct {kind.noun}s were drawn at random", kind.group_noun
    if not kind.ontology.code_list:
        return f"{start}, whatever their {stratum}."
    start += f" within {stratum}s"
    if min(partial) == max(code.sampled for code in codes):
        return f"{start}: {min(partial):,} from each, or all where there were fewer."
    return (
        f"{start}, in numbers set by the {stratum}s' sizes alone so as to narrow the overall "
        f"interval: at least {min(partial):,} from each, or all where there were fewer."
    )


def _judging(settings: EventSettings, kind: EventKind) -> Iterator[str]:
    ontology = kind.ontology
    order = "by document and sentence" if settings.order == "document" else "shuffled"
    turns = " in small rounds" if settings.order == "rounds" else ""
    if ontology.code_list:
        yield f"Items came one {kind.group_noun} at a time{turns}, {order}."
    else:
        yield f"Relations are free text, so all counted as one stratum. Items came {order}."
    if settings.plain_text:
        yield "Every sentence was shown in one untokenised form."
    if settings.spell_actors:
        yield "Actor codes were spelt out."
    if settings.conditions:
        yield "The events of every condition were judged in the original text."
    if isinstance(kind, RoleEventKind):
        yield triples.JUDGING if isinstance(kind, TripleKind) else _ROLE_JUDGING
        return
    yield (
        f"An event was correct if it had the right source, target and top-level {ontology.name} "
        "code."
    )
    if groups := ", ".join(map("/".join, ontology.related_groups)):
        yield f"Related codes counted as right for each other: {groups}."


def score(study: Study[Claim, Verdict]) -> Report:
    """Build the report of an event session."""
    study_scores, kind = scores(study), cast(EventKind, study.session.kind)
    settings, corrected = study.session.key_as(EventKey).settings, corrected_scores(study)
    systems = study_scores.systems
    cues = remaining_cues(study.session)
    # The answer is kept short, so Methods is where a reader finds them all.
    unblinding, every_cue = describe_cues(cues, 5), describe_cues(cues, len(cues))
    summary = summarize(study_scores, kind, settings, corrected)
    title, build_sections = _LAYOUTS[type(kind)]
    blocks_by_title = build_sections(study_scores, kind)
    waiting = (Paragraph(text, True) for text in coverage_warnings(systems, kind, settings.order))
    answers = _answer_counts(study.session.key_as(EventKey))
    history = versions(study, study_scores)
    examples = [*version_examples(history), *tables.examples(systems, kind)]
    parts = {
        "Precision": [*blocks_by_title.pop("Precision"), *waiting],
        "Versions": version_blocks(history, systems, kind),
        "Conditions": blocks_by_title.pop("Conditions"),
        "What to fix": tables.error_sources(systems, kind),
        **blocks_by_title,
        "Answers": _answer_tables(answers),
        "Planning": tables.planning(systems, kind.group_noun),
    }
    sections = [
        corrected_section(corrected),
        *(Section(title, list(blocks)) for title, blocks in parts.items()),
        Section("Examples", examples, unblinds=True),
        Section("Methods", list(methods(systems, settings, kind, every_cue))),
    ]
    return Report(
        title,
        asdict(study_scores)
        | {
            "cautions": [*judge_cautions(study_scores), *roles.cautions(study_scores), *unblinding],
            "corrected": corrected,
        }
        | ({"counts": answers} if answers else {})
        | ({"versions": history} if history else {}),
        [section for section in sections if section.blocks],
        ranking_line(study_scores.ranking),
        summary._replace(
            sentences=[*summary.sentences, *describe_latest(history, kind), *unblinding]
        ),
    )


def _answer_counts(key: EventKey) -> dict[str, dict[str, float]]:
    """Return the counts of each system that is a language model, as `score events` names them."""
    return {
        name: {
            "answers": system.answers,
            "unreadable_answers": system.unreadable_answers,
            "unreadable_share": system.unreadable_answers / system.answers,
        }
        for name, system in key.systems.items()
        if system.answers
    }


def _answer_tables(counts: Mapping[str, Mapping[str, float]]) -> Iterator[Table]:
    rows: list[list[Cell]] = [
        [name, int(c["answers"]), int(c["unreadable_answers"]), f"{c['unreadable_share']:.1%}"]
        for name, c in counts.items()
    ]
    note = "Precision covers only the events that could be read."
    if rows:
        yield Table("", ["System", "Answers", "Unreadable", "Share"], rows, note)


def _cameo_sections(study_scores: StudyScores, kind: EventKind) -> dict[str, Iterable[Block]]:
    return {
        "Precision": tables.precision(study_scores.systems, kind),
        "Conditions": conditions(study_scores, kind.group_noun),
        "Correct events": tables.correct_events(study_scores, kind),
        "Comparisons": tables.comparisons(study_scores.comparisons, kind),
        "Subcodes": tables.subcodes(study_scores, kind),
        "Errors": tables.errors(study_scores.systems),
    }


_LAYOUTS = {
    EventKind: ("Event precision", _cameo_sections),
    RoleEventKind: ("Precision of events and their arguments", roles.sections),
    TripleKind: ("Precision of triples", triples.sections),
}


def _item_owners(session: Session) -> dict[str, ExportRow]:
    key = session.key_as(EventKey)
    systems: dict[str, list[str]] = {item: [] for item in session.items}
    for name, system in key.systems.items():
        for item in system.items:
            systems[item].append(name)
    return {item: {"systems": systems[key.repeats.get(item, item)]} for item in systems}


ROLE_RESULTS = Results(
    score, headlines, whose=_item_owners, prompts=Prompts(prompt_template, prompt)
)
RESULTS = dataclasses.replace(ROLE_RESULTS, rulings_note="The ACCENT study saw about 43%.")
