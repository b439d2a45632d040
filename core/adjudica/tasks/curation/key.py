"""What a curation session keeps from its curators: whose each version is, and the corpus."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from adjudica.io.options import Duplicates, Unmarked
from adjudica.model.corpus import FinishedDocuments
from adjudica.model.document import Document
from adjudica.model.link import Link, Note, spans_among
from adjudica.session.folder import Key, Session
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import CurationKind, PlacedEvent, Version

Accept = Literal["unanimous", "majority"]


class CurationSettings(Struct, frozen=True, omit_defaults=True):
    """How a curation session's inputs were read, and which agreement was accepted."""

    accept: Accept
    labels: Sequence[str]
    columns: Mapping[str, str]
    layer: str | None
    feature: str | None
    model: str | None
    encoding: str | None
    sheets: Sequence[str] = ()
    missing: Sequence[str] | None = None
    unmarked: Unmarked | None = None
    duplicates: Duplicates | None = None
    lone_documents: bool = False
    """Whether the gold has the documents that only one annotator finished."""
    structure: bool = False
    """Whether attributes and links were compared. Before format 3, sites had bare spans."""
    each: Mapping[str, str] = {}
    roles: Mapping[str, str] = {}


class InputCopies(Struct, frozen=True):
    """Where the key's folder has the inputs, which an export writes the gold back into."""

    annotators: Mapping[str, Sequence[str]]
    exports: Sequence[str]
    documents: str | None


class LaterInputs(Struct, frozen=True):
    """The inputs with which a session was extended."""

    batch: int
    """The number of the batch whose key has the `copies`, from 1."""
    copies: InputCopies
    settings: CurationSettings


class CurationKey(Key[CurationSettings], frozen=True, kw_only=True):
    """The key of a session that curates spans."""

    documents: Sequence[Document]
    """The documents, with any tokens but no spans."""
    marked: Mapping[str, Mapping[str, Version]]
    """By annotator, then by each document that they finished."""
    owners: Mapping[str, Sequence[Sequence[str]]]
    """By item, the annotators of each version."""
    copies: InputCopies
    notes: Mapping[str, Sequence[Note]] = {}
    """By document, the annotators' notes, which curators do not see."""
    stacked: Mapping[str, Sequence[tuple[Link, ...]]] = {}
    """By document, the groups of one annotator's chains that share a member."""
    later: Sequence[LaterInputs] = ()
    """What came after the first `copies`, oldest first."""

    @property
    def newest_settings(self) -> CurationSettings:
        """How the inputs that came last were read."""
        return self.later[-1].settings if self.later else self.settings


class EventCurationKey(CurationKey, frozen=True, kw_only=True):
    """The key of a session that curates events."""

    marked: Mapping[str, Mapping[str, tuple[PlacedEvent, ...]]]
    corpus: FinishedDocuments
    """How the `documents` were read. It does not hold them again."""
    legacy_rules: bool = True
    """Whether its events were placed as before format 3, whose keys do not say."""


def lone_documents(marked: Mapping[str, Iterable[str]]) -> set[str]:
    """Return the documents that only one annotator finished, in which nothing can be agreed."""
    finished = Counter(doc_id for doc_ids in marked.values() for doc_id in doc_ids)
    return {doc_id for doc_id, count in finished.items() if count == 1}


def count_agreed(kind: CurationKind, marked: Mapping[str, Iterable[str]]) -> int:
    """Count the spans or events that were accepted from two annotators or more."""
    lone = lone_documents(marked)
    return sum(
        len(spans_among(d.spans))
        for doc_id, d in kind.scheme.documents.items()
        if doc_id not in lone
    )


def curation_key(session: Session) -> CurationKey:
    """Return a curation session's key, whether it is of spans or of events."""
    is_of_events = isinstance(session.kind, EventCuration)
    return session.key_as(EventCurationKey) if is_of_events else session.key_as(CurationKey)
