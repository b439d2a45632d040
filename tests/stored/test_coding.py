"""Coding sessions of events and of spans, as format 2 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.coding.draft import CoderDraft
from adjudica.tasks.kinds import open_session

SESSIONS = {"cameo": "events", "plover": "events", "labels": "spans"}


@pytest.fixture(autouse=True)
def expected(cli, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-2") / "coding", tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("session", "what"), SESSIONS.items())
def test_a_session_opens_whole(expected, session, what):
    assert adjudica.check(session)["sound"]
    for judge in ("ann", "bo", None):
        assert adjudica.export(session, what, judge=judge) == expected[session][judge or "settled"]
    [pair] = adjudica.report(session)["coder_pairs"]
    assert pair["f1"]["value"] == pytest.approx(expected[session]["f1"])


@pytest.mark.parametrize("session", SESSIONS)
def test_a_half_coded_document_resumes_and_its_parts_keep_their_names(session):
    with Desk(open_session(session), "ann") as desk:
        draft = CoderDraft(desk)
        assert (draft.item.doc_id, draft.place, len(draft.answer.annotations)) == ("talks", 20, 1)
        draft.revise([], 5)
        assert not draft.answer.annotations
