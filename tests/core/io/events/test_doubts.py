"""Values that the data settle, and doubts that stop a command, by the scores that they change."""

import json
from pathlib import Path

import pandas as pd
import pytest

import adjudica
from adjudica.io.tables.rows import write_table
from tests.core.io.events.samples import lines

pytestmark = [pytest.mark.usefixtures("cli"), pytest.mark.filterwarnings("ignore::UserWarning")]
TEXT = "Miners and cooks picketed Oslo."
EVENT = {"type": "Protest", "trigger": "picketed", "arguments": {"Who": ["Miners", "cooks"]}}
DYAD = ["doc_id", "sentence_number", "code", "source", "target"]


def record(*events, text=TEXT, doc_id="d"):
    return {"doc_id": doc_id, "text": text, "events": [*events]}


def counts(gold, system, measure="trigger", **options):
    """Return how many are matched, predicted and gold."""
    result = adjudica.score_events(gold={"g": gold}, systems={"s": system}, **options)
    scores = result["systems"]["s"][measure]
    return scores["matched"], scores["predicted"], scores["gold"]


@pytest.mark.parametrize("negative", ["None", "none", "NA", "O", "no_event"])
def test_a_negative_class_is_no_event(negative):
    nothing = {"type": negative, "trigger": "Oslo"}
    gold = [record(EVENT, nothing)]
    assert counts(gold, [record(nothing)]) == (0, 0, 1)
    write_table(
        Path("s.csv"), ["doc_id", "text", "type", "trigger"], [["d", TEXT, negative, "Oslo"]]
    )
    assert counts(gold, "s.csv") == (0, 0, 1)
    assert counts(gold, "s.csv", exclude_codes=[negative]) == (0, 0, 1)
    assert counts(gold, "s.csv", missing="") == (1, 1, 2)


def test_a_negative_class_is_no_role_and_no_cameo_code():
    system = [record(EVENT | {"arguments": {"Who": "Miners", "None": "Oslo"}})]
    assert counts([record(EVENT)], system, "argument") == (1, 1, 2)
    rows = [["d", code, "Miners", "Oslo", TEXT] for code in ("141", "None")]
    write_table(Path("s.csv"), ["doc_id", "code", "source", "target", "text"], rows)
    assert adjudica.new_events("s", systems={"s": "s.csv"}, judges="ann")["items"] == 1


@pytest.mark.parametrize(
    "cell",
    [
        "['Miners', 'cooks']",
        "['Miners' 'cooks']",
        "('Miners', \"cooks\", nan)",
        "[np.str_('Miners'), np.str_('cooks')]",
        'c("Miners", "cooks")',
        "[{'text': 'Miners', 'start': 0}, {'text': 'cooks', 'start': None}]",
    ],
)
def test_a_list_in_a_cell_is_several_arguments(cell):
    header = ["doc_id", "text", "type", "trigger", "Who"]
    write_table(Path("s.csv"), header, [["d", TEXT, "Protest", "picketed", cell]])
    for system in ("s.csv", pd.read_csv("s.csv")):
        assert counts([record(EVENT)], system, "argument", roles={"s:Who": "Who"}) == (2, 2, 2)
    with pytest.raises(adjudica.InputError, match="--role s:Who=Who"):
        counts([record(EVENT)], "s.csv")


def test_a_list_of_one_actor_is_that_actor():
    row = ["d", "141", "['Miners']", "[sic]", TEXT]
    write_table(Path("s.csv"), ["doc_id", "code", "source", "target", "text"], [row])
    adjudica.new_events("s", systems={"s": "s.csv"}, judges="ann")
    assert [(i["source"], i["target"]) for i in adjudica.export("s", "items")] == [
        ("Miners", "[sic]")
    ]


def test_na_is_an_argument_where_the_text_has_it():
    text, found = "The drug blocks NA.", {"type": "Block", "trigger": "blocks"}
    gold = [record(found | {"arguments": {"Theme": "NA", "Site": "N/A"}}, text=text)]
    assert counts(gold, [record(found, text=text)], "argument") == (0, 0, 1)
    tokens = [{"doc_id": "d", "text": text[:-1].split(), **found, "Theme": "NA"}]
    assert counts(gold, tokens, "argument", roles={"s:Theme": "Theme"}) == (1, 1, 1)


