"""Verdicts in words: a judge's own, the adjudicated one in practice, and the supervisor's."""

from collections.abc import Sequence

from textual.content import Content

from adjudica.base.text import counted
from adjudica.session.items import Answer, Example, Item
from adjudica.session.judging.overruled import Overruled
from adjudica.session.judging.practice import PASS_MARK, PracticeProgress
from adjudica.session.kind import Kind
from adjudica_tui.settings import Settings
from adjudica_tui.views.view import View, labelled
from adjudica_tui.widgets.bars import plain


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
