"""How strongly a stem predicts that a coder finds an event in a document, and the best stems."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from duckdb import DuckDBPyConnection

LEAST_SCORE = 2
LEAST_FOR_SYSTEM = 10
LEAST_FOR_HUMAN = 5


class StemScore(NamedTuple):
    """P(event | stem) / P(event) for one coder, as counts of that coder's documents."""

    coder: str
    event: str
    stem: str
    with_both: int
    with_stem: int
    with_event: int
    documents: int

    @property
    def value(self) -> Fraction:
        return Fraction(self.with_both * self.documents, self.with_stem * self.with_event)


def score_stems(connection: DuckDBPyConnection, coder: str, least: int) -> list[StemScore]:
    """The scores that pass both minimums, from `held`, `covered` and `coded`.

    Those are (doc_id, stem), (coder, doc_id) and (coder, doc_id, event), each without repeats.
    """
    rows = connection.execute(
        f"""WITH own AS (SELECT doc_id FROM covered WHERE coder = $coder),
            found AS (SELECT doc_id, event FROM coded WHERE coder = $coder)
        SELECT event, stem, with_both, with_stem, with_event, (SELECT count(*) FROM own) AS total
        FROM (SELECT event, stem, count(*) AS with_both
                FROM found JOIN held USING (doc_id) GROUP BY ALL)
            JOIN (SELECT stem, count(*) AS with_stem
                FROM held SEMI JOIN own USING (doc_id) GROUP BY ALL) USING (stem)
            JOIN (SELECT event, count(*) AS with_event FROM found GROUP BY ALL) USING (event)
        WHERE with_both >= $least
            AND with_both * total >= {LEAST_SCORE} * with_stem * with_event""",
        {"coder": coder, "least": least},
    ).fetchall()
    return [StemScore(coder, *row) for row in rows]


def harvest(scores: Iterable[StemScore], top: str, count: int) -> list[StemScore]:
    """Choose keywords from the scores of a top-level code and its subcodes.

    First comes each coder's best stem for each of those codes, then the best of the rest for the
    top-level code, whoever's they are.
    """
    ordered = sorted(scores, key=lambda s: (-s.value, -s.with_both, s.stem, s.event, s.coder))
    best = _firsts(ordered, [(score.coder, score.event) for score in ordered])
    candidates = best + [score for score in ordered if score.event == top]
    return _firsts(candidates, [score.stem for score in candidates])[:count]


def _firsts(scores: Sequence[StemScore], keys: Sequence[object]) -> list[StemScore]:
    firsts: dict[object, StemScore] = {}
    for key, score in zip(keys, scores, strict=True):
        firsts.setdefault(key, score)
    return list(firsts.values())
