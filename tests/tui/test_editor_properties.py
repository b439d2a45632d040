"""Both editors under random keys, for coders, curators and supervisors.

EDITOR_SEEDS sets how many runs each of them gets.
"""

import asyncio
import json
import os
import random
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from msgspec import to_builtins
from textual.events import Key
from textual.keys import _character_to_key

import adjudica
from adjudica.session.judging.editor import words_in
from adjudica.tasks.kinds import open_session
from adjudica_tui.app import SessionApp
from adjudica_tui.screens.coding.events import EventScreen
from adjudica_tui.screens.editing.editor import EditorScreen

pytestmark = pytest.mark.usefixtures("cli")
SEEDS = range(int(os.environ.get("EDITOR_SEEDS", "1")))
TEXT = "Rebels never took the town over. They may have shelled Goma and its old port on Monday."
KEYS = [
    *"eeevvaaaxusjr#=+[]{}<>/1234d",
    *["enter"] * 6,
    *["tab"] * 4,
    *("escape", "backspace", "shift+tab", "left", "right", "down"),
]


def words(*parts):
    ranges = [[TEXT.index(part), TEXT.index(part) + len(part)] for part in parts]
    return {"text": " ".join(parts), "ranges": ranges}


def events(has_roles, other, is_imported):
    """Return events with modifiers, triggers, gaps, antecedents and codes, varied by `other`."""
    kind, source, target = ("Attack", "By", "On") if has_roles else ("190", "source", "target")
    took = {"type": kind, "trigger": words("took", "over"), "modifiers": ["Negation"]}
    took["arguments"] = [
        {"role": source, **words("Rebels"), "code": "Rebel (Congo)"},
        {"role": target, **words("the town" if other else "town")},
    ]
    shelled = {"type": kind, "trigger": words("shelled"), "modifiers": ["Past", "Speculation"]}
    shelled["arguments"] = [
        {"role": source, **words("They"), "antecedent": words("Rebels")},
        {"role": target, **(words("Goma", "port") if other else words("Goma"))},
        # Another tool's events may have words that are not in the text, and two targets.
        *[{"role": target, "text": "the harbour"}] * (not is_imported),
    ]
    return [took, shelled]


def spans(other):
    marked = [words("took", "over"), words("Goma", "port") if other else words("Goma and")]
    return [{"ranges": span["ranges"], "label": "AB"[other]} for span in marked]


def make(task, role):
    what, has_roles, is_coding = task.split()[0], "roles" in task, "coding" in task
    marked = [events(has_roles, n, is_coding) if what == "events" else spans(n) for n in (0, 1)]
    team = {"judges": ["ann", "bo"], "double": 1, "seed": 1}
    lines = [[{"doc_id": "d", "text": TEXT, what: annotations}] for annotations in marked]
    if is_coding:
        scheme = {"labels": ["A", "B"]} if what == "spans" else {}
        if has_roles:
            adjudica.ontology(lines[0], output="types.toml")
            scheme = {"ontology": "types.toml"}
        adjudica.new_coding("s", documents={"d": TEXT}, model="blank:en", **scheme, **team)
        answers = [{"verdict": "done", what: annotations} for annotations in marked]
    else:
        adjudica.new_curation("s", annotators=dict(zip("xy", lines, strict=True)), **team)
        answers = [{"verdict": "1"}, {"verdict": "2"}]
    rows = [
        {"item": row["item"], "judge": judge, **answer}
        for row in adjudica.export("s", "items")
        for judge, answer in zip(team["judges"], answers, strict=True)
    ]
    adjudica.import_decisions("s", rows)
    # A judge's queue opens past what is decided, and a supervisor's lies behind the dashboard.
    return ["r"] if role == "supervisor" else ["p" if is_coding else "left"]


@asynccontextmanager
async def sitting(role):
    app = SessionApp(open_session("s"), "ann" if role == "judge" else "lead", role)
    with app.journals:
        async with app.run_test(size=(80, 24)) as pilot:
            await pilot.pause()
            yield app
            await pilot.pause()


async def press(app, *names):
    for name in names:
        is_character = len(name) == 1
        key = Key(_character_to_key(name), name) if is_character else Key(name, None)
        await app.on_event(key)


def stored():
    return [adjudica.export("s", what) for what in ("decisions", "gold")]


