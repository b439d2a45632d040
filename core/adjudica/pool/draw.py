"""The stratified draw: in each stratum, the events whose places come first.

An event's place depends only on the seed and the event. So neither row order nor the other events
matter, a larger draw contains a smaller one, and systems that share an event often both draw it.
"""

from collections import Counter

from adjudica.base.database import literal
from adjudica.base.keyed import keyed
from adjudica.pool.pooled import Pool

StratumCounts = dict[str, dict[str, int]]
"""A number of events for each system and stratum."""


def count_populations(loaded: Pool) -> StratumCounts:
    """Count the events, with systems and strata in their own order."""
    query = f"SELECT (system, stratum), count(*) FROM {loaded.population} GROUP BY ALL"
    counts = dict(loaded.connection.execute(query).fetchall())
    return {
        system: {s: counts[system, s] for s in loaded.ontology.strata if (system, s) in counts}
        for system in loaded.accounts
    }


def draw(loaded: Pool, sizes: StratumCounts, seed: int) -> None:
    """Make the table `drawn`: the drawn events, each with its `rank` in its stratum."""
    wanted = [(system, stratum, n) for system in sizes for stratum, n in sizes[system].items()]
    values = ", ".join(f"({literal(system)}, {literal(name)}, {n})" for system, name, n in wanted)
    # An odd multiplier permutes the fingerprints, so no two events tie.
    multiplier = int(keyed(seed, "draw"), 16) | 1
    place = f"((fingerprint::UHUGEINT * {multiplier}::UHUGEINT) & {2**64 - 1}::UHUGEINT)::UBIGINT"
    loaded.connection.execute(f"""
        CREATE OR REPLACE TABLE drawn AS
        WITH ranked AS (
            SELECT *, row_number() OVER (PARTITION BY system, stratum ORDER BY {place}) AS rank
            FROM {loaded.population} QUALIFY rank <= {max(n for _, _, n in wanted)}
        )
        SELECT ranked.* FROM ranked
        JOIN (VALUES {values}) AS wanted(system, stratum, size) USING (system, stratum)
        WHERE rank <= size""")


def count_shared(loaded: Pool, a: str, b: str) -> Counter[str]:
    """By stratum, the events that two systems both have."""
    query = """SELECT stratum, count(*) FROM pool WHERE system = ?
        AND fingerprint IN (SELECT fingerprint FROM pool WHERE system = ?) GROUP BY ALL"""
    return Counter(dict(loaded.connection.execute(query, [a, b]).fetchall()))
