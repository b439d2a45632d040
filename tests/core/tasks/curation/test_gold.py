"""From decisions to the gold, its provenance and each annotator's scores."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.model.span import Span
from adjudica.session.author import Author
from adjudica.session.judging.review import Review
from adjudica.session.ledger import journal_name
from adjudica.tasks.curation.gold import amendment_revisions
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.curating import (
    ANN,
    ANN_LEE,
    BOB,
    CY,
    NEW_YORK,
    ROME,
    TWO,
    gold,
    make,
    row,
    site_at,
    taking,
)

pytestmark = pytest.mark.usefixtures("cli")


def decide(start, verdict, spans=None, judge="kim"):
    decision = {"item": site_at("s", start)["item"], "judge": judge, "verdict": verdict}
    adjudica.import_decisions("s", [decision | {"spans": spans and row(spans)["spans"]}])


def amend(judge, remove=(), add=()):
    session = open_session("s")
    remove, add = ([Span(((a, b),), label) for a, b, label in each] for each in (remove, add))
    with Author(session, journal_name("judge", judge), judge) as author:
        author.decide(
            amendment_revisions(next(iter(session.items)), "d", [], (), remove, add), "part", 1
        )


def test_annotators_are_scored_only_against_a_finished_gold():
    make("s")
    adjudica.import_decisions("s", taking("s", "xena")[:3])
    report = adjudica.report("s")
    assert report["sites"].items() >= {"agreed": 1, "total": 4, "decided": 3}.items()
    assert report["annotators"]["yuri"]["f1"]["value"] is None
    assert [report["upheld"][name]["value"] for name in TWO] == [1, 0]
    decide(ROME[0], "edited", [ROME])
    scores = adjudica.report("s")["annotators"]
    assert [scores["xena"][n]["value"] for n in ("precision", "recall")] == [1, 4 / 5]
    assert scores["yuri"]["f1"]["value"] == pytest.approx(2 * 2 / 9)


def test_corrections_say_what_each_annotator_got_wrong():
    make("s")
    assert adjudica.export("s", "corrections") == []
    adjudica.import_decisions("s", taking("s", "xena"))
    listed = adjudica.export("s", "corrections")
    assert [(each["annotator"], each["fault"], each["had"], each["gold"]) for each in listed] == [
        ("yuri", "edges", "Ann [PER]", "Ann Lee [PER]"),
        ("yuri", "label", "New York [ORG]", "New York [LOC]"),
        ("yuri", "missed", "", "Cy [PER]"),
        ("yuri", "spurious", "Rome [LOC]", ""),
    ]


def test_an_edit_that_equals_a_version_agrees_with_it():
    make("s", judges=["kim", "lou"], double=1)
    adjudica.import_decisions("s", taking("s", "xena"))
    decide(0, "edited", [ANN_LEE], "lou")
    decide(ROME[0], "none", judge="lou")
    report = adjudica.report("s")
    assert (report["agreement"]["percent"]["value"], report["agreement"]["percent"]["n"]) == (1, 2)
    assert report["sites"]["decided"] == 4


def test_a_dispute_stays_out_of_the_gold_until_it_is_ruled_on(cli):
    make("s", judges=["kim", "lou"], double=1)
    adjudica.import_decisions("s", taking("s", "xena"))
    decide(0, "edited", [ANN], "lou")
    assert gold("s") == [BOB, NEW_YORK, CY]
    refused = cli("export", "s", "corpus", "-o", "gold.jsonl", expect=1).err
    assert "1 site without the ruling it needs" in " ".join(refused.split())
    assert not list(Path().glob("gold*"))
    with Review(open_session("s"), "sam") as review:
        seen = review.study.outcomes[site_at("s", 0)["item"]]
        review.rule(seen, CurationAnswer("edited", (Span(((4, 7),), "PER"),)), 1)
    first, agreed, chosen, _ = adjudica.export("s", "gold")
    assert (first["text"], first["basis"], first["decided_by"]) == ("Lee", "edited", ["sam"])
    assert (agreed["basis"], agreed["annotators"]) == ("agreed", list(TWO))
    assert (chosen["basis"], chosen["annotators"]) == ("chosen", ["xena"])
    assert chosen["decided_by"] == ["kim"]


def test_an_agreed_span_can_be_changed_and_another_added():
    make("s")
    adjudica.import_decisions("s", taking("s", "xena"))
    amend("kim", [BOB], [(12, 15, "ORG"), (29, 33, "TIME")])
    assert gold("s") == [ANN_LEE, (12, 15, "ORG"), NEW_YORK, (29, 33, "TIME"), CY]
    report = adjudica.report("s")
    assert (report["sites"]["agreed_removed"], report["sites"]["added"]) == (1, 2)
    assert report["corrections"]["xena"].items() >= {"label": 1, "missed": 1}.items()


def test_rival_changes_to_an_agreed_span_are_left_open():
    make("s", judges=["kim", "lou"], double=1)
    adjudica.import_decisions("s", taking("s", "xena"))
    amend("kim", [BOB], [(12, 15, "ORG")])
    amend("lou", [BOB], [(12, 18, "PER")])
    assert gold("s") == [ANN_LEE, NEW_YORK, CY]
    assert adjudica.report("s")["annotators"]["xena"]["f1"]["value"] is None
    with pytest.raises(adjudica.SessionError, match="1 pair of overlapping additions"):
        adjudica.export("s", "corpus", output="gold.jsonl")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_exported_decisions_import_unchanged(ending):
    make("s")
    adjudica.import_decisions("s", taking("s", "yuri"))
    decide(0, "edited", [ANN, (4, 7, "=PER")])
    decide(CY[0], "None")
    adjudica.export("s", "decisions", output=f"said.{ending}")
    assert adjudica.import_decisions("s", f"said.{ending}")["unchanged"] == 4
    assert gold("s")[:2] == [ANN, (4, 7, "=PER")]


@pytest.mark.parametrize(
    ("verdict", "spans", "message"),
    [
        ("3", None, "no version 3"),
        ("none", [ANN], "has other spans than these"),
        ("maybe", None, "is no verdict"),
        ("edited", None, "an edit needs its spans"),
        ("edited", [(40, 99, "X")], "no span of a document of 51 characters"),
        ("edited", [(5, 5, "X")], "no span of a document"),
    ],
)
def test_a_wrong_decision_is_refused(verdict, spans, message):
    make("s")
    with pytest.raises(adjudica.InputError, match=message):
        decide(0, verdict, spans)


def test_undecided_sites_are_refused_or_dropped(cli):
    make("s")
    assert "4 undecided sites" in cli("export", "s", "corpus", "-o", "g.jsonl", expect=1).err
    told = cli("export", "s", "corpus", "-o", "g.jsonl", "--unresolved", "drop").err
    assert "Left out: 4 undecided sites" in " ".join(told.split())
    [span] = json.loads(Path("g.jsonl").read_text())["spans"]
    assert (span["start"], span["end"], span["label"]) == BOB
    assert "d,12,15,PER,Bob" in Path("g.jsonl.provenance.csv").read_text()


def test_an_archive_holds_all_that_the_corpus_needs(cli):
    for name, spans in TWO.items():
        Path(f"{name}.jsonl").write_text(json.dumps(row(spans) | {"source": name}))
    cli("new", "curation", "s", *(f"--annotator={n}={n}.jsonl" for n in TWO), "--judge", "kim")
    adjudica.import_decisions("s", taking("s", "yuri"))
    cli("export", "s", "archive", "-o", "s.zip")
    for name in TWO:
        Path(f"{name}.jsonl").unlink()
    cli("unpack", "s.zip", "./moved")
    cli("export", "./moved", "corpus", "-o", "gold.jsonl")
    written = json.loads(Path("gold.jsonl").read_text())
    assert [(s["start"], s["end"], s["label"]) for s in written["spans"]] == TWO["yuri"]
    assert written["source"] == "xena"


def test_settled_sites_train_the_curators_of_another_session():
    make("s")
    adjudica.import_decisions("s", taking("s", "xena"))
    decide(0, "edited", [(4, 7, "PER")])
    adjudica.export("s", "training", output="examples.jsonl")
    make("next", {"a": [BOB], "b": []}, training="examples.jsonl")
    assert sum(adjudica.team_train("next", "examples.jsonl").values()) == 4


def test_other_sessions_have_no_corpus(cli):
    adjudica.new_demo("spans")
    for what in ("corpus", "corrections"):
        assert (
            "Only a curation session"
            in cli("export", "demo-spans", what, "-o", "x.csv", expect=1).err
        )
