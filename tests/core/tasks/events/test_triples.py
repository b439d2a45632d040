"""Triples from files to blind items, verdicts and a report."""

import csv
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.test_roles_build import attack, items, new, record

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]
CLAUSIE = Path(__file__).parents[5] / "shared/data/judged/clausie"
TEXT = "Ada Byron directed Night Train in Oslo."


def rows(*relations, ends=("Night Train", "Ada Byron"), start=0):
    return [
        {"doc_id": f"d{n}", "text": TEXT, "triples": [[ends[0], relation, ends[1]]]}
        for n, relation in enumerate(relations, start)
    ]


def test_the_subject_is_first_wherever_it_stands_and_an_empty_one_keeps_its_number():
    new(a=rows("director") + rows("director", ends=("", "Oslo"), start=1))
    by_document = {row["doc_id"]: row for row in items()}
    assert by_document["d0"]["arguments"] == [
        {"role": "subject", "text": "Night Train"},
        {"role": "object", "text": "Ada Byron"},
    ]
    assert [by_document["d1"][part] for part in ("subject", "relation", "object")] == [
        "",
        "director",
        "Oslo",
    ]
    verdict = {"item": by_document["d1"]["item"], "verdict": "incorrect", "wrong_arguments": "2"}
    adjudica.import_decisions("s", [verdict], judge="ann")
    roles = adjudica.report("s")["systems"]["a"]["roles"]
    assert (roles["subject"]["value"], roles["object"]["value"]) == (1, 0)


@pytest.mark.parametrize(
    ("relations", "strata"),
    [
        (["director", "cast member"] * 3, {"director", "cast member"}),
        (["is", "is", *(f"was {word} by" for word in ["made", "shot", "cut"])], {"triples"}),
    ],
)
def test_only_a_closed_set_of_relations_has_strata(relations, strata):
    assert {item.group for item in new(a=rows(*relations)).items.values()} == strata


def test_only_triples_can_be_added():
    new(a=rows("made", "shot", "cut"))
    with pytest.raises(InputError, match="judges triples"):
        adjudica.extend("s", systems={"b": [record(attack(), doc_id="d0", text=TEXT)]})
    adjudica.extend("s", systems={"b": rows("was made by")})
    assert {item.group for item in open_session("s").items.values()} == {"triples"}
    assert "was made by" in {row["relation"] for row in items()}


def test_a_relation_that_both_have_is_no_cue_of_the_system_with_fewer():
    shared = rows(*["director"] * 40)
    cues = new(a=shared, b=shared + rows(*["writer"] * 40, start=40)).key_as(EventKey).cues
    assert cues == ["the relation “writer”"]


def test_texts_may_come_from_a_column_called_sent():
    bare = [{"id": "d0", "triples": [["Night Train", "director", "Ada Byron"]]}]
    new(a=bare, documents=[{"id": "d0", "sent": TEXT}])
    assert [row["text"] for row in items()] == [TEXT]


@pytest.mark.skipif(not CLAUSIE.exists(), reason="needs the public data")
def test_the_verdicts_of_the_clausie_study_give_its_precisions():
    published = {"clausie": 1706 / 2975, "ollie": 547 / 1242, "reverb": 388 / 727}
    published |= {"textrunner": 286 / 798, "woe_parse": 447 / 1028}

    def key(row):
        parts = (row[name] for name in ("doc_id", "subject", "relation", "object"))
        return tuple("".join(part.lower().split()) for part in parts)

    with (CLAUSIE / "verdicts.csv").open(encoding="utf-8") as file:
        verdicts = {key(row): row["verdict"] for row in csv.DictReader(file)}
    systems = {name: CLAUSIE / f"{name}.jsonl" for name in published}
    adjudica.new_events("s", systems=systems, judges=["ann"], per_code="all", seed=1)
    decided = [{"item": row["item"], "verdict": verdicts[key(row)]} for row in items()]
    adjudica.import_decisions("s", decided, judge="ann")
    scores = adjudica.report("s")["systems"]
    precisions = {name: scores[name]["precision"]["value"] for name in published}
    assert precisions == pytest.approx(published, abs=0.001)
