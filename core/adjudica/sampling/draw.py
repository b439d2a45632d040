"""The stratified draw: in each stratum, the events whose places come first.

An event's place depends only on the seed and the event. So neither row order nor the other events
matter, a larger draw contains a smaller one, and systems that share an event often both draw it.
"""

from collections import Counter
from collections.abc import Collection, Iterator

from adjudica.base.database import literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.hashes import keyed
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.intake import Reason
from adjudica.sampling.pool import Pool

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


LIMITS = 0.02, 0.98
"""Scores beyond these quantiles are clipped, or a few that no draw holds could move the mean."""


def drawn_scores(loaded: Pool) -> dict[str, ConfidenceScores]:
    """By system, after a draw."""
    connection, found = loaded.connection, {}
    for system in _scoring(loaded):
        # Of an event's repeats the highest score counts, so that row order decides nothing.
        connection.execute(
            f"""CREATE OR REPLACE TABLE scores AS
            SELECT stratum, fingerprint, score FROM {loaded.population} LEFT JOIN (
                SELECT fingerprint, max(score) AS score FROM intake JOIN files USING (file)
                WHERE system = $1 AND isfinite(score)
                    AND (reason IS NULL OR reason = {Reason.REPEAT.sql})
                GROUP BY ALL
            ) USING (fingerprint) WHERE system = $1""",
            [system],
        )
        query = "SELECT countif(score IS NULL), quantile_disc(score, ?) FROM scores"
        [(lacking, limits)] = connection.execute(query, [list(LIMITS)]).fetchall()
        if limits and not lacking:
            found[system] = _scores(loaded, system, *limits)
    return found


def unused_scores(loaded: Pool, without: Collection[str]) -> Iterator[Diagnostic]:
    """Warn of each of the systems left `without` scores that gives some."""
    for system in _scoring(loaded):
        if system in without:
            problem = f"{system} has a score for only some of its events"
            yield Diagnostic("partial-scores", f"{problem}, so there is no assisted precision.")


def _scoring(loaded: Pool) -> list[str]:
    query = "SELECT DISTINCT system FROM intake JOIN files USING (file) WHERE isfinite(score)"
    return sorted(system for (system,) in loaded.connection.execute(query).fetchall())


def _scores(loaded: Pool, system: str, low: float, high: float) -> ConfidenceScores:
    # In millionths of their range: whole numbers add up the same in any order.
    score = "round((least(greatest(score::DOUBLE, $1), $2) - $1) / $3 * 1e6)::BIGINT"
    limits, run = [low, high, high - low or 1], loaded.connection.execute
    means = f"SELECT stratum, sum({score})::DOUBLE / count(*) FROM scores GROUP BY ALL ORDER BY ALL"
    draws = f"""SELECT stratum, list({score} ORDER BY rank) FROM drawn
        JOIN scores USING (stratum, fingerprint) WHERE system = $4 GROUP BY ALL ORDER BY stratum"""
    return ConfidenceScores(
        dict(run(means, limits).fetchall()), dict(run(draws, [*limits, system]).fetchall())
    )
