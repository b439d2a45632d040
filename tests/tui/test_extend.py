import random
from math import ceil
from pathlib import Path

import pytest

from adjudica.session.exchange.importing import store_decisions
from adjudica.session.study import load_study
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.pooling import drawn, many_events, write_rows

ROWS = many_events(900)


def judged_session(cli, rows=ROWS, per_code=20):
    write_rows("v1.csv", rows)
    judges = ["--judge", "ann", "--judge", "bo"]
    cli("new", "events", "s", "--system", "v1=v1.csv", *judges, "--per-code", per_code, "--seed", 1)
    session = open_session("s")
    verdicts = [
        (item, session.assignments[item][0], Verdict("correct" if n % 4 else "incorrect"))
        for n, item in enumerate(session.items)
    ]
    store_decisions(session, verdicts)
    return session


@pytest.mark.parametrize(
    ("arguments", "items"),
    [(["--per-code", 50], 150), (["--budget", 100], 100), (["--per-code", "all"], 900)],
)
def test_a_top_up_keeps_items_assignments_and_decisions(cli, arguments, items):
    old = judged_session(cli)
    result = cli("extend", "s", *arguments)
    new = open_session("s")
    assert len(new.items) == len(drawn(new, "v1")) == items
    assert f"{items - 60} new items" in result.out
    assert all(new.items[item] == old.items[item] for item in old.items)
    assert all(new.assignments[i][: len(had)] == had for i, had in old.assignments.items())
    assert load_study(new).outcomes.keys() == old.items.keys()


def test_a_top_up_is_the_larger_draw(cli):
    judged_session(cli)
    cli("extend", "s", "--per-code", 50)
    cli(
        "new", "events", "t", "--system", "v1=v1.csv", "--judge", "a", "--per-code", 50, "--seed", 1
    )
    assert list(open_session("s").items.values()) == list(open_session("t").items.values())


@pytest.mark.parametrize("margin", [0.05, 5])
def test_a_margin_sizes_the_top_up(cli, margin):
    judged_session(cli)
    cli("extend", "s", "--margin", margin)
    assert len(open_session("s").items) == pytest.approx(1.96**2 * 0.75 * 0.25 / 0.05**2, rel=0.25)


def test_a_draw_never_shrinks(cli):
    judged_session(cli)
    assert "nothing was changed" in cli("extend", "s", "--per-code", 5).out
    assert len(open_session("s").batches) == 1


def test_a_changed_input_is_refused_and_a_moved_one_is_found(cli):
    judged_session(cli)
    Path("v1.csv").rename("moved.csv")
    assert "--system v1=FILE" in cli("extend", "s", "--per-code", 30, expect=1).err
    write_rows("v1.csv", ROWS[1:])
    assert "v1 has changed" in cli("extend", "s", "--per-code", 30, expect=1).err
    assert len(open_session("s").items) == 60
    cli("extend", "s", "--per-code", 30, "--system", "v1=moved.csv")
    assert len(open_session("s").items) == 90


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to add"),
        (["--margin", 0], "no margin"),
        (["--margin", 2, "--budget", 90], "--margin sets"),
        (["--per-code", 30, "--exclude-code", "04"], "no longer has the events"),
        (["--per-code", 30, "--first-sentences", 2], "cannot change"),
        (["--per-code", 30, "--documents", "v1.csv"], "cannot gain"),
    ],
)
def test_what_would_change_the_old_draw_is_refused(cli, arguments, message):
    judged_session(cli)
    assert message in cli("extend", "s", *arguments, expect=1).err
    assert len(open_session("s").batches) == 1


def test_replacing_a_tenth_of_the_events_needs_a_tenth_new_judgments(cli):
    rows = many_events(9000)
    old = judged_session(cli, rows, per_code=500)
    chance = random.Random(1)
    kept = [row for code in range(3) for row in chance.sample(rows[code::3], 2700)]
    write_rows("v2.csv", kept + many_events(900, start=9000))
    result = cli("extend", "s", "--system", "v2=v2.csv")
    second = drawn(open_session("s"), "v2")
    fresh = second - old.items.keys()
    assert len(second) == 1500
    assert 0.08 <= len(fresh) / 1500 <= 0.12
    words = " ".join(result.out.split())
    assert f"{1500 - len(fresh):,} verdicts reused" in words
    assert "All 8,100 900 900" in words
    assert f"{ceil(len(fresh) / 4)} old items to judge again" in words


def test_a_new_system_has_its_own_columns_and_look_and_every_earlier_top_up(cli):
    judged_session(cli)
    cli("extend", "s", "--per-code", 30)
    rows = [row | {"story": row["doc_id"], "source": "ISRMIL"} for row in ROWS]
    write_rows("v2.csv", [row | {"doc_id": "x"} for row in rows])
    result = cli(
        "extend", "s", "--system", "v2=v2.csv", "--column", "doc_id=story", "--spell-actors"
    )
    session = open_session("s")
    sources = [session.items[item].content.source for item in drawn(session, "v2")]
    assert sources == ["Military (Israel)"] * 90
    assert "share no document" not in result.err
