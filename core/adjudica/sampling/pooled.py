"""What every way of reading events leaves behind, for counting, drawing and accounting."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from duckdb import DuckDBPyConnection
from msgspec import Struct

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document, Passage
from adjudica.model.event import Event
from adjudica.model.ontology import Ontology
from adjudica.sampling.account import ReadFile, RowAccount


@dataclass(frozen=True)
class Pool:
    """The events of some systems, usable while `connection` is open."""

    connection: DuckDBPyConnection
    options: ReadOptions
    ontology: Ontology
    files: Sequence[ReadFile]
    accounts: Mapping[str, RowAccount]
    """Rows read, used and set aside, by system, in the order given."""
    diagnostics: Sequence[Diagnostic]
    population: str = "pool"
    """The table of the events to count and draw from."""

    def narrowed(self, events: Iterable[tuple[str, int]]) -> Self:
        """Only these events, each given by its system and fingerprint, are counted and drawn."""
        self.connection.execute(
            """CREATE OR REPLACE TABLE subset AS FROM pool SEMI JOIN (
                SELECT unnest(?) AS system, unnest(?::UBIGINT[]) AS fingerprint
            ) USING (system, fingerprint)""",
            [list(column) for column in zip(*events, strict=True)],
        )
        return replace(self, population="subset")


class PooledEvent(Struct, frozen=True):
    """An event, whose it is and where it stands. `reading` describes the fields."""

    event: Event
    system: str
    file: int
    row: int
    fingerprint: int
    top: str
    stratum: str
    doc_id: str
    sentence: str
    sentence_number: int | None
    text: str | None
    wording: str | None
    first: int
    last: int

    def passage(self, documents: Mapping[str, Document]) -> Passage:
        """Its sentence from the documents if there are any, or else as the system quotes it."""
        if documents:
            return documents[self.doc_id].passage(self.first - 1, self.last)
        return Passage("", self.text or "", "")
