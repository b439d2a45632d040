"""The figures of events with roles, from verdicts that each test spells out."""

import random
import re
from collections import Counter

import pytest

from adjudica.model.event import Argument, Event
from adjudica.reports.formats import render, to_json
from adjudica.session.batches import Batch
from adjudica.session.create import Team, create_session
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.judging.review import Review
from adjudica.session.study import load_study
from adjudica.tasks.events.key import EventKey, EventSettings, SystemDraw
from adjudica.tasks.events.kind import EventKindOptions, RoleEventKind, Verdict
from adjudica.tasks.results import full_report
from tests.core.tasks.events.studies import GARBLED, JUDGES, NO, YES, events, study_of
from tests.support.sessions import ATTACKS, role_item


def wrong(*numbers):
    return Verdict("incorrect", wrong_arguments=numbers)


def session_of(path, rows, populations=None, **settings):
    """A row is the systems that drew an event, its stratum, its roles, and the verdicts."""
    items, draws, decisions = [], {}, []
    for number, (systems, stratum, roles, *answers) in enumerate(rows):
        event = Event(stratum, tuple(Argument(role, "words") for role in roles))
        items.append(role_item(number, "Text.", event, stratum))
        decisions += [(f"i{number}", *each) for each in zip(JUDGES, answers, strict=False)]
        for system in systems:
            draws.setdefault(system, {}).setdefault(stratum, []).append(f"i{number}")
    systems = {
        name: SystemDraw({s: (populations or {}).get(s, len(own[s])) for s in own}, own)
        for name, own in draws.items()
    }
    key = EventKey(settings=EventSettings(**settings), inputs=(), seed=1, systems=systems)
    kind = RoleEventKind(ATTACKS, EventKindOptions())
    session = create_session(path / "s", kind, Batch(items, {}, key), Team(JUDGES))
    store_decisions(session, decisions)
    return session


def data(session, **options):
    return to_json(full_report(load_study(session), **options))


def values(figures, *names):
    return [figures[name]["value"] for name in names]


def test_a_system_with_no_arguments_is_compared_on_its_events_alone(tmp_path):
    triggers = [("A", "Attack", "", verdict) for verdict in [YES] * 20 + [NO] * 20]
    full = [("B", "Attack", "xy", verdict) for verdict in [YES] * 5 + [wrong(1)] * 33 + [NO] * 2]
    report = data(session_of(tmp_path, triggers + full))
    assert report["answer"][0] == "With no arguments from A, only the events are compared."
    assert report["answer"][3].startswith("B is ahead of A by 45.0 points")
    assert (report["measure"], report["ranking"]["order"]) == ("event_precision", ["B", "A"])


def test_a_worked_example(tmp_path):
    rows = [
        ("A", "Attack", "xy", YES),
        ("A", "Attack", "xyy", wrong(2)),
        ("A", "Attack", "xy", YES, NO),
        ("A", "Attack", "x", GARBLED),
        ("A", "other", "z", NO),
        ("A", "other", "x", wrong(1), GARBLED),
    ]
    system = data(session_of(tmp_path, rows, {"Attack": 60, "other": 10}))["systems"]["A"]
    # An attack stands for 20 events, or for 15 where the garbled one counts. The others for 5.
    assert values(system, "precision", "event_precision") == pytest.approx([30 / 70, 55 / 70])
    assert system["argument_precision"]["value"] == pytest.approx(100 / 125)
    assert system["argument_precision"]["n"] == 8
    assert values(system["roles"], "x", "y", "z") == pytest.approx([50 / 55, 50 / 70, None])
    assert "this role" in system["roles"]["z"]["reason"]
    assert system["estimated_correct_arguments"]["value"] == pytest.approx(75)
    assert system["arguments_per_event"]["value"] == pytest.approx(130 / 70)
    assert values(system["codes"]["other"], "event_precision", "argument_precision") == [0.5, 0]


