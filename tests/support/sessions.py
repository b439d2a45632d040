"""Sessions of any size on made-up text, for benchmarks and tests."""

import json
import random
from itertools import cycle, islice

from msgspec import UNSET

import adjudica
from adjudica.io.ontology import read_ontology
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.ontology import Code, Ontology, Role, Stratum
from adjudica.model.span import Span
from adjudica.session.author import Author, Revision
from adjudica.session.batches import Batch
from adjudica.session.create import Team, create_session
from adjudica.session.ledger import journal_name
from adjudica.session.records import Item
from adjudica.tasks.events.key import EventKey, EventSettings, SystemDraw
from adjudica.tasks.events.kind import (
    CodedClaim,
    EventKind,
    EventKindOptions,
    RoleClaim,
    RoleEventKind,
    Verdict,
)
from adjudica.tasks.kinds import open_session
from tests.support.reading import file_at

CAMEO = read_ontology()
SYSTEMS = ("secret-one", "secret-two")
ROLES = ("Attacker", "Target", "Instrument", "Place")
ATTACKS = Ontology(
    "attacks",
    "",
    (Code("Attack", "Attack", None, "Attack", "Attack", (Role("Target", "Who or what is hit."),)),),
    (Stratum("Attack", "Attack", "Somebody uses force."), Stratum("other", "other", "")),
    (),
    (),
    others="other",
)
_REST = "said on Monday that the two sides had met near the border and would go on talking, " * 2


def word(number):
    """What the sentence of the item at this place, and nothing else on the screen, starts with."""
    return f"Item{number}x"


def _sentence(number):
    """Lengths vary as in news, because a change of height costs the screen a new layout."""
    return f"{word(number)} {(_REST * 2)[: random.Random(number).randint(60, 300)]}"


def event_session(path, count, judges=("ann",), double=0.0, strata=1, texts=(), cues=UNSET, **team):
    """Items i0, i1 and so on, in judging order, drawn by the two systems in turn."""
    names = list(CAMEO.strata)[:strata]
    items, draws = [], {system: {name: [] for name in names} for system in SYSTEMS}
    for number in range(count):
        stratum = names[number * strata // count]
        text = texts[number] if number < len(texts) else _sentence(number)
        event = f"{stratum[:2]}0", "Military (Peru)", "Chile"
        content = CodedClaim(*event, marks=((0, 4, "source"),), before=_REST, after=_REST)
        document = f"hidden-doc-{number // 2}"
        items.append(Item(f"i{number}", stratum, stratum, (number,), document, text, content))
        draws[SYSTEMS[number % 2]][stratum].append(f"i{number}")
    systems = {
        system: SystemDraw({name: 40 * len(own[name]) for name in own}, own)
        for system, own in draws.items()
    }
    key = EventKey(
        settings=EventSettings(per_code=500), inputs=(), seed=987654321, systems=systems, cues=cues
    )
    return create_session(
        path,
        EventKind(CAMEO, EventKindOptions()),
        Batch(items, key=key),
        _team(judges, double, **team),
    )


def role_item(number, text, event, group="Attack", before="", after=""):
    content = RoleClaim(event, before=before, after=after)
    return Item(f"i{number}", group, group, (number,), f"hidden-doc-{number // 2}", text, content)


def role_event(number, arguments=None, words=0):
    """A text and its event, with one to five arguments unless told, among so many more words."""
    count = number % 5 + 1 if arguments is None else arguments
    filler = " ".join(islice(cycle(_REST.split()), words // (count + 1)))
    values = [f"the party{place}of{number}" for place in range(1, count + 1)]
    text = f" {filler} ".join([f"{_sentence(number)} shelled", *values, "at dawn."])

    def span(value):
        return Span(((text.index(value), text.index(value) + len(value)),))

    found = (Argument(role, value, span(value)) for role, value in zip(cycle(ROLES), values))
    return text, Event("Attack", tuple(found), Trigger("shelled", span("shelled")))


def role_session(path, events, judges=("ann",), double=0.0, **team):
    """Like `event_session`, from pairs of a text and an event with roles."""
    items = [role_item(n, *pair, before=_REST, after=_REST) for n, pair in enumerate(events)]
    systems = {
        system: SystemDraw({"Attack": 40 * len(drawn)}, {"Attack": drawn})
        for place, system in enumerate(SYSTEMS)
        if (drawn := [item.id for item in items[place::2]])
    }
    key = EventKey(settings=EventSettings(per_code=500), inputs=(), seed=987654321, systems=systems)
    kind = RoleEventKind(ATTACKS, EventKindOptions())
    return create_session(path, kind, Batch(items, key=key), _team(judges, double, **team))


def curation_session(path, texts, annotators, judges=("ann",), **options):
    """`annotators` has each one's spans by document, as `texts` has the text."""
    files = {name: path.with_name(f"{path.name}-{name}.jsonl") for name in annotators}
    for name, own in annotators.items():
        spans = {
            doc: [{"ranges": span.ranges, "label": span.label} for span in own.get(doc, ())]
            for doc in texts
        }
        rows = ({"doc_id": doc, "text": texts[doc], "spans": spans[doc]} for doc in texts)
        files[name].write_text("".join(json.dumps(row) + "\n" for row in rows))
    adjudica.new_curation(path, annotators=files, judges=judges, seed=1, **options)
    return open_session(path)


def long_curation(path, count):
    """One document. Each sentence has a span that one annotator marked, and three agreed."""
    text, agreed, single = "", [], []
    for number in range(count):
        at = len(text) + len(word(number))
        single.append(Span(((len(text), at),), "PER"))
        agreed += [Span(((at + a, at + b),), "MISC") for a, b in ((1, 5), (9, 15), (25, 34))]
        text += f"{_sentence(number).strip()}.\n"
    annotators = {SYSTEMS[0]: {"long": agreed + single}, SYSTEMS[1]: {"long": agreed}}
    return curation_session(path, {"long": text}, annotators)


def fill(session, judge, items, times=1):
    """Store seeded verdicts as a judge's own, a line each. Each is changed `times` - 1 times."""
    chance = random.Random(judge)
    with Author(session, journal_name("judge", judge), judge) as author:
        for item in items:
            for _ in range(times):
                right = Verdict("correct", item.content.code, True)
                answer = right if chance.random() < 0.7 else Verdict("incorrect")
                author.decide([Revision(item.id, answer)], "verdict", 6.0)


def _team(judges, double, group=None, training=None):
    return Team(judges, double, group, training and file_at(training))
