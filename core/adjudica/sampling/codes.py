"""Mapping codes as files spell them to the codes of an ontology."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.database import sql_literal
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.common.tables import header_key
from adjudica.io.events.zeros import as_numbers, check_zeros, has_kept_zeros, says_top_level
from adjudica.io.ontology import fits_ontology
from adjudica.io.options import ReadOptions
from adjudica.model.ontology import Code, Ontology, is_under
from adjudica.sampling.sources import EventFile

_ROOT_HEADERS = ("rootcode", "eventrootcode")
"""The headers of a column that holds top-level codes alone."""


class ForeignCodesError(InputError):
    """Most of the codes are not the ontology's."""


class Spelling(NamedTuple):
    """One way to write a code, with the code that it means. It is a row of `spellings`."""

    id: int
    written: str
    code: str | None
    top: str | None
    stratum: str | None
    excluded: bool


def load_spellings(
    connection: DuckDBPyConnection, ontology: Ontology, options: ReadOptions
) -> list[Spelling]:
    """Make the table `spellings`: each way to write a code, in lower case, with what it means.

    The macros `spelling_of` and `code_of` look up its `id` and its `code` without a join.
    """
    left_out = {code.strip().lower() for code in options.exclude_codes}
    no_codes = left_out | options.new_cleaner().no_event
    meanings: dict[str, Code | None] = dict.fromkeys(sorted(no_codes))
    for code in ontology.codes:
        for written in (code, *as_numbers(code)):
            if candidates := ontology.restore(written):
                meanings[written.lower()] = ontology.codes[candidates[0]]
    spellings = [
        Spelling(index, written, code.code, code.top, code.stratum, is_under(code, left_out))
        if code
        else Spelling(index, written, None, None, None, written in left_out)
        for index, (written, code) in enumerate(meanings.items())
    ]
    store_spellings(connection, spellings)
    written = ", ".join(sql_literal(spelling.written) for spelling in spellings)
    codes = ", ".join(sql_literal(spelling.code or "") for spelling in spellings)
    connection.execute(f"""
        CREATE TYPE written_code AS ENUM ({written});
        CREATE MACRO spelling_of(text) AS enum_code(try_cast(lower(text) AS written_code));
        CREATE MACRO code_of(spelling) AS [{codes}][spelling::INTEGER + 1]""")
    return spellings


def store_spellings(connection: DuckDBPyConnection, spellings: Sequence[Spelling]) -> None:
    """Replace the table `spellings` with these rows."""
    schema = dict.fromkeys(Spelling._fields, "VARCHAR") | {"id": "INTEGER", "excluded": "BOOLEAN"}
    connection.execute(
        "CREATE OR REPLACE TABLE spellings AS SELECT unnest(from_json(?, ?), recursive := true)",
        [json.dumps([spelling._asdict() for spelling in spellings]), json.dumps([schema])],
    )


def check_codes(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    ontology: Ontology,
    spellings: Sequence[Spelling],
    options: ReadOptions,
) -> list[Diagnostic]:
    """Refuse codes that are unknown or may have lost a zero, and return any diagnostics."""
    used: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for index, spelling, count, unknown in connection.execute(
        """SELECT file, spelling, count(*), bool_or(reason = 'unknown code') FROM intake
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall():
        if unknown:
            raise _unknown_codes_error(connection, files[index], ontology)
        if spelling is not None:
            used[index][spellings[spelling].written] = count
    unchecked = [code for code in options.exclude_codes if code not in options.checked_codes]
    _check_excluded(
        unchecked, ontology, {written for counts in used.values() for written in counts}
    )
    zeros_kept = {file.system for file in files if has_kept_zeros(used[file.index], ontology)}
    diagnostics = []
    for file in files:
        counts = used[file.index]
        is_settled = (
            says_top_level(file.system, options)
            or file.table.raw_table.file.is_work
            or header_key(file.table.present["code"]) in _ROOT_HEADERS
            or (
                file.system in zeros_kept
                and all(ontology.find(w) or not ontology.restore(w) for w in counts)
            )
        )
        diagnostics += check_zeros(file.system, file.path, counts, ontology, is_settled)
    return diagnostics


def _unknown_codes_error(
    connection: DuckDBPyConnection, file: EventFile, ontology: Ontology
) -> InputError:
    unknown = connection.execute(
        f"""SELECT written, min(row) AS first, count(*) FROM ({file.sql})
        WHERE lower(written) NOT IN (SELECT known.written FROM spellings known)
        GROUP BY ALL ORDER BY first"""
    ).fetchall()
    code, row, _ = unknown[0]
    names = listing((f"{code[:40]!r} ({plural(count, 'row')})" for code, _, count in unknown), 6)
    types = connection.execute(
        """SELECT coalesce(written, ''), count(*) FROM intake LEFT JOIN spellings ON spelling = id
        WHERE reason IS DISTINCT FROM 'no code' AND (code IS NOT NULL OR id IS NULL) GROUP BY ALL"""
    ).fetchall()
    path, line = file.places([row])[row]
    return (InputError if fits_ontology(ontology, dict(types), True) else ForeignCodesError)(
        f"{ontology.name} has no code {names}.",
        path=path,
        line=line,
        remedy=f"Correct the file, leave such rows out with --exclude-code {code[:40]}, or give "
        f"another --ontology. {_valid_codes_hint(ontology)}",
    )


def _check_excluded(excluded: Sequence[str], ontology: Ontology, seen: Collection[str]) -> None:
    """Refuse a typing slip, which would exclude nothing or another code than was meant."""
    strata = {name.lower() for name in ontology.strata}
    for code in excluded:
        written = code.strip().lower()
        is_foreign = written in seen and not ontology.restore(written)
        if not (is_foreign or written in strata or ontology.find(written)):
            raise InputError(
                f"--exclude-code: {ontology.name} has no code {code!r}.",
                remedy=f"Write it in full, with any zero in front. {_valid_codes_hint(ontology)}",
            )


def _valid_codes_hint(ontology: Ontology) -> str:
    tops = dict.fromkeys(code.top for code in ontology.codes.values())
    return f"The top-level codes are {listing(tops, 20)}."
