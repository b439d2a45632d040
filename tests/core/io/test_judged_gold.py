"""An export of judged events, given as gold, holds only what its verdicts upheld."""

import pytest

import adjudica
from tests.core.analyses.score.scoring import counts, event, record, score

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

ENDINGS = pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx"])


def export_gold(system, answer_of, ending):
    adjudica.new_events("s", systems={"mine": system}, judges=["ann"])
    rows = [{"item": row["item"], **answer_of(row)} for row in adjudica.export("s", "items")]
    adjudica.import_decisions("s", rows, judge="ann")
    adjudica.export("s", "gold", output=f"gold.{ending}")
    return f"gold.{ending}"


@ENDINGS
def test_rejected_events_and_wrong_arguments_are_no_gold(cli, ending):
    real = event("Attack", "attacked", Attacker="Rebels", Place="Bukavu") | {"modifiers": ["Past"]}
    system = [record(real, event("Attack", "Later"), event("Die", "died"), event("Die", "town"))]
    answers = {
        "attacked": {"verdict": "incorrect", "wrong_arguments": "2"},
        "Later": {"verdict": "incorrect", "wrong_arguments": ""},
        "died": {"verdict": "correct", "wrong_arguments": ""},
        "town": {"verdict": "garbled", "wrong_arguments": ""},
    }
    report = score(export_gold(system, lambda row: answers[row["trigger"]], ending), system)
    assert (counts(report, "trigger"), counts(report, "argument")) == ((2, 4, 2), (1, 2, 1))
    assert [d["code"] for d in report["diagnostics"]] == ["judged-gold"]
    for words in " ".join(report["answer"]), report["methods"]:
        assert "leaves out 2 events and 1 argument" in words
        assert "holds only what was judged" in words


@ENDINGS
def test_cameo_events_count_once_and_under_their_corrected_codes(cli, ending):
    row = {"code": "042", "source": "Orla", "target": "Tilo"}
    system = [row | {"doc_id": f"d{n}", "text": f"Orla saw Tilo on day {n}."} for n in range(3)]
    answers = {"d0": ("correct", "042"), "d1": ("correct", "043"), "d2": ("incorrect", "")}

    def answer_of(row):
        return dict(zip(("verdict", "subcode"), answers[row["doc_id"]], strict=True))

    gold = export_gold(system, answer_of, ending)
    assert counts(score(gold, system), "template") == (3, 9, 6)
    report = adjudica.recall(gold={"judged": gold}, systems={"mine": system[1:]})
    assert "holds only what was judged" in " ".join(report["answer"])
    assert " 50.0%" in report["answer"][0]


def test_a_system_keeps_its_rejected_events_and_a_court_its_verdict(cli):
    rows = [
        {
            "doc_id": "d",
            "text": "Orla was tried.",
            "code": "Trial",
            "trigger": word,
            "verdict": said,
        }
        for word, said in (("tried", "correct"), ("was", "incorrect"))
    ]
    assert counts(score(rows, rows), "trigger") == (1, 2, 1)
    court = [row | {"verdict": "guilty"} for row in rows]
    assert counts(score(court, court), "trigger") == (2, 2, 2)
