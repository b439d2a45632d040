"""Rows with predictions beside gold, and what `inspect` makes of them and of models' output."""

import pytest

import adjudica
from adjudica.base.errors import InputError
from tests.core.io.events.samples import TEXT, claims, lines, read

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
ATTACK, MEET = {"type": "Attack", "trigger": "shelled"}, {"type": "Meet", "trigger": "Rebels"}
GOLD = {"text": TEXT, "gold_type": "Attack", "gold_trigger": "shelled"}
ANSWER = 'Sure: {"type": "Meet", "trigger": "Rebels"}'


@pytest.mark.parametrize(
    "row",
    [
        {**GOLD, "pred_type": "Meet", "pred_trigger": "Rebels", "raw_output": "{}"},
        {**GOLD, **MEET},
        {**GOLD, "raw_output": ANSWER},
        {
            "event_type": "Attack",
            "trigger": "shelled",
            "type_pred": "Meet",
            "trigger_pred": "Rebels",
        },
        {"gold_events": [ATTACK], "pred_events": [MEET]},
        {"gold_events": [ATTACK], "predicted_events": [MEET]},
        {"events": [ATTACK], "pred_events": ANSWER},
        {"events": [ATTACK], "prediction": ANSWER},
        {"gold": [ATTACK], "response": ANSWER},
        {"gold": [ATTACK], "pred": [MEET]},
    ],
)
def test_each_side_takes_its_own_keys(tmp_path, row):
    path = lines(tmp_path / "a.jsonl", {"text": TEXT, **row})
    assert claims(path) == [("Meet", "Rebels", [])]
    assert claims(path, side="gold") == [("Attack", "shelled", [])]
    assert adjudica.inspect(path)["types"] == {"Meet": 1}


def test_the_gold_never_stands_in_for_a_missing_prediction(tmp_path):
    rows = f"{TEXT},Attack,shelled,,", f"{TEXT},Attack,shelled,Meet,"
    path = lines(tmp_path / "a.csv", "Text,Type,Trigger,Pred Type,Pred Trigger", *rows)
    assert claims(path) == [("Meet", None, [])]


def test_a_table_of_cameo_events_is_judged_by_its_predicted_codes(tmp_path):
    header = "doc_id,text,source,target,code,pred_code"
    path = lines(tmp_path / "a.csv", header, f"d,{TEXT},Rebels,Goma,190,042")
    adjudica.new_events(tmp_path / "s", systems={"m": path}, judges=["me"])
    assert [row["code"] for row in adjudica.export(tmp_path / "s", "items", judge="me")] == ["042"]


def test_each_for_every_input_leaves_the_gold_beside_it_alone(tmp_path):
    path = lines(tmp_path / "a.jsonl", {**GOLD, "pred_type": "Attack", "raw_output": ANSWER})
    scores = adjudica.score_events(gold={"g": path}, systems={"m": path}, each="raw_output")
    assert scores["systems"]["m"]["trigger"]["f1"]["value"] == 0


def test_gold_alone_is_no_system(tmp_path):
    path = lines(tmp_path / "a.jsonl", GOLD)
    with pytest.raises(InputError, match="has gold in gold_type, gold_trigger, and no predictions"):
        read(path)
    assert "score events --gold" in adjudica.inspect(path)["command"]


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "gold_kind": "Attack", "gold_verb": "shelled", "gold_who": "Rebels"},
        {"text": TEXT, "gold_frames": [{"kind": "Attack", "verb": "shelled"}]},
        {"id": 1, "response": f"I think: {TEXT}", "verb": "shelled", "who": "Rebels"},
        {"id": 1, "messages": [{"role": "assistant", "content": TEXT}]},
        {"id": 1, "subject": "Your order", "source": "web"},
    ],
)
def test_inspect_proposes_nothing_without_evidence(tmp_path, row):
    inspection = adjudica.inspect(lines(tmp_path / "a.jsonl", row))
    assert (inspection["proposed"], inspection["command"]) == (False, None)


def test_inspect_proposes_the_predicted_roles_alone(tmp_path):
    row = {**GOLD, "pred_type": "Meet", "gold_who": "Rebels", "pred_who": "Goma"}
    assert adjudica.inspect(lines(tmp_path / "a.jsonl", row))["options"] == {
        "roles": {"who": "pred_who"}
    }
