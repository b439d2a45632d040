import csv
import random

import pytest
from msgspec.structs import replace
from scipy.stats import fisher_exact

from adjudica.base.diagnostics import messages
from adjudica.base.hashes import item_id
from adjudica.io.ontology import read_ontology
from adjudica.sampling.actors import ActorNames
from adjudica.session.records import Item
from adjudica.tasks.events.blinding import Cues, CueShare, fisher_p
from adjudica.tasks.events.key import EventKey, EventSettings, SystemDraw
from adjudica.tasks.events.kind import CodedClaim
from adjudica.text.detokenize import detokenize

CAMEO = read_ontology()
SENTENCE = "Police arrested two students, officials said."


def event(number, text=SENTENCE, **fields):
    content = {"code": "173", "source": "Iraq", "target": "Iran"}
    content |= {"before": "", "after": "", "marks": [], **fields}
    return Item(item_id(1, number), "17", "17", [], "doc", text, CodedClaim(**content))


def events(name, count=30, **fields):
    return [event((name, number), **fields) for number in range(count)]


def warned(**systems):
    items = [item for system_items in systems.values() for item in system_items]
    draws = {name: SystemDraw({}, {"": [i.id for i in drawn]}) for name, drawn in systems.items()}
    key = EventKey(settings=EventSettings(), inputs=(), seed=1, systems=draws)
    return "\n".join(messages(Cues(items, key, CAMEO).diagnostics(key)))


@pytest.mark.parametrize(
    ("fields", "cue", "example", "remedy"),
    [
        ({"text": "Police came , he said ."}, "tokenised text", "came ,", "--plain-text"),
        ({"text": r"Police\ncame."}, r"literal \n", r"Police\ncame", "--plain-text"),
        ({"text": '"Police came."'}, "wrapping quotes", '"Police', "--plain-text"),
        ({"text": SENTENCE.lower()}, "text in lower case", "police", "--documents"),
        ({"text": SENTENCE.upper()}, "text in capitals", "POLICE", "--documents"),
        ({"text": SENTENCE + " They left."}, "several sentences", "They left", "No option"),
        ({"before": "It rained."}, "neighbouring sentences", "It rained.", "--documents"),
        ({"source": "IRQCOP"}, "actor codes", "IRQCOP", "--spell-actors"),
        ({"source": "IRAQ"}, "actors in capitals", "IRAQ", "--actor-names FILE"),
        ({"source": "iraq"}, "actors in lower case", "iraq", "--actor-names FILE"),
        ({"source": "Police (Iraq)"}, "its actor in brackets", "Police (", "--actor-names FILE"),
        ({"source": "Republic of Iraq"}, "“Republic of Iraq”", "", "--actor-names FILE"),
        ({"target": ""}, "no target", "Police", "No option"),
        ({"code": "17"}, "top-level code with no subcode", "17", "No option"),
        ({"marks": [[0, 6, "source"]]}, "actors marked in the sentence", "Police", "No option"),
    ],
)
def test_a_cue_is_named_with_an_example_and_its_remedy(fields, cue, example, remedy):
    warnings = warned(a=events("a"), b=events("b"), odd=events("odd", **fields))
    [line] = [line for line in warnings.splitlines() if f"{cue}: 100% of odd, 0% of" in line]
    assert example in line.partition("as in: ")[2]
    assert remedy in warnings


@pytest.mark.parametrize("table", [(3, 1, 1, 3), (47, 153, 0, 657), (0, 9, 9, 0), (90, 10, 70, 30)])
def test_fishers_test_equals_scipys(table):
    a, b, c, d = table
    expected = fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
    assert fisher_p(CueShare("x", a, a + b), CueShare("y", c, c + d)) == pytest.approx(
        expected, rel=1e-9, abs=0
    )


def test_a_handful_of_items_is_enough_when_all_show_the_cue():
    assert "actor codes" in warned(a=events("a", 7), b=events("b", 7, source="IRQ"))


def test_a_cue_that_chance_explains_is_no_warning():
    assert not warned(a=events("a"), b=events("b", 26) + events("c", 4, target=""))


@pytest.mark.parametrize(("in_a", "in_b"), [(0, 40), (400, 600)])
def test_a_rare_or_weak_cue_is_no_warning_however_certain(in_a, in_b):
    def system(name, missing):
        return events(name, 1000 - missing) + events(name * 2, missing, target="")

    assert not warned(a=system("a", in_a), b=system("b", in_b))


def test_shared_items_do_not_hide_a_cue_in_the_rest():
    both = events("both", 500)
    assert "no target: 100% of b" in warned(a=both + events("a"), b=both + events("b", target=""))


def test_one_system_or_two_equal_ones_give_no_warning():
    system_items = events("a", source="IRQCOP")
    assert not warned(a=system_items)
    assert not warned(a=system_items, b=system_items, empty=[])


def test_examples_cannot_steer_the_terminal():
    warnings = warned(a=events("a"), b=events("b", text="\x1b[2J , he said ."))
    assert "␛[2J" in warnings


def named(row, role):
    agent, actor = row[f"{role}_agent_name"], row[f"{role}_actor_name"]
    return f"{agent} ({actor})" if agent else actor


def real(shared, name):
    """The items that a file of real events would give."""
    with (shared / "events" / name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="," if name.endswith(".csv") else "\t"))
    fields = {
        ACCENT: lambda r: (r["text"], r["code"], named(r, "source"), named(r, "target")),
        PETRARCH: lambda r: (r["text"], r["code"], r["source"], r["target"]),
        GOLD: lambda r: (r["text"], r["cameo_code"], r["source_code"], r["target_code"]),
        ICEWS: lambda r: (SENTENCE, r["CAMEO Code"], r["Source Name"], r["Target Name"]),
    }[name]
    return [
        event((name, number), text, code=code, source=source, target=target)
        for number, (text, code, source, target) in enumerate(map(fields, rows))
    ]


ACCENT, PETRARCH = "accent_nyt.csv", "petrarch2_phoenix_nyt.tsv"
GOLD, ICEWS = "derived_gsr_cameo.tsv", "icews_events.2018.sample.tab"
REMEDIED = ["tokenised text", r"literal \n", "wrapping quotes", "actor codes"]


def test_accent_and_petrarch_are_told_apart(shared):
    warnings = warned(accent=real(shared, ACCENT), petrarch=real(shared, PETRARCH))
    assert [cue for cue in [*REMEDIED, "no target"] if cue not in warnings] == []


def test_the_remedies_remove_the_cues_that_name_them(shared):
    names = ActorNames(spell_codes=True)

    def remedied(item):
        actors = {role: names.display(getattr(item.content, role)) for role in ("source", "target")}
        return replace(item, text=detokenize(item.text), content=replace(item.content, **actors))

    accent, petrarch = ([*map(remedied, real(shared, name))] for name in (ACCENT, PETRARCH))
    warnings = warned(accent=accent, petrarch=petrarch)
    assert "--plain-text" not in warnings
    assert "--spell-actors" not in warnings
    assert "no target" in warnings
    assert "several sentences" in warnings


@pytest.mark.parametrize("name", [ACCENT, PETRARCH, GOLD, ICEWS])
def test_random_halves_of_one_file_give_no_warning(shared, name):
    items = real(shared, name)
    for seed in range(8):
        random.Random(seed).shuffle(items)
        assert not warned(a=items[::2], b=items[1::2])
