"""SQL expressions that read one cell: its wording, number, score or actor."""

from collections.abc import Iterable

from adjudica.base.database import (
    sql_literal,
)
from adjudica.model.event import SCORE_WORDS


def sql_list(words: Iterable[str]) -> str:
    """Return the list that follows IN."""
    return f"({', '.join(map(sql_literal, sorted(words) or ['']))})"


def wording_sql(text: str) -> str:
    r"""Return the SQL of a text's `letters`, without the marks that tokenisers write as letters.

    `-LRB-` and its kin are a tokeniser's brackets, and `\n` an escaped line break. The commonest
    marks go first because the pattern alone is four times slower.
    """
    normalized = f"nfc_normalize({text})"
    for mark in " ,.":
        normalized = f"replace({normalized}, '{mark}', '')"
    return rf"regexp_replace(lower({normalized}), '-[lr][rsc]b-|\\n|[^\pL\pN]', '', 'g')"


def has_wording_sql(text: str) -> str:
    """Return the SQL of whether a text has any wording, which its start nearly always shows."""
    return rf"""CASE WHEN {text} >= 'A' AND {text} < '[' THEN true
        WHEN regexp_matches({text}, '^[^-\\\x00]*?[\pL\pN]') THEN true
        ELSE coalesce({wording_sql(text)} <> '', false) END"""


def integer_sql(text: str) -> str:
    """Return the SQL of a cell as an integer, or NULL if it is none."""
    return f"try_cast({text} AS INTEGER)"


def score_sql(text: str) -> str:
    """Return the SQL of a cell as a score, as `CellCleaner.number` reads one."""
    words = " ".join(f"WHEN '{word}' THEN {value}" for word, value in SCORE_WORDS.items())
    number = f"try_cast(replace(rtrim({text}, '%'), ',', '.') AS FLOAT)"
    return f"CASE lower({text}) {words} ELSE {number} END"


def sentence_id_parts(sentence_id: str) -> tuple[str, str]:
    """Return the SQL of the document and the number in a PETRARCH id, such as AFP0808020625_4."""
    doc_id, number = (f"regexp_extract({sentence_id}, '^(.*)_([^_]*)$', {n})" for n in (1, 2))
    return f"coalesce(nullif({doc_id}, ''), {sentence_id})", number


def actor_sql(role: str) -> str:
    """Return the SQL of an actor with its agent, as `Military (Iraq)`, or '' if there is none.

    An agent that the actor already spells out, as in `ISRMIL`, is not said twice.
    """
    agent = f"{role}_agent"
    return f"""CASE
        WHEN {role} IS NULL OR {role} = '---' THEN coalesce({agent}, '')
        WHEN {agent} IS NULL OR starts_with({role}, {agent} || ' (') THEN {role}
        WHEN regexp_full_match({role}, '([A-Z0-9~-]{{3}})+')
            AND contains({role}, split_part({agent}, ';', 1)) THEN {role}
        ELSE {agent} || ' (' || {role} || ')' END"""
