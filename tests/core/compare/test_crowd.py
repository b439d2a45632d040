"""A crowd's shortcut gives what matching every two annotators does."""

import json
import random

import pytest

import adjudica
from adjudica.analyses.agree import spans

WORDS = [f"w{n:02d}{'.' if n % 6 == 5 else ','}" for n in range(24)]
TEXT = " ".join(word.upper() for word in WORDS)


def crowd(seed, annotators, documents):
    rng = random.Random(seed)

    def span():
        start = rng.randrange(0, 20, 2)
        end = 5 * (start + rng.randint(1, 4)) - 2
        return {"start": 5 * start, "end": end, "label": rng.choice("AAB")}

    return [
        {"doc_id": f"d{n}", "text": f"{TEXT} {n}", "annotator": f"a{who}"}
        | {"spans": [span() for _ in range(rng.randrange(7))]}
        for n in range(documents)
        for who in range(annotators)
        if rng.random() < 0.8
    ]


@pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
@pytest.mark.parametrize("documents", [3, 14])
@pytest.mark.parametrize(
    "options",
    [
        {"matcher": "offsets"},
        {"matcher": "dice-tokens:0.4", "model": "blank:en"},
        {"matcher": "dice-tokens:0.7", "model": "blank:en", "same_label": True},
    ],
)
def test_every_figure_is_that_of_the_pairs(documents, options, monkeypatch):
    rows = crowd(documents, 5, documents)
    by_pairs = adjudica.agree(annotations=rows, **options)
    monkeypatch.setattr(spans, "MOST_IN_TEAM", 2)
    found = adjudica.agree(annotations=rows, **options)
    for name in ("f1", "exact_f1", "labelled_f1", "annotators", "labels", "documents"):
        assert found[name] == by_pairs[name], name
    assert found["label_confusions"] == by_pairs["label_confusions"]
    assert found["annotator_pairs"] == [
        {name: pair[name] for name in ("annotators", "f1", "labelled_f1")}
        for pair in by_pairs["annotator_pairs"]
        if pair["documents"]
    ]


def test_a_crowd_opens_on_one_screen(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    (tmp_path / "all.json").write_text(json.dumps(crowd(1, 30, 3)))
    lines = cli("agree", "--annotations", "all.json", "--matcher", "offsets").out.splitlines()
    screen = "\n".join(lines[:24])
    assert all(
        words in screen for words in ("with labels", "29 annotators, a6 has", "Settle first")
    )
    assert len(lines) < 200
