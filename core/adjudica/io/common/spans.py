"""What every reader of spans shares: its context, and the documents that it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.files import File
from adjudica.io.options import ReadOptions
from adjudica.model.corpus import Rejected
from adjudica.model.document import Document
from adjudica.model.link import LinkKind
from adjudica.model.parse import Parse
from adjudica.model.span import Attributes, Range


class RawSpan(NamedTuple):
    """A span as a file gives it."""

    ranges: Sequence[Range]
    label: str
    line: int | None = None
    quote: str | None = None
    """The text of the ranges, in the order given."""
    layer: str | None = None
    attributes: Attributes = ()
    notes: Attributes = ()
    key: str = ""
    """Its id in the file, by which links name it."""


class RawEnd(NamedTuple):
    """An end of a link as a file gives it: the key of a span or of another link."""

    role: str
    key: str
    feature: str = ""


class RawLink(NamedTuple):
    """A link as a file gives it."""

    kind: LinkKind
    label: str
    ends: Sequence[RawEnd]
    attributes: Attributes = ()
    notes: Attributes = ()
    key: str = ""
    line: int | None = None
    layer: str | None = None
    is_unordered: bool = False
    """Whether the order of its ends means nothing, as in a set of equivalents."""


class TokenSpan(NamedTuple):
    """A span, counted in tokens."""

    start: int
    stop: int
    label: str


class SourceRecord(NamedTuple):
    """The JSON object that a document was read from, with what it takes to write it back."""

    fields: Mapping[str, object]
    spans: Sequence[RawSpan]
    """All of its spans, whichever are then selected."""
    written: Sequence[RawSpan] = ()
    """The same, with their offsets as the tool counted them."""
    span_field: str = ""


class AnnotatedDocument(NamedTuple):
    """One annotator's work on one document, with offsets in code points that fit the text."""

    text: str
    spans: Sequence[RawSpan]
    path: Path
    line: int | None = None
    annotator: str | None = None
    doc_id: str | None = None
    serial: str | None = None
    """A tool's own number in place of a `doc_id`, which another export may not share."""
    rebuilt: bool = False
    """Whether the format lost the white space between sentences."""
    parse: Parse | None = None
    """The file's own tokens and sentences."""
    file: File | None = None
    format_name: str = ""
    """The name of its format."""
    beside: Sequence[File] = ()
    """Files that belong with it, such as its text or its tool's settings."""
    is_done: bool = True
    """False where a tool exports a document whether or not the annotator worked on it."""
    unannotated: Sequence[Range] = ()
    """The stretches for which the file says that they have no annotation, not even "no span"."""
    label_fields: Sequence[str] = ()
    """In JSON: the fields that its labels were read from."""
    links: Sequence[RawLink] = ()
    record: SourceRecord = SourceRecord({}, ())


class RevisedDocument(NamedTuple):
    """A curated document to write back, with the annotator's original."""

    original: AnnotatedDocument
    """Its spans are those of the curated layer and labels, which the document's replace."""
    document: Document
    """The curated spans, with their attributes, links and notes, on the original's text."""


class SlotType(NamedTuple):
    """How a layer of WebAnno or UIMA keeps the slots of one feature."""

    link_type: str
    """The type of the structure that has a slot's role and target."""
    target_type: str = "uima.tcas.Annotation"
    is_shared: bool = False
    """In XMI: whether the slots are in an array of their own."""


@dataclass
class LayerUse:
    """The features that one layer of WebAnno or UIMA has in the files that were read."""

    features: set[str] = field(default_factory=set)
    candidates: set[str] = field(default_factory=set)
    """The features that could hold a label."""
    taken: set[str] = field(default_factory=set)
    """The features that a label was read from."""
    sources: dict[str, set[str]] = field(default_factory=dict)
    """Those features by label."""
    several: set[str] = field(default_factory=set)
    """The features that take several values."""
    slots: dict[str, SlotType] = field(default_factory=dict)
    relations: dict[str, "LayerUse"] = field(default_factory=dict)
    """The relation layers that end on its spans, by their full names."""
    chain_type: str = ""
    """If its spans are the members of chains: the type of those."""


@dataclass
class SpanContext:
    """How some inputs' spans are to be read, and what their readers have to report."""

    options: ReadOptions
    find_text: Callable[[str], tuple[str, str] | None]
    """Gives the id and text of a document in the option `documents`."""
    files: Mapping[Path, File] = field(default_factory=dict)
    """The files of the folder or zip that is being read."""
    columns: dict[str, str] = field(default_factory=dict)
    owner: str = ""
    """The annotator whose files are being read."""
    is_system: bool = False
    """Whether that is a system against gold, which takes the predictions of a file with both."""
    rejected: list[Rejected] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    questions: list[Diagnostic] = field(default_factory=list)
    bad_tags: list[Rejected] = field(default_factory=list)
    """The rows whose tag cannot be read. Reading goes on, so that one error can list them all."""
    uncurated: set[str] = field(default_factory=set)
    """What the files hold beside the spans that are read, such as "relations" or "layer POS"."""
    curated: set[str] = field(default_factory=set)
    """What is read, in the same words: a shared file has one annotator's column beside another's.
    """
    layers: dict[str, LayerUse] = field(default_factory=dict)
    """The span layers that were met, by their full names."""
    maybe_unread: dict[str, Sequence[str]] = field(default_factory=dict)
    """By annotator, the documents that count as empty though they may never have been opened."""
    first_input: Sequence[AnnotatedDocument] = ()
    """The documents of the input that was read first, whose texts a model's bare output lacks."""
    versions: Sequence[AnnotatedDocument] = ()
    """For a writer: every annotator's documents, which show the layers that the originals lack."""
    unread: dict[tuple[Path, object, str], int] = field(default_factory=dict)
    """How many spans are not read: by file, place in it, and words such as "in predictions"."""

    def count_unread(self, path: Path, place: object, what: str, count: int) -> None:
        """Record how many spans at one place in a file are not read.

        A file may be read for several annotators, so the lowest count holds.
        """
        self.unread[path, place, what] = min(count, self.unread.get((path, place, what), count))

    def warn(self, code: str, message: str, option: str | None = None) -> None:
        """Add a diagnostic."""
        self.diagnostics.append(Diagnostic(code, message, option))

    def ask(self, code: str, problem: str, remedy: str, option: str) -> None:
        """Record a doubt that only the user can settle. Reading goes on, and then stops for it."""
        self.questions.append(Diagnostic(code, f"{problem}\n{remedy}", option))

    def reject(self, path: Path, line: int | None, reason: str) -> None:
        """Reject a file, a document or a span, with the reason."""
        self.rejected.append(Rejected(path, line, reason))
