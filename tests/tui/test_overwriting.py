"""No output takes the place of a file that went into the work."""

import os
import resource
import stat
import subprocess
from itertools import cycle
from pathlib import Path

import pytest

import adjudica
from adjudica.io.tables.rows import write_table
from adjudica.session.exchange.importing import store_decisions
from adjudica.tasks.kinds import open_session
from tests.core.io.tables.workbooks import HEADER, event
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA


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


@pytest.fixture
def session(cli):
    cli("new", "events", "s", "--system=a=a.csv", "--judge=ann", "--judge=bo", "--double=1")


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


def fill(path, rows, header="verdict", verdict="correct"):
    write_table(Path(path), [*rows[0], header], [{**row, header: verdict} for row in rows])


WRITERS = [
    "export s items -o",
    "report s --format=json -o",
    "inspect a.csv --format=json -o",
    "recall --gold=g=g.csv --system=a=a.csv --unmatched",
    "score events --gold=g=g.csv --system=a=a.csv --format=json -o",
    "corpus dedupe a.csv -o",
]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.usefixtures("session")
def test_only_force_replaces_what_would_be_lost(cli, command):
    Path("link.csv").symlink_to("a.csv")
    os.link("a.csv", "twin.csv")
    Path("read.csv").chmod(0o444)
    fill("sheet.csv", adjudica.export("s", "items", judge="ann"))
    for name in ("a.csv", "link.csv", "twin.csv", "read.csv", "sheet.csv"):
        before = Path(name).read_bytes()
        assert "--force" in cli(*command.split(), name, expect=1).err
        assert Path(name).read_bytes() == before
    for name in ("read.csv", "sheet.csv"):
        before = Path(name).read_bytes()
        cli(*command.split(), name, "--force")
        assert Path(name).read_bytes() != before
    assert mode("read.csv") == 0o444
    assert (
        "session" in cli(*command.split(), "sessions/s/journals/a.jsonl", "--force", expect=1).err
    )


@pytest.mark.parametrize(
    ("task", "ending"), list(zip(TASKS, cycle([".csv", ".tsv", ".xlsx", ".jsonl"])))
)
def test_a_filled_sheet_is_replaced_only_once_it_is_imported(cli, task, ending):
    kind, *inputs = TASKS[task].inputs(Path(), 3)
    cli("new", kind, "s", *inputs, "--judge=ann")
    sheet, answer = f"ann{ending}", TASKS[task].answer
    command = ["export", "s", "items", "--judge=ann", "-o", sheet]
    for _ in range(2):
        rows = adjudica.export("s", "items", judge="ann", output=sheet)
    for header in ("Urteil", "", "verdict"):
        fill(sheet, rows, header, answer.verdict)
        assert "never imported" in cli(*command, expect=1).err
    opened = open_session("s")
    store_decisions(opened, [(row["item"], "ann", answer) for row in rows])
    cli(*command)
    for what in ("items", "decisions", "history", "gold"):
        for _ in range(2):
            adjudica.export("s", what, output=f"{what}{ending}")


@pytest.mark.usefixtures("session")
def test_a_verdict_counts_as_imported_for_its_own_judge_even_after_a_change(cli):
    rows = adjudica.export("s", "items", judge="ann")
    fill("ann.csv", rows, verdict="Y")
    cli("import", "s", "ann.csv", "--judge=ann")
    cli("export", "s", "items", "--judge=bo", "-o", "ann.csv", expect=1)
    cli("export", "s", "decisions", "-o", "old.csv")
    cli("export", "s", "training", "-o", "examples.jsonl")
    adjudica.import_decisions("s", [{**row, "verdict": "no"} for row in rows], judge="ann")
    for name in ("ann.csv", "old.csv", "examples.jsonl"):
        cli("export", "s", "decisions", "-o", name)


@pytest.mark.usefixtures("session")
def test_a_sheet_that_excel_saved_in_its_own_encoding_is_spared(cli):
    item = adjudica.export("s", "items")[0]["item"]
    Path("ann.csv").write_bytes(f"item;verdict;note\r\n{item};no;déjà vu\r\n".encode("cp1252"))
    assert "line 2" in cli("export", "s", "items", "-o", "ann.csv", expect=1).err
    cli("import", "s", "ann.csv", "--judge=ann", "--encoding=cp1252")
    cli("export", "s", "items", "-o", "ann.csv")


@pytest.mark.usefixtures("session")
def test_an_input_is_spared_after_its_folder_has_moved(cli):
    Path("a.csv").rename("out/a.csv")
    assert "built from" in cli("export", "s", "items", "-o", "out/a.csv", expect=1).err


@pytest.mark.usefixtures("session")
def test_what_names_systems_is_private_and_a_replaced_file_keeps_its_mode(cli):
    usual = mode("read.csv")
    for number, command in enumerate(WRITERS[:-1]):
        cli(*command.split(), name := f"{number}.csv")
        assert mode(name) == 0o600
        Path(name).chmod(0o640)
        cli(*command.split(), name)
        assert mode(name) == 0o640
    cli("export", "s", "items", "--judge=ann", "-o", "ann.xlsx")
    assert mode("ann.xlsx") == usual


@pytest.mark.usefixtures("session")
def test_a_workbook_on_a_full_disk_gets_the_usual_error():
    run = subprocess.run(
        [ADJUDICA, "export", "s", "items", "-o", "items.xlsx"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.stderr.splitlines() == [
        "Error: items.xlsx: cannot write it: File too large.",
        "Check that its folder exists, may be written and has room.",
    ]
    assert not list(Path().glob("*items.xlsx"))


@pytest.mark.parametrize("sheet", ["ann.csv", "ann.xlsx", "ann.jsonl"])
@pytest.mark.usefixtures("session")
def test_a_sheet_is_spared_whatever_its_items_are_headed(cli, sheet):
    item = adjudica.export("s", "items", judge="ann")[0]["item"]
    write_table(Path(sheet), ["text", "id", "verdict"], [["Miners struck.", item, "correct"]])
    command = ["export", "s", "items", "--judge=ann", "-o", sheet]
    assert "never imported" in cli(*command, expect=1).err
    cli("import", "s", sheet, "--judge=ann", "--column=item=id")
    cli(*command)


@pytest.mark.parametrize("header", ["note", "Remarks"])
@pytest.mark.usefixtures("session")
def test_a_note_beside_no_verdict_is_spared(cli, header):
    item = adjudica.export("s", "items", judge="ann")[0]["item"]
    command = ["export", "s", "items", "--judge=ann", "-o", "ann.csv"]
    write_table(Path("ann.csv"), ["item", "verdict", header], [[item, "", "ask the lead"]])
    assert "never imported" in cli(*command, expect=1).err
    write_table(Path("ann.csv"), ["item", "verdict", header], [[item, "no", "ask the lead"]])
    cli("import", "s", "ann.csv", "--judge=ann")
    cli(*command)
    assert adjudica.export("s", "decisions")[0]["note"] == "ask the lead"
