import hashlib
import random
from collections import Counter

import pytest

from adjudica.analyses.corpus.keywords import read_keywords
from adjudica.analyses.corpus.target import TargetedDraw, select_documents
from adjudica.base.errors import InputError
from adjudica.base.hashes import seeded_key
from adjudica.io.ontology import read_ontology
from adjudica.io.options import ReadOptions
from tests.core.analyses.corpus.corpora import write_corpus
from tests.core.tasks.events.pooling import write_rows
from tests.support.reading import file_at

WORDS = [f"w{n}x" for n in range(25)]


def select(folder, texts, keywords, seed=1, **choices):
    choices["exclude"] = [*map(file_at, choices.get("exclude", ()))]
    corpus = ReadOptions(documents=write_corpus(folder, texts))
    return select_documents(corpus, TargetedDraw(keywords, seed, **choices), folder / "drawn.csv")


def news(count=1500):
    chance = random.Random(1)
    weights = [1 / rank for rank in range(1, 26)]
    return {f"d{n}": " ".join(chance.choices(WORDS, weights, k=3)) for n in range(count)}


def test_25_keywords_draw_four_documents_each(tmp_path):
    texts = news()
    [code] = select(tmp_path, texts, {"14": WORDS}).codes
    assert Counter(code.documents.values()) == dict.fromkeys(WORDS, 4)
    assert all(word in texts[key].split() for key, word in code.documents.items())
    assert code.unused == []


@pytest.mark.parametrize("count", [60, 1500])
def test_equals_a_walk_through_every_document(tmp_path, count):
    texts, salt = news(count), seeded_key(1, "target", "20")
    targets, expected = (WORDS[:13] * 8)[:100], []
    for key in sorted(texts, key=lambda key: hashlib.md5(f"{salt}{key}".encode()).hexdigest()):
        if matching := set(texts[key].split()) & set(targets):
            word = min(matching, key=lambda word: seeded_key(1, "keyword", "20", key, word))
            targets.remove(word)
            expected.append((key, word))
    [code] = select(tmp_path, texts, {"20": WORDS[:13]}).codes
    assert (list(code.documents.items()), set(code.unused)) == (expected, set(targets))


def test_the_draw_depends_on_the_seed_and_not_on_order_or_other_codes(tmp_path):
    texts = news()
    [alone] = select(tmp_path, texts, {"14": WORDS}).codes
    other, same = select(tmp_path, dict(reversed(texts.items())), {"15": WORDS, "14": WORDS}).codes
    [reseeded] = select(tmp_path, texts, {"14": WORDS}, seed=2).codes
    assert same == alone
    assert other.documents != alone.documents != reseeded.documents


def test_a_keyword_may_be_a_stem_or_a_word(tmp_path):
    texts = {"a": "They agreed.", "b": "Two massacres.", "c": "The Massacre of Glencoe."}
    [code] = select(tmp_path, texts, {"20": ["agre", "massacre", "o'clock"]}).codes
    assert code.documents == {"a": "agre", "b": "massacr"}


def test_excluded_documents_are_not_drawn(tmp_path):
    coded = write_rows(tmp_path / "coded.csv", [{"story_id": "a"}, {"story_id": "z"}])
    selection = select(tmp_path, {"a": "a riot", "b": "a riot"}, {"14": ["riot"]}, exclude=[coded])
    assert (list(selection.codes[0].documents), selection.excluded) == (["b"], 1)


def test_drawing_nothing_is_an_error(tmp_path):
    with pytest.raises(InputError, match="any of the keywords"):
        select(tmp_path, {"a": "Calm."}, {"14": ["riot"]})
    assert not (tmp_path / "drawn.csv").exists()


def test_keywords_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "keywords.csv"
    path.write_text("Code;Keyword\n6;Export\n20;fled\n06;troop\n")
    assert read_keywords(file_at(path), read_ontology()) == {
        "06": ["export", "troop"],
        "20": ["fled"],
    }


@pytest.mark.parametrize("row", ["14,tear gas", "14,", "141,riot"])
def test_a_bad_keyword_row_is_named(tmp_path, row):
    path = tmp_path / "keywords.csv"
    path.write_text(f"code,keyword\n14,riot\n{row}\n")
    with pytest.raises(InputError, match="line 3"):
        read_keywords(file_at(path), read_ontology())
