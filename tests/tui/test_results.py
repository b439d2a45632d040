"""Export, import, archives and checks, through the command."""

import csv
import json
from pathlib import Path

import pytest
from msgspec import to_builtins
from python_calamine import CalamineWorkbook
from tinydb import TinyDB

import adjudica
from adjudica.session.folder import FORMAT
from adjudica.session.judging.desk import Desk
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session
from tests.core.session.work import judge, rule, verdicts
from tests.support.sessions import event_session
from tests.support.terminal import ADJUDICA, Terminal

NOTE = "=SUM(A1) <script> [/b], é"


@pytest.fixture
def session(cli):
    session = event_session(Path("sessions/s"), 6, ["ann", "bo"], 1, strata=2, texts=[NOTE])
    judge(session, "bo", "ynnyy")
    with Desk(session, "ann") as desk:
        desk.annotate(NOTE, 1)
        desk.decide(Verdict("correct", "011", False), 1)
        desk.decide(Verdict("incorrect", reason="modality"), 1)
        desk.decide(Verdict("correct"), 1)
        desk.decide(Verdict("correct", "020", True), 1)
    return session


def csv_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "xlsx", "json"])
def test_an_export_imports_as_nothing_new_or_into_a_twin_as_the_same(cli, session, ending):
    cli("export", "s", "decisions", "-o", f"d.{ending}")
    assert "0 decisions added, 0 replaced, 9 already" in cli("import", "s", f"d.{ending}").out
    twin = event_session(Path("twin"), 6, ["ann", "bo"], 1, strata=2, texts=[NOTE])
    assert adjudica.import_decisions(twin.path, f"d.{ending}")["added"] == 9
    assert adjudica.export(twin.path, "decisions") == adjudica.export("s", "decisions")


def test_an_export_survives_a_spreadsheet(cli, session):
    """It drops zeros, writes TRUE, and saves with semicolons in Windows-1252."""
    cli("export", "s", "decisions", "-o", "d.csv")
    rows = [
        row | {"subcode": row["subcode"].lstrip("0"), "specific": row["specific"].upper()}
        for row in csv_rows("d.csv")
    ]
    with Path("back.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    imported = cli("import", "s", "back.csv", "--encoding", "cp1252")
    assert "0 decisions added, 0 replaced, 9 already" in imported.out


def test_text_stays_text_in_spreadsheets(cli, session):
    cli("export", "s", "items", "-o", "i.csv")
    assert csv_rows("i.csv")[0]["text"] == f"'{NOTE}"
    cli("export", "s", "items", "-o", "i.xlsx")
    header, *rows = (
        CalamineWorkbook.from_path("i.xlsx")
        .get_sheet_by_name("items", load_merged_cells=False)
        .to_python()
    )
    assert (rows[0][header.index("text")], rows[3][header.index("code")]) == (NOTE, "020")


def test_stock_tinydb_opens_an_export(cli, session):
    cli("export", "s", "decisions", "-o", "d.json")
    with TinyDB("d.json") as database:
        assert database.table("decisions").all() == adjudica.export("s", "decisions")


def test_items_name_systems_and_judges_unless_they_are_for_a_judge(cli, session):
    first = adjudica.export("s", "items")[0]
    assert (first["systems"], first["judges"]) == (["secret-one"], session.assignments["i0"])
    cli("export", "s", "items", "--judge", "ann", "-o", "i.csv")
    assert list(csv_rows("i.csv")[0]) == [
        "item",
        "doc_id",
        "text",
        "code",
        "source",
        "target",
        "trigger",
        "arguments",
    ]


def test_gold_holds_settled_items_and_history_every_record(session):
    def gold():
        return {row["item"]: row["basis"] for row in adjudica.export("s", "gold")}

    assert gold() == {"i0": "agreement", "i1": "agreement", "i3": "agreement", "i4": "one judge"}
    rule(session, "i2", "y")
    assert gold()["i2"] == "ruling"
    assert len(adjudica.export("s", "history")) == 11


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("i9,ann,correct,", "no item 'i9'"),
        ("i5,cy,correct,", "Its judges are ann, bo"),
        ("i5,ann,maybe,", "correct, incorrect, garbled"),
        ("i5,ann,correct,190", "cannot be the subcode"),
        ("i4,ann,incorrect,", "another verdict"),
    ],
)
def test_an_import_takes_all_rows_or_none(cli, session, row, message):
    before = verdicts(session)
    Path("d.csv").write_text(f"item,judge,verdict,subcode\ni4,ann,correct,\n{row}\n")
    error = cli("import", "s", "d.csv", expect=1).err
    assert "d.csv, line 3" in error
    assert message in error
    assert verdicts(session) == before


