"""The field's measures, against published figures and a second implementation; and the errors."""

import csv
import json
import re
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:The modifiers")
TEXT = "Rebels shelled Goma and troops bombed Beni on Monday."


def at(words, **fields):
    start = TEXT.index(words)
    return {"text": words, "start": start, "end": start + len(words), **fields}


def event(kind, trigger, modifiers=(), **roles):
    arguments = [at(words, role=role) for role, words in roles.items()]
    return {"type": kind, "trigger": at(trigger), "arguments": arguments, "modifiers": [*modifiers]}


def document(*events):
    return [{"doc_id": "d", "text": TEXT, "events": events}]


def triple(subject, relation, object):
    roles = [{"role": "subject", "text": subject}, {"role": "object", "text": object}]
    return {"type": relation, "arguments": roles}


def score(gold, mine, **options):
    return adjudica.score_events(gold={"gold": gold}, systems={"mine": mine}, **options)


def counts(result, measure):
    scores = result["systems"]["mine"][measure]
    return scores["matched"], scores["predicted"], scores["gold"]


SHELL = event("Attack", "shelled", Attacker="Rebels", Target="Goma")
BOMB = event("Attack", "bombed", ["Negation"], Attacker="troops")
GOLD = document(SHELL, BOMB)


@pytest.mark.parametrize(
    ("events", "matched"),
    [
        ([SHELL, BOMB], (2, 2, 3, 3, 3, 3, 2, 1)),
        ([SHELL | {"type": "Meet"}, BOMB], (2, 1, 1, 1, 1, 1, 1, 1)),
        (
            [event("Attack", "shelled", Target="Rebels", Attacker="Goma"), BOMB],
            (2, 2, 3, 1, 3, 1, 1, 1),
        ),
        (
            [SHELL | {"trigger": at("bombed")}, BOMB | {"trigger": at("shelled")}],
            (2, 2, 3, 3, 0, 0, 0, 0),
        ),
        ([SHELL, BOMB | {"modifiers": ["Speculation"]}], (2, 2, 3, 3, 3, 3, 1, 0)),
        ([event("Attack", "shelled", Attacker="Rebels"), BOMB], (2, 2, 2, 2, 2, 2, 1, 1)),
    ],
    ids=["equal", "type", "roles", "swapped", "modifier", "part"],
)
def test_what_each_measure_needs(events, matched):
    result = score(GOLD, document(*events))
    measures = ["trigger_identification", "trigger", "argument_identification", "argument"]
    measures += ["attached_argument_identification", "attached_argument", "whole", "modifier"]
    assert tuple(counts(result, measure)[0] for measure in measures) == matched


def test_a_triple_is_right_only_as_a_whole():
    gold = document(triple("Rebels", "fire on", "Goma"), triple("troops", "fire on", "Beni"))
    right, wrong = triple("the rebels", "Fire\\_on", "Goma"), triple("Rebels", "fire on", "Beni")
    result = score(gold, document(right, right, wrong))
    assert (result["measure"], counts(result, "whole")) == ("whole", (1, 2, 2))
    assert [line.partition(":")[0] for line in result["answer"]] == ["Triple F1"]
    assert result["systems"]["mine"]["types"]["fire on"]["whole"]["matched"] == 1


def test_vicunas_triples(shared):
    folder = shared / "events" / "llm"
    with pytest.warns(adjudica.AdjudicaWarning, match="taken as missing"):
        result = score(folder / "movie_gold.jsonl", folder / "movie_vicuna.jsonl")
    assert counts(result, "whole") == (569, 4644, 2240)


def test_a_verdict_corrects_the_precision_of_triples(tmp_path):
    gold = document(triple("Rebels", "shell", "Goma"))
    triples = [triple("Rebels", "shell", "Goma"), triple("troops", "shell", "Beni")]
    mine = document(*triples, triple("Rebels", "shell", "Beni"))
    score(gold, mine, session=tmp_path / "s", judges=["ann"])
    items = adjudica.export(tmp_path / "s", "items", judge="ann")
    rows = [
        {"item": i["item"], "verdict": "yes" if "troops" in str(i["arguments"]) else "no"}
        for i in items
    ]
    adjudica.import_decisions(tmp_path / "s", rows, judge="ann")
    whole = adjudica.report(tmp_path / "s")["corrected"]["systems"]["mine"]["whole"]
    assert (whole["uncorrected"]["value"], whole["corrected"]["value"]) == pytest.approx(
        (1 / 3, 2 / 3)
    )


@pytest.mark.parametrize(
    ("entities", "expected"),
    [([["rebels"], ["guerrillas"]], 1), ([["rebels", "army"]], 0.5)],
)
def test_an_entity_needs_all_its_mentions_in_one_gold_entity(entities, expected):
    record = {"docid": "d", "doctext": "rebels, guerrillas, army"}
    record["gold_templates"] = [{"incident_type": "attack", "PerpInd": [["rebels", "guerrillas"]]}]
    record["pred_templates"] = [{"incident_type": "attack", "PerpInd": entities}]
    scores = score([record], [record])["systems"]["mine"]["ceaf_ree"]
    assert [scores[metric]["value"] for metric in ("precision", "recall", "f1")] == pytest.approx(
        [expected] * 3
    )


