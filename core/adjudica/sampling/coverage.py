"""Which documents each gold coder read, and for which codes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.common.tables import DOC_ID, Field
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
    """What one coder read: a random set of documents, and sets targeted at single codes."""

    random: Scope
    """The main set, which all overall estimates come from."""
    targeted: Mapping[str, Scope]
    """By top-level code, the documents that were picked and read for that code."""
    assumed: bool = False

    @property
    def scopes(self) -> list[Scope]:
        return [self.random, *self.targeted.values()]

    def within(self, read: "Coverage") -> "Coverage":
        """Keep the documents that were `read`, each for the code that it is listed with."""

        def restrict(scope: Scope, top: str) -> Scope:
            targeted_ids = read.targeted[top].documents if top in read.targeted else frozenset()
            return scope._replace(
                documents=scope.documents & (read.random.documents | targeted_ids)
            )

        targeted = {top: restrict(scope, top) for top, scope in self.targeted.items()}
        nonempty = {top: scope for top, scope in targeted.items() if scope.documents}
        return Coverage(restrict(self.random, ""), nonempty)


def stated_coverage(
    listed: Sequence[File],
    read: Sequence[File],
    codes: frozenset[str],
    id_header: str,
    ontology: Ontology,
) -> Coverage | None:
    """Return a coder's coverage from the user's lists and from their session, if either exists.

    Given both, a document must be in both.
    """
    from_lists, from_session = (
        _read_coverage(files, codes, id_header, ontology) for files in (listed, read)
    )
    return (
        from_lists.within(from_session)
        if from_lists and from_session
        else from_lists or from_session
    )


def _read_coverage(
    files: Sequence[File], codes: frozenset[str], id_header: str, ontology: Ontology
) -> Coverage | None:
    if not files:
        return None
    sets: defaultdict[str | None, set[str]] = defaultdict(set)
    for file in files:
        for doc_id, top in _read_entries(file, id_header, ontology):
            sets[top].add(doc_id)
    targeted = {
        top: Scope(frozenset(sets[top]), frozenset([top])) for top in ontology.tops if top in sets
    }
    return Coverage(Scope(frozenset(sets[None]), codes), targeted)


def covered_codes(written: Sequence[str] | None, ontology: Ontology) -> frozenset[str]:
    """Return the top-level codes that `written` names, or all of them for None."""
    if written is None:
        return frozenset(ontology.tops)
    return frozenset(top for code in written for top in _parse_top_codes(code, ontology))


def _read_entries(
    file: File, id_header: str, ontology: Ontology
) -> Sequence[tuple[str, str | None]]:
    """Return each listed document, with the code that it was targeted for or None."""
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
            tops: Iterable[str | None] = (
                _parse_top_codes(code, ontology, path, line) if code else [None]
            )
            entries += ((doc_id, top) for top in tops)
    if not entries:
        raise InputError("There are no documents here.", path=path)
    return entries


def _parse_top_codes(
    written: str, ontology: Ontology, path: Path | None = None, line: int | None = None
) -> list[str]:
    """Return the top-level codes that a code or stratum names. A 6 can only mean 06."""
    names = {written.strip(), *ontology.restore(written)}
    all_tops = ontology.tops
    tops = [top for top in all_tops if top in names or ontology.codes[top].stratum in names]
    if not tops:
        raise InputError(
            f"Coverage goes by top-level codes, and {written[:40]!r} is none of {ontology.name}'s.",
            path=path,
            line=line,
            remedy=f"They are {listing(all_tops, 20)}.",
        )
    return tops
