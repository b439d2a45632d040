"""A triple as one line, subject first, above a passage in which its words are bracketed."""

from collections.abc import Collection
from functools import lru_cache

from textual.content import Content

from adjudica.model.event import Argument, Event
from adjudica.session.records import Item
from adjudica.tasks.events.kind import Claim
from adjudica.text.triples import absent_words, find_pieces, highlight_triple
from adjudica_tui.views.role_claim import ABSENT_STYLE, NUMBER, WRONG, marking_button
from adjudica_tui.views.roles import RoleView
from adjudica_tui.views.view import SECONDARY_MARK, VerdictChoice
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.excerpt import wrap_truncated

_ALL = 10_000
_INDENT = Content("  ")
_highlight = lru_cache(maxsize=8)(highlight_triple)


class TripleView(RoleView):
    """Asks whether the passage states a triple, and if nearly, which of its ends is wrong."""

    choices = (
        VerdictChoice("yes", "correct", "the passage states this triple"),
        VerdictChoice("no", "not stated", "the passage does not state this relation"),
        VerdictChoice("garbled", "garbled", "garbled: the passage itself is far from fluent"),
    )
    search_fields = "subject, relation, object"
    signs = "A triple reads [1:subject] «relation» [2:object]. A +modifier is part of the claim."
    marking_help = (
        ("1 2", "mark or unmark the subject (1) or the object (2) as wrong"),
        ("enter", "the relation is stated, but what is marked is wrong"),
    )
    marking_hint = "wrong subject, object"

    def claim_text(self, item: Item[Claim], wrong: Collection[int] = ()) -> "TripleText":
        event = item.content.event
        code = self._ontology.find(event.type)
        return TripleText(event, code.label if code else event.type, item.text, wrong)

    def marked(self, item: Item[Claim]) -> Event:
        return _highlight(item.content.event, item.text)

    def summary(self, item: Item[Claim]) -> str:
        return item.content.event.as_line()


class TripleText:
    """A triple on one line, which wraps, and below it any words that the passage lacks."""

    def __init__(self, triple: Event, relation: str, passage: str, wrong: Collection[int]) -> None:
        subject, object_ = (
            marking_button(_argument(number, argument, number in wrong), str(number))
            for number, argument in enumerate(triple.arguments, 1)
        )
        modifiers = (plain(f"+{name}", "bold $text-warning") for name in triple.modifiers)
        middle = plain(f"«{relation.replace('_', ' ')}»", SECONDARY_MARK)
        self._parts = [subject, Content(" ").join([middle, *modifiers]), object_]
        self._absent = [words for end in triple.arguments for words in _absent(end, passage)]

    def whole(self, width: int = _ALL) -> list[Content]:
        """Break a line that is too long between its parts, so that each is seen to begin."""
        width -= len(_INDENT)
        paragraphs = self._parts[:1]
        for part in self._parts[1:]:
            if paragraphs[-1].cell_length + 1 + part.cell_length <= width:
                part = paragraphs.pop() + " " + part
            paragraphs.append(part)
        if self._absent:
            paragraphs.append(plain(f"Not in the text: {' · '.join(self._absent)}", ABSENT_STYLE))
        return [_INDENT + line for text in paragraphs for line in wrap_truncated(text, width, _ALL)]

    def fit(self, width: int, rows: int, max_rows: int, whole_key: str) -> list[Content]:
        """Take up to `max_rows`, since no word of a triple can be spared."""
        if len(lines := self.whole(width)) <= max_rows:
            return lines
        footer = Content.assemble("  ", (whole_key, NUMBER), (" shows the whole triple", "dim"))
        return [*lines[: max_rows - 1], footer]


def _argument(number: int, argument: Argument, is_wrong: bool) -> Content:
    words = (
        plain(argument.text, "bold") if argument.text else plain(f"no {argument.role}", "italic")
    )
    if is_wrong:
        return Content.assemble(
            ("✗", "bold $text-error"), plain(f"[{number}:{words.plain}]", WRONG)
        )
    return Content.assemble((f"[{number}:", NUMBER), words, ("]", NUMBER))


def _absent(argument: Argument, passage: str) -> list[str]:
    """Return the words that the passage lacks, or just the role if it has next to none."""
    missing = [] if argument.span else absent_words(argument.text, passage)
    return (
        [f"the {argument.role}"] if missing and not find_pieces(argument.text, passage) else missing
    )
