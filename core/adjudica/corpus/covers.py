"""The exact search for documents that another document covers.

B covers A when it ranks above A and holds more than 80% of A's distinct trigrams. If A can spare
s trigrams, then B holds at least one of any s + 1 of them. So A is compared only with the holders
of its s + 1 rarest, which are its probes. Rarity is counted among the documents above A, and most
documents have s + 1 trigrams that none of those holds: they are compared with nothing.

Hashes only narrow the search, and two that collide widen it. The trigrams themselves decide.
"""

from duckdb import DuckDBPyConnection

from adjudica.corpus.loading import count
from adjudica.corpus.trigrams import trigrams, words
from adjudica.progress import Progress
from adjudica.tables.database import run

_BITS = 1024
_GROWTH = 4


def find_covers(connection: DuckDBPyConnection, progress: Progress) -> None:
    """From the table `corpus`, make two more.

    `ranked` has each document's `rank` from 1, `doc_id`, `size` (its distinct trigrams) and `doc`
    (its rowid in `corpus`). `covers` has the `rank` of each covered document, that of the highest
    `cover` of it, and how many trigrams are `shared`.
    """
    _rank(connection, progress)
    _choose_probes(connection, progress)
    connection.execute("""
        CREATE TABLE covers (rank INTEGER, cover INTEGER, shared INTEGER);
        CREATE TABLE spelled (rank INTEGER, trigrams VARCHAR[])""")
    # A story that was printed k times would make k * k pairs. So holders are tried from the top,
    # more in each round, and a probe ends once its holders rank below a cover already found.
    total = left = count(connection, "probes")
    start, end = 0, 1
    while left:
        progress("Comparing documents", 1 - left / total)
        _pair(connection, start, end)
        _verify(connection)
        _end_probes(connection, end)
        left = count(connection, "probes")
        start, end = end, end * _GROWTH


def _rank(connection: DuckDBPyConnection, progress: Progress) -> None:
    sql = f"""CREATE TABLE hashed AS
        SELECT doc, doc_id, characters, [hash(each) FOR each IN {trigrams("words")}] AS grams
        FROM (SELECT rowid::INTEGER AS doc, doc_id, length(text) AS characters,
            {words("text")} AS words FROM corpus)"""
    run(connection, sql, progress, "Finding trigrams")
    sql = """CREATE TABLE ranked AS
        SELECT doc, doc_id, len(grams)::INTEGER AS size, size - (4 * size // 5 + 1) AS spare,
            row_number() OVER (ORDER BY len(grams) DESC, characters DESC, doc_id)::INTEGER AS rank
        FROM hashed"""
    run(connection, sql, progress, "Ranking documents")
    connection.execute("""CREATE VIEW postings AS
        SELECT gram, rank FROM (SELECT doc, unnest(grams) AS gram FROM hashed)
        JOIN ranked USING (doc)""")


def _choose_probes(connection: DuckDBPyConnection, progress: Progress) -> None:
    """Make `probes`, the `holders` of their trigrams, and a bitmap for each document of either.

    A holder's `place` is the number of holders above it. A probe's `bound` is the rank that a
    cover must beat.
    """
    steps = {
        "Counting trigrams": """CREATE TABLE placed AS
            SELECT *, (row_number() OVER (PARTITION BY gram ORDER BY rank) - 1)::INTEGER AS place
            FROM postings""",
        "Choosing the rarest trigrams": """CREATE TABLE probes AS
            WITH suspects AS (
                SELECT rank, spare + 1 - (size - held) AS wanted
                FROM (SELECT rank, count(*) AS held FROM placed WHERE place > 0 GROUP BY rank)
                JOIN ranked USING (rank) WHERE wanted > 0
            )
            SELECT gram, rank, rank AS bound FROM placed JOIN suspects USING (rank) WHERE place > 0
            QUALIFY row_number() OVER (PARTITION BY rank ORDER BY place, gram) <= wanted""",
        "Finding their holders": """CREATE TABLE holders AS
            FROM placed SEMI JOIN probes USING (gram)""",
        "Sketching documents": f"""CREATE TABLE bitmaps AS
            SELECT rank, bitstring_agg((gram % {_BITS})::INTEGER, 0, {_BITS - 1}) AS bits
            FROM postings SEMI JOIN holders USING (rank) GROUP BY rank""",
    }
    for stage, sql in steps.items():
        run(connection, sql, progress, stage)
    connection.execute("DROP VIEW postings; DROP TABLE hashed; DROP TABLE placed")


def _pair(connection: DuckDBPyConnection, start: int, end: int) -> None:
    """Pair each probe's document with its holders in these places.

    A bit that is set for A and not for B is a trigram that B lacks, which rules out most pairs.
    """
    connection.execute(f"""CREATE OR REPLACE TABLE pairs AS
        WITH met AS (
            SELECT p.rank, h.rank AS cover FROM probes p JOIN holders h USING (gram)
            WHERE h.place >= {start} AND h.place < {end} AND h.rank < p.bound
        )
        SELECT DISTINCT met.*, size, spare FROM met JOIN ranked USING (rank)
            JOIN bitmaps a ON a.rank = met.rank JOIN bitmaps b ON b.rank = cover
        WHERE bit_count(a.bits & ~b.bits) <= spare""")


def _verify(connection: DuckDBPyConnection) -> None:
    """Compare the pairs' trigrams. A cover found now ranks above any that was found before."""
    connection.execute(f"""
        INSERT INTO spelled
            WITH wanted AS (
                (SELECT rank FROM pairs UNION SELECT cover FROM pairs)
                EXCEPT SELECT rank FROM spelled
            )
            SELECT rank, {trigrams("words")} FROM (
                SELECT rank, {words("text")} AS words
                FROM wanted JOIN ranked USING (rank) JOIN corpus ON corpus.rowid = doc);
        CREATE OR REPLACE TABLE found AS
            WITH compared AS (
                SELECT pairs.*, len(list_intersect(a.trigrams, b.trigrams)) AS shared
                FROM pairs JOIN spelled a ON a.rank = pairs.rank JOIN spelled b ON b.rank = cover
            )
            SELECT rank, min(cover) AS cover, arg_min(shared, cover) AS shared FROM compared
            WHERE size - shared <= spare GROUP BY rank;
        DELETE FROM covers WHERE rank IN (SELECT rank FROM found);
        INSERT INTO covers FROM found""")


def _end_probes(connection: DuckDBPyConnection, place: int) -> None:
    """Keep the probes whose next holder, in this place, could still be the highest cover."""
    connection.execute(f"""CREATE OR REPLACE TABLE probes AS
        SELECT p.* FROM (
            SELECT gram, rank, coalesce(cover, bound) AS bound
            FROM probes LEFT JOIN found USING (rank)
        ) p JOIN holders h USING (gram) WHERE h.place = {place} AND h.rank < p.bound""")
