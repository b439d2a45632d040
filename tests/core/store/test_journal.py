import errno
import os

import pytest
from tinydb import where

from adjudica.base.errors import SessionError, StorageError
from adjudica.store.database import JournalDB
from adjudica.store.journal import Journal, JournalEntry, JournalReader

DOCUMENTS = [{"n": 1}, {"n": 2, "note": "é 東京\n"}, {"n": 3, "note": "the last"}]
ENTRIES = [JournalEntry("t", [document]) for document in DOCUMENTS]


@pytest.fixture
def path(tmp_path):
    journal = Journal(tmp_path / "ann.jsonl", "ann")
    for entry in ENTRIES:
        journal.append(entry)
    journal.close()
    return journal.path


def test_a_cut_at_any_byte_of_the_last_record_leaves_all_earlier_ones(path):
    whole = path.read_bytes()
    start = whole.rindex(b"\n", 0, -1) + 1
    for end in range(start, len(whole)):
        path.write_bytes(whole[:end])
        kept = ENTRIES if end == len(whole) - 1 else ENTRIES[:2]
        journal = Journal(path, "ann")
        assert journal.entries == kept
        assert journal.dropped_torn_line == (start < end < len(whole) - 1)
        journal.append(JournalEntry("t", [{"n": 4}]))
        journal.close()
        assert JournalReader(path).read_new() == [*kept, JournalEntry("t", [{"n": 4}])]


def test_damage_to_any_earlier_byte_is_named_and_nothing_is_discarded(path):
    whole = path.read_bytes()
    for place in range(whole.index(b"\n") + 1, whole.rindex(b"\n", 0, -1)):
        damaged = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        path.write_bytes(damaged)
        with pytest.raises(StorageError, match="line 2: this record is damaged"):
            Journal(path, "ann")
        assert path.read_bytes() == damaged


def test_a_second_writer_is_refused_until_the_first_closes(path):
    first = Journal(path, "ann")
    with pytest.raises(SessionError, match="ann is already at work"):
        Journal(path, "ann")
    first.close()
    assert Journal(path, "ann").entries == ENTRIES


def test_a_write_that_is_not_synced_leaves_no_trace(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    journal = Journal(path, "ann")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(StorageError, match="No space left"):
            journal.append(JournalEntry("t", [{"n": "lost"}]))
    journal.append(JournalEntry("t", [{"n": 4}]))
    assert JournalReader(path).read_new() == [*ENTRIES, JournalEntry("t", [{"n": 4}])]


def test_writing_to_a_deleted_journal_fails(path):
    journal = Journal(path, "ann")
    path.unlink()
    with pytest.raises(StorageError):
        journal.append(JournalEntry("t", [{"n": 4}]))


def test_a_reader_takes_only_what_is_new(path):
    reader = JournalReader(path)
    assert reader.read_new() == ENTRIES
    Journal(path, "ann").append(JournalEntry("t", [{"n": 4}]))
    assert (reader.read_new(), reader.read_new()) == ([JournalEntry("t", [{"n": 4}])], [])


def test_tinydb_queries_work_and_updates_are_refused(tmp_path):
    with JournalDB(tmp_path / "ann.jsonl", "ann") as database:
        assert database.table("t").insert_multiple(DOCUMENTS) == [1, 2, 3]
    with JournalDB(tmp_path / "ann.jsonl", "ann") as database:
        table = database.table("t")
        assert table.search(where("n") > 2) == DOCUMENTS[2:]
        table.insert({"n": 4})
        assert table.count(where("n") > 2) == 2
        with pytest.raises(StorageError, match="only grows"):
            table.update({"n": 0})
