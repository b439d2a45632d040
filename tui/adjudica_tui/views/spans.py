"""A pair of spans: the words that they share, and the words of one alone."""

from collections.abc import Iterator
from itertools import groupby

from textual.content import Content

from adjudica.session.records import Answer, Item
from adjudica.tasks.spans.kind import MATCH, NO_MATCH, SpanPairContent
from adjudica_tui.views.view import (
    PRIMARY_MARK,
    SECONDARY_MARK,
    UNMARKED,
    ItemView,
    VerdictChoice,
    labelled_rows,
)
from adjudica_tui.widgets.bars import plain

_STYLES = {"ab": "bold", "a": PRIMARY_MARK, "b": SECONDARY_MARK, "": UNMARKED}
_LONGEST_WHOLE = 130
"""Two lines at 80 columns."""
_LONGEST_RUN = 66


class SpanView(ItemView[SpanPairContent]):
    """Asks whether two overlapping spans mark the same mention."""

    choices = (
        VerdictChoice("yes", "match", "match: both spans mark the same mention"),
        VerdictChoice("no", "no match", "no match: they overlap, but mark different things"),
    )
    rules = (
        "Two spans match when they share the same core, however much "
        "description or punctuation one of them adds.\n\n"
        "They do not match when one is about something that the other "
        "only names in passing.\n\n"
        "Which span is A and which is B is random for each pair."
    )

    def claim(self, item: Item[SpanPairContent]) -> Content:
        return labelled_rows({side.upper(): _side_text(item, side) for side in "ab"})

    def sentence(self, item: Item[SpanPairContent]) -> Content:
        return Content("").join(plain(text, _STYLES[sides]) for sides, text in _runs(item))

    def guideline(self, item: Item[SpanPairContent]) -> str:
        return (
            "Do A and B mark the same mention? Underlined words are in A alone, words on a block "
            "in B alone, other bold words in both."
        )

    def respond(self, action: str, item: Item[SpanPairContent]) -> Answer:
        return Answer(MATCH if action == "yes" else NO_MATCH)


def _runs(item: Item[SpanPairContent]) -> Iterator[tuple[str, str]]:
    """Yield the text in pieces, each with the sides that cover it."""
    sides = [""] * len(item.text)
    for side in "ab":
        for start, end in item.content.spans[side].ranges:
            sides[start:end] = [covering + side for covering in sides[start:end]]
    for covering, run in groupby(zip(sides, item.text, strict=True), key=lambda pair: pair[0]):
        yield covering, "".join(character for _, character in run)


def _side_text(item: Item[SpanPairContent], side: str) -> Content:
    """Return one side by itself. In a long one, the middle of each run is left to the sentence."""
    is_long = sum(end - start for start, end in item.content.spans[side].ranges) > _LONGEST_WHOLE
    pieces: list[Content] = []
    in_gap = False
    for sides, text in _runs(item):
        if side not in sides:
            in_gap = bool(pieces)
            continue
        if in_gap:
            pieces.append(plain(" [gap] ", "dim"))
            in_gap = False
        pieces.append(plain(_elide(text) if is_long else text, _STYLES[sides]))
    if label := item.content.spans[side].label:
        pieces.append(plain(f"  {label}", "dim"))
    return Content("").join(pieces)


def _elide(text: str) -> str:
    if len(text) <= _LONGEST_RUN:
        return text
    half = _LONGEST_RUN // 2
    return f"{text[:half].rsplit(' ', 1)[0]} […] {text[-half:].split(' ', 1)[-1]}"
