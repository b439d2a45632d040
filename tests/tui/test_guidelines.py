"""Guidelines for span labels, the search for a type, and tags under crowded words."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError
from adjudica.io.ontology import read_ontology
from adjudica.session.judging.editor import words_in
from adjudica.tasks.coding.kind import EventCoding
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.coding.events import TypeSearch
from adjudica_tui.widgets.canvas import RuledText, choose_tags
from tests.support.terminal import ADJUDICA, Terminal

TEXT = "Mira left Tarn."
ONTOLOGY = """name = "Entities"
rules = "Mark the longest name."
[codes.per]
guideline = "A named [b]human[/b]."
[codes.LOC]
guideline = "A place on a map."
[codes.ORG]
guideline = "A company or a party."
"""


@pytest.fixture
def ontology(cli):
    Path("labels.toml").write_text(ONTOLOGY)
    return "labels.toml"


def judging():
    return Terminal([ADJUDICA, "judge", open_session("s").path, "--as", "ann"], size=(80, 24))


def code(**options):
    adjudica.new_coding("s", documents=[{"doc_id": "d", "text": TEXT}], judges=["ann"], **options)


def test_a_coder_reads_and_searches_the_guidelines(ontology):
    code(labels=["PER", "LOC"], ontology=ontology, model="blank:en")
    with judging() as terminal:
        terminal.wait_for("a add")
        terminal.send("aaa\r")
        terminal.wait_for("A named [b]human[/b].")
        terminal.send("map")
        terminal.wait_for("> LOC")
        terminal.send("\r")
        terminal.wait_for("LOC: A place on a map.")
        terminal.send("?")
        terminal.wait_for("Help")
        terminal.send("\x1b[F")
        terminal.wait_for("Mark the longest name.")
        terminal.wait_until_gone("A company")


def test_a_star_takes_every_label_and_a_slip_is_refused(ontology):
    with pytest.raises(InputError, match="Entities has no label PRE"):
        code(labels=["PRE"], ontology=ontology, model="blank:en")
    code(labels=["*"], ontology=ontology, model="blank:en")
    assert open_session("s").kind.labels == ("per", "LOC", "ORG")


def test_a_curator_sees_the_guidelines_of_a_site(ontology, cli):
    for name, labels in {"a": ("PER", "GPE"), "b": ("LOC", "GPE")}.items():
        spans = [
            {"start": 0, "end": 4, "label": labels[0]},
            {"start": 10, "end": 14, "label": labels[1]},
        ]
        Path(f"{name}.jsonl").write_text(json.dumps({"doc_id": "d", "text": TEXT, "spans": spans}))
    annotators = ("--annotator", "a=a.jsonl", "--annotator", "b=b.jsonl")
    made = cli("new", "curation", "s", *annotators, "--judge", "ann", "--ontology", ontology)
    assert "no guideline for these labels: GPE" in made.err
    with judging() as terminal:
        terminal.wait_for("PER: A named [b]human[/b].")
        assert "LOC: A place on a map." in terminal.text
        terminal.send("e")
        terminal.wait_for("Enter saves")
        terminal.send("rparty")
        terminal.wait_for("> ORG")


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("sanction", "163"),
        ("protest", "14"),
        ("arrest", "173"),
        ("threaten", "13"),
        ("visit", "042"),
        ("hunger strike", "142"),
        ("16", "16"),
        ("0251", "0251"),
    ],
)
def test_the_best_fitting_type_comes_first(query, best):
    kind = EventCoding(read_ontology())
    search = TypeSearch(kind, kind.ontology.code_list, [], print)
    for letter in query:
        search.press(letter)
    assert search.code == best


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("as a rule of thumb", "aa m ad   af ag"),
        ("a b c d end", "m n b v ag"),
        ("政府军", "aaASad"),
    ],
)
def test_tags_are_told_apart_without_colour(text, line):
    words = list(words_in(text, 0, len(text)))
    tags = {start: tag for (start, _), tag in zip(words, choose_tags(text, words), strict=True)}
    assert RuledText(text, 40).tags(0, tags).plain == line
