import json
import random
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adjudica.analyses.corpus import dedupe as covers
from adjudica.analyses.corpus import loading
from adjudica.analyses.corpus.dedupe import dedupe
from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.analyses.corpus.corpora import brute_force, numbered, rows_of, write_corpus
from tests.core.tasks.events.pooling import write_rows


def run(path, **options):
    kept, dropped = path.with_name("kept.csv"), path.with_name("dropped.csv")
    return dedupe(ReadOptions(documents=path, **options), kept, dropped), kept, dropped


def found(folder, texts, **options):
    result, kept, dropped = run(write_corpus(folder, texts), **options)
    rows = rows_of(dropped, "doc_id", "covered_by", "shared_trigrams", "trigrams")
    by_id = {key: (cover, int(shared), int(size)) for key, cover, shared, size in rows}
    assert rows_of(kept, "doc_id") == [(key,) for key in sorted(texts.keys() - by_id.keys())]
    assert (result.kept, result.dropped) == (len(texts) - len(rows), len(rows))
    return by_id


def edited_copies(seed, count=120):
    """Texts from few words, each cut, spliced or altered from earlier ones."""
    chance = random.Random(seed)
    words = [f"w{n}" for n in range(chance.choice((4, 6, 200)))]
    texts = [chance.choices(words, k=chance.randint(1, 40)) for _ in range(6)]
    while len(texts) < count:
        text = chance.choice(texts).copy()
        start = chance.randrange(len(text))
        new = chance.choice([chance.choices(words, k=1), chance.choice(texts)[:8]])
        text[start : start + chance.choice((0, 1, 1, 10))] = new
        texts.append(text)
    return {f"d{n}": " ".join(text) for n, text in enumerate(texts)}


WORDS = st.sampled_from(["a", "A", "b", "é", "b,", "(a)", "7"])


@settings(max_examples=20)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=14).map(" ".join), min_size=1, max_size=30))
def test_equals_brute_force_on_any_texts(tmp_path_factory, texts):
    texts = {f"d{n}": text for n, text in enumerate(texts)}
    assert found(tmp_path_factory.mktemp("corpus"), texts) == brute_force(texts)


@pytest.mark.parametrize("seed", range(10))
def test_equals_brute_force_on_edited_copies(tmp_path, seed):
    texts = edited_copies(seed)
    expected = brute_force(texts)
    assert 10 < len(expected) < len(texts) - 1
    assert found(tmp_path, texts) == expected


def test_colliding_hashes_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(covers, "hash", lambda trigram: hash(trigram) % 23, raising=False)
    texts = edited_copies(0)
    assert found(tmp_path, texts) == brute_force(texts)


def test_exactly_80_percent_is_not_more(tmp_path):
    texts = {
        "long": numbered(0, 40),
        "eight of ten": numbered(0, 10) + " x y",
        "nine of ten": numbered(20, 31) + " x",
    }
    assert found(tmp_path, texts) == {"nine of ten": ("long", 9, 10)}


def test_two_documents_do_not_cover_a_third_together(tmp_path):
    texts = {"a": numbered(0, 30), "b": numbered(25, 60), "both": numbered(20, 40)}
    assert found(tmp_path, texts) == {}


def test_ties_go_to_more_characters_and_then_the_smaller_id(tmp_path):
    texts = {"a": "one two three", "c": "One, two, three!", "b": "One; two; three?"}
    assert found(tmp_path, texts) == {"a": ("b", 1, 1), "c": ("b", 1, 1)}


def test_a_dropped_document_still_covers(tmp_path):
    texts = {"a": numbered(0, 32), "b": numbered(6, 36), "c": numbered(14, 38)}
    _, _, dropped = run(write_corpus(tmp_path, texts))
    rows = rows_of(dropped, "doc_id", "covered_by", "cover_kept")
    assert rows == [("b", "a", "yes"), ("c", "b", "no")]


def test_many_copies_are_not_compared_in_every_pair(tmp_path, monkeypatch):
    read = Mock(wraps=covers.trigrams)
    monkeypatch.setattr(covers, "trigrams", read)
    assert len(found(tmp_path, {f"d{n}": numbered(0, 30) for n in range(500)})) == 499
    assert read.call_count == 500 + 2 * 499  # Each is ranked once, and each pair is read once.


