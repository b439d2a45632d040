import json

import krippendorff
import numpy as np
import pytest
from statsmodels.stats import inter_rater

from adjudica.stats.agreement import NAMES, agreement


def by_judge(rows):
    return [
        {f"judge {place}": rating for place, rating in enumerate(row) if rating is not None}
        for row in rows
    ]


def noisy_ratings(items, judges, categories):
    random = np.random.default_rng(items)
    truth = random.integers(categories, size=(items, 1))
    guesses = random.integers(categories, size=(items, judges))
    return np.where(random.random((items, judges)) < 0.7, truth, guesses)


def test_all_36_published_figures_are_reproduced(shared):
    checked = 0
    for example in json.loads((shared / "agreement_reference.json").read_text())["examples"]:
        rows = [item["ratings"] for item in example["items"] for _ in range(item.get("count", 1))]
        figures = agreement(by_judge(rows))
        for name, expected in example["expected"].items():
            estimate = figures[name.removesuffix("_nominal")]
            assert estimate.value == pytest.approx(expected, abs=example["tolerance"]), example[
                "id"
            ]
            assert estimate.low < estimate.value < estimate.high
            checked += 1
    assert checked == 36


def test_cohens_kappa_and_its_interval_agree_with_statsmodels():
    rows = noisy_ratings(3000, 2, 4)
    expected = inter_rater.cohens_kappa(inter_rater.to_table(rows)[0])
    estimate = agreement(by_judge(rows))["cohen_kappa"]
    assert estimate.value == pytest.approx(expected.kappa)
    assert estimate.low == pytest.approx(expected.kappa_low, abs=0.001)
    assert estimate.high == pytest.approx(expected.kappa_upp, abs=0.001)


def test_fleiss_kappa_agrees_with_statsmodels():
    rows = noisy_ratings(200, 5, 3)
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(rows)[0])
    assert agreement(by_judge(rows))["fleiss_kappa"].value == pytest.approx(expected)


def test_alpha_with_missing_ratings_agrees_with_krippendorff():
    rows = noisy_ratings(150, 4, 3).astype(float)
    rows[np.random.default_rng(1).random(rows.shape) < 0.4] = np.nan
    expected = krippendorff.alpha(rows.T, level_of_measurement="nominal")
    ratings = by_judge(np.where(np.isnan(rows), None, rows))
    assert agreement(ratings)["krippendorff_alpha"].value == pytest.approx(expected)


@pytest.mark.parametrize("ratings", [[], [{}], [{"ann": "y"}, {"bo": "n"}]])
def test_without_shared_items_everything_is_undefined(ratings):
    figures = agreement(ratings)
    assert tuple(figures) == NAMES
    assert all(
        estimate.value is None and "two judges" in estimate.reason for estimate in figures.values()
    )


def test_one_category_leaves_only_percent_and_ac1():
    ratings = by_judge(["yy"] * 60)
    figures = agreement(ratings, categories="yn")
    defined = {name for name, estimate in figures.items() if estimate.value is not None}
    assert defined == {"percent", "gwet_ac1"}
    assert figures["gwet_ac1"].low < figures["gwet_ac1"].value == 1
    assert "one category" in figures["cohen_kappa"].reason
    assert agreement(ratings)["gwet_ac1"].value is None


def test_cohens_kappa_needs_the_same_two_judges():
    figures = agreement([{"ann": "y", "bo": "y"}, {"ann": "n", "cy": "n"}, {"bo": "y", "cy": "n"}])
    assert "more than two judges" in figures["cohen_kappa"].reason
    assert figures["fleiss_kappa"].value == pytest.approx(1 / 3)


@pytest.mark.parametrize("rows", [["yy", "nn"] * 30, ["yn", "ny"] * 30, ["yn"]])
def test_extremes_keep_a_width(rows):
    for estimate in agreement(by_judge(rows)).values():
        assert -1 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.high - estimate.low > 0.02


def test_fewer_than_50_items_are_approximate():
    rows = noisy_ratings(50, 2, 2)
    assert not agreement(by_judge(rows))["cohen_kappa"].approximate
    assert agreement(by_judge(rows[1:]))["cohen_kappa"].approximate


def test_order_changes_nothing():
    ratings = by_judge(noisy_ratings(80, 2, 3))
    assert agreement(ratings) == agreement([dict(reversed(r.items())) for r in reversed(ratings)])


def test_items_of_one_document_widen_every_interval():
    ratings = by_judge(np.repeat(noisy_ratings(40, 2, 2), 5, axis=0))
    alone, together = agreement(ratings), agreement(ratings, clusters=[n // 5 for n in range(200)])
    for name in NAMES:
        assert together[name].value == alone[name].value
        assert together[name].high - together[name].low > 2 * (alone[name].high - alone[name].low)
