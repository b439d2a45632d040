"""The commands of docs/accent.md, run as they stand. A script stands in for each person."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest

import adjudica

PAGE = Path(__file__).parents[2] / "docs" / "accent.md"
STORIES, SAMPLE = 1_050, 1_000
HAPPENINGS = {
    "190": ("Rebels", "shelled", "Tilo"),
    "141": ("Farmers", "picketed", "Orun"),
    "173": ("Police", "arrested", "Voss"),
}


def code_of(number):
    return {0: "190", 1: "141", 2: "173"}.get(number % 30)


def number_of(row):
    return int(row["doc_id"].removeprefix("s"))


def sentence(code):
    return "{} {} {}.".format(*HAPPENINGS[code])


def story(number):
    filler = " ".join(f"w{number}x{word}" for word in range(6))
    return f"Wire {filler}. {sentence(code) if (code := code_of(number)) else 'It rained.'}"


def write(name, header, rows):
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture
def inputs(cli):
    """Mine finds every 190 and 141, and theirs every 190, beside a wrong event for each 173."""
    stories = [(f"s{n}", story(n)) for n in range(STORIES)]
    write("raw.csv", ["doc_id", "text"], [*stories, ("twin", story(0))])
    systems = {"mine": {"190": "190", "141": "141"}, "theirs": {"190": "190", "173": "036"}}
    for name, said in systems.items():
        rows = [
            (f"s{n}", said[code], *HAPPENINGS[code][::2], sentence(code))
            for n in range(STORIES)
            if (code := code_of(n)) in said
        ]
        write(f"{name}.csv", ["doc_id", "code", "source", "target", "text"], rows)
    Path("actors.txt").write_text("\n".join(w for each in HAPPENINGS.values() for w in each[::2]))
    Path("agents.txt").write_text("Military\n")


def answer(row, person):
    """Bob overlooks every arrest, and the curator keeps them."""
    if "mention" in row:
        return {"verdict": "coded", "actor": row["mention"]}
    if "versions" in row:
        return {"verdict": "yes"}
    code = code_of(number_of(row))
    if "code" in row:
        return {"verdict": "yes" if row["code"] == code else "no"}
    if not code or (person, code) == ("bob", "173") or code[:2] not in (row["codes"] or [code[:2]]):
        return {"verdict": "done", "events": []}
    arguments = dict(zip(("source", "target"), HAPPENINGS[code][::2], strict=True))
    return {"verdict": "done", "events": [{"type": code, "arguments": arguments}]}


def commands():
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    return [shlex.split(line) for line in "".join(blocks).replace("\\\n", "").splitlines()]


def test_the_page_takes_a_corpus_to_the_paper_s_tables(cli, inputs):
    figures = {}
    for _, *words in commands():
        if words[0] == "judge":
            session, person = words[1], words[3]
            items = adjudica.export(session, "items", judge=person)
            rows = [{"item": row["item"], **answer(row, person)} for row in items]
            adjudica.import_decisions(session, rows, judge=person)
            continue
        cli(*words)
        if words[-1].endswith(".html"):
            assert "<table" in Path(words[-1]).read_text("utf-8")
            figures[words[-1]] = json.loads(cli(*words[:-2], "--format", "json").out)

    drawn = [code_of(number_of(row)) for row in adjudica.export("random", "items")]
    fights, protests, arrests = map(drawn.count, HAPPENINGS)
    every = fights + protests + arrests
    assert len(drawn) == SAMPLE
    recall = figures["recall.html"]["recall"]
    assert recall["ann"]["mine"]["absolute"]["value"] == (fights + protests) / every
    assert recall["ann"]["theirs"]["relative"]["value"] == pytest.approx(
        fights / (fights + protests)
    )
    assert recall["bob"]["ann"]["absolute"]["value"] == 1
    targeted = figures["recall.html"]["documents"]["ann"]["targeted"]
    assert sum(each["count"] for each in targeted.values()) == 3 * STORIES // 30 - every > 0
    settled = figures["settled.html"]["recall"]["gold"]
    assert settled["theirs"]["absolute"]["value"] == fights / every
    systems = figures["precision.html"]["systems"]
    assert systems["mine"]["precision"]["value"] == 1
    assert systems["theirs"]["precision"]["value"] == pytest.approx(0.5)
