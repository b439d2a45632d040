import csv
import shutil

import pytest
from msgspec import to_builtins

from adjudica.base.errors import InputError
from tests.core.tasks.spans.corpora import figures, judge, session_of, sources

TEXT = "first one\na B c D e\nf G h\nlast one"


def many(folder, count=40):
    """Documents with one partial pair and, in another sentence, one identical pair."""
    texts = {f"d{n}": TEXT for n in range(count)}
    spans = {"alpha": ["a B c", "last"], "omega": ["B c", "last"]}
    return sources(folder, texts, {who: dict.fromkeys(texts, own) for who, own in spans.items()})


def test_an_item_shows_whole_tokens_in_their_sentences(tmp_path):
    spans = {"x": {"d": [" D e\nf "]}, "y": {"d": ["c D"]}}
    session = session_of(tmp_path, sources(tmp_path, {"d": TEXT}, spans))
    [item] = session.items.values()
    assert item.text == "a B c D e\nf G h"
    assert (item.content.before, item.content.after) == ("first one", "last one")
    assert set(session.kind.columns(item).values()) == {"D e\nf", "c D"}
    assert set(to_builtins(item.content)) == {"before", "after", "a", "b"}


def test_nothing_outside_the_key_says_whose_span_is_which(tmp_path):
    session = session_of(tmp_path, many(tmp_path))
    for path in session.path.rglob("*"):
        if path.is_file() and "key" not in path.relative_to(session.path).parts:
            assert not any(word in path.read_text() for word in ("alpha", "omega", "heads", "dice"))
    longer_first = [session.kind.columns(i)["a_text"] == "a B c" for i in session.items.values()]
    assert 10 <= sum(longer_first) <= 30


def test_the_order_of_annotators_changes_no_item(tmp_path):
    given = many(tmp_path, 5)
    turned = type(given)(dict(reversed(given.annotators.items())), parses=given.parses)
    assert session_of(tmp_path, given).items == session_of(tmp_path, turned, "turned").items


def test_pairs_come_sentence_by_sentence_and_a_sentence_has_one_primary_judge(tmp_path):
    spans = {"x": {"d": ["a B", "B c D", "f G", "G h"]}, "y": {"d": ["B", "G"]}}
    session = session_of(tmp_path, sources(tmp_path, {"d": TEXT}, spans))
    assert [item.text for item in session.items.values()] == ["a B c D e"] * 2 + ["f G h"] * 2
    assert len({(i.text, session.assignments[i.id][0]) for i in session.items.values()}) == 2


def test_a_session_is_scored_without_its_inputs(tmp_path):
    (tmp_path / "inputs").mkdir()
    session = session_of(tmp_path, many(tmp_path / "inputs", 3))
    shutil.rmtree(tmp_path / "inputs")
    judge(session, lambda item: True)
    assert figures(session)["recommended"]["score"]["value"] == 1


def test_a_sample_keeps_its_share_of_the_pairs_that_need_no_judge(tmp_path):
    given = many(tmp_path, 100)
    small, large = (session_of(tmp_path, given, str(n), sample_sentences=n) for n in (10, 40))
    assert (len(small.items), len(large.items)) == (10, 40)
    assert small.items.keys() < large.items.keys()
    judge(large, lambda item: False)
    data = figures(large)
    identical = data["pairs"]["identical"]
    assert data["pairs"]["partial"] == 40
    assert 20 <= identical <= 60
    [pair] = data["corpus_agreement"]["annotator_pairs"]
    assert pair["judge_f1"]["value"] == pytest.approx(identical / (identical + 40))
    # A matched pair is one case, and a partial pair that does not match is two.
    assert (pair["sample_f1"]["n"], pair["f1"]["n"]) == (identical + 2 * 40, 300)


def test_spans_that_cannot_be_used_are_listed(tmp_path):
    spans = {"x": {"d": ["first", "firs", " "]}, "y": {"d": ["first one"]}}
    session = session_of(tmp_path, sources(tmp_path, {"d": TEXT}, spans))
    with (session.batches[0] / "key" / "set-aside.csv").open(encoding="utf-8-sig") as file:
        reasons = [row["reason"] for row in csv.DictReader(file)]
    assert len(reasons) == 2
    assert "covers the same tokens as another span" in reasons
    assert figures(session)["pairs"] == {"identical": 0, "partial": 1, "disjoint": 0}


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ({"x": {"d": ["a"]}}, "two annotators"),
        ({"x": {"d": ["a B"]}, "y": {"e": ["B"]}}, "No two annotators share a document"),
        ({"x": {"d": ["B"]}, "y": {"d": ["B", "D"]}}, "nothing to judge"),
    ],
)
def test_no_session_is_made_without_questions(tmp_path, spans, message):
    with pytest.raises(InputError, match=message):
        session_of(tmp_path, sources(tmp_path, {"d": TEXT, "e": TEXT + " more"}, spans))
    assert not (tmp_path / "session").exists()
