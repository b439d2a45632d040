"""From files of events with any roles to blind items."""

import csv
import json
import os
import random
import tomllib
from pathlib import Path

import pytest

import adjudica
from adjudica.session.folder import FORMAT
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.pooling import event as dyad
from tests.core.tasks.events.pooling import write_rows

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]

TEXT = "Rain fell. Rebels shelled Goma, killing 3.5 people. Aid came later."


def attack(type="Attack", trigger="shelled", **roles):
    return {"type": type, "trigger": trigger, "arguments": roles or {"Attacker": "Rebels"}}


def record(*events, text=TEXT, doc_id="d"):
    return {"doc_id": doc_id, "text": text, "events": list(events)}


def many(count, types=("Attack", "Meet"), start=0):
    return [
        record(attack(types[n % len(types)]), doc_id=f"d{n}") for n in range(start, start + count)
    ]


def new(name="s", seed=1, **options):
    systems = {key: options.pop(key) for key in "abc" if key in options}
    adjudica.new_events(name, systems=systems, judges=["ann"], seed=seed, **options)
    return open_session(name)


def items(name="s"):
    return adjudica.export(name, "items")


def marked(item):
    parts = item.content.event.parts
    return [part.span and item.text[slice(*part.span.extent)] for part in parts]


def test_one_event_is_one_item_however_systems_write_it():
    spaced = "Rebels shelled Goma , killing 3.5 people ."
    given = [
        {"role": "TARGET", "text": "Goma", "start": 15, "end": 19},
        {"role": "attacker", "text": "Rebels", "start": 0, "end": 6},
    ]
    session = new(
        a=[record(attack(Attacker="rebels", Target="Goma") | {"score": 0.3})],
        b=[record(attack("attack") | {"arguments": given}, text=spaced)],
    )
    [row], [item] = items(), session.items.values()
    assert (row["systems"], row["code"], row["trigger"]) == (["a", "b"], "Attack", "shelled")
    assert [entry["text"] for entry in row["arguments"]] == ["Rebels", "Goma"]
    assert (item.content.before, item.content.after) == ("Rain fell.", "Aid came later.")
    assert item.text == "Rebels shelled Goma, killing 3.5 people."
    assert marked(item) == ["shelled", "Rebels", "Goma"]
    assert item.content.event.score is None


def test_a_systems_own_spelling_does_not_show_in_its_own_item():
    spaced = "rebels shelled goma , killing 3.5 people ."
    new(
        a=[record(attack(Target="Goma"))],
        b=[record(attack("ATTACK", target="rebels"), text=spaced)],
    )
    rows = items()
    assert len(rows) == 2
    assert len({(row["text"], row["code"], row["arguments"][0]["role"]) for row in rows}) == 1
    assert {row["arguments"][0]["text"] for row in rows} == {"Goma", "Rebels"}


@pytest.mark.parametrize(
    "other",
    [
        attack(Dead="35"),
        attack(Hurt="3.5"),
        attack("Die", Dead="3.5"),
        attack(trigger="killing", Dead="3.5"),
    ],
)
def test_events_that_differ_in_any_part_are_two(other):
    assert len(new(a=[record(attack(Dead="3.5"), other)]).items) == 2


def test_a_value_that_the_text_does_not_hold_comes_last_with_no_span():
    [item] = new(a=[record(attack(Attacker="M23", Target="Goma"))]).items.values()
    assert [entry.text for entry in item.content.event.arguments] == ["Goma", "M23"]
    assert marked(item) == ["shelled", "Goma", None]


def test_with_no_trigger_the_passage_is_the_document():
    [item] = new(a=[record(attack(trigger=None))]).items.values()
    assert (item.text, item.content.before) == (TEXT, "")


def test_row_order_and_file_splits_change_nothing_and_a_larger_draw_holds_a_smaller():
    rows = many(60)
    new("small", a=rows, per_code=5)
    random.Random(1).shuffle(rows)
    for name, part in (("x", rows[:20]), ("y", rows[20:])):
        Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in part))
    new("split", a=["x.jsonl", "y.jsonl"], per_code=5)
    assert items("small") == items("split")
    before = {row["item"] for row in items("small")}
    adjudica.extend("small", per_code=9)
    new("large", a=rows, per_code=9)
    assert before < {row["item"] for row in items("small")} == {r["item"] for r in items("large")}


