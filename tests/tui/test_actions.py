"""What a lead does from the home screen and the dashboard, and the commands that equal it."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

import adjudica
from adjudica.api.extend import applicable_options
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica_tui.screens.actions.catalog import ON_FILES, Group, serving, session_actions
from adjudica_tui.screens.actions.draft import Draft
from tests.support.kills import new_command
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA, Terminal
from tests.tui.test_blind_defaults import PLAIN, write_system
from tests.tui.test_mouse import click

ESCAPE, CLEAR = "\x1b", "\x15"
NAME = "it's $HOME [b]"
GATE = """
import os, sys, time
if "adjudica_tui.screens.actions.process" in sys.orig_argv:
    open("waiting", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.02)
"""
"""Keeps a command from starting until there is a file called go."""


@pytest.fixture
def study(cli):
    """A session with an awkward name, in which ann has judged half of the items."""
    write_system("secret-one", PLAIN, 6)
    made = adjudica.new_events(
        NAME, systems={"secret-one": "secret-one.csv"}, judges=["ann", "bo b"], double=1, seed=1
    )
    session = open_session(made["session"])
    rows = [{"item": item, "judge": "ann", "verdict": "correct"} for item in session.items]
    adjudica.import_decisions(NAME, rows[:3])
    return session


@pytest.fixture
def gated(tmp_path):
    (folder := tmp_path / "gate").mkdir()
    (folder / "sitecustomize.py").write_text(GATE)
    return {"PYTHONPATH": str(folder)}


def actions_of(session):
    entries = session_actions(session)
    return [a for e in entries for a in (e.actions if isinstance(e, Group) else [e])]


def choose(terminal, *texts):
    """Click each text in turn, and a corner before it, so that no two make a double click."""
    for text in texts:
        terminal.wait_for(text)
        terminal.send("\x1b[<0;1;1M\x1b[<0;1;1m")
        click(terminal, text)


def at_menu(**options):
    terminal = Terminal([ADJUDICA], **options)
    choose(terminal, "3/6 judged · 0 to rule on")
    terminal.wait_for("Judge as ann")
    return terminal


def read_page(terminal, title="Done"):
    terminal.wait_for(f"│ {title}")
    terminal.wait_for("esc close")
    text = " ".join(terminal.text.replace("│", " ").split())
    click(terminal, "esc close")
    return text


def enter(terminal, label, text):
    choose(terminal, label)
    terminal.wait_for("esc cancel")
    terminal.send(f"{CLEAR}{text}\r")
    terminal.wait_for("esc back")


def printed(terminal):
    assert terminal.finish() == 0
    lines = terminal.output.decode().partition("These commands do what you did:")[2].splitlines()
    return [line.strip() for line in lines if line.strip()]


def in_shell(command):
    path = f"{Path(ADJUDICA).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", command], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_until(happened):
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("task", TASKS)
def test_every_task_is_offered_what_applies_and_its_defaults_run(cli, tmp_path, task):
    cli(*new_command(TASKS[task], tmp_path / "s", 3, ["ann"]))
    session = open_session("s")
    store_decisions(session, [(item, "ann", TASKS[task].answer) for item in session.items])
    ran = set()
    for action in [*actions_of(session), serving(session)]:
        draft = Draft(action)
        assert action.asked.keys() <= draft.fields.keys()
        if action.command == "extend":
            assert draft.fields.keys() <= applicable_options(session)[0]
        if not draft.missing and action.command != "serve":
            assert "".join(cli(*draft.words())[1:]).strip()
            assert all(path.exists() for path in draft.outputs)
            ran.add(action.fixed.get("what") or action.fixed.get("sections") or action.command)
    assert {"Progress", "Judges", "report", "items", "decisions", "archive"} <= ran
    assert ran & {"gold", "events", "spans"}
    assert ("corpus" in ran) == ("curation" in task)
    extends = any(action.command == "extend" for action in actions_of(session))
    assert extends == (task not in ("spans", "actors"))


@pytest.mark.parametrize("action", ON_FILES, ids=lambda action: action.command)
def test_an_action_on_files_asks_for_all_that_it_needs(cli, action):
    draft = Draft(action)
    required = {field.name for field in draft.fields.values() if field.is_required}
    assert required <= action.asked.keys() <= draft.fields.keys()
    assert draft.missing


def test_the_printed_commands_give_what_the_screens_gave(study, tmp_path_factory):
    write_system("new one", PLAIN, 4)
    adjudica.pack(NAME, judge="bo b", output="-came back")
    packet = open_session("./-came back")
    store_decisions(packet, [(i, "bo b", TASKS["CAMEO events"].answer) for i in packet.items])
    before = shutil.copytree(".", tmp_path_factory.mktemp("before"), dirs_exist_ok=True)

    def results():
        session = open_session(NAME)
        answers = {item: o.answers for item, o in load_study(session).outcomes.items()}
        files = [Path(name).read_text() for name in ("a report.md", "ann's.csv")]
        return session.items, answers, open_session("./for ann").items, files

    with at_menu() as terminal:
        choose(terminal, "Merge packets", "Add…", "-came back/", "this whole folder", "Merge them")
        pages = [read_page(terminal)]
        for action in "Progress, by judge", "Agreement between":
            choose(terminal, action)
            pages.append(read_page(terminal))
        choose(terminal, "Add a version", "Systems", "new one.csv", "Add it")
        pages.append(read_page(terminal))
        choose(terminal, "Write the report")
        enter(terminal, "File ", "a report.md")
        choose(terminal, "Write it")
        read_page(terminal)
        choose(terminal, "Export…", "The items", "Of one judge", "> ann")
        enter(terminal, "File ", "ann's.csv")
        choose(terminal, "Export it")
        read_page(terminal)
        choose(terminal, "esc back", "Pack a judge", "Judge  ", "> ann")
        enter(terminal, "Folder", "for ann")
        choose(terminal, "Pack them")
        read_page(terminal)
        choose(terminal, "q quit")
        commands = printed(terminal)
    assert "Merged 6 new records" in pages[0]
    assert re.search(r"ann 3 3 50%.*bo b 6 0 100%", pages[1])
    assert "Percent agreement 100.0%" in pages[2]
    by_screens = results()
    assert (len(commands), len(by_screens[0]) >= 10) == (7, True)
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(before, ".", dirs_exist_ok=True)
    outputs = [" ".join(in_shell(command).split()) for command in commands]
    assert results() == by_screens
    for output, page in zip(outputs[:3], pages, strict=False):
        assert output.replace("─", "").split()[:30] == _after_command(page, output)[:30]


def _after_command(page, output):
    words = page[page.index(output[:6], page.index("[b]")) :].partition("↑ ↓")[0]
    return re.sub("[─▁-█]", "", words).split()


def test_annotators_files_are_compared_from_the_home_screen(cli, tmp_path):
    list(TASKS["curation"].inputs(tmp_path, 3))
    with Terminal([ADJUDICA]) as terminal:
        choose(terminal, "Measure agreement", "Annotators", "a.jsonl", "Annotators")
        terminal.wait_for("Its name in reports")
        terminal.send(f"{CLEAR}first\r")
        choose(terminal, "Measure it")
        assert "Error:" in read_page(terminal, "It did not work")
        choose(terminal, "                   Add…")
        terminal.wait_for("esc cancel")
        terminal.send("b.js\r")
        terminal.wait_for("b = b.jsonl")
        choose(terminal, "More options")
        terminal.wait_for("Which option?")
        terminal.send("--model\rblank:en\r")
        terminal.wait_for("blank:en --full")
        enter(terminal, "Report to a file", "agreed.json")
        choose(terminal, "Measure it")
        read_page(terminal)
        terminal.send("q")
        [command] = printed(terminal)
    assert "--annotator first=a.jsonl --annotator b=b.jsonl" in command
    by_screen = Path("agreed.json").read_text()
    Path("agreed.json").unlink()
    in_shell(command)
    assert json.loads(Path("agreed.json").read_text()) == json.loads(by_screen)


def test_a_file_is_replaced_only_when_that_is_asked_for_and_an_input_only_by_force(study):
    original = Path("secret-one.csv").read_text()
    with at_menu() as terminal:
        choose(terminal, "Export…", "current decisions")
        enter(terminal, "File ", "secret-one.csv")
        terminal.send("\r")
        terminal.wait_for("secret-one.csv: this exists already")
        terminal.send("\r")
        choose(terminal, "Export it", "Yes, replace it")
        assert "replace it with --force" in read_page(terminal, "It did not work")
        assert Path("secret-one.csv").read_text() == original
        terminal.wait_for("--force: Replace even")
        terminal.send("\r")
        terminal.wait_for("yes")
        choose(terminal, "Export it", "Yes, replace it")
        assert "Wrote 3 rows" in read_page(terminal)
        terminal.send("q")
        [command] = printed(terminal)
    assert command.endswith("decisions --output secret-one.csv --force")


def test_a_double_click_chooses_once(study):
    with Terminal([ADJUDICA]) as terminal:
        # Its second half lands on “Judge as ann”.
        terminal.wait_for("3/6 judged")
        row = next(n for n, line in enumerate(terminal.text.splitlines(), 1) if "3/6" in line)
        terminal.type([f"\x1b[<0;6;{row}M\x1b[<0;6;{row}m"] * 2, 0.25)
        terminal.wait_for("Judge as ann")
        terminal.settle(1)
        assert "Judge as ann" in terminal.text.splitlines()[row - 1]


@pytest.mark.parametrize("clicks", [1, 2])
def test_a_click_in_a_dialog_does_not_reach_the_form_beneath(cli, clicks):
    with Terminal([ADJUDICA], env={"ADJUDICA_KEY_GAP": ""}) as terminal:
        choose(terminal, "Make a new session", "Judge systems' events", "Documents  ")
        terminal.wait_for("(this whole folder)")
        row = terminal.text[: terminal.text.index("(this whole folder)")].count("\n") + 1
        terminal.type([f"\x1b[<0;6;{row}{end}" for end in "Mm" * clicks], 0.1)
        terminal.wait_for("--documents .")
        terminal.settle(1)
        assert "More options…" in terminal.text.splitlines()[row - 1]
        assert "esc cancel" not in terminal.text


def test_the_report_says_that_a_sessions_maker_and_judge_saw_the_scores(cli):
    write_system("one", PLAIN, 3)
    adjudica.new_events("s", systems={"one": "one.csv"}, judges=["me"])
    with Terminal([ADJUDICA]) as terminal:
        choose(terminal, "0/3 judged", "Supervise", "enter save")
        terminal.wait_for("ctrl+r judge")
        terminal.send("q")
        assert terminal.finish() == 0
    assert adjudica.report("s")["saw_scores"] == ["me"]


def test_a_packet_shows_its_progress_and_offers_only_judging(study):
    adjudica.pack(NAME, judge="ann", output="sessions/away")
    assert session_actions(open_session("away")) == []
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("to rule on")
        [row] = [line for line in terminal.text.splitlines() if "away" in line]
        assert row.rstrip(" ▁▂▃▄▅▆▇█").endswith("3/6 judged")
        terminal.send("\r")
        terminal.wait_for("enter open  esc back")  # The last row to be drawn.
        assert [line.strip() for line in terminal.text.splitlines()[4:-1] if line.strip()] == [
            "Judge as ann"
        ]


def test_no_page_says_whose_an_item_is(cli, study):
    write_system("secret-two", ("PERU'S ARMY LEFT CHILE.", "Military (Peru)"), 30)
    write_system("secret-three", PLAIN, 30)
    adjudica.extend(NAME, systems={"secret-three": "secret-three.csv"})
    shutil.copytree(study.path, "twin")
    assert "PERU'S ARMY" in cli("extend", "twin", "--system", "secret-two=secret-two.csv").err
    with Terminal([ADJUDICA], size=(100, 90)) as terminal:
        terminal.wait_for("judged")
        terminal.send("\r")
        choose(terminal, "Add a version", "Systems", "secret-two.csv", "Add it")
        page = read_page(terminal)
        assert "tells the systems apart" in page
        assert "PERU'S ARMY" not in page
        for action in "Progress, by judge", "Agreement between":
            choose(terminal, action)
            assert "secret-" not in read_page(terminal)
    for action in actions_of(study):
        if action.command == "report" and action.asked:
            (draft := Draft(action)).put("output", "", 0)
            assert draft.missing == "output"


def test_a_quit_waits_for_a_write_and_escape_does_not_stop_it(study, gated):
    with at_menu(env=gated) as terminal:
        choose(terminal, "Write the report", "Write it")
        terminal.wait_for("Working")
        terminal.send(ESCAPE)
        terminal.wait_for("cannot be stopped")
        terminal.send("\x03")
        terminal.wait_for("will quit as soon as")
        Path("go").touch()
        command, output = printed(terminal)
    assert command.startswith("adjudica report ")
    assert output == f"# Wrote {NAME}-report.html"
    assert "secret-one" in Path(f"{NAME}-report.html").read_text()


def test_a_write_outlives_its_terminal(study, gated):
    write_system("later", PLAIN, 4)
    with at_menu(env=gated) as terminal:
        choose(terminal, "Add a version", "Systems", "later.csv", "Add it")
        wait_until(Path("waiting").exists)
        terminal.hang_up()
        terminal.process.wait(60)
    Path("go").touch()
    wait_until(lambda: len(open_session(NAME).items) >= 10)


def test_what_only_reads_can_be_stopped(study, gated):
    with at_menu(env=gated) as terminal:
        choose(terminal, "Progress, by judge", "Stop", "q quit")
        assert printed(terminal) == []


def status_of(link):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code
    except urllib.error.URLError:
        return None


def test_the_dashboard_serves_revokes_and_asks_before_it_quits(study):
    def links():
        terminal.wait_for("Stop serving…")
        return re.findall(r"http://127\.0\.0\.1:\d+/\w+", terminal.text)

    with Terminal([ADJUDICA, "review", NAME, "--as", "lead"]) as terminal:
        choose(terminal, "Progress")
        terminal.wait_for("Progress by judge")
        choose(terminal, "m menu", "Serve it")
        enter(terminal, "Port", "many")
        choose(terminal, "Start serving")
        assert "--port" in read_page(terminal, "It did not work")
        enter(terminal, "Port", "0")
        choose(terminal, "Start serving")
        ann, bo = links()
        assert (status_of(ann), status_of(bo)) == (200, 200)
        choose(terminal, ann, "Revoke it…", "Yes, and issue")
        read_page(terminal)
        wait_until(lambda: terminal.read(0.1) is not None and links()[0] != ann)
        renewed = links()[0]
        assert [*map(status_of, (ann, renewed, bo))] == [403, 200, 200]
        choose(terminal, "Go back, and go on serving", "esc back")
        terminal.wait_for("Progress by judge")
        choose(terminal, "q quit", "No, go on serving")
        assert status_of(bo) == 200
        choose(terminal, "q quit", "Yes, stop")
        commands = printed(terminal)
    assert [command.split()[1] for command in commands] == ["serve", "team"]
    assert commands[0].endswith(" --port 0")
    assert not any(link.rpartition("/")[2] in "".join(commands) for link in (ann, renewed, bo))
    assert status_of(bo) is None


def test_a_report_can_be_cut_to_some_sections(cli, study):
    text = cli("report", NAME, "--section", "progress").out
    assert ("Progress by judge" in text, "secret-one" in text) == (True, False)
    for ending in "html", "md", "tex":
        cli("report", NAME, "--section", "Progress", "-o", f"part.{ending}")
        text = Path(f"part.{ending}").read_text()
        assert ("Progress by judge" in text, "secret-one" in text) == (True, False)
    assert "It has Answer, " in cli("report", NAME, "--section", "Nope", expect=1).err
    assert "JSON" in cli("report", NAME, "--section", "Judges", "--format", "json", expect=1).err
