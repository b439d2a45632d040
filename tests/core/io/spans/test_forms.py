"""What is particular to each form."""

import pytest

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.io.spans.samples import (
    BRAT,
    EXPECTED,
    FILES,
    RECORDS,
    TEXT,
    WEBANNO,
    XMI,
    lines,
    quotes,
    read_each,
    read_export,
    sizes,
    write,
    zipped,
)
from tests.support.reading import read_spans

SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
}


@pytest.fixture
def read(tmp_path):
    """Read one file, with TEXT beside it."""

    def read(name, content, text=TEXT, **options):
        write(tmp_path, {name: content, "news.txt": text})
        return read_each(tmp_path / name, **{"documents": tmp_path, **options})

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_spans_however_it_is_saved(read, name, saved):
    assert quotes(read(name, SAVED[saved](FILES[name]))) == EXPECTED


@pytest.mark.parametrize(
    ("ann", "text"),
    [
        (BRAT, TEXT.replace("\n", "\r\n")),
        (BRAT.replace("19 28", "20 29"), TEXT.replace("\n", "\r\n")),
        (BRAT.replace("19 28", "20 29"), TEXT),
        (BRAT, "\ufeff" + TEXT),
        (BRAT.replace("5 11", "6 12").replace("19 28", "20 29"), "\ufeff" + TEXT),
        (BRAT.replace("5 11", "5 12").replace("19 28", "20 29"), TEXT),
    ],
)
def test_quotes_settle_how_a_tool_counted(read, ann, text):
    assert quotes(read("news.ann", ann, text)) == EXPECTED


def test_fragments_are_ordered_and_joined_where_they_touch(read):
    ann = "T1\tX 24 28;0 4\tshut Rain\nT2\tY 13 16;15 18\tRoa ads\n"
    assert quotes(read("news.ann", ann)) == [("Rain…shut", "X"), ("Roads", "Y")]
    record = {"doc_id": "news", "spans": [{"ranges": [[24, 28], [0, 5]]}]}
    assert quotes(read("own.jsonl", lines(record))) == [("Rain…shut", "")]
    table = "doc_id,span_id,start,end\nnews,1,24,28\nnews,1,0,4\nnews,2,7,11\n"
    assert quotes(read("spans.csv", table)) == [("Rain…shut", ""), ("fell", "")]


def test_a_span_of_white_space_is_set_aside(read):
    result = read("news.ann", BRAT + "T3\tEvent 4 5\t \n")
    assert quotes(result) == EXPECTED
    assert [entry.line for entry in result.rejected] == [4]


def test_decomposed_accents_and_decimal_points_change_nothing(read):
    span = {"start": 0.0, "end": 4.0, "text": "Cafe\u0301"}
    assert quotes(read("a.jsonl", lines({"text": "Café", "spans": [span]}))) == [("Café", "")]


@pytest.mark.parametrize("mark", [",", ".", " ", "\u202f", "'"])
def test_grouped_offsets_are_read_unless_they_may_be_decimals(read, mark):
    rows = f"doc_id;start;end\nnews;1{mark}200;1{mark}204\nnews;0;1\nnews;1,000;1204\n"
    result = read("a.csv", rows, "x " * 600 + "Rain")
    assert quotes(result) == [("x", ""), ("Rain", "")]
    assert [entry.line for entry in result.rejected] == [4]


def test_webanno_with_carriage_returns_alone_is_not_taken_for_empty(read):
    assert quotes(read("news.tsv", WEBANNO.replace("\n", "\r"))) == EXPECTED


def test_a_label_studio_region_without_a_start_is_refused(read):
    task = RECORDS["studio-min"]
    with pytest.raises(InputError, match="whole numbers"):
        read("a.json", lines(task | {"marks": [task["marks"][0] | {"start": None}]}))


