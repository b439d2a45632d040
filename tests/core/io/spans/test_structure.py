"""Attributes and links in every format that holds them: read, written, rewritten and refused."""

import json

import pytest
from web_anno_tsv import open_web_anno_tsv

from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from adjudica.io.spans.writing import write_corpus
from adjudica.model.document import Document
from adjudica.model.link import End, Link, Note
from adjudica.model.span import Span
from tests.core.io.spans.curating import export, new_folder
from tests.core.io.spans.samples import lines, read_each, write
from tests.support.independent import INDEPENDENT, relation
from tests.support.structures import HELD, output_name, random_versions, structure, write_new

SHORT = "Ann met Bo"
ANN, MET, BO = Span(((0, 3),), "PER"), Span(((4, 7),), "Meet"), Span(((8, 10),), "PER")


def only(corpus, name="a"):
    [document] = corpus.annotated[name].values()
    return document


def rewritten(corpus, gold, key, parent, **options):
    """Write the gold over the first annotator's files, and return the result and the notices."""
    path = new_folder(parent) / output_name(key)
    asked = key if key in ("doccano", "label-studio") else None
    return path, write_corpus(path, [gold], asked, corpus, ReadOptions(**options))


@pytest.mark.parametrize("key", HELD)
def test_a_document_is_read_as_it_was_written_and_rewritten(tmp_path, key):
    for seed in range(15):
        versions = random_versions(seed, key)
        paths = [write_new(version, key, new_folder(tmp_path)) for version in versions]
        for order in (1, -1):
            corpus = read_each(*paths[::order])
            own, other = versions[::order]
            assert structure(only(corpus)) == structure(own), seed
            path, notices = rewritten(corpus, only(corpus, "b"), key, tmp_path)
            assert (structure(only(read_each(path))), notices) == (structure(other), []), seed
            if key in INDEPENDENT:
                assert INDEPENDENT[key](paths[::order][0]) == structure(own), seed
                assert INDEPENDENT[key](path) == structure(other), seed


def test_web_anno_tsv_finds_the_spans_beside_relations(tmp_path):
    gold = Document("d", SHORT, spans=(ANN, BO), links=(relation("knows", ANN, BO),))
    path = write_new(gold, "webanno", tmp_path) / "d.tsv"
    with open_web_anno_tsv(path) as sentences:
        assert [(a.text, a.label) for s in sentences for a in s.annotations] == [
            ("Ann", "PER"),
            ("Bo", "PER"),
        ]
    assert path.read_text().endswith("\tBo\t*\tPER\tknows\t1-1\t\n")


def test_inceptions_fixtures_have_the_structure_of_their_xmi_twins(shared):
    kinds = set()
    for xmi in sorted((shared / "spans/webanno_tsv").glob("*.xmi")):
        corpus = read_each(xmi, xmi.with_suffix(".tsv"))
        from_xmi, from_tsv = (repr(structure(only(corpus, name))) for name in "ab")
        # The twins give one layer and one feature different names.
        renamed = from_xmi.replace("intValue", "integerValue")
        assert renamed.replace("NamedEntity", "Span") == from_tsv.replace("NamedEntity", "Span"), (
            xmi.name
        )
        kinds |= {link.kind for link in only(corpus).links}
    assert kinds == {"relation", "event", "chain"}


def test_inceptions_fixtures_are_emptied_and_filled_again(shared, tmp_path):
    for path in sorted((shared / "spans/webanno_tsv").glob("*.[tx]*[vi]")):
        whole = only(read_each(path))
        empty = export(read_each(path), tmp_path, [])[0] / path.name
        assert structure(only(read_each(empty))) == ([], []), path.name
        filled = export(read_each(empty, path), tmp_path, whole)[0] / path.name
        assert structure(only(read_each(filled))) == structure(whole), path.name


@pytest.mark.parametrize(
    ("name", "key", "field"),
    [
        ("prodigy/rel_component_first20.jsonl", "prodigy", '"head_span"'),
        ("doccano/export_relation_extraction.jsonl", "doccano", '"from_id"'),
        ("label_studio/testing_ls_full.json", "label-studio", '"from_id"'),
        ("label_studio/testing_ls.json", "label-studio", '"from_id"'),
    ],
)
def test_real_exports_give_every_relation_to_every_format(shared, tmp_path, name, key, field):
    corpus = read_each(path := shared / "spans" / name)
    expected = sorted(map(structure, corpus.annotated["a"].values()))
    assert sum(len(links) for _, links in expected) == path.read_text().count(field)
    for to in HELD:
        out = new_folder(tmp_path) / output_name(to)
        write_corpus(out, [*corpus.annotated["a"].values()], to, corpus, ReadOptions())
        back = read_each(out).annotated["a"].values()
        if to == "webanno":  # It does not keep the space before the first word.
            assert sum(len(d.links) for d in back) == sum(len(links) for _, links in expected)
        else:
            assert sorted(map(structure, back)) == expected, to


