"""Documents into a coding session, and events and spans in and out of it."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica import AdjudicaError
from adjudica.io.common.events import EventContext
from adjudica.io.events.reading import read_events
from adjudica.session.study import load_study
from adjudica.tasks.coding.gold import finished_documents
from tests.core.tasks.coding.coders import SEIZING, SHELLING, TEXTS, at, event, finish, made


@pytest.fixture
def session(tmp_path):
    return made(tmp_path / "s")


def test_read_with_no_events_differs_from_not_read(session, tmp_path):
    finish(session, "ann", port=[SEIZING, SHELLING], quiet=[])
    rows = adjudica.export(session.path, "events", judge="ann", output=tmp_path / "ann.jsonl")
    assert rows == [
        {"doc_id": "port", "text": TEXTS["port"], "events": [SHELLING, SEIZING], "codes": []},
        {"doc_id": "quiet", "text": TEXTS["quiet"], "events": [], "codes": []},
    ]
    assert rows.notice == "Left out as not finished: 1 document."
    assert adjudica.export(session.path, "events", judge="bo") == []
    read = [each.document.events for each in read_events(tmp_path / "ann.jsonl", EventContext())]
    assert read == [f.document.events for f in finished_documents(load_study(session), "ann")]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_exported_decisions_import_as_they_are(session, tmp_path, ending):
    finish(session, "ann", port=[SEIZING, SHELLING], quiet=[])
    adjudica.export(session.path, "decisions", output=(file := tmp_path / f"d.{ending}"))
    assert adjudica.import_decisions(session.path, file)["unchanged"] == 2


def test_words_without_offsets_are_found_beside_the_other_arguments(session):
    finish(
        session, "ann", port=[{"type": 194, "arguments": {"Source": "rebels", "target": "Goma"}}]
    )
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SHELLING]


@pytest.mark.parametrize("antecedent", ["Goma", {"text": "Goma"}, {"start": 15, "end": 19}])
def test_an_antecedent_comes_by_its_words_or_its_place(session, antecedent):
    finish(session, "ann", port=[event("192", target={"text": "port", "antecedent": antecedent})])
    [found] = adjudica.export(session.path, "events", judge="ann")[0]["events"]
    assert found["arguments"][0]["antecedent"] == at("port", "Goma")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (event("999", source=at("port", "Goma")), "CAMEO has no type '999'"),
        (event("190", victim=at("port", "Goma")), "'victim' is no role of 190"),
        (event("190", source={"text": "Rebels"}), "stands 2 times"),
        (event("190", source={"text": "Paris"}), "not in this document"),
        (event("190", source={"text": "Goma", "start": 0, "end": 4}), "has 'Rebe' at 0 to 4"),
        (event("190", source={"start": 5, "end": 500}), "is no span"),
        ({"type": "190", "arguments": {"source": ["Goma", "They"]}}, "two sources"),
        (event("190", source={"text": "They", "antecedent": "Rebels"}), "stands 2 times"),
        (
            event("190", source={"text": "They", "antecedent": {"text": "Goma", "start": 0}}),
            "has 'Rebe' at 0 to 4",
        ),
        (event("190"), "marks no words"),
        ({"arguments": []}, "cannot be read"),
    ],
)
def test_a_slip_in_an_import_is_named_and_nothing_is_taken(session, given, message):
    with pytest.raises(adjudica.InputError, match=message):
        finish(session, "ann", quiet=[], port=[given])
    assert not load_study(session).records


def test_events_under_another_header_never_pass_for_none(session):
    finish(session, "ann", port=[SHELLING])
    for events in ([SEIZING], []):
        with pytest.raises(adjudica.InputError, match="--column events="):
            finish(session, "ann", what="found", port=events)
    with pytest.raises(adjudica.InputError, match=r"To erase it, write \[\]"):
        finish(session, "ann", port=None)
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SHELLING]
    finish(session, "ann", port=[])
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == []


def test_with_no_judge_only_what_is_settled_goes_out(session):
    finish(session, "ann", port=[SHELLING], quiet=[])
    finish(session, "bo", port=[SEIZING], quiet=[])
    assert [row["doc_id"] for row in adjudica.export(session.path, "events")] == ["quiet"]


def test_a_targeted_list_says_what_each_document_is_covered_for(tmp_path):
    listed = [("port", "19"), ("port", "14"), ("talks", "5"), ("quiet", "19"), ("quiet", "")]
    session = made(tmp_path / "s", [{"doc_id": n, "code": c, "text": TEXTS[n]} for n, c in listed])
    finish(session, "ann", port=[SHELLING], talks=[], quiet=[])
    covered = {d.id: codes for d, codes in finished_documents(load_study(session), "ann")}
    assert covered == {"port": ("14", "19"), "talks": ("05",), "quiet": ()}
    with pytest.raises(adjudica.InputError, match="read for 05, and not for 190"):
        finish(session, "ann", talks=[event("190", source=at("talks", "Chile"))])


def test_only_the_first_sentences_are_dealt(tmp_path):
    texts = {item.text for item in made(tmp_path / "s", first_sentences=1).items.values()}
    assert texts == {"Rebels shelled Goma. ", "Chile praised Peru. ", "It rained."}


def test_spans_go_out_in_the_form_that_scoring_reads(cli):
    Path("docs").mkdir()
    Path("docs/port.txt").write_text(TEXTS["port"])
    labels = "--label", "ORG", "--label", "LOC", "--model", "blank:en"
    cli("new", "coding", "s", "--documents", "docs", "--judge", "ann", *labels)
    [item] = adjudica.export("s", "items")
    spans = [{"text": "Goma", "label": "loc"}, {"ranges": [[0, 6], [21, 25]], "label": "ORG"}]
    row = {"item": item["item"], "judge": "ann", "verdict": "done", "spans": spans}
    Path("rows.jsonl").write_text(json.dumps(row))
    cli("import", "s", "rows.jsonl")
    cli("export", "s", "spans", "--judge", "ann", "-o", "ann.jsonl")
    scores = adjudica.score_spans(gold={"g": "ann.jsonl"}, systems={"a": "ann.jsonl"})
    assert scores["systems"]["a"]["labels"]["LOC"]["matched"] == 1
    assert scores["systems"]["a"]["overall"]["gold"] == 2
    with pytest.raises(adjudica.InputError, match="mark no events"):
        adjudica.export("s", "events", judge="ann")


def test_a_stored_parse_gives_the_phrases(tmp_path):
    data = Path(adjudica.__file__).parent / "demo" / "spans_data"
    texts = {file.stem: file.read_text("utf-8") for file in (data / "first").glob("*.txt")}
    items = made(tmp_path / "s", texts, parses=data / "parses").items.values()
    offered = {item.text[start:end] for item in items for start, end in item.content.phrases}
    assert {"A long and bitter dispute", "Dock workers"} <= offered


@pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
def test_recall_warns_that_a_targeted_list_has_lost_its_sentence_numbers(tmp_path):
    cut = ["Rebels shelled Goma. They seized the port on Monday.", "Rebels then left."]
    corpus = [{"doc_id": "port", "sentence_number": n, "text": s} for n, s in enumerate(cut, 1)]
    session = made(tmp_path / "s", [{"doc_id": "port", "code": "19", "text": TEXTS["port"]}])
    finish(session, "ann", port=[SEIZING])
    row = {"doc_id": "port", "code": "192", "source": "Rebels", "target": "the port"}

    def is_warned(system, **options):
        found = adjudica.recall(gold={"ann": session.path}, systems={"x": [system]}, **options)
        return any("by number alone" in each for each in found["warnings"])

    assert is_warned(row | {"sentence_number": 1})
    assert not is_warned(row | {"sentence_number": 1}, documents=corpus)
    assert not is_warned(row | {"text": "They seized the port on Monday."})


def test_a_source_outside_the_arguments_is_refused_and_not_dropped(session):
    with pytest.raises(AdjudicaError, match='belongs under "arguments"'):
        finish(session, "ann", port=[{"type": "192", "trigger": "port", "source": "Rebels"}])
