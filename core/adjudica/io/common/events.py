"""What readers of events are given, and what they hand back."""

import re
import unicodedata
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from adjudica.io.common.table_reading import Remarks
from adjudica.model.document import Document
from adjudica.model.span import Span

_NO_WORD = re.compile(r"-[lr][rsc]b-|[\W_]")
UNTYPED = "Event"
"""The type of an event that has none."""


@dataclass(frozen=True)
class Layout:
    """Where the user says that things stand. WHERE is a header, a column number or a JMESPath."""

    each: str | None = None
    """Leads from a record to its events."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The WHERE of each field."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The WHERE of each role."""
    side: Literal["system", "gold"] = "system"
    """Which events to take from a file that holds predictions beside gold."""
    owner: str = field(default="", compare=False)
    """The name of the system or coder."""


class Rejected(NamedTuple):
    """A record, or one event of it, that cannot be read."""

    path: Path
    line: int | None
    reason: str


class UnreadableError(Exception):
    """Sets one record or event aside. It reads as one of the phrases below, a colon and detail."""


NOT_JSON = "not JSON"
BAD_RECORD = "malformed record"
BAD_EVENT = "malformed event"
BAD_ROW = "malformed row"
NO_DOCUMENT = "no document"


@dataclass
class EventContext:
    layout: Layout = field(default_factory=Layout)
    only: Container[int] | None = None
    """The places of the records that are wanted. A reader need not parse the others."""
    rejected: list[Rejected] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """What the user should be warned of."""
    remarks: Remarks = field(default_factory=Remarks)
    in_doubt: bool = False
    """Whether the wanted records would have been refused or warned of, were they the whole file."""


class EventRecord(Struct, frozen=True, gc=False):
    """A document, or a window or sentence of one, with its events.

    Spans count code points of the document's text, which is as a person would read it. That text
    is empty where the file has none, and its `parse` has the sentences where the file gives them.
    With no text, spans are as the file states them, and nothing has checked them.
    """

    document: Document
    place: int
    """Grows down the input, and is the same each time that it is read."""
    path: Path
    line: int | None
    sentence_number: int | None = None
    """As the file states it."""


def document_id(stated: str | int | None, text: str) -> str:
    """With no id a text is its own document, however it was spaced, cased or tokenised."""
    if stated is not None and (name := str(stated).strip()) and name != text.strip():
        return name
    if not text.strip():
        raise UnreadableError(f"{NO_DOCUMENT}: it has neither a doc_id nor a text")
    words = _NO_WORD.sub("", unicodedata.normalize("NFC", text).casefold())
    return f"text-{blake2b(words.encode(), digest_size=6).hexdigest()}"


def span_at(text: str, words: str, start: int | None, end: int | None = None) -> Span | None:
    """The place that a file states, if the words really stand there."""
    if start is None or start < 0 or not words:
        return None
    end = start + len(words) if end is None else end
    fits = text[start:end] == words and end <= len(text) if text else start < end
    return Span(((start, end),)) if fits else None
