"""A short run of `benchmarks.kills`."""

from benchmarks.kills import FAULTS, trial


def test_kills_lose_nothing_and_leave_nothing_half_made(cli, tmp_path):
    seen = trial(tmp_path, kills=6, judges=2)
    assert seen["judges killed"] >= 3
    assert seen["records stored"] > 0
    assert {fault: seen[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
