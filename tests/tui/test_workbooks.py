"""Sheets and merged cells, in the commands that read tables."""

import json
from pathlib import Path

import pytest
import xlsxwriter

import adjudica
from tests.core.io.tables.workbooks import HEADER, event, open_document, table, workbook

NEW = ("new", "events", "s", "--judge=ann", "--system=a=b.xlsx")
MONTHS = {"About": [["Made by hand"]], "May": table(1, 2), "June": table(3), "Old": table(4)}


def column(name):
    return [row[name] for row in sorted(adjudica.export("s", "items"), key=lambda r: r["doc_id"])]


@pytest.fixture
def months(cli):
    workbook("b.xlsx", MONTHS, hidden=["Old"])


@pytest.mark.parametrize("ontology", ["cameo", "auto"])
def test_sheets_that_could_each_be_the_table_are_named(cli, months, ontology):
    said = cli(*NEW, "--ontology", ontology, expect=1).err
    assert "the sheets 'May', 'June' could each hold its table.\nGive --sheet" in said
    assert "Choose with --sheet" not in said


def test_a_sheet_with_other_columns_is_passed_over_aloud(cli):
    workbook("b.xlsx", {"Key": [["Term", "Means", "By", "On", "Seen"]], "May": table(1)})
    assert "the sheet 'May' was read, as its columns fit best, and not 'Key'" in cli(*NEW).err


def test_a_stray_cell_is_refused_at_once_and_a_formatted_blank_is_not(cli):
    for name, value in {"b.xlsx": "x", "blank.xlsx": None}.items():
        with xlsxwriter.Workbook(name, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table(1)):
                sheet.write_row(number, 0, row)
            sheet.write("BZ100000", value, book.add_format({"bold": True}))
    assert "row 100,000 and column 78" in cli(*NEW, expect=1).err
    assert adjudica.inspect("blank.xlsx")["counts"]["events"] == 1


@pytest.mark.parametrize(
    ("sheets", "documents"),
    [
        (["june"], "3"),
        (["June", "May"], "123"),
        (["*"], "123"),
        (["Old"], "4"),
        (["May", "a:Old"], "4"),
    ],
)
def test_sheets_are_chosen(cli, months, sheets, documents):
    assert "was read" not in cli(*NEW, *(f"--sheet={name}" for name in sheets)).err
    assert column("doc_id") == [f"d{number}" for number in documents]


def test_a_sheet_that_is_not_there(cli, months):
    said = cli(*NEW, "--sheet=July", expect=1).err
    assert "there is no sheet 'July'" in said
    assert "About, May, June, Old (hidden)" in said
    assert "no sheet 'July'" in cli(*NEW, "--sheet=May", "--sheet=July", expect=1).err
    every = "--sheet=May", "--sheet=June", "--sheet=July"
    assert "--sheet July was not used" in cli(*NEW, *every).err


def test_a_hidden_sheet_is_passed_over(cli):
    workbook("b.xlsx", {"Old": table(1), "Now": table(2, 3)}, hidden=["Old"])
    assert "sheet" not in cli(*NEW).err
    assert column("doc_id") == ["d2", "d3"]


def test_sheets_are_joined_by_their_headers(cli):
    turned = [["June"], *(row[::-1] for row in table(2))]
    workbook("b.xlsx", {"May": table(1), "June": turned, "July": [HEADER[1:], event(3)[1:]]})
    assert "only one has the header 'doc_id'" in cli(*NEW, "--sheet=*", expect=1).err
    cli(*NEW, "--sheet=May", "--sheet=June")
    assert (column("doc_id"), column("source")) == (["d1", "d2"], ["Miners"] * 2)


def test_one_workbook_holds_every_input_and_extends_as_it_was_read(cli):
    texts = [["doc_id", "text"], *(event(n)[::4] for n in range(1, 5))]
    names = [["actor", "display"], ["Miners", "Pitmen"]]
    workbook("b.xlsx", {"A": table(1), "B": table(2, 3), "C": table(4), "T": texts, "N": names})
    sheets = "--sheet=B", "--sheet=documents:T", "--sheet=actor-names:N"
    cli(*NEW, "--documents=b.xlsx", "--actor-names=b.xlsx", "--per-code=1", *sheets)
    assert "not used" not in cli("extend", "s", "--per-code=all").err
    cli("extend", "s", "--system=c=b.xlsx", "--sheet=C")
    assert (column("doc_id"), column("source")) == (["d2", "d3", "d4"], ["Pitmen"] * 3)


