"""Exports as doccano and Label Studio really write them, and what is said of the rest."""

import csv
import io
import json

import pytest

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from adjudica.io.spans.writing import write_corpus
from adjudica.model.document import Document
from tests.core.io.spans.samples import XMI, lines, quotes, read_each, read_export, write

TEXT = "Dockers blocked the harbour before sunrise."
BLOCKED = [("blocked the harbour", "Event")]
LABEL = [[8, 27, "Event"]]
SEED = [{"start": 0, "end": 7, "label": "Seed"}]
PLACE = {"start": 8, "end": 27}
REGION = PLACE | {"labels": ["Event"]}


@pytest.fixture
def read(tmp_path):
    def run(*records, **options):
        return read_each(write(tmp_path, {"a.json": lines(*records)}) / "a.json", **options)

    return run


def task(data, *values, **more):
    results = [{"to_name": "text", "value": value} for value in values]
    return {"id": 1, "data": data, "annotations": [{"completed_by": 1, "result": results}], **more}


@pytest.mark.parametrize(
    ("top", "counted_as"),
    [("⚓🚢🚢 ", 6), ("⚓🚢🚢 ", 4), ("A\r\nB\r\n", 4), ("A\r\nB\r\n", 6), ("🚢🚢🚢\r\n", 7)],
)
def test_word_edges_show_how_doccano_counted(read, top, counted_as):
    label = [[8 + counted_as, 27 + counted_as, "Event"]]
    result = read({"id": 1, "text": top + TEXT, "label": label})
    assert quotes(result) == BLOCKED
    assert bool(messages(result.diagnostics)) == (counted_as != len(top))


def test_a_text_without_word_edges_is_counted_like_the_rest_of_its_file(read):
    unspaced = {"id": 1, "text": "🚢工人封锁港口", "label": [[2, 4, "Actor"]]}
    assert quotes(read(unspaced)) == [("工人", "Actor")]
    by_script = {"id": 2, "text": f"🚢🚢 {TEXT}", "label": [[11, 30, "Event"]]}
    assert quotes(read(unspaced, by_script)) == [("人封", "Actor"), *BLOCKED]


@pytest.mark.parametrize(
    ("fields", "left"),
    [
        ({"spans": SEED, "label": LABEL}, "spans"),
        ({"spans": SEED, "_input_hash": 5, "answer": "reject", "label": LABEL}, "spans"),
        ({"entities": [[0, 7, "Seed"]], "label": LABEL}, "entities"),
        ({"label": [[0, 7, "Seed"]], "cats": [], "entities": LABEL}, "label"),
        (
            {"label": [[0, 7, "X"]], "_input_hash": 5, "spans": [PLACE | {"label": "Event"}]},
            "label",
        ),
    ],
)
def test_spans_left_over_from_an_import_are_named_and_can_be_chosen(read, fields, left):
    record = {"id": 1, "text": TEXT, **fields}
    result = read(record)
    assert quotes(result) == BLOCKED
    assert messages(result.diagnostics) == [f"Not read: 1 span in the field {left}."]
    assert quotes(read(record | {"answer": "accept"}, columns={"tag": left}))[0][0] == "Dockers"


def test_tags_under_the_name_labels_are_not_doccanos(read):
    assert quotes(read({"tokens": ["Ann", "left"], "labels": ["B-PER", "O"]})) == [("Ann", "PER")]


def members(folder, **labels):
    records = {
        n: {"id": 1, "text": TEXT, "spans": SEED, "label": values} for n, values in labels.items()
    }
    return write(folder, {f"{name}.jsonl": lines(record) for name, record in records.items()})


def test_a_member_who_marked_nothing_is_left_out_unless_named(tmp_path):
    result = read_export(members(tmp_path, admin=[], ann=LABEL, bo=LABEL))
    assert list(result.spans) == ["ann", "bo"]
    assert "Left out for marking nothing at all: admin." in messages(result.diagnostics)[0]
    named = read_each(*sorted(tmp_path.iterdir()))
    assert [quotes(named, name) for name in "abc"] == [[], BLOCKED, BLOCKED]


def test_one_of_two_who_marked_nothing_stays_with_a_warning(tmp_path):
    result = read_export(members(tmp_path, admin=[], ann=LABEL))
    assert list(result.spans) == ["admin", "ann"]
    assert "admin marked nothing at all" in messages(result.diagnostics)[0]


