"""Annotators' spans over shared texts, whatever tool they came from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adjudica.formats.shared.sheets import AnnotatedDocument
from adjudica.formats.shared.sheets import SetAside as SetAside
from adjudica.model.parse import Parse
from adjudica.model.span import Span


@dataclass(frozen=True)
class SpanOptions:
    """What every command that reads spans can be told about their files."""

    documents: Path | None = None
    """A folder of .txt or a table of doc_id and text, for formats that hold offsets alone."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The header of a field in a table of offsets, by "FIELD" or "NAME:FIELD"."""
    labels: Sequence[str] = ()
    """Keep only spans with these labels. Empty keeps all."""
    layer: str | None = None
    feature: str | None = None
    """In WebAnno TSV and UIMA: the layer to read, and its feature that holds the label."""


@dataclass(frozen=True)
class Annotations:
    texts: Mapping[str, str]
    """Each document's text, by its id."""
    spans: Mapping[str, Mapping[str, Sequence[Span]]]
    """By annotator, then document: distinct spans in sorted order.

    A document that an annotator left empty is here with no spans. One they never had is absent.
    """
    set_aside: Sequence[SetAside] = ()
    notices: Sequence[str] = ()
    """What the user should be warned of."""
    parses: Mapping[str, Parse] = field(default_factory=dict)
    """Of the documents whose files bring their own tokens."""
    originals: Mapping[str, AnnotatedDocument] = field(default_factory=dict)
    """Each document as the first annotator who has it gave it, in the order given."""
    uncurated: Sequence[str] = ()
    """What else the files hold, such as relations or other layers."""
    tokenised: Collection[str] = ()
    """The documents in which somebody's spans are made of their file's tokens."""
    beside: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    """The files that were read along with each, such as its text."""