@pytest.mark.parametrize(
    "command",
    [
        "inspect b.xlsx",
        "ontology b.xlsx -o o.toml",
        "recall --gold=g=b.xlsx --system=a=b.xlsx --format=json",
        "score events --gold=g=b.xlsx --system=a=b.xlsx --format=json",
        "corpus dedupe b.xlsx -o k.csv",
        "corpus target b.xlsx --keywords=words.csv -o k.csv",
        "corpus keywords b.xlsx --gold=g=b.xlsx --code=14 -o k.csv",
        "new actors s --events=g=b.xlsx --actors=names.txt --judge=ann "
        "--column=source=source --column=source_mention=source --column=target=target "
        "--column=target_mention=target",
    ],
)
def test_every_command_names_the_sheets_and_takes_the_option(cli, months, command):
    Path("words.csv").write_text("code,keyword\n14,picket\n")
    Path("names.txt").write_text("Miners\n")
    assert "'May', 'June'" in cli(*command.split(), expect=1).err
    again = command.replace("o.toml", "p.toml").replace(" s ", " t ")
    assert "sheet" not in cli(*again.split(), "--sheet=June", "--missing=").err


def test_inspect_passes_the_options_on(cli, months):
    found = adjudica.inspect("b.xlsx", sheets="a:June", missing="")
    assert found["counts"]["events"] == 1
    assert "--sheet June --missing ''" in found["command"]


def test_each_annotator_has_a_sheet_up_to_the_exported_corpus(cli):
    header, text = ["doc_id", "start", "end", "label", "text"], "Miners picketed Cabinet."
    rows = {"X": [header, ["d", 0, 6, "NA", text]], "Y": [header, ["d", 16, 23, "NA", text]]}
    workbook("b.xlsx", rows)
    given = ["--annotator=x=b.xlsx", "--annotator=y=b.xlsx", "--sheet=x:X", "--sheet=y:Y"]
    agreed = cli("agree", *given, "--model=blank:en", "--matcher=exact", "--format=json")
    assert json.loads(agreed.out)["f1"]["value"] == 0
    cli("new", "curation", "s", *given, "--missing=", "--judge=kim")
    rows = [{"item": each["item"], "verdict": "Y"} for each in adjudica.export("s", "items")]
    adjudica.import_decisions("s", rows, judge="kim")
    cli("export", "s", "corpus", "--format=jsonl", "-o", "gold.jsonl")
    spans = json.loads(Path("gold.jsonl").read_text())["spans"]
    assert [(span["start"], span["label"]) for span in spans] == [(0, "NA"), (16, "NA")]


def test_a_merged_cell_counts_in_each_of_its_rows(cli):
    rows = [["Strikes"], *table(1, 2), event(3, "Nurses")]
    workbook("b.xlsx", {"Events": rows}, merged=[(0, 0, 0, 4), (2, 2, 3, 2)])
    cli(*NEW)
    assert column("source") == ["Miners", "Miners", "Nurses"]


def test_a_merged_cell_of_libreoffice(cli):
    open_document("b.ods", [*table(1), event(2, None), event(3, "Nurses")])
    cli(*NEW[:-1], "--system=a=b.ods")
    assert column("source") == ["Miners", "Miners", "Nurses"]


def test_any_workbook_is_read_in_a_folder_and_as_spans(cli):
    Path("runs").mkdir()
    workbook("runs/a.xlsx", {"Events": table(1)})
    open_document("runs/b.ods", table(2))
    assert "2 events" in cli("inspect", "runs").out
    open_document("spans.ods", [["doc_id", "start", "end", "text"], ["d", 0, 6, "Miners left."]])
    assert adjudica.inspect("spans.ods")["first"][0]["spans"][0]["text"] == "Miners"
