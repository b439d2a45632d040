"""Sample sessions of every task, on made-up texts and with a simulated second judge."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from adjudica.compare.corpus import SpanSources
from adjudica.io.common.events import EventContext
from adjudica.io.common.tables import Field
from adjudica.io.events.reading import read_events
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.io.tables.rows import read_rows
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.span import Span
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.folder import Session
from adjudica.session.records import Answer, Item
from adjudica.store.disk import writing
from adjudica.tasks.coding.build import CodingRequest, create_coding_session
from adjudica.tasks.coding.kind import DONE, CodingAnswer, CodingContent
from adjudica.tasks.curation.build.create import create_curation_session
from adjudica.tasks.events.build.create import create_event_session
from adjudica.tasks.events.kind import CORRECT, INCORRECT, RoleClaim, Verdict
from adjudica.tasks.spans.build import create_span_session
from adjudica.tasks.spans.kind import MATCH, NO_MATCH

EVENTS_DATA = Path(__file__).parent / "events_data"
EVENT_SYSTEMS = ("parser", "patterns")
SEED = 1
_TEAM = Team(("you", "simulated"), double=1.0)
"""Both judges have every item, and "simulated" has already answered them all."""

_EVENT_COLUMNS = ("doc_id", "code", "source", "target")
_ANSWER_COLUMNS = ("verdict", "subcode", "specific", "reason", "note")


ROLES_DATA = Path(__file__).parent / "roles_data"
ROLE_SYSTEMS = ("tagger", "prompted")


SPANS_DATA = Path(__file__).parent / "spans_data"
ANNOTATORS = ("first", "second")


_OFFSET_COLUMNS = [f"{role}_{edge}" for role in DYAD for edge in ("start", "end")]


FOLDER = Path("demo-files")
_INPUTS = {
    EVENTS_DATA: ("news.csv", "parser.csv", "patterns.csv"),
    ROLES_DATA: ("gold.jsonl", "prompted.jsonl", "raw.jsonl", "tagger.jsonl"),
    SPANS_DATA: ("first", "second", "parses"),
}


def build_events(path: Path) -> Session:
    """Make a session for judging two systems' CAMEO events."""
    session = create_event_session(
        path,
        {name: [EVENTS_DATA / f"{name}.csv"] for name in EVENT_SYSTEMS},
        _TEAM,
        options=ReadOptions(documents=EVENTS_DATA / "news.csv"),
        seed=SEED,
    ).session
    store_decisions(session, _simulated_verdicts(session))
    return session


def _simulated_verdicts(session: Session) -> Iterator[tuple[str, str, Answer]]:
    ids = {
        (item.doc_id, *session.kind.columns(item).values()): item.id
        for item in session.items.values()
    }
    for _, row in read_rows(
        File.at(EVENTS_DATA / "simulated.csv", ReadOptions()),
        [*map(Field, _EVENT_COLUMNS + _ANSWER_COLUMNS)],
    ):
        answer = replace(session.kind.parse(row), note=row["note"] or "")
        yield ids[tuple(row[name] for name in _EVENT_COLUMNS)], "simulated", answer


def build_roles(path: Path) -> Session:
    """Make a session for judging two systems' events with roles."""
    session = create_event_session(
        path,
        {name: [ROLES_DATA / f"{name}.jsonl"] for name in ROLE_SYSTEMS},
        _TEAM,
        options=ReadOptions(ontology=ROLES_DATA / "ontology.toml"),
        seed=SEED,
    ).session
    store_decisions(session, _simulated_role_verdicts(session))
    return session


def _simulated_role_verdicts(session: Session) -> Iterator[tuple[str, str, Verdict]]:
    """Yield verdicts that accept what the texts were written to say."""
    records = read_events(ROLES_DATA / "gold.jsonl", EventContext())
    gold = {_event_key(event): event for record in records for event in record.document.events}
    for item in session.items.values():
        event = cast(RoleClaim, item.content).event
        verdict = Verdict(INCORRECT)
        if gold_event := gold.get(_event_key(event)):
            right = {(argument.role, argument.text) for argument in gold_event.arguments}
            numbered = enumerate(event.arguments, 1)
            wrong = tuple(
                n for n, argument in numbered if (argument.role, argument.text) not in right
            )
            verdict = Verdict(INCORRECT, wrong_arguments=wrong) if wrong else Verdict(CORRECT)
        yield item.id, "simulated", verdict


def _event_key(event: Event) -> tuple[str, str]:
    return event.type, event.parts[0].text


def build_spans(path: Path) -> Session:
    """Make a session for judging pairs of overlapping spans."""
    sources = SpanSources(
        {name: [SPANS_DATA / name] for name in ANNOTATORS}, parses=SPANS_DATA / "parses"
    )
    session = create_span_session(path, sources, _TEAM, seed=SEED).session
    store_decisions(session, _simulated_matches(session))
    return session


def build_curation(path: Path) -> Session:
    """Make a session for settling two annotators' spans, with one curator."""
    sources = SpanSources({name: [SPANS_DATA / name] for name in ANNOTATORS})
    return create_curation_session(path, sources, Team(["you"], double=0.0), seed=SEED).session


def _simulated_matches(session: Session) -> Iterator[tuple[str, str, Answer]]:
    """Yield verdicts that accept the pairs that were written to mark one mention."""
    rows = read_rows(
        File.at(SPANS_DATA / "matches.csv", ReadOptions()), [Field("one"), Field("other")]
    )
    matches = {frozenset(row.values()) for _, row in rows}
    for item in session.items.values():
        texts = frozenset(session.kind.columns(item).values())
        yield item.id, "simulated", Answer(MATCH if texts in matches else NO_MATCH)


def build_coding(path: Path) -> Session:
    """Make a session for coding events in documents."""
    session = create_coding_session(
        path, CodingRequest(ReadOptions(documents=EVENTS_DATA / "news.csv")), _TEAM, seed=SEED
    ).session
    answers = (
        (
            item.id,
            "simulated",
            session.kind.validate(item, CodingAnswer(DONE, tuple(_simulated_events(item)))),
        )
        for item in cast(dict[str, Item[CodingContent]], session.items).values()
    )
    store_decisions(session, answers)
    return session


def _simulated_events(item: Item[CodingContent]) -> Iterator[Event]:
    """Yield what the sample's made-up parser found in a document."""
    fields = [Field(name) for name in ("doc_id", "sentence_number", "code", *_OFFSET_COLUMNS)]
    for _, row in read_rows(File.at(EVENTS_DATA / "parser.csv", ReadOptions()), fields):
        if row["doc_id"] == item.doc_id and all(row.values()):
            start = item.content.starts[int(str(row["sentence_number"])) - 1]
            offsets = tuple(start + int(str(row[name])) for name in _OFFSET_COLUMNS)
            places = zip(DYAD, [(offsets[0], offsets[1]), (offsets[2], offsets[3])], strict=True)
            yield Event(str(row["code"]), tuple(Argument(r, "", Span((at,))) for r, at in places))


def copy_sample_files() -> list[str]:
    """Copy the sample inputs into `FOLDER`, and return their names. Existing files are kept."""
    with writing(FOLDER):
        FOLDER.mkdir(exist_ok=True)
        for folder, names in _INPUTS.items():
            for name in (name for name in names if not (FOLDER / name).exists()):
                copy = shutil.copytree if (folder / name).is_dir() else shutil.copyfile
                copy(folder / name, FOLDER / name)
    return [name for names in _INPUTS.values() for name in names]
