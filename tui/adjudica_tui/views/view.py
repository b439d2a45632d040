"""What a kind of task supplies to the judging and ruling screens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from textual.content import Content

from adjudica.base.lookup import Lookup
from adjudica.base.text import printable_lines
from adjudica.session.items import Answer, Item
from adjudica.session.kind import C
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.excerpt import MarkedContent, MarkPosition

# Each differs in more than colour, for judges who see none and terminals that show none.
FIRST = "bold underline $text-primary"
SECOND = "bold reverse $text-warning"
UNMARKED = "dim"


class VerdictChoice(NamedTuple):
    """What a verdict key means, in the key bar and in the help."""

    action: str
    short: str
    long: str


@dataclass(frozen=True)
class FollowUp:
    """A pick from a list that a verdict needs. `then` gets the place picked and the toggle."""

    title: str
    options: Lookup
    then: "Callable[[int, bool], Answer | FollowUp]"
    start: int = 0
    toggle: str = ""
    toggled: bool = False


class View(ABC, Generic[C]):
    choices: Sequence[VerdictChoice]
    rules: str
    text_noun = "sentence"

    @abstractmethod
    def claim(self, item: Item[C]) -> Content:
        """What the judge is asked about."""

    @abstractmethod
    def sentence(self, item: Item[C]) -> Content: ...

    @abstractmethod
    def guideline(self, item: Item[C]) -> str: ...

    @abstractmethod
    def respond(self, action: str, item: Item[C]) -> Answer | FollowUp:
        """The verdict that a key gives, or what must be asked first."""

    def passage(self, item: Item[C]) -> MarkedContent:
        """The sentence, and the words in it that must be seen before a verdict."""
        sentence = self.sentence(item)
        marks = sorted(span[:2] for span in sentence.spans if span.style != UNMARKED)
        return MarkedContent(
            sentence, [MarkPosition("marked words", a, b) for a, b in marks if a < b]
        )

    def in_document(self, item: Item[C]) -> Content:
        """The item's text, to stand out in its whole document."""
        return Content.styled(printable_lines(item.text).strip(), SECOND)

    def summary(self, item: Item[C]) -> str | None:
        """The claim on one line, where the kind's columns would not read well."""
        return None


def marked(text: str, marks: Iterable[tuple[int, int, str]], styles: Mapping[str, str]) -> Content:
    sentence = plain(text)
    for start, end, role in marks:
        sentence = sentence.stylize(styles[role], start, end)
    return sentence


def labelled(rows: Mapping[str, Content]) -> Content:
    width = max(map(len, rows)) + 2
    lines = (Content.assemble((label.ljust(width), "dim"), text) for label, text in rows.items())
    return Content("\n").join(lines)
