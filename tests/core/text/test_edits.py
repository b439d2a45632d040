"""Following spans into a corrected text."""

import random

import pytest

from adjudica.model.span import Span
from adjudica.text.edits import TextEdit, WordsChanged


def moved(old, new, words):
    start = old.index(words)
    return TextEdit.between(old, new).span(Span(((start, start + len(words)),), "L")).extent


@pytest.mark.parametrize(
    ("old", "new", "words", "expected"),
    [
        ("Teh man met Bo.", "The old man met Bo.", "met Bo", (12, 18)),
        ("Ann left. Bo came.", "Bo came.", "Bo", (0, 2)),
        ("Ann left.\nBo came.", "Ann left.\r\nBo came.", "Bo came", (11, 18)),
        ("Ann met Bo", "Ann met Bo.", "Bo", (8, 10)),
        ("他们走了我们来了", "他们都走了我们来了", "我们", (5, 7)),
    ],
)
def test_a_span_moves_with_its_words(old, new, words, expected):
    assert moved(old, new, words) == expected


@pytest.mark.parametrize("new", ["Ann met Bob Lee.", "Ann met Bo J. Lee.", "Ann met.", ""])
def test_a_span_whose_words_changed_has_no_place(new):
    with pytest.raises(WordsChanged):
        moved("Ann met Bo Lee.", new, "Bo Lee")


def test_corrections_all_through_a_long_text_leave_every_other_word_in_place():
    rng = random.Random(1)
    words = [f"w{rng.randrange(300)}{'.' * (rng.random() < 0.08)}" for _ in range(5000)]
    changed = set(rng.sample(range(len(words)), 50))
    new = [f"other {n}" if n in changed else word for n, word in enumerate(words)]
    edit, start, expected = TextEdit.between(" ".join(words), " ".join(new)), 0, 0
    for word, now in zip(words, new, strict=True):
        if word == now:
            assert edit.span(Span(((start, start + len(word)),))).extent[0] == expected
        start, expected = start + len(word) + 1, expected + len(now) + 1
