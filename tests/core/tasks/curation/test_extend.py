"""Corrected files, further documents and another annotator, while curators are at work."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError, SessionError, StorageError
from adjudica.io.tables.rows import write_table
from adjudica.model.span import Span
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review, review_queue
from adjudica.session.study import load_study
from adjudica.tasks.curation.draft import OUTSIDE, CuratorDraft
from adjudica.tasks.curation.kind import EDITED, NONE, CurationAnswer
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.curating import (
    ANN,
    ANN_LEE,
    BOB,
    CY,
    ROME,
    TEXT,
    TWO,
    gold,
    make,
    row,
    taking,
)

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.base.errors.AdjudicaWarning")

STORED = Path(__file__).parents[3] / "stored" / "format-2"
MET, LEFT, THEN_CY = (8, 11, "ACT"), (37, 41, "ACT"), (29, 36, "PER")


@pytest.fixture
def path(tmp_path):
    make(tmp_path / "s")
    return tmp_path / "s"


def span(marked):
    return Span((marked[:2],), marked[2])


def shifted(spans, by=6):
    return [(start + by, end + by, label) for start, end, label in spans]


def correct(path, marked=TWO, text=TEXT):
    """Put six characters before the text."""
    rows = {who: [row(shifted(spans), text=f"News. {text}")] for who, spans in marked.items()}
    return adjudica.extend(path, annotators=rows)


def counts(result):
    return [result["sites"][name] for name in ("kept", "reopened", "new", "gone")]


def amend(desk, remove=(), add=()):
    draft = CuratorDraft(desk)
    before = {*draft.standing("d").everything}
    after = before - {(span(s), OUTSIDE) for s in remove} | {(span(s), OUTSIDE) for s in add}
    draft.save(draft.revisions("d", before, after), 1)


def edit(desk, start, marked):
    [item] = (item for item in desk.queue if item.content.extent[0] == start)
    desk.open(item.id)
    desk.decide(CurationAnswer.of(EDITED, (span(marked),)), 1)


def test_sites_are_kept_reopened_new_and_gone(path):
    adjudica.import_decisions(path, taking(path, "xena"))
    yuri = [ANN, BOB, (19, 22, "LOC"), CY, ROME, MET]
    result = adjudica.extend(path, annotators={"yuri": [row(yuri)]})
    assert counts(result) == [2, 1, 1, 1]
    assert gold(path) == [ANN_LEE, BOB, CY]
    assert len(adjudica.export(path, "decisions")) == 2
    assert len(adjudica.export(path, "history")) == 4
    assert adjudica.report(path)["progress"]["judges"]["kim"]["left"] == 2


def test_decisions_come_back_with_their_sites(path):
    adjudica.import_decisions(path, taking(path, "yuri"))
    adjudica.extend(path, annotators={"yuri": [row(TWO["xena"])]})
    assert not adjudica.export(path, "items")
    assert counts(correct(path)) == [4, 0, 0, 0]
    assert gold(path) == shifted(TWO["yuri"])


def test_edits_and_amendments_move_with_their_words_and_can_be_undone(path):
    with Desk(open_session(path), "kim") as desk:
        edit(desk, 34, THEN_CY)
        amend(desk, remove=[BOB], add=[MET])
        amend(desk, remove=[MET])
        amend(desk, add=[MET, LEFT])
    assert counts(correct(path)) == [4, 0, 0, 0]
    assert gold(path) == shifted([MET, THEN_CY, LEFT])
    with Desk(open_session(path), "kim") as desk:
        amend(desk, remove=shifted([LEFT]))
        assert gold(path) == shifted([MET, THEN_CY])
        for expected in [MET, THEN_CY, LEFT], [THEN_CY], [MET, THEN_CY], [BOB, THEN_CY], [BOB]:
            assert desk.undo()
            assert gold(path) == shifted(expected)


def test_an_amendment_outlasts_the_site_that_it_was_stored_with(path):
    with Desk(open_session(path), "kim") as desk:
        amend(desk, add=[LEFT])
    assert counts(correct(path, TWO | {"yuri": [ANN_LEE, *TWO["yuri"][1:]]})) == [3, 0, 0, 1]
    assert gold(path) == shifted([ANN_LEE, BOB, LEFT])
    adjudica.pack(path, judge="kim", output=(packet := path.with_name("packet")))
    with Desk(open_session(packet), "kim") as desk:
        amend(desk, remove=shifted([LEFT]))
    adjudica.merge(path, [packet])
    assert gold(path) == shifted([ANN_LEE, BOB])


def test_an_edit_on_words_that_were_corrected_lapses(path):
    with Desk(open_session(path), "kim") as desk:
        edit(desk, 34, THEN_CY)
        amend(desk, add=[LEFT])
    result = correct(path, text=TEXT.replace("Then", "Soon").replace("left", "went"))
    assert (counts(result), result["lapsed_amendments"]) == ([3, 1, 0, 0], 1)
    assert gold(path) == shifted([BOB])


def test_an_added_span_that_is_now_disputed_is_decided_at_its_site(path):
    with Desk(open_session(path), "kim") as desk:
        amend(desk, add=[MET])
    adjudica.extend(path, annotators={"yuri": [row([*TWO["yuri"], MET])]})
    adjudica.import_decisions(path, taking(path, "xena"))
    assert gold(path) == TWO["xena"]


def test_an_added_span_that_is_now_agreed_can_be_removed(path):
    with Desk(open_session(path), "kim") as desk:
        amend(desk, add=[MET])
    correct(path, {who: [*spans, MET] for who, spans in TWO.items()})
    with Desk(open_session(path), "kim") as desk:
        amend(desk, remove=shifted([MET]))
    assert gold(path) == shifted([BOB])


def test_a_curator_at_work_decides_in_the_text_on_their_screen(path):
    with Desk(open_session(path), "kim") as desk:
        correct(path, TWO | {"yuri": [ANN_LEE, *TWO["yuri"][1:]]})
        amend(desk, add=[MET])
        edit(desk, 34, THEN_CY)
        assert (len(desk.queue), desk.left, desk.item.content.extent) == (3, 2, (52, 56))
        amend(desk, add=shifted([LEFT]))
    assert gold(path) == shifted([ANN_LEE, MET, BOB, THEN_CY, LEFT])


def test_a_verdict_on_a_site_that_has_just_gone_is_stored_and_not_undone(path):
    with Desk(open_session(path), "kim") as desk:
        correct(path, TWO | {"yuri": [ANN_LEE, *TWO["yuri"][1:]]})
        desk.decide(CurationAnswer(NONE), 1)
        assert (desk.left, desk.last_decided, desk.undo()) == (3, None, False)
    assert len(adjudica.export(path, "history")) == 1
    assert gold(path) == shifted([ANN_LEE, BOB])


def test_a_packet_is_merged_late_and_refreshed(path):
    adjudica.pack(path, judge="kim", output=(packet := path.with_name("packet")))
    with Desk(open_session(packet), "kim") as desk:
        edit(desk, 34, THEN_CY)
        edit(desk, 0, (4, 7, "PER"))
    result = correct(path, TWO | {"yuri": [(0, 7, "ORG"), *TWO["yuri"][1:]]})
    assert "The packet of kim" in result["warnings"][0]
    with pytest.warns(match="1 verdict"):
        assert adjudica.merge(path, [packet])["records"] == 2
    assert gold(path) == shifted([BOB, THEN_CY])
    for _ in range(2):
        adjudica.pack(path, judge="kim", output=packet)
    assert len(open_session(packet).batches) == 2
    with Desk(open_session(packet), "kim") as desk:
        assert (desk.left, desk.session.documents["d"]) == (3, f"News. {TEXT}")
        pieces = CuratorDraft(desk).standing("d").everything
        assert [piece[0] for piece in pieces] == [*map(span, shifted([BOB, THEN_CY]))]
        edit(desk, 6, (6, 9, "ORG"))
    adjudica.merge(path, [packet])
    assert gold(path) == shifted([(0, 3, "ORG"), BOB, THEN_CY])
    assert adjudica.check(packet)["sound"]


def test_a_copy_from_before_the_correction_refuses_later_work(path):
    old = shutil.copytree(path, path.with_name("old"))
    correct(path)
    adjudica.import_decisions(path, taking(path, "xena"))
    with pytest.raises(SessionError, match="lacks"):
        adjudica.merge(old, [path])
    shutil.rmtree(path / "batches" / "0002")
    with pytest.raises(StorageError, match="lacks"):
        adjudica.report(path)


def test_a_sheet_from_before_the_correction_is_imported(path):
    verdicts = taking(path, "xena")
    correct(path, TWO | {"yuri": [(0, 7, "ORG"), *TWO["yuri"][1:]]})
    adjudica.import_decisions(path, verdicts)
    assert gold(path) == shifted(TWO["xena"][1:])


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("is_old", [True, False])
def test_an_edit_in_a_sheet_counts_in_the_text_that_the_sheet_shows(path, ending, is_old):
    rows = adjudica.export(path, "items", judge="kim")
    correct(path)
    rows = rows if is_old else adjudica.export(path, "items", judge="kim")
    spans = row([THEN_CY] if is_old else shifted([THEN_CY]))["spans"]
    filled = {**rows[2], "judge": "kim", "verdict": "edited", "spans": spans}
    write_table(sheet := path.with_name(f"sheet.{ending}"), list(filled), [filled])
    adjudica.import_decisions(path, sheet)
    assert gold(path) == shifted([BOB, THEN_CY])


def test_decisions_that_were_exported_before_the_correction_change_nothing(path):
    with Desk(open_session(path), "kim") as desk:
        edit(desk, 34, THEN_CY)
    decisions = adjudica.export(path, "decisions")
    correct(path)
    assert adjudica.import_decisions(path, decisions)["unchanged"] == 1
    assert gold(path) == shifted([BOB, THEN_CY])


def test_a_ruling_stands_when_offsets_move(tmp_path):
    make(path := tmp_path / "s", judges=["kim", "lee"], double=1)
    for judge, marked in ("kim", THEN_CY), ("lee", (34, 41, "PER")):
        with Desk(open_session(path), judge) as desk:
            edit(desk, 34, marked)
    with Review(open_session(path), "boss") as review:
        [item] = review_queue(review.study)
        correct(path)
        review.refresh()
        review.rule(review.study.outcome(item), CurationAnswer.of(EDITED, (span(THEN_CY),)), 1)
        assert review.refresh(same_edition=False)
        assert review.study.outcome(item).ruling.spans == (span(*shifted([THEN_CY])),)
    assert gold(path) == shifted([BOB, THEN_CY])
    assert not review_queue(load_study(open_session(path)))
    with Desk(open_session(path), "lee") as desk:
        edit(desk, 40, (40, 42, "ORG"))
    assert [item.id for item in review_queue(load_study(open_session(path)))] == [item.id]


def test_a_corrected_text_needs_every_annotator(path):
    with pytest.raises(InputError, match="not the one that the session has from xena"):
        correct(path, {"yuri": TWO["yuri"]})
    assert len(open_session(path).batches) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to add"),
        ({"per_code": 5}, "--per-code does not apply to a session that curates spans"),
        ({"annotators": {"Yuri": [row([])]}}, "has 'yuri', and no 'Yuri'"),
    ],
)
def test_what_is_refused(path, options, message):
    with pytest.raises(InputError, match=message):
        adjudica.extend(path, **options)


def test_records_without_ids_are_known_by_their_words(tmp_path):
    def records(who, by=0):
        first = row(shifted(TWO[who], by), text="News. "[:by] + TEXT)
        return [{"text": r["text"], "spans": r["spans"]} for r in (first, row([ANN], text="Ann."))]

    path = tmp_path / "s"
    adjudica.new_curation(path, annotators={who: records(who) for who in TWO}, judges="kim")
    adjudica.import_decisions(path, taking(path, "yuri"))
    result = adjudica.extend(path, annotators={who: records(who, 6) for who in TWO})
    assert (counts(result), result["documents"]) == ([4, 0, 0, 0], {"new": 0, "corrected": 1})
    further = [{"text": "Cy left for home.", "spans": row([(0, 2, "PER")])["spans"]}]
    result = adjudica.extend(path, annotators=dict.fromkeys(TWO, further))
    assert result["documents"] == {"new": 1, "corrected": 0}


def test_a_team_folder_corrects_one_file_and_the_export_has_them_all(tmp_path):
    def write(folder, who, name, ann):
        (tmp_path / folder / who).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / who / f"{name}.txt").write_text(f"Ann met {name}.")
        (tmp_path / folder / who / f"{name}.ann").write_text(ann)

    for name in "ab":
        write("team", "xena", name, "T1\tPER 0 3\tAnn\n")
        write("team", "yuri", name, "T1\tORG 0 3\tAnn\n")
    adjudica.new_curation(path := tmp_path / "s", annotations=tmp_path / "team", judges="kim")
    adjudica.import_decisions(path, taking(path, "yuri"))
    for who in TWO:
        write("later", who, "c", "T4\tLOC 8 9\tc\n")
    write("later", "xena", "a", "T9\tORG 0 3\tAnn\n")
    assert counts(adjudica.extend(path, annotations=tmp_path / "later")) == [1, 0, 0, 1]
    for folder in "team", "later":
        shutil.rmtree(tmp_path / folder)
    adjudica.export(path, "archive", output=tmp_path / "s.zip")
    adjudica.unpack(tmp_path / "s.zip", tmp_path / "again")
    adjudica.export(tmp_path / "again", "corpus", output=tmp_path / "gold")
    written = {file.stem: file.read_text() for file in (tmp_path / "gold").glob("*.ann")}
    assert (written["a"], written["c"]) == ("T9\tORG 0 3\tAnn\n", "T4\tLOC 8 9\tc\n")
    assert written["b"].endswith("\tORG 0 3\tAnn\n")


@pytest.mark.parametrize("name", ["curation", "linked-curation"])
def test_a_session_of_format_2_keeps_every_decision(tmp_path, name):
    path = shutil.copytree(STORED / name, tmp_path / "s")
    before = adjudica.export(path, "gold"), adjudica.export(path, "decisions")
    key = json.loads((path / "batches/0001/key/key.json").read_bytes())["data"]
    copies = key["copies"]["annotators"].items()
    files = {who: [STORED / name / "batches/0001/key" / p for p in own] for who, own in copies}
    result = adjudica.extend(path, annotators=files)
    assert counts(result) == [result["items"], 0, 0, 0]
    assert (adjudica.export(path, "gold"), adjudica.export(path, "decisions")) == before


def test_a_session_of_format_2_gives_its_links_as_an_input(tmp_path):
    path = shutil.copytree(STORED / "linked-curation", tmp_path / "s")
    adjudica.import_decisions(
        path,
        taking(
            path,
            adjudica.export(path, "items")[0]["annotators"][0][0],
            open_session(path).judges[0],
        ),
    )
    adjudica.export(path, "corpus", output=(file := tmp_path / "gold.jsonl"))
    result = adjudica.agree(annotators={"gold": path, "file": file}, matcher="offsets")
    assert result["links"]["f1"]["value"] == 1
