"""Every public export in the shared data."""

import csv
import io
import zipfile

import cassis
import pytest

from adjudica.base.diagnostics import messages
from adjudica.io.options import ReadOptions
from tests.core.io.spans.samples import quotes, read_each, read_export, sizes
from tests.support.reading import read_spans


@pytest.fixture
def data(shared):
    return shared / "spans"


def test_polnear_has_the_known_content_spans(data):
    read = read_export(data / "polnear", labels=["Content"])
    assert sizes(read) == {"4b22": (24, 617), "4e07": (23, 541), "5fec": (24, 696)}
    assert not read.rejected
    assert not messages(read.diagnostics)


def test_webanno_fixtures_give_the_spans_of_their_xmi_twins(data):
    twins = sorted((data / "webanno_tsv").glob("*.xmi"))
    assert len(twins) == 73
    for xmi in twins:
        read = read_each(xmi, xmi.with_suffix(".tsv"))
        from_xmi, from_tsv = (read.spans[name][xmi.stem] for name in "ab")
        # The fixtures call one layer NamedEntity in XMI and Span in TSV.
        assert [(s.ranges, s.label.replace("NamedEntity", "Span")) for s in from_xmi] == [
            (s.ranges, s.label.replace("NamedEntity", "Span")) for s in from_tsv
        ], xmi.name


def test_webanno_fixtures_without_a_twin(data):
    assert sizes(read_each(data / "webanno_tsv/sampleSlotAnnotation1.tsv")) == {"a": (1, 4)}
    assert quotes(read_each(data / "webanno_tsv/sampleSlotAnnotation2.tsv"))


def test_curiam_takes_labels_from_the_label_feature(data):
    read = read_export(data / "curiam")
    assert sizes(read) == {"michael": (3, 782), "nathan": (3, 783)}
    assert {"Direct Quote", "Legal Source"} < {label for _, label in quotes(read, "nathan")}


def test_evidence_inference_spans_are_the_quoted_passages(data):
    folder = data / "evidence_inference"
    read = read_export(folder / "annotations.csv", documents=folder / "txt")
    with (folder / "annotations.csv").open(encoding="utf-8", newline="") as file:
        rows = {(row["UserID"], row["Annotations"].strip()) for row in csv.DictReader(file)}
    assert {(name, text) for name in read.spans for text, _ in quotes(read, name)} == rows
    assert len(read.spans) == 6
    assert not read.rejected


def test_inception_project_agrees_with_cassis(data):
    path = data / "project_export/inceptalytics_Example_Project_POS.zip"
    read = read_export(path, labels=["POS"])
    expected = {}
    with zipfile.ZipFile(path) as project:
        for name in project.namelist():
            if "/annotation/" in name and name.endswith(".zip") and "__MACOSX" not in name:
                user, ranges = _parts_of_speech(zipfile.ZipFile(io.BytesIO(project.read(name))))
                expected.setdefault(user, {})[name.split("/")[2].removesuffix(".txt")] = ranges
    del expected["zesch"]  # Still in progress.
    actual = {
        user: {doc_id: {span.ranges[0] for span in spans} for doc_id, spans in documents.items()}
        for user, documents in read.spans.items()
    }
    assert actual == expected
    assert sorted(entry.path.stem for entry in read.rejected) == ["CURATION_USER", "zesch"]


def _parts_of_speech(archive):
    [name] = [name for name in archive.namelist() if name.endswith(".xmi")]
    types = cassis.load_typesystem(archive.open("TypeSystem.xml"))
    cas = cassis.load_cas_from_xmi(archive.open(name), types)
    tags = cas.select("de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS")
    return name.removesuffix(".xmi"), {(tag.begin, tag.end) for tag in tags}


def test_webanno_project_with_only_its_curation_readable(data):
    read = read_export(data / "project_export/webanno_3_6_1_curated.zip")
    assert quotes(read, "CURATION_USER") == [("This", "Chunk")]
    assert [entry.path.name for entry in read.rejected] == ["admin.txt"]


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("prodigy/drugs_eval_first40.jsonl", (40, 23)),
        ("prodigy/rel_component_first20.jsonl", (20, 60)),
        ("doccano/export_relation_extraction.jsonl", (1, 4)),
        ("doccano/export_sequence_labeling.jsonl", (3, 4)),
        ("doccano/import_overlapping.jsonl", (1, 1)),
        ("label_studio/testing_ls.json", (2, 34)),
        ("label_studio/testing_ls_full.json", (2, 13)),
    ],
)
def test_one_annotators_json(data, name, size):
    assert sizes(read_each(data / name)) == {"a": size}


def test_label_studio_projects_meet_on_their_texts(data):
    read = read_each(*sorted((data / "label_studio").glob("*.json")))
    assert len(read.texts) == 2


def test_older_doccano_names_its_users(data):
    novels = sorted((data / "doccano").glob("novels_*"))
    read = read_spans({}, novels, ReadOptions())
    assert sizes(read) == {"1": (27, 484), "2": (27, 423), "3": (27, 475)}
