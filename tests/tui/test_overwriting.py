"""No output takes the place of a file that went into the work."""

from pathlib import Path

import pytest

import adjudica
from adjudica.io.tables.rows import write_table
from tests.core.io.tables.workbooks import HEADER, event


@pytest.fixture(autouse=True)
def _files(cli):
    Path("out").mkdir()
    for name, numbers in {"a.csv": [1, 2], "g.csv": [1], "out/a.json": [1]}.items():
        write_table(Path(name), HEADER, map(event, numbers))
    Path("names.csv").write_text("actor,display,agent\nMiners,Pitmen,Labor\n")
    Path("read.csv").write_text("doc_id\nd1\nd2\n")


@pytest.mark.parametrize(
    ("commands", "name"),
    [
        (
            "new events s --system=a=a.csv --actor-names=names.csv; extend s --system=g=g.csv",
            "names",
        ),
        (
            "new events s --system=a=a.csv; extend s --system=g=g.csv --actor-names=names.csv",
            "names",
        ),
        (
            "new actors s --events=a=a.csv --actors=names.csv "
            "--column=source=source --column=source_mention=source --column=target=target "
            "--column=target_mention=target",
            "names",
        ),
        ("recall --gold=g=g.csv --system=a=a.csv --covered=read.csv --session=s", "read"),
    ],
)
def test_an_export_spares_every_file_that_made_the_session(cli, commands, name):
    first, *rest = commands.split(";")
    for command in (f"{first} --judge=ann", *rest):
        cli(*command.split())
    before = (path := Path(f"{name}.csv")).read_bytes()
    assert "built from this file" in cli("export", "s", "items", "-o", path, expect=1).err
    assert path.read_bytes() == before
    assert len(adjudica.export("s", "items", output="items.csv")) > 0


@pytest.mark.parametrize("command", ["inspect out", "recall --gold=g=g.csv --system=a=out"])
def test_a_report_spares_the_files_in_a_folder(cli, command):
    assert "already uses" in cli(*command.split(), "-o", "out/a.json", expect=1).err
    for _ in range(2):
        cli(*command.split(), "-o", "out/report.md")
