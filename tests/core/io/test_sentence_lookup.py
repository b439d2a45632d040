import json
import random

import pytest

from adjudica.base.database import connect
from adjudica.base.progress import silent
from adjudica.io import sentence_lookup
from adjudica.io.documents import load_documents
from adjudica.io.options import ReadOptions


def locate(tmp_path, text, rows, by_number=False):
    """Return the first piece, last piece, number and wording for each number and wording."""
    (path := tmp_path / "documents.jsonl").write_text(json.dumps({"doc_id": "d", "text": text}))
    given = """SELECT 'd' AS doc_id, entry[1]::INTEGER AS row, entry[2]::INTEGER AS number,
        entry[3] AS wording FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)"""
    with connect() as connection:
        load_documents(connection, ReadOptions(documents=path), silent)
        entries = json.dumps([[row, *cells] for row, cells in enumerate(rows)])
        connection.execute(f"CREATE TABLE given AS {given}", [entries])
        query = sentence_lookup.locate_sentences_sql("FROM given", by_number)
        found = connection.execute(
            f"SELECT first, last, number, wording FROM ({query}) ORDER BY row"
        ).fetchall()
    return [place if place[0] else None for place in found]


@pytest.mark.parametrize("by_number", [False, True])
def test_long_and_short_documents_follow_one_rule(tmp_path, monkeypatch, by_number):
    rng = random.Random(1)
    sentences = [
        " ".join(rng.choices(["a", "bé", "c"], k=rng.randint(1, 9))).capitalize()
        + rng.choice([".", ".", " U.S. army.", ". ..."])
        for _ in range(60)
    ]
    text, rows = " ".join(sentences), []
    for _ in range(500):
        number, start = rng.randrange(60), rng.randrange(len(text))
        one, two = sentences[number], "".join(sentences[number : number + 2])
        quoted = rng.choice([one, two, text[start : start + 20], "", "absent"])
        wording = "".join(filter(str.isalnum, quoted)).lower() or None
        rows.append((rng.choice([number + 1, number, 99, None]), wording))
    as_short = locate(tmp_path, text, rows, by_number)
    monkeypatch.setattr(sentence_lookup, "_LONG", 2)
    monkeypatch.setattr(sentence_lookup, "_BLOCK", 16)
    assert locate(tmp_path, text, rows, by_number) == as_short
    assert 100 < as_short.count(None) < 400


def test_every_sentence_of_a_novel_is_found_within_the_memory_limit(tmp_path):
    numbers = range(1, 10_001)
    text = " ".join(f"Group {number} attacked the town." for number in numbers)
    expected = [(n, n, n, f"group{n}attackedthetown") for n in numbers]
    rows = [(n, None) if n % 2 else (None, wording) for n, _, _, wording in expected]
    assert locate(tmp_path, text, rows) == expected
