"""What `inspect` finds in a file, and the commands that it suggests next.

The fields of these structs are the keys of its JSON.
"""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.compare.corpus import MODEL
from adjudica.io.options import DOCUMENTS, Layout, ReadOptions
from adjudica.io.sources import Source, source_path
from adjudica.session.folder import suggest_session_name

N_EXAMPLES = 3
"""How many events or documents are shown as read."""


TEXTS_PLACEHOLDER = "TEXTS"
"""Stands for documents that the user has yet to name."""


class InspectRequest(NamedTuple):
    """The file to inspect, and the options with which to read it."""

    source: Source
    layout: Layout
    options: ReadOptions

    @property
    def path(self) -> Path:
        return source_path(self.source)


class QuotedWords(Struct, frozen=True, omit_defaults=True):
    """The words of a trigger, an argument or a span, with any offsets."""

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
    """A record that could not be read, and why."""

    file: str
    line: int | None
    reason: str


class SampledPath(Struct, frozen=True):
    """A path or a numbered column, with some of its values."""

    where: str
    header: str | None
    values: Sequence[str]


class ProposedOptions(Struct, frozen=True, omit_defaults=True):
    """The keywords with which `new_events_command` reads the file as it was read here."""

    each: str | None = None
    columns: Mapping[str, str] = {}
    roles: Mapping[str, str] = {}
    exclude_codes: Sequence[str] = ()


class Inspection(Struct, frozen=True, kw_only=True):
    """What a file is and holds, and what to do with it next."""

    kind: Literal["events", "spans", "documents", "parses", "table", "unknown"]
    format: str
    counts: Mapping[str, int]
    complete: bool = True
    """False if only the start of a long file was read."""
    types: Mapping[str, int] = {}
    """The count of each event type or span label."""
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


def unread_records(entries: Iterable[tuple[Path, int | None, str]]) -> list[UnreadRecord]:
    return [UnreadRecord(str(path), line, reason) for path, line, reason in entries]


def excerpt(text: str, around: int = 0, width: int = 220) -> str:
    """Return about `width` characters around an offset, as whole words on one line."""
    start = 0 if len(text) <= width else max(0, min(around - width // 3, len(text) - width))
    words = text[start : start + width].split()
    cut_before, cut_after = start > 0, start + width < len(text)
    whole_words = words[cut_before : len(words) - cut_after] or words
    return " ".join(["…"] * cut_before + whole_words + ["…"] * cut_after)


def truncate(text: str, width: int = 60) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def new_events_command(
    request: InspectRequest, options: ProposedOptions, needs_documents: bool
) -> str:
    """Return the command that makes a session of the file's events."""
    words = ["--system", f"{suggest_name(request.path)}={request.path}"]
    if options.each:
        # A colon would otherwise end the name of a system.
        words += ["--each", f"{suggest_name(request.path)}:" * (":" in options.each) + options.each]
    for option, pairs in (("--column", options.columns), ("--role", options.roles)):
        words += [word for pair in pairs.items() for word in (option, "=".join(pair))]
    words += [word for code in options.exclude_codes for word in ("--exclude-code", code)]
    words += _read_arguments(request, needs_documents)
    return shlex.join(
        ["adjudica", "new", "events", suggest_session_name(), *words, "--judge", "me"]
    )


def score_command(request: InspectRequest) -> str:
    """Return the command that scores a system against the file's gold."""
    words = ["--gold", f"gold={request.path}", "--system", "other=OTHER"]
    for option, pairs in (("--column", request.layout.columns), ("--role", request.layout.roles)):
        words += [word for name, at in pairs.items() for word in (option, f"gold:{name}={at}")]
    return shlex.join(["adjudica", "score", "events", *words, *_read_arguments(request, False)])


def agree_command(
    request: InspectRequest,
    has_several: bool,
    needs_documents: bool = False,
    has_tokens: bool = False,
) -> str:
    """Return the command that measures agreement on the file's spans."""
    path = str(request.path)
    words = ["--annotator", f"{suggest_name(request.path)}={path}", "--annotator", "other=OTHER"]
    words = ["--annotations", path] if has_several else words
    words += [w for pair in request.layout.columns.items() for w in ("--column", "=".join(pair))]
    words += [] if has_tokens or find_spec(MODEL) else ["--model", "blank:en"]
    return shlex.join(["adjudica", "agree", *words, *_read_arguments(request, needs_documents)])


def agree_on_events_command(request: InspectRequest) -> str:
    """Return the command that measures agreement on a team's events."""
    layout, words = request.layout, ["--annotations", str(request.path), "--events"]
    words += ["--each", layout.each] if layout.each else []
    for option, pairs in (("--column", layout.columns), ("--role", layout.roles)):
        words += [word for pair in pairs.items() for word in (option, "=".join(pair))]
    return shlex.join(["adjudica", "agree", *words, *_read_arguments(request, False)])


def agree_on_columns_command(request: InspectRequest, columns: Sequence[str]) -> str:
    """Return the command that compares tag columns as if each were an annotator's."""
    words = []
    for number, column in enumerate(columns, 1):
        name = column if column.isidentifier() and column != DOCUMENTS else f"a{number}"
        words += ["--annotator", f"{name}={request.path}", "--column", f"{name}:tag={column}"]
    return shlex.join(
        ["adjudica", "agree", *words, *_read_arguments(request, needs_documents=False)]
    )


def suggest_name(path: Path) -> str:
    """Return a name for a system or annotator, made from the name of its file."""
    name = re.sub(r"[^A-Za-z0-9_]+", "-", path.name.partition(".")[0])[:24].strip("-")
    return "mine" if name in ("", "documents", "other") else name


def _read_arguments(request: InspectRequest, needs_documents: bool) -> list[str]:
    documents = request.options.documents or (TEXTS_PLACEHOLDER if needs_documents else None)
    words = ["--documents", str(documents)] if documents else []
    for field, header in request.options.document_columns().items():
        words += ["--column", f"documents:{field}={header}"]
    words += [word for sheet in request.options.sheets for word in ("--sheet", sheet)]
    words += (
        [] if request.options.missing is None else ["--missing", ",".join(request.options.missing)]
    )
    words += ["--exact-ids"] * request.options.exact_ids
    words += ["--ignore-unread"] * request.options.ignore_unread
    return words + (["--encoding", request.options.encoding] if request.options.encoding else [])
