"""A report as one HTML page that needs no other file, and runs no script but its own filter.

All markup is in `templates/`, where Jinja escapes every value. Only the package's own style
sheet and script are marked as safe.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from adjudica.base.text import printable, printable_lines
from adjudica.reports import svg
from adjudica.reports.blocks import CurvePlot, IntervalPlot, Paragraph, Report, Table
from adjudica.reports.cells import LEGEND, Notation, cell_text, has_estimates, numeric_columns

if TYPE_CHECKING:
    from jinja2 import Environment


def to_html(report: Report) -> str:
    """Return the whole page, which ends with the report's searchable listing if it has one."""
    listing = report.listing.make() if report.listing else None
    script = _read_asset("filter.js")
    return _render(
        "page.html",
        report=report,
        legend=LEGEND if has_estimates(report) else "",
        listing=listing if listing and listing.table.rows else None,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def to_fragment(report: Report) -> str:
    """Return the report's sections as one element, for a notebook."""
    return _render("fragment.html", report=report)


def _render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values, style=_read_asset("page.css"))


def _read_asset(name: str) -> str:
    return (files("adjudica.reports") / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    # Imported here, so that no other format waits for it.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("adjudica.reports"),
        autoescape=True,
        finalize=_replace_control_characters,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["printable_lines"] = printable_lines
    environment.tests |= {
        "paragraph": lambda block: isinstance(block, Paragraph),
        "interval_plot": lambda block: isinstance(block, IntervalPlot),
        "curve_plot": lambda block: isinstance(block, CurvePlot),
    }
    environment.globals.update(
        Notation=Notation,
        filter_values=_filter_values,
        map=map,
        numeric_columns=numeric_columns,
        svg=svg,
        zip=zip,
    )
    return environment


def _replace_control_characters(value: object) -> object:
    """Make any text printable before it is escaped. What is markup already stays as it is."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value)) if is_text else value


def _filter_values(table: Table, column: int) -> list[str]:
    values = {part for row in table.rows for part in cell_text(row[column]).split("; ")}
    # "incorrect" also finds "incorrect, wrong source".
    values |= {value.partition(", ")[0] for value in values}
    return sorted(values - {""})
