"""A report as a LaTeX document. Each table needs only booktabs, so that it pastes into a paper."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from adjudica.base.text import printable
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import EstimateCell, Report, ResultsTable, Section, Table
from adjudica.reports.cells import (
    LEGEND,
    FormattedEstimate,
    Notation,
    format_number,
    has_estimates,
    numeric_columns,
    tabulate_plots,
)

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,float,iftex}
\floatplacement{table}{H}
\setlength{\emergencystretch}{3em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\ifPDFTeX
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
% A character that the fonts lack is printed as its number.
\newcommand{\orNumber}[2]{%
  \ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{<U+#2>}\fi}"""
_SYMBOLS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "≈": r"$\approx$",
    "→": r"$\to$",
}
_ESCAPES = str.maketrans(
    _SYMBOLS
    | {character: f"\\{character}" for character in "#$%&_{}"}
    # After a line break these would be read as its options.
    | {character: f"{{{character}}}" for character in "[]*"}
)
_LONG_WORD = re.compile(r"\S{13,}")
_JOINT = re.compile(r"(?<=[.:/_])(?=[^\W\d_])|(?<=[a-z])(?=[A-Z])")
"""Where a label such as Conflict.Attack.DetonateExplode may break, which TeX does not know."""
_LINE, _PAGE = 105, 44
"""The characters and the lines of small type that fit a page."""


def to_latex(report: Report) -> str:
    """Return the report as a whole LaTeX document, with its plots as tables."""
    parts = [rf"\section*{{{_escape(report.title)}}}"]
    if report.results:
        parts.append(_results_table(report.title, report.results))
    if has_estimates(report):
        parts.append(_escape(LEGEND))
    body = "\n\n".join([*parts, *(p for section in report.sections for p in _section(section))])
    foreign = (rf"\orNumber{{{c}}}{{{ord(c):04X}}}" for c in sorted(set(body)) if not c.isascii())
    lines = [_PREAMBLE, *foreign, r"\fi", r"\begin{document}", "", body, "", r"\end{document}"]
    return "\n".join(lines) + "\n"


def _results_table(title: str, results: ResultsTable) -> str:
    """Return the table for a paper: percentages above their intervals, and the best in bold."""
    measures = results.measures
    names = dict.fromkeys(name for estimates in measures.values() for name in estimates)
    best = {
        measure: _best(estimates) if results.ranks else ()
        for measure, estimates in measures.items()
    }
    table = Table("", [], [[*map(EstimateCell, column.values())] for column in measures.values()])
    notation = Notation(table)

    def cell(measure: str, name: str) -> str:
        if name not in measures[measure]:
            return ""
        value, interval, _ = notation.estimate(EstimateCell(measures[measure][name]))
        value = _escape(value.removesuffix("%"))
        value = rf"\textbf{{{value}}}" if name in best[measure] else value
        return _stack(value, _escape(interval), "c")

    caption = f"{title}, in percent, with 95% intervals."
    caption += " The highest value of each measure is in bold." * any(best.values())
    rows = (
        " & ".join([_escape(name), *(cell(m, name) for m in measures)]) + r" \\" for name in names
    )
    head = [
        rf"\caption{{{_escape(caption)}}}",
        r"\label{tab:results}",
        r"\setlength{\tabcolsep}{3pt}",
    ]
    return _environment(head, "l" + "c" * len(measures), ["", *measures], rows, notation.notes)


def _best(estimates: Mapping[str, Estimate]) -> Collection[str]:
    """Return who has the highest value as printed. Values of unlike parts of a study have none."""
    values = {name: e.value for name, e in estimates.items() if e.value is not None}
    if len(values) < 2 or any(estimate.covered < 1 for estimate in estimates.values()):
        return ()
    highest = format_number(max(values.values()))
    return [name for name, value in values.items() if format_number(value) == highest]


def _section(section: Section) -> Iterator[str]:
    yield rf"\subsection*{{{_escape(section.title)}}}"
    for block in tabulate_plots(section):
        if isinstance(block, Table):
            yield from _tables(block)
        else:
            lines = (_escape(line) for line in block.text.split("\n") if line.strip())
            yield r"\textbf{Warning:} " * block.warning + "\\\\\n".join(lines)


