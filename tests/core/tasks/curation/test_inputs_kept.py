"""Whatever a session could be made from, its corpus can be written from."""

import json
import re
from pathlib import Path

import duckdb
import pytest

import adjudica
from adjudica.base.errors import InputError
from tests.core.tasks.curation.curating import row, taking

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

TEXT = "Ann Lee left"
NAMES = {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER", "I-PER"]}}}}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    lines = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    Path(name).write_text(lines, encoding="utf-8")
    return name


def lines(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def brat():
    for name, end in (("a", 3), ("b", 7)):
        put(f"{name}/d.txt", TEXT)
        put(f"{name}/d.ann", f"T1\tPER 0 {end}\t{TEXT[:end]}\n")
    return {"a": "a", "b": "b"}


def curated(output="gold", form=None, **reading):
    """Takes the versions of b, and gives the export's notice."""
    adjudica.new_curation("./s", judges="kim", **reading)
    if decisions := taking("./s", "b"):
        adjudica.import_decisions("./s", decisions)
    return adjudica.export("./s", "corpus", output=output, format=form).notice


def test_linked_folders_are_kept_and_never_overwritten():
    Path("team").mkdir()
    for name, end in (("a", 3), ("b", 7)):
        put(f"{name}/spans.jsonl", [row([(0, end, "PER")], text=TEXT)])
        Path("team", name).symlink_to(f"../{name}")
    curated(annotations="team")
    assert lines("gold")[0]["spans"][0]["end"] == 7
    with pytest.raises(InputError, match="built from this file"):
        adjudica.export("./s", "corpus", output="a/spans.jsonl")


def test_a_linked_file_keeps_the_name_of_its_link():
    for name, tag in (("a", "O"), ("b", "B-PER")):
        Path(f"{name}.conll").symlink_to(put(f"blobs/{name}1", f"Ann\t{tag}\nleft\tO\n"))
    curated(annotators={"a": "a.conll", "b": "b.conll"})
    assert Path("gold/a.conll").read_text() == "Ann\tB-PER\nleft\tO\n"


def test_a_lone_file_brings_its_settings_and_keeps_its_text():
    brat()
    put("a/annotation.conf", "[entities]\nPER\nOWN\n")
    curated(annotators={"a": "a/d.ann", "b": "b/d.ann"})
    assert "OWN" in Path("gold/annotation.conf").read_text()
    with pytest.raises(InputError, match=r"End the name in \.jsonl"):
        adjudica.export("./s", "corpus", output="a/d.txt", format="jsonl")


def test_unrelated_files_are_not_copied():
    put("a/talk.mp4", "not for us")
    curated(annotators=brat())
    assert not list(Path("s").rglob("*.mp4"))


def test_a_table_of_texts_among_the_annotators_tables():
    put("team/texts.csv", f"doc_id,text\nd,{TEXT}\n")
    for name, end in (("a", 3), ("b", 7)):
        put(f"team/{name}.csv", f"doc_id,start,end\nd,0,{end}\n")
    curated(annotations="team", documents="team/texts.csv")
    assert lines("gold")[0]["spans"] == [{"start": 0, "end": 7, "text": "Ann Lee"}]


def test_the_outputs_ending_may_choose_the_format():
    curated("gold.jsonl", annotators=brat())
    assert lines("gold.jsonl")[0]["text"] == TEXT


def hugging_face(tags):
    rows = ({"tokens": ["Ann", "Lee", str(n)], "ner_tags": tags, "n": n} for n in range(12))
    return list(rows)


def test_hugging_face_rows_go_out_as_they_came_and_in_their_order():
    put("dataset_info.json", [NAMES])
    given = {"a": hugging_face([1, 0, 0]), "b": hugging_face([1, 2, 0])}
    curated(annotators={name: put(f"{name}.jsonl", own) for name, own in given.items()})
    assert lines("gold") == given["b"]


def test_hugging_face_parquet_goes_out_with_named_tags():
    put("dataset_info.json", [NAMES])
    for name, tags in (("a", [1, 0, 0]), ("b", [1, 2, 0])):
        duckdb.read_json(put(f"{name}.jsonl", hugging_face(tags))).to_parquet(f"{name}.parquet")
    assert "names in place" in curated(annotators={"a": "a.parquet", "b": "b.parquet"})
    assert lines("gold") == hugging_face(["B-PER", "I-PER", "O"])


@pytest.mark.parametrize(
    "spans",
    [
        {"spans": [{"start": 0, "end": 3}], "answer": "accept"},
        {"spans": [{"start": 0, "end": 3}]},
        {"entities": [{"start_offset": 0, "end_offset": 3}]},
    ],
)
def test_relations_that_are_left_out_are_named(spans):
    file = put("a.jsonl", [{"text": TEXT, "relations": [{"head": 0}], **spans}])
    notice = curated(form="bio", annotators={"a": file, "b": file})
    assert re.search("Left out: (field relations|links to something other than the spans)", notice)


def test_relations_that_are_copied_past_a_change_are_named():
    first = put("a.jsonl", [row([(0, 3, "PER")], text=TEXT) | {"relations": [[0, 0]]}])
    notice = curated(annotators={"a": first, "b": put("b.jsonl", [row([], text=TEXT)])})
    assert "may point to spans that changed, in d." in notice


def test_prodigys_tokens_are_kept():
    tokens = [{"text": "Ann Lee", "start": 0, "end": 7}, {"text": "left", "start": 8, "end": 12}]
    file = put("a.jsonl", [{"doc_id": "d", "text": TEXT, "tokens": tokens, "answer": "accept"}])
    curated(form="bio", annotators={"a": file, "b": file})
    assert Path("gold/d.tsv").read_text() == "Ann Lee\tO\nleft\tO\n"


def test_a_refusal_names_a_format_that_can_hold_the_span():
    first = put("a/d.conll", "Ann\tB-PER\n\nLee\tO\n")
    other = put("b/d.conll", "Ann\tB-PER\nLee\tI-PER\n")
    with pytest.raises(InputError) as refused:
        curated(annotators={"a": Path(first).parent, "b": Path(other).parent})
    assert "--format bio" in refused.value.remedy
    adjudica.export("./s", "corpus", output="gold", format="bio")
    assert Path("gold/d.tsv").read_text() == Path(other).read_text()


def test_annotators_columns_in_one_file_are_not_called_left_out():
    file = put("both.tsv", "Ann\tB-PER\tO\nleft\tO\tO\n")
    columns = {"a:tag": "2", "b:tag": "3"}
    assert "Left out" not in curated(
        form="brat", annotators={"a": file, "b": file}, columns=columns
    )


@pytest.mark.parametrize("order", ["ac", "ca"])
def test_tags_give_the_tokens_whoever_comes_first(order):
    brat()
    put("c/d.conll", "Ann\tB-PER\nLee\tI-PER\nleft\tO\n")
    warnings = adjudica.agree(annotators={name: name for name in order}).warnings
    assert any("the files' own tokens" in warning for warning in warnings)