def test_rare_types_share_a_stratum_that_also_takes_a_later_systems_new_ones():
    session = new(a=many(300) + many(2, ("Fly", "Sing"), start=300), per_code=3)
    assert session.groups == ["Attack", "Meet", "(other)"]
    assert session.manifest.format == FORMAT
    adjudica.extend("s", systems={"b": many(4, ("Meet", "Swim"), start=1)})
    codes = adjudica.report("s")["systems"]["b"]["codes"]
    assert {name: entry["population"] for name, entry in codes.items()} == {
        "Attack": 0,
        "Meet": 2,
        "(other)": 2,
    }


def test_every_row_is_used_or_set_aside_with_its_line():
    lines = [record(attack(), attack()), record(attack("Meet")), record(attack(), text=""), "{"]
    Path("a.jsonl").write_text("\n".join(json.dumps(entry).strip('"') for entry in lines + many(5)))
    session = new(a="a.jsonl", exclude_codes=["meet"])
    with (session.batches[0] / "key/set-aside.csv").open(encoding="utf-8-sig") as file:
        rows = [(int(row["line"]), row["reason"]) for row in csv.DictReader(file)]
    assert sorted(rows)[:4] == [
        (1, "repeat"),
        (2, "excluded code"),
        (3, "no sentence text"),
        (4, "malformed row"),
    ]
    assert len(session.items) == 4


def test_text_comes_from_documents_and_its_lack_is_refused():
    bare = [{"doc_id": "d", "events": [attack()]}]
    with pytest.raises(adjudica.InputError, match="--documents"):
        new(a=bare)
    session = new(a=bare, documents={"d": TEXT})
    assert [item.text for item in session.items.values()] == [TEXT[11:51]]
    assert session.documents == {"d": TEXT}


def test_first_sentences_and_document_order():
    events = [attack(trigger=word, X=word) for word in ("came", "fell", "shelled")]
    new(a=[record(*events)], first_sentences=2, order="document")
    assert [row["trigger"] for row in items()] == ["fell", "shelled"]


def test_nested_cameo_events_make_todays_session_with_the_items_of_a_table():
    row = dyad()
    roles = {"source": "Iran", "target": "Iraq"}
    nested = [attack("042", word, **roles) | {"score": 0.5} for word in ("visited", "report")]
    session = new("nested", a=[record(*nested, text=row["text"], doc_id=row["doc_id"])])
    new("table", a=[row])
    assert (session.manifest.format, session.manifest.kind) == (FORMAT, "events")
    assert items("nested") == items("table")
    assert items("table")[0]["arguments"] == [{"role": r, "text": t} for r, t in roles.items()]


def test_a_table_goes_by_most_of_its_codes():
    rows = [dyad(f"d{n}", code=code) for n, code in enumerate(["042", "043", "ATTACK"])]
    with pytest.raises(adjudica.InputError, match="CAMEO has no code 'ATTACK'"):
        new(a=write_rows("a.csv", rows))
    rows[0]["code"] = "MEET"
    with pytest.warns(adjudica.AdjudicaWarning, match="CAMEO has the codes of 1 of 3 events"):
        assert set(new(a=write_rows("a.csv", rows)).groups) == {"MEET", "043", "ATTACK"}
    with pytest.raises(adjudica.InputError, match="CAMEO has no code"):
        new("t", a="a.csv", ontology="cameo")


def test_an_ontology_refuses_an_unknown_type_by_its_line():
    rows = [record(attack("assault")), record(attack("Party time"))]
    with pytest.raises(adjudica.InputError, match=r"(?s)line 2: PLOVER has no type.*'Party time'"):
        new(a=rows, ontology="plover")
    assert new(a=rows, ontology="plover", exclude_codes=["Party time"]).groups == ["ASSAULT"]


