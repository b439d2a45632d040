"""Deciding in SQL, as `CellCleaner.quote` does, whether an actor such as NA or None is one."""

from collections.abc import Sequence
from dataclasses import replace

from adjudica.io.cells import NAMIBIA, TWO_LETTER_CODE
from adjudica.io.events.fields import EVENT_FIELDS
from adjudica.io.options import ReadOptions
from adjudica.io.tables.expressions import sql_list
from adjudica.sampling.sources import EventFile


def without_missing_actors(file: EventFile, options: ReadOptions) -> EventFile:
    """Blank each such word, unless its row's text has it or it is NA among two-letter codes.

    With the option `documents`, their table must be loaded.
    """
    cleaner = None if file.origins else options.log.cells[file.table.raw_table.file.log_key]
    if not cleaner or not cleaner.has_doubtful or options.legacy_rules:
        return file
    fields = [field.name for field in EVENT_FIELDS if field.quoted and file.has(field.name)]
    words, cells = sql_list(cleaner.doubtful), f"doubtful_{file.index}"
    is_code = f"word = '{NAMIBIA}'" if _has_two_letter_codes(file, words) else "false"
    text, join = "text", ""
    if options.documents:
        text = "coalesce(text, array_to_string(pieces, ''))"
        join = "LEFT JOIN documents USING (doc_id)"
    tests = " ".join(
        rf"WHEN '{word}' THEN regexp_matches({text}, '(^|[^\pL\pN_]){word}($|[^\pL\pN_])')"
        for word in sorted(cleaner.doubtful)
    )
    file.connection.execute(f"""CREATE TABLE {cells} AS
        SELECT row, field, word, {is_code} OR coalesce(CASE word {tests} END, false) AS is_value
        FROM ({_cells_sql(file, fields)} WHERE word IN {words}) {join}""")
    corrections, kept = dict(file.corrections), set[str]()
    for field, word, is_value, count in file.connection.execute(
        f"SELECT field, word, is_value, count(*) FROM {cells} GROUP BY ALL"
    ).fetchall():
        cleaner.count("literal-values" if is_value else "missing-values", word, count)
        kept |= {field} if is_value else set()
        rows = f"SELECT row FROM {cells} WHERE is_value AND field = '{field}'"
        unless = f"AND row NOT IN ({rows})" * (field in kept)
        corrections[field] = f"if({field} IN {words} {unless}, NULL, {field})"
    return replace(file, corrections=corrections)


def _has_two_letter_codes(file: EventFile, words: str) -> bool:
    """Say whether the file has other actors than these words, and all are such codes."""
    others = f"{_cells_sql(file, ['source', 'target'])} WHERE word NOT IN {words} AND word <> '---'"

    def has_any(condition: str) -> bool:
        return bool(file.connection.execute(f"{others} AND {condition} LIMIT 1").fetchone())

    return not has_any(f"NOT regexp_full_match(word, '{TWO_LETTER_CODE}')") and has_any("true")


def _cells_sql(file: EventFile, fields: Sequence[str]) -> str:
    return f"""SELECT row, doc_id, text, field, word
        FROM {file.table.view} UNPIVOT (word FOR field IN ({", ".join(fields)}))"""
