"""What a report opens with, and what it says to fix."""

import re
from base64 import b64encode
from hashlib import sha256

import pytest
from bs4 import BeautifulSoup
from msgspec.structs import replace

import adjudica
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import IntervalPlot
from adjudica.reports.formats import render
from adjudica.reports.opening import describe_difference
from tests.core.reports.sample import AWKWARD, READS_AS
from tests.core.tasks.events.studies import GARBLED, NO, YES, Event, events
from tests.core.tasks.events.test_role_report import session_of, wrong
from tests.core.tasks.events.test_unfinished import report_of

WRONG_SOURCE = replace(NO, reason="source")


def test_the_answer_compares_whole_outputs_and_then_the_codes_that_both_have(tmp_path):
    drawn = events("A", "14", 70, 30) + events("B", "14", 50, 50) + events("B", "04", 90, 10)
    found = report_of(tmp_path, drawn)
    assert found["answer"][:4] == [
        "A is right in 70.0% (60.0 to 78.8) of its 100 events in 1 code.",
        "B is right in 70.0% (63.1 to 76.3) of its 200 events in 2 codes.",
        "A and B score the same, but may differ by up to 11.7 points.",
        "In the 1 code that both have (14), A has 70.0% and B has 50.0%, so A is ahead of B by "
        "20.0 points (5.8 to 34.2), more than chance would give (p = 0.006).",
    ]
    assert "No item has two verdicts" in found["answer"][4]
    answer, *_, methods = found.report.sections
    [chart] = (block for block in answer.blocks if isinstance(block, IntervalPlot))
    assert [each.value for each in next(iter(chart.series.values())).values()] == pytest.approx(
        [0.7, 0.7]
    )
    assert (answer.title, methods.title) == ("Answer", "Methods")
    assert "Of 300 items, 300 have been judged, by 1 judge." in found["methods"]


def test_a_version_pays_for_the_wrong_events_of_a_type_that_it_invents(tmp_path):
    report = report_of(tmp_path, events("AB", "04", 80, 120) + events("B", "01", 0, 200))
    whole, shared, _ = report["comparisons"]
    assert (whole["code"], whole["codes"], whole["difference"]["value"]) == (
        "all",
        ["01", "04"],
        pytest.approx(0.2),
    )
    assert (shared["code"], shared["codes"], shared["p"]) == ("shared", ["04"], 1)
    assert report["answer"][2].startswith("A is ahead of B by 20.0 points")
    assert report.report.standing == "Ranking settled: A > B."


@pytest.mark.parametrize(
    ("right", "wrong", "undecided", "obstacle"),
    [(3, 3, 277, "no verdicts"), (20, 20, 243, "no verdicts"), (140, 140, 3, "too close")],
)
def test_systems_are_too_close_only_once_the_rest_cannot_part_them(
    tmp_path, right, wrong, undecided, obstacle
):
    drawn = events("A", "04", right, wrong) + events("B", "04", right, wrong)
    drawn += (events("A", "04", undecided=1) + events("B", "04", undecided=1)) * undecided
    assert report_of(tmp_path, drawn)["ranking"]["obstacle"] == obstacle


def test_a_handful_of_verdicts_forecast_nothing(tmp_path):
    def plan(folder, right):
        drawn = events("A", "04", right, undecided=100 - right) + events("B", "04", 0, 6, 94)
        (tmp_path / folder).mkdir()
        report = report_of(tmp_path / folder, drawn, {"A": {"04": 100_000}})
        assert report["ranking"]["more_judgments"] is None
        return [need["budget"] for need in report["systems"]["A"]["planning"]]

    assert plan("begun", 6) == plan("waiting", 0)


@pytest.mark.parametrize(
    ("drawn", "words"),
    [
        (events("AB", "04", undecided=3), "Nothing is judged yet"),
        (events("AB", "04", 3, 2), "A and B score the same"),
        (events("A", "04", 5, 5) + events("B", "04", 6, 4), "B is ahead of A by 10.0 points"),
        (events("A", "04", 9) + events("B", "01", 0, 9), "A is ahead of B by 100.0 points"),
        (events("A", "04", 5) + events("B", "04", undecided=5), "A and B cannot be compared"),
        (events("A", "04", 5, undecided=5), "Provisional: 50% of the draw is judged."),
        ([Event("A", "04", (GARBLED,))], "A has no precision: every judged item is garbled."),
    ],
)
def test_the_answer_at_other_moments(tmp_path, drawn, words):
    assert words in " ".join(report_of(tmp_path, drawn)["answer"])


def test_an_unfinished_answer_names_the_shared_codes_that_are_not_begun_too(tmp_path):
    drawn = events("A", "04", 7, 3) + events("B", "04", 5, 5) + events("B", "01", 5)
    answer = report_of(tmp_path, drawn + events("AB", "14", undecided=4))["answer"]
    assert answer[0].startswith("So far A is right in 70.0%")
    assert answer[3].startswith("In the 2 codes that both have (04, 14), ")