def on_screens(app):
    """Return what every open editor holds."""
    return [
        (to_builtins(screen.unsaved_edits()), getattr(screen, "answer", None))
        for screen in app.screen_stack
        if isinstance(screen, EditorScreen) and screen.unsaved_edits()
    ]


async def save_each_event_unchanged(app):
    screen = app.screen
    before = screen.answer
    for _ in before.events:
        await press(app, "tab", "e", "enter")
        assert screen.answer == before


async def wander(app, rng, way_in):
    for _ in range(120):
        screen = app.screen
        if not isinstance(screen, EditorScreen) and not screen.is_modal:
            await press(app, *way_in, rng.choice("eed"))
        elif getattr(screen, "is_jumping", False) and screen.canvas.tagged and rng.random() < 0.5:
            await press(app, *rng.choice(sorted(screen.canvas.tagged)))
        elif isinstance(screen, EventScreen) and not screen.is_jumping and rng.random() < 0.1:
            await save_each_event_unchanged(app)
        elif isinstance(screen, EditorScreen) and screen.editor.text == TEXT and rng.random() < 0.1:
            screen._point_and_keep(*rng.choices([*words_in(TEXT, 0, len(TEXT))], k=2))
        else:
            await press(app, rng.choice(KEYS))


TASKS = [
    f"{what} {task}"
    for what in ("events", "events roles", "spans")
    for task in ("coding", "curation")
]


@pytest.fixture(autouse=True)
def _no_key_gap(monkeypatch):
    monkeypatch.setenv("ADJUDICA_KEY_GAP", "0")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("role", ["judge", "supervisor"])
@pytest.mark.parametrize("task", TASKS)
def test_random_keys_crash_nothing_and_their_edits_outlive_the_sitting(task, role, seed):
    way_in = make(task, role)

    async def run():
        async with sitting(role) as app:
            await press(app, *way_in)
            await wander(app, random.Random(f"{task} {role} {seed}"), way_in)
            left, before = on_screens(app), stored()
        async with sitting(role) as app:
            assert on_screens(app) == left
        assert stored() == before

    asyncio.run(run())
    if "curation" in task:
        adjudica.export("s", "corpus", output="gold.jsonl", unresolved="drop")
    for _ in range(2):
        adjudica.export("s", "decisions", output="decisions.csv")


@pytest.mark.parametrize("role", ["judge", "supervisor"])
@pytest.mark.parametrize("task", TASKS)
def test_saving_with_no_change_changes_nothing(task, role):
    way_in = make(task, role)

    async def run():
        async with sitting(role) as app:
            await press(app, *way_in)
            if role == "supervisor" and "curation" in task:
                await press(app, "1", "1", "/", "enter")
            before = stored()
            for opening in ["e", "d"] if "curation" in task else [""]:
                await press(app, *opening)
                assert isinstance(app.screen, EditorScreen)
                if "events" in task:
                    await save_each_event_unchanged(app)
                assert not on_screens(app)
                await press(app, "enter")
                if opening == "e":
                    await press(app, *(["left"] if role == "judge" else ["/", "enter"]))
                assert stored() == before

    asyncio.run(run())


@pytest.mark.parametrize("task", [task for task in TASKS if "events" in task])
def test_an_edit_keeps_all_that_it_does_not_touch(task):
    way_in, is_coding = make(task, "judge"), "coding" in task

    def exported():
        if is_coding:
            return adjudica.export("s", "events", judge="ann")[0]["events"]
        rows = [{**row, "judge": "bo"} for row in adjudica.export("s", "decisions", judge="ann")]
        adjudica.import_decisions("s", rows)
        adjudica.export("s", "corpus", output="gold.jsonl")
        return json.loads(Path("gold.jsonl").read_text())["events"]

    async def run():
        async with sitting("judge") as app:
            await press(app, *way_in, *"d" * (not is_coding))
            for _ in range(2):
                await press(app, "tab", "e", "2" if "roles" in task else "1", "right", "enter")
            await press(app, "enter")

    expected = exported()
    asyncio.run(run())
    for event, text in zip(expected, ["Rebels never", "They may"], strict=True):
        source = event["arguments"][0]
        source |= {"text": text, "end": source["start"] + len(text)}
    assert exported() == expected
