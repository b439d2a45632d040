"""Labels that sources spell differently."""

import json

import pytest

import adjudica

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")


@pytest.fixture
def sources(tmp_path):
    def save(**labels):
        for name, pair in labels.items():
            spans = [[at, at + 3, label] for at, label in zip((0, 8), pair.split(), strict=True)]
            record = {"id": 1, "text": "Ida met Bob.", "label": spans}
            (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
        return {name: tmp_path / f"{name}.jsonl" for name in labels}

    return save


def matched(scores):
    return {name: system["overall"]["matched"] for name, system in scores["systems"].items()}


@pytest.mark.parametrize("labels", [[], ["PER"]])
def test_a_system_takes_the_golds_spelling_unless_it_has_two(sources, labels):
    systems = sources(a="per per", b="PER per", c="Per LOC")
    scores = adjudica.score_spans(gold=sources(g="PER PER"), systems=systems, labels=labels)
    assert matched(scores) == {"a": 2, "b": 1, "c": 1}
    assert "a's 'per' as 'PER'" in " ".join(scores.warnings)
    assert "b uses 'PER'" in " ".join(scores.warnings)


def test_a_gold_with_both_spellings_has_two_labels(sources):
    scores = adjudica.score_spans(gold=sources(g="PER per"), systems=sources(a="per per"))
    assert matched(scores) == {"a": 1}


@pytest.mark.parametrize(("second", "f1"), [("work-of-art per", 1), ("PER per", 0)])
def test_annotators_agree_across_spellings(sources, second, f1):
    found = adjudica.agree(annotators=sources(a="WORK_OF_ART PER", b=second))
    assert found["labelled_f1"]["value"] == f1


def test_a_curation_keeps_the_spellings(sources, tmp_path):
    annotators = sources(a="PER LOC", b="per LOC")
    adjudica.new_curation(tmp_path / "s", annotators=annotators, judges=["j"])
    adjudica.export(tmp_path / "s", "items", output=tmp_path / "items.jsonl")
    assert len((tmp_path / "items.jsonl").read_text().splitlines()) == 1
