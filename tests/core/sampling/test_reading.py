import hashlib
import random
import zipfile
from contextlib import nullcontext

import pytest
from msgspec.structs import replace

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from adjudica.io.tables import sql
from adjudica.model.event import actor_and_agent
from adjudica.sampling.sizes import DrawSize
from adjudica.tasks.events.build.create import Design
from adjudica.tasks.events.key import EventKey
from tests.core.tasks.events.pooling import as_large, event, pool, read, set_aside, write_rows


def coded(*codes):
    return [event(f"d{n}", code=code) for n, code in enumerate(codes)]


def test_every_row_is_used_or_listed_with_its_line_and_reason(tmp_path):
    rows = [
        event(text="Two\nlines."),
        event(source="IRAN", text="two  lines"),
        event("d2", code="0211"),
        event("d3", code=""),
        event("", code="190"),
        event("d4", text=""),
        event("d5", 7),
        event("d6", target=""),
    ]
    options = ReadOptions(first_sentences=6, exclude_codes=["021"])
    session = pool(tmp_path, {"a": rows}, options=options).session
    assert len(session.items) == session.key_as(EventKey).systems["a"].used == 2
    assert set_aside(session) == [
        ("a", 4, "repeat"),
        ("a", 5, "excluded code"),
        ("a", 6, "no code"),
        ("a", 7, "no document id"),
        ("a", 8, "no sentence text"),
        ("a", 9, "after the first sentences"),
    ]


def test_a_malformed_row_is_accounted_for(tmp_path):
    path = write_rows(tmp_path / "a.csv", [event(f"d{n}") for n in range(20)])
    path.write_text(path.read_text() + "d9,1,042,Iran,Iraq,Too,many,fields\n")
    assert set_aside(pool(tmp_path, {"a": [path]}).session) == [("a", 22, "malformed row")]


def test_the_hashes_are_md5_so_no_machine_or_version_changes_them(tmp_path):
    systems = {"a": [event(text="Iran, at last!")]}
    [hashes], _ = read(tmp_path, systems, "fingerprint, key, verbatim")
    texts = b"d1 iranatlast 042 iran iraq", b"d1 042 iran iraq"
    texts = (*(text.replace(b" ", b"\x1f") for text in texts), b"Iran, at last!")
    assert hashes == tuple(int.from_bytes(hashlib.md5(t).digest()[:8], "little") for t in texts)


def test_equal_sentences_under_different_numbers_are_different_events(tmp_path):
    rows = [event(sentence_number=n, text="Iran visited Iraq.") for n in (5, 2, 5, "")]
    rows_read, pool = read(tmp_path, {"a": rows}, "sentence_number, fingerprint")
    assert [number for number, _ in rows_read] == [5, 2]
    assert len({fingerprint for _, fingerprint in rows_read}) == 2
    assert pool.accounts["a"].set_aside == {"repeat": 2}


@pytest.mark.parametrize(
    ("source", "agent", "expected"),
    [
        ("Iraq", "Military", ("Military (Iraq)", "Iraq", "Military")),
        ("Military (Iraq)", "", ("Military (Iraq)", "Iraq", "Military")),
        ("Military (Iraq)", "Military", ("Military (Iraq)", "Iraq", "Military")),
        ("ISRMIL", "MIL", ("ISRMIL", "ISRMIL", None)),
        ("ISR", "MIL", ("MIL (ISR)", "ISR", "MIL")),
        ("", "", ("", None, None)),
    ],
)
def test_an_agent_is_said_once(tmp_path, source, agent, expected):
    rows = [event(source=source, source_agent=agent)]
    [(shown,)] = read(tmp_path, {"a": rows}, "source")[0]
    assert (shown, *(part or None for part in actor_and_agent(shown))) == expected


@pytest.mark.parametrize(
    ("written", "codes", "notice"),
    [
        (["020", "20"], ["020", "20"], None),
        (["08", "14", "190"], ["08", "14", "190"], None),
        (["42", "190", "211"], ["042", "190", "0211"], "restored the codes of 2 rows"),
        (["42.0", "190.0"], ["042", "190"], "restored"),
    ],
)
def test_codes_that_are_certain(tmp_path, written, codes, notice):
    rows_read, pool = read(tmp_path, {"a": coded(*written)}, "code")
    assert [code for (code,) in rows_read] == codes
    assert [notice in text for text in messages(pool.diagnostics)] == ([True] if notice else [])


@pytest.mark.parametrize(
    "written", [["20", "42"], ["20", "190"], ["20", "42", "010"], ["20.0"], ["20", "10"]]
)
def test_a_code_that_may_have_lost_its_zero_is_refused_by_name(tmp_path, written):
    with pytest.raises(InputError, match=r"\(20 or 020\)"):
        read(tmp_path, {"a": coded(*written)}, "code")


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ({"top_level_codes": True}, ["20", "10", "042"]),
        ({"lost_zeros": ["a"]}, ["020", "010", "042"]),
    ],
)
def test_an_option_says_what_20_is(tmp_path, options, codes):
    systems = {"a": coded("20", "10.0", "42"), "b": coded("020", "20")}
    rows_read, _ = read(tmp_path, systems, "code", **options)
    assert [code for (code,) in rows_read] == [*codes, "020", "20"]


