"""The editions of a session's texts. Each correction of its inputs makes one.

A record's offsets count in the edition that its author had, which it names. No record is edited:
whoever reads it carries it into their own edition.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct, to_builtins

from adjudica.base.hashes import seeded_key
from adjudica.text.edits import TextEdit

FIRST_EDITION = ""


class Edition(Struct, frozen=True):
    """One correction of a session's documents, or of what was annotated in them."""

    id: str
    edits: Mapping[str, TextEdit]
    """By document, how its text differs from the edition before."""


def next_edition(editions: Sequence[Edition], edits: Mapping[str, TextEdit]) -> Edition:
    """Return the edition after these. Two copies that are corrected differently get other ids."""
    before = editions[-1].id if editions else FIRST_EDITION
    return Edition("e" + seeded_key(0, "edition", before, to_builtins(edits)), edits)


def edits_between(editions: Sequence[Edition], doc_id: str, old: str, new: str) -> list[TextEdit]:
    """Return the edits that lead a document from one edition to a later one."""
    names = [FIRST_EDITION, *(edition.id for edition in editions)]
    between = editions[names.index(old) : names.index(new)]
    return [edition.edits[doc_id] for edition in between if doc_id in edition.edits]
