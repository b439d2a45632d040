"""What a kind of task supplies to the judging and ruling screens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from textual.content import Content

from adjudica.base.text import counted, printable_lines
from adjudica.session.judging.practice import PASS_MARK, Overruled, PracticeProgress
from adjudica.session.kind import C, Kind
from adjudica.session.records import Answer, Example, Item
from adjudica.text.lookup import Lookup
from adjudica_tui.settings import Settings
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


def said(kind: Kind, item: Item, answer: Answer, between: str = " · ") -> Content:
    parts = [
        plain(kind.describe(item, answer) if answer.verdict else "", "bold"),
        plain("flagged" if answer.flagged else "", "bold $text-warning"),
        plain(f"“{answer.note}”" if answer.note else "", "italic"),
    ]
    return Content(between).join(part for part in parts if part)


def own(kind: Kind, item: Item, answer: Answer) -> Content:
    text = said(kind, item, answer)
    return labelled({"You": text}) if text else text


def finished(items: int, settings: Settings) -> Content:
    back, rulings, leave = map(settings.label, ("back", "overruled", "quit"))
    if not items:
        return Content(f"No item is assigned to you yet. {leave} quits.")
    return Content.assemble(
        (f"All done: {counted(items, 'item')} decided and saved.\n", "bold"),
        f"{back} goes back over them, {rulings} shows where you were overruled, and {leave} quits.",
    )


def practice(
    kind: Kind, example: Example, given: Answer, agreed: bool, now: PracticeProgress
) -> Content:
    yours = kind.describe(example.item, given)
    lines = [
        plain("✓ Agreed.", "bold $text-success")
        if agreed
        else plain(f"✗ You said {yours}.", "bold $text-error"),
        labelled({"Adjudicated": said(kind, example.item, example.answer)}),
    ]
    if now.passed:
        lines.append(plain("You have passed. The items after this one count.", "bold"))
    elif now.answered >= now.size:
        lines.append(plain(f"That round was under {float(PASS_MARK):.0%}, so another follows."))
    return Content("\n").join(lines)


def rulings(kind: Kind, view: View, overruled: Sequence[Overruled]) -> Content:
    entries = [
        Content("\n").join(
            [
                view.sentence(item),
                view.claim(item),
                labelled({"You": said(kind, item, answer), "Ruling": said(kind, item, ruling)}),
            ]
        )
        for item, answer, ruling in overruled
    ]
    nowhere = f"Nowhere so far. Rulings show here once you have finished their {kind.group_noun}."
    return Content("\n\n").join(entries or [Content(nowhere)])