def test_an_unknown_code_is_named_and_can_be_left_out(tmp_path):
    systems = {"a": coded("042", "13y", "13y")}
    with pytest.raises(InputError, match=r"line 3: CAMEO has no code '13y' \(2 rows\)"):
        read(tmp_path, systems, "code")
    assert read(tmp_path, systems, "code", exclude_codes=["13y"])[0] == [("042",)]


def test_a_stratum_or_top_level_code_is_excluded_with_its_subcodes(tmp_path):
    systems = {"a": coded("010", "012", "180", "193", "042")}
    assert read(tmp_path, systems, "code", exclude_codes=["01", "18/19"])[0] == [("042",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude_codes": ["42"]}, "no code '42'"),
        ({"columns": {"b:code": "x"}}, "no input is named 'b'"),
        ({"columns": {"kode": "x"}}, "no field 'kode'"),
        ({"sentence_bases": {"a": 1}}, "line 2: This sentence number is lower"),
    ],
)
def test_a_slip_in_an_option_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, {"a": [event(sentence_number=0)]}, "code", **options)


def test_a_sentence_0_shows_that_a_system_counts_from_0(tmp_path):
    rows = [event(sentence_number=n) for n in (2, 1, 0)]
    rows_read, pool = read(
        tmp_path, {"a": rows, "b": rows[:2]}, "sentence_number", first_sentences=2
    )
    assert rows_read == [(2,), (1,), (2,), (1,)]
    assert messages(pool.diagnostics) == [
        "a has a sentence 0, so its sentences are taken to count from 0."
    ]


def test_the_sentence_is_shared_when_only_one_system_numbers(tmp_path):
    unnumbered = write_rows(tmp_path / "b.csv", [event()], without=["sentence_number"])
    (first, second), _ = read(tmp_path, {"a": [event()], "b": [unnumbered]}, "sentence")
    assert first == second


def test_systems_that_share_no_document_get_a_warning(tmp_path):
    _, pool = read(tmp_path, {"a": [event("x")], "b": [event("y")]}, "code")
    assert "a and b share no document" in messages(pool.diagnostics)[0]


def untidy_events(seed):
    """Few keys, and sentences that are other, equal, equal but for their marks, or no text."""
    chance = random.Random(seed)
    texts = ["Iran came.", "iran  came .", "-LRB- Iran came", "Peru left.", "\u0416 - 3", "...", ""]
    return [
        event(
            chance.choice(["d1", " d2", "d3", "d4", "d5", "d6", ""]),
            chance.choice([1, 1, 2, 3, ""]),
            chance.choice(["042", "190", "190", ""]),
            chance.choice(["Iran", "IRAN", "Peru", "Mali", *["NA"] * (seed % 2)]),
            text=chance.choice(texts),
            score=chance.random(),
        )
        for _ in range(120)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_large_pool_gives_the_session_of_a_small_one(tmp_path, seed):
    systems = {"a": untidy_events(seed), "b": untidy_events(seed + 10)}
    design = Design(DrawSize(per_code=8))
    small = pool(tmp_path, systems, "small", design=design).session
    with as_large():
        large = pool(tmp_path, systems, "large", design=design).session
    assert (large.items, set_aside(large)) == (small.items, set_aside(small))
    for name, system in large.key_as(EventKey).systems.items():
        whole = small.key_as(EventKey).systems[name]
        assert system.digest != whole.digest
        assert replace(system, digest=whole.digest, fingerprints=whole.fingerprints) == whole


@pytest.mark.parametrize("size", [nullcontext, as_large])
def test_a_zipped_table_gives_the_session_of_the_table(tmp_path, size):
    path = write_rows(tmp_path / "events.csv", untidy_events(0))
    with zipfile.ZipFile(archive := tmp_path / "run.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(path, "run/events.csv")
        zipped.writestr("run/model.bin", bytes(10))
    with size():
        plain, packed = (pool(tmp_path, {"a": [p]}, p.stem).session for p in (path, archive))
    assert (packed.items, set_aside(packed)) == (plain.items, set_aside(plain))
    assert packed.key_as(EventKey).systems == plain.key_as(EventKey).systems
    listed = (packed.batches[-1] / "key" / "set-aside.csv").read_text("utf-8")
    assert str(archive / "run" / "events.csv") in listed


@pytest.mark.parametrize("code", ["042", "Visit"])
@pytest.mark.parametrize("beside_records", [False, True])
def test_a_zipped_table_that_is_read_twice_is_warned_of_once(tmp_path, code, beside_records):
    path = write_rows(tmp_path / "events.csv", [event(code=code), event("d2", "N/A", code)])
    with zipfile.ZipFile(archive := tmp_path / "run.zip", "w") as zipped:
        zipped.write(path, path.name)
    (folder := tmp_path / "other").mkdir()
    write_rows(folder / "events.csv", [event(code=code)])
    session = pool(tmp_path, {"a": [archive]} | ({"b": [folder]} if beside_records else {})).session
    assert [notice.code for notice in session.diagnostics].count("missing-values") == 1


@pytest.mark.parametrize("seed", range(2))
def test_a_large_pool_has_the_events_of_a_small_one(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(sql, "_MAX_COPIED_ROWS", 1000 * seed)
    systems, columns = {"a": untidy_events(seed)}, "row - min(row) OVER (), key, fingerprint"
    small, _ = read(tmp_path, systems, columns)
    with as_large():
        assert read(tmp_path, systems, columns)[0] == small
    assert len({fingerprint for *_, fingerprint in small}) == len(small)
