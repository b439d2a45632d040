"""Whatever stands in a file's place gives the same result as the file."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import spacy

import adjudica
from tests.core.tasks.events.pooling import event, many_events, write_rows

ROWS = [*many_events(30), event("d9", target="")]
FORMS = {
    "path": lambda: str(write_rows("rows.csv", ROWS)),
    "paths": lambda: [write_rows("a.csv", ROWS[:9]), write_rows("b.csv", ROWS[9:])],
    "generator": lambda: (row for row in ROWS),
    "pandas": lambda: pd.DataFrame(ROWS).replace("", np.nan),
    "pandas with an index": lambda: pd.DataFrame(ROWS).set_index("doc_id"),
    "records": lambda: pd.DataFrame(ROWS).replace("", np.nan).to_dict("records"),
    "numpy values": lambda: [row | {"sentence_number": np.int64(1), "x": pd.NA} for row in ROWS],
    "polars": lambda: pl.DataFrame(ROWS),
    "lazy polars": lambda: pl.LazyFrame(ROWS),
    "frames": lambda: [pd.DataFrame(ROWS[:9]), pl.DataFrame(ROWS[9:])],
}


def new(name, rows, **options):
    options = {"judges": ["ann"], "per_code": 4, "seed": 7} | options
    return adjudica.new_events(name, systems={"a": rows}, **options)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_draws_the_items_that_the_command_draws(cli, form):
    write_rows("file.csv", ROWS)
    cli("new", "events", "c", "--system=a=file.csv", "--judge=ann", "--per-code=all", "--seed=7")
    made = new("p", FORMS[form](), per_code="all")
    assert (made["session"], made["items"], made["warnings"]) == ("p", 31, [])
    assert adjudica.export("p", "items") == adjudica.export("c", "items")


def test_a_session_keeps_rows_from_memory_for_top_ups_wherever_it_goes():
    texts = {}
    for row in ROWS:
        texts[row["doc_id"]] = f"{texts.get(row['doc_id'], '')}{row['text']}\n"
    new("first", pd.DataFrame(ROWS), documents=texts)
    adjudica.extend("first", systems={"b": ROWS[:12]})
    adjudica.export("first", "archive", output="all.zip")
    shutil.rmtree("sessions")
    adjudica.unpack("all.zip", "moved")
    adjudica.extend("moved", per_code=5)
    assert adjudica.extend("moved", per_code="all")["items"] == 31
    assert adjudica.report("moved")["systems"]["b"]["sampled"] == 12
    adjudica.pack("moved", judge="ann", output="packet")
    assert not list(Path("packet").rglob("systems*"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([event(), event(code="999")], r"systems\['a'\], line 2: CAMEO has no code '999'"),
        ([event(), 5], r"systems\['a'\], line 2: 5 is no row"),
        ([], r"systems\['a'\]: .*empty"),
        (7, r"systems\['a'\], line 1: 7 is no row"),
    ],
)
def test_an_error_names_the_argument_and_the_row(rows, message):
    with pytest.raises(adjudica.InputError, match=message):
        new("s", rows, ontology="cameo")
    assert not Path("sessions/s").exists()


@pytest.mark.parametrize(
    "options", [{"per_code": 0}, {"budget": -1}, {"order": "up"}, {"double": 2}]
)
def test_a_value_that_the_command_would_refuse_is_refused(options):
    with pytest.raises(adjudica.InputError):
        new("s", ROWS, **options)


def test_spacy_docs_are_annotators():
    nlp = spacy.blank("en")

    def docs(end):
        doc = nlp("Rebels 🙂 shelled the old town.")
        doc.ents = [doc.char_span(0, 6, "GROUP")]
        doc.spans["sc"] = [doc.char_span(9, end, "EVENT")]
        return [doc]

    work = {"annotators": {"a": docs(16), "b": docs(29)}, "model": "blank:en"}
    assert adjudica.agree(**work, matcher="exact")["f1"]["value"] == 0.5
    adjudica.new_spans("s", judges=["ann"], **work)
    [item] = adjudica.export("s", "items")
    assert {item["a_text"], item["b_text"]} == {"shelled", "shelled the old town"}


def test_decisions_come_from_a_frame():
    new("s", ROWS)
    frame = pd.DataFrame(adjudica.export("s", "items")).assign(judge="ann", verdict="correct")
    assert adjudica.import_decisions("s", frame.drop(columns="judges"))["added"] == 12
    assert adjudica.report("s")["systems"]["a"]["precision"]["value"] == 1


def test_recall_actors_and_corpus_take_rows():
    result = adjudica.recall(gold={"g": ROWS[:30]}, systems={"s": ROWS[:15]}, all_codes=True)
    assert result["recall"]["g"]["s"]["absolute"]["value"] == 0.5
    rows = [event(source_mention="Iran", target_mention="Iraq")]
    assert adjudica.new_actors("s", events={"g": rows}, actors=["Iran"], judges="ann")["items"] == 2
    texts = {"a": "one two three four five", "b": "one two three four five six"}
    done = adjudica.corpus_dedupe(texts, output="kept.csv")
    assert (done["kept"], done["dropped"]) == (1, 1)


def test_an_encoding_is_asked_for_and_then_kept(cli):
    text = "doc_id,code,source,target,text\nd,042,Rząd,Sejm,Rząd odwiedził Sejm.\n"
    Path("a.csv").write_bytes((text + "e,042,Rząd,Łódź,Rząd w Łodzi.\n").encode("cp1250"))
    command = ["new", "events", "--system=a=a.csv", "--judge=ann", "--per-code=1"]
    assert "--encoding cp1252" in cli(*command, "refused", expect=1).err
    assert cli(*command, "given", "--encoding", "cp1250").err == ""
    assert cli("extend", "given", "--per-code", "all").err == ""
    assert [row["source"] for row in adjudica.export("given", "items")] == ["Rząd", "Rząd"]


def test_the_real_run_from_two_frames_has_the_items_of_the_command(cli, shared):
    accent, petrarch = (
        shared / "events" / n for n in ("accent_nyt.csv", "petrarch2_phoenix_nyt.tsv")
    )
    files = [f"--system=accent={accent}", f"--system=petrarch={petrarch}", "--column=doc_id=aid"]
    cli("new", "events", "command", *files, "--judge=ann", "--judge=bo", "--seed=1")
    frames = {
        "accent": pd.read_csv(accent, dtype=str),
        "petrarch": pd.read_csv(petrarch, sep="\t", dtype=str),
    }
    with pytest.warns(adjudica.AdjudicaWarning):
        made = adjudica.new_events(
            "python", systems=frames, columns={"doc_id": "aid"}, judges=["ann", "bo"], seed=1
        )
    assert (made["items"], made["double_judged"]) == (856, 86)
    assert adjudica.export("python", "items") == adjudica.export("command", "items")
