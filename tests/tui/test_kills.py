"""A short run of `benchmarks.kills`."""

import pytest

from adjudica.tasks.kinds import KINDS, open_session
from tests.support.kills import FAULTS, new_command, trial
from tests.support.tasks import TASKS


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_kills_lose_nothing_and_leave_nothing_half_made(cli, tmp_path, task):
    seen = trial(tmp_path, task, kills=4, judges=1)
    assert seen["judges killed"] >= 2
    assert seen["decisions acknowledged before a kill"] > 0
    assert {fault: seen[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)


def test_no_task_is_left_out(cli, tmp_path):
    for name, task in TASKS.items():
        cli(*new_command(task, tmp_path / name, 3, ["ann"]))
    assert {open_session(tmp_path / name).manifest.kind for name in TASKS} == {*KINDS}
