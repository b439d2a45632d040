import shutil
from itertools import permutations

import pytest

from adjudica.base.errors import SessionError
from adjudica.session import team
from adjudica.session.exchange.packets import merge, pack
from adjudica.session.judging.practice import find_overruled
from adjudica.session.judging.review import review_queue
from adjudica.session.study import load_study
from adjudica.tasks.kinds import open_session
from tests.core.session.work import judge, rule, verdicts
from tests.support.sessions import event_session


def test_a_packet_holds_one_judges_items_and_nothing_else(tmp_path):
    session = event_session(tmp_path / "s", 40, ["ann", "bartholomew"], double=0.2, strata=2)
    judge(session, "bartholomew", "g" * 24)
    packet = pack(session, "ann", tmp_path / "packet")
    assert list(packet.items.values()) == session.items_of("ann")
    files = [path for path in packet.path.rglob("*") if path.is_file()]
    held = "".join(path.read_text() for path in files if path.name != "reference.json")
    for secret in ("secret-", "bartholomew", "garbled", str(session.seed)):
        assert secret not in held
    with pytest.raises(SessionError, match="holds no key"):
        packet.require_owner()


def test_no_order_or_repeat_of_merges_changes_the_result(pair, tmp_path):
    ann, bo = (pack(pair, name, tmp_path / name) for name in ("ann", "bo"))
    judge(ann, "ann", "yy")
    older = shutil.copytree(ann.path, tmp_path / "older")
    judge(ann, "ann", "unn")
    judge(bo, "bo", "g")
    for number, order in enumerate(permutations([ann.path, older, bo.path])):
        copy = open_session(shutil.copytree(pair.path, tmp_path / f"copy{number}"))
        assert sum(merge(copy, [path]) for path in order * 2) == 6
        assert verdicts(copy) == verdicts(ann) | verdicts(bo)


def test_a_packet_from_another_session_is_refused_with_the_rest(pair, tmp_path):
    own = pack(pair, "ann", tmp_path / "own")
    judge(own, "ann", "y")
    other = pack(event_session(tmp_path / "other", 10), "ann", tmp_path / "foreign")
    with pytest.raises(SessionError, match="another session"):
        merge(pair, [own.path, other.path])
    assert verdicts(pair) == {}


def test_a_fork_counts_for_nothing_and_goes_to_the_supervisor(pair, tmp_path):
    packet = pack(pair, "ann", tmp_path / "packet")
    judge(packet, "ann", "yy")
    judge(pair, "ann", "ny")
    merge(pair, [packet.path])
    assert verdicts(pair) == {("i1", "ann"): "correct"}
    assert [item.id for item in review_queue(load_study(pair))] == ["i0"]


def test_refreshing_a_packet_adds_items_and_keeps_its_work(tmp_path):
    session = event_session(tmp_path / "s", 10, ["ann", "bo"], strata=2)
    packet = pack(session, "ann", tmp_path / "packet")
    judge(packet, "ann", "yn")
    refreshed = pack(team.hand_over(session, "bo", "ann"), "ann", packet.path)
    assert (len(refreshed.items_of("ann")), len(verdicts(refreshed))) == (10, 2)


def test_a_packet_shows_where_its_judge_was_overruled_and_nothing_more(tmp_path):
    session = event_session(tmp_path / "s", 10, ["ann", "bartholomew"], double=1, strata=2)
    packet = pack(session, "ann", tmp_path / "packet")
    judge(packet, "ann", "y" * 7)
    judge(session, "bartholomew", "g" * 10)
    merge(session, [packet.path])
    rule(session, "i0", "n", "It was denied.")
    rule(session, "i1", "y", "Of an item that she got right.")
    rule(session, "i5", "n", "Of a code that she has not finished.")
    for path in (packet.path, tmp_path / "fresh"):
        [seen] = find_overruled(pack(session, "ann", path), "ann")
        assert (seen.item.id, seen.ruling.note) == ("i0", "It was denied.")
        assert [seen] == find_overruled(session, "ann")
        files = [each for each in path.rglob("*.json*") if each.name != "reference.json"]
        held = "".join(each.read_text() for each in files)
        assert not any(word in held for word in ("bartholomew", "garbled", "lead", "Of a"))
    assert merge(session, [packet.path]) == 0
    rule(session, "i0", "y")
    assert find_overruled(pack(session, "ann", packet.path), "ann") == []
