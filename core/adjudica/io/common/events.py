"""What every reader of events shares: its context, document ids and reasons for rejection."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from adjudica.base.diagnostics import Diagnostic
from adjudica.io.options import Layout, ReadOptions
from adjudica.model.corpus import AnswerLog, Rejected
from adjudica.model.span import Span
from adjudica.text.normalize import letters

_BRACKET_TOKEN = re.compile(r"-[lr][rsc]b-")
TEXT_ID = "text-"
"""How the id of a document begins that is named by a hash of its text."""
UNTYPED = "Event"
"""The type of an event that has none."""

NOT_JSON = "not JSON"
BAD_RECORD = "malformed record"
BAD_EVENT = "malformed event"
BAD_ROW = "malformed row"
NO_DOCUMENT = "no document"


class UnreadableError(Exception):
    """Rejects one record or event. Its message is one of the reasons above, a colon and detail."""


@dataclass
class EventContext:
    """How one input's events are to be read, and what its reader has to report."""

    layout: Layout = field(default_factory=Layout)
    only: Container[int] | None = None
    """The places of the records that are wanted. A reader need not parse the others."""
    options: ReadOptions = field(default_factory=ReadOptions)
    rejected: list[Rejected] = field(default_factory=list)
    answers: AnswerLog = field(default_factory=AnswerLog)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    in_doubt: bool = False
    """Whether the wanted records would have been refused or warned of, were they the whole file."""
    skipped_predictions: bool = False
    """Whether the gold was taken from a file that also holds predictions."""

    def __post_init__(self) -> None:
        self.cells = self.options.new_cleaner()

    def warn(self, code: str, message: str, option: str | None = None) -> None:
        """Add a diagnostic."""
        self.diagnostics.append(Diagnostic(code, message, option))


def document_id(stated: str | int | None, text: str) -> str:
    """Return the stated id, or else a hash of the text that ignores spacing, case and tokens."""
    if stated is not None and (name := str(stated).strip()) and name != text.strip():
        return name
    if not text.strip():
        raise UnreadableError(f"{NO_DOCUMENT}: it has neither a doc_id nor a text")
    words = letters(text, lambda cased: _BRACKET_TOKEN.sub("", cased.casefold()))
    return f"{TEXT_ID}{blake2b(words.encode(), digest_size=6).hexdigest()}"


def span_at(text: str, words: str, start: int | None, end: int | None = None) -> Span | None:
    """Return the span that a file states, if the words really stand there."""
    if start is None or start < 0 or not words:
        return None
    end = start + len(words) if end is None else end
    fits = text[start:end] == words and end <= len(text) if text else start < end
    return shared_span(start, end) if fits else None


@lru_cache(maxsize=2**15)
def shared_span(start: int, end: int) -> Span:
    """Return the span of one range. Short texts repeat few offsets, so sharing saves memory."""
    return Span(((start, end),))
