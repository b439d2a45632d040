"""From codes as files spell them to the codes of an ontology."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.io.ontology import fits_ontology
from adjudica.model.ontology import Code, Ontology, is_under
from adjudica.sampling.sources import EventFile

_KEEP_ZEROS = "Save the file again with the code column as text, so that 020 keeps its zero."


class OtherCodes(InputError):
    """Most of the codes are not the ontology's."""


class Spelling(NamedTuple):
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
    shape = dict.fromkeys(Spelling._fields, "VARCHAR") | {"id": "INTEGER", "excluded": "BOOLEAN"}
    connection.execute(
        "CREATE OR REPLACE TABLE spellings AS SELECT unnest(from_json(?, ?), recursive := true)",
        [json.dumps([spelling._asdict() for spelling in spellings]), json.dumps([shape])],
    )


def check_codes(
    connection: DuckDBPyConnection,
    files: Sequence[EventFile],
    ontology: Ontology,
    spellings: Sequence[Spelling],
    excluded: Sequence[str],
) -> list[Diagnostic]:
    """Refuse codes that are unknown or may have lost a zero, and return notices of the rest."""
    used: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for index, spelling, count, unknown in connection.execute(
        """SELECT file, spelling, count(*), bool_or(reason = 'unknown code') FROM intake
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall():
        if unknown:
            raise _unknown_codes(connection, files[index], ontology)
        if spelling is not None:
            used[index][spellings[spelling].written] = count
    _check_excluded(excluded, ontology, {written for own in used.values() for written in own})
    zeros_kept = {f.system for f in files if any(w.startswith("0") for w in used[f.index])}
    return [
        notice
        for file in files
        for notice in _check_zeros(file, used[file.index], ontology, file.system in zeros_kept)
    ]


def _unknown_codes(
    connection: DuckDBPyConnection, file: EventFile, ontology: Ontology
) -> InputError:
    found = connection.execute(
        f"""SELECT written, min(row) AS first, count(*) FROM ({file.sql})
        WHERE lower(written) NOT IN (SELECT known.written FROM spellings known)
        GROUP BY ALL ORDER BY first"""
    ).fetchall()
    code, row, _ = found[0]
    names = listing((f"{code[:40]!r} ({counted(count, 'row')})" for code, _, count in found), 6)
    types = connection.execute(
        """SELECT coalesce(written, ''), count(*) FROM intake LEFT JOIN spellings ON spelling = id
        WHERE reason IS DISTINCT FROM 'no code' AND (code IS NOT NULL OR id IS NULL) GROUP BY ALL"""
    ).fetchall()
    path, line = file.places([row])[row]
    return (InputError if fits_ontology(ontology, dict(types), True) else OtherCodes)(
        f"{ontology.name} has no code {names}.",
        path=path,
        line=line,
        remedy=f"Correct the file, leave such rows out with --exclude-code {code[:40]}, or give "
        f"another --ontology. {_valid_codes(ontology)}",
    )


def _check_excluded(excluded: Sequence[str], ontology: Ontology, met: Collection[str]) -> None:
    """Refuse a typing slip, which would exclude nothing or another code than was meant."""
    strata = {name.lower() for name in ontology.strata}
    for code in excluded:
        written = code.strip().lower()
        stray = written in met and not ontology.restore(written)
        if not (stray or written in strata or ontology.find(written)):
            raise InputError(
                f"--exclude-code: {ontology.name} has no code {code!r}.",
                remedy=f"Write it in full, with any zero in front. {_valid_codes(ontology)}",
            )


def _valid_codes(ontology: Ontology) -> str:
    tops = dict.fromkeys(code.top for code in ontology.codes.values())
    return f"The top-level codes are {listing(tops, 20)}."


def _check_zeros(
    file: EventFile, used: Counter[str], ontology: Ontology, zeros_kept: bool
) -> list[Diagnostic]:
    """Decide whether "20" is 20 or 020, by the company that it keeps.

    A code with a zero in front shows that zeros survived, and a "42" for 042 that they did not.
    With neither, a file that has top-level codes alone is believed, with a notice.
    """
    codes = {written: found for written in sorted(used) if (found := ontology.restore(written))}
    lost = {w: found[0] for w, found in codes.items() if not ontology.find(w)}
    doubtful = [f"{w} ({' or '.join(found)})" for w, found in codes.items() if len(found) > 1]
    examples = listing((f"{written} for {code}" for written, code in lost.items()), 3)
    ambiguous = f"These codes are ambiguous: {listing(doubtful, 6)}."
    if doubtful and lost:
        problem = f"Codes were saved as numbers ({examples}), losing leading zeros. {ambiguous}"
        raise InputError(problem, path=file.path, remedy=_KEEP_ZEROS)
    if lost:
        rows = counted(sum(used[written] for written in lost), "row")
        message = f"restored the codes of {rows} that were saved as numbers ({examples})."
        return [Diagnostic("restored-zeros", f"{file.path}: {message}")]
    if zeros_kept or not doubtful:
        return []
    problem = f"no code starts with a zero, so leading zeros may have been lost. {ambiguous}"
    if any(ontology.codes[found[0]].top != found[0] for found in codes.values()):
        remedy = f"{_KEEP_ZEROS} If none was lost, write these codes in full: 200 for 20."
        raise InputError(problem, path=file.path, remedy=remedy)
    return [
        Diagnostic("ambiguous-codes", f"{file.path}: {problem} All were read as top-level codes.")
    ]
