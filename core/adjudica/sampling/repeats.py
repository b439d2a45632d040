"""Finding the rows of `intake` that repeat an earlier row of their system."""

from collections.abc import Callable, Sequence

from duckdb import DuckDBPyConnection

from adjudica.base.progress import Progress
from adjudica.sampling.identity import LOW_64
from adjudica.sampling.intake import Reason, by_system, files_filter_sql
from adjudica.sampling.pool import InputFile

_MARK_SQL = f"""
    CREATE TABLE marked AS
    WITH numbered AS (
        SELECT *, coalesce(number, min(number) OVER (PARTITION BY key, fingerprint)) AS sentence
        FROM alike
    )
    SELECT entry, fingerprint AS plain,
        row_number() OVER (PARTITION BY key, fingerprint, sentence ORDER BY number, file, row) > 1
            AS repeat,
        dense_rank() OVER (PARTITION BY key, fingerprint ORDER BY sentence) AS twin,
        if(twin = 1, plain, (md5_number(plain || '#' || twin) & {LOW_64})::UBIGINT) AS own
    FROM numbered;
    UPDATE intake SET reason = {Reason.REPEAT.sql}
        WHERE rowid IN (SELECT entry FROM marked WHERE repeat);
    UPDATE intake SET fingerprint = own, key = if(key = plain, own, key),
            verbatim = if(twin = 1, verbatim, own)
        FROM marked WHERE intake.rowid = entry AND own IS DISTINCT FROM fingerprint;
    DROP TABLE marked; DROP TABLE alike"""


def mark_repeats(
    connection: DuckDBPyConnection,
    files: Sequence[InputFile],
    progress: Progress,
    identify: Callable[[str, str], None] | None = None,
) -> None:
    """Keep the first of a system's equal rows, and set the others aside.

    Equal sentences under different numbers are twins, not repeats: each after the first gets a
    fingerprint of its own, by its place among them. Afterwards, events that share a key all have
    their fingerprints. `identify` fills those in, given a table and a condition on its rows.
    """
    for system, system_files in by_system(files):
        progress(f"Finding the repeats of {system}", None)
        _collect_alike(connection, f"{files_filter_sql(system_files)} AND reason IS NULL")
        if identify:
            # Rows that agree to the letter are repeats, whatever their fingerprint.
            keys = "SELECT key FROM (SELECT DISTINCT key, verbatim, number FROM alike)"
            identify("alike", f"key IN ({keys} GROUP BY key HAVING count(*) > 1)")
        connection.execute(_MARK_SQL)


def _collect_alike(connection: DuckDBPyConnection, condition: str) -> None:
    """Make the table `alike`, of the rows that share their key with another."""
    # Sorting takes a fraction of the time and memory of a GROUP BY.
    keys = connection.execute(f"SELECT key FROM intake WHERE {condition}").fetchnumpy()["key"]
    keys.sort()
    connection.register("shared_keys", {"key": keys[1:][keys[1:] == keys[:-1]]})
    connection.execute(f"""CREATE TABLE alike AS SELECT rowid AS entry, * FROM intake
        WHERE {condition} AND key IN (FROM shared_keys)""")
    connection.unregister("shared_keys")
