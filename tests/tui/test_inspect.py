import json
import re
import shlex
from pathlib import Path

import pytest

import adjudica
from tests.core.io.events.samples import TEXT, lines
from tests.core.io.spans.samples import FILES, write

OTHER = "Police arrested two men in Bonn."
EVENT = {"type": "Attack", "trigger": "shelled", "arguments": {"Attacker": "Rebels"}}
RECORD = {"doc_id": "d1", "text": TEXT, "events": [EVENT]}
SLOTS = [{"role": "Attacker", "text": "Rebels"}]


def inspection(cli, *arguments):
    return json.loads(cli("inspect", *arguments, "--format", "json").out)


def follow(cli, *arguments):
    """Run the last line as it is printed, and count the session's items."""
    program, *words = shlex.split(cli("inspect", *arguments).out.splitlines()[-1])
    assert program == "adjudica"
    cli(*words)
    return len(adjudica.export(words[2], "items"))


def test_it_shows_events_as_read_and_what_was_set_aside(cli, tmp_path):
    out = cli("inspect", lines(tmp_path / "a.jsonl", RECORD, "{cut", RECORD)).out
    for said in ("Adjudica events", "2 events", "Attacker (2)", "line 2: not JSON", TEXT):
        assert said in out


def test_the_command_works_for_any_name_and_a_second_time(cli, tmp_path):
    path = lines(tmp_path / f"it's a {'long ' * 20}$name=1.jsonl", RECORD)
    assert follow(cli, path) == follow(cli, path) == 1


@pytest.mark.parametrize(
    "record",
    [
        {
            "body": TEXT,
            "out": {"found": [{"kind": "Attack", "verb": "shelled", "Attacker": "Rebels"}]},
        },
        {"text": TEXT, "x: y": [{"label": "Attack", "text": "shelled", "slots": SLOTS}]},
        {"input": TEXT, "answer": f"```json\n{json.dumps([EVENT])}\n```"},
        {"doc_id": "d", "article": TEXT, "events": [EVENT]},
        {"text": TEXT, "events": [{"type": "Attack", "trigger": "shelled", "Attacker": "Rebels"}]},
        f"Quote,Category,Verb,Attacker\n{TEXT},Attack,shelled,Rebels",
    ],
)
def test_an_unknown_file_gets_options_that_were_tried(cli, tmp_path, record):
    path = lines(tmp_path / ("a.csv" if isinstance(record, str) else "a.jsonl"), record)
    result = inspection(cli, path)
    assert result["proposed"]
    assert (result["types"], result["roles"]) == ({"Attack": 1}, {"Attacker": 1})
    assert result["first"][0]["trigger"]["text"] == "shelled"
    assert follow(cli, path) == 1


def test_a_table_without_a_header_goes_by_numbers(cli, tmp_path):
    rows = f"{TEXT}\tRebels\tshelled\tAttack", f"{OTHER}\tPolice\tarrested\tJustice"
    result = inspection(cli, path := lines(tmp_path / "a.tsv", *rows))
    columns = {"text": "1", "code": "4", "trigger": "3"}
    assert result["options"] == {"columns": columns, "roles": {"Arg1": "2"}}
    assert result["paths"][1] == {"where": "2", "header": None, "values": ["Rebels", "Police"]}
    assert follow(cli, path) == 2


@pytest.mark.parametrize(("name", "count"), [("phee/dev.json", 208), ("carb_gold.tsv", 300)])
def test_public_files_of_no_known_format_get_a_working_command(cli, shared, name, count):
    assert inspection(cli, shared / "events" / name)["counts"]["events"] == count
    assert follow(cli, shared / "events" / name) > 0.95 * count


def test_it_says_when_documents_are_needed_and_which_are_missing(cli, tmp_path):
    path = lines(tmp_path / "a.jsonl", *({"doc_id": name, "events": [EVENT]} for name in "ab"))
    assert "--documents TEXTS" in inspection(cli, path)["command"]
    texts = lines(tmp_path / "texts.csv", "doc_id,text", f"a,{TEXT}")
    assert (
        "no text for 1 of the documents: b"
        in inspection(cli, path, "--documents", texts)["warnings"][0]
    )
    assert follow(cli, path, "--documents", texts) == 1


