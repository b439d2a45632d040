"""What a report says of disputes: the questions to settle first, and the tables behind them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from adjudica.analyses.agree.disputes import KINDS, OR, Dispute, DisputeKind, Version
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.reports.blocks import Block, Cell, Paragraph, Table

_QUESTIONS_FIRST, _QUESTIONS_SHOWN, _DISPUTES_SHOWN, _WORDINGS = 3, 10, 8, 3
_QUESTIONS: dict[DisputeKind, str] = {
    "missed": "What to mark as {}",
    "edges": "Where {} starts and ends",
    "label": "{}",
    "attribute": "The attribute {}",
    "link": "What {} links",
}
_ONE_SIDED = 0.75
"""From this share of what one annotator marked alone, the two follow different rules."""


def dispute_sentences(disputes: Sequence[Dispute], most: int = _QUESTIONS_FIRST) -> list[str]:
    """Split the differences by kind, and name the questions that would settle most of them."""
    if not (counts := _count_kinds(disputes)):
        return []
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
    questions = _by_question(disputes)[:most]
    return [
        f"{plural(counts.total(), 'difference')}: {kinds}. Settle first:",
        *(
            f"{rank}. {_question(group[0])} ({_total(group):,}{_marked_mostly_by(group)})"
            f"{f': {wordings}' if (wordings := _wordings(group)) else ''}."
            for rank, group in enumerate(questions, 1)
        ),
    ]


def _count_kinds(disputes: Sequence[Dispute]) -> Counter[DisputeKind]:
    return +Counter({kind: _total([d for d in disputes if d.kind == kind]) for kind in KINDS})


def dispute_blocks(disputes: Sequence[Dispute], method: str) -> Iterator[Block]:
    """Yield a table of the questions, and then the commonest disputes with an example each."""
    if not disputes:
        return
    questions = _by_question(disputes)
    rows: list[list[Cell]] = [
        [group[0].kind, group[0].label or "(none)", _total(group), _wordings(group)]
        for group in questions[:_QUESTIONS_SHOWN]
    ]
    yield Table("By kind and label", ["Kind", "Label", "Count", "Most often"], rows, method)
    # Long spans seldom recur, so each of the first questions gets an example however rare.
    leading = [group[0] for group in questions[:_QUESTIONS_FIRST]]
    others = [dispute for dispute in disputes[:_DISPUTES_SHOWN] if dispute not in leading]
    for dispute in sorted([*leading, *others][:_DISPUTES_SHOWN], key=lambda d: -d.count):
        yield Paragraph("\n".join(_example_lines(dispute)))
    if disputes[_DISPUTES_SHOWN:]:
        yield Paragraph(f"JSON output has all {len(disputes):,} disputes, with more examples.")


def _by_question(disputes: Sequence[Dispute]) -> list[list[Dispute]]:
    groups = defaultdict(list)
    for dispute in disputes:
        groups[dispute.kind, dispute.label].append(dispute)
    return sorted(groups.values(), key=_total, reverse=True)


def _total(disputes: Sequence[Dispute]) -> int:
    return sum(dispute.count for dispute in disputes)


def _question(dispute: Dispute) -> str:
    labels = (
        label or ("no label" if OR in dispute.label else "a span")
        for label in dispute.label.split(OR)
    )
    return _QUESTIONS[dispute.kind].format(" or ".join(labels))


def _marked_mostly_by(disputes: Sequence[Dispute]) -> str:
    marked: Counter[str] = Counter()
    for dispute in disputes:
        marked.update(dispute.marked_by)
    for name, count in marked.most_common(1):
        if count > 1 and count >= _ONE_SIDED * marked.total():
            return f", {'all' if count == marked.total() else f'{count:,}'} marked by {name}"
    return ""


def _wordings(disputes: Sequence[Dispute]) -> str:
    """Name the words that recur, or else the first, and anyone who alone marks them."""
    shown = [dispute for dispute in disputes[:_WORDINGS] if dispute.count > 1] or disputes[:1]
    words = ", ".join(f"“{_short(d.text, 24)}” {d.count:,}" for d in shown if d.text)
    names = {name for dispute in shown for name in dispute.marked_by}
    is_news = len(names) == 1 and shown[0].count > 1 and not _marked_mostly_by(disputes)
    return f"{words}, only by {min(names)}" if is_news else words


def _example_lines(dispute: Dispute) -> Iterator[str]:
    example = dispute.examples[0]
    yield (
        f"{_question(dispute)}: “{_short(dispute.text, 30)}” "
        f"({plural(dispute.count, 'time')}{_marked_mostly_by([dispute])})"
    )
    yield f"  In {example.doc_id}{':' * bool(example.context)}"
    yield from [f"  {_short(example.context, 150)}"] if example.context else []
    yield from map(_version_line, example.versions)


def _version_line(version: Version) -> str:
    return f"  {listing(version.annotators, 3)}: {_short(version.has, 130)}"


def _short(text: str, width: int) -> str:
    """Leave out the middle, since two versions differ at their ends."""
    half = width // 2
    return text if len(text) <= width else f"{text[:half].rstrip()}…{text[1 - half :].lstrip()}"
