"""The commands of the README and the manual's examples, run as they stand. A script judges."""

import re
import shlex
from pathlib import Path

import pytest

import adjudica
from adjudica.tasks.kinds import open_session

ROOT = Path(__file__).parents[2]
ANSWERS = {
    "events": {"verdict": "correct"},
    "spans": {"verdict": "match"},
    "curation": {"verdict": "none"},
    "coding": {"verdict": "done", "events": []},
}
EXAMPLES = {
    page.name: example[0]
    for page in sorted(ROOT.glob("docs/*.md"))
    if (example := re.search(r"(?s)\n## Example\n.*?\n## ", page.read_text("utf-8")))
    and "```sh" in example[0]
}


def blocks(text, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def run_commands(cli, text):
    """Run the commands in a page's shell blocks, and return what they print, on one line."""
    lines = "\n".join(blocks(text, "sh")).replace("\\\n", " ").splitlines()
    said = ""
    for line in (line for line in lines if line.startswith("adjudica")):
        _, *words = shlex.split(line, comments=True)
        if words[:1] == ["judge"]:
            answer = ANSWERS[open_session(words[1]).manifest.kind.removeprefix("role-")]
            items = adjudica.export(words[1], "items", judge="me")
            rows = [{"item": row["item"], **answer} for row in items]
            adjudica.import_decisions(words[1], rows, judge="me")
        else:
            code = re.search(r"# exits with (\d)", line)
            said += cli(*words, expect=int(code[1]) if code else 0).out
    return " ".join(said.split())


def test_each_question_has_commands_that_run_on_the_demo_files(cli):
    said = run_commands(cli, (ROOT / "README.md").read_text("utf-8"))
    assert said.count("Answer ─") == 4
    assert "1 of 3 answers" in said
    assert len(list(Path("gold").glob("*.ann"))) == 3
    assert Path("events.jsonl").read_text("utf-8").count("\n") == 12


def test_each_question_has_a_page_that_opens_with_an_example():
    questions = re.findall(r"(?m)^## (.*\?)$", (ROOT / "README.md").read_text("utf-8"))
    titles = [(ROOT / "docs" / name).read_text("utf-8").split("\n")[0] for name in EXAMPLES]
    assert [f"# {question}" in titles for question in questions] == [True] * 4


@pytest.mark.parametrize("page", EXAMPLES)
def test_an_example_prints_what_its_page_quotes(cli, page):
    said = run_commands(cli, EXAMPLES[page])
    quoted = [line for block in blocks(EXAMPLES[page], "text") for line in block.splitlines()]
    assert [line for line in quoted if line not in said] == []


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
