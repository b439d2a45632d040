"""Doubts about span inputs: the data settle them, the command asks, or the answer has them."""

import json

import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

import adjudica
from adjudica.base.errors import InputError
from tests.core.io.spans.samples import lines, write, zipped

pytestmark = [
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning"),
]

TEXT = "Ann met Bo in Rome."
ANN, BO, ROME = (0, 3, "PER"), (8, 10, "PER"), (14, 18, "LOC")


def row(*spans, key="label", **fields):
    spans = [{"start": start, "end": end, key: label} for start, end, label in spans]
    return {"text": TEXT, "spans": spans, **fields}


def score(gold, mine, **options):
    return adjudica.score_spans(gold={"gold": gold}, systems={"mine": mine}, **options)


def counts(gold, mine, **options):
    overall = score(gold, mine, **options)["systems"]["mine"]["overall"]
    return overall["matched"], overall["predicted"], overall["gold"]


def agree(**options):
    return adjudica.agree(matcher="offsets", **options)


def as_table(record):
    return [{"doc_id": "d", "text": TEXT, **span} for span in record["spans"]]


FORMS = [lambda record: [record | {"doc_id": "d"}], as_table]


@pytest.mark.parametrize("form", [*FORMS, lambda record: [record | {"answer": "accept"}]])
@pytest.mark.parametrize("key", ["entity_group", "entity_type", "type", "entityLabel"])
def test_a_label_is_read_under_its_usual_names(form, key):
    gold, mine = row(ANN, ROME, key=key), row(ANN, (14, 18, "ORG"), key=key)
    assert counts(form(gold), form(mine)) == (1, 2, 2)


@pytest.mark.parametrize("form", FORMS)
def test_a_field_that_may_be_the_label_is_asked_about(form):
    gold, mine = (form(row((0, 3, label), key="kind")) for label in ("PER", "ORG"))
    with pytest.raises(InputError, match="--column gold:label=kind"):
        score(gold, mine)
    assert counts(gold, mine, columns={"label": "kind"}) == (0, 1, 1)
    assert counts(gold, mine, columns={"label": "none"}) == (1, 1, 1)


def test_a_field_that_repeats_the_words_is_no_label():
    assert counts([row((0, 3, "Ann"), key="entity")], [row((0, 3, None))]) == (1, 1, 1)


def test_a_curated_span_is_written_under_the_files_name_for_labels(tmp_path):
    annotators = {"a": [row(ANN, key="type")], **{n: [row(ANN, ROME)] for n in "bc"}}
    adjudica.new_curation("s", annotators=annotators, judges="kim", accept="majority")
    adjudica.export("s", "corpus", output="gold.jsonl")
    spans = json.loads((tmp_path / "gold.jsonl").read_text())["spans"]
    assert [span["type"] for span in spans] == ["PER", "LOC"]


def test_a_label_that_only_looks_like_another_is_refused():
    with pytest.raises(InputError, match=r"line 1: .* is not 'PER': .*Cyrillic capital letter er"):
        score([row(ANN)], [row((0, 3, "\u0420ER"))])


def docs(*taggings):
    words = ["Ann", "met", "Bo"]
    return [Doc(Vocab(), [*words[:2], f"Bo{n}"], ents=tags) for n, tags in enumerate(taggings)]


@pytest.mark.parametrize("in_memory", [True, False])
def test_what_spacy_has_no_annotation_for_is_not_scored(tmp_path, in_memory):
    both = ["B-PER", "O", "B-PER"]
    sides = {
        "gold": docs(["B-PER", "O", "O"], ["B-PER", "O", None], None, both),
        "mine": docs(both, both, both, None),
    }
    for name in () if in_memory else sides:
        DocBin(docs=sides[name]).to_disk(tmp_path / f"{name}.spacy")
        sides[name] = f"{name}.spacy"
    assert counts(**sides) == (2, 3, 4)
    assert counts(**sides, unmarked="empty") == (2, 6, 4)
    assert "1 span on tokens" in score(**sides)["methods"]
    assert agree(annotators=sides)["f1"]["value"] == 0.8


def test_records_of_one_text_with_no_id_are_documents():
    assert counts([row(ANN), row(ANN)], [row(ANN), row()]) == (1, 1, 2)
    assert counts([row(ANN), row(ANN)], [row(ANN)]) == (1, 1, 2)
    assert counts([row(ANN, BO)], [row(BO), row(ANN)]) == (2, 2, 2)


def test_rival_versions_of_a_document_are_asked_about(tmp_path):
    files = {"runs/1.jsonl": row(ANN, doc_id="d"), "runs/2.jsonl": row(BO, doc_id="d")}
    files |= {"parts/per.jsonl": row(ANN, doc_id="d"), "parts/loc.jsonl": row(ROME, doc_id="d")}
    write(tmp_path, {name: lines(record) for name, record in files.items()})
    gold = [row(ANN, ROME, doc_id="d")]
    with pytest.raises(InputError, match=r"1.jsonl, line 1 and in .*2.jsonl(?s:.*)--duplicates"):
        score(gold, "runs")
    assert counts(gold, "runs", duplicates="last") == (0, 1, 2)
    assert counts(gold, "runs", duplicates="pool") == (1, 2, 2)
    assert counts(gold, "parts") == (2, 2, 2)


