"""Real sessions whose items and verdicts a test spells out."""

from typing import NamedTuple

from msgspec.structs import replace

from adjudica.io.ontology import read_ontology
from adjudica.session.batches import Batch
from adjudica.session.create import Team, create_session
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.records import Answer, Item
from adjudica.session.study import load_study
from adjudica.tasks.events.key import EventKey, EventSettings, SystemDraw
from adjudica.tasks.events.kind import CodedClaim, EventKind, EventKindOptions, Verdict
from tests.support.accent import SYSTEMS

CAMEO = read_ontology()
YES, NO, GARBLED = Verdict("correct"), Verdict("incorrect"), Verdict("garbled")
JUDGES = ("ann", "bo", "cy")


class Event(NamedTuple):
    systems: tuple[str, ...] | str
    """Those that drew it. A string stands for systems with one-letter names."""
    code: str
    answers: tuple[Answer, ...] = ()
    document: str | None = None


def events(systems, code, right=0, wrong=0, undecided=0):
    answers = [(YES,)] * right + [(NO,)] * wrong + [()] * undecided
    return [Event(systems, code, each) for each in answers]


def study_of(path, drawn, populations=None, **settings):
    """Populations, by system and stratum, default to the numbers drawn."""
    items, systems, decisions = [], {}, []
    for number, event in enumerate(drawn):
        name, stratum = f"i{number}", CAMEO.codes[event.code].stratum
        content = CodedClaim(event.code, "A", "B", marks=(), before="", after="")
        document = event.document or name
        items.append(Item(name, stratum, stratum, (stratum, number), document, "Text.", content))
        decisions += [(name, *each) for each in zip(JUDGES, event.answers, strict=False) if each[1]]
        for system in event.systems:
            draws = systems.setdefault(system, {})
            draws.setdefault(stratum, []).append(name)
    for name, draws in systems.items():
        sizes = {stratum: len(draw) for stratum, draw in draws.items()}
        systems[name] = SystemDraw(sizes | (populations or {}).get(name, {}), draws)
    key = EventKey(settings=EventSettings(**settings), inputs=(), seed=1, systems=systems)
    kind = EventKind(CAMEO, EventKindOptions())
    session = create_session(path / "session", kind, Batch(items, {}, key), Team(JUDGES))
    store_decisions(session, decisions)
    return load_study(session)


def paper_study(path):
    """500 items a code, with a disagreement wherever the paper's precision needs half an item."""
    drawn = []
    for name, strata in SYSTEMS.items():
        for stratum, published in strata.items():
            code, other = (each.code for each in CAMEO.subcodes(stratum[:2])[:2])
            size = min(500, published.population)
            right, half = divmod(round(2 * size * published.precision), 2)
            exact = round(right * published.subcode)
            answers = [(replace(YES, subcode=code),)] * exact
            answers += [(replace(YES, subcode=other),)] * (right - exact) + [(YES, NO)] * half
            answers += [(NO,)] * (size - len(answers))
            drawn += [Event((name,), code, each) for each in answers]
    populations = {
        name: {stratum: each.population for stratum, each in strata.items()}
        for name, strata in SYSTEMS.items()
    }
    return study_of(path, drawn, populations, per_code=500)
