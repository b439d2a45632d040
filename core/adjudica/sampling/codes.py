"""Mapping codes as files spell them to the codes of an ontology."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.io.ontology import fits_ontology
from adjudica.model.ontology import Code, Ontology, is_under
from adjudica.sampling.sources import EventFile

_KEEP_ZEROS = "Save the file again with the code column as text, so that 020 keeps its zero."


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
    connection: DuckDBPyConnection, ontology: Ontology, excluded: Sequence[str]
) -> list[Spelling]:
    """Make the table `spellings`: each way to write a code, in lower case, with what it means."""
    left_out = {code.strip().lower() for code in excluded}
    meanings: dict[str, Code | None] = dict.fromkeys(sorted(left_out))
    for code in ontology.codes:
        bare = code.lstrip("0") or "0"
        for written in (code, bare, f"{bare}.0", f"{bare},0"):
            if candidates := ontology.restore(written):
                meanings[written.lower()] = ontology.codes[candidates[0]]
    spellings = [
        Spelling(index, written, code.code, code.top, code.stratum, is_under(code, left_out))
        if code
        else Spelling(index, written, None, None, None, True)
        for index, (written, code) in enumerate(meanings.items())
    ]
    store_spellings(connection, spellings)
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
    excluded: Sequence[str],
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
    _check_excluded(excluded, ontology, {written for counts in used.values() for written in counts})
    zeros_kept = {f.system for f in files if any(w.startswith("0") for w in used[f.index])}
    return [
        diagnostic
        for file in files
        for diagnostic in _check_zeros(file, used[file.index], ontology, file.system in zeros_kept)
    ]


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


def _check_zeros(
    file: EventFile, used: Counter[str], ontology: Ontology, zeros_kept: bool
) -> list[Diagnostic]:
    """Decide from the file's other codes whether "20" is 20 or 020.

    A code with a zero in front shows that zeros survived, and a "42" for 042 that they did not.
    With neither, a file that has top-level codes alone is believed, with a diagnostic.
    """
    codes = {
        written: candidates for written in sorted(used) if (candidates := ontology.restore(written))
    }
    lost = {w: candidates[0] for w, candidates in codes.items() if not ontology.find(w)}
    ambiguous_codes = [
        f"{w} ({' or '.join(candidates)})" for w, candidates in codes.items() if len(candidates) > 1
    ]
    examples = listing((f"{written} for {code}" for written, code in lost.items()), 3)
    ambiguous = f"These codes are ambiguous: {listing(ambiguous_codes, 6)}."
    if ambiguous_codes and lost:
        problem = f"Codes were saved as numbers ({examples}), losing leading zeros. {ambiguous}"
        raise InputError(problem, path=file.path, remedy=_KEEP_ZEROS)
    if lost:
        rows = plural(sum(used[written] for written in lost), "row")
        message = f"restored the codes of {rows} that were saved as numbers ({examples})."
        return [Diagnostic("restored-zeros", f"{file.path}: {message}")]
    if zeros_kept or not ambiguous_codes:
        return []
    problem = f"no code starts with a zero, so leading zeros may have been lost. {ambiguous}"
    if any(ontology.codes[candidates[0]].top != candidates[0] for candidates in codes.values()):
        remedy = f"{_KEEP_ZEROS} If none was lost, write these codes in full: 200 for 20."
        raise InputError(problem, path=file.path, remedy=remedy)
    return [
        Diagnostic("ambiguous-codes", f"{file.path}: {problem} All were read as top-level codes.")
    ]