def test_half_an_emoji_keeps_its_place(read):
    result = read("cut.jsonl", lines({"text": "\ud83c rain", "label": [[0, 6, "\ud83c"]]}))
    assert quotes(result) == [("\ufffd rain", "\ufffd")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("news.ann", BRAT.replace("19 28", "18 27"), "line 2: .* ' were shu', not 'were shut'"),
        ("news.ann", "T1\tEvent 5 99\n", "line 1: Offsets 5 to 99"),
        ("news.ann", "T1\tEvent 9 5\n", "line 1: Offsets 9 to 5"),
        ("news.ann", "T1 Event 5 11\n", "line 1: .* not a brat annotation"),
        ("other.ann", BRAT, "other.txt, is missing"),
        ("news.tsv", WEBANNO.replace("TSV 3.3", "TSV 2"), "Only version 3"),
        ("news.tsv", WEBANNO.replace("20-24", "21-25"), "line 13: .* not 'were'"),
        ("news.tsv", WEBANNO.replace("14-19", "99999999999-19"), "line 12: .* do not follow"),
        ("news.tsv", WEBANNO[:-6], "line 15: .* not a token's row"),
        ("news.xmi", XMI.replace('end="12"', 'end="x"'), "no numbers"),
        ("news.xmi", "<a/>", "not UIMA XMI"),
        ("a.jsonl", lines({"text": "ab", "spans": [{"start": True, "end": 2}]}), "whole numbers"),
        ("a.jsonl", lines({"text": "ab", "spans": [{"start": -1, "end": 2}]}), "Offsets -1 to 2"),
        ("a.jsonl", lines(RECORDS["own"], {"text": "ab"}), 'line 2: "spans" is missing'),
        ("a.jsonl", lines({"spans": []}), '"text" is missing'),
        ("a.jsonl", lines({"text": "ab"}), "holds no spans"),
        ("a.jsonl", "", "no annotations"),
        ("a.docx", "words", "no kind of file"),
        ("a.csv", "doc_id,start,end,text\nnews,0,3,Rain\n", "line 2: .* 1 of 1 rows"),
        ("a.csv", "doc_id;start;end\nnews;1,000;2,000\n", "line 2: .* plain whole numbers"),
    ],
)
def test_a_fault_is_named_with_its_place(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_xmi_resolves_no_entity(read, tmp_path):
    target = write(tmp_path, {"own.txt": "Leaked"}) / "own.txt"
    declared = XMI.replace("?>", f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{target.as_uri()}">]>')
    with pytest.raises(InputError, match="entities"):
        read("news.xmi", declared.replace(">Event<", ">&e;<"))


def test_a_layer_can_be_asked_for_like_a_label(read):
    two = XMI.replace('Span xmi:id="2"', 'Cue xmi:id="2"')
    assert "Cue, Span are pooled" in messages(read("news.xmi", two).diagnostics)[0]
    assert quotes(read("news.xmi", two, labels=["Cue"])) == EXPECTED[:1]


def test_prodigy_keeps_accepted_tasks_and_tells_sessions_from_people(tmp_path):
    task = RECORDS["prodigy"]
    ignored = task | {"text": TEXT + "!", "answer": "ignore"}
    people = lines(task | {"_annotator_id": "x"}, task | {"_annotator_id": "y"}, ignored)
    days = [task | {"_session_id": f"2024-01-0{n}_09-00-00", "text": TEXT * n} for n in (1, 2)]
    write(tmp_path, {"people.jsonl": people, "days.jsonl": lines(*days)})
    result = read_export(tmp_path / "people.jsonl")
    assert sizes(result) == {"x": (1, 2), "y": (1, 2)}
    assert [entry.line for entry in result.rejected] == [3]
    assert sizes(read_each(tmp_path / "days.jsonl")) == {"a": (2, 4)}


def test_label_studio_tells_empty_from_skipped(tmp_path):
    task = RECORDS["studio"]
    others = [{"completed_by": 2, "result": []}, {"completed_by": 3, "was_cancelled": True}]
    write(tmp_path, {"a.json": lines(task | {"annotations": task["annotations"] + others})})
    assert sizes(read_export(tmp_path / "a.json")) == {"1": (1, 2), "2": (1, 0)}


def test_a_table_sets_bad_rows_aside_and_takes_a_blank_one_as_empty(tmp_path):
    rows = ["Coder;File;From;End", "x;news.txt;5.0;11", "y;news;;", "z;news;-1;-1", "x;lost;0;1"]
    write(tmp_path, {"a.csv": "\n".join(rows), "d.jsonl": lines({"doc_id": "news", "text": TEXT})})
    options = {"documents": tmp_path / "d.jsonl", "columns": {"start": "From"}}
    result = read_export(tmp_path / "a.csv", **options)
    assert sizes(result) == {"x": (1, 1), "y": (1, 0)}
    assert [entry.line for entry in result.rejected] == [4, 5]
    assert "2 of 4 rows" in messages(result.diagnostics)[0]


def test_the_order_of_rows_does_not_order_the_annotators(tmp_path):
    rows = "doc_id,start,end,annotator\nnews,0,4,zoe\nnews,0,4,abe\n"
    write(tmp_path, {"a.csv": rows, "news.txt": TEXT})
    assert list(read_export(tmp_path / "a.csv", documents=tmp_path).spans) == ["abe", "zoe"]


def test_a_table_needs_texts_from_somewhere(read):
    whole = lines({"doc_id": "d", "text": " Rain fell", "start": 1, "end": 5})
    assert quotes(read("a.jsonl", whole, documents=None)) == [("Rain", "")]
    with pytest.raises(InputError, match="Add --documents"):
        read("a.csv", FILES["spans.csv"], documents=None)


def project(**states):
    works = [{"name": "news.txt", "user": user, "state": state} for user, state in states.items()]
    return zipped(
        {
            "exportedproject1.json": lines({"annotation_documents": works}),
            "annotation/news.txt/x.tsv": WEBANNO,
            "annotation/news.txt/INITIAL_CAS.tsv": WEBANNO,
            "annotation/news.txt/1.zip": zipped({"y.xmi": XMI, "TypeSystem.xml": "<a/>"}),
            "curation/news.txt/CURATION_USER.tsv": WEBANNO,
        }
    )


@pytest.mark.parametrize(
    ("x", "y", "used", "notices"),
    [
        ("FINISHED", "FINISHED", "xy", 0),
        ("FINISHED", "IN_PROGRESS", "x", 0),
        ("IGNORE", "IN_PROGRESS", "y", 1),
        ("IGNORE", "INPROGRESS", "y", 1),
    ],
)
def test_a_project_gives_finished_work_if_it_has_any(tmp_path, x, y, used, notices):
    result = read_export(write(tmp_path, {"p.zip": project(x=x, y=y)}) / "p.zip")
    assert {name: quotes(result, name) for name in result.spans} == dict.fromkeys(used, EXPECTED)
    assert list(result.texts) == ["news"]
    *others, unread = messages(result.diagnostics)
    assert len(others) == notices
    assert "2 spans in the curated version" in unread
    assert ("2 spans in unfinished documents" in unread) == (used != "xy")


@pytest.mark.parametrize(
    "top",
    [
        "Export of project 7\n\nannotation_id,annotator,id,label,text\n",
        "sep=,\nannotation_id,annotator,id,label,text\n",
        "Annotation ID,ANNOTATOR,Id,Label,Text\n",
    ],
)
def test_label_studio_csv_as_a_spreadsheet_leaves_it(tmp_path, top):
    regions = '"[{""start"": 0, ""end"": 3, ""labels"": [""PER""]}]"'
    (path := tmp_path / "export.csv").write_text(f"{top}1,ann,7,{regions},Ann left\n")
    corpus = read_spans({}, [path], ReadOptions())
    assert [span.ranges for span in corpus.spans["ann"]["7"]] == [((0, 3),)]


def test_a_damaged_cell_of_label_studio_csv_is_no_empty_document(tmp_path):
    regions = '"[{""start"": 0, ""end"": 3, ""labels"": [""PER""]}]"'
    rows = f"1,ann,7,{regions},Ann left\n2,bo,7,,Ann left\n3,cy,7,#NAME?,Ann left\n"
    (path := tmp_path / "export.csv").write_text(f"annotation_id,annotator,id,label,text\n{rows}")
    with pytest.raises(InputError) as refused:
        read_spans({}, [path], ReadOptions())
    assert refused.value.line == 4
