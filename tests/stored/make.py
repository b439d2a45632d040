"""Write the sessions that pin a new format, once, when it is released.

python -m tests.stored.make
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import adjudica
from adjudica.session.folder import FORMAT
from adjudica.session.judge_links import issue_secrets
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review
from adjudica.store.disk import read_sealed, write_sealed
from adjudica.tasks.kinds import open_session
from tests.stored.test_pins import layouts
from tests.support.kills import new_command
from tests.support.tasks import TASKS
from tests.support.terminal import ADJUDICA


def folder_of(task):
    return task.lower().replace(" ", "-")


def point_values(value, path=""):
    """Yield the point value of every estimate in a report, with its path."""
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from point_values(inner, f"{path}/{name}")
    elif path.endswith("/value") and value is not None:
        yield path, value


def contents(session):
    """Return what a later release must find in a session."""
    tables = {name: [*adjudica.export(session, name)] for name in ("items", "history")}
    return json.loads(
        json.dumps(tables | {"values": dict(point_values({**adjudica.report(session)}))})
    )


def weekly_top_up():
    """Merge the packet, top up, add the next version, and return the items and what changed."""
    adjudica.merge("weekly", "packet")
    adjudica.extend("weekly", per_code=12)
    adjudica.extend("weekly", systems={"v4": "weekly-inputs/v4.jsonl"})
    versions = adjudica.report("weekly")["versions"]
    return {
        "items": sorted(row["item"] for row in adjudica.export("weekly", "items")),
        "changes": [[version["added"], version["dropped"]] for version in versions],
    }


def decide(session, judge, answer, count):
    with Desk(open_session(session), judge) as desk:
        for _ in range(min(count, desk.left)):
            desk.decide(answer, 4)


def make_task(name, task):
    """Make a session with two judges' verdicts, an undo, a note, a flag and a ruling."""
    command = new_command(task, Path(name), 4, ["ann", "bo"])
    subprocess.run([ADJUDICA, *command[:2], f"./{name}", *command[3:], "--double=1"], check=True)
    decide(name, "ann", task.answer, 3)
    with Desk(open_session(name), "bo") as desk:
        desk.annotate("Unsure.", 2)
        desk.toggle_flag(1)
        flagged = desk.item
        desk.decide(task.answer, 3)
        desk.decide(task.answer, 3)
        desk.undo()
    with Review(open_session(name), "lead") as review:
        review.rule(review.study.outcome(flagged), task.answer, 5)


def write_version(path, number):
    """Write 30 events, in pairs that differ only by sentence. Each version changes six."""
    rows = (
        {"doc_id": f"d{n // 2}", "text": f"Rebels shelled town {n} at dawn.", "code": "190"}
        | {"source": "Rebels", "target": "Chile"}
        for n in range(6 * number, 6 * number + 30)
    )
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def make_weekly():
    """Make a session of versions that overwrite one file, with a model's draw and a packet."""
    Path("weekly-inputs").mkdir()
    write_version(file := "weekly-inputs/preds.jsonl", 1)
    adjudica.new_events("./weekly", systems={"v1": file}, judges=["ann"], per_code=8, seed=7)
    adjudica.team_add("weekly", "model", machine=True, events=16)
    for number in 2, 3:
        for judge in "ann", "model":
            items = adjudica.export("weekly", "items", judge=judge)
            rows = [{"item": row["item"], "verdict": "yn"["1 " in row["text"]]} for row in items]
            adjudica.import_decisions("weekly", rows, judge=judge)
        write_version(file, number)
        adjudica.extend("weekly", systems={f"v{number}": file})
    adjudica.extend("weekly", retire=["v1"])
    adjudica.extend("weekly", per_code=10)
    adjudica.pack("weekly", judge="ann", output="packet")
    decide("packet", "ann", TASKS["CAMEO events"].answer, 99)
    write_version("weekly-inputs/v4.jsonl", 4)
    issue_secrets(open_session("weekly"))


def correct_inputs():
    """Correct a text under decisions, in curation and in coding."""
    for file in *Path("curation-inputs").iterdir(), *Path("coding-inputs").iterdir():
        file.write_text(file.read_text("utf-8").replace("town 0 at", "old town 0 at"), "utf-8")
    adjudica.extend("curation", annotators={n: f"curation-inputs/{n}.jsonl" for n in "ab"})
    adjudica.extend("coding", documents="coding-inputs/documents.jsonl", model="blank:en")


def make_portable():
    """Make the keys' paths relative to this folder, and drop the locks."""
    for path in Path().glob("*/batches/*/key/*.json"):
        text = json.dumps(read_sealed(path, object)).replace(f"{Path.cwd()}/", "")
        write_sealed(path, json.loads(text))
    for lock in Path().rglob("*.lock"):
        lock.unlink()


def main():
    (folder := Path(__file__).resolve().with_name(f"format-{FORMAT}")).mkdir()
    os.chdir(folder)
    for name, task in TASKS.items():
        make_task(folder_of(name), task)
    correct_inputs()
    make_weekly()
    make_portable()
    expected = {name: contents(name) for name in (*map(folder_of, TASKS), "weekly")}
    shutil.copytree("weekly", "before")
    expected["top-up"] = weekly_top_up()
    shutil.rmtree("weekly")
    Path("before").rename("weekly")
    for name, value in ("expected", expected), ("fields", layouts()):
        Path(f"{name}.json").write_text(json.dumps(value) + "\n", "utf-8")


if __name__ == "__main__":
    main()