def test_words_in_other_scripts(tmp_path):
    texts = {
        "chinese": "外交部长今天访问了北京。",
        "chinese, cut": "部长今天访问了北京",
        "composed": "Caf\u00e9 in Z\u00fcrich",
        "decomposed": "CAFE\u0301 IN ZU\u0308RICH",
        "hindi": "किताब मेज़ पर",
        "hindi, other vowels": "कातिब मेज़ पर",
    }
    assert set(found(tmp_path, texts)) == {"chinese, cut", "composed"}


def test_short_and_blank_documents_are_accounted_for(tmp_path):
    result, _, _ = run(
        write_corpus(tmp_path, {"a": "Hi there", "b": "Hi there", "c": " ", "": "x"})
    )
    assert (*result[:2], messages(result.diagnostics)) == (
        2,
        0,
        [
            "Left out 2 documents with no id or no text.",
            "Kept 2 documents too short to have a trigram.",
        ],
    )


def test_first_sentences_are_what_is_compared_and_kept(tmp_path):
    lead = "Gen. Ali met the envoy.  Talks failed."
    texts = {"a": f"{lead} Then {numbered(0, 9)}.", "b": f"{lead}\n\nSo {numbered(10, 19)}."}
    assert found(tmp_path, texts) == {}
    assert set(found(tmp_path, texts, first_sentences=2)) == {"b"}
    assert rows_of(tmp_path / "kept.csv", "text") == [(lead,)]


@pytest.mark.parametrize("base", [0, 1])
def test_sentences_keep_their_numbers(tmp_path, monkeypatch, base):
    monkeypatch.setattr(loading, "_SENTENCES_AT_ONCE", 2)
    texts = {
        "a": ["One two", "three four", "five"],
        "b": ["One", "two three", "x y z"],
        "c": ["Hi"],
    }
    rows = [
        {"doc_id": key, "sentence_number": number, "text": text}
        for key, sentences in texts.items()
        for number, text in enumerate(sentences, base)
    ]
    _, kept, _ = run(write_rows(tmp_path / "in.csv", rows[::-1] + rows), first_sentences=2)
    assert rows_of(kept, "doc_id", "sentence_number", "text") == [
        ("a", str(base), "One two"),
        ("a", str(base + 1), "three four"),
        ("c", str(base), "Hi"),
    ]


def test_a_corpus_without_early_sentences_is_refused(tmp_path):
    path = write_rows(tmp_path / "in.csv", [{"doc_id": "a", "sentence_number": 9, "text": "Late."}])
    with pytest.raises(InputError, match="among the first 6"):
        run(path, first_sentences=6)


def test_a_document_without_early_sentences_is_accounted_for(tmp_path):
    rows = [{"doc_id": f"d{n}", "sentence_number": n, "text": numbered(0, 5)} for n in (2, 3)]
    corpus = ReadOptions(documents=write_rows(tmp_path / "sentences.csv", rows), first_sentences=2)
    result = dedupe(corpus, tmp_path / "kept.csv", tmp_path / "dropped.csv")
    assert (*result[:2], messages(result.diagnostics)) == (
        1,
        0,
        ["Left out 1 document with no sentence among the first 2."],
    )


def test_other_columns_are_carried_over(tmp_path):
    (path := tmp_path / "in.csv").write_text(
        "url,id,body,Text,\n'=b,b,one two three four,NA,\n\nc,c,one two three,x,\n"
        'a1,a,five six seven,"p, q",\na2,a,five six seven,,\n'
    )
    _, kept, _ = run(path, columns={"documents:text": "body"})
    assert kept.read_text("utf-8-sig").splitlines() == [
        "doc_id,text,url,Text_4",
        'a,five six seven,a1,"p, q"',
        "b,one two three four,'=b,NA",
    ]


def test_each_sentence_keeps_its_own_values_with_their_types(tmp_path):
    rows = [
        {"doc_id": "a", "sentence_number": 1, "text": "One two three.", "year": 2020},
        {"doc_id": "a", "sentence_number": 2, "text": "Four five.", "tags": ["x"]},
    ]
    (path := tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    dedupe(ReadOptions(documents=path), kept := tmp_path / "kept.jsonl", tmp_path / "dropped.csv")
    blank = {"year": None, "tags": None}
    assert [*map(json.loads, kept.read_text().splitlines())] == [blank | row for row in rows]
