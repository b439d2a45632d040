import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET, Struct, to_builtins
from msgspec.structs import asdict, astuple, replace

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Paragraph, Table
from adjudica.tasks.events.report.results import score
from adjudica.tasks.events.scores.study import scores
from tests.core.tasks.events.studies import GARBLED, NO, YES, Event, events, study_of


@pytest.fixture
def scored(tmp_path):
    return lambda *arguments, **settings: score(study_of(tmp_path, *arguments, **settings))


def texts(section):
    return " ".join(block.text for block in section.blocks if isinstance(block, Paragraph))


def test_garbled_items_leave_precision_but_count_against_the_estimate(scored):
    odd = [(GARBLED,), (GARBLED, GARBLED), (GARBLED, YES), (YES, NO)]
    drawn = events("A", "08", 4, 2) + [Event("A", "08", answers) for answers in odd]
    system = scored(drawn, {"A": {"08": 1000}}).data["systems"]["A"]
    code = system.codes["08"]
    assert (code.precision.value, code.precision.n) == (5.5 / 8, 8)
    assert (code.estimated_correct.value, code.estimated_correct.n) == (550, 10)
    assert system.garbled_rate.value == 0.2


def test_a_verdict_counts_only_for_systems_that_drew_the_event(scored):
    drawn = events("AB", "04", 2) + events("A", "04", 2) + events("B", "04", 0, 6)
    systems = scored(drawn).data["systems"]
    assert [each.precision.value for each in systems.values()] == [1, 0.25]


def test_an_unjudged_session_has_reasons_for_figures(scored):
    data = scored(events("AB", "04", undecided=5)).data
    assert data["systems"]["A"].precision.reason == "no verdicts yet"
    assert [(test.p, bool(test.reason)) for test in data["comparisons"]] == [(None, True)] * 2
    assert data["relative_yield"][0].ratio.value is None


def test_a_half_finished_session_says_what_it_covers(scored):
    drawn = events("A", "01", 6, 2, undecided=2) + events("A", "04", undecided=10)
    report = scored(drawn, {"A": {"01": 300, "04": 700}})
    system = report.data["systems"]["A"]
    assert (system.provisional, system.population_covered) == (True, 0.3)
    assert (system.precision.value, system.estimated_correct.value) == (0.75, 225)
    assert (system.precision.low < 0.3 * 0.75, system.precision.high > 0.9) == (True, True)
    assert "40% of A's draw is judged, which speaks for 30% of" in texts(report.sections[0])


def test_a_wholly_garbled_code_is_left_out_but_not_awaited(scored):
    system = scored([*events("A", "01", 3), Event("A", "20", (GARBLED,))]).data["systems"]["A"]
    assert (system.provisional, system.population_covered) == (False, 0.75)
    assert "garbled" in system.codes["20"].precision.reason


def test_a_new_version_with_only_inherited_verdicts_is_flagged(scored):
    drawn = events("AB", "04", 70, 20) + events("A", "04", 5, 5) + events("B", "04", undecided=10)
    report = scored(drawn)
    assert [system.skewed for system in report.data["systems"].values()] == [False, True]
    assert "B has no overall value yet" in texts(report.sections[0])


def test_codes_and_yield_are_compared_only_where_both_have_events(scored):
    drawn = events("A", "01", 30, 10) + events("B", "01", 10, 30) + events("A", "20", 0, 500)
    data = scored(drawn).data
    whole, shared, only = data["comparisons"]
    assert (shared.codes, shared.provisional, only.code) == (["01"], False, "01")
    assert [whole.difference.value, shared.difference.value] == pytest.approx(
        [30 / 540 - 0.25, 0.5]
    )
    assert data["relative_yield"][0].ratio.value == 3
    absent = data["systems"]["B"].codes["20"]
    assert (absent.population, absent.precision.value) == (0, None)
    assert not data["systems"]["B"].provisional


def test_a_system_does_not_differ_from_its_copy(scored):
    data = scored(events("AB", "01", 30, 10) + events("AB", "04", 9)).data
    assert {(test.p, test.p_holm) for test in data["comparisons"]} == {(1, 1)}
    ratio = data["relative_yield"][0].ratio
    assert ratio.low < ratio.value == 1 < ratio.high


