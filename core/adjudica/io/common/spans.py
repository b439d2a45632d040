"""What readers of spans are given and what they hand back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.model.corpus import Rejected
from adjudica.model.document import Document
from adjudica.model.parse import Parse
from adjudica.model.span import Range


class RawSpan(NamedTuple):
    """A span as a file gives it."""

    ranges: Sequence[Range]
    label: str
    line: int | None = None
    quote: str | None = None
    """The text of the ranges, in the order given."""
    layer: str | None = None


class TokenSpan(NamedTuple):
    """A span, counted in tokens."""

    start: int
    stop: int
    label: str


class AnnotatedDocument(NamedTuple):
    """One annotator's work on one document, with offsets in code points that fit the text."""

    text: str
    marks: Sequence[RawSpan]
    path: Path
    line: int | None = None
    annotator: str | None = None
    doc_id: str | None = None
    serial: str | None = None
    """In place of a `doc_id`: a tool's own number, which another export may not share."""
    rebuilt: bool = False
    """Whether the format lost the white space between sentences."""
    parse: Parse | None = None
    """The file's own tokens and sentences."""
    file: File | None = None
    form: str = ""
    """The name of its format."""
    beside: Sequence[File] = ()
    """Files that belong with it, such as its text or its tool's settings."""
    is_done: bool = True
    """False where a tool exports a document whether or not the annotator worked on it."""


class RevisedDocument(NamedTuple):
    """A document to write back, beside the sheet that it came in as."""

    sheet: AnnotatedDocument
    """Its marks are those of the curated layer and labels, which the document's spans replace."""
    document: Document
    """On the sheet's own text."""


@dataclass
class LayerUse:
    features: set[str] = field(default_factory=set)
    candidates: set[str] = field(default_factory=set)
    """The features that could hold a label."""
    taken: set[str] = field(default_factory=set)
    """Those that a label was read from."""


@dataclass
class SpanContext:
    """How some inputs' spans are to be read, and what their readers have to report."""

    options: ReadOptions
    find_text: Callable[[str], tuple[str, str] | None]
    """Gives the id and text of a document in the option `documents`."""
    files: Mapping[Path, File] = field(default_factory=dict)
    """Those of the folder or zip that is being read."""
    columns: dict[str, str] = field(default_factory=dict)
    owner: str = ""
    """The annotator whose files are being read."""
    set_aside: list[Rejected] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    uncurated: set[str] = field(default_factory=set)
    """What the files hold beside the spans that are read, such as "relations" or "layer POS"."""
    curated: set[str] = field(default_factory=set)
    """Likewise what is read: in a shared file, one annotator's column lies beside another's."""
    layers: dict[str, LayerUse] = field(default_factory=dict)
    """The span layers that were met, by their full names."""
    unread: dict[tuple[Path, object, str], int] = field(default_factory=dict)
    """How many spans are not read: by file, place in it, and words such as "in predictions"."""

    def leave(self, path: Path, place: object, what: str, count: int) -> None:
        """A file may be read for several annotators. What any of them counts as 0 is read."""
        self.unread[path, place, what] = min(count, self.unread.get((path, place, what), count))

    def warn(self, code: str, message: str, option: str | None = None) -> None:
        self.diagnostics.append(Diagnostic(code, message, option))

    def skip(self, path: Path, line: int | None, reason: str) -> None:
        self.set_aside.append(Rejected(path, line, reason))
