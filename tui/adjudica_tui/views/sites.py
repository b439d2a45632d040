"""A site where annotators differ: its versions, unnamed and uncounted."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from adjudica.base.lookup import Lookup
from adjudica.model.span import Span
from adjudica.session.items import Answer, Item
from adjudica.tasks.curation.kind import NONE, CurationAnswer, CurationKind, Site, words
from adjudica_tui.settings import Settings
from adjudica_tui.views.versions import version_lines
from adjudica_tui.views.view import SECOND, FollowUp, VerdictChoice, View
from adjudica_tui.widgets.bars import plain

DIGITS = [f"digit_{digit}" for digit in "1234567890"]
"""The actions that take the first ten versions."""
_READER_WIDTH = 72


class SiteView(View[Site]):
    choices: Sequence[VerdictChoice] = (
        VerdictChoice("yes", "keep", "keep a span that only some marked"),
        VerdictChoice("no", "drop", "drop it"),
        VerdictChoice("pick", "pick", "pick a version from a list, where there are more than ten"),
    )
    rules = (
        "Annotators differ here. Each line is what one or more of them marked, in random order. "
        "Take the one that belongs in the gold, or none, or edit.\n\n"
        "[words]LABEL is a span, and ~ stands on both sides of a gap in one.\n\n"
        "In the text, ^^^ is this site, └─┘ a span that is in the gold so far, and ??? another "
        "open site."
    )

    def __init__(self, kind: CurationKind) -> None:
        self._kind, self.noun = kind, kind.noun

    def verdicts(self, item: Item[Site]) -> Mapping[str, CurationAnswer]:
        """By the action that gives each."""
        versions = item.content.versions
        numbered = [CurationAnswer(str(number)) for number in range(1, len(versions) + 1)]
        found = dict(zip(DIGITS, numbered, strict=False)) | {"none": CurationAnswer(NONE)}
        if len(versions) == 2 and () in versions:
            empty = versions.index(())
            found |= {"yes": numbered[1 - empty], "no": numbered[empty]}
        return found

    def versions(
        self,
        item: Item[Site],
        width: int,
        settings: Settings,
        saved: Answer | None = None,
        *,
        letters: bool = True,
    ) -> list[Content]:
        verdicts, count = self.verdicts(item), len(item.content.versions)
        named = {verdicts[a].verdict: settings.label(a) for a in ("yes", "no") if a in verdicts}
        numbers = [str(number) for number in range(1, count + 1)]
        keys = [f"{n} {named[n]}" if named and letters else n for n in numbers]
        size, taken = max(map(len, keys)), saved and saved.verdict
        heads = [
            plain(f"{'✓' if number == taken else ' '} {key:<{size}}  ", "bold $text-accent")
            for number, key in zip(numbers, keys, strict=True)
        ]
        return self.lines(item, heads, width)

    def lines(self, item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
        """The versions, each behind its head."""
        return version_lines(item, heads, width)

    def claim(self, item: Item[Site]) -> Content:
        return Content("\n").join(self.versions(item, _READER_WIDTH, Settings()))

    def sentence(self, item: Item[Site]) -> Content:
        start, end = (edge - item.content.offset for edge in item.content.extent)
        return plain(item.text).stylize(SECOND, start, end)

    def guideline(self, item: Item[Site]) -> str:
        return ""

    def summary(self, item: Item[Site]) -> str:
        labels = sorted({span.label for version in item.content.versions for span in version})
        return f"{words(item, Span((item.content.extent,)))[:30]} · {'/'.join(labels)}"

    def respond(self, action: str, item: Item[Site]) -> Answer | FollowUp:
        if action != "pick":
            return self.verdicts(item)[action]
        answers = [CurationAnswer(str(n + 1)) for n in range(len(item.content.versions))]
        names = [f"{each.verdict}  {self._kind.describe(item, each)}" for each in answers]
        return FollowUp("Which version?", Lookup(names), lambda place, _: answers[place])