def test_a_taxonomy_is_a_label_only_where_there_is_no_other(read):
    classed = PLACE | {"taxonomy": [["Protest", "Blockade"]]}
    assert quotes(read(task({"text": TEXT}, classed))) == [(BLOCKED[0][0], "Protest/Blockade")]
    assert quotes(read(task({"text": TEXT}, REGION, classed))) == BLOCKED


@pytest.mark.parametrize(("name", "encoding"), [("a.csv", "utf-8"), ("a.txt", "utf-16")])
def test_label_studios_table_holds_taxonomies(tmp_path, name, encoding):
    cells = [1, "ann", 7, json.dumps([PLACE | {"taxonomy": [["Event"]]}]), TEXT]
    writer = csv.writer(table := io.StringIO(), delimiter="," if name == "a.csv" else "\t")
    writer.writerows([["annotation_id", "annotator", "id", "kind", "text"], cells])
    write(tmp_path, {name: table.getvalue().encode(encoding)})
    assert quotes(read_export(tmp_path / name), "ann") == BLOCKED


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/2/0a1b2c3d-port_news.txt",
        "/data/local-files/?d=corpus/port%20news.txt",
        "https://example.org/corpus/port%20news.txt?signature=1",
        "s3://bucket/port news.txt",
    ],
)
def test_a_text_given_by_address_comes_from_documents(read, tmp_path, address):
    record = task({"title": "Port", "text": address}, REGION)
    with pytest.raises(InputError, match=r"(?s)not fetched.*--documents"):
        read(record)
    texts = write(tmp_path / "texts", {"port news.txt": TEXT})
    assert quotes(read(record, documents=texts)) == BLOCKED


def test_of_two_texts_in_a_task_one_is_read(read):
    record = task({"text": TEXT, "title": "Port shut"}, REGION)
    other = {"to_name": "title", "value": {"start": 0, "end": 4, "labels": ["Place"]}}
    record["annotations"][0]["result"].append(other)
    with pytest.raises(InputError, match=r"on 2 texts, text, title.\n.*--column text="):
        read(record)
    chosen = read(record, columns={"text": "text"})
    assert quotes(chosen) == BLOCKED
    assert "Not read: 1 span on title." in messages(chosen.diagnostics)
    assert quotes(read(record, columns={"text": "title"})) == [("Port", "Place")]


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (task({"text": TEXT}, predictions=[{"result": [{"value": REGION}]}, 4]), "in predictions"),
        (task({"text": TEXT}, PLACE | {"choices": ["x"]}), "with neither a label nor a taxonomy"),
        ({"text": TEXT, "spans": [], "ents": SEED}, "in the field ents"),
        (
            {"text": TEXT, "answer": "accept", "spans": [PLACE | {"answer": "reject"}]},
            "that were rejected or ignored",
        ),
    ],
)
def test_unread_spans_in_json_are_counted(read, record, said):
    assert messages(read(record).diagnostics) == [f"Not read: 1 span {said}."]


def test_unread_tags_are_counted_unless_another_annotator_has_them(tmp_path, read):
    path = write(tmp_path, {"a.conll": "Ann B-PER B-X\nLee I-PER B-X\n"}) / "a.conll"
    assert messages(read_each(path, columns={"tag": "2"}).diagnostics) == [
        "Not read: 2 spans in column 3."
    ]
    assert not messages(read_each(path, path, columns={"a:tag": "2", "b:tag": "3"}).diagnostics)
    row = {"tokens": ["Ann"], "ner": ["B-PER"], "pred": ["B-LOC"]}
    assert messages(read(row, columns={"tag": "ner"}).diagnostics) == [
        "Not read: 1 span in the field pred."
    ]


def test_spans_in_another_view_are_counted(tmp_path):
    xmi = XMI.replace("</xmi:XMI>", '<cas:View sofa="9" members="4"/></xmi:XMI>')
    result = read_each(write(tmp_path, {"a.xmi": xmi}) / "a.xmi")
    assert "Not read: 1 span in other views." in messages(result.diagnostics)


