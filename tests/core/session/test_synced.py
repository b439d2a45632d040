"""Sessions in folders that sync tools and file managers have been through."""

import shutil
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

import adjudica
from adjudica.base.errors import StorageError
from adjudica.io.folders import list_files
from adjudica.io.options import ReadOptions
from adjudica.session import team
from adjudica.session.batches import Batch
from adjudica.session.create import extend_session
from adjudica.session.exchange.packets import merge, pack
from adjudica.session.folder import Roster
from adjudica.session.judging.desk import Desk
from adjudica.session.ledger import original_journal
from adjudica.store.disk import read_sealed, write_sealed
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import open_session
from tests.core.session.work import judge, verdicts

COPIES = {
    "Dropbox": "{} (Ann's conflicted copy 2025-01-02)",
    "Syncthing": "{}.sync-conflict-20250102-093612-ABCDEFG",
    "Nextcloud": "{} (conflicted copy 2025-01-02 093612)",
    "ownCloud": "{}_conflict-20250102-093612",
    "OneDrive": "{}-LAPTOP-4F2",
    "Google Drive": "{} (1)",
    "by hand": "Copy of {}",
}
LITTER = ["._items.json", "._judge-ann.jsonl", ".DS_Store", "Thumbs.db", "desktop.ini"]


def strew(top):
    for folder in [top, *filter(Path.is_dir, top.rglob("*"))]:
        (folder / "__MACOSX").mkdir()
        for name in [*LITTER, "__MACOSX/._x"]:
            (folder / name).write_bytes(b"\x00\x05\x16\x07\xff\n")


def fork(session, name):
    """Two verdicts in the journal, and three more in its copy alone."""
    journal = session.journals / "judge-ann.jsonl"
    judge(session, "ann", "yy")
    older = journal.read_bytes()
    judge(session, "ann", "nnn")
    copy = journal.rename(journal.with_stem(name.format(journal.stem)))
    journal.write_bytes(older)
    return copy


@pytest.mark.parametrize("name", COPIES.values(), ids=COPIES)
def test_a_conflicted_journal_counts_and_its_items_are_not_asked_again(pair, tmp_path, name):
    packet = pack(pair, "ann", tmp_path / "packet")
    fork(packet, name)
    with Desk(packet, "ann") as desk:
        assert (desk.item.id, desk.left) == ("i5", 5)
        desk.step(-1)
        desk.decide(replace(desk.answer, verdict="garbled"), 1)
    assert merge(pair, [packet.path]) == 6
    assert [*verdicts(pair).values()] == [*["correct"] * 2, *["incorrect"] * 2, "garbled"]


def test_a_copy_is_of_the_judge_whose_name_fits_best():
    judges = ["ann", "anna", "Ann-Marie", "Ann Lee"]
    for stem in ("judge-ann", "judge-anna", "judge-ann-marie", "judge-ann%20lee", "merges"):
        for name in ("{}", *COPIES.values()):
            assert original_journal(f"{name.format(stem)}.jsonl", judges) == f"{stem}.jsonl"


def test_check_says_what_only_a_copy_holds_and_repair_takes_it_in(cli, pair):
    copy = fork(pair, COPIES["Dropbox"])
    assert "with 3 records of its own" in cli("check", pair.path).err
    assert adjudica.check(pair.path, repair=True)["conflicted_copies"] == {str(copy): 0}
    copy.unlink()
    assert len(verdicts(pair)) == 5


@pytest.mark.parametrize("name", COPIES.values(), ids=COPIES)
def test_copies_of_other_files_are_harmless_unless_they_differ(pair, name):
    batch = pair.batches[0]
    shutil.copytree(batch, batch.with_name(name.format(batch.name)))
    for path in (pair.path / "session.json", batch / "key/key.json", batch / "items.json"):
        copy = shutil.copy(path, path.with_stem(name.format(path.stem)))
    assert [*adjudica.check(pair.path)["conflicted_copies"].values()] == [0] * 4
    write_sealed(copy, [])
    [problem] = adjudica.check(pair.path)["problems"]
    assert "conflicted copy differs from items.json" in problem
    assert len(open_session(pair.path).items) == 10


def test_a_merge_does_not_pass_over_a_second_folder_of_journals(pair, tmp_path):
    packet = pack(pair, "ann", tmp_path / "packet")
    judge(packet, "ann", "y")
    packet.journals.rename(packet.path / "journals (1)")
    packet.journals.mkdir()
    with pytest.raises(StorageError, match="conflicted copy differs from journals"):
        merge(pair, [packet.path])


@pytest.mark.parametrize(("lost", "new_items"), [(0, 1), (1, 1), (1, 0), (1, "as first released")])
def test_a_missing_key_is_named_and_no_older_one_stands_in(cli, pair, lost, new_items):
    items = [replace(pair.items["i0"], id="new", order=(99,))] * bool(new_items)
    session = team.add_judge(extend_session(pair, Batch(items, key=pair.key_as(EventKey))), "cy")
    if new_items == "as first released":
        for path in session.path.glob("batches/*/team.json"):
            write_sealed(path, replace(read_sealed(path, Roster), keyed=None))
    assert adjudica.check(session.path)["sound"]
    shutil.rmtree(key := session.batches[lost] / "key")
    assert f"{key}: is missing" in cli("check", session.path, expect=1).err
    assert (f"{key}: is missing" in cli("report", session.path, expect=lost).err) == bool(lost)
    judge(session, "ann", "y")


def test_litter_changes_no_session_packet_or_archive(cli, pair, tmp_path):
    (tmp_path / "packet").mkdir()
    (tmp_path / "packet/.DS_Store").touch()
    packet = pack(pair, "ann", tmp_path / "packet")
    strew(pair.path)
    strew(packet.path)
    judge(packet, "ann", "yn")
    assert merge(pair, [pack(pair, "ann", packet.path).path]) == 2
    assert all(adjudica.check(each.path)["sound"] for each in (pair, packet))
    cli("export", pair.path, "archive", "-o", "own.zip")
    with zipfile.ZipFile("own.zip") as archive:
        assert not {Path(name).name for name in archive.namelist()} & {*LITTER, "__MACOSX"}
    shutil.make_archive("by-hand", "zip", tmp_path, pair.path.name)
    for name in ("own", "by-hand"):
        cli("unpack", f"{name}.zip", f"./{name}")
        assert verdicts(open_session(Path(name))) == verdicts(pair)


def test_no_archive_is_written_that_would_not_unpack(pair, tmp_path):
    session = extend_session(pair, Batch(key=pair.key_as(EventKey)))
    shutil.rmtree(session.key_folders[0])
    with pytest.raises(StorageError, match=r"0001.key: is missing"):
        adjudica.export(session.path, "archive", output=tmp_path / "backup.zip")
    assert not (tmp_path / "backup.zip").exists()


def test_litter_is_no_input(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").touch()
    strew(folder)
    zipped = Path(shutil.make_archive(str(tmp_path / "texts"), "zip", folder))
    for path in (folder, zipped):
        assert [str(file.name) for file in list_files(path, ReadOptions())] == ["a.txt"]