@pytest.mark.parametrize(("name", "f1"), [("ge_output.json", 54.29), ("nyu_output.json", 32.69)])
def test_gtts_figures(shared, name, f1):
    path = shared / "events" / "muc4" / name
    scores = score(path, path)["systems"]["mine"]
    assert 100 * scores["ceaf_ree"]["f1"]["value"] == pytest.approx(f1, abs=0.005)


def tuples(path):
    """Each measure's items as sets of tuples, which is how TextEE counts."""
    items = {}
    for record in map(json.loads, path.read_text().splitlines()):
        entities = {entity["id"]: entity for entity in record.get("entity_mentions", ())}
        for mention in record["event_mentions"]:
            window, kind = record["wnd_id"], mention["event_type"]
            trigger = window, mention["trigger"]["start"], mention["trigger"]["end"]
            found = [("trigger_identification", trigger), ("trigger", (trigger, kind))]
            for argument in mention["arguments"]:
                entity = argument if "start" in argument else entities[argument["entity_id"]]
                place = window, entity["start"], entity["end"], kind
                for prefix, key in (("", place), ("attached_", (place, trigger))):
                    found.append((f"{prefix}argument_identification", key))
                    found.append((f"{prefix}argument", (key, argument["role"])))
            for measure, key in found:
                items.setdefault(measure, set()).add(key)
    return items


def test_textees_figures(shared):
    paths = [shared / "events" / f"textee_casie{end}.jsonl" for end in ("", "_perturbed")]
    scores = score(*paths)["systems"]["mine"]
    gold, mine = map(tuples, paths)
    expected = {m: 200 * len(gold[m] & mine[m]) / (len(gold[m]) + len(mine[m])) for m in gold}
    published = {"trigger": 75.40, "argument": 63.05, "attached_argument": 52.55}
    assert {m: expected[m] for m in published} == pytest.approx(published, abs=0.01)
    assert {m: 100 * scores[m]["f1"]["value"] for m in expected} == pytest.approx(expected, abs=0.2)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_kind_of_error_in_events(tmp_path):
    gold = document(SHELL, BOMB, event("Date", "Monday"), event("Go", "Beni"))
    shell = event("Attack", "shelled", Target="Rebels", Place="troops")
    mine = document(shell, event("Meet", "bombed"), event("Date", "on Monday"), event("Be", "and"))
    result = score(gold, mine, errors=tmp_path / "errors.csv")
    rows = rows_of(tmp_path / "errors.csv")
    assert sorted((row["part"], row["kind"], row["side"]) for row in rows) == [
        ("argument", "missed", "gold"),
        ("argument", "spurious", "system"),
        ("argument", "wrong role", "gold"),
        ("argument", "wrong role", "system"),
        ("event", "missed", "gold"),
        ("event", "spurious", "system"),
        ("event", "wrong edges", "gold"),
        ("event", "wrong edges", "system"),
        ("event", "wrong type", "gold"),
        ("event", "wrong type", "system"),
    ]
    retyped = next(row for row in rows if row["label"] == "Meet")
    assert retyped["event"] == "Meet “bombed”"
    assert retyped["nearest"] == "Attack “bombed”, Negation, Attacker “troops”"
    assert "troops [bombed] Beni" in retyped["passage"]
    assert [kind["count"] for kind in result["errors"]["mine"]] == [1] * 7


@pytest.mark.parametrize("matcher", [None, "dice-tokens:0.5"])
def test_spans_have_a_row_for_each_miss_and_false_prediction(shared, tmp_path, matcher):
    path = shared / "spans" / "conll_eval" / "Emma.tsv"
    result = adjudica.score_spans(
        gold={"gold": path},
        systems={"mine": path},
        columns={"gold:tag": "2", "mine:tag": "3"},
        matcher=matcher,
        errors=tmp_path / "errors.csv",
    )
    matched, predicted, gold = counts(result, "overall")
    sides = [row["side"] for row in rows_of(tmp_path / "errors.csv")]
    assert (sides.count("gold"), sides.count("system")) == (gold - matched, predicted - matched)


def test_the_page_filters_errors_and_no_input_is_replaced(cli):
    Path("gold.jsonl").write_text(json.dumps(GOLD[0]))
    Path("mine.jsonl").write_text(json.dumps(document(SHELL, event("<u>", "bombed"))[0]))
    command = ("score", "events", "--gold", "g=gold.jsonl", "--system", "m=mine.jsonl")
    page = cli(*command, "--format", "html").out
    assert re.search(r'(?s)aria-label="Kind".*?<option value="wrong type">', page)
    assert "<u>" not in page
    assert "Wrote e.xlsx" in cli(*command, "--errors", "e.xlsx").err
    with pytest.raises(InputError, match="--force"):
        score("gold.jsonl", "mine.jsonl", errors="mine.jsonl")