def test_a_drafted_ontology_gives_the_same_items_and_takes_guidelines(cli):
    rows = many(300, ("Life.Die", 'Say "no"')) + many(2, ("Fly", "Sing"), start=300)
    Path("a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert "Life.Die" in cli("ontology", "a.jsonl", "-o", "mine.toml").out
    draft = Path("mine.toml").read_text()
    assert tomllib.loads(draft)["codes"]["Life.Die"] == {"guideline": "", "roles": {"Attacker": ""}}
    Path("mine.toml").write_text(draft.replace('guideline = ""', 'guideline = "Mind this."'))
    assert "may hold guidelines" in cli("ontology", "a.jsonl", "-o", "mine.toml", expect=1).err
    session = new("drafted", a="a.jsonl", ontology="mine.toml", per_code=4)
    new("found", a="a.jsonl", per_code=4)
    assert items("drafted") == items("found")
    assert session.kind.ontology.codes["Fly"].guideline == "Mind this."


def test_a_system_without_triggers_is_said_to_give_itself_away():
    others = [record(attack(trigger=None), doc_id=f"d{n}") for n in range(40)]
    made = adjudica.new_events("s", systems={"a": many(40), "b": others}, judges=["ann"])
    assert "no trigger: 100% of b, 0% of a" in "\n".join(made["warnings"])


def test_wrong_arguments_go_in_and_out_by_number():
    new(a=[record(attack(Attacker="Rebels", Target="Goma", Dead="3.5"))])
    row = {"item": items()[0]["item"], "judge": "ann", "verdict": "incorrect"}
    for bad, message in [
        ({"wrong_arguments": "4"}, "of 3 arguments"),
        ({"wrong_arguments": "x"}, "1;3"),
    ]:
        with pytest.raises(adjudica.InputError, match=message):
            adjudica.import_decisions("s", [row | bad])
    adjudica.import_decisions("s", [row | {"wrong_arguments": "3, 1"}])
    decisions = adjudica.export("s", "decisions")
    expected = row | {"wrong_arguments": "1;3", "note": ""}
    assert [{name: decision[name] for name in expected} for decision in decisions] == [expected]
    assert adjudica.import_decisions("s", decisions)["unchanged"] == 1


def test_a_file_that_is_scanned_in_parts_gives_the_same_session(monkeypatch):
    rows = [json.dumps(row) for row in many(900)]
    rows[800] = "{"
    Path("a.jsonl").write_text("\n".join(rows + rows[:5]))
    whole = new("whole", a="a.jsonl", per_code=20)
    monkeypatch.setattr("adjudica.io.events.parts._lines_if_large", lambda path: 700)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(3), raising=False)
    parts = new("parts", a="a.jsonl", per_code=20)
    assert (parts.items, parts.documents) == (whole.items, whole.documents)
    assert parts.key_as(EventKey).systems == whole.key_as(EventKey).systems


CARB = {"columns": {"text": 1, "trigger": 2}, "roles": {f"Arg{n}": n + 2 for n in (1, 2, 3, 4)}}


@pytest.mark.parametrize(
    ("name", "options", "events"),
    [
        ("muc4/dygie_muc_preds.out", {}, 138),
        ("muc4/ge_output.json", {}, 220),
        ("muc4/nyu_output.json", {}, 287),
        ("textee_casie.jsonl", {}, 265),
        ("wikievents_dev.jsonl", {}, 70),
        ("phee/brat", {}, 22),
        ("bionlp_cg", {}, 240),
        ("PLOVER_GSR_CAMEO.txt", {"ontology": "plover"}, 322),
        ("carb_gold.tsv", CARB, 300),
        ("langextract_results.jsonl", {}, 10),
    ],
)
def test_public_files_become_sessions(shared, name, options, events):
    session = new(a=shared / "events" / name, per_code="all", **options)
    system = session.key_as(EventKey).systems["a"]
    assert len(session.items) + system.set_aside.get("repeat", 0) == events
    assert all(map(session.kind.fits, session.items.values()))


def test_gdelt_is_judged_as_cameo_in_the_whole_document_at_its_url(shared):
    path = shared / "events" / "gdelt2_events.csv"
    urls = {line.rpartition("\t")[2] for line in path.read_text().splitlines()}
    session = new(a=path, documents=dict.fromkeys(urls, TEXT))
    assert (session.manifest.kind, {item.text for item in session.items.values()}) == (
        "events",
        {TEXT},
    )
    assert len(session.items) + session.key_as(EventKey).systems["a"].set_aside["repeat"] == 100


def spelled(kind, role, start=0):
    return [record(attack(kind, **{role: "Goma"}), doc_id=f"d{n}") for n in range(start, start + 4)]


