"""The answer that a report opens with, in plain sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    Section,
    Summary,
    Unit,
)
from adjudica.reports.cells import number, write

ANSWER = "Answer"
_UNBOUNDED = "on too little to tell which is better"


def led_by(finding: Summary, report: Report) -> Report:
    """The caution and the chart leave the sections that had them. The last one is the method."""
    caution = Paragraph(finding.caution, warning=True)
    blocks: list[Block] = [Paragraph("\n".join(finding.sentences))]
    blocks += [caution] * bool(finding.caution) + ([finding.chart] if finding.chart else [])
    rest = [replace(s, blocks=[b for b in s.blocks if b not in blocks]) for s in report.sections]
    methods = (b.text for b in report.sections[-1].blocks if isinstance(b, Paragraph))
    said = {
        "answer": [*finding.sentences, *filter(None, [finding.caution])],
        "methods": " ".join(methods),
    }
    sections = [Section(ANSWER, blocks), *(section for section in rest if section.blocks)]
    return replace(report, data={**report.data, **said}, sections=sections, finding=None)


def stated(figure: Estimate, unit: Unit = "percent") -> str:
    """As in a sentence: "75.6% (74.2 to 77.0)"."""
    limits = write(EstimateCell(figure, unit)).interval.strip("≈[]*").replace(", ", " to ")
    if figure.value is not None:
        return f"{number(figure.value, unit)} ({limits})" if limits else number(figure.value, unit)
    return f"anything from {limits}{'%' * (unit == 'percent')}" if limits else "not known"


def lead(names: Sequence[str], difference: Estimate, p: float | None) -> str:
    """Who is ahead, by how much and how surely, from the first share less the second."""
    value, low, high = difference.value, difference.low, difference.high
    if value is None or low is None or high is None:
        return f"{' and '.join(names)} cannot be compared: {difference.reason}."
    is_bounded = low > -1 or high < 1
    if abs(value) < 1e-12:
        within = f"to within {points(max(-low, high))} points" if is_bounded else _UNBOUNDED
        return f"{' and '.join(names)} are level, {within}."
    if value < 0:
        names, value, low, high = names[::-1], -value, -high, -low
    ahead = f"{names[0]} is ahead of {names[1]} by {points(value)} points"
    if not is_bounded:
        return f"{ahead}, {_UNBOUNDED}."
    ahead += f" ({points(low)} to {points(high)})"
    if p is None:
        return f"{ahead}, which is not tested."
    chance = "more than chance would give" if p < 0.05 else "which may be chance"
    return f"{ahead}, {chance} ({p_stated(p)})."


def p_stated(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def points(share: float) -> str:
    return number(share).removesuffix("%")


def shares_plot(title: str, shares: Mapping[str, Estimate]) -> IntervalPlot:
    """The chart of an answer: a row for each name."""
    return IntervalPlot(f"{title}, with 95% intervals", {title: shares})
