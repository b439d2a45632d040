"""A kind that the library does not know, whose answers are lists of words saved one by one."""

import pytest
from msgspec.structs import replace

from adjudica.session.author import Revision
from adjudica.session.batches import Batch
from adjudica.session.create import Team, create_session
from adjudica.session.exchange.packets import merge, pack
from adjudica.session.folder import Key
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import review_queue
from adjudica.session.kind import Kind
from adjudica.session.records import Answer, Content, Item
from adjudica.session.study import load_study


class Listed(Answer, frozen=True):
    words: tuple[str, ...] = ()


class Lists(Kind):
    name, verdicts = "lists", ("done",)
    content_type, answer_type = Content, Listed
    joins_parts = True

    def columns(self, item):
        return {}

    def fits(self, item):
        return True

    def merge_parts(self, answer, parts):
        return replace(answer, words=tuple(word for _, part in parts for word in part.words))

    def canonical(self, item, answer):
        return frozenset(answer.words)


DONE = Listed("done")


@pytest.fixture
def session(tmp_path):
    content = Content(before="", after="")
    items = [Item(f"i{n}", "g", "g", (n,), "d", "Text.", content) for n in range(3)]
    batch = Batch(items, key=Key(settings={}, inputs=(), seed=1))
    return create_session(tmp_path / "s", Lists(), batch, Team(["ann", "bo"], double=1))


def save_part(desk, name, part):
    desk.save([Revision(desk.item.id, part, name)], "part", 1)


def save(desk, *words):
    for word in words:
        save_part(desk, word, Listed(words=(word,)))


def test_an_unfinished_answer_resumes_from_its_parts(session):
    with Desk(session, "ann") as desk:
        save(desk, "b", "a", "c")
        desk.annotate("hard", 1)
        save_part(desk, "a", Listed())
    assert not load_study(session).outcomes
    with Desk(session, "ann") as desk:
        assert (desk.item.id, desk.answer) == ("i0", Listed(words=("b", "c"), note="hard"))
        desk.undo()
        assert desk.answer.words == ("a", "b", "c")
    lines = (session.journals / "judge-ann.jsonl").read_text().splitlines()
    assert [line.count('"words"') for line in lines] == [1, 1, 1, 0, 0, 1]


def test_judges_agree_by_the_canonical_form_and_earn_no_credit(session, tmp_path):
    packet = pack(session, "bo", tmp_path / "packet")
    for place, judge, lists in ((session, "ann", ["ab", "a"]), (packet, "bo", ["ba", "b"])):
        with Desk(place, judge) as desk:
            for words in lists:
                save(desk, *words)
                desk.decide(DONE, 1)
    merge(session, [packet.path])
    study = load_study(session)
    assert [(outcome.disputed, outcome.credit) for outcome in study.outcomes.values()] == [
        (False, None),
        (True, None),
    ]
    assert [item.id for item in review_queue(study)] == ["i1"]


def test_one_undo_takes_back_a_step_of_many_items_in_a_later_sitting(session):
    with Desk(session, "ann") as desk:
        desk.decide(DONE, 1)
        desk.decide(DONE, 1, also=[Revision("i2", DONE)])
        assert desk.left == 0
    with Desk(session, "ann") as desk:
        assert desk.undo()
        assert (desk.left, desk.item.id) == (2, "i1")
    with Desk(session, "ann") as desk:
        assert desk.undo()
        assert (desk.left, desk.undo()) == (3, False)
