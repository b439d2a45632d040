"""The pool of events with any roles, the ontology inferred from them, and their drawn passages.

The pool has the tables that `sampling.dyads` describes, but is filled from scans.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection
from msgspec.structs import replace
from numpy.typing import ArrayLike

from adjudica.base.errors import InputError, listing
from adjudica.base.parallel import parallel_map
from adjudica.base.progress import Progress
from adjudica.base.text import plural
from adjudica.io.events.reading import missing_text_error
from adjudica.io.loading import excluded_types
from adjudica.io.ontology import ROLE_RULES, TRIPLE_RULES
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.event import TRIPLE_ROLES, Event
from adjudica.model.ontology import Code, Ontology, Role, Stratum, name_key
from adjudica.sampling.codes import Spelling, store_spellings
from adjudica.sampling.intake import Reason, create_intake
from adjudica.sampling.pool import (
    Pool,
    count_rows,
    error_at,
    unreadable_answers,
    unshared_documents,
)
from adjudica.sampling.repeats import mark_repeats
from adjudica.sampling.scan import REASONS, Scan, fingerprint
from adjudica.text.search import Searchable

OTHER_STRATUM = "(other)"
COMMON_COUNT, COMMON_SHARE = 20, 0.01
"""A type is rare if it has neither so many events nor this share of them all."""
MAX_STRATA, MAX_TYPES = 50, 2_000
FREE_TEXT_STRATUM = "triples"
"""The one stratum of triples whose relations are free text."""

_MAX_RECORDS = 2_000
"""The most records to read again for one document. More mean that the ids name no documents."""


@dataclass(frozen=True)
class RolePool(Pool):
    """A pool of events with triggers and any roles."""

    files: Sequence[Scan]
    documents: Mapping[str, Document] = field(default_factory=dict)
    """The documents given with --documents."""
    are_triples: bool = False
    """Whether the events are judged as triples."""

    def _document_hashes(self, doc_ids: Collection[str]) -> list[int]:
        return [hash(doc_id) % 2**64 for doc_id in doc_ids]


class DrawnEvent(NamedTuple):
    """A drawn event with the passage that it stands in."""

    system: str
    stratum: str
    fingerprint: int
    doc_id: str
    event: Event
    passage: str
    """The passage as the system has it."""
    offset: int
    """Where the passage starts in the text in which the event's spans count."""


class DrawnSample(NamedTuple):
    """The drawn events, and the texts of their documents."""

    events: list[DrawnEvent]
    """The events, each stratum's in the order drawn."""
    texts: Mapping[str, Sequence[Sequence[Document]]]
    """By document, then by file: its distinct texts, such as windows, in the file's order."""


def pool_roles(
    connection: DuckDBPyConnection,
    scans: Sequence[Scan],
    options: ReadOptions,
    ontology: Ontology | None,
    documents: Mapping[str, Document],
    progress: Progress,
) -> RolePool:
    """Make a pool of scanned files. Without an `ontology`, one is inferred from the used types."""
    written = count_types(scans)
    spellings = type_spellings(scans)
    numbers = {name: n for n, name in enumerate(dict.fromkeys(map(name_key, written)))}
    excluded = excluded_types(options, written, ontology)
    if ontology:
        _check_known(scans, ontology, excluded)
    store_spellings(connection, [])
    create_intake(connection, scans)
    for scan in scans:
        if scan.reasons and scan.reasons.count(REASONS.index(Reason.NO_TEXT)) == len(scan.reasons):
            raise missing_text_error(scan.path)
        _insert_scan(connection, scan, numbers, excluded)
    mark_repeats(connection, scans, progress)
    are_triples = all(scan.only_triples for scan in scans)
    ontology = ontology or _pool_ontology(connection, scans, numbers, are_triples)
    codes = {name: ontology.code(spellings[name]) for name in numbers}
    store_spellings(
        connection,
        [Spelling(numbers[t], t, c.code, c.top, c.stratum, False) for t, c in codes.items() if c],
    )
    diagnostics = list(dict.fromkeys(d for scan in scans for d in scan.context.diagnostics))
    diagnostics += unreadable_answers(scans)
    diagnostics += unshared_documents(connection, scans, options)
    accounts = count_rows(connection, scans)
    return RolePool(
        connection,
        options,
        ontology,
        scans,
        accounts,
        diagnostics,
        documents=documents,
        are_triples=are_triples,
    )


def require_triples(pool: RolePool) -> None:
    """Refuse other events for a session of triples."""
    for scan in pool.files:
        if not scan.only_triples:
            raise InputError(
                "this session judges triples, and not all of these events are triples.",
                path=scan.path,
                remedy="Give each a subject, a relation and an object, or make another session.",
            )


