import gzip
import zipfile

import pytest

import adjudica
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.support.reading import file_at

TABLE = "doc_id,code,source,target,text\nd1,042,Rząd,Sejm,Rząd visited the Sejm.\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("cp1250", "Rząd"), ("Windows-1252", "€"), ("shift-jis", "東京"), ("utf-16-le", "Kraków")],
)
def test_a_given_encoding_is_for_files_that_are_not_unicode(tmp_path, name, text):
    marked = ["utf-8-sig", "utf-16", "utf-32"]
    for data in [*map(text.encode, [name, "utf-8", *marked]), f"\ufeff{text}".encode("utf-16-be")]:
        (path := tmp_path / "t.txt").write_bytes(data)
        file = file_at(path, encoding=name)
        assert [file.text] == list(file.lines()) == [text]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        (None, b"a\r\nb\r\nc\xe9\r\n", "line 3: this is not UTF-8 text.\n.*--encoding cp1252"),
        (None, b"a\rb\xe9\r", "line 2: "),
        (None, b"a\nb\xc3", "line 2: "),
        (None, "\ufffd é\n\n".encode() + b"\x92", "line 3: .*\nEarlier letters are UTF-8"),
        ("cp1252", b"\xe9\n\x81\n", "line 2: this is not CP1252 text.\n.*--encoding"),
        ("cp1252", b"\xef\xbb\xbfa\n\xe9", "line 2: this is not UTF-8 text.\nIts byte-order"),
        (None, "a,b".encode("utf-16-le"), "line 1: .*\n.*--encoding"),
        ("utf-16", b"\xe9a", "line 1: "),
    ],
)
def test_no_encoding_is_guessed(tmp_path, name, data, message):
    (path := tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        file_at(path, encoding=name).read_text()


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match=f"--encoding: '{name}'"):
        ReadOptions(encoding=name)


def test_the_first_accent_may_come_late(tmp_path):
    (path := tmp_path / "t.csv").write_bytes((b"x" * 1023 + b"\n") * 3000 + b"\xe9")
    assert list(file_at(path, encoding="cp1252").lines())[-1] == "é"
    with pytest.raises(InputError, match="line 3001: "):
        next(file_at(path).lines())


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip", "folder"])
def test_a_table_needs_its_encoding_wherever_it_lies(tmp_path, name):
    data = TABLE.encode("cp1250")
    (tmp_path / "folder").mkdir()
    for path in ("a.csv", "folder/a.csv"):
        (tmp_path / path).write_bytes(data)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(data))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", data)
    systems = {"a": tmp_path / name}
    with pytest.raises(InputError, match=r"a.csv(.gz)?, line 2: .*\n.*--encoding"):
        adjudica.new_events(tmp_path / "s", systems=systems, judges=["ann"])
    adjudica.new_events(tmp_path / "s", systems=systems, judges=["ann"], encoding="cp1250")
    assert [row["source"] for row in adjudica.export(tmp_path / "s", "items")] == ["Rząd"]


def test_an_added_system_has_an_encoding_of_its_own(tmp_path):
    (tmp_path / "a.csv").write_bytes(TABLE.encode("cp1250"))
    (tmp_path / "b.csv").write_bytes(TABLE.replace("Rząd", "Дума").encode("cp1251"))
    session = tmp_path / "s"
    adjudica.new_events(session, systems={"a": tmp_path / "a.csv"}, judges=["x"], encoding="cp1250")
    adjudica.extend(session, systems={"b": tmp_path / "b.csv"}, encoding="cp1251")
    adjudica.extend(session, per_code="all")
    assert {row["source"] for row in adjudica.export(session, "items")} == {"Rząd", "Дума"}


@pytest.mark.parametrize(
    ("declared", "given"), [("", "cp1250"), ("UTF-8", "cp1250"), ("cp1250", None)]
)
def test_xml_is_read_as_it_declares_or_as_told(tmp_path, declared, given):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' * bool(declared)
    (path := tmp_path / "t.xml").write_bytes(f"{declaration}<a>Rząd</a>".encode("cp1250"))
    assert file_at(path, encoding=given).read_xml().text == "Rząd"


def test_data_in_memory_is_unicode():
    rows = [{"text": "Rząd fell.", "events": [{"type": "Fall", "arguments": {"Who": "Rząd"}}]}]
    result = adjudica.inspect(rows, encoding="cp1250")
    assert (result["first"][0]["text"], result["warnings"]) == ("Rząd fell.", [])
