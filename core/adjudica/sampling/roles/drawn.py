"""The drawn events, read again with their passages and the texts around them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from adjudica.base.errors import InputError
from adjudica.base.parallel import parallel_map
from adjudica.base.progress import Progress
from adjudica.model.document import Document
from adjudica.model.event import Event
from adjudica.sampling.roles.identity import fingerprint
from adjudica.sampling.roles.loading import RolePool
from adjudica.sampling.roles.scan import Scan
from adjudica.text.passages import passage_of
from adjudica.text.search import Searchable
from adjudica.text.sentences import sentence_starts

_MOST_RECORDS = 2_000
"""Of one document, beyond those with a drawn event. More mean that the ids name no documents."""


class DrawnEvent(NamedTuple):
    system: str
    stratum: str
    fingerprint: int
    doc_id: str
    event: Event
    passage: str
    """As the system has it."""
    offset: int
    """Where that starts in the text in which the event's spans count."""


class Drawn(NamedTuple):
    events: list[DrawnEvent]
    """Each stratum's come in the order drawn."""
    texts: Mapping[str, Sequence[Sequence[Document]]]
    """By document, then by file: its distinct texts, such as windows, in the file's order."""


def read_drawn(pool: RolePool, progress: Progress) -> Drawn:
    progress("Fetching the passages", None)
    query = "SELECT file, row, stratum, fingerprint FROM drawn ORDER BY stratum, rank, system"
    wanted = {(file, row): rest for file, row, *rest in pool.connection.execute(query).fetchall()}
    documents = pool.connection.execute("SELECT DISTINCT doc_hash FROM drawn").fetchnumpy()

    def read(scan: Scan) -> tuple[dict[int, DrawnEvent], list[Document]]:
        rows = [row for file, row in wanted if file == scan.index]
        events, texts = {}, []
        for first, record in scan.again(_places(scan, rows, documents["doc_hash"])):
            document = scan.with_text(record)[0]
            texts.append(replace(document, events=()))
            for row, event in enumerate(document.events, first):
                if (scan.index, row) in wanted:
                    events[row] = _drawn(scan, document, event, *wanted[scan.index, row])
        if len(events) < len(rows):
            raise _changed(scan)
        return events, texts

    is_large = sum(account.read for account in pool.accounts.values()) > 100_000
    found = parallel_map(read, pool.files, least=2) if is_large else list(map(read, pool.files))
    texts: defaultdict[str, dict[tuple[str, Path], dict[str, Document]]] = defaultdict(dict)
    for scan, (_, own) in zip(pool.files, found, strict=True):
        for each in own:
            texts[each.id].setdefault((scan.system, scan.path), {}).setdefault(each.text, each)
    by_file = {name: [[*own.values()] for own in files.values()] for name, files in texts.items()}
    return Drawn([found[file][0][row] for file, row in wanted], by_file)


def _places(scan: Scan, rows: Sequence[int], documents: ArrayLike) -> set[int]:
    """Those of the records that hold a drawn event, or another part of a drawn document."""
    hashes, places = np.asarray(scan.doc_hashes).view("u8"), np.asarray(scan.record_places)
    names, counts = np.unique(hashes, return_counts=True)
    whole = np.isin(hashes, np.intersect1d(documents, names[counts <= _MOST_RECORDS]))
    holding = np.searchsorted(scan.first_rows, np.array(rows, np.int64), side="right") - 1
    return {*places[whole].tolist(), *places[holding].tolist()}


def _drawn(scan: Scan, document: Document, event: Event, stratum: str, hashed: int) -> DrawnEvent:
    start, end = passage_of(event, Searchable(document.text), sentence_starts(document))
    passage = document.text[start:end]
    if fingerprint(document.id, passage, event) != hashed.to_bytes(8, "little"):
        raise _changed(scan)
    return DrawnEvent(scan.system, stratum, hashed, document.id, event, passage, start)


def _changed(scan: Scan) -> InputError:
    return InputError("it changed while it was read.", path=scan.path, remedy="Run this again.")
