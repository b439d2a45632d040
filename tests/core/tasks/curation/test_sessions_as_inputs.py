"""A session in place of a file of gold or of an annotator."""

import json
from pathlib import Path

import pytest

import adjudica
from tests.core.tasks.curation.coded import ARREST, FOUND, TEXTS, coding
from tests.core.tasks.curation.curating import taking

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]
CODES = {"He": "Tilo", "President Voss": "Tilo", "Tilo": "Tilo", "Police": "Orun"}


def row(doc_id, number, code, source="", target="", **more):
    cells = {"code": code, "source": source, "target": target}
    return {"doc_id": doc_id, "sentence_number": number, **cells, **more}


SYSTEM = [
    row("port", 2, "111", "Tilo", "Rebels"),
    row("calm", 1, "190", "Orun", "Tilo"),
    row("late", 1, "173", "Orun", "Rebels"),
]


def with_codes(events):
    names = ["Tilo", "Orun", "Rebels"]
    adjudica.new_actors("codes", events=events, actors=names, judges=["cy"])
    rows = [
        {"item": each["item"], "verdict": "coded", "actor": CODES.get(each["mention"], "Rebels")}
        for each in adjudica.export("codes", "items")
    ]
    adjudica.import_decisions("codes", rows, judge="cy")
    return "codes"


def counts(figure):
    return round(figure["value"] * figure["n"]), figure["n"]


def test_a_document_read_empty_counts_and_one_not_read_does_not():
    found = adjudica.recall(gold=with_codes(coding()), systems={"x": SYSTEM})
    assert counts(found["recall"]["ann"]["x"]["absolute"]) == (1, 3)
    assert counts(found["recall"]["bob"]["x"]["absolute"]) == (2, 3)
    by_human = found["found_by_humans"]["x"]["gold"]
    assert (counts(by_human["ann"]), counts(by_human["bob"])) == ((1, 2), (2, 3))


def test_actor_coders_see_antecedents_and_no_proposals():
    found = adjudica.recall(gold={"ann": with_codes(coding())}, systems={"x": SYSTEM})
    items = adjudica.export("codes", "items")
    assert {row["mention"]: row["refers_to"] for row in items if row["refers_to"]} == {
        "He": "President Voss"
    }
    assert not any(row["proposed_actor"] for row in items)
    assert (
        "source_proposed"
        in found["criteria"]["proposed"]["recall"]["ann"]["x"]["absolute"]["reason"]
    )
    assert not any("could not be used" in each for each in found.warnings)


def test_a_list_can_narrow_a_session_s_coverage_but_not_widen_it():
    listed = [{"doc_id": "port"}, {"doc_id": "late"}]
    found = adjudica.recall(gold=with_codes(coding()), systems={"x": SYSTEM}, covered=listed)
    assert counts(found["found_by_humans"]["x"]["gold"]["ann"]) == (1, 1)


def test_a_targeted_document_is_covered_for_its_code_alone():
    rare = [{"doc_id": "late", "code": "17", "text": TEXTS["late"]}]
    sessions = [coding(), coding("rare", {"ann": {"late": [ARREST]}}, rare)]
    found = adjudica.recall(gold=with_codes({"ann": sessions}), systems={"x": SYSTEM})
    assert counts(found["recall"]["ann"]["x"]["absolute"]) == (1, 3)
    assert found["documents"]["ann"]["targeted"]["17"]["count"] == 1
    scored = adjudica.score_events(gold={"ann": sessions}, systems={"bob": "coding"})
    assert any("left out 1 targeted document" in each for each in scored.warnings)


def test_an_antecedent_in_an_earlier_sentence_is_a_resolution():
    offsets = {"source_start": -30, "source_end": -16, "target_start": 11, "target_end": 21}
    system = [row("port", 2, "111", "A", "B", **offsets)]
    found = adjudica.recall(gold={"ann": coding()}, systems={"x": system})
    assert counts(found["recall"]["ann"]["x"]["absolute"]) == (1, 3)
    assert any("have no codes" in each for each in found.warnings)


def test_an_export_gives_the_figures_of_its_session():
    for coder in FOUND:
        adjudica.export(coding(coder), "events", judge=coder, output=f"{coder}.jsonl")
    files, session = (
        adjudica.recall(gold=gold, systems={"x": SYSTEM})
        for gold in ({coder: f"{coder}.jsonl" for coder in FOUND}, "ann")
    )
    assert files["criteria"] == session["criteria"]
    Path("ann.jsonl").write_text(Path("ann.jsonl").read_text().replace("Voss spoke", "Vos spoke"))
    with pytest.raises(adjudica.InputError, match=r"ann\.jsonl.*2.*the text has"):
        adjudica.recall(gold={"ann": "ann.jsonl"})


