"""A sample session: made-up news to code, and a simulated second coder."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from adjudica.demo.events import DATA
from adjudica.formats.tables.read import Field, read_rows
from adjudica.model.event import DYAD, Argument, Event
from adjudica.model.span import Span
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.folder import Session
from adjudica.session.items import Item
from adjudica.tasks.coding.build.create import CodingRequest, create_coding_session
from adjudica.tasks.coding.kind import DONE, CodingAnswer, CodingContent

SEED = 1
_OFFSETS = [f"{role}_{edge}" for role in DYAD for edge in ("start", "end")]


def build(path: Path) -> Session:
    """Make the session. "you" has every document to code, and "simulated" has finished them all."""
    team = Team(["you", "simulated"], double=1.0)
    session = create_coding_session(path, CodingRequest(DATA / "news.csv"), team, seed=SEED).session
    answers = (
        (item.id, "simulated", session.kind.checked(item, CodingAnswer(DONE, tuple(_events(item)))))
        for item in cast(dict[str, Item[CodingContent]], session.items).values()
    )
    store_decisions(session, answers)
    return session


def _events(item: Item[CodingContent]) -> Iterator[Event]:
    """The simulated coder marks what the sample's made-up parser found."""
    fields = [Field(name) for name in ("doc_id", "sentence_number", "code", *_OFFSETS)]
    for _, row in read_rows(DATA / "parser.csv", fields):
        if row["doc_id"] == item.doc_id and all(row.values()):
            start = item.content.starts[int(str(row["sentence_number"])) - 1]
            a, b, c, d = (start + int(str(row[name])) for name in _OFFSETS)
            places = zip(DYAD, [(a, b), (c, d)], strict=True)
            yield Event(str(row["code"]), tuple(Argument(r, "", Span((at,))) for r, at in places))
