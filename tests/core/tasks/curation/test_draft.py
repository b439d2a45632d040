"""A curator's and a supervisor's edits, with no screen."""

import pytest

import adjudica
from adjudica.model.span import Span
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.editor import EditedSpan
from adjudica.session.judging.review import Review, review_queue
from adjudica.session.study import load_study
from adjudica.tasks.curation.draft import CuratorDraft, SupervisorCurationDraft
from adjudica.tasks.curation.kind import EDITED, NONE, CurationAnswer, chosen_version
from adjudica.tasks.curation.scores import corpus_of
from adjudica.tasks.kinds import open_session
from tests.support.sessions import curation_session

TEXT = "Miss Emma left Bath. Miss Emma sang. Then Emma ran. AMiss Emma hid. Miss Emma won."
EMMAS = [at for at in range(len(TEXT)) if TEXT.startswith("Emma", at)]


def span(start, size=4, label="PER"):
    return Span(((start, start + size),), label)


BATH, LEFT = span(15, label="LOC"), span(10, label="ACT")


@pytest.fixture
def session(tmp_path):
    one = [BATH, *map(span, EMMAS)]
    other = [BATH, *(span(at, label="LOC") for at in EMMAS[:-1])]
    marked = {"one": {"d": one}, "other": {"d": other}}
    return curation_session(tmp_path / "s", {"d": TEXT}, marked, ["ann", "bo"], double=1)


def gold(session):
    return [each.annotation for each in corpus_of(load_study(session)).gold["d"]]


def amend(draft, item, remove=(), add=()):
    before = draft.standing("d").pieces
    after = [piece for piece in before if piece.span not in remove] + [*map(EditedSpan, add)]
    draft.save(draft.revisions(item.doc_id, before, after), 1)


def test_a_version_is_repeated_by_its_content_and_undone_as_one(session):
    with Desk(session, "ann") as desk:
        desk.decide(session.kind.validate(desk.item, CurationAnswer(EDITED, (span(5),))), 1)
        desk.toggle_flag(1)
    with Desk(session, "ann") as desk:
        desk.save(CuratorDraft(desk).repeats(), "repeat", 1)
        assert desk.left == 1
        assert desk.answer.flagged
    assert gold(session) == [span(5), BATH, *map(span, EMMAS[1:4])]
    with Desk(session, "ann") as desk:
        desk.undo()
        assert desk.left == 4


def test_an_edit_is_repeated_only_where_it_covers_the_same_words(session):
    with Desk(session, "ann") as desk:
        desk.decide(CurationAnswer(EDITED, (span(0, 9),)), 1)
        ((name, answer, _),) = CuratorDraft(desk).repeats()
        assert chosen_version(session.items[name], answer) == (span(21, 9),)


def test_an_amendment_decides_nothing_and_keeps_remarks(session):
    with Desk(session, "ann") as desk:
        desk.annotate("hm", 1)
        amend(CuratorDraft(desk), desk.item, [BATH], [LEFT])
        desk.toggle_flag(1)
        assert (desk.left, desk.answer) == (5, CurationAnswer(note="hm", flagged=True))
    assert (gold(session), load_study(session).outcomes) == ([LEFT], {})
    with Desk(session, "bo") as desk:
        assert CuratorDraft(desk).standing("d").pieces == (EditedSpan(BATH),)
    with Desk(session, "ann") as desk:
        desk.undo(), desk.undo()
        assert desk.answer == CurationAnswer(note="hm")
    assert gold(session) == [BATH]


def test_an_imported_verdict_leaves_amendments_alone(session, tmp_path):
    with Desk(session, "ann") as desk:
        amend(CuratorDraft(desk), item := desk.item, [BATH])
    (table := tmp_path / "v.csv").write_text(f"item,judge,verdict\n{item.id},ann,none\n")
    adjudica.import_decisions(session.path, table)
    assert load_study(session).outcomes[item.id].answers == {"ann": CurationAnswer(NONE)}
    assert gold(session) == []


def test_taking_an_addition_back_leaves_that_of_another_curator(session):
    for name in ("ann", "bo"):
        with Desk(session, name) as desk:
            amend(CuratorDraft(desk), desk.item, add=[LEFT])
    with Desk(session, "bo") as desk:
        amend(CuratorDraft(desk), desk.item, remove=[LEFT])
    assert gold(session) == [LEFT, BATH]


def test_rulings_and_a_supervisors_amendments_leave_each_other_standing(session):
    for name, verdict in (("ann", "1"), ("bo", "2")):
        with Desk(session, name) as desk:
            amend(CuratorDraft(desk), item := desk.item, [BATH])
            desk.decide(CurationAnswer(verdict), 1)
    with Review(session, "lead") as review:
        draft = SupervisorCurationDraft(review)
        amend(draft, item, add=[BATH])
        assert review_queue(review.study) == [item]
        review.annotate(item, "why", 1)
        also = draft.revisions(item.doc_id, [], [EditedSpan(LEFT)])
        review.rule(review.study.outcome(item), CurationAnswer(NONE), 1, also)
        assert (review_queue(review.study), review.ruling(item).note) == ([], "why")
    assert gold(session) == [LEFT, BATH]
    with Review(session, "lead") as review:
        review.undo()
        assert review_queue(review.study) == [item]
    assert gold(session) == [BATH]


def test_amendments_travel_in_a_packet(session, tmp_path):
    adjudica.pack(session.path, judge="ann", output=tmp_path / "p")
    with Desk(open_session(tmp_path / "p"), "ann") as desk:
        also = CuratorDraft(desk).revisions(
            desk.item.doc_id, [EditedSpan(BATH)], [EditedSpan(LEFT)]
        )
        desk.decide(CurationAnswer(NONE), 1, also)
    adjudica.merge(session.path, [tmp_path / "p"])
    assert gold(session) == [LEFT]
    with Desk(session, "ann") as desk:
        assert CuratorDraft(desk).standing("d").pieces == (EditedSpan(LEFT),)