def test_sentences_are_counted_as_the_documents_file_counted_them():
    sentences = ["Voss spoke. It rained.", TEXTS["late"]]
    entries = "".join(
        f'<Sentence id="late_{n}"><Text>{text}</Text></Sentence>'
        for n, text in enumerate(sentences)
    )
    Path("in.xml").write_text(f"<Sentences>{entries}</Sentences>")
    Path("evts.txt").write_text("20200101\tAAA\tBBB\t173\t\tlate_1\tX\ta\tb\tarrested\n")
    arrest = {"type": "173", "arguments": {"source": "Police", "target": "students"}}
    gold = with_codes(coding(found={"ann": {"late": [arrest]}}, documents="in.xml"))
    found = adjudica.recall(gold=gold, systems={"x": "evts.txt"})
    assert found["criteria"]["sentence"]["recall"]["ann"]["x"]["absolute"]["value"] == 1


def test_coders_are_named_alone_renamed_or_all_taken(cli):
    coding()

    def humans(*gold):
        out = cli("recall", *(f"--gold={each}" for each in gold), "--format", "json").out
        return list(json.loads(out)["recall"])

    assert humans("coding") == humans("ann=coding", "bob=sessions/coding") == ["ann", "bob"]
    assert humans("first=coding:bob", "coding:ann") == ["first", "ann"]
    assert "NAME=SESSION:ann" in cli("recall", "--gold", "cy=coding", expect=1).err
    assert "NAME=PATH" in cli("recall", "--gold", "nothing", expect=1).err


@pytest.mark.parametrize("file", ["session.json", "journals/imports.jsonl"])
def test_no_output_replaces_a_file_of_the_session(cli, file):
    arguments = "--gold", coding(), "--format", "json", "-o"
    assert (
        "inside the session" in cli("recall", *arguments, f"sessions/coding/{file}", expect=1).err
    )
    assert "is sound" in cli("check", "coding").out


def test_agree_gives_the_figures_of_the_session_s_report():
    pairs = adjudica.agree(annotators=coding())["coder_pairs"]
    assert pairs == adjudica.report("coding")["coder_pairs"]
    assert pairs[0]["f1"]["value"] == 2 * 1 / (3 + 2)


def test_unfinished_gold_is_refused_and_finished_gold_goes_on():
    adjudica.new_curation("settled", annotators=coding(), judges=["kim"], lone_documents=True)
    with pytest.raises(adjudica.SessionError, match="2 undecided sites"):
        adjudica.recall(gold="settled")
    adjudica.import_decisions("settled", taking("settled", "bob"))
    adjudica.new_actors("open", events="settled", actors=["Tilo"], judges=["cy"])
    with pytest.raises(adjudica.SessionError, match="3 events of gold cannot count yet"):
        adjudica.recall(gold="open")
    found = adjudica.recall(gold=with_codes("settled"), systems={"x": SYSTEM})
    assert counts(found["recall"]["gold"]["x"]["absolute"]) == (2, 3)
    scores = adjudica.score_events(gold="settled", systems="coding:bob")
    assert scores["systems"]["bob"]["argument"]["f1"]["value"] == 1


def test_a_label_session_serves_every_span_command():
    voss, tilo = {"text": "Voss", "label": "PER"}, {"text": "Tilo", "label": "LOC"}
    found = {"ann": {"port": [voss, tilo], "calm": []}, "bob": {"port": [voss]}}
    found["bob"]["port"].append({"text": "in Tilo", "label": "LOC"})
    marks = coding("marks", found, field="spans", labels=["PER", "LOC"])
    assert adjudica.agree(annotations=marks, matcher="offsets")["f1"]["value"] == 0.5
    assert adjudica.new_spans("p", annotators=marks, judges=["kim"], model="blank:en")["items"] == 1
    adjudica.new_curation("settled", annotators=marks, judges=["kim"])
    adjudica.import_decisions("settled", taking("settled", "ann"))
    assert len(adjudica.export("settled", "corpus", output="gold.jsonl")) == 2
    scores = adjudica.score_spans(gold="settled", systems=marks)["systems"]
    assert [scores[name]["overall"]["f1"]["value"] for name in found] == [1, 0.5]
    with pytest.raises(adjudica.InputError, match="this holds spans"):
        adjudica.recall(gold=marks)


def test_inspect_says_what_a_session_holds_and_what_comes_next():
    found = adjudica.inspect(coding())
    assert found["annotators"] == {"ann": 3, "bob": 3}
    assert found["counts"] == {"documents": 3, "events": 6}
    assert found["command"] == "adjudica new curation SESSION --annotator coding --judge NAME"
