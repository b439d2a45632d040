"""A user's file, on disk or in a zip, as bytes, text, lines or JSON records."""

import codecs
import gzip
import io
import json
import logging
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple, cast
from xml.etree.ElementTree import Element, ParseError

import msgspec

from adjudica.base import limits
from adjudica.base.errors import InputError, listing
from adjudica.base.held import is_held

_DEFAULT = "windows-1252"
_ANY_BYTES = "latin-1"
"""It never fails, so with it last the library neither asks a detector nor replaces characters."""
_SAVE = "Save it again as UTF-8 text"

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of an empty file.


@dataclass(frozen=True)
class Decoding:
    encoding: str | None = None
    doubtful: set[str] = field(default_factory=set)
    """The files that may have been read in the wrong encoding."""

    @property
    def warnings(self) -> list[str]:
        files = listing(sorted(self.doubtful), 3)
        warning = (
            f"{files}: over {limits.DECODED_MB} MB, so read as {self.encoding} with no check for "
            "Unicode. If accents look wrong, change or leave out --encoding."
            if self.encoding
            else f"{files}: not UTF-8, so read as Windows-1252. If accents look wrong, name the "
            "encoding with --encoding, such as cp1250. With utf-8, it finds a stray byte."
        )
        return [warning] if files else []


_CURRENT: ContextVar[Decoding] = ContextVar("decoding")


@contextmanager
def decoding(encoding: str | None) -> Iterator[Decoding]:
    """Within the block, files that are not Unicode are read in this encoding."""
    try:
        "".encode(encoding or _DEFAULT)  # Unlike a look-up, this refuses base64 and its kin.
    except (LookupError, ValueError):
        remedy = "Give a name such as utf-8, cp1250, cp1251, mac-roman or shift-jis."
        raise InputError(f"--encoding: {encoding!r} is no known encoding.", remedy=remedy) from None
    token = _CURRENT.set(Decoding(codecs.lookup(encoding).name if encoding else None))
    try:
        yield _CURRENT.get()
    finally:
        _CURRENT.reset(token)


def decode(data: bytes, path: Path | str) -> str:
    return text_and_encoding(data, path)[0]


def text_and_encoding(data: bytes, path: Path | str) -> tuple[str, str]:
    """By its byte-order mark, else as UTF-8, else in the encoding given. Line ends are kept."""
    from bs4.dammit import UnicodeDammit

    current = _CURRENT.get(Decoding())
    other = current.encoding or _DEFAULT
    uncopied = cast(bytes, memoryview(data))  # Else cutting off a byte-order mark copies it all.
    found = UnicodeDammit(uncopied, user_encodings=["utf-8", other, _ANY_BYTES])
    text, taken = found.unicode_markup or "", found.original_encoding or "utf-8"
    marked = found.detector.sniffed_encoding
    if "\0" in text[:100]:
        raise InputError("this is not text in a known encoding.", path=path, remedy=f"{_SAVE}.")
    if taken == _ANY_BYTES or marked not in (None, taken):
        line = str(data, marked or other, "replace").partition("\ufffd")[0].count("\n") + 1
        remedy = f"{_SAVE}." if marked else f"{_SAVE}, or name its encoding with --encoding."
        names = marked or current.encoding or "UTF-8 or Windows-1252"
        raise InputError(f"this is not {names} text.", path=path, line=line, remedy=remedy)
    if taken == _DEFAULT:
        current.doubtful.add(str(path))
    return text, taken


def assumed_encoding(path: Path) -> str:
    """That of a file too large to decode whole. A copy of data in memory is always UTF-8."""
    if is_held(path):
        return "utf-8"
    current = _CURRENT.get(Decoding())
    if current.encoding not in (None, "utf-8"):
        current.doubtful.add(str(path))
    return current.encoding or "utf-8"


_AGAIN = "Correct it, or export the file again."


def parse_json(text: str, path: Path | str, line: int | None = None) -> Any:
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Slower, but it takes NaN and half an emoji, as Python writes.
            value = json.loads(text, parse_constant=_constant)
    except json.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg}, at column {error.colno})."
        raise InputError(problem, path=path, line=line or error.lineno, remedy=_AGAIN) from None
    except (RecursionError, ValueError):
        raise _too_deep(path, line) from None
    if text.count("[") + text.count("{") > limits.NESTING and _is_too_deep(value, _json_children):
        raise _too_deep(path, line)
    return value