@pytest.mark.parametrize(("shift", "warnings"), [(0, 0), (2, 1)])
def test_offsets_that_cut_words_get_a_warning(tmp_path, shift, warnings):
    ranges = [(start + shift, end + shift) for start, end in [(0, 7), (8, 15), (20, 27)]]
    files = {
        "d.txt": TEXT,
        "d.ann": "".join(f"T{a}\tX {a} {b}\n" for a, b in ranges),
        "a.csv": "doc_id,start,end\n" + "".join(f"d,{a},{b}\n" for a, b in ranges),
        "a.jsonl": lines({"text": TEXT, "spans": [{"start": a, "end": b} for a, b in ranges]}),
    }
    for name in ("d.ann", "a.csv", "a.jsonl"):
        notices = messages(read_each(write(tmp_path, files) / name, documents=tmp_path).diagnostics)
        assert sum("cut through words in 3 of a's 3 spans" in n for n in notices) == warnings


def test_one_span_that_another_count_would_mend_gets_a_warning(read):
    [notice] = messages(
        read({"text": f"🚢🚢 {TEXT}", "spans": [{"start": 13, "end": 32}]}).diagnostics
    )
    assert "'ocked the harbour b'" in notice


def test_a_brat_span_may_have_a_remark_after_its_text(tmp_path):
    write(tmp_path, {"d.txt": TEXT, "d.ann": "T1\tEvent 8 27\tblocked the harbour\t0.9\n"})
    assert quotes(read_each(tmp_path / "d.ann")) == BLOCKED


def test_a_table_may_be_excels_unicode_text(tmp_path):
    table = "doc_id\tstart\tend\tlabel\r\nd\t8\t27\tEvent\r\n".encode("utf-16")
    write(tmp_path, {"team/ann.txt": table, "team/bo.txt": table, "texts/d.txt": TEXT})
    assert quotes(read_each(tmp_path / "team/ann.txt", documents=tmp_path / "texts")) == BLOCKED
    team = read_export(tmp_path / "team", documents=tmp_path / "texts")
    assert [quotes(team, name) for name in ("ann", "bo")] == [BLOCKED, BLOCKED]


def test_a_corpus_keeps_the_words_that_doccanos_members_marked(cli, tmp_path):
    record = {"id": 1, "text": f"🚢🚢\r\n{TEXT}", "spans": SEED, "label": [[13, 32, "Event"]]}
    team = {"admin": record | {"label": []}, "ann": record, "bo": record}
    write(tmp_path / "team", {f"{name}.jsonl": lines(values) for name, values in team.items()})
    cli("new", "curation", "s", "--annotations", "team", "--judge", "cy")
    cli("export", "s", "corpus", "-o", "gold.jsonl")
    assert quotes(read_each(tmp_path / "gold.jsonl")) == BLOCKED


def test_a_corpus_is_written_even_if_its_inputs_read_otherwise(read, tmp_path):
    result, path = read({"id": 1, "text": TEXT, "label": LABEL}), tmp_path / "gold.jsonl"
    documents = [Document("other", TEXT, spans=tuple(result.spans["a"]["1"]))]
    assert write_corpus(path, documents, None, result, ReadOptions())
    assert quotes(read_each(path)) == BLOCKED


def test_numbers_may_be_as_pandas_or_a_form_writes_them(read):
    result = read({"id": 7.0, "text": TEXT, "label": [["8", "27", "Event"]]})
    assert (list(result.texts), quotes(result)) == (["7"], BLOCKED)


def test_offsets_survive_accents_that_were_taken_apart(read):
    text, span = "Cafe\u0301 owners left", {"start": 5, "end": 11, "text": "owners"}
    assert quotes(read({"text": text, "spans": [span]})) == [("owners", "")]
    assert quotes(read({"id": 1, "text": text, "label": [[0, 4, "X"]]})) == [("Cafe\u0301", "X")]


@pytest.mark.parametrize("top", ["", "🚢🚢 "])
def test_a_quote_from_before_label_studio_widened_the_span_is_passed_over(read, top):
    shift = len(top.encode("utf-16-le")) // 2
    region = REGION | {"start": 8 + shift, "end": 27 + shift}
    result = read(task({"text": top + TEXT}, region | {"text": "cked the har"}))
    assert quotes(result) == BLOCKED
    assert [diagnostic.code for diagnostic in result.diagnostics] == ["stale-quotes"]
    with pytest.raises(InputError, match="not 'sunrise'"):
        read(task({"text": top + TEXT}, region | {"text": "sunrise"}))
