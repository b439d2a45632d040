"""Refusing files under one name that are not one output: rival runs, or the gold itself.

Shards of one output, split by document or by rows, pass. Rival spans are left to `spans.coverage`,
as they can be in one file too.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AmbiguousInputError, InputError, listing
from adjudica.base.text import plural
from adjudica.io.common.events import TEXT_ID
from adjudica.io.folders import is_container
from adjudica.io.options import ReadOptions
from adjudica.io.sources import NamedSources
from adjudica.model.corpus import Corpus, DocumentRecord
from adjudica.text.normalize import letters

SHARED_DOCUMENTS = 0.1
"""The least share of a table's documents that a rival has too. Fewer meet by chance."""
_OVERLAP = 0.25
"""The share of a table's events, or of its passages in shared documents, that shows a rival."""
_FILES_COMPARED = 20
"""How many of the files that have one document are compared with each other."""
_SHARD_NAME = re.compile(r"(?i)(?<![a-z])(part|shard|chunk)[-_. ]?\d|\d-of-\d")


@dataclass
class _Output:
    """One file's events, hashed to take little memory, by document and then by passage."""

    path: Path
    documents: dict[str, dict[int, set[int]]] = field(default_factory=dict)
    has_text: bool = False
    is_numbered: bool = False
    is_complete: bool = True
    """Whether each record lists all events of its passage, where a table's row has one."""

    @property
    def form(self) -> tuple[bool, ...]:
        """How its records give their passages, in which shards of one output agree."""
        return self.has_text, self.is_numbered, self.is_complete

    def add(self, record: DocumentRecord) -> None:
        document, number = record.document, record.sentence_number
        places = self.documents.setdefault(document.id, {})
        events = places.setdefault(hash(letters(document.text) or number), set())
        events.update(hash((e.type, *(part.text for part in e.parts))) for e in document.events)
        self.has_text |= bool(document.text)
        self.is_numbered |= number is not None
        self.is_complete &= not record.is_row

    def places(self, doc_ids: Iterable[str]) -> set[tuple[str, int]]:
        return {(doc_id, place) for doc_id in doc_ids for place in self.documents[doc_id]}

    def events(self, doc_ids: Iterable[str]) -> set[tuple[str, int, int]]:
        return {(d, at, event) for d, at in self.places(doc_ids) for event in self.documents[d][at]}

    def runs_into(self, other: "_Output", doc_id: str) -> bool:
        """Say whether a document ends this file and opens the other, as where rows were split."""
        is_edge = next(reversed(self.documents)) == doc_id == next(iter(other.documents))
        return is_edge and len(self.documents) + len(other.documents) > 2


def may_have_rivals(name: str, options: ReadOptions) -> bool:
    """Say whether the files under a name are still to be checked."""
    return not (options.pool_files or name in {*options.legacy_inputs, *options.log.one_output})


def check_one_output(name: str, records: Iterable[DocumentRecord], options: ReadOptions) -> None:
    """Refuse two files with rival output for the same documents. Note those that share some."""
    outputs: dict[Path, _Output] = {}
    holders: defaultdict[str, list[Path]] = defaultdict(list)
    for record in records:
        output = outputs.get(record.path) or outputs.setdefault(record.path, _Output(record.path))
        if record.document.id not in output.documents:
            holders[record.document.id].append(record.path)
        output.add(record)
    shared: defaultdict[tuple[Path, Path], list[str]] = defaultdict(list)
    for doc_id, paths in holders.items():
        for pair in combinations(paths[:_FILES_COMPARED], 2):
            shared[pair].append(doc_id)
    for (first, second), doc_ids in shared.items():
        if contested := _contested(outputs[first], outputs[second], doc_ids):
            raise AmbiguousInputError(
                f"{first} and {second} hold rival output for {plural(len(contested), 'document')} "
                f"({listing(contested, 3)}), and both are given as {name}.",
                remedy="Give each file a name of its own, as NAME=FILE. If they are parts of one "
                "output, give --pool-files.",
            )
    # Wherever rows are split, a document may lie across the cut.
    if (count := sum(len(paths) > 1 for paths in holders.values())) >= max(len(outputs), 2):
        message = (
            f"{name} has {plural(count, 'document')} in several files. They do not compete "
            "there, and are read as parts of one output."
        )
        options.log.diagnostics.append(Diagnostic("pooled-files", message))


