"""A CAMEO session of format 2: rounds, scores, a system added among repeats, and a model."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica


@pytest.fixture
def expected(cli, tmp_path):
    stored = Path(__file__).with_name("format-2")
    shutil.copytree(stored / "extended", tmp_path / "s")
    return json.loads((stored / "extended.json").read_text("utf-8"))


def test_it_opens_whole(cli, expected):
    assert "is sound" in cli("check", "s").out
    report = adjudica.report("s")
    for name, values in expected["systems"].items():
        own = report["systems"][name]
        assert [
            own[each]["value"] for each in ("precision", "assisted_precision")
        ] == pytest.approx(values)
    assert report["comparisons"][0]["judging_shift"] == pytest.approx(expected["shift"])
    assert report["machines"]["model"]["agreement"]["value"] == pytest.approx(expected["model"])
    items = adjudica.export("s", "items")
    assert [[row["item"], row["repeat_of"]] for row in items] == expected["items"]
    assert len(adjudica.export("s", "decisions")) == expected["decisions"]


def test_a_top_up_keeps_its_items_and_repeats(cli, expected):
    cli("extend", "s", "--per-code", "all")
    items = [[row["item"], row["repeat_of"]] for row in adjudica.export("s", "items")]
    assert len(items) > len(expected["items"])
    assert all(each in items for each in expected["items"])
