import logging

import pytest
from bs4 import dammit

import adjudica
from adjudica.base import limits
from adjudica.base.errors import InputError
from adjudica.io.files import decode, decoding, text_lines


@pytest.fixture(autouse=True)
def _no_detector_and_no_log(monkeypatch, caplog):
    monkeypatch.setattr(dammit, "_chardet_dammit", lambda _: pytest.fail("A detector was asked."))
    yield
    assert not [each for each in caplog.get_records("call") if each.levelno >= logging.WARNING]


def test_one_warning_names_every_file_that_was_not_unicode():
    with decoding(None) as state:
        assert decode("é".encode(), "fine.csv") == decode("é".encode("utf-16"), "wide.csv") == "é"
        assert decode(b"", "empty.csv") == decode(b"\xef\xbb\xbf", "marked.csv") == ""
        assert state.warnings == []
        assert [decode(b"\xe9", name) for name in ("a.csv", "b.csv", "a.csv")] == ["é"] * 3
    [warning] = state.warnings
    assert warning.startswith("a.csv, b.csv: ")
    assert "Windows-1252" in warning
    assert "--encoding" in warning


@pytest.mark.parametrize(
    ("name", "text"),
    [("cp1250", "Rząd"), ("Windows-1252", "€"), ("latin-1", "é"), ("shift-jis", "東京")],
)
def test_a_given_encoding_is_for_files_that_are_not_unicode(name, text):
    with decoding(name) as state:
        assert decode(text.encode(name), "a") == decode(text.encode(), "b") == text
    assert state.warnings == []


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("utf-8", b"a\nb\nc\xe9\n", "line 3: this is not utf-8 text.\n.*--encoding"),
        (None, b"a\n\x81\n", "line 2: .* Windows-1252 text.\n.*--encoding"),
        (None, b"\xef\xbb\xbfa\n\xe9", "line 2: this is not utf-8"),
        (None, bytes(range(256)), "not text in a known encoding"),
    ],
)
def test_no_other_encoding_is_guessed(name, data, message):
    with decoding(name), pytest.raises(InputError, match=message):
        decode(data, "a.csv")


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match=f"--encoding: '{name}'"), decoding(name):
        pass


def test_the_first_accent_may_come_late(tmp_path):
    (path := tmp_path / "t.csv").write_bytes((b"x" * 1023 + b"\n") * 21 * 1024 + b"\xe9")
    assert list(text_lines(path))[-1] == "é"


def test_a_file_too_large_to_decode_whole_is_taken_as_told(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DECODED_MB", 0)
    (path := tmp_path / "t.csv").write_bytes("Rząd".encode("cp1250"))
    with pytest.raises(InputError, match=r"not utf-8.\n.*--encoding"):
        list(text_lines(path))
    with decoding("cp1250") as state:
        assert list(text_lines(path)) == ["Rząd"]
    [warning] = state.warnings
    assert "t.csv: over 0 MB, so read as cp1250" in warning


def test_a_large_copy_of_data_in_memory_is_unicode(monkeypatch):
    monkeypatch.setattr(limits, "DECODED_MB", 0)
    rows = [{"text": "Rząd fell.", "events": [{"type": "Fall", "arguments": {"Who": "Rząd"}}]}]
    found = adjudica.inspect(rows, encoding="cp1250")
    assert (found["first"][0]["text"], found["warnings"]) == ("Rząd fell.", [])
