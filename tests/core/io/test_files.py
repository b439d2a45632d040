import gzip
import io
import tracemalloc
import zipfile

import pytest

from adjudica.base import limits
from adjudica.base.errors import AdjudicaError, InputError
from adjudica.base.outputs import atomic_file
from adjudica.io.archives import extract_zip, zip_members
from adjudica.io.files import parse_json, parse_xml
from adjudica.io.folders import list_files
from adjudica.io.options import ReadOptions
from tests.support.reading import file_at


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_line_ends_in_any_usual_encoding(tmp_path, encoding):
    (path := tmp_path / "t.txt").write_bytes("“Zoë”\r\npaid €5\n".encode(encoding))
    assert file_at(path, encoding="cp1252").text == "“Zoë”\r\npaid €5\n"


@pytest.mark.parametrize("depth", [limits.NESTING + 5, 100_000])
def test_nesting_past_the_limit_is_refused(depth):
    with pytest.raises(InputError, match="nested"):
        parse_json("[" * depth + "]" * depth, "t.json")
    with pytest.raises(InputError, match="nested"):
        parse_xml(b"<a>" * depth + b"</a>" * depth, "t.xml")


def test_gzip_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_MB", 1)
    (path := tmp_path / "t.txt.gz").write_bytes(gzip.compress(b"x" * (2**20 + 1)))
    with pytest.raises(InputError, match="may hold 1 MB"):
        file_at(path).read_text()


def test_xml_resolves_no_entity(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{private.as_uri()}">]><a>&e;</a>'
    with pytest.raises(InputError, match="entities are not read"):
        parse_xml(xml.encode(), "t.xml")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def write():
        with atomic_file(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    (path := tmp_path / "t.txt").write_text("old")
    with pytest.raises(AdjudicaError, match="No space left"):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("name", ["../out", "a/../../out", "/out", "..\\out", "C:\\out"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    (path := tmp_path / "t.zip").write_bytes(zipped({name: "x"}))
    with pytest.raises(InputError, match="outside itself"):
        extract_zip(path, tmp_path / "folder")
    assert list(tmp_path.iterdir()) == [path]


def test_inner_archives_are_read_and_count_towards_the_limit(tmp_path, monkeypatch):
    inner = zipped({"a.txt": "x" * 6000})
    (path := tmp_path / "t.zip").write_bytes(zipped({"one.zip": inner, "two.zip": inner}))
    assert [str(name) for name, _ in zip_members(path)] == ["one.zip/a.txt", "two.zip/a.txt"]
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 10_000)
    with pytest.raises(InputError, match="expands past the limit"):
        list(zip_members(path))


def test_a_zip_unpacks_only_the_files_that_are_read(tmp_path):
    (path := tmp_path / "t.zip").write_bytes(zipped({"a.txt": "x", "film.mp4": bytes(20 * 2**20)}))
    tracemalloc.start()
    text, film = list_files(path, ReadOptions())
    assert (text.text, film.size) == ("x", 20 * 2**20)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * 2**20


def test_a_zip_that_is_saved_again_is_read_again(tmp_path):
    for text in ("first", "the second"):
        (path := tmp_path / "t.zip").write_bytes(zipped({"a.txt": text}))
        assert [file.text for file in list_files(path, ReadOptions())] == [text]


def test_a_damaged_member_is_refused_when_it_is_read(tmp_path):
    data = bytearray(zipped({"a.txt": "abc" * 100}))
    data[37] ^= 0xFF
    (path := tmp_path / "t.zip").write_bytes(data)
    with pytest.raises(InputError, match="no whole zip file"):
        [file.text for file in list_files(path, ReadOptions())]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    ("text", "is_lines"),
    [
        ('{"a": 1}\n{"a": 2}\n', True),
        ('{"a": 1},\n{"a": 2},\n', True),
        ('```json\n{"a": 1}\n{"a": 2}\n```\n', True),
        ('{"a": 1,\n{"a": 2}\n{"a": 3}\n', True),
        ('{"a": 1}\n', False),
        ('[\n{"a": 1},\n{"a": 2}\n]\n', False),
        ('{\n  "a": 1\n}\n', False),
        ('{"documents": [\n{"a": 1},\n{"a": 2}\n]}\n', False),
    ],
)
def test_the_content_says_whether_json_is_lines(tmp_path, name, text, is_lines):
    (tmp_path / name).write_text(text)
    assert file_at(tmp_path / name).is_json_lines is is_lines
