"""F1 with labels, each annotator's mean, label confusions and equal offsets."""

import json
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import adjudica
from tests.core.tasks.curation.curating import ANN, ANN_LEE, BOB, CY, TEXT, TWO, row

LETTERS = [n for n, letter in enumerate(TEXT) if not letter.isspace()]
SPANS = st.builds(
    lambda one, other, label: (min(one, other), max(one, other) + 1, label),
    st.sampled_from(LETTERS[::7]),
    st.sampled_from(LETTERS[::9]),
    st.sampled_from("AB"),
)


def agree(marked, matcher="offsets", **options):
    annotators = {name: [row(spans)] for name, spans in marked.items()}
    return adjudica.agree(annotators=annotators, matcher=matcher, **options)


def f1(one, other):
    return 2 * len(one & other) / (len(one) + len(other))


@pytest.mark.filterwarnings("ignore:Offsets cut through words")
@given(st.lists(st.sets(SPANS, min_size=1, max_size=12), min_size=3, max_size=3))
def test_equal_offsets_count_as_sets_do(sets):
    marked = dict(zip("abc", sets, strict=True))
    found = agree(marked)
    for pair in found["annotator_pairs"]:
        both = [marked[name] for name in pair["annotators"]]
        assert pair["labelled_f1"]["value"] == pytest.approx(f1(*both))
        assert pair["f1"]["value"] == pytest.approx(f1(*({s[:2] for s in own} for own in both)))
    mean = fmean(f1(marked["a"], marked[other]) for other in "bc")
    assert found["annotators"]["a"]["labelled_f1"]["value"] == pytest.approx(mean)
    shared = sum(len(one & other) for one, other in combinations(sets, 2))
    assert found["labelled_f1"]["value"] == pytest.approx(shared / sum(map(len, sets)))


def test_offsets_tell_apart_what_tokens_do_not():
    marked = {"a": [ANN], "b": [(0, 2, "PER")]}
    assert agree(marked, "exact", model="blank:en")["f1"]["value"] == 1
    assert agree(marked)["f1"]["value"] == 0


def test_annotators_who_differ_on_every_label_do_not_get_full_marks():
    found = agree({"a": [ANN, BOB], "b": [(0, 3, "ORG"), (12, 15, "ORG")]})
    assert (found["f1"]["value"], found["labelled_f1"]["value"]) == (1, 0)
    assert found["label_confusions"] == [{"labels": ["ORG", "PER"], "count": 2}]
    assert found.report.sections[0].blocks[0].text.startswith("F1 with labels is 0.0%")


def test_a_confusion_follows_the_matcher_and_spares_a_span_that_has_its_label():
    marked = {"a": [ANN_LEE, CY], "b": [(0, 3, "ORG"), CY, (34, 36, "ORG")]}
    assert agree(marked)["label_confusions"] == []
    loose = agree(marked, "dice-tokens:0.5", model="blank:en")
    assert loose["label_confusions"] == [{"labels": ["ORG", "PER"], "count": 1}]


def test_barner(shared):
    annotators = dict.fromkeys("ab", shared / "spans/barner")
    columns = {"a:tag": "2", "b:tag": "3"}
    found = adjudica.agree(annotators=annotators, columns=columns, matcher="offsets")
    assert [round(found[name]["value"], 3) for name in ("f1", "labelled_f1")] == [0.928, 0.785]


def test_ten_annotators_open_on_one_screen(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rows = [row(TWO["xena" if n % 3 else "yuri"]) | {"annotator": f"coder{n}"} for n in range(10)]
    found = adjudica.agree(annotations=rows, matcher="offsets")
    assert len(found["annotator_pairs"]) == 45
    (tmp_path / "all.json").write_text(json.dumps(rows))
    lines = cli("agree", "--annotations", "all.json", "--matcher", "offsets").out.splitlines()
    screen = "\n".join(lines[:24])
    assert all(words in screen for words in ("with labels", "10 coder9", "Mean", "Settle first"))
    assert len(lines) < 200