def test_an_archive_opens_elsewhere_with_the_same_report(cli, session):
    cli("export", "s", "archive", "-o", "s.zip")
    cli("unpack", "s.zip", "elsewhere/copy")
    assert json.loads(cli("report", "elsewhere/copy", "--format", "json").out) == adjudica.report(
        "s"
    )


def test_no_output_goes_inside_the_session(cli, session):
    assert "inside the session" in cli("report", "s", "-o", "sessions/s/r.html", expect=1).err


def test_check_finds_damage_and_repair_keeps_every_other_record(cli, session):
    assert "is sound: 6 items, 10 records" in cli("check", "s").out
    journal = session.journals / "judge-bo.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"i1"', b'"i7"'))
    assert "judge-bo.jsonl, line 2" in cli("report", "s", expect=1).err
    assert "--repair" in cli("check", "s", expect=1).err
    assert "9 records" in cli("check", "s", "--repair").out
    assert b'"i7"' in journal.with_suffix(".dropped").read_bytes()


@pytest.mark.parametrize("name", ["reference.json", "batches/0001/items.json", "session.json"])
def test_check_names_a_damaged_file(cli, session, name):
    path = session.path / name
    path.write_bytes(path.read_bytes()[:-9])
    assert f"{name}: is damaged" in cli("check", "s", expect=1).err


def test_a_newer_format_is_refused_untouched(cli, session):
    (session.path / "session.json").write_text(
        json.dumps(to_builtins(session.manifest) | {"format": FORMAT + 1})
    )
    assert "Upgrade Adjudica" in cli("report", "s", expect=1).err


def test_team_commands_and_packets(cli, session):
    cli("team", "add", "s", "cy")
    cli("team", "hand-over", "s", "--from", "ann", "--to", "cy")
    assert "2 items for cy" in cli("pack", "s", "--judge", "cy", "-o", "packet").out
    judge(open_session(Path("packet")), "cy", "yn")
    assert "2 new records" in cli("merge", "s", "packet").out
    assert verdicts(session)["i5", "cy"] == "incorrect"


def test_the_shell_completes_a_session_name(cli, session, monkeypatch):
    shell = {
        "_ADJUDICA_COMPLETE": "complete_bash",
        "COMP_WORDS": "adjudica judge",
        "COMP_CWORD": "2",
    }
    for name, value in shell.items():
        monkeypatch.setenv(name, value)
    assert cli().out.split() == ["s"]


def test_no_packet_goes_inside_the_session(cli, session):
    refused = cli("pack", "s", "--judge", "ann", "-o", session.path / "x", expect=1)
    assert "inside the session" in refused.err


def test_a_history_is_refused_by_name(cli, session):
    cli("export", "s", "decisions", "--history", "-o", "history.csv")
    assert "--history" in cli("import", "s", "history.csv", expect=1).err


def test_handing_all_to_the_last_judge_warns_until_one_is_added(cli):
    event_session(Path("sessions/s"), 10, ["ann", "bo"], 1)
    assert "10 fewer items" in cli("team", "hand-over", "s", "--from", "bo", "--to", "ann").err
    assert "10 for two judges" in cli("team", "add", "s", "cy").out


def test_a_terminal_gets_one_screen_and_full_or_a_pipe_the_rest(cli):
    cli("demo")
    screens = []
    for more in ([], ["--full"]):
        with Terminal([ADJUDICA, "report", "demo", *more], size=(80, 24)) as terminal:
            assert terminal.finish() == 0
        screens.append(terminal.output.decode())
    short, full = screens
    assert (short.count("\n") < 24, "--full shows all" in short) == (True, True)
    assert ("is right in" in short, "Signature" in short) == (True, False)
    assert "Signature" in full
    assert "Signature" in cli("report", "demo").out


@pytest.mark.parametrize("kind", ["events", "roles", "spans", "curation", "coding"])
def test_every_task_s_report_opens_with_its_answer_and_ends_with_its_method(cli, kind):
    found = adjudica.report(adjudica.new_demo(kind)["session"])
    titles = [section.title for section in found.report.sections]
    assert (titles[0], titles[-1]) == ("Answer", "Methods")
    assert found["answer"][0].endswith(".")
    assert "have been judged" in found["methods"]
