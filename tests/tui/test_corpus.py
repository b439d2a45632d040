import json
import re

import pytest

from tests.core.analyses.corpus.corpora import brute_force, rows_of, write_corpus
from tests.core.tasks.events.pooling import event, write_rows


@pytest.fixture
def news(tmp_path):
    """Sixty stories, the first twelve of them protests, and a reprint."""
    texts = {
        f"d{n}": f"Crowd {n} {'chanted' if n < 12 else 'waited'} in square {n} as Iran met Iraq."
        for n in range(60)
    }
    write_corpus(tmp_path, texts | {"reprint": texts["d0"]}, "news.csv")
    write_rows(tmp_path / "gold.csv", [event(f"d{n}", 1, "141", text="") for n in range(6)])
    write_rows(tmp_path / "read.csv", [{"doc_id": f"d{n}"} for n in [*range(6), *range(30, 60)]])


def test_from_a_raw_corpus_to_targeted_recall(cli, tmp_path, news):
    assert "Kept 60 of 61" in cli("corpus", "dedupe", "news.csv", "-o", "kept.csv").out
    assert rows_of(tmp_path / "kept.dropped.csv", "doc_id", "covered_by") == [("reprint", "d0")]

    gold = ("--gold", "ann=gold.csv", "--covered", "read.csv")
    result = cli("corpus", "keywords", "kept.csv", *gold, "-o", "words.csv")
    assert re.search(r"14 Protest +6 +1 +chant", result.out)
    assert "No word qualifies for 01, 02" in result.err
    assert rows_of(tmp_path / "words.csv", "code", "keyword", "score") == [("14", "chant", "6.0")]

    words = ("--keywords", "words.csv", "--exclude", "read.csv")
    cli("corpus", "target", "kept.csv", *words, "-o", "targeted.csv")
    drawn = rows_of(tmp_path / "targeted.csv", "doc_id", "code")
    assert set(drawn) == {(f"d{n}", "14") for n in range(6, 12)}

    write_rows(tmp_path / "more.csv", [event("d7", 1, "141", text="")])
    more = ("--gold", "ann=more.csv", "--covered", "targeted.csv", "--system", "s=more.csv")
    report = cli("recall", *gold, *more, "--documents", "kept.csv", "--format", "json")
    assert json.loads(report.out)["recall"]["ann"]["s"]["absolute"]["n"] == 6


def test_the_printed_seed_repeats_the_draw(cli, tmp_path, news):
    (tmp_path / "words.csv").write_text("code,keyword\n04,met\n")
    command = ("corpus", "target", "news.csv", "--keywords", "words.csv", "--per-code", 5)
    seed = re.search(r"Seed:\s+(\d+)", cli(*command, "-o", "a.csv").out)[1]
    cli(*command, "--seed", seed, "-o", "b.csv")
    assert len(rows_of(tmp_path / "a.csv", "doc_id")) == 5
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "xlsx"])
def test_texts_come_through_unchanged(cli, tmp_path, ending):
    texts = {"007": '=He said "no",\tthen\r\nleft [sic].', "it's": "- 他来了 '); --"}
    (tmp_path / "in.jsonl").write_text(
        "".join(json.dumps({"aid": key, "txt": text}) + "\n" for key, text in texts.items())
    )
    columns = ("--column", "doc_id=aid", "--column", "text=txt")
    cli("corpus", "dedupe", "in.jsonl", *columns, "-o", f"out.{ending}")
    assert dict(rows_of(tmp_path / f"out.{ending}", "doc_id", "text")) == texts


def test_real_articles_in_a_folder(cli, tmp_path, shared):
    (tmp_path / "articles").mkdir()
    texts = {}
    for file in (shared / "spans" / "polnear").rglob("*.txt"):
        name = f"{file.parent.name}-{file.stem}"
        texts[name] = file.read_bytes().decode()
        (tmp_path / "articles" / f"{name}.txt").write_bytes(file.read_bytes())
    cli("corpus", "dedupe", "articles", "-o", "kept.jsonl")
    dropped = rows_of(tmp_path / "kept.dropped.jsonl", "doc_id", "covered_by")
    assert dict(dropped) == {key: cover for key, (cover, *_) in brute_force(texts).items()}
    assert len(texts) - len(dropped) == 24


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("news.csv -o news.csv", "already uses that file"),
        ("news.csv -o kept.csv --dropped kept.csv", "already uses that file"),
        ("news.csv -o kept.pdf", "End the name in"),
        ("news.csv -o absent/kept.csv", "folder exists"),
        ("absent.csv -o kept.csv", "absent.csv"),
        ("read.csv -o kept.csv", "text"),
        ("news.csv -o kept.csv --column body=text", "no field 'body'"),
    ],
)
def test_a_refusal_writes_nothing(cli, tmp_path, news, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in cli("corpus", "dedupe", *arguments.split(), expect=1).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
