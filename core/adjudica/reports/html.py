"""A report as one page that needs no other file, and runs no script but its own filter."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import chain

from adjudica.base.text import printable, printable_lines
from adjudica.reports import svg
from adjudica.reports.blocks import (
    Block,
    CurvePlot,
    IntervalPlot,
    Listing,
    Paragraph,
    Report,
    Table,
)
from adjudica.reports.cells import (
    LEGEND,
    FormattedEstimate,
    Notation,
    cell_text,
    has_figures,
    numeric_columns,
)

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'{allowed}">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<h1>{title}</h1>
<p class="note">{legend}</p>
<nav>{links}</nav>
</header>
<main>
{sections}
</main>
</body>
</html>
"""


def to_html(report: Report) -> str:
    links: Iterable[str] = (
        f'<a href="#section-{number}">{_text(section.title)}</a>'
        for number, section in enumerate(report.sections, start=1)
    )
    listing = report.listing.make() if report.listing else None
    if listing and listing.table.rows:
        links = chain(links, [f'<a href="#listing">{_text(listing.table.title)}</a>'])
        script = _resource("filter.js")
        allowed = f"; script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
        last = f'\n{_listing(listing)}\n<script type="module">{script}</script>'
    else:
        allowed = last = ""
    return _PAGE.format(
        allowed=allowed,
        title=_text(report.title),
        style=_resource("page.css"),
        legend=LEGEND if has_figures(report) else "",
        links="\n".join(links),
        sections=_sections(report) + last,
    )


def to_fragment(report: Report) -> str:
    """For a notebook. The style is nested, so that it leaves the page around it alone."""
    nested = _resource("page.css").replace(":root", "&")
    style = f".adjudica {{ padding: 0 1rem 1rem; {nested} }}"
    return f'<div class="adjudica"><style>{style}</style>\n{_sections(report)}</div>'


def _resource(name: str) -> str:
    return files("adjudica.reports").joinpath(name).read_text(encoding="utf-8")


def _sections(report: Report) -> str:
    return "\n".join(
        f'<section id="section-{number}">\n<h2>{_text(section.title)}</h2>\n'
        + "".join(f"{_block(block)}\n" for block in section.blocks)
        + "</section>"
        for number, section in enumerate(report.sections, start=1)
    )


def _listing(listing: Listing) -> str:
    table = listing.table

    def choice(name: str) -> str:
        column = table.columns.index(name)
        values = {part for row in table.rows for part in cell_text(row[column]).split("; ")}
        # "incorrect" also finds "incorrect, wrong source".
        values |= {value.partition(", ")[0] for value in values}
        options = "".join(
            f'<option value="{escape(v)}">{escape(v)}</option>' for v in sorted(values) if v
        )
        start = f'<select data-column="{column}" aria-label="{_text(name)}">'
        return f"{start}<option>{_text(name)}: all</option>{options}</select>"

    search = '<input type="search" placeholder="Search" aria-label="Search">'
    controls = "\n".join([search, *map(choice, listing.filters), "<output></output>"])
    return (
        f'<section id="listing">\n<h2>{_text(table.title)}</h2>\n'
        f'<p class="note">{_text(table.note)}</p>\n<div id="filters" hidden>\n{controls}\n</div>\n'
        f"<figure>\n{_table(table, Notation(table))}\n</figure>\n"
        '<button id="more" hidden>Show more</button>\n</section>'
    )


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, warning):
            return (
                f'<p class="{"warning" if warning else "text"}">{escape(printable_lines(text))}</p>'
            )
        case Table():
            notation = Notation(block)
            return _figure(block.title, _table(block, notation), notation.notes)
        case IntervalPlot():
            notation = Notation(block)
            return _figure(block.title, svg.intervals(block, notation), notation.notes)
        case CurvePlot():
            return _figure(block.title, svg.curves(block), [])


def _figure(title: str, body: str, notes: list[str]) -> str:
    under = "".join(f'<p class="note">{_text(note)}</p>\n' for note in notes)
    return f"<figure>\n<figcaption>{_text(title)}</figcaption>\n{body}\n{under}</figure>"


def _table(table: Table, notation: Notation) -> str:
    aligns = [' class="number"' if numeric else "" for numeric in numeric_columns(table)]
    head = "".join(
        f'<th scope="col"{align}>{_text(name)}</th>'
        for name, align in zip(table.columns, aligns, strict=True)
    )
    rows = (
        "".join(
            f"<td{align}>{_cell(notation.cell(cell))}</td>"
            for cell, align in zip(row, aligns, strict=True)
        )
        for row in table.rows
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody>\n</table>"


def _cell(cell: str | FormattedEstimate) -> str:
    if isinstance(cell, str):
        return escape(cell)
    value, interval, count = map(escape, cell)
    return f"<b>{value}</b> <small>{interval} {count}</small>"


def _text(text: str) -> str:
    return escape(printable(text))