@pytest.mark.parametrize("listed", [None, "[codes.Air-Strike]", "[codes.Meet]"])
def test_a_type_or_role_is_one_however_its_words_are_joined(listed):
    Path("o.toml").write_text(f'name = "o"\nothers = "rest"\n{listed}')
    new(
        a=spelled("Air Strike", "Hit Place"),
        b=spelled("AirStrike", "HitPlace", 1),
        c=spelled("air_strike", "hit-place", 2),
        ontology=listed and "o.toml",
    )
    rows = items()
    assert len(rows) == 6
    assert len({(row["code"], row["arguments"][0]["role"]) for row in rows}) == 1
    verdicts = [{"item": row["item"], "judge": "ann", "verdict": "correct"} for row in rows]
    adjudica.import_decisions("s", verdicts)
    estimates = [system["precision"] for system in adjudica.report("s")["systems"].values()]
    assert [(entry["value"], entry["n"]) for entry in estimates] == [(1, 4)] * 3


def test_numbers_and_signs_keep_types_apart():
    kinds = ["T1.1", "T11", "CD4", "CD4-", "CD4+"]
    new(a=[record(*map(attack, kinds))])
    assert sorted(row["code"] for row in items()) == sorted(kinds)


def test_a_type_is_left_out_in_every_spelling():
    meeting = [record(attack("Meet"))]
    new(
        a=spelled("Air Strike", "P") + meeting,
        b=spelled("air_strike", "P") + meeting,
        exclude_codes=["AirStrike"],
    )
    assert [row["code"] for row in items()] == ["Meet"]


def test_an_ontology_cannot_list_one_name_twice():
    Path("o.toml").write_text('name = "o"\n[codes.Air-Strike]\n[codes.air_strike]')
    with pytest.raises(adjudica.InputError, match="which are one name"):
        new(a=spelled("Air-Strike", "Place"), ontology="o.toml")


@pytest.fixture
def _in_parts(monkeypatch):
    monkeypatch.setattr("adjudica.io.events.parts._lines_if_large", lambda _: 10)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)


@pytest.mark.usefixtures("_in_parts")
def test_a_file_read_in_parts_is_refused_only_if_the_whole_is_mostly_bad():
    bad = [record(attack(), text=5)]
    with pytest.raises(adjudica.InputError, match="6 of 10 records cannot be read"):
        new(a=many(4) + bad * 6)
    new(a=many(6) + bad * 4)
    assert len(items()) == 6


@pytest.mark.usefixtures("_in_parts")
def test_a_file_read_in_parts_says_which_options_find_nothing():
    rows = [
        {"text": f"{TEXT} {n}", "type": "Attack", "who": "Rebels", "to": None} for n in range(10)
    ]
    with pytest.warns(adjudica.AdjudicaWarning, match="nothing is found by --role To=to"):
        new(a=rows, roles={"Who": "who", "To": "to"})


def test_a_type_that_one_system_alone_uses_is_warned_of():
    with pytest.warns(adjudica.AdjudicaWarning, match="the type “Conflict.Attack”: 100% of b"):
        new(a=many(30, ["Attack"]), b=many(30, ["Conflict.Attack"]))


def test_an_event_inside_another_is_spelled_as_the_text_has_it():
    session = new(
        a=[record(attack("Die", "killing", Cause=attack(trigger="SHELLED", By="rebels")))]
    )
    [item] = session.items.values()
    inner = item.content.event.arguments[0].nested
    assert [(part.text, part.span) for part in inner.parts] == [("shelled", None), ("Rebels", None)]


@pytest.mark.parametrize("systems", ["a", "ab"])
def test_a_system_cannot_be_told_by_its_apostrophes(systems):
    values = {"a": "Goma's port", "b": "Goma’s port"}
    text = "Rebels shelled Goma’s port."
    new(**{name: [record(attack(Target=values[name]), text=text)] for name in systems})
    [row] = items()
    assert row["arguments"] == [{"role": "Target", "text": "Goma’s port"}]


def test_an_added_system_takes_the_spellings_that_the_session_has():
    Path("o.toml").write_text('name = "o"\nothers = "rest"\n[codes.Meet]')
    new(c=spelled("air strike", "place"), ontology="o.toml")
    adjudica.extend("s", systems={"b": spelled("Air Strike", "Place", 2)})
    adjudica.extend("s", systems={"a": spelled("Air-Strike", "PLACE", 4)})
    shown = [(row["code"], row["arguments"][0]["role"]) for row in items()]
    assert shown == [("air strike", "place")] * 8
