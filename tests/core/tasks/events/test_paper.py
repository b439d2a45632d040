"""The ACCENT evaluation's figures, from real sessions built to its per-code results."""

import pytest

from adjudica.tasks.events.report.results import score
from adjudica.tasks.events.scores.study import headlines
from adjudica.tasks.events.scores.tallies import JudgedItems
from tests.core.tasks.events.studies import events, paper_study, study_of
from tests.support.accent import SYSTEMS

# Section 5.3: correct and total for English, French and Spanish.
TRANSLATIONS = {
    "01": ((14, 21), (1, 4), (3, 8)),
    "02": ((19, 24), (10, 17), (8, 8)),
    "03": ((32, 37), (18, 32), (13, 18)),
    "04": ((56, 72), (20, 30), (14, 28)),
    "05": ((13, 26), (10, 18), (9, 21)),
    "06": ((2, 3), (0, 1), (2, 4)),
    "07": ((2, 3), (3, 5), (1, 3)),
    "08": ((3, 5), (0, 2), (0, 0)),
    "09": ((2, 5), (1, 2), (1, 1)),
    "10": ((4, 8), (2, 4), (3, 3)),
    "11": ((22, 29), (13, 22), (10, 21)),
    "12": ((11, 15), (3, 5), (4, 4)),
    "13": ((7, 7), (2, 3), (3, 3)),
    "14": ((11, 13), (11, 12), (12, 13)),
    "15": ((1, 1), (1, 1), (1, 1)),
    "16": ((0, 1), (0, 1), (1, 1)),
    "17": ((16, 21), (9, 10), (14, 17)),
    "18": ((16, 20), (12, 19), (5, 10)),
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return paper_study(tmp_path_factory.mktemp("paper"))


@pytest.fixture(scope="module")
def data(study):
    return score(study).data


@pytest.mark.parametrize(
    ("name", "weighted", "macro", "correct", "subcode"),
    [("ACCENT", 0.756, 0.730, 2_209_470, 0.784), ("Jabari", 0.457, 0.418, 1_548_380, 0.726)],
)
def test_overall_figures(study, data, name, weighted, macro, correct, subcode):
    system = data["systems"][name]
    assert system.precision.value == pytest.approx(weighted, abs=0.001)
    assert system.macro_precision.value == pytest.approx(macro, abs=0.001)
    assert system.estimated_correct.value == pytest.approx(correct, rel=0.005)
    assert system.subcode_correctness.value == pytest.approx(subcode, abs=0.001)
    assert (system.provisional, system.population_covered) == (False, 1)
    assert headlines(study, [JudgedItems(study).credits])[0][name] == system.precision


@pytest.mark.parametrize("name", SYSTEMS)
def test_tables_2_to_4(data, name):
    for stratum, published in SYSTEMS[name].items():
        code = data["systems"][name].codes[stratum]
        assert code.precision.value == pytest.approx(published.precision, abs=0.001)
        estimate = code.estimated_correct.value
        assert estimate == pytest.approx(published.correct, rel=0.005, abs=10)


def test_relative_yield(data):
    (result,) = data["relative_yield"]
    assert round(result.ratio.value, 2) == 1.43
    assert 1.35 < result.ratio.low < result.ratio.high < 1.5


def test_every_code_differs_significantly(data):
    assert [test.code for test in data["comparisons"]] == ["all", *SYSTEMS["ACCENT"]]
    assert all(test.p <= test.p_holm < 0.01 for test in data["comparisons"])


def test_machine_translation(tmp_path):
    drawn = [
        event
        for place, name in enumerate("EFS")
        for code, row in TRANSLATIONS.items()
        for event in events(name, code, row[place][0], row[place][1] - row[place][0])
    ]
    report = score(study_of(tmp_path, drawn, conditions=True))
    results = report.data["conditions"]
    counts = [(each.correct, each.total) for each in results.values()]
    assert counts == [(231, 311), (116, 188), (104, 164)]
    assert [round(each.precision.value, 3) for each in results.values()] == [0.743, 0.617, 0.634]
    assert results["S"].codes["08"].precision.value is None

    loss = results["S"].loss
    assert loss.low < loss.value == pytest.approx(1 - 104 / 231)
    assert results["S"].loss_p < 0.001
    p = {"".join(test.conditions): test.p_holm for test in report.data["condition_tests"]}
    assert max(p["EF"], p["ES"]) < 0.05 < p["FS"]
    assert report.sections[1].title == "Conditions"
