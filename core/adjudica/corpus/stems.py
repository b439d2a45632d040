"""The stems of a corpus: its lowercase words, less stopwords, stemmed as English."""

import json
from collections.abc import Sequence

import snowballstemmer
from duckdb import DuckDBPyConnection

from adjudica.corpus.rows import count
from adjudica.progress import Progress
from adjudica.tables.database import run

STOPWORDS = frozenset(
    """a about above after again against all am an and any are as at be because been before being
    below between both but by can did do does doing don down during each few for from further had
    has have having he her here hers herself him himself his how i if in into is it its itself just
    me more most my myself no nor not now of off on once only or other our ours ourselves out over
    own s same she should so some such t than that the their theirs them themselves then there
    these they this those through to too under until up very was we were what when where which
    while who whom why will with you your yours yourself yourselves""".split()  # noqa: SIM905
)
"""The 127 words of PostgreSQL's English list. Longer lists hold keywords of the paper: "would"."""

_WORD = r"[\pL\pN\pM]+(?:[-‐‑.''’][\pL\pN\pM]+)*"
_CONTRACTION = r"^.*n[''’]t$|[''’](s|d|m|ll|re|ve)$"
_WORDS_AT_ONCE = 20_000


def stem(words: Sequence[str]) -> list[str]:
    stems: list[str] = snowballstemmer.stemmer("english").stemWords(words)
    return stems


def load_stems(connection: DuckDBPyConnection, progress: Progress) -> None:
    """From `corpus`, make `lexicon` (token, stem) and the view `stems` (doc_id, stem).

    The view reads the corpus at each use, and may repeat a row.
    """
    connection.execute(f"""
        CREATE VIEW tokens AS SELECT doc_id,
            unnest(regexp_extract_all(nfc_normalize(text), '{_WORD}')) AS token FROM corpus;
        CREATE TABLE lexicon (token VARCHAR, stem VARCHAR);
        CREATE VIEW stems AS SELECT doc_id, stem FROM tokens JOIN lexicon USING (token)""")
    # Punctuation is stripped, not split at: the paper has "antigovern" from "anti-government".
    sql = rf"""CREATE TABLE vocabulary AS
        SELECT token,
            regexp_replace(regexp_replace(token, '{_CONTRACTION}', ''), '\pP', '', 'g') AS word
        FROM (SELECT DISTINCT token FROM tokens)
        WHERE token = lower(token) AND regexp_matches(word, '\p{{Ll}}')"""
    run(connection, sql, progress, "Finding words")
    total = count(connection, "vocabulary")
    for start in range(0, total, _WORDS_AT_ONCE):
        progress("Stemming words", start / total)
        _stem_batch(connection, start)


def _stem_batch(connection: DuckDBPyConnection, start: int) -> None:
    rows = connection.execute(
        "SELECT token, word FROM vocabulary WHERE rowid >= ? AND rowid < ?",
        [start, start + _WORDS_AT_ONCE],
    ).fetchall()
    words = {token: word for token, word in rows if word not in STOPWORDS}
    connection.execute(
        """INSERT INTO lexicon SELECT entry[1], entry[2]
        FROM (SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS entry)""",
        [json.dumps(list(zip(words, stem(list(words.values())), strict=True)))],
    )
