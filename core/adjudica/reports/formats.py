"""A report as the text of a file."""

import json
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Literal

from msgspec import UNSET, to_builtins

from adjudica.reports.blocks import Report
from adjudica.reports.html import to_html
from adjudica.reports.latex import to_latex
from adjudica.reports.markdown import to_markdown

FileFormat = Literal["json", "markdown", "html", "latex"]


def render(report: Report, format: FileFormat) -> str:
    """Return the whole file, ending in a line break."""
    if format == "json":
        return json.dumps(to_json(report), indent=2, allow_nan=False) + "\n"
    return {"markdown": to_markdown, "html": to_html, "latex": to_latex}[format](report)


def to_json(report: Report) -> dict[str, Any]:
    """Return the report's data as values that strict JSON can hold."""
    data = {name: value for name, value in report.data.items() if value is not UNSET}
    # The standard library's coder, because msgspec's refuses a lone surrogate.
    text = json.dumps(to_builtins(data, enc_hook=_plain), ensure_ascii=False)
    return dict(json.loads(text, parse_constant=lambda _: None))


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, str):
        return str(value)
    raise TypeError(f"JSON cannot hold {value!r}")
