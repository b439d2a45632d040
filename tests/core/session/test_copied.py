"""A session that git, or a tool like it, has copied without its empty folders."""

import shutil
import stat

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.tasks.coding.kind import DONE, CodingAnswer
from adjudica.tasks.kinds import open_session


@pytest.fixture
def copied(tmp_path):
    path = tmp_path / "s"
    adjudica.new_coding(path, documents={"d": "Ann left."}, labels="PER", judges="kim")
    (path / "journals").rmdir()
    return path


def test_it_is_read_without_being_written_to(copied):
    assert adjudica.report(copied)["progress"]["judged"] == 0
    adjudica.export(copied, "archive", output=copied.with_name("s.zip"))
    assert not (copied / "journals").exists()


def test_it_is_judged(copied):
    with Desk(open_session(copied), "kim") as desk:
        desk.decide(CodingAnswer(DONE), 1)
    assert adjudica.report(copied)["progress"]["judged"] == 1
    assert stat.S_IMODE((copied / "journals").stat().st_mode) == 0o700


def test_its_packet_merges(copied):
    adjudica.pack(copied, judge="kim", output=(packet := copied.with_name("packet")))
    shutil.rmtree(packet / "journals")
    adjudica.merge(copied, [packet])
    assert adjudica.report(copied)["progress"]["judged"] == 0