def result(region, control, kind, span, **value):
    start, end = span.extent
    value = {"start": start, "end": end, "text": SHORT[start:end]} | value
    return {"id": region, "from_name": control, "to_name": "body", "type": kind, "value": value}


def studio_task(*results):
    task = {"id": 1, "data": {"body": SHORT, "page": 4}, "annotations": [{"result": results}]}
    return json.dumps([task])


def test_label_studios_controls_are_attributes_and_keep_their_types(tmp_path):
    topic = {
        "from_name": "topic",
        "to_name": "body",
        "type": "choices",
        "value": {"choices": ["x"]},
    }
    first = studio_task(result("r1", "ner", "labels", ANN, labels=["PER", "TITLE"]), topic)
    second = studio_task(
        result("a", "ner", "labels", ANN, labels=["PER"]) | {"meta": {"text": ["Sure?"]}},
        result("a", "stars", "rating", ANN, rating=4),
        result("a", "kind", "taxonomy", ANN, taxonomy=[["a/b", "c"]]),
        result("a", "norm", "textarea", ANN, text=["Ann Lee"]),
        result("b", "ner", "labels", BO, labels=["PER"]),
        {
            "type": "relation",
            "from_id": "a",
            "to_id": "b",
            "direction": "left",
            "labels": ["x", "y"],
        },
        {"type": "relation", "from_id": "b", "to_id": "a", "direction": "bi"},
    )
    write(tmp_path, {"a.json": first, "b.json": second})
    corpus = read_each(tmp_path / "a.json", tmp_path / "b.json")
    ann = Span(ANN.ranges, "PER", (("kind", "a/b/c"), ("norm", "Ann Lee"), ("stars", "4")))
    links = [
        relation("", ann, BO, ("direction", "bi")),
        relation("x", BO, ann),
        relation("y", BO, ann),
    ]
    gold = only(corpus, "b")
    assert (structure(gold), gold.notes) == (([ann, BO], links), (Note(ann, "meta", "Sure?"),))
    path, _ = rewritten(corpus, gold, "label-studio", tmp_path)
    assert only(read_each(path)) == gold
    [task] = json.loads(path.read_text())
    results = task["annotations"][0]["result"]
    assert task["data"]["page"] == 4
    for expected in (
        topic,
        result("r1", "stars", "rating", ANN, rating=4),
        result("r1", "kind", "taxonomy", ANN, taxonomy=[["a/b", "c"]]),
        result("r1", "norm", "textarea", ANN, text=["Ann Lee"]),
    ):
        assert expected in results