def read_drawn(pool: RolePool, progress: Progress) -> DrawnSample:
    """Read the drawn events again from their files, with the texts around them."""
    progress("Fetching the passages", None)
    query = "SELECT file, row, stratum, fingerprint FROM drawn ORDER BY stratum, rank, system"
    drawn: dict[tuple[int, int], tuple[str, int]] = {
        (file, row): (stratum, hashed)
        for file, row, stratum, hashed in pool.connection.execute(query).fetchall()
    }
    documents = pool.connection.execute("SELECT DISTINCT doc_hash FROM drawn").fetchnumpy()

    def read(scan: Scan) -> tuple[dict[int, DrawnEvent], list[Document]]:
        rows = [row for file, row in drawn if file == scan.index]
        events, texts = dict[int, DrawnEvent](), []
        for first, record in scan.reread(_records_to_reread(scan, rows, documents["doc_hash"])):
            document = scan.with_text(record)[0]
            texts.append(replace(document, events=()))
            wanted = {
                row: (event, *drawn[scan.index, row])
                for row, event in enumerate(document.events, first)
                if (scan.index, row) in drawn
            }
            events |= _drawn_events(scan, document, wanted) if wanted else {}
        if len(events) < len(rows):
            raise _file_changed_error(scan)
        return events, texts

    is_large = sum(account.read for account in pool.accounts.values()) > 100_000
    results = parallel_map(read, pool.files, least=2) if is_large else list(map(read, pool.files))
    texts: defaultdict[str, dict[tuple[str, Path], dict[str, Document]]] = defaultdict(dict)
    for scan, (_, scan_texts) in zip(pool.files, results, strict=True):
        for text in scan_texts:
            texts[text.id].setdefault((scan.system, scan.path), {}).setdefault(text.text, text)
    by_file = {
        name: [[*by_text.values()] for by_text in files.values()] for name, files in texts.items()
    }
    return DrawnSample([results[file][0][row] for file, row in drawn], by_file)


def count_types(scans: Iterable[Scan]) -> Counter[str]:
    """Count the events under each spelling of a type."""
    counts: Counter[str] = Counter()
    for scan in scans:
        numbers = Counter(scan.type_numbers)
        counts.update({written: numbers[number] for written, number in scan.types.items()})
    return counts


def type_spellings(scans: Iterable[Scan]) -> dict[str, str]:
    """Choose one spelling for each type, by `name_key`, so that it cannot reveal the system."""
    counts = count_types(scans)
    return {name_key(t): t for t in sorted(counts, key=lambda t: (counts[t], t.istitle(), t))}


def role_spellings(scans: Iterable[Scan]) -> dict[str, str]:
    """Choose one spelling for each role, by `name_key`."""
    written = {role for scan in scans for type_roles in scan.roles.values() for role in type_roles}
    return {name_key(role): role for role in sorted(written, reverse=True)}


def infer_ontology(scans: Sequence[Scan], counts: Mapping[str, int]) -> Ontology:
    """Return an ontology of the scanned types, the commonest first.

    `counts` has the number of events of each type to list, by `name_key`.
    """
    names, role_names = type_spellings(scans), role_spellings(scans)
    roles: defaultdict[str, set[str]] = defaultdict(set)
    for scan in scans:
        for name, type_roles in scan.roles.items():
            roles[name_key(name)] |= type_roles
    ranked = _commonest_first(counts)[:MAX_TYPES]
    common = _common_types(counts)
    common = ranked if len(ranked) == len(common) + 1 else common
    return build_ontology(
        {names[name]: {role_names[name_key(role)] for role in roles[name]} for name in ranked},
        OTHER_STRATUM,
        common={names[name] for name in common},
        are_triples=all(scan.only_triples for scan in scans),
    )


def are_free_text(counts: Mapping[str, int], recurring: Container[str]) -> bool:
    """Say whether relations are free text: most triples have a rare one, or one of one document.

    `counts` has the triples of each relation, and `recurring` the relations of several documents.
    """
    in_set = sum(counts[name] for name in _common_types(counts) if name in recurring)
    return 2 * in_set < sum(counts.values())


def _commonest_first(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))


def _common_types(counts: Mapping[str, int]) -> list[str]:
    min_count = min(COMMON_COUNT, COMMON_SHARE * sum(counts.values()))
    return [name for name in _commonest_first(counts)[:MAX_STRATA] if counts[name] >= min_count]


def build_ontology(
    roles: Mapping[str, set[str]],
    shared_stratum: str,
    common: Container[str] = (),
    *,
    are_triples: bool = False,
) -> Ontology:
    """Return a flat ontology of the types in `roles`, in that order.

    Each `common` type is a stratum by itself. The others go into `shared_stratum`.
    """
    codes = []
    for name, role_names in roles.items():
        stratum = name if name in common else shared_stratum
        listed = tuple(map(Role, TRIPLE_ROLES if are_triples else sorted(role_names)))
        codes.append(Code(name, name, None, name, stratum, listed, is_relation=are_triples))
    names = dict.fromkeys([*(code.stratum for code in codes), shared_stratum])
    strata = tuple(Stratum(name, name, "") for name in names)
    rules = TRIPLE_RULES if are_triples else ROLE_RULES
    return Ontology("Types found", rules, tuple(codes), strata, (), (), shared_stratum)


