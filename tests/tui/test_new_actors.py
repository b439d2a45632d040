import json
from pathlib import Path

import pytest

import adjudica
from tests.support.terminal import ADJUDICA, Terminal

TEXT = "Its army shelled the rebels and a village."
EVENTS = f"""doc_id,sentence_number,code,source,target,text,source_start,source_end,target_mention
d1,1,190,Iraq,,{TEXT},0,8,the rebels
d1,1,190,Iraq,,{TEXT},0,8,a village
"""


@pytest.fixture
def new(cli):
    Path("gold.csv").write_text(EVENTS)
    Path("actors.csv").write_text("Actor Name\nIraq\nIran\nCôte d'Ivoire\n", encoding="utf-8")
    Path("agents.txt").write_text("Military\nRebel\n")
    words = "new actors s --events gold=gold.csv --actors actors.csv --agents agents.txt"
    return lambda *more, **options: cli(*words.split(), "--judge", "ann", *more, **options)


def test_corrected_gold_goes_from_the_terminal_into_recall(cli, new):
    assert "3 items" in new().out
    with Terminal([ADJUDICA, "judge", "s", "--as", "ann"]) as terminal:
        terminal.wait_for("Its army")
        terminal.wait_for("Iraq")
        terminal.send("amil\rscote\rreb\r")
        terminal.wait_for("Saved: Rebel (Côte d'Ivoire)")
        assert "Left out: 1 event" in cli("export", "s", "gold", "-o", "fixed.csv").err
        terminal.send("nq")
        terminal.finish()
    rows = [(r["source"], r["target"], r["source_proposed"]) for r in adjudica.export("s", "gold")]
    army = "Military (Iraq)"
    assert rows == [(army, "Rebel (Côte d'Ivoire)", "Iraq"), (army, "", "Iraq")]
    cli("export", "s", "gold", "-o", "fixed.csv")
    run = cli("recall", "--gold", "g=fixed.csv", "--system", "a=fixed.csv", "--format", "json")
    figure = json.loads(run.out)["recall"]["g"]["a"]["absolute"]
    assert (figure["value"], figure["n"]) == (1, 1)


def test_a_hidden_proposal_is_in_no_item(new):
    new("--hide-proposal")
    assert "Iraq" not in Path("sessions/s/batches/0001/items.json").read_text()


def test_two_coders_are_exported_one_at_a_time(cli, new):
    assert "3 items" in new("--events", "other=gold.csv").out
    rows = "".join(f"{row['item']},ann,not codable\n" for row in adjudica.export("s", "items"))
    Path("d.csv").write_text(f"item,judge,verdict\n{rows}")
    cli("import", "s", "d.csv")
    assert "--coder" in cli("export", "s", "gold", "-o", "g.csv", expect=1).err
    assert "2 rows" in cli("export", "s", "gold", "-o", "g.csv", "--coder", "other").err


def test_a_participant_without_words_is_refused(new):
    Path("gold.csv").write_text(EVENTS.replace("0,8", "0,800"))
    assert "gold.csv, line 2: nothing says which words" in new(expect=1).err