@pytest.mark.parametrize(("start", "matched"), [(0, 1), (17, 0)])
def test_offsets_hold_where_the_quote_is_worded_otherwise(start, matched):
    text = "Raids go on. The raids hurt."
    trigger = {"text": text[start : start + 5], "start": start}
    gold = [record({"type": "Attack", "trigger": trigger}, text=text)]
    for words in ("raids", "raids continue"):
        interval = {"start_pos": 0, "end_pos": 5}
        extraction = {
            "extraction_class": "Attack",
            "extraction_text": words,
            "char_interval": interval,
        }
        system = [{"document_id": "d", "text": text, "extractions": [extraction]}]
        assert counts(gold, system) == (matched, 1, 1)
    system = [record({"type": "Attack", "trigger": {"text": "raids", "start": 0}}, text=text)]
    assert counts(gold, system) == (matched, 1, 1)


def test_a_score_restores_zeros_or_asks():
    def coded(*codes):
        return [record(*({"type": code, "trigger": "picketed"} for code in codes))]

    assert counts(coded("042", "190"), coded("42", "190")) == (2, 2, 2)
    with pytest.raises(adjudica.InputError, match=r"--top-level-codes.*--lost-zeros s"):
        counts(coded("020"), coded("20"))
    assert counts(coded("020"), coded("20"), lost_zeros="s") == (1, 1, 1)
    assert counts(coded("020"), coded("20"), top_level_codes=True) == (0, 1, 1)


def numbered(name, number, source="Iraq", target="Iran"):
    write_table(Path(name), DYAD, [[f"d{n}", number, "190", source, target] for n in range(4)])
    return name


@pytest.mark.parametrize(
    ("ontology", "actors"), [("cameo", ()), ("auto", ()), ("cameo", ("IRQMIL", "IRN"))]
)
def test_counting_from_0_shows_without_a_sentence_0(ontology, actors):
    documents = {f"d{n}": "War looms. Iraq attacked Iran. It rained." for n in range(4)}
    options = {"judges": "ann", "documents": documents, "ontology": ontology}
    systems = {"s": numbered("zero.csv", 1, *actors)}
    with pytest.raises(adjudica.InputError, match=r"from 0.*\n.*--sentence-base s:0"):
        adjudica.new_events("s", systems=systems, **options)
    adjudica.new_events("s", systems=systems, sentence_bases=0, **options)
    adjudica.new_events("t", systems={"s": numbered("one.csv", 2, *actors)}, **options)
    texts = {row["text"].strip() for name in "st" for row in adjudica.export(name, "items")}
    assert texts == {"Iraq attacked Iran."}


@pytest.mark.parametrize("measure", [adjudica.score_events, adjudica.recall])
def test_counting_from_0_shows_against_the_gold(measure):
    sides = {"gold": {"g": numbered("g.csv", 2)}, "systems": {"s": numbered("s.csv", 1)}}
    with pytest.raises(adjudica.InputError, match="--sentence-base s:0"):
        measure(**sides)
    assert "100.0%" in measure(**sides, sentence_bases={"s": 0})["answer"][0]


def test_shards_count_sentences_alike():
    documents = {"a": "Iraq attacked Iran. It rained.", "b": "It rained. Chad attacked Mali."}
    write_table(Path("1.csv"), DYAD, [["a", 0, "190", "Iraq", "Iran"]])
    write_table(Path("2.csv"), DYAD, [["b", 1, "190", "Chad", "Mali"]])
    systems = {"s": ["1.csv", "2.csv"]}
    adjudica.new_events("s", systems=systems, judges="ann", documents=documents, ontology="auto")
    assert all("attacked" in row["text"] for row in adjudica.export("s", "items"))


def test_recall_takes_the_gold_from_beside_predictions():
    def attack(target):
        return [{"type": "190", "arguments": {"source": "Iraq", "target": target}}]

    both = record(*attack("Iran"), text="Iraq attacked Iran.") | {
        "predicted_events": attack("Oman")
    }
    lines(Path("a.jsonl"), json.dumps(both))
    result = adjudica.recall(gold={"g": "a.jsonl"}, systems={"s": "a.jsonl"})
    assert result["recall"]["g"]["s"]["absolute"]["value"] == 0
