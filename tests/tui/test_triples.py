"""Judging, curating and coding triples, and the gold that comes of it."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.io.common.triples import triple
from adjudica.tasks.kinds import open_session
from adjudica.text.triples import highlight_triple
from adjudica_tui.views.role_claim import bracket_event
from adjudica_tui.views.triples import TripleText
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]
TEXT = "Ada Byron directed Night Train in Oslo with Noel and Liam Shaw."
DIRECTOR, PLACE = ["Night Train", "director", "Ada Byron"], ["Night Train", "shot in", "Oslo"]
PARAPHRASE, ONE_END = ["The film", "genre", "thriller"], ["Ada Byron", "worked", ""]


def document(*triples):
    return [{"doc_id": "d", "text": TEXT, "triples": list(triples)}]


def whole_f1(gold, *triples):
    scores = adjudica.score_events(gold={"gold": gold}, systems={"s": document(*triples)})
    assert scores["measure"] == "whole"
    return scores["systems"]["s"]["whole"]["f1"]["value"]


def lines(subject, relation, object_, width=78):
    text = TripleText(triple((subject, None), relation, (object_, None)), relation, TEXT, ())
    return [line.plain.strip() for line in text.whole(width)]


def test_a_long_triple_breaks_between_its_parts_and_names_what_the_text_lacks():
    assert lines("Night Train", "cast_member", "Noel Shaw", 40) == [
        "[1:Night Train] «cast member»",
        "[2:Noel Shaw]",
    ]
    assert (
        lines("The film", "shot in", "Oslo, Norway")[1] == "Not in the text: the subject · Norway"
    )


def test_words_that_a_system_put_together_are_marked_piece_by_piece():
    marked = highlight_triple(triple(("Ada Byron", None), "directed", ("Noel Shaw", None)), TEXT)
    assert bracket_event(TEXT, marked).text.plain == (
        "[1:Ada Byron] «directed» Night Train in Oslo with [2:Noel] and Liam [2:Shaw]."
    )


def test_a_judge_reads_one_line_and_2_is_the_object():
    adjudica.new_events("s", systems={"a": document(DIRECTOR)}, judges=["ann"])
    with Terminal([ADJUDICA, "judge", "s", "--as", "ann"]) as terminal:
        terminal.wait_for("[1:Night Train] «director» [2:Ada Byron]")
        terminal.wait_for("[2:Ada Byron] directed [1:Night Train]")
        terminal.send("2\rq")
        assert terminal.finish() == 0
    [source] = adjudica.report("s")["systems"]["a"]["error_sources"]
    assert source["fault"] == "wrong object"


def test_agreement_is_on_whole_triples():
    swapped = DIRECTOR[::-1]
    team = {"a": document(DIRECTOR, PLACE), "b": document(swapped, PLACE)}
    [pair] = adjudica.agree(annotators=team)["coder_pairs"]
    assert pair["f1"]["value"] == 0.5


def test_triples_with_the_same_ends_are_one_site_and_others_are_not():
    cast = [["Night Train", "cast", name] for name in ("Noel", "Liam Shaw")]
    team = {"a": document(DIRECTOR, cast[0]), "b": document(DIRECTOR[::-1], cast[1])}
    adjudica.new_curation("s", annotators=team, judges=["ann"])
    sites = open_session("s").items.values()
    assert sorted(len(site.content.annotations) for site in sites) == [1, 1, 2]


def test_a_curator_of_triples_reads_of_no_event():
    team = {"a": document(DIRECTOR, PLACE), "b": document(PLACE)}
    adjudica.new_curation("s", annotators=team, judges=["ann"])
    with Terminal([ADJUDICA, "judge", "s", "--as", "ann"]) as terminal:
        terminal.wait_for("no triple")
        terminal.send("e")
        terminal.wait_for("Enter saves 1 triple here")
        assert "event" not in terminal.text


def test_curated_triples_go_out_as_triples_though_the_text_lacks_their_ends():
    triples = DIRECTOR, PARAPHRASE, ONE_END
    team = {"a": document(*triples), "b": document(*triples)}
    adjudica.new_curation("s", annotators=team, judges=["ann"])
    adjudica.export("s", "corpus", output="gold.jsonl")
    written = json.loads(Path("gold.jsonl").read_text())["triples"]
    assert sorted(list(row.values()) for row in written) == sorted(triples)
    assert whole_f1("gold.jsonl", *triples) == 1


def test_curated_triples_go_out_as_brat_relations():
    team = {"a": document(DIRECTOR, PLACE), "b": document(DIRECTOR, PLACE)}
    adjudica.new_curation("s", annotators=team, judges=["ann"])
    adjudica.export("s", "corpus", output="gold", format="brat")
    assert whole_f1("gold", DIRECTOR, PLACE) == 1


def test_a_coder_is_asked_for_no_trigger_and_the_export_scores_as_gold():
    ontology = Path("films.toml")
    ontology.write_text('name = "films"\n[codes.director]\nroles = ["Object", "Subject"]\n')
    texts = [{"doc_id": "d", "text": TEXT}]
    adjudica.new_coding("s", documents=texts, ontology=ontology, judges=["ann", "bo"], double=1)
    with Terminal([ADJUDICA, "judge", "s", "--as", "ann"]) as terminal:
        terminal.wait_for("add a triple")
        assert "event" not in terminal.text
        terminal.send("a\r")
        terminal.wait_for("▸1 subject")
        assert "trigger" not in terminal.text
    events = [{"type": "director", "arguments": {"object": "Ada Byron", "subject": "Night Train"}}]
    events.append({"type": "director", "arguments": {"subject": "Oslo"}})
    [item] = open_session("s").items
    for coder in ("ann", "bo"):
        row = {"item": item, "verdict": "done", "events": json.dumps(events)}
        adjudica.import_decisions("s", [row], judge=coder)
    adjudica.export("s", "events", output="gold.jsonl")
    assert whole_f1("gold.jsonl", DIRECTOR, ["Oslo", "director", ""]) == 1
    assert adjudica.report("s")["coder_pairs"][0]["f1"]["value"] == 1


def test_a_table_of_decisions_given_as_gold_has_its_headers_named():
    Path("decisions.csv").write_text("item,judge,verdict,note\ni35f0021f,ann,correct,\n")
    with pytest.raises(adjudica.AdjudicaError, match="The headers are: item, judge, verdict, note"):
        whole_f1("decisions.csv", DIRECTOR)


def test_wordings_of_free_relations_are_no_slips():
    said = [["Ada Byron", relation, "Oslo"] for relation in ("appears in", "appear in", "paid")]
    report = adjudica.agree(annotators={"a": document(*said), "b": document(*said[:1])})
    assert not [entry for entry in report["diagnostics"] if "slip" in entry["message"]]