def test_documents_that_a_gold_table_has_no_row_for_are_asked_about():
    table = [{"doc_id": name, "start": 0, "end": 3} for name in "abc"]
    texts = {name: f"{TEXT} {name}" for name in "abcd"}
    with pytest.raises(InputError, match=r"no row for 2 documents(?s:.*)--unmarked empty"):
        score(table[:1], table, documents=texts)
    assert counts(table[:1], table, documents=texts, unmarked="empty") == (1, 3, 1)
    assert counts(table[:1], table, documents=texts, unmarked="unread") == (1, 1, 1)
    assert counts(table, table[:1], documents=texts) == (1, 1, 3)
    parts = {"one": table[:1], "two": table[1:2]}
    result = adjudica.score_spans(
        gold=parts, systems={"mine": table}, documents=texts, unmarked="empty"
    )
    assert result["systems"]["mine"]["overall"]["predicted"] == 3


def doccano(marked):
    return [{"id": n, "text": f"{TEXT} {n}", "label": [ANN] * (n in marked)} for n in range(8)]


def test_documents_after_a_doccano_member_stopped_are_left_out():
    team = {"ann": doccano(range(8)), "bo": doccano(range(4))}
    result = agree(annotators=team)
    assert result["f1"]["value"] == 1
    assert "bo marked nothing in the last 4 documents, left out" in " ".join(result["answer"])
    assert agree(annotators=team, unmarked="empty")["f1"]["value"] == pytest.approx(2 / 3)
    assert counts(team["ann"], team["bo"]) == (4, 4, 8)
    with pytest.raises(InputError, match="--unmarked"):
        score(team["bo"], team["ann"])


def test_scattered_empty_documents_count_and_the_answer_has_the_f1_without_them():
    team = {"ann": doccano(range(8)), "bo": doccano([0, 2, 5, 7])}
    result = agree(annotators=team)
    assert result["f1"]["value"] == pytest.approx(2 / 3)
    assert "bo may never have opened, F1 is 100" in result["answer"][1]
    assert agree(annotators=team, unmarked="unread")["f1"]["value"] == 1


def test_the_answer_names_a_member_who_is_left_out(tmp_path):
    work = {"ann": range(8), "bo": range(8), "admin": ()}
    write(tmp_path, {f"team/{name}.jsonl": lines(*doccano(done)) for name, done in work.items()})
    assert "marking nothing at all: admin" in agree(annotations="team")["answer"][1]


def project(tmp_path, curated):
    """A project in which ann has finished both documents, and bo neither."""
    tsv = "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Name|value\n\n\n#Text=Ann\n1-1\t0-3\tAnn\t{}\t\n"
    states = {"ann": "FINISHED", "bo": "IN_PROGRESS", "CURATION_USER": "IN_PROGRESS"}
    settings = {
        "source_documents": [{"name": name, "state": state} for name, state in curated.items()],
        "annotation_documents": [{"name": "a", "user": u, "state": s} for u, s in states.items()]
        + [{"name": "b", "user": user, "state": states[user]} for user in ("ann", "bo")],
    }
    files = {
        f"annotation/{n}/{user}.tsv": tsv.format("PER") for n in "ab" for user in ("ann", "bo")
    }
    files |= {"curation/a/CURATION_USER.tsv": tsv.format("ORG")}
    files |= {"curation/b/CURATION_USER.tsv": tsv.format("PER")}
    write(tmp_path, {"p.zip": zipped(files | {"exportedproject.json": json.dumps(settings)})})
    return {"gold": {"CURATION_USER": "p.zip"}, "systems": {"ann": "p.zip"}}


def test_a_projects_gold_is_the_documents_whose_curation_is_finished(tmp_path):
    sides = project(tmp_path, {"a": "CURATION_FINISHED", "b": "CURATION_IN_PROGRESS"})
    result = adjudica.score_spans(**sides)
    assert (result["documents"], result["systems"]["ann"]["overall"]["matched"]) == (1, 0)
    with pytest.raises(InputError, match="bo has finished no document"):
        agree(annotators={"ann": "p.zip", "bo": "p.zip"})


def test_the_answer_says_that_no_curation_is_finished(tmp_path):
    result = adjudica.score_spans(**project(tmp_path, dict.fromkeys("ab", "CURATION_IN_PROGRESS")))
    assert "no curation is marked finished" in " ".join(result["answer"])


def test_a_label_that_no_span_has_gets_an_empty_row():
    both, labels = [row(ANN, ROME)], ["PER", "DATE"]
    result = agree(annotators={"a": both, "b": both}, labels=labels)
    assert result["answer"][1] == "No span has the label 'DATE'. The labels are PER, LOC."
    rows = result["labels"], result["annotator_pairs"][0]["labels"]
    for by_label in (*rows, score(both, both, labels=labels)["systems"]["mine"]["labels"]):
        assert (by_label["DATE"]["f1"]["value"], by_label["DATE"]["f1"]["n"]) == (None, 0)


def test_records_of_events_with_one_text_and_no_id_are_documents():
    def record(*triggers):
        return {"text": TEXT, "events": [{"type": "Meet", "trigger": word} for word in triggers]}

    def triggers(gold, mine, **options):
        result = adjudica.score_events(gold={"gold": gold}, systems={"mine": mine}, **options)
        scores = result["systems"]["mine"]["trigger"]
        return scores["matched"], scores["predicted"], scores["gold"]

    twice = [record("met"), record("met")]
    assert triggers(twice, [record("met"), record()]) == (1, 1, 2)
    assert triggers([record("met", "in")], [record("in"), record("met")]) == (2, 2, 2)
    with pytest.raises(InputError, match=r"line 2: (?s:.*)--column doc_id=text"):
        triggers(twice[:1], [record(), record("met")])
    assert triggers(twice, [record(), record("met")], columns={"doc_id": "text"}) == (1, 1, 1)
