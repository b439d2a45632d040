"""SQL that finds each row's sentence in the table `documents`, by its wording or its number.

A join copies a document's lists for each of its rows, which is quickest in a short document and
quadratic in a long one. So long ones are taken apart and joined piece by piece, by the same rule.
"""

_LONG = 200
"""Pieces."""
_BLOCK = 1_024
"""Letters. A piece of a long document is looked up by the blocks that it touches."""


def default_to_document_sql(rows: str) -> str:
    """Return SQL that gives a row with no sentence, as in GDELT, its whole document's wording."""
    whole = "coalesce(r.wording, if(r.number IS NULL, d.wording, NULL))"
    return f"""SELECT r.* REPLACE ({whole} AS wording)
        FROM ({rows}) r LEFT JOIN documents d USING (doc_id)"""


def locate_sentences_sql(rows: str, by_number: bool) -> str:
    """Return SQL that adds `has_document`, and the `first` and `last` piece of a row's sentence.

    The rows have doc_id, number and wording, and the last two become the document's. `first` is
    NULL where the sentence is absent. Text decides, as systems number differently, but a number
    settles which of two equal sentences is meant.
    """
    rows = f"SELECT *, {by_number} OR wording IS NULL AS by_number FROM ({rows})"
    return f"""
        SELECT * EXCLUDE (in_short, in_long)
            REPLACE (coalesce(in_short.number, in_long.number) AS number,
                coalesce(in_short.wording, in_long.wording) AS wording),
            coalesce(in_short.first, in_long.first) AS first,
            coalesce(in_short.last, in_long.last) AS last,
            is_short OR is_long AS has_document
        FROM ({_in_long_documents_sql(_in_short_documents_sql(rows))})"""


def _in_short_documents_sql(rows: str) -> str:
    return f"""
        WITH joined AS (
            SELECT r.*, d.numbers, d.wordings, d.starts, d.doc_id IS NOT NULL AS is_short,
                list_position(d.numbers, r.number) AS stated,
                CASE WHEN substr(d.wording, d.starts[stated], length(r.wording)) = r.wording
                    THEN d.starts[stated]
                    ELSE coalesce(d.starts[list_position(d.wordings, r.wording)],
                        nullif(instr(d.wording, r.wording), 0)) END AS found
            FROM ({rows}) r
                LEFT JOIN (FROM documents WHERE len(numbers) < {_LONG}) d USING (doc_id)
        ), placed AS (
            SELECT *,
                if(by_number, stated, nullif(len([s FOR s IN starts IF s <= found]), 0)) AS first,
                if(by_number, len([n FOR n IN numbers IF n <= number]),
                    len([s FOR s IN starts IF s < found + length(wording)])) AS last
            FROM joined
        )
        SELECT * EXCLUDE (numbers, wordings, starts, stated, found, first, last),
            {{first: first, last: last, number: numbers[first],
                wording: array_to_string(wordings[first:last], '')}} AS in_short
        FROM placed"""


def _in_long_documents_sql(rows: str) -> str:
    return f"""
        WITH long AS NOT MATERIALIZED (
            FROM documents WHERE len(numbers) >= {_LONG}
        ), piece AS (
            SELECT doc_id, unnest(range(1, len(numbers) + 1)) AS place, unnest(numbers) AS number,
                unnest(wordings) AS letters, unnest(starts) AS start
            FROM long
        ), sentence AS (
            SELECT doc_id, number, min(start) AS start, {{first: min(place), last: max(place),
                number: number, wording: string_agg(letters, '' ORDER BY place)}} AS stated
            FROM piece GROUP BY doc_id, number
        ), wording AS (
            SELECT doc_id, letters, min(start) AS start FROM piece GROUP BY ALL
        ), block AS (
            SELECT *, start + length(letters) AS stop,
                unnest(range(start // {_BLOCK}, (start + length(letters)) // {_BLOCK} + 1)) AS block
            FROM piece
        ), joined AS (
            SELECT r.*, d.doc_id IS NOT NULL AS is_long, d.wording AS whole, s.stated,
                CASE WHEN by_number THEN NULL
                    WHEN starts_with(s.stated.wording, r.wording) THEN s.start
                    WHEN if(starts_with(r.wording, s.stated.wording),
                        substr(d.wording, s.start, length(r.wording)) = r.wording, false)
                    THEN s.start
                    ELSE coalesce(w.start, nullif(instr(d.wording, r.wording), 0)) END AS found,
                found + length(r.wording) - 1 AS found_end
            FROM ({rows}) r LEFT JOIN long d USING (doc_id)
                LEFT JOIN sentence s ON s.doc_id = r.doc_id AND s.number = r.number
                LEFT JOIN wording w ON w.doc_id = r.doc_id AND w.letters = r.wording
        )
        SELECT r.* EXCLUDE (whole, stated, found, found_end),
            if(by_number, stated, {{first: a.place, last: z.place, number: a.number,
                wording: CASE WHEN a.place = z.place THEN a.letters
                    WHEN a.start = found AND z.stop = found_end + 1 THEN r.wording
                    ELSE substr(whole, a.start, z.stop - a.start) END}}) AS in_long
        FROM joined r
            LEFT JOIN block a ON a.doc_id = r.doc_id AND a.block = found // {_BLOCK}
                AND a.start <= found AND found < a.stop
            LEFT JOIN block z ON z.doc_id = r.doc_id AND z.block = found_end // {_BLOCK}
                AND z.start <= found_end AND found_end < z.stop"""
