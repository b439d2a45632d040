"""The three hashes of an event with a source and a target, in SQL. Sessions store all of them.

    fingerprint  of its document, sentence, code and actors: it says which event this is
    key          of the same without the sentence: it gives the event its place in the draw
    verbatim     of the sentence as it is written

A fingerprint takes the sentence reduced to its letters, which costs more than all the rest of
reading a row. So in a large pool it is left NULL until it is needed: for the rows that share a key,
and for those that are fetched.
"""

from enum import Enum, auto

from adjudica.io.tables.expressions import (
    actor_sql,
    has_wording_sql,
    integer_sql,
    score_sql,
    wording_sql,
)

LOW_64 = f"{2**64 - 1}::UHUGEINT"


class Hashing(Enum):
    """Which hashes every row gets as it is read."""

    KEYS = auto()
    """The key and the verbatim hash."""
    ALL = auto()
    FINGERPRINTS = auto()
    """The fingerprint, which is the key too, as in every session from before format 3."""


def summary_sql(hashing: Hashing, written: str = "code") -> str:
    """Return the SELECT list that sums up a row's fields. `written` is the SQL of its code."""
    parts = f"code_of(spelling_of({written}))", actor_sql("source"), actor_sql("target")
    key, verbatim = _hash_sql(_join_sql("doc_id", _claim_sql(*parts))), _hash_sql("text")
    # A sentence with no wording goes by its number, whose base is not known yet.
    fingerprint = (
        f"if({has_wording_sql('text')}, {fingerprint_sql(wording_sql('text'), *parts)}, NULL)"
    )
    if hashing is Hashing.KEYS:
        fingerprint = "NULL::UTINYINT"  # Even NULL takes the memory of its type.
    elif hashing is Hashing.FINGERPRINTS:
        key, fingerprint, verbatim = fingerprint_sql(wording_sql("text"), *parts), "NULL", "NULL"
    return f"""spelling_of({written}) AS spelling, code IS NULL AS lacks_code,
        hash(doc_id) AS doc_hash, doc_id IS NULL AS lacks_id,
        {integer_sql("sentence_number")} AS number, {has_wording_sql("text")} AS has_wording,
        {key} AS key, {fingerprint} AS fingerprint, {verbatim} AS verbatim,
        {score_sql("score")} AS score"""


def fingerprint_sql(
    sentence: str, code: str = "code", source: str = "source", target: str = "target"
) -> str:
    """Return the SQL of an event's fingerprint, given that of what stands for its sentence."""
    return _hash_sql(_join_sql("doc_id", sentence, _claim_sql(code, source, target)))


def same_event_sql(first: str, second: str) -> str:
    """Return the SQL of whether two tables' rows are one event of one system."""
    return f"""{first}.system = {second}.system AND {first}.key = {second}.key
        AND {first}.fingerprint IS NOT DISTINCT FROM {second}.fingerprint"""


def _claim_sql(code: str, source: str, target: str) -> str:
    return f"{code}, lower(nfc_normalize({source})), lower(nfc_normalize({target}))"


def _join_sql(*parts: str) -> str:
    return f"concat_ws(chr(31), {', '.join(parts)})"


def _hash_sql(text: str) -> str:
    """Use MD5, since DuckDB's own `hash` may change with its version."""
    return f"(md5_number({text}) & {LOW_64})::UBIGINT"
