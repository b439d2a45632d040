"""Several Unix users on one host. Only root can become them."""

import grp
import multiprocessing
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from adjudica.base.errors import AdjudicaError
from adjudica.session.judging.review import Review
from adjudica.session.study import load_study
from adjudica.session.team import raise_double
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import export_table, full_report
from tests.core.session.work import judge, verdicts
from tests.support.sessions import event_session

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
ANN, BO, STRANGER = 61001, 61002, 61003
GROUP = next(group for group in grp.getgrall() if group.gr_gid)


@pytest.fixture
def session():
    # pytest's own folders are closed to other users.
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield event_session(Path(folder, "s"), 4, ["ann", "bo"], 0.5, 2, group=GROUP.gr_name)


def refusal(user, session, work):
    """What a user is told on trying something, or None if it works."""
    context = multiprocessing.get_context("fork")
    told = context.SimpleQueue()

    def act():
        os.setgroups([] if user == STRANGER else [GROUP.gr_gid])
        os.setgid(user)
        os.setuid(user)
        try:
            work(open_session(session.path))
            told.put(None)
        except AdjudicaError as error:
            told.put(str(error))

    process = context.Process(target=act)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    return told.get()


def test_the_group_judges_also_after_the_session_has_grown(session):
    raise_double(session, 1)
    assert refusal(ANN, session, lambda own: judge(own, "ann", "yyyy")) is None
    assert refusal(BO, session, lambda own: judge(own, "bo", "nnnn")) is None
    assert len(verdicts(session)) == 8


@pytest.mark.parametrize(
    "work",
    [
        lambda own: own.key,
        lambda own: full_report(load_study(own)),
        lambda own: Review(own, "ann"),
        lambda own: export_table(own, "decisions"),
    ],
)
def test_the_key_is_the_owners_alone(session, work):
    assert "only the session's owner" in refusal(ANN, session, work)


def test_others_cannot_open_the_session(session):
    assert "belongs to another user" in refusal(STRANGER, session, lambda own: own.items)


def test_a_read_only_folder_is_refused_before_any_verdict(session):
    session.journals.chmod(0o550)
    told = refusal(ANN, session, lambda own: judge(own, "ann", "y"))
    assert "could not be written (Permission denied)" in told
    assert verdicts(session) == {}
