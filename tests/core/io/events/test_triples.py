"""Triples and relations, in every form that needs no option."""

import json

import pytest

import adjudica
from adjudica.base.errors import InputError
from tests.core.io.events.samples import claims, events, lines, read

TEXT = "Ana founded Acme."
FOUNDED = ("founded", None, [("subject", "Ana"), ("object", "Acme")])


@pytest.mark.parametrize("name", ["triples", "relations"])
@pytest.mark.parametrize(
    "triple",
    [
        {"subject": "Ana", "relation": "founded", "object": "Acme"},
        {"Object": "Acme", "Predicate": "founded", "Subject": "Ana"},
        {"sub": "Ana", "rel": "founded", "obj": "Acme"},
        {"head": {"text": "Ana", "start": 0, "end": 3}, "type": "founded", "tail": "Acme"},
        ["Ana", "founded", "Acme"],
    ],
)
def test_a_triple_is_its_subject_and_then_its_object(tmp_path, name, triple):
    path = lines(tmp_path / "a.jsonl", {"id": "d0", name: []}, {"sent": TEXT, name: [triple]})
    assert claims(path) == [FOUNDED]
    assert events(path)[0].is_triple
    assert [record.document.text for record in read(path)[0]] == ["", TEXT]


def test_a_table_has_a_triple_in_each_row(tmp_path):
    rows = f"{TEXT},Acme,founded,Ana,0.5", "It rained.,,,,"
    path = lines(tmp_path / "a.csv", "Sentence,Object,Relation,Subject,Confidence", *rows)
    assert claims(path) == [FOUNDED]
    assert events(path)[0].score == 0.5
    assert len(read(path)[0]) == 2


def test_a_missing_object_keeps_its_place_and_a_broken_triple_is_set_aside(tmp_path):
    triples = [["Ana", "resigned", ""], ["Ana", "owns", "N/A"], ["Ana", "Acme"]]
    path = lines(tmp_path / "a.jsonl", {"text": TEXT, "triples": triples})
    assert [[a.text for a in event.arguments] for event in events(path)] == [["Ana", ""]] * 2
    [rejected] = read(path)[1].rejected
    assert "not a subject, a relation and an object" in rejected.reason


def test_numbers_of_entities_are_not_taken_for_words(tmp_path):
    record = {"text": TEXT, "relations": [{"head": 0, "type": "founded", "tail": 1}]}
    with pytest.raises(InputError, match="no known format"):
        read(lines(tmp_path / "a.jsonl", record))


def test_stated_roles_overrule_the_usual_names(tmp_path):
    path = lines(tmp_path / "a.csv", "text,subject,relation,object", f"{TEXT},Ana,founded,Acme")
    layout = {"columns": {"trigger": "relation"}, "roles": {"Founder": "subject"}}
    assert claims(path, **layout) == [("Event", "founded", [("Founder", "Ana")])]


def test_dygie_gives_each_side_its_relations(tmp_path):
    record = {
        "doc_key": "d",
        "sentences": [["Hello", "."], ["Ana", "founded", "Acme", "."]],
        "relations": [[], [[2, 2, 4, 4, "founded"]]],
        "predicted_relations": [[], [[4, 4, 2, 3, "owns", 7.1, 0.9]]],
    }
    path = lines(tmp_path / "a.jsonl", record)
    assert claims(path, side="gold") == [FOUNDED]
    assert claims(path) == [("owns", None, [("subject", "Acme"), ("object", "Ana founded")])]
    assert events(path)[0].score == 0.9


def test_dygie_with_events_gives_its_relations_when_asked(tmp_path):
    record = {
        "doc_key": "d",
        "sentences": [["Ana", "founded", "Acme", "."]],
        "relations": [[[0, 0, 2, 2, "founded"]]],
        "events": [[[[1, "Start"]]]],
    }
    path = lines(tmp_path / "a.jsonl", record)
    assert claims(path) == [("Start", "founded", [])]
    assert claims(path, each="relations") == [FOUNDED]


def test_brat_gives_relations_where_it_has_no_events_or_when_asked(tmp_path):
    standoff = "T1\tPER 0 3\tAna", "T2\tORG 12 16\tAcme", "R1\tfounded Arg2:T2 Arg1:T1"
    lines(tmp_path / "a.txt", TEXT)
    lines(tmp_path / "a.ann", *standoff)
    assert claims(tmp_path) == [FOUNDED]
    assert "also has triples" in adjudica.inspect(tmp_path)["advice"]
    assert adjudica.inspect(tmp_path, each="relations")["types"] == {"founded": 1}
    lines(tmp_path / "b.txt", TEXT)
    lines(tmp_path / "b.ann", "T1\tStart 4 11\tfounded", "E1\tStart:T1")
    assert claims(tmp_path) == [("Start", "founded", [])]
    assert claims(tmp_path, each="relations") == [FOUNDED]


def test_a_sentences_number_under_sent_is_not_its_text(tmp_path):
    path = lines(tmp_path / "a.csv", "doc_id,sent,subject,relation,object", "d,3,Ana,founded,Acme")
    assert read(path)[0][0].document.text == ""


def test_inspect_names_the_triples_beside_spans(tmp_path):
    entities = [{"text": "Ana", "label": "PER", "start": 0, "end": 3}]
    record = {"text": TEXT, "entities": entities, "triples": [["Ana", "founded", "Acme"]]}
    path = lines(tmp_path / "a.jsonl", record)
    assert "--each triples" in adjudica.inspect(path)["advice"]
    assert claims(path) == claims(path, each="triples") == [FOUNDED]


@pytest.mark.parametrize(
    "edge",
    [
        {"source": "Ana", "target": "Acme", "description": "founded", "weight": 2},
        {"source": "Ana", "target": "Acme", "description": "She set it up.", "type": "founded"},
        {"source": {"id": "Ana", "type": "Person"}, "target": {"id": "Acme"}, "type": "founded"},
    ],
)
def test_a_graphs_relationships_are_triples(tmp_path, edge):
    graph = {"nodes": [{"id": "Ana", "type": "Person"}], "relationships": [edge]}
    path = lines(tmp_path / "a.jsonl", {"text": TEXT, **graph})
    answered = lines(tmp_path / "b.jsonl", {"text": TEXT, "response": json.dumps(graph)})
    assert claims(path) == claims(path, each="relationships") == claims(answered) == [FOUNDED]
