"""Tag columns, Hugging Face rows and Label Studio's CSV, as they are read."""

import csv
import json

import duckdb
import pytest

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from adjudica.io.sources import MemorySource
from tests.support.reading import read_spans

WORDS = ["Ann", "Lee", "Bo", "met", "#", "Rome"]
EXPECTED = [("Ann Lee", "PER"), ("Bo", "PER"), ("Rome", "LOC")]
IOB2 = ["B-PER", "I-PER", "B-PER", "O", "O", "B-LOC"]
CLEAN = "".join(f"{word}\t{tag}\n" for word, tag in zip(WORDS, IOB2, strict=True))


def read(*paths, **columns):
    named = {name: [path] for name, path in zip("abc", paths, strict=False)}
    columns = {key.replace("_", ":"): where for key, where in columns.items()}
    return read_spans(named, [], ReadOptions(columns=columns))


def quoted_spans(annotations, who="a"):
    return [
        (annotations.texts[name][slice(*span.extent)], span.label)
        for name, spans in annotations.spans[who].items()
        for span in spans
    ]


def keys(annotations, who, labelled=True):
    documents = annotations.spans[who]
    return {(name, s.ranges, labelled and s.label) for name in documents for s in documents[name]}


def saved(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O O B-LOC",
        "I-PER I-PER B-PER O O I-LOC",
        "B-PER E-PER S-PER O O S-LOC",
        "B-PER L-PER U-PER O O U-LOC",
        "B-PER E-PER I-PER O O B-LOC",
    ],
)
def test_every_scheme(tmp_path, tags):
    text = "".join(f"{word} {tag}\n" for word, tag in zip(WORDS, tags.split(), strict=True))
    assert quoted_spans(read(saved(tmp_path / "d.conll", text))) == EXPECTED


def test_a_blank_line_closes_a_span_and_strays_are_counted(tmp_path):
    annotations = read(saved(tmp_path / "d.tsv", "a\tB\nb\tI\n\nc\tI\nd\tO\ne\tI\n"))
    assert quoted_spans(annotations) == [("a b", ""), ("c", ""), ("e", "")]
    assert "2 spans opened by an I- tag" in messages(annotations.diagnostics)[0]


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "header": "word\tner\n" + CLEAN,
    "spaces": CLEAN.replace("\t", "   "),
    "trailing": CLEAN.replace("\n", " \n") + "\n\n",
    "trailing tab": CLEAN.replace("\n", "\t\n") + "\t\t\n",
    "comments": "# text = Henry I\n# id\n" + CLEAN,
    "docstart": "-DOCSTART- -X- O\n\n" + CLEAN.replace("\t", " NNP ").rstrip(),
    "numbered": "".join(f"{n}\t{line}\n" for n, line in enumerate(CLEAN.splitlines(), 1)),
    "tag first": "".join(f"{tag}\t{word}\n" for word, tag in zip(WORDS, IOB2, strict=True)),
}


@pytest.mark.parametrize("ending", [".tsv", ".txt", ".bio"])
@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(tmp_path, way, ending):
    annotations = read(saved(tmp_path / "a" / f"d{ending}", SAVED[way]).parent)
    assert (annotations.texts, quoted_spans(annotations)) == ({"d": " ".join(WORDS)}, EXPECTED)


def test_a_spreadsheets_quotes_and_encoding(tmp_path):
    path = saved(tmp_path / "d.txt", '""""\tO\r\nZoë\tB-PER\r\n","\tO\r\n"\tO\r\n', "utf-16")
    assert read(path).texts == {"d": '" Zoë , "'}


@pytest.mark.parametrize(
    ("row", "problem"), [("x\tB_PER", "'B_PER' in column 2 is no tag"), ("x", "this one has 1")]
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, row, problem):
    with pytest.raises(InputError, match=f"line 8: .*{problem}"):
        read(saved(tmp_path / "d.tsv", f"{CLEAN}\n{row}\n"))


@pytest.mark.parametrize("ending", [".conll", ".tsv", ".csv", ".txt"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{},{}", "commas"),
        ('"{}";"{}"', "semicolons"),
        ('"{}"\t"{}"', "quotes"),
        ('"{}" "{}"', "quotes"),
    ],
)
def test_tags_saved_as_a_spreadsheets_table_are_refused_with_the_cause(
    tmp_path, ending, row, cause
):
    lines = map(row.format, ["token", *WORDS], ["tag", *IOB2])
    with pytest.raises(InputError, match=f"(?s)tokens with tags, but .*{cause}.*with tabs"):
        read(saved(tmp_path / f"d{ending}", "\n".join(lines)))


def test_several_tag_columns_are_a_question(tmp_path):
    path = saved(tmp_path / "d.tsv", "w\tpos\tone\ttwo\nAnn\tNNP\tB-PER\tO\nran\tVBD\tO\tB-ACT\n")
    with pytest.raises(InputError, match=r"(?s)one, two.*--column tag=one"):
        read(path)
    with pytest.raises(InputError, match="The columns are w, pos, one, two"):
        read(path, tag="5")
    both = read(path, path, a_tag="one", b_tag="4")
    assert (quoted_spans(both), quoted_spans(both, "b")) == ([("Ann", "PER")], [("ran", "ACT")])
    assert "column pos" in both.uncurated


