"""A curation of events, as format 2 wrote it."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.curation.draft import CuratorDraft, GoldEventDraft
from adjudica.tasks.kinds import open_session


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    stored = Path(__file__).with_name("format-2") / "event-curation"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


def test_it_opens_whole(cli, expected):
    assert "is sound" in cli("check", "settled").out
    for table in ("items", "decisions", "gold"):
        rows = json.loads(
            json.dumps(adjudica.export("settled", table, lone_documents=table == "gold"))
        )
        for row, stored in zip(rows, expected[table], strict=True):
            assert row.items() >= stored.items()


def test_its_gold_keeps_its_coverage(cli, expected):
    cli("export", "settled", "corpus", "-o", "gold.jsonl", "--lone-documents")
    assert [*map(json.loads, Path("gold.jsonl").read_text().splitlines())] == expected["corpus"]


def test_the_document_that_one_annotator_had_is_not_agreed_and_scores_nobody():
    assert "late" not in {row["doc_id"] for row in adjudica.export("settled", "gold")}
    report = adjudica.report("settled")
    assert report["annotators"]["bob"]["predicted"] == 2
    assert "accepted as they are" not in " ".join(report["warnings"])


def test_a_curators_change_to_that_document_keeps_it_in_the_gold():
    with Desk(open_session("settled"), "kim") as desk:
        scratch = GoldEventDraft(CuratorDraft(desk), "late", None)
        scratch.revise([], 1)
        scratch.finish(1)
    adjudica.export("settled", "corpus", output="gold.jsonl")
    rows = map(json.loads, Path("gold.jsonl").read_text().splitlines())
    assert {row["doc_id"]: row["events"] for row in rows}["late"] == []


def test_an_amendment_is_found_again_and_taken_back():
    with Desk(open_session("settled"), "kim") as desk:
        scratch = GoldEventDraft(CuratorDraft(desk), "port", None)
        scratch.revise([each for each in scratch.answer.events if each.type != "010"], 1)
        scratch.finish(1)
        assert not any(part.answer.verdict for part in desk.parts)
    assert "added" not in {row["basis"] for row in adjudica.export("settled", "gold")}
