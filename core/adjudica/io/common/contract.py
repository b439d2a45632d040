"""What a format module declares. Its class says what the files hold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adjudica.io.common.events import EventContext
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.tables import OutputTable, RawTable, TableRequest
from adjudica.io.files import File
from adjudica.model.corpus import DocumentRecord
from adjudica.model.document import Document
from adjudica.model.parse import Word

OTHER = "*"
"""Stands for every ending that no format of the same class has."""


@dataclass(frozen=True)
class Format:
    name: str
    """As a user would call it."""
    endings: Sequence[str]
    fits: Callable[[File], bool] = field(default=lambda _: True, kw_only=True)
    """Asked only of a file with one of the endings."""


@dataclass(frozen=True)
class TableFormat(Format):
    read: Callable[[File, TableRequest], RawTable]
    writers: Mapping[str, Callable[[Path, OutputTable], None]] = field(default_factory=dict)
    """By ending."""


@dataclass(frozen=True)
class SpanFormat(Format):
    read: Callable[[File, SpanContext], Iterable[AnnotatedDocument]]
    key: str = field(default="", kw_only=True)
    """What `export corpus --format` calls it, if it can be written."""
    write: Callable[[Path, Sequence[Document]], None] | None = field(default=None, kw_only=True)
    """Makes a file of the documents' spans, or fills a folder if each is a file."""
    rewrite: Callable[[Path, Sequence[RevisedDocument], SpanContext], None] | None = field(
        default=None, kw_only=True
    )
    """Likewise, but keeps all else that the sheets' files hold. It adds to the notices."""
    one_document: bool = False
    """Whether each file is a document, named by the file."""


@dataclass(frozen=True)
class TextFormat(Format):
    read: Callable[[File], Iterable[Document]]
    by_sentence: bool = False
    """Whether each text is a sentence, with an id such as STORY_4."""


@dataclass(frozen=True)
class EventFormat(Format):
    read: Callable[[File, EventContext], Iterable[DocumentRecord]]


@dataclass(frozen=True)
class ParseFormat(Format):
    read: Callable[[File], tuple[list[list[Word]], bool]]
    """Gives the sentences, and whether they have trees or are only tokenised."""
