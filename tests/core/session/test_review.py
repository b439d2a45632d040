import pytest

import adjudica
from adjudica.session.judging.practice import find_overruled
from adjudica.session.judging.review import Review, review_queue, search_index
from adjudica.session.study import load_study
from tests.core.session.work import judge, rule


def waiting(session):
    return [item.id for item in review_queue(load_study(session))]


def credits(session):
    return [outcome.credit for outcome in load_study(session).outcomes.values()]


def test_credit_is_the_mean_and_garbled_counts_only_when_alone(pair):
    judge(pair, "ann", "yyngg")
    judge(pair, "bo", "ynnyg")
    assert credits(pair) == [1, 0.5, 0, 1, None]
    assert waiting(pair) == ["i1", "i3"]


def test_a_ruling_replaces_the_credit_but_not_the_agreement(pair):
    judge(pair, "ann", "yyn")
    judge(pair, "bo", "ynn")
    before = adjudica.report(pair.path)
    rule(pair, "i1", "y")
    after = adjudica.report(pair.path)
    assert (credits(pair), waiting(pair)) == ([1, 1, 0], [])
    assert after["agreement"] == before["agreement"]
    assert adjudica.report(pair.path, half_credit=True)["systems"] == before["systems"]


def test_undoing_a_ruling_or_changing_a_verdict_brings_the_item_back(pair):
    judge(pair, "ann", "yy")
    judge(pair, "bo", "nn")
    rule(pair, "i0", "n")
    rule(pair, "i1", "n")
    judge(pair, "bo", "uy")
    assert waiting(pair) == ["i1"]
    with Review(pair, "lead") as review:
        assert [review.undo().id, review.undo().id, review.undo()] == ["i1", "i0", None]
    assert (waiting(pair), credits(pair)) == (["i0"], [0.5, 1])


def test_a_judge_sees_rulings_only_in_codes_that_they_have_finished(pair):
    judge(pair, "ann", "yyyy")
    rule(pair, "i0", "n", note="It is denied.")
    rule(pair, "i1", "y")
    assert find_overruled(pair, "ann") == []
    judge(pair, "ann", "y")
    [overruling] = find_overruled(pair, "ann")
    assert (overruling.item.id, overruling.ruling.note) == ("i0", "It is denied.")


def test_search_finds_items_but_not_by_their_system(pair):
    lookup = search_index(load_study(pair))
    assert (list(lookup.find("item7x peru")), list(lookup.find("secret-one"))) == ([7], [])


def test_the_sensitivity_table(pair):
    """Each system has five items. The judges split on two of the first's."""
    judge(pair, "ann", "yyyyyyyyyn")
    judge(pair, "bo", "nynyyyyyyn")
    rule(pair, "i0", "y")
    rule(pair, "i2", "n")
    table = adjudica.report(pair.path)["sensitivity"]
    precisions = [table[way]["secret-one"]["value"] for way in ("wrong", "half", "right", "ruled")]
    assert precisions == pytest.approx([0.6, 0.8, 1, 0.8])
    assert (table["ruled_correct"]["value"], table["ranking_holds"]) == (0.5, False)


def test_leniency_and_rushed_runs(pair):
    judge(pair, "ann", "yyyyyy", seconds=0.2)
    judge(pair, "bo", "ynnyyy")
    report = adjudica.report(pair.path)
    assert report["leniency"]["ann"]["more_lenient"]["value"] == 1
    assert report["leniency"]["bo"]["own"]["value"] == pytest.approx(4 / 6)
    assert [(run["judge"], len(run["items"])) for run in report["rushed_runs"]] == [("ann", 6)]
    assert report["progress"]["judges"]["bo"]["seconds_left"] == 20


def test_the_report_names_a_judge_who_saw_the_scores(pair):
    Review(pair, "Ann").close()
    assert adjudica.report(pair.path)["saw_scores"] == ["ann"]
