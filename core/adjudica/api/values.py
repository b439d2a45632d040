"""What the public functions take and give."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, Self, TypedDict

from adjudica.base.diagnostics import Diagnostic, messages
from adjudica.io.cells import flat
from adjudica.reports.blocks import Report, Section, Table
from adjudica.reports.formats import to_json
from adjudica.reports.html import to_fragment

_ROWS_SHOWN = 50


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


FilePath = str | PathLike[str]
Data = FilePath | Frame | Iterable[Any]
"""A path or several, a data frame, spaCy Docs, or an iterable of mappings."""
People = Mapping[str, Data] | FilePath
"""Each one's work by name, where a session will do for a path; or a session, for all in it."""


class FileReading(TypedDict, total=False):
    """The keywords of every function that reads a table."""

    encoding: str | None
    sheets: Iterable[str]
    missing: Iterable[str] | None


class CodeReading(FileReading, total=False):
    each: str | Mapping[str, str] | None
    columns: Mapping[str, str | int] | None
    roles: Mapping[str, str | int] | None
    sentence_bases: int | Mapping[str, int] | None
    first_sentences: int | None
    exclude_codes: Iterable[str]
    ontology: FilePath | None


class EventReading(CodeReading, total=False):
    """The keywords of every function that reads events."""

    documents: Data | None


class SpanFiles(FileReading, total=False):
    """The keywords of every function that reads spans."""

    documents: Data | None
    columns: Mapping[str, str] | None
    labels: Iterable[str]
    layer: str | None
    feature: str | None
    model: str | None
    parses: FilePath | None


class SpanReading(SpanFiles, total=False):
    """Those of the functions that compare annotators."""

    annotators: People | None
    annotations: Data | None
    same_label: bool


class MarkReading(SpanReading, total=False):
    """Those of the functions that compare annotators' events too."""

    events: bool
    each: str | Mapping[str, str] | None
    roles: Mapping[str, str | int] | None
    ontology: FilePath | None


class Result(dict[str, Any]):
    """What `--format json` prints. In a notebook it shows as the report's tables."""

    report: Report
    diagnostics: Sequence[Diagnostic]

    @classmethod
    def of(cls, report: Report, diagnostics: Sequence[Diagnostic] = ()) -> Self:
        result = cls(to_json(report))
        result.report, result.diagnostics = report, diagnostics
        return result

    @property
    def warnings(self) -> list[str]:
        return messages(self.diagnostics)

    def _repr_html_(self) -> str:
        return to_fragment(self.report)


class Rows(list[dict[str, Any]]):
    """The rows of an export. In a notebook they show as a table."""

    notice = ""

    def _repr_html_(self) -> str:
        shown = [[*map(flat, row.values())] for row in self[:_ROWS_SHOWN]]
        note = f"{len(shown):,} of {len(self):,} rows. {self.notice}"
        table = Table("", list(self[0]) if self else [], shown, note)
        return to_fragment(Report("", {}, [Section("", [table])]))