def _tables(table: Table) -> Iterator[str]:
    """Yield one LaTeX table for each page that the rows fill."""
    notation, numeric = Notation(table), numeric_columns(table)
    rows = [[notation.cell(cell) for cell in row] for row in table.rows]
    columns = list(zip(table.columns, *rows, strict=True))
    stacked = sum(_widths(columns, stacked=False)) > _LINE
    widths = _widths(columns, stacked)
    fitted = _fit_widths(widths, numeric)
    layout = "".join(
        rf"p{{{(room - 2) / _LINE:.2f}\linewidth}}" if room < width else "lr"[right]
        for room, width, right in zip(fitted, widths, numeric, strict=True)
    )
    wrapped = max(
        (-(-width // room) for width, room in zip(widths, fitted, strict=True)), default=1
    )
    narrowed = [n for n, width in enumerate(widths) if fitted[n] < width]
    step = max(1, _PAGE // max(wrapped, 1 + stacked))
    for start in range(0, len(rows) or 1, step):
        title = table.title + " (continued)" * bool(start)
        head = [rf"\caption{{{_escape(title)}}}"] * bool(title)
        page = (_row(row, stacked, narrowed) for row in rows[start : start + step])
        yield _environment(head, layout, table.columns, page, notation.notes)


def _environment(
    head: Sequence[str],
    layout: str,
    columns: Sequence[str],
    rows: Iterable[str],
    notes: Iterable[str],
) -> str:
    lines = [r"\begin{table}", r"\centering\small", *head]
    lines += [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", _row(columns), r"\midrule", *rows]
    lines += [r"\bottomrule", r"\end{tabular}"]
    lines += [rf"\par\footnotesize {_escape(note)}" for note in notes]
    return "\n".join([*lines, r"\end{table}"])


def _widths(columns: Sequence[Sequence[str | FormattedEstimate]], stacked: bool) -> list[int]:
    def width(cell: str | FormattedEstimate) -> int:
        if isinstance(cell, str) or not stacked:
            return len(str(cell))
        return max(len(cell.value) + len(cell.sample_size) + 1, len(cell.interval))

    return [2 + max(map(width, column)) for column in columns]


def _fit_widths(widths: Sequence[int], numeric: Sequence[bool]) -> list[int]:
    """Narrow the columns of text, the widest first, until the table fits the page."""
    fitted = [min(width, _LINE) for width in widths]
    texts = [index for index, right in enumerate(numeric) if not right]
    while sum(fitted) > _LINE and fitted[widest := max(texts, key=fitted.__getitem__)] > 12:
        fitted[widest] -= 1
    return fitted


def _row(
    cells: Sequence[str | FormattedEstimate], stacked: bool = False, narrowed: Collection[int] = ()
) -> str:
    texts = (_cell(cell, stacked) for cell in cells)
    return " & ".join(_wrapped(t) if n in narrowed else t for n, t in enumerate(texts)) + r" \\"


def _wrapped(text: str) -> str:
    """Set a cell ragged, and let its long labels break."""
    text = _LONG_WORD.sub(lambda word: _JOINT.sub(r"\\allowbreak{}", word[0]), text)
    return rf"\rightskip=0pt plus 1fil {text}" if text else ""


def _cell(cell: str | FormattedEstimate, stacked: bool) -> str:
    if isinstance(cell, str):
        return _escape(cell)
    value, interval, count = (_escape(part).replace("-", "$-$") for part in cell)
    if stacked and interval:
        return _stack(rf"{value} {{\scriptsize {count}}}", interval, "r")
    return rf"{value} {{\scriptsize {interval} {count}}}"


def _stack(value: str, interval: str, align: str) -> str:
    lines = rf"{value}\\{{\scriptsize {interval}}}"
    return rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{lines}\end{{tabular}}"


def _escape(text: str) -> str:
    return printable(text).strip().translate(_ESCAPES).replace("--", "-{}-")
