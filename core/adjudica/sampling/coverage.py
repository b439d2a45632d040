"""Which documents each gold coder read, and for which codes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.common.tables import Field
from adjudica.io.events.fields import DOC_ID
from adjudica.io.files import FOLDER, File
from adjudica.io.sources import text_files
from adjudica.io.tables.rows import read_rows
from adjudica.model.ontology import Ontology


class Scope(NamedTuple):
    """Documents, and the top-level codes that were looked for in each of them."""

    documents: frozenset[str]
    codes: frozenset[str]

    def holds(self, doc_id: str, top: str) -> bool:
        return top in self.codes and doc_id in self.documents


@dataclass(frozen=True)
class Coverage:
    random: Scope
    """The main set, which all overall estimates come from."""
    targeted: Mapping[str, Scope]
    """By top-level code, the documents that were picked and read for that code."""
    assumed: bool = False

    @property
    def scopes(self) -> list[Scope]:
        return [self.random, *self.targeted.values()]

    def within(self, read: "Coverage") -> "Coverage":
        """Only the documents that were `read`, and for the code that they are listed with."""

        def narrowed(scope: Scope, top: str) -> Scope:
            own = read.targeted[top].documents if top in read.targeted else frozenset()
            return scope._replace(documents=scope.documents & (read.random.documents | own))

        targeted = {top: narrowed(scope, top) for top, scope in self.targeted.items()}
        kept = {top: scope for top, scope in targeted.items() if scope.documents}
        return Coverage(narrowed(self.random, ""), kept)


def stated_coverage(
    listed: Sequence[File],
    read: Sequence[File],
    codes: frozenset[str],
    id_header: str,
    ontology: Ontology,
) -> Coverage | None:
    """What a coder covered, by the user's lists and their session's. Both must have a document."""
    said, known = (_coverage(files, codes, id_header, ontology) for files in (listed, read))
    return said.within(known) if said and known else said or known


def _coverage(
    files: Sequence[File], codes: frozenset[str], id_header: str, ontology: Ontology
) -> Coverage | None:
    if not files:
        return None
    sets: defaultdict[str | None, set[str]] = defaultdict(set)
    for file in files:
        for doc_id, top in _read(file, id_header, ontology):
            sets[top].add(doc_id)
    targeted = {
        top: Scope(frozenset(sets[top]), frozenset([top])) for top in ontology.tops if top in sets
    }
    return Coverage(Scope(frozenset(sets[None]), codes), targeted)


def covered_codes(written: Sequence[str] | None, ontology: Ontology) -> frozenset[str]:
    if written is None:
        return frozenset(ontology.tops)
    return frozenset(top for code in written for top in _tops(code, ontology))


def _read(file: File, id_header: str, ontology: Ontology) -> Sequence[tuple[str, str | None]]:
    """Each listed document, with the code that it was targeted for or None."""
    entries: list[tuple[str, str | None]] = []
    path = file.path
    if file.ending == FOLDER:
        entries += ((text.stem, None) for text in text_files(path))
    else:
        # A list may name its ids as the coder's events do, but need not.
        ids = Field("doc_id", (id_header, *DOC_ID.aliases), required=True)
        for line, row in read_rows(file, (ids, Field("code"))):
            doc_id, code = row["doc_id"], row["code"]
            if not doc_id:
                raise InputError("This row has no document id.", path=path, line=line)
            tops: Iterable[str | None] = _tops(code, ontology, path, line) if code else [None]
            entries += ((doc_id, top) for top in tops)
    if not entries:
        raise InputError("There are no documents here.", path=path)
    return entries


def _tops(
    written: str, ontology: Ontology, path: Path | None = None, line: int | None = None
) -> list[str]:
    """The top-level codes that a code or stratum names. Only 06 can be meant by a 6."""
    names = {written.strip(), *ontology.restore(written)}
    every = ontology.tops
    tops = [top for top in every if top in names or ontology.codes[top].stratum in names]
    if not tops:
        raise InputError(
            f"Coverage goes by top-level codes, and {written[:40]!r} is none of {ontology.name}'s.",
            path=path,
            line=line,
            remedy=f"They are {listing(every, 20)}.",
        )
    return tops
