"""Cells that stand for no value, and ids that a spreadsheet rounded."""

import json
import subprocess
from math import nan
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import adjudica
from adjudica.io.events import parts
from adjudica.io.tables import sql
from adjudica.io.tables.rows import write_table
from tests.core.io.events.samples import lines
from tests.core.io.tables.workbooks import HEADER, event, workbook
from tests.support.terminal import ADJUDICA

NEW = ("new", "events", "s", "--judge=ann")
ROWS = [["d1", "141", "ZA", "NA", "A march."], ["d2", "141", " NA", "NULL", "A sit-in."], event(3)]


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(sql, "LARGE_BYTES", 0)
        monkeypatch.setattr(parts, "LARGE_BYTES", 0)


def arguments():
    items = sorted(adjudica.export("s", "items"), key=lambda row: row["doc_id"])
    return [[each["text"] for each in item["arguments"]] for item in items]


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_cells_taken_as_missing_are_counted_once(cli, size, name, ontology):
    write_table(Path(name), HEADER, ROWS)
    said = cli(*NEW, f"--system=a={name}", "--ontology", ontology).err
    assert said.count("taken as missing") == 1
    assert f"{name}: 3 cells taken as missing: NA (2), NULL (1). " in said
    assert "--missing ''" in said
    assert arguments()[:2] == [["ZA"], []]


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
@pytest.mark.parametrize(("words", "second"), [("", ["NA", "NULL"]), ("NULL,-", ["NA"])])
def test_missing_says_which_words_do_and_a_session_remembers(cli, size, words, second, ontology):
    write_table(Path("a.csv"), HEADER, ROWS)
    cli(*NEW, "--system=a=a.csv", "--missing", words, "--per-code=1", "--ontology", ontology)
    cli("extend", "s", "--per-code=all")
    assert arguments()[:2] == [["ZA", "NA"], second]
    assert adjudica.report("s")["signature"]["settings"]["missing"] == words.split(",")


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "folder"])
@pytest.mark.parametrize("apart", [False, True], ids=["own text", "documents"])
def test_na_or_none_is_an_actor_only_where_the_text_has_it(cli, size, ontology, name, apart):
    texts = {"d1": "The NA picketed NATO.", "d2": "NASA was picketed."}
    rows = [
        [doc_id, "141", "NA", "None", None if apart else text, 1] for doc_id, text in texts.items()
    ]
    Path("folder").mkdir()
    write_table(Path(name.replace("folder", "folder/a.csv")), [*HEADER, "sentence_number"], rows)
    write_table(Path("texts.csv"), ["doc_id", "text"], texts.items())
    documents = ["--documents=texts.csv"] * apart
    said = cli(*NEW, f"--system=a={name}", "--ontology", ontology, *documents).err
    assert "3 cells taken as missing: NA (1), None (2)" in said
    assert "1 cell read as written" in said
    assert arguments() == [["NA"], []]


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
def test_na_is_namibia_among_two_letter_codes(cli, size, ontology):
    write_table(Path("a.csv"), HEADER, ROWS[:2])
    cli(*NEW, "--system=a=a.csv", "--ontology", ontology)
    assert arguments() == [["ZA", "NA"], ["NA"]]


@pytest.mark.parametrize("more", [{}, {"args": []}], ids=["usual", "loose"])
def test_none_fills_no_role_unless_the_text_has_it(cli, size, more):
    roles = {"Victim": "None", "Place": ["N/A", "null"], "Agent": "Rebels"}
    events = [{"type": "Attack", "arguments": roles, **more}]
    texts = ["Rebels fired.", "Rebels fired. None were hurt."]
    lines(
        Path("a.jsonl"), *({"doc_id": n, "text": t, "events": events} for n, t in enumerate(texts))
    )
    said = cli(*NEW, "--system=a=a.jsonl").err
    assert "5 cells taken as missing: N/A (2), None (1), null (2)" in said
    assert [sorted(each) for each in arguments()] == [["Rebels"], ["None", "Rebels"]]


@pytest.mark.parametrize("form", ["jsonl", "json", "parquet", "rows", "pandas", "polars"])
def test_nan_is_no_actor(cli, size, form):
    rows = [dict(zip(HEADER, event(number, target=nan), strict=True)) for number in (1, 2)]
    lines(Path("a.jsonl"), *rows)
    Path("a.json").write_text(json.dumps(rows))
    pl.DataFrame(rows).write_parquet("a.parquet")
    held = {"rows": rows, "pandas": pd.DataFrame(rows), "polars": pl.DataFrame(rows)}
    adjudica.new_events("s", systems={"a": held.get(form, f"a.{form}")}, judges="ann")
    assert arguments() == [["Miners"]] * 2


