import logging

import pytest
from bs4 import dammit

import adjudica
from adjudica.base import limits
from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.files import File, decode
from adjudica.io.options import ReadOptions
from tests.support.reading import file_at


@pytest.fixture(autouse=True)
def _no_detector_and_no_log(monkeypatch, caplog):
    monkeypatch.setattr(dammit, "_chardet_dammit", lambda _: pytest.fail("A detector was asked."))
    yield
    assert not [
        record for record in caplog.get_records("call") if record.levelno >= logging.WARNING
    ]


def test_one_warning_names_every_file_that_was_not_unicode():
    options = ReadOptions(encoding=None)
    assert (
        decode("é".encode(), "fine.csv", options)[0]
        == decode("é".encode("utf-16"), "wide.csv", options)[0]
        == "é"
    )
    assert (
        decode(b"", "empty.csv", options)[0]
        == decode(b"\xef\xbb\xbf", "marked.csv", options)[0]
        == ""
    )
    assert messages(options.diagnostics()) == []
    assert [decode(b"\xe9", name, options)[0] for name in ("a.csv", "b.csv", "a.csv")] == ["é"] * 3
    [warning] = messages(options.diagnostics())
    assert warning.startswith("a.csv, b.csv: ")
    assert "Windows-1252" in warning
    assert "--encoding" in warning


@pytest.mark.parametrize(
    ("name", "text"),
    [("cp1250", "Rząd"), ("Windows-1252", "€"), ("latin-1", "é"), ("shift-jis", "東京")],
)
def test_a_given_encoding_is_for_files_that_are_not_unicode(name, text):
    options = ReadOptions(encoding=name)
    assert (
        decode(text.encode(name), "a", options)[0] == decode(text.encode(), "b", options)[0] == text
    )
    assert messages(options.diagnostics()) == []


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
    with pytest.raises(InputError, match=message):
        decode(data, "a.csv", ReadOptions(encoding=name))


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match=f"--encoding: '{name}'"):
        ReadOptions(encoding=name)


def test_the_first_accent_may_come_late(tmp_path):
    (path := tmp_path / "t.csv").write_bytes((b"x" * 1023 + b"\n") * 21 * 1024 + b"\xe9")
    assert list(file_at(path).lines())[-1] == "é"


def test_a_file_too_large_to_decode_whole_is_taken_as_told(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DECODED_MB", 0)
    (path := tmp_path / "t.csv").write_bytes("Rząd".encode("cp1250"))
    with pytest.raises(InputError, match=r"not utf-8.\n.*--encoding"):
        list(file_at(path).lines())
    options = ReadOptions(encoding="cp1250")
    assert list(File.at(path, options).lines()) == ["Rząd"]
    [warning] = messages(options.diagnostics())
    assert "t.csv: over 0 MB, so read as cp1250" in warning


def test_a_large_copy_of_data_in_memory_is_unicode(monkeypatch):
    monkeypatch.setattr(limits, "DECODED_MB", 0)
    rows = [{"text": "Rząd fell.", "events": [{"type": "Fall", "arguments": {"Who": "Rząd"}}]}]
    result = adjudica.inspect(rows, encoding="cp1250")
    assert (result["first"][0]["text"], result["warnings"]) == ("Rząd fell.", [])
