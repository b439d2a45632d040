"""What was found in a file. Its fields are the keys of `inspect`'s JSON."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.compare.corpus import MODEL
from adjudica.io.options import Layout, ReadOptions
from adjudica.io.sources import Source, source_path
from adjudica.session.folder import free_name

SHOWN = 3
"""How many events or documents are shown as read."""


class InspectRequest(NamedTuple):
    source: Source
    layout: Layout
    options: ReadOptions

    @property
    def path(self) -> Path:
        return source_path(self.source)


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
    diagnostics: Sequence[Diagnostic] = ()


def faults(entries: Iterable[tuple[Path, int | None, str]]) -> list[UnreadRecord]:
    return [UnreadRecord(str(path), line, reason) for path, line, reason in entries]


def excerpt(text: str, around: int = 0, width: int = 220) -> str:
    """Whole words, on one line."""
    start = 0 if len(text) <= width else max(0, min(around - width // 3, len(text) - width))
    words = text[start : start + width].split()
    cut_before, cut_after = start > 0, start + width < len(text)
    kept = words[cut_before : len(words) - cut_after] or words
    return " ".join(["…"] * cut_before + kept + ["…"] * cut_after)


def truncate(text: str, width: int = 60) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


TEXTS = "TEXTS"
"""Stands for documents that the user has yet to name."""


def new_events(request: InspectRequest, options: ProposedOptions, needs_documents: bool) -> str:
    words = ["--system", f"{name_of(request.path)}={request.path}"]
    if options.each:
        # A colon would otherwise end the name of a system.
        words += ["--each", f"{name_of(request.path)}:" * (":" in options.each) + options.each]
    for option, pairs in (("--column", options.columns), ("--role", options.roles)):
        words += [word for pair in pairs.items() for word in (option, "=".join(pair))]
    words += [word for code in options.exclude_codes for word in ("--exclude-code", code)]
    words += _common(request, needs_documents)
    return shlex.join(["adjudica", "new", "events", free_name(), *words, "--judge", "me"])


def agree(
    request: InspectRequest,
    has_several: bool,
    needs_documents: bool = False,
    has_tokens: bool = False,
) -> str:
    path = str(request.path)
    words = ["--annotator", f"{name_of(request.path)}={path}", "--annotator", "other=OTHER"]
    words = ["--annotations", path] if has_several else words
    words += [w for pair in request.layout.columns.items() for w in ("--column", "=".join(pair))]
    words += [] if has_tokens or find_spec(MODEL) else ["--model", "blank:en"]
    return shlex.join(["adjudica", "agree", *words, *_common(request, needs_documents)])


def agree_on_columns(request: InspectRequest, columns: Sequence[str]) -> str:
    words = []
    for number, column in enumerate(columns, 1):
        words += ["--annotator", f"a{number}={request.path}", "--column", f"a{number}:tag={column}"]
    return shlex.join(["adjudica", "agree", *words, *_common(request, needs_documents=False)])


def name_of(path: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9_]+", "-", path.name.partition(".")[0])[:24].strip("-")
    return "mine" if name in ("", "documents", "other") else name


def _common(request: InspectRequest, needs_documents: bool) -> list[str]:
    documents = request.options.documents or (TEXTS if needs_documents else None)
    words = ["--documents", str(documents)] if documents else []
    for field, header in request.options.document_columns().items():
        words += ["--column", f"documents:{field}={header}"]
    words += [word for sheet in request.options.sheets for word in ("--sheet", sheet)]
    words += (
        [] if request.options.missing is None else ["--missing", ",".join(request.options.missing)]
    )
    return words + (["--encoding", request.options.encoding] if request.options.encoding else [])
