import pytest

from adjudica.demo import build_events
from adjudica.session.study import load_study
from adjudica.tasks.events.blinding import remaining_cues
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.scores.study import scores


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return build_events(tmp_path_factory.mktemp("demo") / "events")


@pytest.fixture(scope="module")
def draws(session):
    return {
        name: {item for drawn in system.draws.values() for item in drawn}
        for name, system in session.key_as(EventKey).systems.items()
    }


def test_the_systems_share_some_events_and_nothing_tells_them_apart(session, draws):
    assert (len(draws["parser"]), len(draws["patterns"]), len(session.items)) == (42, 40, 64)
    assert remaining_cues(session) == []


def test_every_item_has_context_and_both_actors_marked(session):
    for item in session.items.values():
        assert item.doc_id.startswith("made-up")
        assert item.content.before
        assert sorted(role for _, _, role in item.content.marks) == ["source", "target"]


def test_only_the_simulated_judge_has_judged_and_its_answers_are_valid(session):
    outcomes = load_study(session).outcomes
    for item in session.items.values():
        [(judge, answer)] = outcomes[item.id].answers.items()
        assert judge == "simulated"
        assert session.kind.validate(item, answer) == answer


def test_one_system_is_clearly_the_better(session):
    study = load_study(session)
    parser, patterns = (system.precision.value for system in scores(study).systems.values())
    assert parser > 0.7 > 0.55 > patterns