def _pool_ontology(
    connection: DuckDBPyConnection,
    scans: Sequence[Scan],
    numbers: Mapping[str, int],
    are_triples: bool,
) -> Ontology:
    """Infer an ontology from the events that are used. Free-text relations are not listed."""
    rows = connection.execute("""SELECT spelling, count(*), min(doc_hash) < max(doc_hash)
        FROM intake WHERE reason IS NULL GROUP BY ALL""").fetchall()
    names = {number: name for name, number in numbers.items()}
    counts = {names[number]: count for number, count, _ in rows}
    if are_triples and are_free_text(counts, {names[n] for n, _, recurs in rows if recurs}):
        return build_ontology({}, FREE_TEXT_STRATUM, are_triples=True)
    return infer_ontology(scans, counts)


def _insert_scan(
    connection: DuckDBPyConnection, scan: Scan, numbers: Mapping[str, int], excluded: set[str]
) -> None:
    types = list(map(name_key, scan.types))
    type_numbers, count = np.asarray(scan.type_numbers), len(scan.reasons)
    left_out = np.array([name in excluded for name in types], bool)[type_numbers]
    arrays = {
        "row": np.arange(count),
        "spelling": np.array([numbers[name] for name in types], np.int32)[type_numbers],
        "doc_hash": np.repeat(scan.doc_hashes, np.diff(scan.first_rows, append=count)).view("u8"),
        "fingerprint": np.frombuffer(scan.fingerprints, "<u8"),
        "reason": np.where(left_out, len(REASONS), np.frombuffer(scan.reasons, "u1")),
        "score": np.asarray(scan.scores),
    }
    reasons = ", ".join(reason.sql for reason in (*REASONS, Reason.EXCLUDED) if reason)
    connection.register("arrays", arrays)
    connection.execute(f"""INSERT INTO intake BY NAME
        SELECT * REPLACE ([{reasons}][reason] AS reason), {scan.index} AS file,
            fingerprint AS key FROM arrays""")
    connection.unregister("arrays")


def _check_known(scans: Sequence[Scan], ontology: Ontology, excluded: set[str]) -> None:
    for name in ontology.codes:
        if (other := ontology.listed(name_key(name))) and other.code != name:
            problem = f"{ontology.name} has both {name!r} and {other.code!r}, which are one name."
            raise InputError(problem, remedy="Keep one of them, or rename it with another word.")
    for scan in scans:
        counts = count_types([scan])
        if unknown := [t for t in counts if not ontology.code(t) and name_key(t) not in excluded]:
            names = listing((f"{t[:40]!r} ({plural(counts[t], 'event')})" for t in unknown), 6)
            raise error_at(
                scan,
                scan.type_numbers.index(scan.types[unknown[0]]),
                f"{ontology.name} has no type {names}.",
                f"Correct the file, leave such events out with --exclude-code {quote(unknown[0])}, "
                f"or give --ontology auto. The types are {listing(ontology.tops, 20)}.",
            )


def _records_to_reread(scan: Scan, rows: Sequence[int], documents: ArrayLike) -> set[int]:
    """Return the positions of the records that hold a drawn event or part of a drawn document."""
    hashes, places = np.asarray(scan.doc_hashes).view("u8"), np.asarray(scan.record_places)
    names, counts = np.unique(hashes, return_counts=True)
    # NumPy 2.0's other method, a table, overflows on hashes of 64 bits.
    whole = np.isin(hashes, np.intersect1d(documents, names[counts <= _MAX_RECORDS]), kind="sort")
    holding = np.searchsorted(scan.first_rows, np.array(rows, np.int64), side="right") - 1
    return {*places[whole].tolist(), *places[holding].tolist()}


def _drawn_events(
    scan: Scan, document: Document, wanted: Mapping[int, tuple[Event, str, int]]
) -> dict[int, DrawnEvent]:
    """Find the passages of a record's events, given by row with their strata and fingerprints."""
    text, starts, events = Searchable(document.text), scan.sentence_starts(document), {}
    for row, (event, stratum, hashed) in wanted.items():
        start, end = scan.passage_of(event, text, starts)
        passage = document.text[start:end]
        if fingerprint(document.id, passage, event) != hashed.to_bytes(8, "little"):
            raise _file_changed_error(scan)
        events[row] = DrawnEvent(scan.system, stratum, hashed, document.id, event, passage, start)
    return events


def _file_changed_error(scan: Scan) -> InputError:
    return InputError("it changed while it was read.", path=scan.path, remedy="Run this again.")
