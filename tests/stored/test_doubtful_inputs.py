"""Sessions made of inputs that are now refused, or read by other rules."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica


def copy_stored(version, name):
    shutil.copytree(
        Path(__file__).with_name(f"format-{version}") / "doubts", ".", dirs_exist_ok=True
    )
    Path(name, "journals").mkdir(exist_ok=True)


@pytest.mark.parametrize(
    ("version", "name"),
    [(1, "tables"), (1, "numbered"), (2, "tables"), (2, "numbered"), (2, "roles")],
)
def test_each_top_up_finds_the_items_that_the_release_would(cli, version, name):
    copy_stored(version, name)
    cli("extend", f"./{name}", "--per-code", 2)
    cli("extend", f"./{name}", "--per-code", "all")
    items = {
        row["item"]: [row["text"], row.get("trigger"), *(a["text"] for a in row["arguments"])]
        for row in adjudica.export(f"./{name}", "items")
    }
    assert items == json.loads(Path("expected.json").read_bytes())[name]


def test_an_added_system_gets_no_guess(cli):
    copy_stored(2, "tables")
    added = ["extend", "./tables", "--system=new=inputs/cp1252.csv"]
    for option in ("--encoding=cp1252", "--exact-ids", "--top-level-codes"):
        assert option.replace("=", " ") in cli(*added, expect=1).err
        added.append(option)
    cli(*added)
    cli("extend", "./tables", "--per-code", "all")
