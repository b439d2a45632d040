"""What a format module declares. The class of a format says what its files hold."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.common.events import EventContext
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.tables import OutputTable, RawTable, TableRequest
from adjudica.io.files import File
from adjudica.model.corpus import DocumentRecord
from adjudica.model.document import Document
from adjudica.model.parse import Word

ANY_ENDING = "*"
"""The ending that stands for every one that no other format of the same class has."""
STRUCTURE = ("attributes", "relations", "events", "chains", "notes")
"""All that a corpus can have beside its spans."""


@dataclass(frozen=True)
class Format:
    """A file format, and how to recognise its files."""

    name: str
    """Its name, as a user would call it."""
    endings: Sequence[str]
    fits: Callable[[File], bool] = field(default=lambda _: True, kw_only=True)
    """Says whether a file is of this format. It is asked only of one with a listed ending."""


@dataclass(frozen=True)
class TableFormat(Format):
    """A format of tables, such as CSV or Parquet."""

    read: Callable[[File, TableRequest], RawTable]
    writers: Mapping[str, Callable[[Path, OutputTable], None]] = field(default_factory=dict)
    """The writer for each ending that can be written."""


@dataclass(frozen=True)
class SpanFormat(Format):
    """A format of documents with annotated spans."""

    read: Callable[[File, SpanContext], Iterable[AnnotatedDocument]]
    key: str = field(default="", kw_only=True)
    """What `export corpus --format` calls it, if it can be written."""
    write: Callable[[Path, Sequence[Document]], Sequence[Diagnostic] | None] | None = field(
        default=None, kw_only=True
    )
    """Writes the documents to a file, or into a folder if each is a file. It may give notices."""
    rewrite: Callable[[Path, Sequence[RevisedDocument], SpanContext], None] | None = field(
        default=None, kw_only=True
    )
    """Writes as `write` does, but keeps all else that the original files hold."""
    holds: Collection[str] = field(default=(), kw_only=True)
    """What of `STRUCTURE` it can be given to write."""
    one_document: bool = False
    """Whether each file is a document, named by the file."""


@dataclass(frozen=True)
class TextFormat(Format):
    """A format of plain documents or sentences."""

    read: Callable[[File], Iterable[Document]]
    by_sentence: bool = False
    """Whether each text is a sentence, with an id such as STORY_4."""


@dataclass(frozen=True)
class EventFormat(Format):
    """A format of documents with events."""

    read: Callable[[File, EventContext], Iterable[DocumentRecord]]
    has_relations: bool = field(default=False, kw_only=True)
    """Whether its files may hold relations beside events, which `--each relations` then chooses."""


@dataclass(frozen=True)
class ParseFormat(Format):
    """A format of syntactic parses."""

    read: Callable[[File], tuple[list[list[Word]], bool]]
    """Gives the sentences, and whether they have trees or are only tokenised."""
