"""The humans and systems that coded a corpus: what each read, and what each found in it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from duckdb import DuckDBPyConnection

from adjudica.analyses.corpus.rows import count
from adjudica.base.database import literal
from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.pool.coverage import stated_coverage
from adjudica.pool.options import Systems
from adjudica.pool.reading import LoadedEvents


@dataclass(frozen=True)
class Coders:
    gold: Systems
    systems: Systems
    covered: Systems = field(default_factory=dict)
    """Lists of the documents that a coder read, by name, or "" for every gold coder."""
    read: Systems = field(default_factory=dict)
    """Likewise, as a coder's session knows them. `covered` can then only narrow them."""

    @property
    def events(self) -> Systems:
        return {**self.gold, **self.systems}

    def lists(self, coder: str) -> list[Path]:
        """A coder with no list read every document."""
        common = self.covered.get("", ()) if coder in self.gold else ()
        return [*common, *self.covered.get(coder, ())]

    def check(self) -> None:
        if not self.events:
            raise InputError("There are no events to read.", remedy="Give --gold or --system.")
        if both := self.gold.keys() & self.systems.keys():
            raise InputError(f"{listing(sorted(both))} cannot be both --gold and --system.")
        if unknown := self.covered.keys() - {"", *self.events}:
            raise InputError(
                f"--covered: no input is named {listing(sorted(unknown))}.",
                remedy=f"The names are {listing(self.events)}.",
            )


def load_coverage(loaded: LoadedEvents, coders: Coders) -> list[str]:
    """From `documents` and `pool`, make `covered` (coder, doc_id) and `coded` (those and event).

    An event counts under its own code and its top-level one. As in recall, gold keeps only those
    with both actors coded. Returns warnings.
    """
    loaded.connection.execute(
        """CREATE TABLE lacking AS SELECT system AS coder, doc_id, file, row FROM events
        WHERE list_contains(?::VARCHAR[], system) AND '' IN (source, target)""",
        [list(coders.gold)],
    )
    loaded.connection.execute("""
        CREATE TABLE listed (coder VARCHAR, doc_id VARCHAR);
        CREATE VIEW covered AS FROM listed SEMI JOIN documents USING (doc_id);
        CREATE VIEW coded AS SELECT DISTINCT coder, doc_id, unnest([code, top]) AS event
            FROM covered JOIN pool ON hash(doc_id) = doc_hash AND system = coder
            ANTI JOIN lacking USING (file, row)""")
    warnings = []
    for coder in coders.events:
        _list_documents(loaded, coder, coders)
        warnings += _check(loaded.connection, coder)
    return warnings


def _list_documents(loaded: LoadedEvents, coder: str, coders: Coders) -> None:
    connection, lists = loaded.connection, (coders.lists(coder), coders.read.get(coder, ()))
    stated = stated_coverage(*lists, frozenset(), loaded.options.id_header(coder), loaded.ontology)
    if stated is None:
        connection.execute("INSERT INTO listed SELECT ?, doc_id FROM documents", [coder])
        return
    # Targeted documents stay out: they were picked by keywords, and read for one code only.
    connection.execute(
        """INSERT INTO listed SELECT ?, unnest(strings(?))""",
        [coder, json.dumps(list(stated.random.documents))],
    )


def _check(connection: DuckDBPyConnection, coder: str) -> list[str]:
    listed, covered, coded, lacking = (
        count(connection, f"{table} WHERE coder = {literal(coder)}")
        for table in (
            "listed",
            "covered",
            "coded",
            "lacking SEMI JOIN covered USING (coder, doc_id)",
        )
    )
    if not covered:
        raise InputError(
            f"--covered names none of the documents for {coder}.",
            remedy="List the randomly chosen documents by doc_id, with no code beside them.",
        )
    outside = count(
        connection,
        f"""pool ANTI JOIN covered ON hash(doc_id) = doc_hash AND system = coder
        WHERE system = {literal(coder)}""",
    )
    absent = listed - covered
    warnings = {
        f"No event of {coder} is in the documents.": not coded,
        f"--covered names {counted(absent, 'document')} of {coder} with no text here.": absent,
        f"Left out {counted(outside, 'event')} of {coder} outside --covered.": outside,
        f"Left out {counted(lacking, 'event')} of {coder} with an actor not coded.": lacking,
    }
    return [warning for warning, applies in warnings.items() if applies]


def documents_read(connection: DuckDBPyConnection) -> dict[str, int]:
    """How many documents each coder read."""
    return dict(connection.execute("SELECT coder, count(*) FROM covered GROUP BY ALL").fetchall())


def documents_by_code(connection: DuckDBPyConnection, coder: str | None) -> dict[str, int]:
    """In how many documents a coder found each code."""
    sql = "SELECT event, count(*) FROM coded WHERE coder = ? GROUP BY ALL"
    return dict(connection.execute(sql, [coder]).fetchall())
