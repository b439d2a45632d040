"""A site where annotators' events differ: each version with its type and roles."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span
from adjudica.session.items import Item
from adjudica.tasks.curation.event_kind import EventCuration, event_of, filler
from adjudica.tasks.curation.kind import Site
from adjudica_tui.views.sites import SiteView
from adjudica_tui.views.view import FIRST, VerdictChoice
from adjudica_tui.widgets.bars import plain
from adjudica_tui.widgets.lines import Lines

EventPart = Trigger | Argument
_WORDS_BEFORE = 2


class EventSiteView(SiteView):
    choices = (
        VerdictChoice("yes", "keep", "keep an event that only some coded"),
        *SiteView.choices[1:],
    )
    rules = (
        "Coders differ here. Each number is what one or more of them coded, in random order. "
        "Take the one that belongs in the gold, or none, or edit.\n\n"
        "What not every version has is underlined, and = leads to an antecedent or an actor's "
        "code.\n\n"
        "In the text, ^^^ is this site, └─┘ an event that is in the gold so far, and ??? another "
        "open site."
    )
    _kind: EventCuration

    def guideline(self, item: Item[Site]) -> str:
        ontology = self._kind.scheme.ontology
        codes = (ontology.codes[s.label] for version in item.content.versions for s in version)
        told = {c.top: c.guideline or ontology.strata[c.stratum].guideline for c in codes}
        named = self._kind.coding.named
        return "\n\n".join(f"{named(top)}: {told[top]}" for top in sorted(told) if told[top])

    def lines(self, item: Item[Site], heads: Sequence[Content], width: int) -> list[Content]:
        versions = [[*map(event_of, version)] for version in item.content.versions]
        filled, lines = [version for version in versions if version], []
        for head, version in zip(heads, versions, strict=True):
            room = width - head.cell_length
            own = [line for event in version for line in self._event(item, event, filled, room)]
            first, *rest = own or [plain("no event", "italic")]
            lines += [head + first, *(line.pad_left(head.cell_length) for line in rest)]
        return lines

    def _event(
        self, item: Item[Site], event: Event, versions: Sequence[Sequence[Event]], width: int
    ) -> Iterator[Content]:
        """Its type, then its parts, as many to a line as fit whole."""
        claim = event.type, event.modifiers
        is_common = all(any((e.type, e.modifiers) == claim for e in own) for own in versions)
        name = " · ".join([self._kind.coding.named(event.type), *event.modifiers])
        yield from Lines(plain(name, "bold" if is_common else FIRST), width).first()
        rows: list[Content] = []
        for part in event.parts:
            cell = self._part(item, part, versions)
            if rows and rows[-1].cell_length + 3 + cell.cell_length <= width - 2:
                cell = rows.pop() + "   " + cell
            rows.append(cell)
        yield from (line.pad_left(2) for row in rows for line in Lines(row, width - 2).first())

    def _part(
        self, item: Item[Site], part: EventPart, versions: Sequence[Sequence[Event]]
    ) -> Content:
        text = self._kind.reading(item).text
        parts = [[each for event in own for each in event.parts] for own in versions]
        role, words = (
            (part.role, filler(part, text))
            if isinstance(part, Argument)
            else ("trigger", part.text)
        )
        is_common = all(part in own for own in parts)
        shown = plain(f"{role} ", "$text-accent") + plain(words, "bold" if is_common else FIRST)
        others = {span for own in parts for each in own for span in _spans(each)}
        for span in _spans(part):
            if any(other != span and other.words(text) == span.words(text) for other in others):
                shown += plain(f" ({_where(span, text)})", "dim")
        return shown


def _spans(part: EventPart) -> list[Span]:
    return [*filter(None, [part.span, part.antecedent if isinstance(part, Argument) else None])]


def _where(span: Span, text: str) -> str:
    """What tells the same words in two places apart."""
    start = span.extent[0]
    before = text[max(start - 60, 0) : start].split()[-_WORDS_BEFORE:]
    return f"after “{' '.join(before)}”" if before else "at the start"
