"""Making a session on the home screen."""

import asyncio
import re
import shlex
from pathlib import Path

import pytest

from adjudica.io.ontology import read_ontology, subcode_guideline
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.actions.draft import Draft
from adjudica_tui.screens.actions.process import run_command
from adjudica_tui.screens.home.plan import TASKS
from tests.support.terminal import ADJUDICA, Terminal

UP, DOWN = "\x1b[A", "\x1b[B"
HEADER = "doc_id,aid,date,text,code,source,target\n"


@pytest.fixture
def files(cli):
    for name in ("old", "new [b]"):
        rows = (
            f"{name}{n},{1000 + n},2020-01-01,Peru met Chile {n} times.,042,PER,CHL\n"
            for n in range(9)
        )
        Path(f"{name}.csv").write_text(HEADER + "".join(rows))


def draw_from_both(terminal):
    terminal.wait_for("n new session")
    terminal.send("n\r")
    for name in ("old", "new"):
        terminal.send(f"\r{name}\r")
        terminal.wait_for(f" = {name}")
    terminal.send(UP * 3 + "\r")


def test_systems_that_share_no_document_are_read_by_the_column_that_they_share(cli, files):
    systems = "--system", "a=old.csv", "--system", "b=new [b].csv", "--judge", "me"
    assert "they are read with --column doc_id=aid" in cli("new", "events", "s", *systems).err
    Path("old.csv").write_text(Path("old.csv").read_text().replace("aid", "Story Ref"))
    assert (
        "--column 'a:doc_id=Story Ref' --column b:doc_id=aid"
        in cli("new", "events", "t", *systems).err
    )
    Path("old.csv").write_text(Path("old.csv").read_text().replace(",10", ",20"))
    assert "doc_id=HEADER" in cli("new", "events", "u", *systems).err


def test_files_are_chosen_previewed_and_started_and_the_command_is_equal(cli, files):
    with Terminal([ADJUDICA], size=(80, 24)) as terminal:
        draw_from_both(terminal)
        terminal.wait_for("9 items, 0 for two judges: about 3 min of work")
        terminal.send("\r")
        terminal.wait_for("042: The source travels to the target.")
        assert terminal.text.splitlines()[-3].startswith(" A preview"), "two lines of keys follow"
        terminal.send("y")
        terminal.wait_for("This is a preview")
        terminal.send("q")
        terminal.wait_for("Start, judging as me")
        assert not Path("sessions/pilot").exists()
        terminal.send("\r")
        terminal.wait_for_bytes("The source meets")
        terminal.send("yq")
        assert terminal.finish() == 0
    made = open_session("pilot")
    assert (len(load_study(made).outcomes), list(Path("sessions").iterdir())) == (1, [made.path])
    command = terminal.output.decode().partition("the same session:")[2].split("\n")[1]
    cli(*("again" if word == "pilot" else word for word in shlex.split(command)[1:]))
    assert open_session("again").items == made.items


def test_what_tells_systems_apart_is_hidden_with_no_key(cli):
    for name, stop, actors in ("old", " .", "PER,CHL"), ("new", ".", "Peru,Chile"):
        rows = (f"d{n},{n},2020-01-01,Peru met Chile {n}{stop},042,{actors}\n" for n in range(30))
        Path(f"{name}.csv").write_text(HEADER + "".join(rows))
    with Terminal([ADJUDICA], size=(80, 24)) as terminal:
        draw_from_both(terminal)
        terminal.wait_for("Read 2 warnings")
        terminal.send(UP * 2 + "\r")
        terminal.wait_for("--no-spell-actors turns that off")


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.command)
def test_every_form_asks_for_all_that_its_command_needs(cli, task):
    draft = Draft(task.action())
    assert draft.action.asked.keys() <= draft.fields.keys()
    assert {f.name for f in draft.fields.values() if f.is_required} <= draft.action.asked.keys()
    assert draft.missing == next(iter(task.inputs))


def test_a_default_gives_way_to_its_rival_and_a_chosen_value_does_not(cli):
    draft = Draft(TASKS[0].action())
    assert " --per-code 100 " in draft.command
    draft.put_options("--conditions --column 'a:doc_id=Story Ref'")
    assert not {"--per-code", "--order"} & {*draft.words()}
    assert {"--conditions", "a:doc_id=Story Ref"} <= {*draft.words()}
    draft.put("per_code", "7")
    draft.put("budget", "50")
    assert {"--per-code", "--budget"} <= {*draft.words()}


def test_documents_chosen_by_mistake_can_be_dropped(cli, files):
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("n new session")
        terminal.send("n\r")
        terminal.send(DOWN + "\rold\r")
        terminal.wait_for("--documents old.csv")
        terminal.send(DOWN + "\r\x15\r")
        terminal.wait_for("Choose…")
        terminal.wait_until_gone("old.csv")


def test_a_file_that_makes_no_session_leads_back_to_the_form(cli):
    Path("empty.csv").touch()
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("n new session")
        terminal.send("n\r")
        terminal.send(UP + "\r")
        terminal.wait_for("Fill in “Systems” first")
        terminal.send("\rempty\r")
        terminal.wait_for("empty = empty.csv")
        terminal.send(UP * 2 + "\r")
        terminal.wait_for("It did not work")
        assert "empty.csv" in terminal.text
        terminal.send("\x03")
        assert terminal.finish() == 0
    assert not any(Path("sessions").glob("*"))


def test_every_cameo_subcode_has_a_guideline_and_an_own_ontology_may_give_some(cli, files):
    cameo = read_ontology()
    assert all(subcode_guideline(cameo, c.code) for c in cameo.code_list if c.code != c.top)
    Path("own.toml").write_text('name = "Mine"\n[codes.04.subcodes]\n042 = { guideline = "Goes." }')
    cli("new", "events", "s", "--system", "a=old.csv", "--judge", "me", "--ontology", "own.toml")
    session = open_session("s")
    assert subcode_guideline(session.kind.ontology, "042") == "Goes."


def test_a_command_that_crashes_says_why(cli, tmp_path, monkeypatch):
    (tmp_path / "duckdb.py").write_text("raise MemoryError('no room for the events')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    ending = asyncio.run(run_command(["new", "events", "s", "--judge", "me"]))
    assert ending.has_failed
    assert re.search(r"(?s)stopped unexpectedly.*no room for the events", ending.output)
