"""The one place where bytes become text."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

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