def test_random_verdicts_give_what_a_plain_count_does(tmp_path):
    chance, rows = random.Random(1), []
    populations = {"Attack": 5000, "other": 400}
    for _ in range(200):
        roles = chance.choices("xyz", k=chance.randint(0, 5))
        marks = (chance.sample(range(1, len(roles) + 1), len(roles) // 2) for _ in range(3))
        said = [chance.choice([YES, NO, GARBLED, wrong(*sorted(m)) if m else YES]) for m in marks]
        systems, stratum = chance.choice(["A", "B", "AB"]), chance.choice(list(populations))
        rows.append((systems, stratum, roles, *said[: chance.randint(0, 3)]))
    report = data(session_of(tmp_path, rows, populations))
    for name, system in report["systems"].items():
        own = [(s, r, [a for a in said if a != GARBLED]) for by, s, r, *said in rows if name in by]
        sizes = Counter(stratum for stratum, _, said in own if said)
        right, tried = Counter(), Counter()
        for stratum, roles, said in own:
            for answer in (answer for answer in said if answer != NO):
                weight = populations[stratum] / sizes[stratum] / len(said)
                for place, role in enumerate(roles, 1):
                    tried[role] += weight
                    right[role] += weight * (place not in (answer.wrong_arguments or ()))
        assert system["argument_precision"]["value"] == pytest.approx(right.total() / tried.total())
        assert values(system["roles"], *"xyz") == pytest.approx(
            [right[r] / tried[r] for r in "xyz"]
        )


def test_a_ruling_replaces_verdicts_but_stays_out_of_agreement(tmp_path):
    rows = [("A", "Attack", "xyz", wrong(1), wrong(1, 2)), ("A", "Attack", "x", YES, NO)]
    session = session_of(tmp_path, rows)
    before = data(session)
    with Review(session, "lead") as review:
        review.rule(review.study.outcome(session.items["i0"]), wrong(3), 1)
    after = data(session)
    assert values(before["systems"]["A"]["roles"], *"xyz") == pytest.approx([1 / 3, 0.5, 1])
    assert values(after["systems"]["A"]["roles"], *"xyz") == [1, 1, 0]
    assert data(session, with_rulings=False)["systems"] == before["systems"]
    for name, share, n in [("", 0.5, 2), ("event_", 0.5, 2), ("argument_", 2 / 3, 3)]:
        percent = after[f"{name}agreement"]["percent"]
        assert (percent["value"], percent["n"]) == (pytest.approx(share), n)


def test_comparisons_find_the_role_that_differs(tmp_path):
    rows = [("A", "Attack", "xy", YES), ("B", "Attack", "xy", wrong(2))] * 40
    report = data(session_of(tmp_path, [*rows, ("B", "Attack", "zz", NO), ("A", "Attack", "zz")]))
    assert report["comparisons"][0]["p"] < 0.01
    assert report["event_comparisons"][0]["p"] > 0.5
    assert report["argument_comparisons"][0]["difference"]["value"] == pytest.approx(0.5)
    x, y, z = report["role_comparisons"]
    assert (x["role"], x["p_holm"]) == ("x", 1)
    assert y["p_holm"] == pytest.approx(3 * y["p"], abs=0), "z's test is still to come"
    assert y["p"] < 0.01
    assert (z["p"], z["p_holm"], z["reason"]) == (
        None,
        None,
        "a system has no judged argument here",
    )
    assert report["cautions"] == []


def test_leaving_arguments_out_draws_a_caution(tmp_path):
    rows = [("A", "Attack", "x", YES), ("B", "Attack", "xyz", wrong(3))] * 5
    session = session_of(tmp_path, rows)
    [caution] = data(session)["cautions"]
    assert "arguments an event: B 3.00, A 1.00" in caution
    assert caution in render(full_report(load_study(session)), "html")


@pytest.mark.parametrize(
    ("said", "reason"),
    [((), "no verdicts yet"), ((GARBLED,), "is garbled"), ((NO,), "no event that was judged real")],
)
def test_an_undefined_figure_has_its_reason(tmp_path, said, reason):
    report = data(session_of(tmp_path, [("AB", "Attack", "x", *said), ("A", "other", "", *said)]))
    system = report["systems"]["A"]
    for figure in system["argument_precision"], system["roles"]["x"]:
        assert figure["value"] is None
        assert reason in figure["reason"]
    assert all(test["p"] is None and test["reason"] for test in report["argument_comparisons"])


def test_the_page_says_type_and_the_json_says_code(tmp_path):
    rows = [("AB", "Attack", "x", YES, wrong(1)), ("AB", "other", "y"), ("C", "other", "", NO)]
    report = full_report(load_study(session_of(tmp_path, rows, conditions=True)))
    page = render(report, "markdown").partition("Signature")[0]
    assert not re.findall(r"(?i)\w*codes?\b|actor|wrong source", page)
    assert "Argument precision by role" in page
    assert "numbered arguments" in page
    assert (
        to_json(report)["agreement_by_code"].keys() == to_json(report)["progress"]["codes"].keys()
    )


def test_a_cameo_session_has_the_names_but_no_figures(tmp_path):
    report = to_json(full_report(study_of(tmp_path, events("AB", "010", right=3))))
    system = report["systems"]["A"]
    assert system["roles"] == {}
    for figure in system["event_precision"], system["codes"]["01"]["argument_precision"]:
        assert figure["value"] is None
        assert figure["reason"]
