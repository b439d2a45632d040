"""A report with every kind of block, and text that could pass for markup."""

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import (
    CurvePlot,
    EstimateCell,
    IntervalPlot,
    Paragraph,
    Report,
    Section,
    Table,
)

AWKWARD = "=SUM(A1) <script>alert(1)</script> [/b] *a*|_b_ &amp; \x1b[31m :smile: 東京"
READS_AS = AWKWARD.replace("\x1b", "␛")

GOOD = Estimate(0.756, 0.742, 0.77, 9500)
ROUGH = Estimate(0.457, 0.21, 0.72, 14, approximate=True)
NONE = Estimate.undefined("no verdicts yet")


def report(text="first"):
    series = {text: {"All": GOOD, text: NONE}, "second": {"All": ROUGH, text: GOOD}}
    rows = [
        ["01 Make public statement", 31059, EstimateCell(GOOD), EstimateCell(ROUGH)],
        [text, 7, EstimateCell(NONE), EstimateCell(NONE)],
    ]
    curves = {
        text: [(step / 20, 0.9 - (step / 20 - 0.7) ** 2) for step in range(21)],
        "tokens": [(step / 20, 0.85 - (step / 20 - 0.6) ** 2) for step in range(21)],
    }
    blocks = [
        Paragraph(text),
        Paragraph(text, warning=True),
        Table(text, ["Code", "Events", text, "second"], rows, text),
        IntervalPlot(text, series),
        CurvePlot(text, text, text, curves),
    ]
    return Report(text, {"systems": {text: {"precision": GOOD}}}, [Section(text, blocks)])
