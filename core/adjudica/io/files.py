"""A user's file, on disk, in a zip or in memory, read as bytes, text, lines, JSON or XML."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple, cast
from xml.etree.ElementTree import Element, ParseError

import msgspec

from adjudica.base import limits
from adjudica.base.errors import AmbiguousInputError, InputError, access_error
from adjudica.io.archives import ZipMember
from adjudica.io.cells import CellCleaner
from adjudica.io.options import OwnedFile, ReadOptions
from adjudica.io.sources import MemorySource, Source, source_path

_MARKED_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
"""Those with a byte-order mark. UTF-32's comes first, as it begins with UTF-16's."""
_BOM = "\ufeff"
_BLOCK_BYTES = 2**18
"""A larger block leaves the processor's cache, and is decoded at a third of the speed."""
_OTHER_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-?8)""", re.IGNORECASE)
_CORRECT_OR_EXPORT = "Correct it, or export the file again."

FOLDER = "/"
"""The ending of a folder, or of a zip whose files are listed."""
JSON_LINES = (".jsonl", ".ndjson")
JSON_COMMENTS = ("```", "//", "#")
"""The starts of the lines around JSON that was pasted from a chat, or edited by hand."""


class JsonRecord(NamedTuple):
    """A record of a JSON file."""

    place: int
    line: int | None
    value: object
    key: str | None = None
    """Its name, in a file that is one object from ids to records."""


@dataclass
class File:
    """An input file or folder, with the options by which it is to be read."""

    path: Path
    """What a message calls it. It is on disk only if `data` is None."""
    name: PurePosixPath
    """Its path inside the folder or zip that it was found in."""
    options: ReadOptions
    data: bytes | ZipMember | None = None
    """The content of data in memory, or where a file lies in a zip."""
    members: Sequence["File"] = ()
    """The files in a folder or zip, once they are listed."""
    cached_records: dict[str, list[JsonRecord]] = field(
        default_factory=dict, compare=False, repr=False
    )
    """The JSON records that were parsed already: the "sample", or the "whole" file."""
    keys: set[str] = field(default_factory=set, compare=False, repr=False)
    """The keys of its first JSON records, once they are parsed."""
    owner: str = ""
    """The input that it is read as, by which --sheet may name it."""
    memory: MemorySource | None = None

    @classmethod
    def at(
        cls, source: Source, options: ReadOptions, owner: str = "", members: Sequence["File"] = ()
    ) -> "File":
        """Return a source as a file, without opening it."""
        name, options = PurePosixPath(source.name), options.for_input(owner)
        if isinstance(source, Path):
            return cls(source, name, options, members=members, owner=owner)
        return cls(source_path(source), name, options, source.data, owner=owner, memory=source)

    @property
    def log_key(self) -> OwnedFile:
        """The key under which the log keeps what reading it had to assume."""
        return self.path, self.owner

    @property
    def is_legacy(self) -> bool:
        """Whether a session took it in before format 3, so that no later check may refuse it."""
        return self.owner in self.options.legacy_inputs

    @property
    def is_work(self) -> bool:
        """Whether it holds a session's work."""
        return bool(self.memory and self.memory.is_work)

    @property
    def in_memory(self) -> bool:
        return self.memory is not None

    @property
    def source(self) -> Source:
        """The path or the data in memory that it came from."""
        return self.memory or self.path

    @property
    def disk_path(self) -> Path:
        """Its path, or that of its copy if it was unpacked from a zip."""
        return (isinstance(self.data, ZipMember) and self.data.copy) or self.path

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.data is None else len(self.data)

    def new_cleaner(self) -> CellCleaner:
        """Return a cleaner for one reading of the cells, whose counts replace any in the log."""
        cleaner = self.options.log.cells[self.log_key] = self.options.new_cleaner()
        return cleaner

    def check_ids(self, cleaner: CellCleaner) -> None:
        """Refuse document ids that a spreadsheet rounded, once `cleaner` has seen them all."""
        is_settled = self.options.exact_ids or self.is_legacy or self.is_work
        if not is_settled and (example := cleaner.rounded_id()):
            raise AmbiguousInputError(
                f"a spreadsheet seems to have rounded the document ids, as in {example}, so "
                "different documents may share one.",
                path=self.path,
                remedy="Save the table again from its source with that column as text, or name "
                "another with --column doc_id=HEADER. If the ids are right, give --exact-ids.",
            )

    @cached_property
    def ending(self) -> str:
        """Its suffix in lower case, ignoring .gz, or FOLDER."""
        suffix = PurePosixPath(self.name.name.lower().removesuffix(".gz")).suffix
        return FOLDER if self.members or (self.data is None and self.path.is_dir()) else suffix

    @property
    def doc_id(self) -> str:
        """The id of its document. Tools name an export of news.txt news.tsv or news.txt.tsv."""
        folders = [part for part in self.name.parent.parts if not part.endswith(".zip")]
        return "/".join([*folders, self.name.stem.removesuffix(".txt")])

    def error(self, problem: str, remedy: str | None = None, line: int | None = None) -> InputError:
        """Return an error about this file, for the caller to raise."""
        return InputError(problem, path=self.path, line=line, remedy=remedy)

    def too_long(self, line: int) -> InputError:
        """Return the error for a row that is over the size limit."""
        remedy = "Check that the file has one record a line, and that its quotes are closed."
        return self.error(
            f"this row is over the limit of {limits.ROW_BYTES >> 20} MB.", remedy, line
        )

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open its bytes, unpacked if its name ends in .gz."""
        try:
            with self._open() as stream:
                yield cast(BinaryIO, stream)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.error("this is no whole gzip file.", "Copy it again.") from None
        except OSError as error:
            raise access_error(self.path, error) from None

    def _open(self) -> AbstractContextManager[object]:
        if self.data is not None:
            return io.BytesIO(self.data) if isinstance(self.data, bytes) else self.data.open()
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def blocks(self) -> Iterator[bytes]:
        """Stream its bytes, a block at a time."""
        with self.open() as stream:
            yield from iter(partial(stream.read, _BLOCK_BYTES), b"")

    def read(self) -> bytes:
        """Return all its bytes, and refuse a file that is over the size limit."""
        megabytes = limits.WHOLE_FILE_MB
        if self.size <= megabytes << 20:
            blocks = list(islice(self.blocks(), (megabytes << 20) // _BLOCK_BYTES + 1))
            if sum(map(len, blocks)) <= megabytes << 20:
                return b"".join(blocks)
        problem = f"a file of this kind may hold {megabytes} MB, and this is more."
        raise self.error(problem, "Split it, or give a table as CSV or Parquet.")

    def read_text(self) -> str:
        """Return its whole text, with the line ends untouched so that offsets hold."""
        return self.read().decode(self.encoding).removeprefix(_BOM)

    text = cached_property(read_text)

    def read_xml(self) -> Element:
        """Parse it as XML, which is decoded as any text is unless it declares a legacy encoding."""
        data = self.read()
        return parse_xml(data if _OTHER_XML_ENCODING.match(data) else self.read_text(), self.path)

    @cached_property
    def encoding(self) -> str:
        """The encoding of its byte-order mark, else UTF-8, else the one given with --encoding.

        No other is guessed, as nothing tells legacy encodings apart in text that is mostly ASCII.
        """
        if self.in_memory:
            return "utf-8"
        if isinstance(self.data, bytes) or self.size <= _BLOCK_BYTES:
            return self._find_encoding()
        known = self.options.log.encodings
        return known.get(self.log_key) or known.setdefault(self.log_key, self._find_encoding())

    def _find_encoding(self) -> str:
        with self.open() as stream:
            start = stream.read(4)
        marked = [name for name in _MARKED_ENCODINGS if start.startswith(_BOM.encode(name))][:1]
        for encoding in marked or dict.fromkeys(["utf-8", self.options.codec or "utf-8"]):
            if self._decodes_as(encoding):
                return encoding
        raise self._encoding_error(encoding, bool(marked))

    def _decoded(self, encoding: str) -> Iterator[str]:
        """Stream its text. Before raising `UnicodeError`, yield all that precedes the fault."""
        try:
            for number, text in enumerate(codecs.iterdecode(self.blocks(), encoding)):
                # Binary data and UTF-16 without its mark are often valid UTF-8.
                if not number and "\0" in text[:100]:
                    raise UnicodeError
                yield text
        except UnicodeDecodeError as error:
            yield error.object[: error.start].decode(encoding, "ignore")
            raise

    def _decodes_as(self, encoding: str) -> bool:
        try:
            deque(self._decoded(encoding), 0)
        except UnicodeError:
            return False
        return True

    def _encoding_error(self, encoding: str, is_marked: bool) -> InputError:
        feeds, returns, is_ascii = 0, 0, True
        with suppress(UnicodeError):
            for text in self._decoded(encoding):
                feeds, returns = feeds + text.count("\n"), returns + text.count("\r")
                is_ascii = is_ascii and text.isascii()
        option = "its encoding with --encoding NAME: --encoding cp1252 is usual for Excel."
        if is_marked:
            remedy = f"Its byte-order mark says that it is {encoding}, so correct this line."
        elif encoding == "utf-8" and not is_ascii:
            remedy = f"Earlier letters are UTF-8, so correct this line. Or else name {option}"
        else:
            remedy = f"Save it again as UTF-8, or name {option}"
        return self.error(f"this is not {encoding.upper()} text.", remedy, (feeds or returns) + 1)

    def lines(self, keep_ends: bool = True) -> Iterator[str]:
        """Stream a file of any size as lines, with their ends or, twice as fast, a line feed."""
        limit, newline = limits.ROW_BYTES, "" if keep_ends else None
        with (
            self.open() as stream,
            io.TextIOWrapper(stream, self.encoding, newline=newline) as text,
        ):
            for number, line in enumerate(iter(partial(text.readline, limit), ""), 1):
                if len(line) == limit:
                    raise self.too_long(number)
                yield line.removeprefix(_BOM) if number == 1 else line

    @cached_property
    def parsed(self) -> list[tuple[int, Any]]:
        """Its records, kept so that formats can look at them in turn."""
        return list(self.records())

    @cached_property
    def first_lines(self) -> list[str]:
        """Its first few non-blank lines, or none if the first is one value too long to stream."""
        self.encoding  # noqa: B018 (a file that is no text is refused here, and not let through)
        filled = (line for line in self.lines() if line.strip())
        lines: list[str] = []
        try:
            for line in islice((line for line in filled if not line.startswith(JSON_COMMENTS)), 5):
                lines.append(line.rstrip())
        except InputError:
            if lines:
                raise
        return lines

    @cached_property
    def is_json_lines(self) -> bool:
        """Whether its JSON is a value on each line, and not one value in all.

        The ending alone cannot say: tools write JSON Lines into .json, and one indented value
        into .jsonl.
        """
        first, *following = self.first_lines or [""]
        if following and first.endswith("]") and following[0].startswith("["):
            return True  # A list on each line: one value would have a comma between them.
        if not following or re.fullmatch(r"\s*(\[\s*(\{.*)?|\{)", first):
            return False
        if first.endswith(("[", "{", ",")) and not _is_object(first.removesuffix(",")):
            return all(
                map(_is_object, following[:2])
            )  # It opens one value, unless it was cut short.
        has_object = any(
            _is_object(line.removesuffix(",")) for line in (first.lstrip(), *following)
        )
        return has_object or self.ending in JSON_LINES

    def records(self) -> Iterator[tuple[int, Any]]:
        """Yield each value of JSON Lines with its line, or each of one array with its place."""
        if "parsed" in vars(self):
            yield from self.parsed
        elif self.is_json_lines:
            for number, line in enumerate(self.lines(), 1):
                if line.strip():
                    yield number, parse_json(line, self.path, number)
        elif (text := self.read_text()).strip():  # It is not kept.
            value = parse_json(text, self.path)
            start = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
            yield from enumerate(value, 1) if isinstance(value, list) else [(start, value)]


def parse_json(text: str, path: Path | str, line: int | None = None) -> Any:
    """Parse a JSON value, and refuse one that is malformed or nested too deeply."""
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Slower, but it takes NaN and half an emoji, as Python writes.
            value = json.loads(text, parse_constant=_parse_constant)
    except json.JSONDecodeError as error:
        problem = f"this is not JSON ({error.msg}, at column {error.colno})."
        raise InputError(
            problem, path=path, line=line or error.lineno, remedy=_CORRECT_OR_EXPORT
        ) from None
    except (RecursionError, ValueError):
        raise _too_deep_error(path, line) from None
    if text.count("[") + text.count("{") > limits.NESTING and _is_too_deep(value, _json_children):
        raise _too_deep_error(path, line)
    return value


def parse_xml(data: bytes | str, path: Path | str) -> Element:
    """Parse XML safely. Bytes are decoded as the XML itself declares."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        remedy = "Write out their text, and remove the <!ENTITY> lines."
        raise InputError("XML entities are not read.", path=path, remedy=remedy) from None
    except (ParseError, LookupError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else None
        raise InputError(
            f"this is not XML ({error}).", path=path, line=line, remedy=_CORRECT_OR_EXPORT
        ) from None
    if _is_too_deep(root, iter):
        raise _too_deep_error(path, None)
    return root


def _parse_constant(name: str) -> float | None:
    """Read NaN as None, as that is how pandas writes a missing value."""
    return None if name == "NaN" else float(name)


def _json_children(value: Any) -> Iterable[Any]:
    return value.values() if type(value) is dict else value if type(value) is list else ()


def _is_too_deep(root: Any, children: Callable[[Any], Iterable[Any]]) -> bool:
    level = [root]
    for _ in range(limits.NESTING + 1):
        level = [child for node in level for child in children(node)]
    return bool(level)


def _too_deep_error(path: Path | str, line: int | None) -> InputError:
    problem = f"this is nested over {limits.NESTING} deep, or holds a number without end."
    return InputError(problem, path=path, line=line, remedy="Check that it is the right file.")


def _is_object(line: str) -> bool:
    return line.startswith("{") and line.endswith("}")
