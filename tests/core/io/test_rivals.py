"""Several files under one name: shards are read, and rival runs or the gold are refused."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import adjudica
from adjudica.io.tables.rows import write_table
from tests.core.io.events.samples import lines

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
HEADER = ["doc_id", "code", "source", "target", "text"]
ROWS = [
    [f"d{n}", code, "Iraq", "Iran", f"Iraq {verb} Iran on day {n}."]
    for n in range(5)
    for code, verb in [("190", "attacked"), ("042", "visited")]
]
OTHER_RUN = [[doc_id, "112", *rest] for doc_id, _, *rest in ROWS]
TEXT = "Ada met Bo in Oslo."


@pytest.fixture(autouse=True)
def _folder(cli):
    Path("out").mkdir()
    write_table(Path("gold.csv"), HEADER, ROWS)


def as_given(form):
    if form == "zip":
        return shutil.make_archive("out", "zip", "out")
    return "out" if form == "folder" else sorted(Path("out").iterdir())


def scored(system, **options):
    result = adjudica.score_events(gold={"g": "gold.csv"}, systems={"s": system}, **options)
    return result["counts"]["s"]["scored"]


def recalled(system, **options):
    result = adjudica.recall(gold={"g": "gold.csv"}, systems={"s": system}, **options)
    return result["rows"]["s"]["used"]


def drawn(system, **options):
    return adjudica.new_events("s", systems={"s": system}, judges="ann", **options)["items"]


def drawn_with_roles(system, **options):
    return drawn(system, ontology="auto", **options)


COUNTS = [scored, recalled, drawn, drawn_with_roles]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("form", ["folder", "zip", "paths"])
def test_rival_tables_are_refused_until_pooled(count, form):
    write_table(Path("out/v1.csv"), HEADER, ROWS)
    write_table(Path("out/v2.csv"), HEADER, OTHER_RUN)
    with pytest.raises(adjudica.InputError, match=r"v1.csv and .*v2.csv hold rival output for 5 d"):
        count(as_given(form))
    assert count(as_given(form), pool_files=True) == 20


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize(
    "shards",
    [(ROWS[:4], ROWS[4:]), (ROWS[:5], ROWS[5:]), (ROWS[::2], ROWS[1::2])],
    ids=["by document", "by rows", "in turn"],
)
def test_shards_are_read(count, shards):
    for name, rows in zip("ab", shards, strict=True):
        write_table(Path(f"out/{name}.csv"), HEADER, rows)
    assert count("out") == 10


@pytest.mark.parametrize("count", COUNTS)
def test_rival_frames_are_refused_as_files_are(count):
    frames = [pd.DataFrame(rows, columns=HEADER) for rows in (ROWS, OTHER_RUN)]
    with pytest.raises(adjudica.InputError, match=r"\[0\] and .*\[1\] hold rival output for 5 d"):
        count(frames)
    assert count(frames, pool_files=True) == 20


@pytest.mark.parametrize("count", COUNTS)
def test_a_frame_may_be_split_by_rows(count):
    assert count([pd.DataFrame(rows, columns=HEADER) for rows in (ROWS[:5], ROWS[5:])]) == 10


def test_a_copy_would_count_twice():
    for name in ("run.csv", "run (1).csv"):
        write_table(Path("out", name), HEADER, ROWS)
    with pytest.raises(adjudica.InputError, match="rival output"):
        scored("out")


def test_parts_may_share_sentences_but_not_events():
    write_table(Path("out/part-0.csv"), HEADER, ROWS)
    write_table(Path("out/part-1.csv"), HEADER, OTHER_RUN)
    assert scored("out") == 20
    write_table(Path("out/part-1.csv"), HEADER, ROWS[:5] + OTHER_RUN[5:])
    with pytest.raises(adjudica.InputError, match="rival output"):
        scored("out")


@pytest.mark.parametrize("count", [scored, drawn])
def test_a_run_that_found_nothing_is_a_rival(count):
    event = {"type": "Meet", "trigger": "met"}
    lines(Path("out/a.jsonl"), {"doc_id": "d0", "text": TEXT, "events": [event]})
    lines(Path("out/b.jsonl"), {"doc_id": "d0", "text": TEXT, "events": []})
    with pytest.raises(adjudica.InputError, match="rival output"):
        count("out")


@pytest.mark.parametrize("measure", [adjudica.score_events, adjudica.recall])
def test_a_folder_that_holds_the_gold_is_refused(measure):
    write_table(Path("out/gold.csv"), HEADER, ROWS[:4])
    write_table(Path("out/run.csv"), HEADER, OTHER_RUN[4:])
    with pytest.raises(adjudica.InputError, match=r"gold.csv: this is read both as the gold"):
        measure(gold={"g": "out/../out/gold.csv"}, systems={"s": "out"}, pool_files=True)


def test_a_field_sets_the_gold_apart():
    gold, predicted = ([{"type": "Meet", "trigger": word}] for word in ("met", "in"))
    lines(Path("out/a.jsonl"), {"text": TEXT, "events": gold, "predicted_events": predicted})
    result = adjudica.score_events(gold={"g": "out"}, systems={"s": "out"})
    assert result["systems"]["s"]["trigger"]["f1"]["value"] == 0


def spans(path, *ranges, doc_id="d"):
    marked = [{"start": start, "end": end, "label": "X"} for start, end in ranges]
    return lines(Path(path), {"doc_id": doc_id, "text": TEXT, "spans": marked})


def span_f1(gold, system, **options):
    result = adjudica.score_spans(gold={"g": gold}, systems={"s": system}, **options)
    return result["systems"]["s"]["overall"]["f1"]["value"]


@pytest.mark.parametrize("doc_id", ["d", None])
def test_rival_spans_are_refused(doc_id):
    gold = spans("gold.jsonl", (0, 3), (8, 10), doc_id=doc_id)
    spans("out/a.jsonl", (0, 3), doc_id=doc_id)
    spans("out/b.jsonl", (8, 10), doc_id=doc_id)
    with pytest.raises(adjudica.InputError, match=r"rival spans"):
        span_f1(gold, "out")
    assert span_f1(gold, "out", pool_files=True) == 1


def test_a_table_of_spans_may_be_split_by_rows():
    for name, (start, end) in {"a": (0, 3), "b": (8, 10)}.items():
        header = ["doc_id", "start", "end", "label", "text"]
        write_table(Path(f"out/{name}.csv"), header, [["d", start, end, "X", TEXT]])
    assert span_f1(spans("gold.jsonl", (0, 3), (8, 10)), "out") == 1


def test_only_a_column_sets_gold_tags_apart():
    Path("out/d.conll").write_text("Ada\tB-PER\tB-PER\nmet\tO\tO\nBo\tB-PER\tO\n")
    with pytest.raises(adjudica.InputError, match="read both as the gold"):
        span_f1("out", "out", columns={"tag": 2})
    assert span_f1("out", "out", columns={"g:tag": 2, "s:tag": 3}) == pytest.approx(2 / 3)
