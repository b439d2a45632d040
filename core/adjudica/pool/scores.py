"""The scores of a system that gives one for every event."""

from collections.abc import Collection

from adjudica.model.event import ConfidenceScores
from adjudica.pool.intake import Reason
from adjudica.pool.pooled import Pool

LIMITS = 0.02, 0.98
"""Scores beyond these quantiles are drawn in, or a few that no draw holds could move the mean."""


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


def unused_scores(loaded: Pool, without: Collection[str]) -> list[str]:
    """A notice for each of the systems left `without` scores that gives some."""
    return [
        f"{system} has a score for only some of its events, so there is no assisted precision."
        for system in _scoring(loaded)
        if system in without
    ]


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
