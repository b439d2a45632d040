"""What the public functions take and give."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, Self

from adjudica.base.diagnostics import Diagnostic, messages
from adjudica.io.cells import as_cell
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
        shown = [[*map(as_cell, row.values())] for row in self[:_ROWS_SHOWN]]
        note = f"{len(shown):,} of {len(self):,} rows. {self.notice}"
        table = Table("", list(self[0]) if self else [], shown, note)
        return to_fragment(Report("", {}, [Section("", [table])]))
