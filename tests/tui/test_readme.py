"""The README's commands, run as they stand. A script stands in for the judge."""

import re
import shlex
from pathlib import Path

import adjudica

ROOT = Path(__file__).parents[2]
ANSWERS = {
    "pilot": {"verdict": "correct"},
    "answers": {"verdict": "correct"},
    "ner": {"verdict": "none"},
    "stories": {"verdict": "done", "events": []},
}


def test_each_question_has_commands_that_run_on_the_demo_files(cli):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("adjudica")]
    said = ""
    for _, *words in commands:
        if words[:1] == ["judge"]:
            items = adjudica.export(words[1], "items", judge="me")
            rows = [{"item": row["item"], **ANSWERS[words[1]]} for row in items]
            adjudica.import_decisions(words[1], rows, judge="me")
        else:
            said += cli(*words).out
    assert said.count("Answer ─") == 5
    assert "1 of 3 answers" in " ".join(said.split())
    assert len(list(Path("gold").glob("*.ann"))) == 3
    assert Path("events.jsonl").read_text("utf-8").count("\n") == 12


def test_every_link_in_the_manual_leads_somewhere():
    pages = {
        page: page.read_text("utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    }
    for page, text in pages.items():
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"(?m)^#+ (.+)", pages.get(target, ""))
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (page.name, name, anchor)