def parse_xml(data: bytes, path: Path | str) -> Element:
    """From bytes, since XML declares its own encoding."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        remedy = "Write out their text, and remove the <!ENTITY> lines."
        raise InputError("XML entities are not read.", path=path, remedy=remedy) from None
    except (ParseError, LookupError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else None
        raise InputError(
            f"this is not XML ({error}).", path=path, line=line, remedy=_AGAIN
        ) from None
    if _is_too_deep(root, iter):
        raise _too_deep(path, None)
    return root


def _constant(name: str) -> float | None:
    """NaN is how pandas writes no value."""
    return None if name == "NaN" else float(name)


def _json_children(value: Any) -> Iterable[Any]:
    return value.values() if type(value) is dict else value if type(value) is list else ()


def _is_too_deep(root: Any, children: Callable[[Any], Iterable[Any]]) -> bool:
    level = [root]
    for _ in range(limits.NESTING + 1):
        level = [child for node in level for child in children(node)]
    return bool(level)


def _too_deep(path: Path | str, line: int | None) -> InputError:
    problem = f"this is nested over {limits.NESTING} deep, or holds a number without end."
    return InputError(problem, path=path, line=line, remedy="Check that it is the right file.")


FOLDER = "/"
"""The ending of a folder, or of a zip whose files are listed."""
JSON_LINES = (".jsonl", ".ndjson")


class JsonRecord(NamedTuple):
    """A record of a JSON file."""

    place: int
    line: int | None
    value: object
    key: str | None = None
    """Its name, in a file that is one object from ids to records."""


@dataclass
class File:
    path: Path
    """What a message calls it."""
    name: PurePosixPath
    """From the folder or zip that it was found in."""
    data: bytes | None = None
    """The content of a file in a zip."""
    members: Sequence["File"] = ()
    """The files in a folder or zip, once they are listed."""
    kept: dict[str, list[JsonRecord]] = field(default_factory=dict, compare=False, repr=False)
    """JSON records that were parsed already."""
    keys: set[str] = field(default_factory=set, compare=False, repr=False)
    """Those of its first JSON records, once they are parsed."""
    owner: str = ""
    """The input that it is read as, by which --sheet may name it."""

    @classmethod
    def at(cls, path: Path, members: Sequence["File"] = (), owner: str = "") -> "File":
        return cls(path, PurePosixPath(path.name), members=members, owner=owner)

    @property
    def whose(self) -> tuple[Path, str]:
        return self.path, self.owner

    @cached_property
    def ending(self) -> str:
        own = PurePosixPath(self.name.name.lower().removesuffix(".gz")).suffix
        return FOLDER if self.members or (self.data is None and self.path.is_dir()) else own

    @property
    def doc_id(self) -> str:
        """Tools name an export of news.txt either news.tsv or news.txt.tsv."""
        folders = [part for part in self.name.parent.parts if not part.endswith(".zip")]
        return "/".join([*folders, self.name.stem.removesuffix(".txt")])

    def error(self, problem: str, remedy: str | None = None, line: int | None = None) -> InputError:
        return InputError(problem, path=self.path, line=line, remedy=remedy)

    def too_long(self, line: int) -> InputError:
        remedy = "Check that the file has one record a line, and that its quotes are closed."
        return self.error(
            f"this row is over the limit of {limits.ROW_BYTES >> 20} MB.", remedy, line
        )

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Its bytes, unpacked if its name ends in .gz."""
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        try:
            with opener(self.path, "rb") if self.data is None else io.BytesIO(self.data) as stream:
                yield cast(BinaryIO, stream)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.error("this is no whole gzip file.", "Copy it again.") from None
        except OSError as error:
            remedy = "Check the name and its access."
            raise self.error(f"cannot read it: {error.strerror}.", remedy) from None

    def _up_to(self, megabytes: int) -> bytes | None:
        with self.open() as stream:
            if isinstance(stream, io.BufferedReader) and self.path.stat().st_size > megabytes << 20:
                return None
            blocks = list(islice(iter(partial(stream.read, 2**20), b""), megabytes + 1))
        return None if sum(map(len, blocks)) > megabytes * 2**20 else b"".join(blocks)

    def read(self) -> bytes:
        if (data := self._up_to(limits.WHOLE_FILE_MB)) is None:
            problem = f"a file of this kind may hold {limits.WHOLE_FILE_MB} MB, and this is more."
            raise self.error(problem, "Split it, or give a table as CSV or Parquet.")
        return data

    @cached_property
    def text(self) -> str:
        """With its line ends untouched, so that offsets hold."""
        text, self.encoding = text_and_encoding(self.read(), self.path)
        return text

    @cached_property
    def encoding(self) -> str:
        """The text is not kept: several tables' would not fit in memory beside DuckDB."""
        data = self._up_to(limits.DECODED_MB)
        return (
            assumed_encoding(self.path) if data is None else text_and_encoding(data, self.path)[1]
        )

    def lines(self, own_ends: bool = True) -> Iterator[str]:
        """Stream a file of any size as lines, with their ends or, twice as fast, a line feed."""
        number, most, ends = 0, limits.ROW_BYTES, "" if own_ends else None
        with self.open() as stream, io.TextIOWrapper(stream, self.encoding, newline=ends) as text:
            try:
                for number, line in enumerate(iter(partial(text.readline, most), ""), 1):
                    if len(line) == most:
                        raise self.too_long(number)
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError:
                problem = f"at or soon after this line, the text is not {self.encoding}."
                remedy = f"Over {limits.DECODED_MB} MB, name a file's encoding with --encoding."
                raise self.error(problem, remedy, number + 1) from None

    @cached_property
    def parsed(self) -> list[tuple[int, Any]]:
        """Its records, kept so that formats can look at them in turn."""
        return list(self.records())

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each value of JSON Lines with its line, or each element of one array with its place."""
        if "parsed" in vars(self):
            yield from self.parsed
            return
        streamed = self.ending in JSON_LINES
        text = "" if streamed else decode(self.read(), self.path)  # Too large to keep.
        lines = enumerate(self.lines() if streamed else text.split("\n"), 1)
        filled = (each for each in lines if each[1].strip())
        head = list(islice(filled, 2))
        first = head[0][1].strip() if len(head) > 1 else "["
        # Tools write JSON Lines into .json, and one indented value into .jsonl.
        if first[0] + first[-1] == "{}" or (streamed and first[-1] not in "[{,"):
            for number, line in chain(head, filled):
                if len(line) > limits.ROW_BYTES:
                    raise self.too_long(number)
                yield number, parse_json(line, self.path, number)
        elif head:
            value = parse_json(text or self.text, self.path)
            yield from enumerate(value, 1) if isinstance(value, list) else [(head[0][0], value)]


def read_text(path: Path) -> str:
    return File.at(path).text


def text_lines(path: Path) -> Iterator[str]:
    return File.at(path).lines()


def json_records(path: Path) -> Iterator[tuple[int, Any]]:
    return File.at(path).records()
