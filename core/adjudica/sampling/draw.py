"""The stratified draw, which takes the first events of each stratum in a seeded random order.

An event's sort key depends only on the seed and the event. So neither row order nor the other
events matter, a larger draw contains a smaller one, and systems that share an event often both draw
it.
"""

from collections.abc import Collection, Iterator

from adjudica.base.database import sql_literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.hashes import seeded_key
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.intake import Reason
from adjudica.sampling.pool import Pool

StratumCounts = dict[str, dict[str, int]]
"""A number of events for each system and stratum."""


CLIP_QUANTILES = 0.02, 0.98
"""Scores beyond these quantiles are clipped, or a few that no draw holds could move the mean."""


def count_populations(pool: Pool) -> StratumCounts:
    """Count the events of each system and stratum, in the order of systems and of strata."""
    query = f"SELECT (system, stratum), count(*) FROM {pool.population} GROUP BY ALL"
    counts = dict(pool.connection.execute(query).fetchall())
    return {
        system: {s: counts[system, s] for s in pool.ontology.strata if (system, s) in counts}
        for system in pool.accounts
    }


def draw(pool: Pool, sizes: StratumCounts, seed: int) -> None:
    """Make the table `drawn`: the drawn events, each with its `rank` in its stratum."""
    requested = [(system, stratum, n) for system in sizes for stratum, n in sizes[system].items()]
    values = ", ".join(
        f"({sql_literal(system)}, {sql_literal(name)}, {n})" for system, name, n in requested
    )
    multiplier = draw_multiplier(seed)
    sort_key = (
        f"((fingerprint::UHUGEINT * {multiplier}::UHUGEINT) & {2**64 - 1}::UHUGEINT)::UBIGINT"
    )
    pool.connection.execute(f"""
        CREATE OR REPLACE TABLE drawn AS
        WITH ranked AS (
            SELECT *, row_number() OVER (PARTITION BY system, stratum ORDER BY {sort_key}) AS rank
            FROM {pool.population} QUALIFY rank <= {max(n for _, _, n in requested)}
        )
        SELECT ranked.* FROM ranked
        JOIN (VALUES {values}) AS wanted(system, stratum, size) USING (system, stratum)
        WHERE rank <= size""")


def draw_multiplier(seed: int) -> int:
    """Return what a fingerprint is multiplied by, modulo 2**64, to give its sort key.

    An odd multiplier permutes the fingerprints, so no two events tie.
    """
    return int(seeded_key(seed, "draw"), 16) | 1


def drawn_scores(pool: Pool) -> dict[str, ConfidenceScores]:
    """Return the confidence scores of each system that scores all its events. Call after `draw`."""
    connection, scores = pool.connection, {}
    for system in _systems_with_scores(pool):
        # Of an event's repeats the highest score counts, so that row order decides nothing.
        connection.execute(
            f"""CREATE OR REPLACE TABLE scores AS
            SELECT stratum, fingerprint, score FROM {pool.population} LEFT JOIN (
                SELECT fingerprint, max(score) AS score FROM intake JOIN files USING (file)
                WHERE system = $1 AND isfinite(score)
                    AND (reason IS NULL OR reason = {Reason.REPEAT.sql})
                GROUP BY ALL
            ) USING (fingerprint) WHERE system = $1""",
            [system],
        )
        query = "SELECT countif(score IS NULL), quantile_disc(score, ?) FROM scores"
        [(n_missing, bounds)] = connection.execute(query, [list(CLIP_QUANTILES)]).fetchall()
        if bounds and not n_missing:
            scores[system] = _scaled_scores(pool, system, *bounds)
    return scores


def diagnose_partial_scores(pool: Pool, unscored: Collection[str]) -> Iterator[Diagnostic]:
    """Warn of each `unscored` system that has a score for some of its events."""
    for system in _systems_with_scores(pool):
        if system in unscored:
            problem = f"{system} has a score for only some of its events"
            yield Diagnostic("partial-scores", f"{problem}, so there is no assisted precision.")


def _systems_with_scores(pool: Pool) -> list[str]:
    query = "SELECT DISTINCT system FROM intake JOIN files USING (file) WHERE isfinite(score)"
    return sorted(system for (system,) in pool.connection.execute(query).fetchall())


def _scaled_scores(pool: Pool, system: str, low: float, high: float) -> ConfidenceScores:
    # In millionths of their range: whole numbers add up the same in any order.
    score = "round((least(greatest(score::DOUBLE, $1), $2) - $1) / $3 * 1e6)::BIGINT"
    bounds, run = [low, high, high - low or 1], pool.connection.execute
    means = f"SELECT stratum, sum({score})::DOUBLE / count(*) FROM scores GROUP BY ALL ORDER BY ALL"
    draws = f"""SELECT stratum, list({score} ORDER BY rank) FROM drawn
        JOIN scores USING (stratum, fingerprint) WHERE system = $4 GROUP BY ALL ORDER BY stratum"""
    return ConfidenceScores(
        dict(run(means, bounds).fetchall()), dict(run(draws, [*bounds, system]).fetchall())
    )