def test_holm_runs_over_one_pair_at_a_time(scored):
    drawn = [e for name in "ABC" for e in events(name, "04", 20, 20)]
    drawn += events("A", "01", 30, 10) + events("B", "01", 18, 22) + events("C", "01", 5, 35)
    tests = [test for test in scored(drawn).data["comparisons"] if test.code == "01"]
    assert [test.systems for test in tests] == [("A", "B"), ("A", "C"), ("B", "C")]
    assert all(test.p_holm == 2 * test.p for test in tests)


def test_events_of_one_document_widen_the_interval(scored):
    alike = [e._replace(document=str(n // 10)) for n, e in enumerate(events("A", "01", 150, 50))]
    together, apart = scored(alike + events("B", "01", 150, 50)).data["systems"].values()
    assert together.precision.low < apart.precision.low - 0.1


def test_details_count_only_where_they_were_assessed(scored):
    right, wrong = replace(YES, subcode="020", specific=True), replace(YES, subcode="022")
    answers = [(right,), (right, wrong), (wrong,), (YES,), (replace(YES, specific=False),)]
    answers += [(replace(YES, subcode="021"), replace(NO, reason="code")), (NO,)]
    answers += [(replace(NO, reason="code"), replace(NO, reason="target"))]
    data = scored([Event("A", "020", each) for each in answers]).data
    system = data["systems"]["A"]
    assert (system.subcode_correctness.value, system.subcode_correctness.n) == (1.5 / 4, 4)
    assert system.actor_specificity.value == 2 / 3
    reasons = {name: figure.value for name, figure in system.error_reasons.items()}
    assert reasons == {"code": 0.75, "source": 0, "target": 0.25, "modality": 0}
    first, second = system.subcode_confusions
    assert astuple(first) == ("020", "022", 2, 3, 3.4)
    assert second.correct_subcode == "021"
    agreed = data["subcode_agreement"].codes["02"].percent
    assert (agreed.value, agreed.n) == (0, 1)


@pytest.mark.parametrize(
    ("sizes", "populations", "words"),
    [
        ((5, 3), (5, 3), "Every distinct event"),
        ((5, 3), (90, 3), "codes: 5 from each"),
        ((9, 3), (90, 20), "at least 3 from each"),
    ],
)
def test_the_methods_describe_the_draw_as_it_stands(scored, sizes, populations, words):
    drawn = events("A", "01", sizes[0]) + events("A", "04", sizes[1])
    counts = {"A": dict(zip(["01", "04"], populations, strict=True))}
    methods = scored(drawn, counts, first_sentences=6, exclude_codes=["010"]).sections[-1]
    assert all(part in texts(methods) for part in (words, "first 6 sentences", "left out: 010"))


ANSWERS = st.sampled_from([YES, NO, GARBLED, replace(YES, subcode="043", specific=False)])
EVENTS = st.builds(
    Event,
    systems=st.sampled_from(["A", "B", "C", "AB", "ABC"]),
    code=st.sampled_from(["010", "042", "190"]),
    answers=st.lists(ANSWERS, max_size=3).map(tuple),
    document=st.sampled_from(["d1", "d2", None]),
)


@given(st.lists(EVENTS, min_size=1, max_size=25), st.booleans())
def test_any_state_of_a_session_gives_sound_figures(drawn, conditions):
    def checked(figure: Struct):
        if not isinstance(figure, Estimate):
            return {name: value for name, value in asdict(figure).items() if value is not UNSET}
        if figure.value is None:
            assert figure.reason
        else:
            assert figure.low <= figure.value <= figure.high
            assert figure.low < figure.high
        return to_builtins(figure)

    with tempfile.TemporaryDirectory() as folder:
        study = study_of(Path(folder), drawn, conditions=conditions)
        report, found = score(study), scores(study)
    json.dumps(found, default=checked, allow_nan=False)
    tables = [b for section in report.sections for b in section.blocks if isinstance(b, Table)]
    assert all(len(row) == len(table.columns) for table in tables for row in table.rows)
