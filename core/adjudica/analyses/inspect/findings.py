"""What was found in a file. Its fields are the keys of `inspect`'s JSON."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from adjudica.formats.shared.events import Layout

SHOWN = 3
"""How many events or documents are shown as read."""


class InspectRequest(NamedTuple):
    path: Path
    layout: Layout
    documents: Path | None = None
    document_columns: Mapping[str, str] = {}
    encoding: str | None = None
    sheets: Sequence[str] = ()
    missing: Sequence[str] | None = None


class QuotedWords(Struct, frozen=True, omit_defaults=True):
    text: str
    role: str | None = None
    start: int | None = None
    end: int | None = None
    event: str | None = None
    """The type of the event that fills the role."""


class ExampleRecord(Struct, frozen=True, omit_defaults=True):
    """An event, or a document with its first spans."""

    doc_id: str
    text: str
    """The words around it."""
    type: str | None = None
    trigger: QuotedWords | None = None
    arguments: Sequence[QuotedWords] | None = None
    modifiers: Sequence[str] = ()
    spans: Sequence[QuotedWords] | None = None


class UnreadRecord(Struct, frozen=True):
    file: str
    line: int | None
    reason: str


class SampledPath(Struct, frozen=True):
    """A path or a numbered column, with some of its values."""

    where: str
    header: str | None
    values: Sequence[str]


class ProposedOptions(Struct, frozen=True, omit_defaults=True):
    """The keywords with which `new_events` reads the file as it was read here."""

    each: str | None = None
    columns: Mapping[str, str] = {}
    roles: Mapping[str, str] = {}
    exclude_codes: Sequence[str] = ()


class Inspection(Struct, frozen=True, kw_only=True):
    kind: Literal["events", "spans", "documents", "parses", "table", "unknown"]
    format: str
    counts: Mapping[str, int]
    complete: bool = True
    """False if only the start of a long file was read."""
    types: Mapping[str, int] = {}
    """Of events, or the labels of spans."""
    roles: Mapping[str, int] = {}
    annotators: Mapping[str, int] = {}
    first: Sequence[ExampleRecord] = ()
    set_aside: Sequence[UnreadRecord] = ()
    paths: Sequence[SampledPath] = ()
    options: ProposedOptions = ProposedOptions()
    proposed: bool = False
    """Whether the options are a guess that was tried, and not the user's."""
    needs_documents: bool = False
    advice: str = ""
    command: str | None = None
    warnings: Sequence[str] = ()


def faults(entries: Iterable[tuple[Path, int | None, str]]) -> list[UnreadRecord]:
    return [UnreadRecord(str(path), line, reason) for path, line, reason in entries]


def excerpt(text: str, around: int = 0, width: int = 220) -> str:
    """Whole words, on one line."""
    start = 0 if len(text) <= width else max(0, min(around - width // 3, len(text) - width))
    words = text[start : start + width].split()
    cut_before, cut_after = start > 0, start + width < len(text)
    kept = words[cut_before : len(words) - cut_after] or words
    return " ".join(["…"] * cut_before + kept + ["…"] * cut_after)
