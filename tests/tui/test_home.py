"""Making a session on the home screen."""

import asyncio
import shlex
from pathlib import Path

import pytest

from adjudica.base.errors import InputError
from adjudica.io.ontology import read_ontology, subcode_guideline
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.home.plan import TASKS, Plan, run_trial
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
        terminal.wait_for("Add a system's events")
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


def test_one_path_is_the_whole_team_s_and_two_are_an_annotator_s_each(cli):
    plan = Plan(next(task for task in TASKS if task.command == "curation"))
    plan.add(Path("ann"))
    assert " --annotations ann --judge " in plan.command
    assert "add another" in plan.advice_on("There are no annotations here.")[0]
    plan.add(Path("bo"))
    assert plan.advice_on("Say which, as in --column tag=ner.") == [
        "Options go under “Other options”."
    ]
    assert " --annotator ann=ann --annotator bo=bo --judge " in plan.command


def test_documents_chosen_by_mistake_can_be_dropped(cli, files):
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("n new session")
        terminal.send("n\r")
        terminal.wait_for("Add a system's events")
        terminal.send(DOWN + "\rold\r")
        terminal.wait_for("Documents: old.csv")
        terminal.send(DOWN * 2 + "\r")
        terminal.wait_for("Documents: in the files above")


def test_a_file_that_makes_no_session_leads_back_to_the_form(cli):
    Path("empty.csv").touch()
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("n new session")
        terminal.send("n\r")
        terminal.wait_for("Add a system's events")
        terminal.send(UP + "\r")
        terminal.wait_for("Choose a file first")
        terminal.send(DOWN + "\rempty\r")
        terminal.wait_for("empty = empty.csv")
        terminal.send(UP * 2 + "\r")
        terminal.wait_for("No session was made")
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


def test_a_trial_that_crashes_says_why(cli, tmp_path, monkeypatch):
    (tmp_path / "duckdb.py").write_text("raise MemoryError('no room for the events')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    plan = Plan(TASKS[0], files=[("a", Path("a.csv"))])
    with pytest.raises(InputError, match=r"(?s)stopped unexpectedly.*no room for the events"):
        asyncio.run(run_trial(plan, tmp_path / "trial"))