def check_gold_apart(
    sources: NamedSources,
    gold: Collection[str],
    readings: Mapping[str, Mapping[Path, object]],
    options: ReadOptions,
) -> None:
    """Refuse a system's folder that holds the gold, unless something sets the two apart.

    `readings` has, by name and then by file, a value that differs if another field or annotator
    was read. One file that is named as both is taken to be meant.
    """
    systems = [name for name in readings if name not in gold]
    for pair in product(gold, systems):
        first, second = (
            (options.layout(name), set(options.sheets_of(name).values())) for name in pair
        )
        has_folder = any(is_container(source) for name in pair for source in sources[name])
        if first != second or not (has_folder or sources[pair[1]][1:]):
            continue
        truth = {path.resolve(): reading for path, reading in readings[pair[0]].items()}
        for path, reading in readings[pair[1]].items():
            if path.resolve() in truth and truth[path.resolve()] == reading:
                raise InputError(
                    f"this is read both as the gold {pair[0]} and as output of {pair[1]}.",
                    path=path,
                    remedy=f"Name the system's own files, with --system {pair[1]}=FILE for each. "
                    "If a column sets the two apart, give it with --column NAME:FIELD=WHERE.",
                )


def spans_by_file(corpus: Corpus) -> dict[str, dict[Path, list[object]]]:
    """Return what each annotator read from each file, for `check_gold_apart`."""
    readings: dict[str, dict[Path, list[object]]] = {name: {} for name in corpus.annotators}
    for name, annotations in corpus.annotators.items():
        for record in annotations.records():
            readings[name].setdefault(record.path, []).append((record.line, record.document.spans))
    return readings


def _contested(first: _Output, second: _Output, shared: Collection[str]) -> list[str]:
    """Return the documents on which two files compete, or none if they are shards."""
    is_common = len(shared) >= SHARED_DOCUMENTS * min(len(first.documents), len(second.documents))
    # Documents with no ids share a name wherever a text recurs.
    doc_ids = [d for d in shared if is_common or not d.startswith(TEXT_ID)]
    doc_ids = [d for d in doc_ids if first.events([d]) or second.events([d])]
    inner = [d for d in doc_ids if not (first.runs_into(second, d) or second.runs_into(first, d))]
    is_named = _are_named_as_shards(first, second)
    if first.is_complete and second.is_complete:
        if answered_twice := [d for d in doc_ids if first.places([d]) & second.places([d])]:
            return answered_twice
        # Two texts for a document are two renderings of it, unless they are numbered windows.
        renderings = [d for d in inner if len(first.documents[d]) == len(second.documents[d]) == 1]
        are_windows = is_named or (first.is_numbered and second.is_numbered)
        return (
            renderings
            if not are_windows and 2 * len(renderings) > len(shared) and is_common
            else []
        )
    if not is_common:
        return []
    if _overlap(first.events(first.documents), second.events(second.documents)):
        return doc_ids
    competes = first.form != second.form or _overlap(first.places(inner), second.places(inner))
    return inner if competes and not is_named else []


def _overlap(first: Set[Hashable], second: Set[Hashable]) -> bool:
    return len(first & second) > _OVERLAP * min(len(first), len(second))


def _are_named_as_shards(first: _Output, second: _Output) -> bool:
    """Say whether two files are called part-1 and part-2, or the like."""
    patterns = {re.sub(r"\d+", "", output.path.name) for output in (first, second)}
    is_pair = len(patterns) == 1 and first.path.parent == second.path.parent
    return is_pair and bool(_SHARD_NAME.search(first.path.name))
