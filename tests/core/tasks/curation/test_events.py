"""Curation of events, from files to the gold."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.session.folder import FORMAT
from adjudica.session.judging.desk import Desk
from adjudica.tasks.curation.draft import CuratorDraft
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.coded import (
    ACCUSE,
    SHELL,
    SHELL_ALL,
    SPEAK,
    TEXTS,
    event,
    lines,
)
from tests.core.tasks.curation.curating import taking

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]


def make(judges=("kim",), **options):
    annotators = options.pop("annotators", None) or {name: lines(name) for name in ("ann", "bob")}
    return adjudica.new_curation("s", annotators=annotators, judges=judges, seed=1, **options)


def of_port(**events):
    rows = {n: [{"doc_id": "d", "text": TEXTS["port"], "events": own}] for n, own in events.items()}
    return make(annotators=rows)["sites"]


def site(code):
    items = adjudica.export("s", "items")
    return next(i for i in items if any(e["type"] == code for v in i["versions"] for e in v))


def gold():
    adjudica.export("s", "corpus", output="gold.jsonl")
    rows = map(json.loads, Path("gold.jsonl").read_text().splitlines())
    return {row["doc_id"]: row["events"] for row in rows}


def test_events_that_all_gave_alike_are_agreed_and_the_rest_are_sites():
    made = make()
    assert made["sites"] == {"agreed": 1, "total": 2, "decided": 0}
    assert "Only one annotator finished 1 document, left out" in made.warnings[0]
    shelling = site("194")
    owned = dict(zip(map(tuple, shelling["annotators"]), shelling["versions"], strict=True))
    assert owned == {("ann",): [SHELL], ("bob",): [SHELL_ALL]}
    assert "annotators" not in adjudica.export("s", "items", judge="kim")[0]
    assert open_session("s").manifest.format == FORMAT


@pytest.mark.parametrize(
    ("other", "sites"),
    [
        (event("190", "The rebels", "port"), 1),
        (event("183", "The rebels", "Tilo"), 1),
        (event("138", "port", "The rebels"), 1),
        (event("138", "The rebels", "Tilo"), 2),
        (event("194", "Voss", "Tilo"), 2),
    ],
)
def test_readings_of_one_happening_share_a_site(other, sites):
    assert of_port(ann=[SHELL], bob=[other])["total"] == sites


def test_one_coder_s_two_events_are_decided_apart():
    assert of_port(ann=[SHELL, event("194", "The rebels", "Tilo")], bob=[])["total"] == 2


def test_each_event_meets_its_likest_rival():
    tilo = event("194", "The rebels", "Tilo")
    of_port(ann=[SHELL, tilo], bob=[SHELL_ALL, tilo | {"type": "190"}])
    sites = [
        {e["arguments"][1]["text"] for [e] in i["versions"]} for i in adjudica.export("s", "items")
    ]
    assert sorted(sites, key=len) == [{"Tilo"}, {"port", "the port"}]


def test_order_spelling_and_missing_offsets_make_no_site():
    loose = {"type": 51, "arguments": {"Target": "Tilo", "SOURCE": "President Voss"}, "score": 0.5}
    assert of_port(ann=[SPEAK], bob=[loose, loose]) == {"agreed": 1, "total": 0, "decided": 0}


def test_another_antecedent_is_another_event():
    other = event("112", "He", "the rebels", refers="Voss", location="Tilo")
    assert of_port(ann=[ACCUSE], bob=[other]) == {"agreed": 0, "total": 1, "decided": 0}


def test_the_gold_has_every_document_and_each_annotator_is_scored():
    make()
    adjudica.import_decisions("s", taking("s", "bob"))
    assert gold() == {"calm": [], "port": [ACCUSE, SHELL_ALL]}
    report = adjudica.report("s")
    ann = report["annotators"]["ann"]
    assert (ann["matched"], ann["predicted"], ann["gold"]) == (1, 3, 2)
    assert {k for k, n in report["corrections"]["ann"].items() if n} == {"spurious", "arguments"}
    assert adjudica.export("s", "corrections")[1]["gold"] == (
        "194 (source: The rebels, target: the port)"
    )
    bases = [row["basis"] for row in adjudica.export("s", "gold")]
    assert bases == ["agreed", "chosen"]


def test_recall_and_score_read_the_exported_gold_with_its_coverage():
    make(lone_documents=True)
    adjudica.import_decisions("s", taking("s", "bob"))
    gold()
    row = {"code": "190", "source": "The rebels", "target": "the port", "sentence_number": 3}
    system = [row | {"doc_id": name} for name in ("port", "calm", "unread")]
    found = adjudica.recall(gold={"g": "gold.jsonl"}, systems={"x": system})
    assert found["recall"]["g"]["x"]["absolute"]["value"] == pytest.approx(1 / 3)
    assert found["found_by_humans"]["x"]["union"]["value"] == 0.5
    scores = adjudica.score_events(gold={"g": "gold.jsonl"}, systems={"bob": lines("bob")})
    assert scores["systems"]["bob"]["argument"]["f1"]["value"] == 1


def test_an_imported_edit_is_checked_and_may_come_to_a_version():
    make()
    item, third = site("194")["item"], event("190", "The rebels", "the port")

    def decide(*events):
        row = {"item": item, "judge": "kim", "verdict": "edited", "events": events}
        adjudica.import_decisions("s", [row])
        return adjudica.export("s", "decisions")[0]

    assert decide(SHELL)["verdict"] == str(site("194")["versions"].index([SHELL]) + 1)
    assert decide(third)["events"] == [third]
    with pytest.raises(adjudica.InputError, match="CAMEO has no type '99'"):
        decide(third | {"type": "99"})
    assert adjudica.import_decisions("s", adjudica.export("s", "decisions"))["unchanged"] == 1


def test_curators_who_differ_leave_the_gold_open():
    make(judges=("kim", "lee"), double=1)
    adjudica.import_decisions("s", [*taking("s", "ann"), *taking("s", "bob", "lee")])
    with pytest.raises(adjudica.SessionError, match="2 sites without the ruling"):
        gold()


def test_a_packet_names_no_coder_and_is_merged(cli):
    make()
    cli("pack", "s", "--judge", "kim", "-o", "packet")
    assert not any(b"bob" in f.read_bytes() for f in Path("packet").rglob("*") if f.is_file())
    with Desk(open_session(Path("packet")), "kim") as desk:
        desk.decide(CurationAnswer("none"), 1)
        desk.decide(CurationAnswer("none"), 1)
    cli("merge", "s", "packet")
    assert gold()["port"] == [ACCUSE]


def test_a_decision_repeats_where_the_same_words_had_the_same_versions():
    def rows(events):
        return [{"doc_id": name, "text": TEXTS["port"], "events": events} for name in "abc"]

    make(annotators={"ann": rows([SHELL]), "bob": rows([SHELL_ALL])})
    with Desk(open_session("s"), "kim") as desk:
        desk.decide(CurationAnswer("1"), 1)
        desk.save(CuratorDraft(desk).repeats(), "repeat", 1)
    assert list(gold().values()) in ([[SHELL]] * 3, [[SHELL_ALL]] * 3)


def test_cameo_tables_keep_their_actor_codes_and_sentence_numbers():
    header = "doc_id,sentence_number,code,source,target,source_start,source_end,target_mention,text"
    shelled = "d,7,190,Rebel (Orun),{},0,6,the port,Rebels shelled the port."
    arrested = "d,4,173,,,0,6,students,Police arrested students."
    Path("ann.csv").write_text("\n".join([header, shelled.format("Tilo"), arrested]))
    Path("bob.csv").write_text("\n".join([header, arrested, shelled.format("Orun")]))
    assert make(annotators={"ann": "ann.csv", "bob": "bob.csv"})["sites"]["agreed"] == 1
    adjudica.import_decisions("s", taking("s", "ann"))
    assert [each["code"] for each in gold()["d"][1]["arguments"]] == ["Rebel (Orun)", "Tilo"]
    system = [{"doc_id": "d", "sentence_number": 7, "code": 19, "source": "Orun", "target": "Tilo"}]
    for given in ("gold.jsonl", "s"):
        found = adjudica.recall(gold={"g": given}, systems={"x": system}, top_level_codes=True)
        assert found["recall"]["g"]["x"]["absolute"]["value"] == 0.5


def test_an_event_with_no_place_is_refused_by_its_line():
    Path("a.csv").write_text("doc_id,code,source,target,text\nd,190,ISR,LBN,Jets hit Tyre.\n")
    with pytest.raises(adjudica.InputError, match=r"a\.csv.*2.*nothing says where"):
        make(annotators={"ann": "a.csv", "bob": "a.csv"})


def test_an_event_with_no_words_is_set_aside():
    assert of_port(ann=[SHELL, {"type": "190", "arguments": []}], bob=[SHELL])["total"] == 0
    assert "type 190 has no words" in Path("sessions/s/batches/0001/key/set-aside.csv").read_text()


def test_brat_is_curated_as_events_on_request(shared):
    folder = shared / "events" / "phee" / "brat"
    made = make(annotators={"ann": folder, "bob": folder}, events=True)
    assert made["sites"] == {"agreed": 22, "total": 0, "decided": 0}
    assert sum(map(len, gold().values())) == 22
    scores = adjudica.score_events(gold={"g": "gold.jsonl"}, systems={"x": folder})
    assert scores["systems"]["x"]["trigger"]["f1"]["value"] == 1


def test_options_of_spans_are_refused():
    with pytest.raises(adjudica.InputError, match="--label is for spans"):
        make(labels=["PER"])
