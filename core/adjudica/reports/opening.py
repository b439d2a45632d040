"""The summary that a report opens with, and estimates as they read in its sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from adjudica.base.diagnostics import CAVEATS, messages
from adjudica.base.text import plural
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    Block,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    ResultsTable,
    Section,
    Summary,
    Unit,
)
from adjudica.reports.cells import format_estimate, format_number

ANSWER = "Answer"
LEVEL_MARGIN = 0.02
"""Two systems are level only if the interval of their difference lies within this."""
_MOST_CAVEATS = 4
"""More would bury the answer."""
_UNBOUNDED = "on too little to tell which is better"


def open_with_summary(summary: Summary, report: Report) -> Report:
    """Return the report with a first section of its summary and its diagnostics' caveats.

    What that section holds leaves the others. The last section is taken for the methods, which
    state the caveats too.
    """
    caveats = messages(d for d in report.data.get("diagnostics", ()) if d.code in CAVEATS)
    cautions = list(dict.fromkeys(filter(None, [summary.caution, *caveats[:_MOST_CAVEATS]])))
    if more := len(caveats[_MOST_CAVEATS:]):
        cautions.append(f"Methods has {plural(more, 'more caveat')}.")
    blocks: list[Block] = [Paragraph("\n".join(summary.sentences))]
    blocks += [Paragraph(text, warning=True) for text in cautions]
    blocks += [summary.chart] if summary.chart else []
    moved = [*blocks, *(Paragraph(sentence, warning=True) for sentence in summary.sentences)]
    *body, last = (
        replace(s, blocks=[b for b in s.blocks if b not in moved]) for s in report.sections
    )
    prose = [block for block in last.blocks if isinstance(block, Paragraph)]
    prose += [Paragraph(" ".join(caveats))] if caveats else []
    last = replace(last, blocks=[*prose, *(block for block in last.blocks if block not in prose)])
    summary_data = {
        "answer": [*summary.sentences, *cautions],
        "methods": " ".join(paragraph.text for paragraph in prose),
    }
    sections = [Section(ANSWER, blocks), *(section for section in (*body, last) if section.blocks)]
    results = summary.results
    if not results and isinstance(summary.chart, IntervalPlot):
        results = ResultsTable(summary.chart.series, ranks=False)
    data = {**report.data, **summary_data}
    return replace(report, data=data, sections=sections, finding=None, results=results)


def describe_estimate(estimate: Estimate, unit: Unit = "percent") -> str:
    """Write an estimate as it reads in a sentence: "75.6% (74.2 to 77.0)"."""
    bounds = (
        format_estimate(EstimateCell(estimate, unit)).interval.strip("≈[]*").replace(", ", " to ")
    )
    if estimate.value is not None:
        return (
            f"{format_number(estimate.value, unit)} ({bounds})"
            if bounds
            else format_number(estimate.value, unit)
        )
    return f"anything from {bounds}{'%' * (unit == 'percent')}" if bounds else "not known"


def describe_difference(
    names: Sequence[str], difference: Estimate, p: float | None, p_holm: float | None = None
) -> str:
    """Say who is ahead, by how much and how surely. `difference` is the first less the second.

    `p` goes with the interval. With several pairs, `p_holm` decides, and is named as corrected.
    """
    value, low, high = difference.value, difference.low, difference.high
    if value is None or low is None or high is None:
        return f"{' and '.join(names)} cannot be compared: {difference.reason}."
    is_bounded = low > -1 or high < 1
    if abs(value) < 1e-12:
        both, widest = " and ".join(names), max(-low, high)
        if widest <= LEVEL_MARGIN:
            return f"{both} are level, to within {format_points(widest)} points."
        gap = (
            f"but may differ by up to {format_points(widest)} points" if is_bounded else _UNBOUNDED
        )
        return f"{both} score the same, {gap}."
    if value < 0:
        names, value, low, high = names[::-1], -value, -high, -low
    ahead = f"{names[0]} is ahead of {names[1]} by {format_points(value)} points"
    if not is_bounded:
        return f"{ahead}, {_UNBOUNDED}."
    ahead += f" ({format_points(low)} to {format_points(high)})"
    if p is None:
        return f"{ahead}, which is not tested."
    deciding, stated = p, format_p_value(p)
    if p_holm is not None:
        deciding, corrected = p_holm, format_p_value(p_holm)
        alone = "" if corrected == stated else f"{stated} alone, "
        stated = f"{alone}{corrected} with Holm's correction"
    chance = "more than chance would give" if deciding < 0.05 else "which may be chance"
    return f"{ahead}, {chance} ({stated})."


def format_p_value(p: float) -> str:
    """Write a p-value to three decimals."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def format_points(share: float) -> str:
    """Write a proportion as percentage points."""
    return format_number(share).removesuffix("%")


def proportions_plot(title: str, shares: Mapping[str, Estimate]) -> IntervalPlot:
    """Return the chart of a summary, with a row for each name."""
    return IntervalPlot(f"{title}, with 95% intervals", {title: shares})
