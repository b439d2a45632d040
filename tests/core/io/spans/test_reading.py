"""Bringing several annotators together."""

import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.io.spans.samples import (
    BRAT,
    EXPECTED,
    FILES,
    RECORDS,
    TEXT,
    lines,
    quotes,
    read_each,
    read_export,
    sizes,
    write,
    zipped,
)
from tests.support.reading import read_spans

OWN = RECORDS["own"]
BRAT_FILES = {"news.ann": BRAT, "news.txt": TEXT}


def pair(folder, first, second):
    write(folder, {"a.jsonl": lines(*first), "b.jsonl": lines(*second)})
    return read_each(folder / "a.jsonl", folder / "b.jsonl")


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def test_any_two_forms_meet_on_one_document(tmp_path):
    write(tmp_path, FILES | {"news.txt": TEXT})
    for first, second in combinations(FILES, 2):
        read = read_each(tmp_path / first, tmp_path / second, documents=tmp_path)
        assert len(read.texts) == 1, (first, second)
        assert quotes(read, "a") == quotes(read, "b") == EXPECTED


def test_an_empty_document_is_not_an_absent_one(tmp_path):
    left_empty, unopened = {"news.ann": "", "news.txt": TEXT}, {"more.txt": "More."}
    write(tmp_path, under("x", BRAT_FILES | unopened | {"more.ann": ""}))
    write(tmp_path, under("y", left_empty | unopened))
    assert read_export(tmp_path).spans["y"] == {"news": []}


@pytest.mark.parametrize("record", [OWN, RECORDS["doccano"]])
def test_texts_that_differ_are_refused_at_the_place(tmp_path, record):
    message = r"b.jsonl, line 1: .* differ at character 14 \(line 2 .*Reads.*Roads.*a.jsonl"
    edited = record | {"text": TEXT.replace("Roads", "Reads") + " "}
    with pytest.raises(InputError, match=message):
        pair(tmp_path, [record], [edited])


@given(st.lists(st.text("ab 😀", min_size=1), min_size=1, max_size=5), st.data())
def test_line_endings_and_a_bom_move_no_span(tmp_path_factory, rows, data):
    text = "\n".join(rows)
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))

    def windows(part):
        return "\ufeff" + part.replace("\n", "\r\n")

    moved = {"start": len(windows(text[:start])), "end": len(windows(text[:end]))}
    read = pair(
        tmp_path_factory.mktemp("endings"),
        [{"doc_id": "d", "text": windows(text), "spans": [moved]}],
        [{"doc_id": "d", "text": text, "spans": [{"start": start, "end": end}]}],
    )
    quote = text[start:end].strip()
    assert read.texts == {"d": text}
    assert read.spans["a"] == read.spans["b"]
    assert quotes(read) == ([(quote, "")] if quote else [])


def test_numbers_of_separate_projects_give_way_to_the_text(tmp_path):
    def tasks(*texts):
        return [{"id": n, "text": text, "label": [[0, 2, text]]} for n, text in enumerate(texts)]

    read = pair(tmp_path, tasks("Yes.", "No.", "Yes."), tasks("No.", "Yes.", "Yes."))
    assert len(read.texts) == 3
    assert read.spans["a"] == read.spans["b"]


def test_a_repeated_document_and_a_renamed_one_are_pointed_out(tmp_path):
    read = pair(tmp_path, [OWN, OWN], [OWN | {"doc_id": "other"}])
    assert quotes(read) == EXPECTED
    assert "news, other as news" in messages(read.diagnostics)[0]
    assert "news by a" in messages(read.diagnostics)[1]


@pytest.mark.parametrize(
    "files",
    [
        under("x", BRAT_FILES) | under("y", BRAT_FILES) | {"notes.csv": "a,b", ".git/z.ann": "?"},
        {"x.jsonl": FILES["doccano.jsonl"], "y.jsonl": FILES["doccano.jsonl"]},
        {"x.zip": zipped(under("work", BRAT_FILES)), "y/own.json": FILES["own.jsonl"]},
    ],
)
def test_a_folder_or_its_zip_names_annotators_by_its_layout(tmp_path, files):
    write(tmp_path, under("all", files) | {"all.zip": zipped(under("all", files))})
    for name in ("all", "all.zip"):
        read = read_export(tmp_path / name)
        assert sizes(read) == {"x": (1, 2), "y": (1, 2)}
        assert len(read.texts) == 1


def test_linked_folders_are_followed(tmp_path):
    write(tmp_path, under("all/x", BRAT_FILES) | under("elsewhere", BRAT_FILES))
    (tmp_path / "all/y").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "all/y/loop").symlink_to(tmp_path / "all")
    assert sizes(read_export(tmp_path / "all")) == {"x": (1, 2), "y": (1, 2)}


def test_annotators_inside_an_export_are_never_pooled(tmp_path):
    both = lines(OWN | {"annotator": "x"}, OWN | {"annotator": "y", "spans": []})
    path = write(tmp_path, {"team/both.jsonl": both}) / "team/both.jsonl"
    assert sizes(read_spans({"y": [path]}, [], ReadOptions())) == {"y": (1, 0)}
    with pytest.raises(InputError, match="several annotators: x, y"):
        read_each(path)
    with pytest.raises(InputError, match="several annotators: x, y"):
        read_export(tmp_path)


def test_wrong_options_are_answered_with_the_right_ones(tmp_path):
    path = write(tmp_path, FILES) / "own.jsonl"
    with pytest.raises(InputError, match="The labels are Event"):
        read_each(path, labels=["event"])
    with pytest.raises(InputError, match="one of doc_id, start, end"):
        read_each(path, columns={"from": "From"})
    with pytest.raises(InputError, match="none of a, documents"):
        read_each(path, columns={"z:start": "From"})
    with pytest.raises(InputError, match="--annotator NAME=PATH"):
        read_export(path)
    with pytest.raises(InputError, match="no such file"):
        read_each(tmp_path / "lost")


def test_brat_needs_no_heavy_library(tmp_path):
    script = """import sys, pathlib
from adjudica.io.loading import ReadOptions as Options, load
load({"a": [pathlib.Path(sys.argv[1])]}, Options(), "spans")
print(*sys.modules)"""
    command = [sys.executable, "-c", script, write(tmp_path, BRAT_FILES)]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"cassis", "duckdb", "numpy", "spacy"} & set(loaded)
