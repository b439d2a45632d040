"""Sample sessions: two made-up annotators' spans in made-up news, and a simulated second judge."""

from collections.abc import Iterator
from pathlib import Path

from adjudica.formats.tables.read import Field, read_rows
from adjudica.matching.corpus import SpanSources
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.folder import Session
from adjudica.session.items import Answer
from adjudica.tasks.curation.build.create import create_curation_session
from adjudica.tasks.spans.build.create import create_span_session
from adjudica.tasks.spans.kind import MATCH, NO_MATCH

DATA = Path(__file__).parent / "spans_data"
ANNOTATORS = ("first", "second")
SEED = 1


def build(path: Path) -> Session:
    """Make the session. "you" has every pair to judge, and "simulated" has judged them all."""
    sources = SpanSources({name: [DATA / name] for name in ANNOTATORS}, parses=DATA / "parses")
    team = Team(["you", "simulated"], double=1.0)
    session = create_span_session(path, sources, team, seed=SEED).session
    store_decisions(session, _simulated(session))
    return session


def build_curation(path: Path) -> Session:
    sources = SpanSources({name: [DATA / name] for name in ANNOTATORS})
    return create_curation_session(path, sources, Team(["you"], double=0.0), seed=SEED).session


def _simulated(session: Session) -> Iterator[tuple[str, str, Answer]]:
    """The simulated judge accepts the pairs that were written to mark one mention."""
    rows = read_rows(DATA / "matches.csv", [Field("one"), Field("other")])
    matches = {frozenset(row.values()) for _, row in rows}
    for item in session.items.values():
        texts = frozenset(session.kind.columns(item).values())
        yield item.id, "simulated", Answer(MATCH if texts in matches else NO_MATCH)
