"""More documents for coders, and corrected ones."""

import pytest

import adjudica
from adjudica.model.event import Argument, Event
from adjudica.model.span import Span
from adjudica.session.judging.desk import Desk
from adjudica.tasks.coding.draft import CoderDraft
from adjudica.tasks.kinds import open_session

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.base.errors.AdjudicaWarning")

TEXTS = {"a": "Ann met Bo in Rom.", "b": "Cy left."}
CORRECTED = {"a": "Today Ann met Bo in Rome."}
ANN, ROM = Span(((0, 3),), "NAME"), Span(((14, 17),), "NAME")


def draft_on(desk, doc_id):
    draft = CoderDraft(desk)
    desk.open(next(item.id for item in desk.queue if item.doc_id == doc_id))
    return draft


def code(path, **marked):
    with Desk(open_session(path), "kim") as desk:
        for doc_id, annotations in marked.items():
            (draft := draft_on(desk, doc_id)).revise(annotations, 1)
            draft.finish(1)


@pytest.fixture
def path(tmp_path):
    adjudica.new_coding(tmp_path / "s", documents=TEXTS, labels="NAME", judges="kim", seed=1)
    return tmp_path / "s"


def test_further_documents_are_dealt_as_in_a_fresh_session(tmp_path):
    texts, options = {f"d{n}": f"Text {n}." for n in range(9)}, {"labels": "L", "seed": 3}
    adjudica.new_coding(tmp_path / "s", documents=texts, judges="kim", sample=2, **options)
    result = adjudica.extend(tmp_path / "s", documents=texts, sample=3)
    assert result["documents"] == {"kept": 2, "reopened": 0, "new": 3}
    adjudica.new_coding(tmp_path / "fresh", documents=texts, judges="kim", sample=5, **options)
    assert adjudica.export(tmp_path / "s", "items") == adjudica.export(tmp_path / "fresh", "items")


def test_the_same_documents_change_nothing(path):
    assert adjudica.extend(path, documents=TEXTS)["documents"]["kept"] == 2
    assert len(open_session(path).batches) == 1


def test_a_corrected_document_reopens_with_what_still_has_its_words(path):
    code(path, a=[ANN, ROM], b=[])
    result = adjudica.extend(path, documents=CORRECTED | {"c": "Di came."})
    assert result["documents"] == {"kept": 1, "reopened": 1, "new": 1}
    assert (result["lapsed_annotations"], adjudica.report(path)["progress"]["judged"]) == (1, 1)
    with Desk(open_session(path), "kim") as desk:
        draft = draft_on(desk, "a")
        assert [span.words(draft.item.text) for span in draft.answer.spans] == ["Ann"]
        draft.revise([rome := Span(((20, 24),), "NAME")], 1)
        assert draft.answer.spans == (rome,)
        draft.undo()
        assert draft.answer.spans == (Span(((6, 9),), "NAME"),)
        draft.finish(1)
    assert adjudica.report(path)["progress"]["judged"] == 2


def test_work_in_a_packet_follows_the_correction(path):
    adjudica.pack(path, judge="kim", output=(packet := path.with_name("packet")))
    adjudica.extend(path, documents=CORRECTED)
    code(packet, a=[ANN], b=[])
    adjudica.pack(path, judge="kim", output=packet)
    adjudica.merge(path, [packet])
    for folder in path, packet:
        with Desk(open_session(folder), "kim") as desk:
            assert (desk.left, desk.item.text) == (1, CORRECTED["a"])
            assert desk.answer.spans == (Span(((6, 9),), "NAME"),)


def test_an_event_moves_whole_and_further_codes_reopen_its_document(tmp_path):
    def listed(text, top):
        return [{"doc_id": "a", "text": text, "code": top}]

    def meeting(start):
        return Event("04", (Argument("source", "Ann", Span(((start, start + 3),))),))

    adjudica.new_coding(path := tmp_path / "s", documents=listed(TEXTS["a"], "04"), judges="kim")
    for top, codes in ("04", ("04",)), ("19", ("04", "19")):
        code(path, a=[meeting(0 if top == "04" else 6)])
        adjudica.extend(path, documents=listed(CORRECTED["a"], top))
        with Desk(open_session(path), "kim") as desk:
            assert (desk.item.content.codes, desk.answer.events) == (codes, (meeting(6),))
