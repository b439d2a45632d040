"""A document: a text with its parse and its annotations."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from msgspec import Struct

from adjudica.model.event import Event
from adjudica.model.link import Link, Note
from adjudica.model.parse import Parse
from adjudica.model.span import Span

_UNPARSED = Parse.of((), has_heads=False)


class Passage(NamedTuple):
    """The words under judgment, between the sentences next to them."""

    before: str
    text: str
    after: str


class Document(Struct, frozen=True):
    """A text with its tokens, and the spans or events that were annotated in it."""

    id: str
    text: str
    parse: Parse = _UNPARSED
    spans: tuple[Span, ...] = ()
    events: tuple[Event, ...] = ()
    links: tuple[Link, ...] = ()
    """The relations, events and chains that join its `spans`."""
    notes: tuple[Note, ...] = ()

    def words(self, start: int, stop: int) -> str:
        """Return the text of the tokens from `start` up to `stop`."""
        parse = self.parse
        return self.text[parse.starts[start] : parse.ends[stop - 1]] if start < stop else ""

    def passage(self, start: int, stop: int) -> Passage:
        """Return the tokens from `start` up to `stop`, with a sentence of context on each side."""
        sentences = self.parse.sentences
        first = bisect_left(sentences, sentences[start] - 1)
        end = bisect_right(sentences, sentences[stop - 1] + 1)
        return Passage(self.words(first, start), self.words(start, stop), self.words(stop, end))
