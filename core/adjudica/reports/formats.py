"""A report as the text of a file: JSON and Markdown here, and the choice among all formats."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, Literal

from msgspec import UNSET, to_builtins

from adjudica.base.text import printable
from adjudica.reports.blocks import (
    Report,
    Section,
    Table,
)
from adjudica.reports.cells import (
    LEGEND,
    Notation,
    has_estimates,
    numeric_columns,
    tabulate_plots,
)
from adjudica.reports.html import to_html
from adjudica.reports.latex import to_latex

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "\\`*_[]|~#$"}
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)
_STARTS_LIST_OR_RULE = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_COMMENT_LENGTH = 60_000
"""GitHub takes 65,536 characters in a comment."""

FileFormat = Literal["json", "markdown", "html", "latex"]


def to_markdown(report: Report) -> str:
    """Return the report as Markdown, with its plots as tables."""
    parts = [f"# {_escape(report.title)}"]
    if has_estimates(report):
        parts.append(LEGEND)
    shown = report.sections[: report.open_sections]
    parts += [part for section in shown for part in _section(section)]
    parts += _folded(report.sections[len(shown) :], _COMMENT_LENGTH - sum(map(len, parts)))
    return "\n\n".join(parts) + "\n"


def _folded(sections: Sequence[Section], room: int) -> Iterator[str]:
    """Yield sections behind one fold, without those for which there is no room."""
    texts, left_out = [], []
    for section in sections:
        if len(text := "\n\n".join(_section(section))) <= room:
            texts.append(text)
            room -= len(text)
        else:
            left_out.append(_escape(section.title))
    if sections:
        yield from ("<details>\n<summary>The whole report</summary>", *texts)
        yield from [f"Too long for a comment, and in the HTML: {', '.join(left_out)}."] * bool(
            left_out
        )
        yield "</details>"


def _section(section: Section) -> Iterator[str]:
    yield f"## {_escape(section.title)}"
    for block in tabulate_plots(section):
        if isinstance(block, Table):
            yield from _table(block)
        else:
            lines = "\\\n".join(_line(line) for line in block.text.split("\n") if line.strip())
            yield f"**Warning:** {lines}" if block.warning else lines


def _table(table: Table) -> Iterator[str]:
    notation = Notation(table)
    lines = [
        _row(map(_escape, table.columns)),
        _row("---:" if numeric else "---" for numeric in numeric_columns(table)),
    ]
    for row in table.rows:
        cells = map(notation.cell, row)
        lines.append(_row(_escape(c) if isinstance(c, str) else str(c) for c in cells))
    if table.title:
        yield f"### {_escape(table.title)}"
    yield "\n".join(lines)
    yield from map(_line, notation.notes)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _line(text: str) -> str:
    return _STARTS_LIST_OR_RULE.sub(r"\1\\", _escape(text))


def _escape(text: str) -> str:
    return printable(text).strip().translate(_ESCAPES)


def render(report: Report, format: FileFormat) -> str:
    """Return the whole file, ending in a line break."""
    if format == "json":
        return json.dumps(to_json(report), indent=2, allow_nan=False) + "\n"
    return {"markdown": to_markdown, "html": to_html, "latex": to_latex}[format](report)


def to_json(report: Report) -> dict[str, Any]:
    """Return the report's data as values that strict JSON can hold."""
    data = {name: value for name, value in report.data.items() if value is not UNSET}
    # The standard library's coder, because msgspec's refuses a lone surrogate.
    text = json.dumps(to_builtins(data, enc_hook=_to_json_value), ensure_ascii=False)
    return dict(json.loads(text, parse_constant=lambda _: None))


def _to_json_value(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, str):
        return str(value)
    raise TypeError(f"JSON cannot hold {value!r}")