def test_relations_by_position_keep_their_form_and_a_span_its_other_fields(tmp_path):
    ann, met, bo = (
        {"start": s.extent[0], "end": s.extent[1], "label": s.label} for s in (ANN, MET, BO)
    )
    arrows = [{"head": 1, "child": 0, "label": "knows", "by": "rule"}]
    first = {"doc_id": "d", "text": SHORT, "spans": [bo, ann], "relations": arrows}
    second = first | {"spans": [bo, ann, met | {"score": 0.5}]}
    write(tmp_path, {"a.jsonl": lines(first), "b.jsonl": lines(second)})
    corpus = read_each(tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert only(corpus).links == (relation("knows", ANN, BO),)
    record = json.loads(rewritten(corpus, only(corpus, "b"), "jsonl", tmp_path)[0].read_text())
    assert record["spans"] == [ann, met | {"text": "met", "score": 0.5}, bo]
    assert record["relations"] == [{"head": 0, "child": 2, "label": "knows", "by": "rule"}]


def test_a_relation_to_a_span_that_is_not_there_never_takes_a_new_one(tmp_path):
    ann = {"id": "T2", "start": 0, "end": 3, "label": "PER"}
    record = {
        "text": SHORT,
        "spans": [ann],
        "relations": [{"from": "T2", "to": "T1", "label": "x"}],
    }
    corpus = read_each(write(tmp_path, {"a.jsonl": lines(record)}) / "a.jsonl")
    path, [notice] = export(corpus, tmp_path, [ANN, BO])
    assert json.loads(path.read_text())["relations"] == []
    assert "a relation x with an end that is not there" in notice


def test_a_prodigy_relation_to_a_bare_token_stays_and_is_renumbered(tmp_path):
    tokens = [{"text": SHORT[a:b], "start": a, "end": b} for a, b in [(0, 3), (4, 7), (8, 10)]]
    bo = {"start": 8, "end": 10, "label": "PER"}
    arrow = {
        "head": 1,
        "child": 2,
        "head_span": {"start": 4, "end": 7, "label": None},
        "child_span": bo,
    }
    task = {
        "text": SHORT,
        "tokens": tokens,
        "spans": [bo],
        "relations": [arrow],
        "answer": "accept",
    }
    corpus = read_each(write(tmp_path, {"a.jsonl": lines(task)}) / "a.jsonl")
    assert not only(corpus).links
    path, _ = export(corpus, tmp_path, [Span(((0, 1),), "Initial"), BO])
    [moved] = json.loads(path.read_text())["relations"]
    assert (moved["head"], moved["child"], moved["head_span"]["label"]) == (2, 3, None)
    assert "the relation at 'Bo' (PER)" in export(corpus, tmp_path, [])[1][0]


def test_a_number_in_xmi_that_is_also_an_id_stays_a_value_and_an_empty_slot_is_none(tmp_path):
    xmi = f"""<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"
     xmlns:c="http:///webanno/custom.ecore">
    <c:Act xmi:id="2" sofa="1" begin="4" end="7" label="Meet" who="4 5" stars="4" rank="3"/>
    <c:Act xmi:id="3" sofa="1" begin="8" end="10" label="PER"/>
    <c:ActWhoLink xmi:id="4" role="guest" target="3"/>
    <c:ActWhoLink xmi:id="5" role="unfilled"/>
    <cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="{SHORT}"/>
    <cas:View sofa="1" members="2 3"/></xmi:XMI>"""
    met = Span(MET.ranges, "Meet", (("rank", "3"), ("stars", "4")))
    event = Link("event", "Meet", (End("", met), End("guest", BO, "who")))
    assert structure(only(read_each(write(tmp_path, {"d.xmi": xmi}) / "d.xmi"))) == (
        [met, BO],
        [event],
    )


@pytest.fixture
def plain(tmp_path):
    record = {"doc_id": "d", "text": SHORT, "spans": []}
    return read_each(write(tmp_path, {"a.jsonl": lines(record)}) / "a.jsonl")


SURE = Span(ANN.ranges, "PER", (("sure", "true"),))
MEETING = Link("event", "Meet", (End("", MET), End("who", BO)))
SAME = Link("chain", "Same", (End("", ANN), End("", BO)))
LAYERS = ["webanno", "xmi", "uima-json"]
REFUSED = [
    (SURE, ["bio", "docbin", "prodigy", "doccano"], "attribute sure of the span 'Ann'"),
    (relation("knows", ANN, BO), ["bio", "docbin"], "relation knows from 'Ann' .PER. to 'Bo'"),
    (MEETING, ["bio", "docbin", "prodigy", "doccano", "label-studio"], "event Meet of 'met'"),
    (SAME, ["bio", "docbin", "prodigy", "doccano", "label-studio"], "chain Same of 'Ann'"),
    (relation("in", ANN, BO, ("sure", "no")), ["label-studio"], "attribute sure of the relation"),
    (Span(ANN.ranges, "PER", (("a", "1"), ("a", "2"))), LAYERS, "attribute a .* has one value"),
    (Span(ANN.ranges, "PER", (("begin", "1"),)), LAYERS, "attribute begin"),
    (MEETING._replace(label="Other"), LAYERS, "label of its trigger"),
    (SAME._replace(attributes=(("sure", "no"),)), LAYERS, "chain Same"),
    (SAME._replace(kind="relation"), [*LAYERS, "prodigy", "doccano", "label-studio"], "roles"),
]


@pytest.mark.parametrize(
    ("annotation", "key", "words"), [(a, key, words) for a, keys, words in REFUSED for key in keys]
)
def test_what_a_format_cannot_hold_is_refused_with_a_remedy_that_works(
    plain, tmp_path, annotation, key, words
):
    links = (annotation,) if isinstance(annotation, Link) else ()
    gold = Document("d", SHORT, spans=(*annotation.spans,) if links else (annotation,), links=links)
    with pytest.raises(InputError, match=f"(?s)Document d: .*{words}.*--format jsonl") as error:
        export(plain, tmp_path, gold, key)
    assert not list(tmp_path.glob("*/gold"))
    without = error.value.remedy.rstrip(".").split("--without ")[1:]
    assert export(plain, tmp_path, gold, key, without)[0].exists()


@pytest.mark.parametrize("key", LAYERS)
def test_an_event_of_brat_goes_onto_its_trigger_with_a_notice(plain, tmp_path, key):
    denied = MEETING._replace(attributes=(("Negation", "true"),))
    outer = Link("event", "PER", (End("", ANN), End("Theme", denied)))
    notes = (Note(denied, "AnnotatorNotes", "Is it?"),)
    gold = Document("d", SHORT, spans=(ANN, MET, BO), links=(outer, denied), notes=notes)
    path, [notice] = export(plain, tmp_path, gold, key)
    met, back = Span(MET.ranges, "Meet", denied.attributes), only(read_each(path))
    assert "an event is its trigger" in notice
    assert back.links == (
        Link("event", "PER", (End("", ANN), End("Theme", met))),
        Link("event", "Meet", (End("", met), End("who", BO))),
    )
    assert back.notes == (Note(met, "AnnotatorNotes", "Is it?"),)


@pytest.mark.parametrize("key", ["bio", "doccano", "webanno"])
def test_notes_that_are_left_out_are_counted(plain, tmp_path, key):
    gold = Document("d", SHORT, spans=(ANN,), notes=(Note(ANN, "note", "Hm"),))
    [notice] = export(plain, tmp_path, gold, key)[1]
    assert "1 note" in notice