def test_two_systems_with_the_same_codes_are_compared_without_a_list_of_them(tmp_path):
    drawn = events("A", "04", 9, 1) + events("B", "04", 7, 3) + events("C", "04", 2, 8)
    answer = report_of(tmp_path, drawn + events("C", "01", 1, 4))["answer"]
    assert answer[3].startswith("A is ahead of B by 20.0 points")
    assert answer[4].startswith("B is ahead of C by 50.0 points")
    assert answer[5].startswith("In the 1 code that both have (04), B has 70.0% and C has 20.0%")


@pytest.mark.parametrize(
    ("gap", "words"), [(0, "A and B score the same"), (-0.1, "by 10.0 points")]
)
def test_an_interval_that_rules_out_nothing_is_said_in_words(gap, words):
    said = describe_difference("AB", Estimate(gap, -1, 1, 4), 0.75)
    assert said.endswith(f"{words}, on too little to tell which is better.")


@pytest.mark.parametrize(
    ("margin", "words"),
    [(0.02, "are level, to within 2.0"), (0.021, "score the same, but may differ by up to 2.1")],
)
def test_systems_are_level_only_within_two_points(margin, words):
    assert (
        describe_difference("AB", Estimate(0, -0.01, margin, 900), 1) == f"A and B {words} points."
    )


def test_the_methods_count_only_the_items_that_agreement_is_of(tmp_path):
    said = [(YES, YES), (NO, NO), (YES, NO), (YES, YES), (YES, GARBLED)]
    methods = report_of(tmp_path, [Event("A", "04", each) for each in said])["methods"]
    assert re.search(r"agreed on 75.0% \(.*?\) of the 4 whose verdicts can be compared", methods)


@pytest.mark.parametrize(("size", "advice"), [(20, []), (100_000, ["0.05"])])
def test_a_top_up_is_advised_only_for_a_margin_that_it_can_reach(tmp_path, size, advice):
    found = report_of(tmp_path, events("A", "04", 12, 8), {"A": {"04": size}})
    assert re.findall(r"--margin ([\d.]+)", render(found.report, "markdown")) == advice


def test_the_page_offers_a_verdict_whatever_its_reason(tmp_path):
    found = report_of(tmp_path, [Event("A", "04", (WRONG_SOURCE,) * 3)])
    verdicts = BeautifulSoup(render(found.report, "html"), "html.parser").select("select")[0]
    assert [option.text for option in verdicts][1:] == ["incorrect", "incorrect, wrong source"]


def test_sources_of_error_go_by_estimated_count_with_examples_and_notes(tmp_path):
    noted = Event("A", "01", (replace(WRONG_SOURCE, note="a pronoun"),) * 3)
    drawn = [
        Event("A", "01", (WRONG_SOURCE,) * 3),
        noted,
        *events("A", "01", 8),
        *events("A", "04", 2, 8),
    ]
    found = report_of(tmp_path, drawn, {"A": {"01": 1000, "04": 100}})
    first, second = found["systems"]["A"]["error_sources"]
    assert (first["code"], first["fault"], first["events"]["value"]) == ("01", "wrong source", 200)
    assert (second["fault"], second["events"]["value"]) == ("incorrect, no reason given", 80)
    assert [each["item"] for each in first["examples"]] == ["i1", "i0"]
    assert "Note by ann: a pronoun" in render(found.report, "markdown")


def test_a_role_is_a_source_of_error(tmp_path):
    rows = [("A", "Attack", "xy", wrong(2))] * 3 + [
        ("A", "Attack", "xy", NO),
        ("A", "Attack", "x", YES),
    ]
    sources = adjudica.report(session_of(tmp_path, rows).path)["systems"]["A"]["error_sources"]
    assert [(s["fault"], s["events"]["value"]) for s in sources] == [
        ("wrong y", 3),
        ("no such event", 1),
    ]


def test_an_item_that_awaits_a_ruling_is_named_as_no_system_s(tmp_path):
    noted = replace(NO, note=AWKWARD)
    found = report_of(
        tmp_path, [Event("A", "04", (YES, noted, NO)), Event("B", "04", (noted,) * 3)]
    )
    assert (
        found["systems"]["A"]["error_sources"][0]["examples"]
        == found["systems"]["A"]["noted_items"]
        == []
    )
    page = BeautifulSoup(render(found.report, "html"), "html.parser")
    rows = [[cell.text for cell in row("td")] for row in page.select("#listing tbody tr")]
    assert [row[3] for row in rows] == ["(still open)", "B"]
    assert rows[0][-1] == f"bo: {READS_AS}"
    assert [option.text for option in page.select("select")[0]] == [
        "Verdict: all",
        "correct",
        "incorrect",
    ]


def test_the_page_runs_its_own_filter_and_loads_nothing(tmp_path):
    page = render(report_of(tmp_path, events("A", "04", 2, 1)).report, "html")
    [script] = re.findall(r"(?s)<script[^>]*>(.*?)</script>", page)
    assert f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" in page
    assert not re.search(r"src=|https?:|@import", page)