def test_tokens_that_are_cut_differently_are_aligned(tmp_path):
    one = saved(tmp_path / "one.tsv", "Ann's\tB-PER\nin\tO\nRome\tB-LOC\n")
    two = saved(tmp_path / "two.tsv", "Ann\tB-PER\n's\tO\n\nin\tO\nRome\tB-LOC\n")
    both = read(one, two)
    assert quoted_spans(both, "b") == [("Ann", "PER"), ("Rome", "LOC")]
    assert len(keys(both, "a") & keys(both, "b")) == 1
    assert both.parses["one"].starts == [0, 3, 6, 9]
    assert "tokens differ" in messages(both.diagnostics)[0]


def test_other_words_are_an_error(tmp_path):
    other = saved(tmp_path / "two.tsv", CLEAN.replace("met\tO\n", ""))
    with pytest.raises(InputError, match=r"differ at word 4.*Bo met #"):
        read(saved(tmp_path / "one.tsv", CLEAN), other)


def test_tag_files_beside_brat_files_are_not_read(tmp_path):
    for name, text in {"d.txt": "Ann ran", "d.ann": "T1\tX 0 3\tAnn\n", "d.conll": CLEAN}.items():
        saved(tmp_path / name, text)
    assert quoted_spans(read(tmp_path)) == [("Ann", "X")]


@pytest.mark.parametrize(
    ("header", "columns"), [("start\tend", {}), ("a\tb", {"start": "a", "end": "b"})]
)
def test_a_table_of_offsets_may_have_tags_for_labels(tmp_path, header, columns):
    text = f"doc_id\t{header}\tlabel\ttext\nd\t0\t3\tB-PER\tAnn ran\nd\t4\t7\tO\tAnn ran\n"
    path = saved(tmp_path / "t.tsv", text)
    assert quoted_spans(read(path, **columns)) == quoted_spans(read(tmp_path, **columns))
    assert quoted_spans(read(path, **columns)) == [("Ann", "B-PER"), ("ran", "O")]


def test_novels(shared):
    both = read(shared / "spans/novels/first", shared / "spans/novels/second", tag="ner")
    first, second = keys(both, "a"), keys(both, "b")
    assert (len(first), len(second), len(first & second)) == (803, 844, 661)


@pytest.mark.parametrize(("labelled", "f1"), [(False, 92.8), (True, 78.5)])
def test_barner(shared, labelled, f1):
    both = read(*[shared / "spans/barner"] * 2, a_tag="2", b_tag="3")
    first, second = keys(both, "a", labelled), keys(both, "b", labelled)
    assert round(200 * len(first & second) / (len(first) + len(second)), 1) == f1


def test_conll_eval(shared):
    both = read(*[shared / "spans/conll_eval/Emma.tsv"] * 2, a_tag="2", b_tag="3")
    gold, system = keys(both, "a"), keys(both, "b")
    assert [round(100 * len(gold & system) / len(side), 2) for side in (system, gold)] == [
        68.89,
        12.02,
    ]


NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
NUMBERED = {"id": "7", "tokens": WORDS, "ner_tags": [NAMES.index(tag) for tag in IOB2]}
INFO = {"features": {"ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}}}}


def test_hugging_face_rows(tmp_path):
    rows = [{"tokens": WORDS, "pos_tags": ["NN"] * 6, "ner_tags": IOB2}] * 2
    lines = saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))
    both = read(lines, saved(tmp_path / "b.json", json.dumps(rows, indent=1)))
    assert quoted_spans(both) == quoted_spans(both, "b") == EXPECTED * 2
    assert both.uncurated == ["field pos_tags"]


def test_numbered_tags_need_their_names(tmp_path):
    path = saved(tmp_path / "a.jsonl", json.dumps(NUMBERED))
    with pytest.raises(InputError, match=r"(?s)are numbers.*dataset_info.json"):
        read(path)
    saved(tmp_path / "dataset_info.json", json.dumps(INFO))
    assert quoted_spans(read(path)) == quoted_spans(read(tmp_path)) == EXPECTED


def test_rows_in_memory_take_no_names_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(saved(tmp_path / "dataset_info.json", json.dumps(INFO)).parent)
    with pytest.raises(InputError, match="are numbers"):
        read(MemorySource("rows", "rows.jsonl", json.dumps(NUMBERED).encode()))


def test_parquet_brings_its_names(tmp_path):
    rows, path = saved(tmp_path / "a.jsonl", json.dumps(NUMBERED)), tmp_path / "a.parquet"
    names = f"KV_METADATA {{huggingface: '{json.dumps({'info': INFO})}'}}"
    duckdb.sql(f"COPY (FROM '{rows}') TO '{path}' (FORMAT parquet, {names})")
    assert (list(read(path).texts), quoted_spans(read(path))) == (["7"], EXPECTED)


def test_a_row_with_too_few_tags(tmp_path):
    rows = [{"tokens": WORDS, "tags": IOB2}, {"tokens": WORDS, "tags": IOB2[1:]}]
    with pytest.raises(InputError, match="line 2: There are 6 tokens, and 5 tags"):
        read(saved(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows))))


def test_label_studio_csv_reads_as_its_json(tmp_path, shared):
    source = shared / "spans/label_studio/testing_ls.json"
    tasks = json.loads(source.read_text(encoding="utf-8"))
    with (path := tmp_path / "export.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, sorted({key for task in tasks for key in task}))
        writer.writeheader()
        for task in tasks:
            writer.writerow({k: json.dumps(v) if type(v) is list else v for k, v in task.items()})
    ours, theirs = (read_spans({}, [export], ReadOptions()) for export in (path, source))
    assert (ours.texts, ours.spans) == (theirs.texts, theirs.spans)