def test_a_stray_among_cameo_codes_is_excluded_by_the_command(cli, tmp_path):
    rows = (f"d{code},{code},A,B,{TEXT}" for code in ("042", "190", "13y"))
    assert follow(cli, lines(tmp_path / "a.csv", "doc_id,code,source,target,text", *rows)) == 2


def test_two_annotators_get_a_command_for_agreement(cli, tmp_path):
    write(tmp_path, {f"team/{name}.jsonl": FILES["own.jsonl"] for name in ("ann", "bob")})
    result = inspection(cli, "team")
    assert (result["kind"], list(result["annotators"])) == ("spans", ["ann", "bob"])
    assert "F1" in cli(*shlex.split(result["command"])[1:], "--model", "blank:en").out


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.csv", f"doc_id,text\nd1,{TEXT}\n", "documents"),
        ("a.txt", f"Well, {TEXT}\nNo, no, no.\n{OTHER}\n", "documents"),
        ("a.csv", "year,price\n2020,3\n2021,4\n", "table"),
        ("a.csv", "doc_id,start,end\nd1,0,6\n", "spans"),
        ("a.json", '{"a": {"b": [1, 2]}, "c": 3}', "unknown"),
        ("a.conllu", "1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n\n", "parses"),
        ("a.jsonl", FILES["prodigy.jsonl"], "spans"),
    ],
)
def test_it_tells_other_kinds_of_file(cli, tmp_path, name, content, kind):
    write(tmp_path, {name: content})
    assert inspection(cli, name)["kind"] == kind
    assert "What it is" in cli("inspect", name).out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\0\1\2", "not UTF-8 text"),
        (b'[{"a": 1},\n{"a"', "line 2: this is not JSON"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(cli, tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    assert message in cli("inspect", "a.json", expect=1).err


def test_users_text_stays_text(cli, tmp_path):
    event = EVENT | {"type": "[bold]<script>\x1b[2J"}
    path = lines(tmp_path / "a.jsonl", RECORD | {"events": [event]})
    out = cli("inspect", path).out
    assert "[bold]<script>" in out
    assert "\x1b" not in out
    cli("inspect", path, "-o", "a.html")
    assert "[bold]&lt;script&gt;" in (tmp_path / "a.html").read_text()


def test_rows_in_memory_give_the_keywords_for_new_events(tmp_path):
    rows = [{"body": TEXT, "found": [EVENT]}]
    result = adjudica.inspect(rows)
    assert (result["command"], result.report.title) == (None, "data")
    adjudica.new_events(tmp_path / "s", systems={"a": rows}, judges="me", **result["options"])
    assert adjudica.export(tmp_path / "s", "items")[0]["trigger"] == "shelled"


@pytest.mark.parametrize(
    "record",
    [
        {"docid": "d1", "document": TEXT, "events": [EVENT]},
        RECORD | {"events": [{"event": "Attack", "trigger": "shelled", "arguments": SLOTS}]},
    ],
)
def test_keys_of_its_own_beside_events_get_a_command_that_reads_them(cli, tmp_path, record):
    path = lines(tmp_path / "a.jsonl", record)
    assert inspection(cli, path)["types"] == {"Attack": 1}
    assert follow(cli, path) == 1


def test_a_team_s_spans_lead_on_to_curation_too(cli):
    for name, end in ("ann", 3), ("bo", 7):
        Path("team", name).mkdir(parents=True)
        Path("team", name, "d.txt").write_text("Ann Lee left.")
        Path("team", name, "d.ann").write_text(f"T1\tPER 0 {end}\t{'Ann Lee'[:end]}\n")
    inspection = json.loads(cli("inspect", "team", "--format", "json").out)
    new, old = re.findall("`(.+?)`", inspection["advice"])
    assert "1 site to decide" in cli(*shlex.split(inspection["command"].replace(old, new))[1:]).out


def test_a_folder_of_rival_outputs_gets_no_command_that_would_stop(shared):
    found = adjudica.inspect(shared / "events" / "muc4")
    assert found["command"].startswith("adjudica inspect ")
    assert found["command"].endswith("dygie_muc_preds.out")
    assert any("rival output" in warning for warning in found.warnings)
