"""What a session's report says of its inputs, and to whom."""

import pytest

import adjudica
from adjudica.reports.formats import render
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
REVEALING = ["100% of beta", "systems['beta']: 30 cells"]


@pytest.fixture
def session(tmp_path):
    """Two systems, of which beta alone has actors in lower case and no targets."""

    def events(source, target):
        fields = {"code": "010", "source": source, "target": target}
        return [{"doc_id": f"d{n}", "text": f"They spoke {n} times.", **fields} for n in range(30)]

    systems = {"alpha": events("Iraq", "Iran"), "beta": events("iraq", "NULL")}
    adjudica.new_events(tmp_path / "s", systems=systems, judges=["ann", "bo"], double=0.5, seed=1)
    return tmp_path / "s"


def judge(session, judges):
    """Give every item the verdicts of this slice of its judges."""
    rows = [
        {"item": row["item"], "judge": name, "verdict": "correct"}
        for row in adjudica.export(session, "items")
        for name in row["judges"][judges]
    ]
    adjudica.import_decisions(session, rows)


def revealed(session, **options):
    report = full_report(load_study(open_session(session)), **options)
    [section] = [section for section in report.sections if section.title == "Input warnings"]
    text = " ".join(block.text for block in section.blocks) + render(report, "json")
    assert "tells the systems apart" in text
    assert "taken as missing" in text
    return [words for words in REVEALING if words in text]


def test_warnings_name_no_system_until_second_judges_are_done(session):
    assert revealed(session) == []
    judge(session, slice(1))
    assert revealed(session) == []
    judge(session, slice(1, 2))
    assert revealed(session) == REVEALING


def test_a_blind_report_names_no_system_even_when_finished(session):
    judge(session, slice(2))
    assert revealed(session, blind=True) == []


def test_a_report_lists_its_warnings_as_every_other_result_does(session):
    report = adjudica.report(session)
    assert "Some cells were taken as missing." in report.warnings
    assert report["warnings"] == report.warnings == [d["message"] for d in report["diagnostics"]]
