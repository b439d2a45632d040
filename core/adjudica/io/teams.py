"""Telling documents and annotators from the names that a team gave its files."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.model.span import group_connected

_SEPARATORS = "_-. "
_NAME_PARTS = re.compile(f"([{re.escape(_SEPARATORS)}/])")


class NamedText(NamedTuple):
    """One annotator's copy of a document."""

    annotator: str
    doc_id: str
    text: str
    """In a form that is equal for all copies."""
    is_file_name: bool


class KnownNames(NamedTuple):
    """The annotators and documents that a session has, by which later files' names are read."""

    annotators: frozenset[str] = frozenset()
    doc_ids: frozenset[str] = frozenset()

    def split(self, stem: str) -> tuple[str, str] | None:
        """Split DOC_ANNOTATOR in two, if either part is known and the whole is not."""
        if stem in self.annotators or stem in self.doc_ids:
            return None
        cuts = [(stem[:at], stem[at + 1 :]) for at in range(1, len(stem) - 1) if stem[at] == "_"]
        known = [cut for cut in cuts if cut[1] in self.annotators]
        known += [cut for cut in reversed(cuts) if cut[0] in self.doc_ids]
        return next(iter(known), None)

    def without_annotator(self, annotator: str, doc_ids: Iterable[str]) -> dict[str, str]:
        """Map an annotator's ids of the form DOC_ANNOTATOR to DOC, unless the session's are so."""
        suffix = f"_{annotator}"
        is_usual = not self.doc_ids or any(name.endswith(suffix) for name in self.doc_ids)
        bare = {name: name.removesuffix(suffix) for name in doc_ids if name not in self.doc_ids}
        return {
            name: new
            for name, new in bare.items()
            if new not in ("", name) and (new in self.doc_ids or not is_usual)
        }


def split_file_names(
    documents: Mapping[str, Collection[Hashable]], known: KnownNames
) -> dict[str, tuple[str, str]]:
    """Split names of the form DOC_ANNOTATOR in two, given what each file's documents are.

    What is `known`, and files that share a document, show where the annotator's name begins. Return
    nothing unless they account for most names, as doc_1 and doc_2 are one annotator's documents.
    """
    annotators = {parts[1] for parts in map(known.split, documents) if parts}
    for stems in group_connected(documents, documents.__getitem__):
        parts = [stem.split("_") for stem in stems]
        shared = len(_common_start([own[:-1] for own in parts]))
        if shared and len({own[-1] for own in parts}) == len(parts) > 1:
            annotators.update("_".join(own[shared:]) for own in parts)
    names = {}
    for stem in documents:
        fitting = (name for name in annotators if stem.endswith(f"_{name}"))
        annotator = max(fitting, key=len, default=stem.rpartition("_")[2])
        if annotator and (doc_id := stem[: -len(annotator) - 1]):
            names[stem] = doc_id, annotator
    is_team = 2 * sum(annotator in annotators for _, annotator in names.values()) > len(documents)
    return names if is_team else {}


def names_documents(names: Mapping[str, tuple[str, str]], known: KnownNames) -> bool:
    """Say whether the split names of files that could hold many documents do name documents.

    With one name in front, as in export_ann and export_bob, the whole is the annotator's.
    """
    return len({doc_id for doc_id, _ in names.values()}) > 1 or any(map(known.split, names))


def shared_name(names: Sequence[str], annotators: Collection[str]) -> str:
    """Return the name of a document that has several, or "" if they name only its annotators."""
    parts = [_NAME_PARTS.split(name) for name in names]
    start = "".join(_common_start(parts)).rstrip(f"{_SEPARATORS}/")
    end = "".join(_common_start([own[::-1] for own in parts])[::-1]).lstrip(f"{_SEPARATORS}/")
    counts = Counter(name for name in names if name not in annotators)
    usual = min(counts, key=lambda name: (-counts[name], len(name), name), default="")
    return max(start, end, key=len) or usual


def match_equal_texts(copies: Sequence[NamedText]) -> tuple[dict[str, str], list[Diagnostic]]:
    """Give one id to each text that annotators have under several. Return the new ids by the old.

    A text may also recur in a corpus. So nobody may have it twice, and the ids must be the names
    of files, or else each be one annotator's own.
    """
    by_text: dict[str, list[NamedText]] = defaultdict(list)
    by_id: dict[str, set[NamedText]] = defaultdict(set)
    for copy in dict.fromkeys(copies):
        by_text[copy.text].append(copy)
        by_id[copy.doc_id].add(copy)
    are_own = all(len({copy.annotator for copy in own}) == 1 for own in by_id.values())
    renamed: dict[str, str] = {}
    taken, examples = set(by_id), []
    for text, group in by_text.items():
        ids, annotators = [c.doc_id for c in group], {c.annotator for c in group}
        if (
            text
            and len(set(ids)) > 1
            and len(annotators) == len(group) == sum(len(by_id[doc_id]) for doc_id in set(ids))
            and (are_own or all(copy.is_file_name for copy in group))
        ):
            name = shared_name(ids, annotators)
            taken.add(name := name if name and (name in ids or name not in taken) else min(ids))
            renamed |= dict.fromkeys(ids, name)
            examples.append(f"{listing(sorted(set(ids)), 3)} as {name}")
    if not examples:
        return {}, []
    message = (
        f"Equal texts under different names count as one document, in "
        f"{plural(len(examples), 'case')}: {'; '.join(examples[:2])}."
    )
    return renamed, [Diagnostic("renamed-documents", message)]


def _common_start(sequences: Iterable[Sequence[str]]) -> list[str]:
    columns = zip(*sequences, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
