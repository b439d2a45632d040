"""What format 1 rests on beyond its files: ids, fingerprints, hashes and the text of rulings."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica

RULED = """--system first=inputs/first.csv --system second=inputs/second.csv
    --documents inputs/texts --judge ann --judge Bø --double 1 --per-code 1 --seed 11
    --order document --plain-text --spell-actors --actor-names inputs/names.csv"""
SPANS = """--annotator first=inputs/first --annotator second=inputs/second --parses inputs/parses
    --judge ann --judge bo --seed 7"""
ACTORS = """--events gold=inputs/parser.csv --documents inputs/news.csv --actors names.txt
    --judge ann --judge bo --seed 7"""


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path, dirs_exist_ok=True)
    return json.loads(Path("ruled.json").read_text(encoding="utf-8"))


def data(path):
    return json.loads(path.read_bytes())["data"]


def key_of(session):
    key = data(Path(session, "batches/0001/key/key.json"))
    return key | {"inputs": [each | {"path": None} for each in key["inputs"]]}


@pytest.mark.parametrize("session", ["ruled", "unpacked"])
def test_rulings_stand_except_where_a_verdict_changed(cli, expected, session):
    cli("unpack", "ruled.zip", "./unpacked")
    report = adjudica.report(session)
    precision = {name: each["precision"]["value"] for name, each in report["systems"].items()}
    assert precision == pytest.approx(expected["precision"])
    assert report["cautions"] == ["A verdict or flag has changed since 1 ruling."]
    assert report["signature"]["settings"] == expected["settings"]
    for table in ("gold", "history"):
        for row, stored in zip(adjudica.export(session, table), expected[table], strict=True):
            assert row.items() >= stored.items()


def test_a_second_top_up_gives_the_items_and_judges_that_format_1_gave(cli, expected):
    cli("extend", "ruled", "--per-code", "all")
    for row, stored in zip(adjudica.export("ruled", "items"), expected["topped_up"], strict=True):
        assert row.items() >= stored.items()


@pytest.mark.parametrize(
    ("kind", "stored", "options"),
    [("events", "ruled", RULED), ("spans", "spans", SPANS), ("actors", "actors", ACTORS)],
)
def test_the_same_seed_writes_the_same_items_and_key(cli, kind, stored, options):
    Path("names.txt").write_text("Kelvara\n")
    cli("new", kind, "./again", *options.split())
    items = "batches/0001/items.json"
    assert unmarked(Path("again", items)) == unmarked(Path(stored, items))
    key = key_of("again")
    for pair in key["pairing"]["comparisons"] if kind == "spans" else ():
        assert len(pair.pop("sentences")) == len(pair["sides"])  # An old release passes over it.
    for system in key["systems"].values() if kind == "events" else ():
        assert all([system.pop("digest"), system.pop("fingerprints")])  # So it does over these.
    old = key_of(stored)
    for system in [*key["systems"].values(), *old["systems"].values()] if kind == "events" else ():
        # A new session draws in another order.
        system["draws"] = {stratum: sorted(ids) for stratum, ids in system["draws"].items()}
    assert like(key, old) == old


def like(new, old):
    """Without the empty fields that the old value lacks, which an old release would pass over."""
    if not isinstance(new, dict):
        return new
    return {name: like(own, old.get(name)) for name, own in new.items() if own or name in old}


def unmarked(path):
    """Which words are marked is no part of an item's identity."""
    return [[*fields, {**content, "marks": None}] for *fields, content in data(path)]
