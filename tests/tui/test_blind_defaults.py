"""Unlike systems look alike with no option, and the report names what still tells them apart."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec import UNSET
from msgspec.structs import replace

import adjudica
from adjudica.store.disk import read_sealed, write_sealed
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.pooling import write_rows

PLAIN = ("Peru's army (FAP) left Chile on day 0.", "Military (Peru)")
TOKENISED = ("Peru 's army -LRB- FAP -RRB- left Chile on day 0 .", "PERMIL")
NEW = "new", "events", "s", "--judge", "ann", "--system", "a=a.csv"


def write_system(name, look, count=30, **fields):
    text, source = look
    event = {"text": text, "code": "042", "source": source, "target": "Chile", **fields}
    write_rows(f"{name}.csv", [{"doc_id": f"{name}{n}", **event} for n in range(count)])


def looks(session="s"):
    return {(item.text, item.content.source) for item in open_session(session).items.values()}


def judge(session="s", count=None):
    items = list(open_session(session).items)[:count]
    rows = [{"item": item, "judge": "ann", "verdict": "correct"} for item in items]
    adjudica.import_decisions(session, rows)
    return items


@pytest.mark.parametrize("count", [1, 3, 30])
def test_systems_that_differ_look_alike_in_a_draw_of_any_size(cli, count):
    write_system("a", TOKENISED, count)
    write_system("b", PLAIN, count)
    notices = cli(*NEW, "--system", "b=b.csv").err
    assert looks() == {PLAIN}
    assert "--no-plain-text" in notices
    assert "--no-spell-actors" in notices
    report = adjudica.report("s")
    assert "untokenised" in report["methods"]
    assert "not wholly blind" not in json.dumps(dict(report))


def test_systems_that_are_alike_keep_their_own_form(cli):
    write_system("a", TOKENISED)
    write_system("b", TOKENISED)
    cli(*NEW, "--system", "b=b.csv")
    assert looks() == {TOKENISED}


def test_methods_names_every_cue_and_the_answer_the_first_few(cli):
    write_system("a", TOKENISED)
    write_system("b", PLAIN, target="Bolivia")
    cli(*NEW, "--system", "b=b.csv", "--no-spell-actors", "--no-plain-text")
    cues, report = open_session("s").key_as(EventKey).cues, adjudica.report("s")
    assert f"and {len(cues) - 5} more." in " ".join(report["answer"])
    assert ", ".join(cues) in report["methods"]


def test_a_remedy_stays_off_once_declined_and_the_report_names_the_cue(cli):
    write_system("a", TOKENISED, 60)
    write_system("b", PLAIN, 60)
    cli(*NEW, "--system", "b=b.csv", "--no-spell-actors", "--per-code", 30)
    cli("extend", "s", "--per-code", 40)
    assert looks() == {PLAIN, (PLAIN[0], "PERMIL")}
    report = adjudica.report("s")
    for words in " ".join(report["answer"]), report["methods"]:
        assert "not wholly blind" in words
        assert "actor codes" in words

    assert "look of 40 items" in cli("extend", "s", "--spell-actors").out
    assert looks() == {PLAIN}
    assert "not wholly blind" not in adjudica.report("s")["methods"]
    assert (
        "new items apart" in cli("extend", "s", "--per-code", 50, "--no-plain-text", expect=1).err
    )


def test_a_cue_that_verdicts_were_given_under_is_still_named_after_its_remedy(cli):
    write_system("a", TOKENISED)
    write_system("b", PLAIN)
    cli(*NEW, "--system", "b=b.csv", "--no-plain-text")
    judge(count=20)
    cli("extend", "s", "--plain-text")
    assert "tokenised text" in adjudica.report("s")["methods"]


def test_an_added_system_changes_the_look_of_every_item_that_has_no_verdict(cli):
    write_system("a", TOKENISED)
    write_system("b", PLAIN)
    cli(*NEW)
    judged = judge(count=10)
    cli("pack", "s", "--judge", "ann", "-o", "packet")
    cli("merge", "s", "packet")
    cli("extend", "s", "--system", "b=b.csv")
    cli("pack", "s", "--judge", "ann", "-o", "packet")
    for session in "s", "packet":
        items = open_session(session).items
        assert {name for name in items if items[name].text != PLAIN[0]} == set(judged)
        assert adjudica.check(session)["sound"]
    assert "not wholly blind" not in adjudica.report("s")["methods"]


def test_the_cues_of_a_session_that_did_not_record_them_are_named(cli):
    write_system("a", PLAIN, target="")
    write_system("b", PLAIN)
    cli(*NEW, "--system", "b=b.csv")
    path = Path("sessions/s/batches/0001/key/key.json")
    write_sealed(path, replace(read_sealed(path, EventKey), cues=UNSET))
    assert "no target" in adjudica.report("s")["methods"]


def test_no_system_is_added_while_a_packet_is_out(cli):
    write_system("a", PLAIN)
    write_system("b", PLAIN)
    cli(*NEW, "--per-code", 20)
    cli("pack", "s", "--judge", "ann", "-o", "packet")
    cli("extend", "s", "--per-code", 25)
    error = cli("extend", "s", "--system", "b=b.csv", expect=1).err
    assert "packet of ann" in error
    assert "--force" in error

    shutil.copytree("sessions/s", "sessions/forced")
    cli("extend", "forced", "--system", "b=b.csv", "--force")
    assert "late arrival" in adjudica.report("forced")["methods"]

    cli("merge", "s", "packet")
    cli("extend", "s", "--system", "b=b.csv")
    assert "late arrival" not in adjudica.report("s")["methods"]
