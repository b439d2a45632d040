"""The stratified draw, which takes the first events of each stratum in a seeded random order.

An event's place depends on the seed and on its key or fingerprint. So row order does not matter, a
larger draw contains a smaller one, and systems that share an event often both draw it.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.hashes import seeded_key
from adjudica.model.event import ConfidenceScores
from adjudica.sampling.fingerprints import Fingerprints
from adjudica.sampling.identity import same_event_sql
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


def read_outputs(pool: Pool, populations: StratumCounts) -> dict[str, Fingerprints]:
    """Return the hashes of each system that has events in a pool."""
    return {
        n: Fingerprints.from_pool(pool, n, counts) for n, counts in populations.items() if counts
    }


def draw(pool: Pool, outputs: Mapping[str, Fingerprints], sizes: StratumCounts, seed: int) -> None:
    """Make the table `drawn`: the drawn events, each with its `rank` in its stratum."""
    connection = pool.connection
    connection.execute(f"""CREATE OR REPLACE TABLE drawn AS
        SELECT *, 0::BIGINT AS rank FROM {pool.population} LIMIT 0""")
    for system, strata in sizes.items():
        parts = []
        for stratum, size in strata.items():
            events = outputs[system].strata[stratum]
            at = events.drawn(size, draw_multiplier(seed))
            ranks = np.arange(1, len(at) + 1, dtype=np.uint64)
            parts.append([events.keys[at], events.fingerprints[at], ranks])
        columns = zip(("key", "fingerprint", "rank"), np.hstack(parts), strict=True)
        connection.register("ranks", dict(columns))
        connection.execute(
            f"""INSERT INTO drawn SELECT event.*, rank FROM {pool.population} event JOIN ranks
            ON event.key = ranks.key AND coalesce(event.fingerprint, 0) = ranks.fingerprint
            WHERE system = ?""",
            [system],
        )
        connection.unregister("ranks")


def draw_multiplier(seed: int) -> int:
    """Return what an event's hash is multiplied by, modulo 2**64, to give its place.

    An odd multiplier permutes the hashes, so no two events tie.
    """
    return int(seeded_key(seed, "draw"), 16) | 1


def drawn_scores(pool: Pool) -> dict[str, ConfidenceScores]:
    """Return the confidence scores of each system that scores all its events. Call after `draw`."""
    connection, scores = pool.connection, {}
    for system in _systems_with_scores(pool):
        # Of an event's repeats the highest score counts, so that row order decides nothing.
        connection.execute(
            f"""CREATE OR REPLACE TABLE scores AS
            SELECT stratum, file, row, score FROM {pool.population} event LEFT JOIN (
                SELECT system, key, fingerprint, max(score) AS score
                FROM intake JOIN files USING (file)
                WHERE system = $1 AND isfinite(score)
                    AND (reason IS NULL OR reason = {Reason.REPEAT.sql})
                GROUP BY ALL
            ) best ON {same_event_sql("event", "best")} WHERE event.system = $1""",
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
        JOIN scores USING (stratum, file, row) WHERE system = $4 GROUP BY ALL ORDER BY stratum"""
    return ConfidenceScores(
        dict(run(means, bounds).fetchall()), dict(run(draws, [*bounds, system]).fetchall())
    )
