"""Overlapping span pairs as a kind of task."""

from collections.abc import Mapping

from adjudica.model.span import Range, Span
from adjudica.session.kind import Kind, ranges_fit
from adjudica.session.records import Answer, Content, Item

MATCH, NO_MATCH = "match", "no-match"


class SpanPairContent(Content, frozen=True):
    """Two partly overlapping spans in one passage, with no sign of whose they are."""

    a: tuple[Range, ...]
    b: tuple[Range, ...]
    a_label: str = ""
    b_label: str = ""

    @property
    def spans(self) -> dict[str, Span]:
        return {"a": Span(self.a, self.a_label), "b": Span(self.b, self.b_label)}


class SpanPairKind(Kind[SpanPairContent, Answer]):
    """The task of judging whether two overlapping spans mark the same thing."""

    name = "spans"
    content_type, answer_type = SpanPairContent, Answer
    verdicts = (MATCH, NO_MATCH)
    credited = MATCH

    def columns(self, item: Item[SpanPairContent]) -> Mapping[str, str]:
        return {
            f"{side}_text": " … ".join(item.text[start:end] for start, end in span.ranges)
            for side, span in item.content.spans.items()
        }

    def fits(self, item: Item[SpanPairContent]) -> bool:
        return ranges_fit(item, item.content.a + item.content.b)
