"""Events as they are compared: each trigger and argument with its plain words and its place."""

import string
import unicodedata
from collections.abc import Hashable
from functools import lru_cache

from msgspec import Struct

from adjudica.model.corpus import DocumentRecord
from adjudica.model.event import Event
from adjudica.model.ontology import name_key
from adjudica.text.alignment import Ranges, ReferenceText

TRIGGER = ""
"""The role of a trigger, or of a template's type."""
EITHER = " / "
"""Between the types that a gold template allows."""
_ARTICLES = frozenset(("a", "an", "the"))


class Value(Struct, frozen=True, gc=False):
    role: str
    """Its `name_key`."""
    text: str
    words: str
    """The text without case, punctuation, articles and spaces."""
    ranges: Ranges | None
    """In the document's reference text. None where it is compared by its words."""
    within: Ranges | None
    """Where it can stand: None is anywhere, and no range at all is outside the reference."""
    aliases: tuple[str, ...] = ()


class AlignedEvent(Struct, frozen=True, gc=False):
    type: str
    """Its `type_key`."""
    values: list[Value]
    """The head, then the arguments."""
    identity: Hashable
    event: Event
    arguments: list[int]
    """Which of the event's arguments each value after the head is."""
    record: DocumentRecord


class AlignedEvents(Struct, frozen=True):
    """The gold's events and one system's in one document."""

    reference: ReferenceText
    gold: list[AlignedEvent]
    predicted: list[AlignedEvent]


def type_key(name: str) -> str:
    return EITHER.join(map(name_key, name.split(EITHER)))


class _NoPunctuation(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        is_mark = chr(code) in string.punctuation or unicodedata.category(chr(code))[0] == "P"
        self[code] = None if is_mark else code
        return self[code]


_NO_PUNCTUATION = _NoPunctuation()


@lru_cache(maxsize=2**16)
def plain(text: str) -> str:
    """A value that is nothing but punctuation or an article keeps it."""
    lower = unicodedata.normalize("NFC", text).casefold()
    words = lower.translate(_NO_PUNCTUATION).split()
    return "".join([word for word in words if word not in _ARTICLES] or words or lower.split())
