import random
from fractions import Fraction

import pytest

from adjudica.analyses.corpus.keywords import (
    Coders,
    KeywordRequest,
    StemScore,
    find_keywords,
    select_keywords,
)
from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.analyses.corpus.corpora import write_corpus
from tests.core.tasks.events.pooling import event, write_rows
from tests.support.reading import file_at


def search(folder, texts, gold=None, systems=None, covered=None, wanted=None, **options):
    """Each coder is a list of (doc_id, code)."""

    def files(coders):
        return {
            name: [
                write_rows(folder / f"{name}.csv", [event(d, 1, c, text="") for d, c in members])
            ]
            for name, members in (coders or {}).items()
        }

    lists = {
        name: [file_at(write_rows(folder / f"read-{name}.csv", rows))]
        for name, rows in (covered or {}).items()
    }
    options = ReadOptions(documents=write_corpus(folder, texts), **options)
    return find_keywords(
        Coders(files(gold), files(systems), lists), options, wanted or KeywordRequest(["14"])
    )


def corpus(count, **words):
    """Documents 0 to `count`, each word in those that it lists."""
    return {
        f"d{n}": " ".join(["News", *(word for word, members in words.items() if n in members)])
        for n in range(count)
    }


def coded(numbers, code="141"):
    return [(f"d{n}", code) for n in numbers]


def values(results):
    return {score.stem: score.value for code in results.codes for score in code.keywords}


def test_both_minimums_are_inclusive(tmp_path):
    # P(E) is 10 in 40, so a score of 2 needs P(E|W) of a half.
    texts = corpus(
        40,
        march=range(10),
        chant=range(20),
        hurl=range(21),
        loot=range(5),
        riot=range(4),
        tear=range(9),
    )
    events = {"x": coded(range(10))}
    assert values(search(tmp_path, texts, systems=events)) == {"march": 4, "chant": 2}
    assert values(search(tmp_path, texts, gold=events)) == {
        "march": 4,
        "chant": 2,
        "loot": 4,
        "tear": 4,
    }


def test_a_document_counts_once_however_often_it_has_a_word_or_event(tmp_path):
    texts = corpus(20, march=range(5)) | {"d0": "riot " * 9 + "march marching marched"}
    results = search(tmp_path, texts, gold={"x": coded(range(5)) + coded([0], "145")})
    assert results.codes[0].keywords == [StemScore("x", "14", "march", 5, 5, 5, 20)]


def test_scores_equal_the_formula(tmp_path):
    chance = random.Random(1)
    words = {f"w{n}x": set(chance.sample(range(300), chance.randint(5, 60))) for n in range(60)}
    events = {n for n in range(300) if chance.random() < 0.06} | words["w0x"]
    expected = {
        word: Fraction(len(members & events), len(members)) / Fraction(len(events), 300)
        for word, members in words.items()
        if len(members & events) >= 5
    }
    events_file = {"x": coded(events, "14")}
    results = search(
        tmp_path,
        corpus(300, **words),
        events_file,
        wanted=KeywordRequest(["14"], keywords=99),
        top_level_codes=True,
    )
    assert values(results) == {word: value for word, value in expected.items() if value >= 2} != {}


def test_each_coder_is_scored_on_the_random_documents_that_it_read(tmp_path):
    texts = corpus(100, march=[*range(5), *range(50, 100)])
    gold = {"x": coded([*range(5), 60])}
    assert values(search(tmp_path, texts, gold)) == {}
    listed = [{"doc_id": f"d{n}", "code": ""} for n in [*range(20), 500]]
    results = search(
        tmp_path, texts, gold, covered={"": [*listed, {"doc_id": "d60", "code": "14"}]}
    )
    assert (values(results), results.documents) == ({"march": 4}, {"x": 20})
    assert messages(results.diagnostics) == [
        "--covered names 1 document of x with no text here.",
        "Left out 1 event of x outside --covered.",
    ]


def test_words_after_the_first_sentences_do_not_count(tmp_path):
    texts = corpus(20) | {f"d{n}": "They march. They loot." for n in range(5)}
    assert values(search(tmp_path, texts, {"x": coded(range(5))}, first_sentences=1)) == {
        "march": 4
    }


def test_table_10_gives_the_papers_eleven_less_common_codes(tmp_path):
    counts = [25, 105, 96, 268, 103, 31, 33, 16, 40, 27, 128, 28, 15, 27, 13, 34, 117, 44, 75, 2]
    first = [row for top, n in enumerate(counts, 1) for row in coded(range(n), f"{top:02}1")]
    gold = {"first": first + coded(range(300), "010"), "second": coded(range(300), "141")}
    results = search(tmp_path, corpus(1000), gold, wanted=KeywordRequest())
    assert [int(code.code) for code in results.codes] == [1, 6, 7, 8, 10, 12, 13, 14, 15, 16, 20]
    assert [code.gold_documents for code in results.codes] == [n for n in counts if n < 40]


def test_gold_keeps_only_events_with_both_actors_as_in_recall(tmp_path):
    rows = [event(f"d{n}", 1, "141", text="") | {"target": "Iran" * (n < 3)} for n in range(10)]
    events = [write_rows(tmp_path / "events.csv", rows)]
    options = ReadOptions(documents=write_corpus(tmp_path, corpus(40, march=range(10))))
    results = find_keywords(
        Coders({"ann": events}, {"sys": events}), options, KeywordRequest(["14"])
    )
    [code] = results.codes
    assert code.gold_documents == 3
    assert [(score.coder, score.with_event) for score in code.keywords] == [("sys", 10)]
    assert messages(results.diagnostics) == ["Left out 7 events of ann with an actor not coded."]


def test_harvest_takes_each_best_and_then_the_top_level_codes_next():
    scores = [
        StemScore(coder, code, stem, value, 10, 10, 100)
        for coder, code, stem, value in [
            ("a", "14", "protest", 9),
            ("a", "14", "march", 8),
            ("a", "14", "flag", 6),
            ("b", "14", "protest", 10),
            ("b", "14", "ralli", 7),
            ("a", "142", "hunger", 3),
            ("a", "142", "second for a subcode", 2),
            ("b", "142", "fast", 4),
        ]
    ]
    order = ["protest", "fast", "hunger", "march", "ralli", "flag"]
    for count in (2, 5, 25):
        assert [score.stem for score in select_keywords(scores, "14", count)] == order[:count]
    assert select_keywords(scores[::-1], "14", 25) == select_keywords(scores, "14", 25)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"systems": {"x": coded([0])}, "wanted": KeywordRequest()}, "found from the gold"),
        ({"gold": {"x": coded([0])}, "wanted": KeywordRequest(["141"])}, "no top-level code"),
        ({"gold": {"x": coded([0])}, "systems": {"x": coded([0])}}, "cannot be both"),
        ({"gold": {"x": coded([0])}, "covered": {"y": [{"doc_id": "d0"}]}}, "no input is named y"),
        ({"gold": {"x": coded([0])}, "covered": {"x": [{"doc_id": "e"}]}}, "none of the documents"),
        ({}, "no events"),
    ],
)
def test_refusals(tmp_path, choices, message):
    with pytest.raises(InputError, match=message):
        search(tmp_path, corpus(3), **choices)
