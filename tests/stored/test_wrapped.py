"""Sessions of format 2 on hard-wrapped text, which keep that format's sentences."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica

STORED = Path(__file__).with_name("format-2") / "wrapped"


@pytest.mark.parametrize("name", ["roles", "cameo"])
def test_each_top_up_finds_the_items_that_the_release_would(cli, name):
    shutil.copytree(STORED / name, name)
    Path(name, "journals").mkdir(exist_ok=True)
    cli("extend", f"./{name}", "--per-code", 2)
    cli("extend", f"./{name}", "--per-code", "all")
    items = {row["item"]: row["text"] for row in adjudica.export(f"./{name}", "items")}
    assert items == json.loads((STORED / "expected.json").read_bytes())[name]