def test_nan_in_nested_events_is_as_null(cli):
    events = [
        {"type": "Attack", "trigger": nan, "score": nan, "arguments": {"A": "Rebels", "B": nan}}
    ]
    record = {"doc_id": "d", "text": "Rebels fired.", "sentence_number": nan, "events": events}
    lines(Path("a.jsonl"), record, {"doc_id": "e", "text": nan, "events": nan})
    found = adjudica.inspect("a.jsonl")
    assert (found["roles"], found["set_aside"]) == ({"A": 1}, [])


@pytest.mark.parametrize("blank", [nan, np.float32("nan"), pd.NA, ""])
def test_nan_is_no_rating(blank):
    ratings = [[1, 1, None], [0, 0, 0], [1, None, 0], [None, None, 1]]
    given = [[blank if each is None else each for each in row] for row in ratings]
    assert (
        adjudica.agreement(given)
        == adjudica.agreement(pd.DataFrame(given))
        == adjudica.agreement(ratings)
    )


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
@pytest.mark.parametrize(
    "doc_id", ["9.87654E+17", "9,87654e+17", "9.87654E17", "987654321098765000"]
)
def test_a_rounded_id_is_quoted(cli, size, doc_id, ontology):
    write_table(Path("a.csv"), HEADER, [event(1), [doc_id, *event(2)[1:]]])
    said = cli(*NEW, "--system=a=a.csv", "--ontology", ontology, expect=1).err
    assert f"rounded the document ids, as in {doc_id}," in said
    assert (
        "--exact-ids" in cli("score", "events", "--gold=g=a.csv", "--system=a=a.csv", expect=1).err
    )
    cli(*NEW, "--system=a=a.csv", "--ontology", ontology, "--exact-ids", "--per-code=1")
    cli("extend", "s", "--per-code=all")
    assert len(arguments()) == 2


def test_a_long_id_is_rounded_as_a_number_and_whole_as_text(cli):
    for name, doc_id in {"a.xlsx": 987654321098765431, "b.xlsx": "987654321098765431"}.items():
        workbook(name, {"Events": [HEADER, [doc_id, *event(1)[1:]]]})
    assert "rounded" in cli("inspect", "a.xlsx", expect=1).err
    assert cli("inspect", "b.xlsx").err == ""


def test_rounded_ids_of_documents_are_refused(cli):
    Path("a.csv").write_text("doc_id,text\n9.9E+17,One text here.\n9.9E+17,Another text here.\n")
    said = cli("corpus", "dedupe", "a.csv", "-o", "k.csv", expect=1).err
    assert "rounded the document ids" in said


def test_a_tab_among_the_bytes_of_parquet_means_nothing(cli):
    write_table(Path("a.csv"), HEADER, [event(1, "Mi\tners")])
    duckdb.read_csv("a.csv", all_varchar=True).write_parquet(
        "a.parquet", compression="uncompressed"
    )
    assert b"\t" in Path("a.parquet").read_bytes()[:200]
    cli(*NEW, "--system=a=a.parquet")
    assert len(arguments()) == 1


def test_one_stray_byte_is_not_passed_over(cli):
    text = "doc_id,code,source,target,text\nd,141,Peña,B,x\ne,141,A,B,it"
    Path("a.csv").write_bytes(text.encode() + b"\x92s\n")
    assert "a.csv, line 3" in cli("inspect", "a.csv", expect=1).err


@pytest.mark.parametrize("start", [b"", b"\xff\xfe\x00\xd8", b"\x89PNG\r\n\x1a\n\0"])
def test_a_binary_file_gets_one_error_and_no_line_from_a_library(tmp_path, start):
    (path := tmp_path / "a.csv").write_bytes(start + bytes(range(128, 256)))
    run = subprocess.run([ADJUDICA, "inspect", path], capture_output=True, text=True, check=False)
    problem, remedy = run.stderr.splitlines()
    assert problem.startswith(f"Error: {path}")
    assert remedy.startswith(("Save it again as UTF-8", "Its byte-order mark"))
