import csv
import json

import pytest
from msgspec import convert, to_builtins

from adjudica.base.errors import InputError
from adjudica.io.ontology import read_ontology
from adjudica.model.ontology import Code, Ontology, Stratum

CAMEO = read_ontology()
WORDS = """
name = "Words"
related = [["AID", "Agree"]]

[codes.PROTEST]
label = "Protest"
guideline = '''Civilians act
               against the target.'''
subcodes = { strike = "Stop work", "riot.armed" = { label = "Riot", goldstein = -7 } }

[codes.AID]
[codes.Agree]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "mine.toml"
        path.write_bytes(text.encode(encoding))
        return read_ontology(path)

    return load


def test_cameo_has_the_published_codes_labels_and_scores(shared):
    with (shared / "cameo.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(c.code, c.label.lower(), c.goldstein, c.top) for c in CAMEO.codes.values()] == [
        (
            r["code"],
            r["label"].lower(),
            float(r["goldstein"]) if r["goldstein"] else None,
            r["code"][:2],
        )
        for r in rows
    ]


def test_cameo_merges_assault_and_fight():
    assert list(CAMEO.strata) == [*(f"{top:02}" for top in range(1, 18)), "18/19", "20"]
    assert CAMEO.codes["1823"].stratum == CAMEO.codes["19"].stratum == "18/19"


def test_cameo_groups_and_recall_defaults():
    assert CAMEO.related("12") == ("11", "12", "16")
    assert CAMEO.related("07") == ("05", "06", "07")
    assert CAMEO.related("18") == ("18", "19")
    assert CAMEO.related("14") == ("14",)
    assert CAMEO.recall_excludes == ("010", "012", "013")


def test_guidelines_can_be_taken_in_at_a_glance():
    assert all(100 < len(stratum.guideline) <= 260 for stratum in CAMEO.strata.values())
    assert len(CAMEO.rules) <= 900
    assert max(map(len, CAMEO.rules.splitlines())) <= 60


@pytest.mark.parametrize(
    ("code", "tops"), [("061", ["06", "05", "07"]), ("19", ["19", "18"]), ("1411", ["14"])]
)
def test_subcodes_start_with_the_codes_own(code, tops):
    subcodes = CAMEO.subcodes(code)
    assert list(dict.fromkeys(subcode.top for subcode in subcodes)) == tops
    assert subcodes[0].code == tops[0] + "0"


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        ("42", ("042",)),
        (" 42.0 ", ("042",)),
        ("211", ("0211",)),
        ("4", ("04",)),
        ("20", ("20", "020")),
        ("20.0", ("20", "020")),
        ("020", ("020",)),
        ("190", ("190",)),
        ("0190", ()),
        ("13y", ()),
        ("0", ()),
        ("", ()),
    ],
)
def test_restore_gives_every_code_that_a_number_could_be(written, codes):
    assert CAMEO.restore(written) == codes


def test_every_code_is_among_the_readings_of_its_number():
    assert all(code in CAMEO.restore(str(int(code))) for code in CAMEO.codes)


def test_json_keeps_the_order_even_with_sorted_keys(load):
    for ontology in (CAMEO, load(WORDS)):
        again = convert(json.loads(json.dumps(to_builtins(ontology), sort_keys=True)), Ontology)
        assert again == ontology
        assert list(again.strata) == list(ontology.strata)


def test_codes_can_be_words_with_or_without_subcodes(load):
    words = load(WORDS)
    assert list(words.strata.values()) == [
        Stratum("PROTEST", "Protest", "Civilians act against the target."),
        Stratum("AID", "AID", ""),
        Stratum("Agree", "Agree", ""),
    ]
    assert words.find(" Riot.Armed ") == Code("riot.armed", "Riot", -7, "PROTEST", "PROTEST")
    assert words.restore("agree") == ("Agree",)
    assert words.find("fight") is None
    assert [code.code for code in words.subcodes("Agree")] == ["Agree", "AID"]
    assert "hypothetical" in words.rules


def test_a_file_saved_on_windows_reads_the_same(load):
    assert load(WORDS.replace("\n", "\r\n"), "utf-8-sig") == load(WORDS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `name`"),
        ('name = "X"', "missing required field `codes`"),
        ('name = "X"\nrelated = [[05, 06]]', "not valid TOML.*line 2"),
        ("name = " + "[" * 5000, "nest"),
        ('name = "X"\ncodes = { A = "Aid" }', r"\[codes.A\]: Expected a table"),
        ('name = "X"\n[codes." A"]', "space around it"),
        (WORDS + 'lable = "x"', "unknown field `lable`\nIt can have: label"),
        (WORDS + 'rules = "x"', "belongs above the first"),
        (WORDS + "[codes.Conflict.Attack]", "with a dot goes in quotes"),
        (WORDS + 'goldstein = "1"', "Expected `float`.* at `goldstein`"),
        (WORDS + "goldstein = nan", "Expected `float`.* at `goldstein`"),
        (WORDS + "subcodes = { x = 1 }", "subcode x: Expected a table"),
        (WORDS + "[codes.STRIKE]", "strike appears more than once"),
        (WORDS.replace('"AID", ', '"strike", '), "cannot hold strike\nChoose from: PROTEST"),
        (WORDS.replace('"AID", ', "5, "), "at `related(?s:.*)codes go in quotes"),
        (WORDS.replace('"Agree"]]', '"Agree"], ["AID"]]'), "AID appears more than once"),
        ('recall_excludes = ["x"]' + WORDS, "`recall_excludes` cannot hold x"),
        (WORDS + '[merged.AID]\ncodes = ["Agree"]', "does not hold"),
        (WORDS + '[merged.a]\ncodes = ["AID"]\n[merged.b]\ncodes = ["AID"]', "more than once"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_faulty_file_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=f"mine.toml: .*(?s:.*){message}"):
        load(text)
