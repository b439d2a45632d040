import json
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from msgspec import UNSET
from rich.console import Console

from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import LateListing, Listing, Report, Table
from adjudica.reports.cells import format_number
from adjudica.reports.formats import render, to_json
from adjudica.reports.html import to_fragment
from adjudica_tui.render.blocks import draw
from tests.core.reports.sample import AWKWARD, READS_AS, report


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.text += data


def as_page(text, format):
    written = render(report(text), format)
    return Page(written if format == "html" else MarkdownIt().enable("table").render(written))


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_text_never_becomes_markup(format):
    page = as_page(AWKWARD, format)
    assert set(page.tags) == set(as_page("plain", format).tags)
    assert READS_AS in page.text


def test_text_stays_inside_attributes_and_the_listing():
    text = f"\"' onfocus=x {{{{ 7 * 7 }}}} </select></svg> {AWKWARD}"

    def page_with(text):
        table = Table(text, ["Text", text], [[text, text]], text)
        listing = LateListing(lambda: Listing(table, [text]))
        return render(replace(report(text), listing=listing), "html")

    page, harmless = Page(page_with(text)), Page(page_with("plain"))
    assert (set(page.tags), page.attributes) == (set(harmless.tags), harmless.attributes)
    assert page.tags.count("script") == 1
    assert "\x1b" not in page_with(text)
    soup, shown = BeautifulSoup(page_with(text), "html.parser"), text.replace(AWKWARD, READS_AS)
    assert {tag["aria-label"] for tag in soup.select("svg, select")} == {shown}
    assert [cell.text for cell in soup.select("#listing td")] == [shown, shown]
    assert [option["value"] for option in soup.select("option[value]")] == sorted(shown.split("; "))


def test_text_stays_text_in_a_notebook():
    page = Page(to_fragment(report(AWKWARD)))
    assert set(page.tags) == set(Page(to_fragment(report("plain"))).tags)
    assert READS_AS in page.text


def test_only_html_imports_the_template_engine():
    script = (
        "import sys; from adjudica.reports.formats import Report, render\n"
        "for format in ('json', 'markdown', 'latex', 'html'):\n"
        "    render(Report('', {}, []), format)\n"
        "    assert ('jinja2' in sys.modules) == (format == 'html')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_html_loads_nothing():
    page = as_page("plain", "html")
    assert "svg" in page.tags
    assert not {"script", "link", "img"} & set(page.tags)
    assert "src" not in page.attributes


def test_json_has_the_estimates_of_the_contract():
    estimate = json.loads(render(report(), "json"))["systems"]["first"]["precision"]
    assert estimate == {"value": 0.756, "low": 0.742, "high": 0.77, "n": 9500}


def test_json_holds_plain_values_only():
    estimate = Estimate(np.float64(0.5), np.nan, np.float32("inf"), np.int64(3))
    data = {"left out": UNSET, "estimates": (estimate,), "name": "caf\udce9 NaN", "flag": True}
    plain = to_json(Report("", data, []))
    estimates = [{"value": 0.5, "low": None, "high": None, "n": 3}]
    assert repr(plain) == repr({"estimates": estimates, "name": "caf\udce9 NaN", "flag": True})


@pytest.mark.parametrize("width", [50, 80, 200])
def test_a_terminal_of_any_width_shows_whole_numbers_and_no_escape(width):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(draw(report(AWKWARD)))
    text = capture.get()
    assert "\x1b" not in text
    for part in ("[/b]", "31,059", "75.6%", "[74.2, 77.0]", "≈[21.0, 72.0]"):
        assert part in text


@pytest.mark.parametrize(
    ("value", "unit", "written"),
    [
        (0.99996, "percent", ">99.9%"),
        (0.00001, "percent", "<0.1%"),
        (1.0, "percent", "100.0%"),
        (19257, "count", "19,260"),
        (7.0, "count", "7"),
    ],
)
def test_rounding_never_claims_none_or_all(value, unit, written):
    assert format_number(value, unit) == written


def test_a_vast_bound_is_cut_short():
    assert (format_number(1.4e22, "decimal"), format_number(-1.4e22)) == (
        ">1,000,000",
        "<-1,000,000%",
    )
    assert format_number(2e7, "count") == "20,000,000"
