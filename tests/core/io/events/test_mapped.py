import json

import duckdb
import pytest

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.events.fields import EVENT_FIELDS
from adjudica.io.events.reading import is_dyad_table
from adjudica.io.options import Layout
from adjudica.io.tables.rows import read_rows, write_table
from tests.core.io.events.samples import TEXT, claims, events, lines, read
from tests.support.reading import file_at

CLAIM = ("Attack", "shelled", [("By", "Rebels")])
BY_NUMBER = {"columns": {"text": "1", "code": "2", "trigger": "3"}, "roles": {"By": "4"}}
ROW = [TEXT, "Attack", "shelled", "Rebels"]
NESTED = {
    "meta": {"name": "d1"},
    "body": TEXT,
    "runs": [{"found": [{"id": "e1", "kind": "Attack", "text": "shelled", "by": [["Rebels"]]}]}],
}


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("top", [[], ["words", "what", "verb", "who"], ["My export"]])
def test_column_numbers_lose_no_row_and_take_no_header_for_one(tmp_path, separator, top):
    path = lines(tmp_path / "a.csv", *(separator.join(row) for row in (top, ROW, ROW) if row))
    assert claims(path, **BY_NUMBER) == [CLAIM] * 2


def test_commas_in_prose_and_a_usual_name_in_a_cell_mislead_nothing(tmp_path):
    rows = ["One, two, three, four, five\tA\ttwo\tOne", "A story, told.\tA\ttold\tstory\tmore"]
    records, context = read(lines(tmp_path / "a.tsv", *rows), **BY_NUMBER)
    assert ([record.line for record in records], context.rejected) == ([1, 2], [])


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".jsonl"])
def test_headers_are_found_in_any_table(tmp_path, ending):
    write_table(path := tmp_path / f"a{ending}", ["Sentence", "Type", "Trigger", "Done by"], [ROW])
    assert claims(path, roles={"By": "Done by"}) == [CLAIM]


def test_paths_are_looked_up_in_the_event_and_then_its_record(tmp_path):
    path = lines(tmp_path / "a.jsonl", NESTED, NESTED | {"runs": []})
    columns = {"doc_id": "meta.name", "text": "body", "code": "kind", "trigger": "text"}
    layout = {"each": "runs[].found[]", "columns": columns, "roles": {"By": "by"}}
    assert claims(path, **layout) == [CLAIM]
    assert [record.document.id for record in read(path, **layout)[0]] == ["d1", "d1"]


def test_an_events_own_text_and_id_are_not_its_documents(tmp_path):
    record = {"id": "d1", "text": TEXT, "found": [{"id": "e1", "text": "shelled"}]}
    [parsed], context = read(
        lines(tmp_path / "a.json", record), each="found", columns={"trigger": "text"}
    )
    assert (parsed.document.id, parsed.document.text) == ("d1", TEXT)
    assert parsed.document.events[0].type == "Event"
    assert "--column code=" in messages(context.diagnostics)[0]


def test_parquet_lists_and_arguments_that_name_their_roles(tmp_path):
    event = "{type: 'Attack', trigger: 'shelled', slots: [{role: 'By', text: 'Rebels'}]}"
    duckdb.sql(f"SELECT '{TEXT}' AS text, [{event}] AS found").write_parquet(
        str(path := tmp_path / "a.parquet")
    )
    assert claims(path, each="found", roles={"*": "slots"}) == [CLAIM]


def test_a_list_of_tokens_is_joined_with_its_values(tmp_path):
    record = {"words": ["Go", "##ma", "fell", "."], "triples": [["Go ##ma", "fell"]]}
    columns = {"text": "words", "trigger": "2"}
    [parsed], _ = read(
        lines(tmp_path / "a.json", record), each="triples", columns=columns, roles={"A": "1"}
    )
    assert (parsed.document.text, parsed.document.events[0].arguments[0].text) == (
        "Goma fell.",
        "Goma",
    )


def test_a_dyad_table_gives_sources_and_targets(tmp_path):
    header = "doc_id,code,source,source_agent,source_start,source_end,target,target_agent,text"
    rows = [f"d,Attack,Congo,Rebel,0,6,---,GOV,{TEXT}", f"d,Attack,CODREB,REB,,,,,{TEXT}"]
    first, second = events(lines(tmp_path / "a.csv", header, *rows))
    source, target = first.arguments
    assert (source.text, source.span.extent, source.mention) == ("Rebel (Congo)", (0, 6), "Rebels")
    assert (target.text, [argument.text for argument in second.arguments]) == ("GOV", ["CODREB"])


DYAD = {"doc_id": "d", "code": "042", "source": "A", "target": "B"}


@pytest.mark.parametrize(
    ("content", "layout", "expected"),
    [
        ("doc_id,code,source,target\nd,042,A,B", {}, True),
        ("aid,code,source,target,verb\n", {"columns": {"doc_id": "aid", "trigger": "verb"}}, True),
        ("doc_id,code,source,target\n", {"columns": {"code": "2"}}, False),
        ("doc_id,code,source,target\n", {"roles": {"A": "source"}}, False),
        ("doc_id,code,source\n", {}, False),
        ("20080804\tUSA\tIRQ\t042\t\tAFP1_2\tAFP", {}, True),
        (json.dumps(DYAD), {}, True),
        (json.dumps(DYAD | {"source": {"text": "A"}}), {}, False),
        (json.dumps(DYAD | {"arguments": []}), {}, False),
    ],
)
def test_which_tables_are_dyads(tmp_path, content, layout, expected):
    path = lines(tmp_path / ("a.jsonl" if content[0] == "{" else "a.csv"), content)
    assert is_dyad_table(file_at(path), Layout(**layout)) is expected


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ({"each": "runs[", "columns": {"text": "body"}}, "no JMESPath"),
        ({"each": "nothing", "columns": {"text": "body"}}, "leads to no events"),
        ({"each": "runs[].found[]", "columns": {"text": "body", "code": "kynd"}}, "code=kynd"),
        ({"columns": {"text": "body"}, "roles": {"By": "bye"}}, "nothing is found by --role By"),
        ({"columns": {"By": "by"}}, "--role By=WHERE"),
    ],
)
def test_an_option_that_leads_nowhere_is_named(tmp_path, layout, message):
    with pytest.raises(InputError, match=message):
        read(lines(tmp_path / "a.jsonl", NESTED), **layout)


@pytest.mark.parametrize(
    "reader", [read, lambda path: list(read_rows(file_at(path), EVENT_FIELDS))]
)
@pytest.mark.parametrize(("name", "row"), [("a.jsonl", NESTED), ("a.tsv", f"{TEXT * 4}\tshelled")])
def test_no_header_is_asked_of_a_file_that_has_none(tmp_path, reader, name, row):
    with pytest.raises(InputError, match="adjudica inspect") as refusal:
        reader(lines(tmp_path / name, row, row))
    assert "HEADER" not in str(refusal.value)


def test_the_public_files_of_no_known_format(shared):
    roles = {"Drug": "Treatment.Drug", "Effect": "Effect"}
    phee = events(shared / "events/phee/dev.json", each="annotations[].events[]", roles=roles)
    assert len(phee) == 208
    assert all(argument.span for event in phee for argument in event.arguments)
    carb = events(shared / "events/carb_gold.tsv", columns={"text": "1"}, roles={"A": "3"})
    assert len(carb) == 300
