"""Putting annotators' later documents in the place of their earlier ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import seeded_key
from adjudica.io.common.events import TEXT_ID
from adjudica.io.common.offsets import WORD
from adjudica.io.common.spans import AnnotatedDocument
from adjudica.io.spans.alignment import remove_spaces
from adjudica.io.teams import KnownNames

_LEAST_SHARED = 0.5
"""Two texts without ids are one document if they have this share of their word pairs in common."""

Aliases = Mapping[tuple[str | None, str | None], str | None]
"""A document's id, by an annotator and the name under which they gave it."""


def with_known_ids(
    later: Sequence[AnnotatedDocument], aliases: Aliases, known: KnownNames
) -> list[AnnotatedDocument]:
    """Name later documents as the session does, where their annotator's own name is another."""
    ids: Aliases = {
        (annotator, name): bare
        for annotator in {doc.annotator for doc in later}
        for name, bare in known.without_annotator(
            annotator or "", (doc.doc_id or "" for doc in later if doc.annotator == annotator)
        ).items()
    }
    renamed = {**ids, **aliases}
    return [d._replace(doc_id=renamed.get((d.annotator, d.doc_id), d.doc_id)) for d in later]


def aliases_of(given: Sequence[AnnotatedDocument], named: Sequence[AnnotatedDocument]) -> Aliases:
    """Return the ids of the documents that were given under a name."""
    pairs = zip(given, named, strict=True)
    return {(old.annotator, old.doc_id): new.doc_id for old, new in pairs if old.doc_id}


def with_earlier_ids(
    earlier: Sequence[AnnotatedDocument],
    later: Sequence[AnnotatedDocument],
    stated: Sequence[str | None],
) -> list[AnnotatedDocument]:
    """Give later documents the ids under which they came before.

    All have ids. For each later one, `stated` has the id that it came with, if it had any.
    """
    old, pairs = {doc.doc_id for doc in earlier}, [*zip(later, stated, strict=True)]
    ids = {doc.doc_id: name for doc, name in pairs if name in old and doc.doc_id not in old}
    later = [doc._replace(doc_id=ids.get(doc.doc_id, doc.doc_id)) for doc in later]
    unnamed = {doc.doc_id or "" for doc, name in zip(later, stated, strict=True) if not name}
    found = _earlier_ids(earlier, later, unnamed)
    return [doc._replace(doc_id=found.get(doc.doc_id or "", doc.doc_id)) for doc in later]


def report_repeated_texts(
    earlier: Sequence[AnnotatedDocument], later: Sequence[AnnotatedDocument]
) -> list[Diagnostic]:
    """Warn of a text that its annotator gives again under a new id, as it corrects nothing."""
    old, again = {doc.doc_id for doc in earlier}, _by_owner(later)
    had = {
        (doc.annotator, _letters(doc)): doc.doc_id
        for doc in earlier
        if (doc.annotator, doc.doc_id) not in again
    }
    repeats = [
        f"{doc.annotator}'s {doc.doc_id} is {twin}"
        for doc in later
        if doc.doc_id not in old and (twin := had.get((doc.annotator, _letters(doc))))
    ]
    message = (
        f"Added as further documents, though the session has their texts: {listing(repeats, 3)}. "
        "To correct a document, give it under the name that it had."
    )
    return [Diagnostic("repeated-texts", message)] if repeats else []


def apply_corrections(
    earlier: Sequence[AnnotatedDocument], later: Sequence[AnnotatedDocument]
) -> list[AnnotatedDocument]:
    """Return the earlier documents, each replaced by its annotator's later one, then new ones."""
    merged = _by_owner(earlier) | _by_owner(later)
    corrected = {doc.doc_id: doc for doc in later}
    stale = [
        doc
        for owner in _by_owner(earlier).keys() - _by_owner(later).keys()
        for doc in merged[owner]
        if (new := corrected.get(doc.doc_id)) and _letters(new) != _letters(doc)
    ]
    if stale:
        doc_id = min(doc.doc_id or "" for doc in stale)
        names = sorted({doc.annotator or "" for doc in stale if doc.doc_id == doc_id})
        raise stale_text_error(doc_id, names, corrected[doc_id].path, corrected[doc_id].line)
    return [doc for docs in merged.values() for doc in docs]


def stale_text_error(doc_id: str, names: Sequence[str], path: Path, line: int | None) -> InputError:
    """Return the error for a corrected text on which not all of its annotators' work has come."""
    return InputError(
        f"the text of {doc_id} is not the one that the session has from {listing(names)}.",
        path=path,
        line=line,
        remedy="If it was corrected, give all of its annotators' files on the new text at once. "
        "If this is another document, give it another name. Nothing was changed.",
    )


def _by_owner(
    documents: Sequence[AnnotatedDocument],
) -> dict[tuple[str | None, str | None], list[AnnotatedDocument]]:
    by_owner = defaultdict(list)
    for doc in documents:
        by_owner[doc.annotator, doc.doc_id].append(doc)
    return dict(by_owner)


def _earlier_ids(
    earlier: Sequence[AnnotatedDocument], later: Sequence[AnnotatedDocument], unnamed: set[str]
) -> dict[str, str]:
    """Map the ids of later documents to the ids under which they came before, where those differ.

    A text without an id is known by its words, and so is one that a new annotator names otherwise.
    """
    old, new = ({doc.doc_id or "": doc for doc in docs} for docs in (earlier, later))
    owners, old_owners = _annotators(later), _annotators(earlier)
    ids = {
        name: name
        for name in new.keys() & old.keys()
        if name not in unnamed or _letters(new[name]) == _letters(old[name])
    }
    free = defaultdict(list)
    for name in (name for name in old if name not in ids):
        free[_letters(old[name])].append(name)
    for name in (name for name in new if name not in ids):
        twins = free[_letters(new[name])]
        if twins and (
            name in unnamed
            or twins[0].startswith(TEXT_ID)
            or owners[name].isdisjoint(old_owners[twins[0]])
        ):
            ids[name] = twins.pop(0)
    # Only a file that repeats earlier documents, or their ids, is taken to correct others.
    is_again = ids or len(new) == 1 or new.keys() & old.keys() or len(new) == len(old)
    words = {name: _words(old[name]) for names in free.values() for name in names if is_again}
    for name in (name for name in new if name in unnamed and name not in ids):
        own = _words(new[name])
        shares = {other: len(own & w) / (len(own | w) or 1) for other, w in words.items()}
        if shares and shares[best := max(shares, key=shares.__getitem__)] >= _LEAST_SHARED:
            ids[name] = best
            del words[best]
        elif name in old:
            ids[name] = TEXT_ID + seeded_key(0, name, _letters(new[name]))[:12]
    return ids


def _annotators(documents: Sequence[AnnotatedDocument]) -> Mapping[str, set[str | None]]:
    annotators = defaultdict(set)
    for doc in documents:
        annotators[doc.doc_id or ""].add(doc.annotator)
    return annotators


def _letters(document: AnnotatedDocument) -> str:
    return remove_spaces(document.text)


def _words(document: AnnotatedDocument) -> set[tuple[str, str]]:
    """Return the pairs of neighbouring words, which unrelated texts share less than words."""
    return set(pairwise(WORD.findall(document.text)))
